package check

import (
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// cancelling returns x on [0,1] through layers whose large weights cancel: each takes x to (1+c)·x − c·x.
func cancelling(depth int, c float64) []network.Layer {
	layers := []network.Layer{dense("relu", row{0, 1}, row{0, 1})}
	for range depth - 1 {
		layers = append(layers, dense("relu", row{0, 1 + c, -c}, row{0, 1 + c, -c}))
	}
	return append(layers, dense("identity", row{0, 1, 0}))
}

func TestRoundingDoesNotCompoundThroughADeepNetwork(t *testing.T) {
	s := subjectOf(t, "x", "x=0.5:1", network.Float64, cancelling(200, 2)...)
	if result := check(t, s, Goal{Requirements: require([]float64{1e-6}, nil, spec.Either)}); result.Verdict != Proved {
		t.Errorf("%v, with a bound of %v: %s", result.Verdict, result.Outputs[0].Bound(), result.Reason)
	}
}

func TestRenewedFormsContainADeepNetwork(t *testing.T) {
	for seed := range oracle.Cases(20) {
		r := oracle.NewRandom(seed)
		// A kink at the start is passed on through so many layers that the symbols run out, with a rounding in each.
		layers := []network.Layer{dense("relu", row{0, 1}, row{0, -1})}
		for range 600 {
			w := 0.5 + 0.002*(r.Float64()-0.5)
			layers = append(layers, dense("relu", row{0, w, w}, row{0, 1 - w, 1 - w}))
		}
		s := subjectOf(t, "0", "x=-1:1", network.Float64, append(layers, dense("identity", row{0, 1, 1}))...)
		in, _ := newInstance(s)
		x := r.Float64()
		for _, side := range []interval.Interval{interval.Point(x), {Lo: -x, Hi: x}} {
			bound := newAffine(in, []int{0}).run([]interval.Interval{side})[0].bound()
			if exact := in.errorsAt([]float64{x})[0]; !bound.Encloses(exact) {
				t.Errorf("seed %d: %v at %v is outside %v, the bound on %v", seed, exact, x, bound, side)
			}
		}
	}
}

func TestABoundFarFromItsLimitHasItsOwnReason(t *testing.T) {
	for want, s := range map[string]Subject{
		"weights magnify":     subjectOf(t, "x", "x=0.5:1", network.Float64, cancelling(6, 0x1p20)...),
		"cannot be evaluated": subjectOf(t, "x+sin(1e30)^2+cos(1e30)^2-1", "x=0.5:1", network.Float64, cancelling(1, 0)...),
		"known only to lie":   subjectOf(t, "-x", "x=sin(1e30):sin(1e30)", network.Float64, cancelling(1, 0)...),
	} {
		if result := check(t, s, Goal{Requirements: require([]float64{0.01}, nil, spec.Either), MaxBoxes: 200}); !strings.Contains(result.Reason, want) {
			t.Errorf("want %q, got %v: %s", want, result.Verdict, result.Reason)
		}
	}
}
