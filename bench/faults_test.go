package main

import "testing"

func TestEveryFaultMatchesItsFile(t *testing.T) {
	t.Chdir("..")
	for _, f := range faults {
		if _, err := f.source(); err != nil {
			t.Error(err)
		}
	}
}
