package epsnet_test

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/activation"
)

func ExampleCompileFunction() {
	// Every derivative of exp is exp, so the norm of order 3 on [0,1] is 4e.
	f := epsnet.Function{Inputs: 1, Radius: 4 * math.E, Derivative: func(x []float64, _ []int) float64 { return math.Exp(x[0]) }}
	c, err := epsnet.CompileFunction(context.Background(), f, epsnet.Options{Eps: 1e-3, Alpha: 3})
	if err != nil {
		panic(err)
	}
	fmt.Println(c.Model.Method, c.Cells, c.RunBound <= 1e-3)
	// Output: holder (conditional) 28 true
}

func TestCompileFunction(t *testing.T) {
	tanh, _ := activation.Parse("tanh")
	f := epsnet.Function{Inputs: 2, Radius: 6, Derivative: func(x []float64, m []int) float64 {
		return math.Sin(x[0]+float64(m[0])*math.Pi/2) * math.Cos(x[1]+float64(m[1])*math.Pi/2)
	}}
	options := epsnet.Options{Eps: 0.2, Alpha: 2, Activation: tanh}
	c, err := epsnet.CompileFunction(t.Context(), f, options)
	if err != nil {
		t.Fatal(err)
	}
	y := make([]float64, 1)
	for _, x := range [][]float64{{0, 0}, {1, 1}, {0.37, 0.81}, {0.95, 0.04}} {
		if err := c.Model.Network.Eval(y, x); err != nil || !(math.Abs(y[0]-f.Derivative(x, []int{0, 0})) <= c.RunBound && c.RunBound <= 0.2) {
			t.Errorf("at %v: %v, with the bound %v (%v)", x, y, c.RunBound, err)
		}
	}
	if err := c.Model.Save(filepath.Join(t.TempDir(), "net.json")); err != nil || c.Model.Certificate != nil {
		t.Errorf("certificate %v, error %v", c.Model.Certificate, err)
	}

	for want, bad := range map[string]epsnet.Function{
		"radius is too small": {Inputs: 2, Radius: 0.01, Derivative: f.Derivative},
		"too large to build":  {Inputs: 2, Radius: 1e6, Derivative: f.Derivative},
		"the radius is 0":     {Inputs: 2, Derivative: f.Derivative},
		"0 inputs":            {Radius: 1, Derivative: f.Derivative},
		"no Derivative":       {Inputs: 2, Radius: 1},
		"must be finite":      {Inputs: 1, Radius: 1, Derivative: func([]float64, []int) float64 { return math.NaN() }},
	} {
		if _, err := epsnet.CompileFunction(t.Context(), bad, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
