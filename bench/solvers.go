package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
)

func init() {
	register("solvers", "HiGHS on three classic models, and on our terms beside the textbook's; further arguments pick some", benchSolvers)
}

func benchSolvers() error {
	command := filepath.Join(scratch, "epsnet")
	if output, err := exec.Command("go", "build", "-o", command, "./cmd/epsnet").CombinedOutput(); err != nil {
		failf("go build: %w\n%s", err, output)
	}
	ensure(os.Setenv("EPSNET", command))
	ensure(os.Setenv("PYTHONDONTWRITEBYTECODE", "1"))
	ensure(os.Setenv("OPENBLAS_NUM_THREADS", "1")) // idle threads would count as CPU time
	args := append([]string{"bench/peers/solvers.py", sharedPath("peers", "milp")}, os.Args[2:]...)
	script := exec.Command(cmp.Or(os.Getenv("EPSNET_PYTHON"), "python3"), args...)
	script.Stdout, script.Stderr = os.Stdout, os.Stderr // the run takes minutes, so each row is shown as it comes
	return script.Run()
}
