package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
)

func init() {
	register("activations", "compile and prove with every activation; name some to run only those", runActivations)
}

// curveSizes holds the neurons to aim at for sin, Runge and sqrt, each at 1e-3 and 1e-6. The cap is 1.3 times as many, plus 2.
var curveSizes = map[string][6]int{
	"sigmoid": {3, 5, 5, 10, 5, 19}, "tanh": {3, 5, 5, 10, 5, 19}, "isru": {3, 5, 4, 8, 5, 14},
	"soft-clipping": {3, 5, 7, 15, 5, 19}, "softplus": {3, 5, 3, 5, 5, 19}, "swish": {3, 5, 3, 5, 5, 20},
	"isrlu": {3, 15, 4, 41, 5, 14}, "elu": {8, 109, 8, 122, 5, 20}, "softsign": {6, 111, 9, 127, 4, 14},
	"repu": {10, 108, 12, 123, 8, 88}, "sqnl": {7, 108, 10, 123, 8, 88},
}

// activationCase is a target with how to compile it.
type activationCase struct {
	target
	ideal bool
}

func activationCases(name string, targets []target) (cases []activationCase) {
	add := func(row string, eps float64, limit int, ideal bool) {
		t := targets[slices.IndexFunc(targets, func(t target) bool { return t.name == row })]
		t.eps, t.maxNeurons = eps, limit
		cases = append(cases, activationCase{t, ideal})
	}
	for k := range 6 {
		limit := 0
		if sizes, ok := curveSizes[name]; ok {
			limit = int(1.3*float64(sizes[k]) + 2)
		}
		add([]string{"sin", "runge", "sqrt"}[k/2], []float64{1e-3, 1e-6}[k%2], limit, false)
	}
	switch name {
	case "tanh", "softplus":
		add("peaks", 1e-6, 115, true)
		add("mix3", 1e-6, 24, false)
		add("chain10", 1e-6, 80, false)
	case "relu":
		add("peaks", 0.34, 63, false)
	}
	add("chain10", 1e-3, 0, false)
	for _, t := range targets {
		if t.group == "dynamics" {
			add(t.name, t.eps, 0, false)
		}
	}
	return cases
}

func runActivations() error {
	targets, err := readTargets()
	if err != nil {
		return err
	}
	names := os.Args[2:]
	if len(names) == 0 {
		names = sigma.Names()
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "activation\tformula\teps\tneurons\tcap\tmethod\tCPU-s")
	var times []float64
	var failed []string
	for _, name := range names {
		f, err := sigma.Parse(name)
		if err != nil {
			return err
		}
		for _, c := range activationCases(name, targets) {
			result, seconds, err := timedCompile(c.formula, c.box,
				build.Options{Demand: spec.Within(c.eps).InRealArithmetic(c.ideal), Activation: f})
			label := fmt.Sprintf("%s\t%s\t%.3g", name, c.name, c.eps)
			times = append(times, seconds)
			if err != nil {
				failed = append(failed, fmt.Sprintf("%s\t%v", label, err))
				continue
			}
			neurons, limit := result.Network.Size().Neurons, "-"
			if c.maxNeurons > 0 {
				limit = fmt.Sprint(c.maxNeurons)
				if neurons > c.maxNeurons {
					failed = append(failed, label+"\tover the cap")
				}
			}
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%.2f\n", label, neurons, limit, result.Model().Method, seconds)
		}
	}
	table.Flush()
	printTimes(times)
	if failed != nil {
		return fmt.Errorf("%d of %d cases missed:\n%s", len(failed), len(times), strings.Join(failed, "\n"))
	}
	return nil
}
