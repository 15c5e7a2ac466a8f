//go:build linux

package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

func init() {
	register("scaling", "the command's time and memory at a usual size and at ten times it", benchScaling)
}

// scalingJob is a run of the command at a size n. Each size has a folder, where a job may read what an earlier one wrote.
type scalingJob struct {
	name, unit string
	usual      int
	arguments  func(n int) []string
}

func fixedArguments(line string) func(int) []string {
	return func(int) []string { return strings.Fields(line) }
}

// compileSum allows each term the same error, so that the network grows as the formula does.
func compileSum(n int, term, box, path string) []string {
	return []string{"compile", joinNumbered(n, term, "+"), "--box", box, "--eps", fmt.Sprint(float64(n) / 1000), "--method", "structural",
		"-o", path}
}

func joinNumbered(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(parts, separator)
}

const usualWeights, usualEvalRows, usualFitRows = 100_000, 100_000, 5000

func scalingJobs() []scalingJob {
	jobs := []scalingJob{
		{"compile Σ sin(x + y·k/(k+1))", "terms", 30, func(n int) []string {
			return compileSum(n, "sin(x+y*%d/(%[1]d+1))", "x=0:1,y=0:1", "long.json")
		}},
		{"verify that", "terms", 30, fixedArguments("verify long.json")},
		{"compile Σ sin(xₖ)", "inputs", 100, func(n int) []string {
			return compileSum(n, "sin(x%d)", joinNumbered(n, "x%d=0:2", ","), "wide.json")
		}},
		{"verify that", "inputs", 100, fixedArguments("verify wide.json")},
	}
	for _, extension := range []string{".json", ".onnx", ".nnet"} {
		// One hidden layer of n neurons follows x² to within 1/(8n²).
		eps := func(n int) string { return fmt.Sprint(1 / float64(8*n*n)) }
		jobs = append(jobs,
			scalingJob{"compile x² in one layer to " + extension, "neurons", 300, func(n int) []string {
				return []string{"compile", "x^2", "--box", "x=0:1", "--max-depth", "1", "--eps", eps(n), "-o", "square" + extension}
			}},
			scalingJob{"verify that", "neurons", 300, fixedArguments("verify square" + extension)},
			scalingJob{"export a dense .nnet to " + extension, "weights",
				usualWeights, fixedArguments("export source.nnet -o dense" + extension)},
			scalingJob{"info on that", "weights", usualWeights, fixedArguments("info dense" + extension)})
	}
	return append(jobs,
		scalingJob{"fit 10 columns", "rows", usualFitRows, fixedArguments("fit train.csv --target y -o fitted.json")},
		scalingJob{"eval a fitted network", "rows", usualEvalRows, fixedArguments("eval ../1/fitted.json points.csv")},
		scalingJob{"eval --json", "rows", usualEvalRows, fixedArguments("eval ../1/fitted.json points.csv --json")})
}

func benchScaling() error {
	command := filepath.Join(scratch, "epsnet")
	if out, err := exec.Command("go", "build", "-o", command, "github.com/epsnet/epsnet/cmd/epsnet").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	small, tenfold := writeScalingInputs(1), writeScalingInputs(10)
	fmt.Println("| job | usual size | CPU-s | MiB | time at 10 times | memory at 10 times |\n|---|---|---|---|---|---|")
	for _, job := range scalingJobs() {
		usual := leastCost(command, small, job.arguments(job.usual))
		large := leastCost(command, tenfold, job.arguments(10*job.usual))
		fmt.Printf("| %s | %d %s | %.2f | %.0f | ×%.1f | ×%.1f |\n", job.name, job.usual, job.unit,
			usual.seconds, usual.mebibytes, large.seconds/usual.seconds, large.mebibytes/usual.mebibytes)
	}
	return nil
}

type commandCost struct{ seconds, mebibytes float64 }

// leastCost runs the command on one core: five times, or as often as begins within two CPU-seconds.
func leastCost(command, folder string, arguments []string) commandCost {
	least := commandCost{math.Inf(1), math.Inf(1)}
	for runs, spent := 0, 0.0; runs < 5 && spent < 2; runs++ {
		var message strings.Builder
		run := exec.Command(command, arguments...)
		run.Dir, run.Env, run.Stderr = folder, append(os.Environ(), "GOMAXPROCS=1"), &message
		if arguments[0] == "compile" || arguments[0] == "verify" {
			run.Args = append(run.Args, "--timeout", "0")
		}
		if err := run.Run(); err != nil {
			failf("epsnet %s: %w: %s", arguments[0], err, &message)
		}
		state := run.ProcessState
		seconds := (state.UserTime() + state.SystemTime()).Seconds()
		least = commandCost{min(least.seconds, seconds), min(least.mebibytes, float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024)}
		spent += seconds
	}
	return least
}

// writeScalingInputs returns a folder with the jobs' inputs at a multiple of the usual size.
func writeScalingInputs(scale int) string {
	folder := filepath.Join(scratch, fmt.Sprint(scale))
	ensure(os.Mkdir(folder, 0o777))
	create(filepath.Join(folder, "source.nnet"), writeDenseNNet, scale*usualWeights)
	create(filepath.Join(folder, "train.csv"), writeFriedman, scale*usualFitRows)
	create(filepath.Join(folder, "points.csv"), writeFriedman, scale*usualEvalRows)
	return folder
}

// writeDenseNNet writes a random 2-w-w-1 network with about that many weights.
func writeDenseNNet(w io.Writer, weights int) {
	random, width := rand.New(rand.NewPCG(1, 1)), int(math.Sqrt(float64(weights)))
	lines := func(rows, columns int) {
		for range rows {
			for range columns {
				fmt.Fprint(w, random.NormFloat64(), ",")
			}
			fmt.Fprintln(w)
		}
	}
	fmt.Fprintf(w, "3,2,1,%d,\n2,%[1]d,%[1]d,1,\n0,\n-inf,-inf,\ninf,inf,\n0,0,0,\n1,1,1,\n", width)
	for _, layer := range [][2]int{{width, 2}, {width, width}, {1, width}} {
		lines(layer[0], layer[1])
		lines(layer[0], 1)
	}
}
