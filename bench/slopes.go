package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/show/study"
	"github.com/epsnet/epsnet/internal/sigma"
)

func init() {
	register("slopes", "the estimators' excess risk against n, beside the theorems' rates", benchSlopes)
}

func benchSlopes() error {
	tanh := must(sigma.Parse("tanh"))
	fmt.Println("| case | theorem | ReLU | tanh | frozen ReLU |\n|---|---|---|---|---|")
	var misses []error
	for _, s := range []study.Simulation{
		{Alpha: 0.5, Inputs: 1}, {Alpha: 1, Inputs: 1}, {Alpha: 2, Inputs: 1}, {Alpha: 1, Inputs: 2}, {Alpha: 2, Inputs: 2},
		{Classify: true, Alpha: 1, Noise: 1, Inputs: 1},
	} {
		name := fmt.Sprintf("regression, α = %v, d = %d", s.Alpha, s.Inputs)
		if s.Classify {
			name = fmt.Sprintf("classification, α = %v, q = %v, d = %d", s.Alpha, s.Noise, s.Inputs)
		}
		fmt.Printf("| %s | %.3f |", name, s.Rate())
		var frozen study.Line
		for _, s.Activation = range []sigma.Func{sigma.ReLU(), tanh} {
			s.NoControl = !s.Activation.IsReLU()
			r := must(s.Run(context.Background(), func(int, int) {}))
			if !s.NoControl {
				frozen = r.Slope(r.Frozen)
			}
			line := r.Slope(r.Scheduled)
			fmt.Printf(" %.3f ± %.3f |", line.Slope, line.StandardError)
			if !s.Attains(line.Slope) || !s.Classify && math.Abs(line.Slope-s.Rate()) > 0.12 {
				misses = append(misses, fmt.Errorf("%s with %v misses its rate", name, s.Activation))
			}
		}
		fmt.Printf(" %.3f ± %.3f |\n", frozen.Slope, frozen.StandardError)
	}
	return errors.Join(misses...)
}
