package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/export"
	"github.com/epsnet/epsnet/internal/spec"
)

func init() {
	register("targets", "compile and prove the published formulas with ReLU; fails if one is over its cap", runTargets)
}

// target is one row of targets.tsv. A limit of 0 is none.
type target struct {
	group, name, formula, box string
	eps                       float64
	maxDepth, maxNeurons      int
}

func readTargets() ([]target, error) {
	file, err := os.Open(sharedPath("data", "targets.tsv"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	var targets []target
	for _, row := range rows[1:] {
		t := target{group: row[0], name: row[1], formula: row[2], box: row[3]}
		eps, err := spec.ParseTolerance(row[4])
		if err != nil {
			return nil, err
		}
		t.eps = eps.Limit()
		t.maxDepth, _ = strconv.Atoi(row[5])
		t.maxNeurons, _ = strconv.Atoi(row[6])
		targets = append(targets, t)
	}
	return targets, nil
}

// timedCompile returns a result with the CPU time of building, proving and saving it.
func timedCompile(formula, box string, options build.Options) (*driver.Result, float64, error) {
	folder, err := os.MkdirTemp("", "epsnet")
	if err != nil {
		return nil, 0, err
	}
	defer os.RemoveAll(folder)
	runtime.GC()
	start := cpuSeconds()
	result, err := build.Compile(context.Background(), formula, box, options)
	if err == nil {
		_, err = export.Save(context.Background(), filepath.Join(folder, "net.json"), result.Certified(), nil)
	}
	return result, cpuSeconds() - start, err
}

func printTimes(times []float64) {
	slices.Sort(times)
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Printf("\nCPU-s: median %.3f, most %.2f. Memory taken from the system: %d MiB.\n",
		times[len(times)/2], times[len(times)-1], memory.Sys>>20)
}

func runTargets() error {
	targets, err := readTargets()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "name\teps\trun_bound\tneurons\tcap\tdepth\tnonzeros\tmethod\tCPU-s")
	var times []float64
	var failed []string
	perWeight := map[string]float64{}
	for _, t := range targets {
		result, seconds, err := timedCompile(t.formula, t.box,
			build.Options{Demand: spec.Within(t.eps), Limits: driver.Limits{MaxDepth: t.maxDepth}})
		times = append(times, seconds)
		if err != nil {
			failed = append(failed, fmt.Sprintf("%s (%v)", t.name, err))
			continue
		}
		size, bound, limit := result.Network.Size(), 0.0, "-"
		for _, claim := range result.Model().Certificate.Outputs {
			bound = max(bound, claim.RunBound)
		}
		if t.maxNeurons > 0 {
			limit = strconv.Itoa(t.maxNeurons)
			if size.Neurons > t.maxNeurons {
				failed = append(failed, t.name)
			}
		}
		perWeight[t.name] = seconds / float64(size.Nonzeros)
		fmt.Fprintf(table, "%s\t%s\t%.4g\t%d\t%s\t%d\t%d\t%s\t%.3f\n",
			t.name, spec.Absolute(t.eps), bound, size.Neurons, limit, size.Depth, size.Nonzeros, result.Model().Method, seconds)
	}
	table.Flush()
	printTimes(times)
	fmt.Printf("Time per non-zero weight, chain100 over chain10: %.2f\n", perWeight["chain100"]/perWeight["chain10"])
	if failed != nil {
		return fmt.Errorf("not proved within the cap: %v", failed)
	}
	return nil
}
