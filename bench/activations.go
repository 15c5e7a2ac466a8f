package main

import (
	"os"
	"slices"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/sigma"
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

func activationCases(name string, targets []target) (cases []target) {
	add := func(row string, eps float64, limit int, ideal bool) {
		t := targets[slices.IndexFunc(targets, func(t target) bool { return t.name == row })]
		t.options, t.maxNeurons = epsnet.Options{Eps: eps, Ideal: ideal, Activation: named(name)}, limit
		cases = append(cases, t)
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
			add(t.name, t.options.Eps, 0, false)
		}
	}
	return cases
}

func runActivations() error {
	names := os.Args[2:]
	if len(names) == 0 {
		names = sigma.Names()
	}
	var cases []target
	for _, name := range names {
		cases = append(cases, activationCases(name, readTargets())...)
	}
	_, err := compileAll(cases)
	return err
}
