package main

import (
	"fmt"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/sigma"
)

func init() {
	register("holder", "Theorem 1's network for every activation: size, proved bound and CPU time", benchHolder)
}

func benchHolder() error {
	var targets []target
	for _, c := range []struct {
		formula, box string
		alpha, eps   float64
	}{
		{"sin(2*pi*x)", "x=0:1", 3, 1e-2},
		{"sin(2*pi*x)", "x=0:1", 3, 1e-4},
		{"sin(pi*x)*cos(pi*y)", "x=0:1,y=0:1", 3, 1e-2},
		{"abs(x-1/3)^0.5", "x=0:1", 0.5, 0.05},
	} {
		for _, name := range sigma.Names() {
			options := epsnet.Options{Eps: c.eps, Method: "holder", Alpha: c.alpha, Activation: named(name)}
			targets = append(targets, target{name: fmt.Sprintf("%s, α = %v", c.formula, c.alpha), formula: c.formula, box: c.box,
				options: options})
		}
	}
	_, err := compileAll(targets)
	return err
}
