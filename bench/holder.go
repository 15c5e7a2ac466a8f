package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
)

func init() {
	register("holder", "Theorem 1's network for every activation: size, proved bound and CPU time", benchHolder)
}

func benchHolder() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "formula\talpha\teps\tactivation\tdepth\twidth\tnon-zeros\trun_bound\tCPU s")
	failures := 0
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
			f, err := sigma.Parse(name)
			if err != nil {
				return err
			}
			fmt.Fprintf(table, "%s\t%g\t%g\t%s\t", c.formula, c.alpha, c.eps, name)
			start := cpuSeconds()
			r, err := build.Compile(context.Background(), c.formula, c.box,
				build.Options{Demand: spec.Within(c.eps), Method: "holder", Alpha: c.alpha, Activation: f})
			if err != nil {
				failures++
				fmt.Fprintln(table, err)
				continue
			}
			s := r.Network.Size()
			fmt.Fprintf(table, "%d\t%d\t%d\t%s\t%.2f\n",
				s.Depth, s.Width, s.Nonzeros, decimal.Up(r.Proof.Outputs[0].RunBound(), 3), cpuSeconds()-start)
		}
	}
	if err := table.Flush(); err != nil || failures == 0 {
		return err
	}
	return fmt.Errorf("%d networks were not proved", failures)
}
