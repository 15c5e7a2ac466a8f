package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/epsnet/epsnet/estimate"
	"github.com/epsnet/epsnet/internal/learn/dataset"
	"github.com/epsnet/epsnet/internal/model"
)

func init() {
	register("tables", "fit tables untuned, beside scikit-learn's MLP and LightGBM", benchTables)
	register("million", "read and fit a million rows of 10 columns", benchMillion)
}

const tablesPeer = "bench/peers/tables.py"

// tableGoals holds the test errors to reach on the shared tables, each within tableSeconds of CPU.
var tableGoals = []struct {
	name  string
	error float64
}{{"yacht", 0.52}, {"energy", 0.25}, {"power", 3.5}, {"banknote", 0.005}}

const tableSeconds = 6

func benchTables() error {
	scratch, err := os.MkdirTemp("", "epsnet-tables")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if _, err := runTablesPeer("write", scratch); err != nil {
		return err
	}
	var stems []string
	for _, goal := range tableGoals {
		stems = append(stems, sharedPath("data", "tables", goal.name))
	}
	others, _ := filepath.Glob(filepath.Join(scratch, "*.train.csv")) // the pattern is well formed
	for _, path := range others {
		stems = append(stems, strings.TrimSuffix(path, ".train.csv"))
	}
	output, err := runTablesPeer(append([]string{"score"}, stems...)...)
	if err != nil {
		return err
	}
	var peers []map[string]struct{ Error, Seconds float64 }
	if err := json.Unmarshal(output, &peers); err != nil {
		return err
	}

	fmt.Println("| table | rows × inputs | epsnet | coverage | non-zeros | CPU-s | MLP, default | MLP, long | LightGBM, " +
		"default | LightGBM, long |\n|---|---|---|---|---|---|---|---|---|---|")
	var misses []error
	for i, stem := range stems {
		start := cpuSeconds()
		set, fit, err := fitFile(stem + ".train.csv")
		if err != nil {
			return err
		}
		seconds := cpuSeconds() - start
		score, coverage, err := testFile(stem+".test.csv", set, fit)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d × %d | %.3g ± %.2g | %s | %d | %.1f |", filepath.Base(stem), len(set.Y), fit.Network.Inputs(),
			score.Error, score.StandardError, coverage, fit.Network.Size().Nonzeros, seconds)
		for _, peer := range []string{"mlp", "long_mlp", "lightgbm", "long_lightgbm"} {
			fmt.Printf(" %.3g (%.1f s) |", peers[i][peer].Error, peers[i][peer].Seconds)
		}
		fmt.Println()
		if i < len(tableGoals) && !(score.Error <= tableGoals[i].error && seconds < tableSeconds) {
			misses = append(misses, fmt.Errorf("%s misses its goal of %v in %d CPU-s",
				tableGoals[i].name, tableGoals[i].error, tableSeconds))
		}
	}
	return errors.Join(misses...)
}

func runTablesPeer(args ...string) ([]byte, error) {
	cmd := exec.Command(python(), append([]string{tablesPeer}, args...)...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w; run from the project's root, with scikit-learn and lightgbm in $EPSNET_PYTHON", tablesPeer, err)
	}
	return output, nil
}

func fitFile(path string) (*dataset.Set, *estimate.Fit, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	set, err := dataset.Read(file, dataset.Options{Name: path, Target: "y"})
	if err != nil {
		return nil, nil, err
	}
	estimator := estimate.Regression
	if set.Schema.Task == model.Classification {
		estimator = estimate.Classification
	}
	fit, err := estimator(context.Background(), set.X, set.Y, estimate.Options{})
	return set, fit, err
}

func testFile(path string, training *dataset.Set, fit *estimate.Fit) (score estimate.Score, coverage string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return score, "", err
	}
	defer file.Close()
	test, err := dataset.ReadLike(file, path, 0, &training.Schema)
	if err != nil {
		return score, "", err
	}
	score, share, err := fit.Test(test.X, test.Y)
	coverage = "–"
	if training.Schema.Task == model.Regression {
		coverage = fmt.Sprintf("%.0f%%", 100*share)
	}
	return score, coverage, err
}

func benchMillion() error {
	file, err := os.CreateTemp("", "epsnet-million-*.csv")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(writeFriedman(bufio.NewWriter(file), 1_000_000), file.Close()); err != nil {
		return err
	}
	start, startCPU := time.Now(), cpuSeconds()
	_, fit, err := fitFile(file.Name())
	if err != nil {
		return err
	}
	elapsed := time.Since(start)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Printf("%.0f s on %d cores, %.0f CPU-s, %d MiB from the system; validated RMSE %.4f (noise 1, linear %.3f); %d non-zeros\n",
		elapsed.Seconds(), runtime.GOMAXPROCS(0), cpuSeconds()-startCPU, memory.Sys>>20, fit.Validated.Error, fit.Baseline.Error,
		fit.Network.Size().Nonzeros)
	if elapsed > 2*time.Minute || memory.Sys > 1<<30 {
		return errors.New("the goal is 2 minutes and 1 GiB")
	}
	return nil
}

// writeFriedman writes Friedman's first test function, in which five of the ten inputs matter, with unit noise.
func writeFriedman(w *bufio.Writer, rows int) error {
	random := rand.New(rand.NewPCG(1, 1))
	fmt.Fprintln(w, "a,b,c,d,e,f,g,h,i,j,y")
	var x [10]float64
	for range rows {
		for j := range x {
			x[j] = random.Float64()
			fmt.Fprintf(w, "%.6f,", x[j])
		}
		fmt.Fprintf(w, "%.6f\n", 10*math.Sin(math.Pi*x[0]*x[1])+20*(x[2]-0.5)*(x[2]-0.5)+10*x[3]+5*x[4]+random.NormFloat64())
	}
	return w.Flush()
}
