package main

func init() {
	register("devices", "time the generated C beside a table, libm and the release", benchDevices)
}

func benchDevices() error {
	benchCSpeed()
	return nil
}
