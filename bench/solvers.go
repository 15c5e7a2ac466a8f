package main

import (
	"os"
	"os/exec"
	"path/filepath"
)

func init() {
	register("solvers", "HiGHS on our mixed-integer models and on the textbook's; further arguments pick families", benchSolvers)
}

func benchSolvers() error {
	command := filepath.Join(scratch, "epsnet")
	if output, err := exec.Command("go", "build", "-o", command, "./cmd/epsnet").CombinedOutput(); err != nil {
		failf("go build: %w\n%s", err, output)
	}
	ensure(os.Setenv("EPSNET", command))
	ensure(os.Setenv("PYTHONDONTWRITEBYTECODE", "1"))
	ensure(os.Setenv("OPENBLAS_NUM_THREADS", "1")) // idle threads would count as CPU time
	_, err := os.Stdout.Write(runPython("bench/peers/solvers.py", append([]string{sharedPath("peers", "milp")}, os.Args[2:]...)...))
	return err
}
