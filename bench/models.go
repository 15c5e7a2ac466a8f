package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
)

func init() {
	register("models", "solve the dispatch, Haverly and reactor models in HiGHS; further arguments pick some", benchModels)
}

func benchModels() error {
	command := filepath.Join(scratch, "epsnet")
	run := func(name string, args ...string) error {
		c := exec.Command(name, args...)
		c.Stdout, c.Stderr = os.Stdout, os.Stderr
		return c.Run()
	}
	ensure(run("go", "build", "-o", command, "./cmd/epsnet"))
	return run(cmp.Or(os.Getenv("EPSNET_PYTHON"), "python3"), append([]string{"bench/peers/models.py", command}, os.Args[2:]...)...)
}
