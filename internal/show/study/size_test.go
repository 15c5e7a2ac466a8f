package study

import (
	"math"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/sigma"
)

func cellOf(t Table, row []Cell, column string) Cell { return row[slices.Index(t.Columns, column)] }

func TestWidthFollowsTheorem1(t *testing.T) {
	tanh, _ := sigma.Parse("tanh")
	for _, c := range []struct {
		inputs int
		alpha  float64
		eps    []float64
	}{
		{1, 1, []float64{0.03, 0.01}},
		{1, 2, []float64{2e-3, 3e-4}},
		{1, 3, []float64{1e-5, 1e-6}},
	} {
		a := Approximation{Inputs: c.inputs, Alpha: c.alpha, Eps: c.eps, Activations: []sigma.Func{sigma.ReLU(), tanh}, Methods: []string{"holder"}, Show: func(string) {}}
		r, err := a.Run(t.Context())
		if err != nil || len(r.Summary.Rows) != 2 {
			t.Fatalf("%+v: %v, %+v", c, err, r)
		}
		for _, row := range r.Summary.Rows {
			if got := cellOf(r.Summary, row, "width_exponent").number; math.Abs(got*c.alpha/float64(c.inputs)-1) > 0.15 {
				t.Errorf("%+v: width exponent %v", c, got)
			}
		}
		for _, row := range r.Data.Rows {
			eps := cellOf(r.Data, row, "eps").number
			if cellOf(r.Data, row, "error").number > eps || cellOf(r.Data, row, "depth").number > 3*math.Log(1/eps) {
				t.Errorf("%+v: row %v", c, row)
			}
		}
	}
}

func TestDeepNetworksStayAboveTheLowerBound(t *testing.T) {
	r, err := Depth{Formula: "x^2", Box: "x=0:1", Eps: []float64{1e-3, 1e-6}, Limits: []int{1, 2, 0}, Show: func(string) {}}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range r.Data.Rows {
		if least := cellOf(r.Data, row, "least_neurons").number; least < 2 || cellOf(r.Data, row, "neurons").number < least {
			t.Errorf("row %v", row)
		}
	}
	for k, want := range []float64{0.5, 0.25} {
		if got := cellOf(r.Summary, r.Summary.Rows[k], "neurons_exponent").number; math.Abs(got-want) > 0.03 {
			t.Errorf("depth %d: exponent %v", k+1, got)
		}
	}
}

func TestNearlyAJumpIsRefused(t *testing.T) {
	if _, err := (Approximation{Inputs: 1, Alpha: 1e-9}).Run(t.Context()); err == nil {
		t.Error("alpha 1e-9 is accepted")
	}
}
