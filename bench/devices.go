package main

func init() {
	register("devices", "prove functions in float16, int16 and int8, and time the generated C beside a table, libm and the release", benchDevices)
}

func benchDevices() error {
	benchPrecisions()
	benchCSpeed()
	return nil
}
