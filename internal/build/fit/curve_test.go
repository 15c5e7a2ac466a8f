package fit

import (
	"context"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

func named(t *testing.T, name string) sigma.Func {
	t.Helper()
	f, err := sigma.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// sampledError looks evenly, and geometrically about the ends and 0.
func sampledError(r CurveRequest, s Sum) (worst float64) {
	points := subdivide([]float64{r.Lo, r.Hi}, 3001)
	for step := r.Hi - r.Lo; step > 1e-14; step *= 0.93 {
		points = append(points, r.Lo+step, r.Hi-step, step, -step)
	}
	for _, t := range points {
		if r.Lo <= t && t <= r.Hi {
			sum := s.Offset
			for k, w := range s.Weights {
				sum += w * r.Activation.Value(s.Slopes[k]*t+s.Biases[k])
			}
			worst = max(worst, math.Abs(sum-r.F(t)))
		}
	}
	return worst
}

func runge(t float64) float64 { return 1 / (1 + 25*t*t) }

func TestCurveMeetsItsTolerance(t *testing.T) {
	spike := func(t float64) float64 { return t + math.Exp(-1e8*(t-0.3)*(t-0.3)) }
	for _, c := range []struct {
		name, activation string
		request          CurveRequest
		tolerance        float64
		most             int
	}{
		{"sin", "tanh", CurveRequest{F: math.Sin, Lo: -math.Pi, Hi: math.Pi}, 1e-6, 6},
		{"Runge", "swish", CurveRequest{F: runge, Lo: -1, Hi: 1}, 1e-3, 4},
		{"Runge by knots", "elu", CurveRequest{F: runge, Lo: -1, Hi: 1}, 1e-6, 150},
		{"singular left end", "isru", CurveRequest{F: math.Sqrt, Hi: 1}, 1e-6, 18},
		{"singular right end", "sqnl", CurveRequest{F: func(t float64) float64 { return math.Sqrt(1 - t) }, Hi: 1}, 1e-6, 110},
		{"singular end, with a break", "elu", CurveRequest{F: math.Sqrt, Hi: 1}, 1e-6, 26},
		{"kink", "gelu", CurveRequest{F: math.Abs, Lo: -1, Hi: 2}, 1e-4, 3},
		{"cusp", "softplus", CurveRequest{F: func(t float64) float64 { return math.Cbrt(t * t) }, Lo: -1, Hi: 1}, 1e-3, 8},
		{"wide", "arctan", CurveRequest{F: math.Log, Lo: 20, Hi: 20000}, 1e-3, 7},
		{"spike", "sigmoid", CurveRequest{F: spike, Lo: -1, Hi: 1, Points: []float64{0.3}}, 1e-2, 8},
		{"float32", "softplus", CurveRequest{F: math.Sin, Lo: -3, Hi: 3, Precision: network.Float32}, 3e-4, 7},
		{"small weights", "tanh", CurveRequest{F: math.Exp, Hi: 2, MaxWeight: 2}, 1e-3, 16},
		{"constant", "tanh", CurveRequest{F: func(float64) float64 { return 3 }, Hi: 1}, 1e-9, 0},
		{"one point", "repu", CurveRequest{F: math.Sin, Lo: 1, Hi: 1}, 1e-9, 0},
	} {
		c.request.Activation = named(t, c.activation)
		sum, met := NewCurve(c.request).Within(t.Context(), c.tolerance)
		if !met || len(sum.Weights) > c.most || sum.total() > c.tolerance {
			t.Errorf("%s: met %v, with %d neurons and error %v", c.name, met, len(sum.Weights), sum.total())
		}
		if seen := sampledError(c.request, sum); !(seen <= 1.01*sum.Error+sum.Rounding) {
			t.Errorf("%s: the error is given as %v, but reaches %v", c.name, sum.Error, seen)
		}
		if limit := c.request.MaxWeight; limit > 0 {
			if lo, hi := extremes(slices.Concat(sum.Weights, sum.Slopes, sum.Biases)); max(-lo, hi) > limit {
				t.Errorf("%s: weights from %v to %v", c.name, lo, hi)
			}
		}
	}
}

func TestCurveGivesItsBestUnderTheRoundingFloor(t *testing.T) {
	request := CurveRequest{F: math.Sin, Lo: -3, Hi: 3, Activation: named(t, "tanh"), Precision: network.Float32}
	if sum, met := NewCurve(request).Within(t.Context(), 1e-9); met || sum.total() > 1e-4 {
		t.Errorf("met %v, with error %v", met, sum.total())
	}
}

func TestCurveRemembersAndRepeats(t *testing.T) {
	calls := 0
	request := CurveRequest{F: func(t float64) float64 { calls++; return runge(t) }, Lo: -1, Hi: 1, Activation: named(t, "tanh")}
	curve := NewCurve(request)
	first, _ := curve.Within(t.Context(), 1e-3)
	calls = 0
	if again, _ := curve.Within(t.Context(), 1e-3); calls > 0 || !reflect.DeepEqual(first, again) {
		t.Errorf("asking again took %d calls, and gave %v for %v", calls, again, first)
	}
	if fresh, _ := NewCurve(request).Within(t.Context(), 1e-3); !reflect.DeepEqual(first, fresh) {
		t.Errorf("a second run gave %v for %v", fresh, first)
	}
	if loose, met := curve.Within(t.Context(), 0.1); !met || len(loose.Weights) >= len(first.Weights) {
		t.Errorf("a looser tolerance takes %d neurons, against %d", len(loose.Weights), len(first.Weights))
	}
}

func TestCurveDeclinesWhatItCannotFit(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		ctx context.Context
		f   func(float64) float64
	}{
		"NaN":       {t.Context(), math.Log},
		"pole":      {t.Context(), func(t float64) float64 { return 1 / t }},
		"cancelled": {ended, runge},
	} {
		if sum, met := NewCurve(CurveRequest{F: c.f, Lo: -1, Hi: 1, Activation: named(t, "tanh")}).Within(c.ctx, 1e-3); met {
			t.Errorf("%s: met with %v", name, sum)
		}
	}
}
