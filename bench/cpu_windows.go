package main

import "syscall"

// cpuSeconds returns the processor time that this process has used, on all cores.
func cpuSeconds() float64 {
	var created, exited, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess()
	if err := syscall.GetProcessTimes(process, &created, &exited, &kernel, &user); err != nil {
		panic(err)
	}
	ticks := func(t syscall.Filetime) float64 { return float64(t.HighDateTime)*(1<<32) + float64(t.LowDateTime) }
	return (ticks(kernel) + ticks(user)) * 1e-7
}
