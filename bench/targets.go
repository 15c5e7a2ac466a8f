package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/decimal"
)

func init() {
	register("targets", "compile and prove the published formulas with ReLU; fails if one has grown too large", runTargets)
}

// target is one row of targets.tsv. A limit of 0 is none.
type target struct {
	group, name, formula, box string
	options                   epsnet.Options
	maxNeurons                int
}

func readTargets() (targets []target) {
	for _, row := range readTSV(sharedPath("data", "targets.tsv")) {
		t := target{group: row[0], name: row[1], formula: row[2], box: row[3]}
		t.options.Eps = must(strconv.ParseFloat(row[4], 64))
		t.options.MaxDepth, _ = strconv.Atoi(row[5]) // an empty cell is no limit
		t.maxNeurons, _ = strconv.Atoi(row[6])
		targets = append(targets, t)
	}
	return targets
}

// compileAll prints a row for each target, and fails if one is not proved or is over its limit on neurons.
// It returns each one's CPU time for a non-zero weight, by name.
func compileAll(targets []target) (perWeight map[string]float64, err error) {
	fmt.Println("| formula | activation | eps | run_bound | neurons | depth | non-zeros | method | CPU-s |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|---|--:|")
	var times []float64
	perWeight = map[string]float64{}
	for _, t := range targets {
		label := fmt.Sprintf("%s | %v | %s", t.name, t.options.Activation, decimal.Exact(t.options.Eps))
		m, seconds, missed := timedCompile(t.formula, t.box, t.options)
		times = append(times, seconds)
		if missed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", label, missed))
			continue
		}
		size, bound := m.Network.Size(), 0.0
		for _, claim := range m.Certificate.Outputs {
			bound = max(bound, claim.RunBound)
		}
		if t.maxNeurons > 0 && size.Neurons > t.maxNeurons {
			err = errors.Join(err, fmt.Errorf("%s: more than %d neurons", label, t.maxNeurons))
		}
		perWeight[t.name] = seconds / float64(size.Nonzeros)
		fmt.Printf("| %s | %.4g | %d | %d | %d | %s | %.3f |\n", label, bound, size.Neurons, size.Depth, size.Nonzeros, m.Method, seconds)
	}
	slices.Sort(times)
	fmt.Printf("\nCPU-s: median %.3f, most %.2f. Memory from the system: %d MiB.\n", times[len(times)/2], slices.Max(times), systemMiB())
	return perWeight, err
}

func runTargets() error {
	targets := readTargets()
	for i := range targets {
		targets[i].options.Activation = activation.ReLU()
	}
	perWeight, err := compileAll(targets)
	fmt.Printf("Time per non-zero weight, chain100 over chain10: %.2f\n", perWeight["chain100"]/perWeight["chain10"])
	return err
}
