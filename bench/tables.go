package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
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
	register("seeds", "fit one noisy table with several seeds", benchSeeds)
	register("million", "read and fit a million rows of 10 columns", benchMillion)
}

const tablesPeer = "bench/peers/tables.py"

// tasks names the tables whose classes are numbers, and more than two.
var tasks = map[string]model.Task{"glass": model.Classification, "digits": model.Classification}

func benchTables() error {
	runPython(tablesPeer, "write", scratch)
	var stems []string
	for _, name := range []string{"yacht", "energy", "power", "banknote", "glass"} {
		stems = append(stems, sharedPath("data", "tables", name))
	}
	for _, path := range must(filepath.Glob(filepath.Join(scratch, "*.train.csv"))) {
		stems = append(stems, strings.TrimSuffix(path, ".train.csv"))
	}
	var peers []map[string]struct{ Error, Seconds, LogLoss float64 }
	ensure(json.Unmarshal(runPython(tablesPeer, append([]string{"score"}, stems...)...), &peers))

	fmt.Println("| table | rows × inputs | epsnet | coverage | non-zeros | CPU-s | MLP, default | MLP, long | LightGBM, " +
		"default | LightGBM, long |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|---|")
	var calibrations []string
	for i, stem := range stems {
		start := cpuSeconds()
		set, fit := fitFile(stem+".train.csv", 0)
		seconds := cpuSeconds() - start
		test := testRows(stem, set)
		score, share, err := fit.Test(test.X, test.Y)
		ensure(err)
		coverage := "–"
		if set.Schema.Task == model.Regression {
			coverage = fmt.Sprintf("%.0f%%", 100*share)
		}
		fmt.Printf("| %s | %d × %d | %.3g ± %.2g | %s | %d | %.1f |", filepath.Base(stem), len(set.Y), fit.Network.Inputs(),
			score.Error, score.StandardError, coverage, fit.Network.Size().Nonzeros, seconds)
		for _, peer := range []string{"mlp", "long_mlp", "lightgbm", "long_lightgbm"} {
			fmt.Printf(" %.3g (%.1f s) |", peers[i][peer].Error, peers[i][peer].Seconds)
		}
		fmt.Println()
		if set.Schema.Task == model.Classification {
			c := must(fit.TestCalibration(test.X, test.Y))
			calibrations = append(calibrations, fmt.Sprintf("| %s | %s | %d | %.3g | %.2g | %.3g | %.3g |", filepath.Base(stem), set.Schema.Loss,
				len(test.Y), c.LogLoss, c.Error, peers[i]["mlp"].LogLoss, peers[i]["lightgbm"].LogLoss))
		}
	}
	fmt.Println("\n| table | loss | test rows | log loss | calibration error | log loss of MLP, default | of LightGBM, default |")
	fmt.Println("|---|---|---|---|---|---|---|\n" + strings.Join(calibrations, "\n"))
	return nil
}

func benchSeeds() error {
	const seeds = 4
	runPython(tablesPeer, "grades", scratch)
	stem := filepath.Join(scratch, "grades")
	fmt.Println("| seed | test RMSE | alpha | CPU-s |\n|---|---|---|---|")
	for seed := range uint64(seeds) {
		start := cpuSeconds()
		set, fit := fitFile(stem+".train.csv", seed)
		seconds := cpuSeconds() - start
		test := testRows(stem, set)
		score, _, err := fit.Test(test.X, test.Y)
		ensure(err)
		fmt.Printf("| %d | %.3f | %g | %.1f |\n", seed, score.Error, fit.Alpha, seconds)
	}
	return nil
}

func testRows(stem string, training *dataset.Set) *dataset.Set {
	return must(dataset.ReadLike(bytes.NewReader(must(os.ReadFile(stem+".test.csv"))), stem, 0, &training.Schema))
}

func fitFile(path string, seed uint64) (*dataset.Set, *estimate.Fit) {
	file := must(os.Open(path))
	defer file.Close()
	task := tasks[strings.TrimSuffix(filepath.Base(path), ".train.csv")]
	set := must(dataset.Read(file, dataset.Options{Name: path, Target: "y", Task: task}))
	estimator := estimate.Regression
	switch set.Schema.Loss {
	case model.Hinge:
		estimator = estimate.Classification
	case model.Logistic:
		estimator = estimate.Multiclass
	}
	return set, must(estimator(context.Background(), set.X, set.Y, estimate.Options{Seed: seed}))
}

func benchMillion() error {
	path := filepath.Join(scratch, "million.csv")
	create(path, writeFriedman, 1_000_000)
	start, startCPU := time.Now(), cpuSeconds()
	_, fit := fitFile(path, 0)
	fmt.Printf("%.0f s on %d cores, %.0f CPU-s, %d MiB from the system; ", time.Since(start).Seconds(), runtime.GOMAXPROCS(0),
		cpuSeconds()-startCPU, systemMiB())
	fmt.Printf("validated RMSE %.4f (noise 1, linear %.3f); %d non-zeros\n",
		fit.Validated.Error, fit.Baseline.Error, fit.Network.Size().Nonzeros)
	return nil
}

// create streams a file of some size, because Linux counts this process's memory in the peak of its children.
func create(path string, write func(w io.Writer, size int), size int) {
	file := must(os.Create(path))
	buffer := bufio.NewWriter(file)
	write(buffer, size)
	ensure(errors.Join(buffer.Flush(), file.Close()))
}

// writeFriedman writes Friedman's first test function, in which five of the ten inputs matter, with unit noise.
func writeFriedman(w io.Writer, rows int) {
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
}
