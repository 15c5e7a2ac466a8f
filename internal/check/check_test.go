package check

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// dense returns a layer from rows that hold a bias and then the weights.
func dense(name string, rows ...[]float64) network.Layer {
	f, err := activation.Parse(name)
	if err != nil {
		panic(err)
	}
	layer := network.Layer{Activation: f}
	for _, row := range rows {
		neuron := network.Neuron{Bias: row[0]}
		for from, w := range row[1:] {
			neuron.Weights = append(neuron.Weights, network.Weight{From: from, Value: w})
		}
		layer.Neurons = append(layer.Neurons, neuron)
	}
	return layer
}

type row = []float64

func subjectOf(t testing.TB, text, box string, precision network.Precision, layers ...network.Layer) Subject {
	t.Helper()
	problem, err := formula.Parse(text, box)
	if err != nil {
		t.Fatal(err)
	}
	net, err := network.New(len(problem.Box), precision, layers)
	if err != nil {
		t.Fatal(err)
	}
	return Subject{Problem: problem, Network: net}
}

// single returns outer·σ(inner·x).
func single(name string, inner, outer float64) []network.Layer {
	return []network.Layer{dense(name, row{0, inner}), dense("identity", row{0, outer})}
}

// sawtooth returns the chords of x² on [0,1] at 2^depth pieces, whose error is 4^-(depth+1).
func sawtooth(depth int) []network.Layer {
	layers, scale := []network.Layer{dense("relu", row{0, 1}, row{-0.5, 1}, row{0, 1})}, 0.25
	for range depth - 1 {
		layers = append(layers, dense("relu", row{0, 2, -4}, row{-0.5, 2, -4}, row{0, -2 * scale, 4 * scale, 1}))
		scale /= 4
	}
	return append(layers, dense("identity", row{0, -2 * scale, 4 * scale, 1}))
}

func check(t testing.TB, s Subject, goal Goal) Result {
	t.Helper()
	result, err := Check(context.Background(), s, goal)
	if err != nil {
		t.Fatal(err)
	}
	for o, out := range result.Outputs {
		if again, ok := Attained(s, o, out.At); out.At != nil && (!ok || again != out.Attained) {
			t.Errorf("output %d attains %v at %v, which replays as %v, %v", o, out.Attained, out.At, again, ok)
		}
	}
	if (result.Verdict == Undecided) != (result.Reason != "") {
		t.Errorf("the verdict is %v and the reason is %q", result.Verdict, result.Reason)
	}
	return result
}

func TestVerdicts(t *testing.T) {
	relu := single("relu", 1, 1)
	slant := []network.Layer{dense("relu", row{0, 1, -1}, row{0, -1, 1}), dense("identity", row{0, 1, 1})}
	ridge := []network.Layer{dense("relu", row{0, 0.5, 0.5}), dense("identity", row{0, 1})}
	above := []network.Layer{dense("identity", row{0.001, 1})}
	const spike = "1/cosh(1000*(x-0.6))^6+1/cosh(1e7*(x-0.3137))"
	eps := func(e float64) Goal { return Goal{Requirements: require(row{e}, nil, spec.Either)} }
	for _, c := range []struct {
		name, formula, box string
		layers             []network.Layer
		goal               Goal
		want               Verdict
	}{
		{"just enough", "x^2", "x=0:1", relu, eps(0.2501), Proved},
		{"just too little", "x^2", "x=0:1", relu, eps(0.2499), Refuted},
		{"exactly the error", "x^2", "x=0:1", relu, eps(0.25), Undecided},
		{"a decimal just above the float", "x^2", "x=0:1", relu, eps(math.Nextafter(0.25, 0)), Undecided},
		{"exactly the error along a ridge", "((x+y)/2)^2", "x=0:1,y=0:1", ridge, eps(0.25), Undecided},
		{"tiny and huge weights", "0", "x=0:1", single("relu", 1e-6, 1e6), eps(0.5), Refuted},
		{"overflow", "x", "x=0:1", single("relu", 1e200, 1e200), eps(1e300), Refuted},
		{"overflow, bracketed", "x", "x=0:1", single("relu", 1e200, 1e200), Goal{}, Undecided},
		{"overflow in the formula", "exp(1000*x)", "x=0:1", relu, eps(math.Inf(1)), Undecided},
		{"a spike that samples miss", "x+1/cosh(1e7*(x-0.3137))", "x=0:1", relu, eps(0.9), Refuted},
		{"spikes, bracketed", spike, "x=0:1", relu, Goal{}, Proved},
		{"no error", "max(x,0)", "x=-1:pi", relu, Goal{}, Proved},
		{"no error, smooth", "tanh(x)", "x=-3:3", single("tanh", 1, 1), Goal{}, Proved},
		{"no error along a slant", "abs(x-y)", "x=0:1,y=0:1", slant, Goal{}, Undecided},
		{"a tolerance along a slant", "abs(x-y)", "x=0:1,y=0:1", slant, eps(0.01), Proved},
		{"the edge of a domain", "sqrt(x-0.1)", "x=0.1:1", relu, Goal{}, Proved},
		{"a side with no float", "x^2", "x=0.1:0.1", relu, eps(0.08), Refuted},
		{"a side with no float, proved", "x^2", "x=0.1:0.1", relu, eps(0.0901), Proved},
		{"an unused input", "x^2", "x=0:1,y=0:1", relu, eps(0.250001), Proved},
		{"deep saw-tooth", "x^2", "x=0:1", sawtooth(8), eps(4e-6), Proved},
		{"over", "x^2", "x=0:1", above, Goal{Requirements: require(row{0.3}, nil, spec.Over)}, Proved},
		{"not under", "x^2", "x=0:1", above, Goal{Requirements: require(row{0.3}, nil, spec.Under)}, Refuted},
		{"touching", "x^2", "x=0:1", relu, Goal{Requirements: require(row{0.3}, nil, spec.Over)}, Undecided},
		{"no witness", "x^2", "x=0:1", relu, Goal{Requirements: require(row{0.3}, nil, spec.Either), WitnessOnly: true}, Undecided},
		{"too few boxes", "x^2", "x=0:1", sawtooth(8), Goal{Requirements: require(row{4e-6}, nil, spec.Either), MaxBoxes: 20}, Undecided},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := check(t, subjectOf(t, c.formula, c.box, network.Float64, c.layers...), c.goal)
			if r.Verdict != c.want || r.Boxes > 50000 {
				t.Errorf("got %+v, want %v", r, c.want)
			}
		})
	}
}

func TestBracket(t *testing.T) {
	out := check(t, subjectOf(t, "x^2", "x=0:1", network.Float64, sawtooth(6)...), Goal{}).Outputs[0]
	if exact := math.Pow(4, -7); out.Attained > exact || out.Bound() < exact || out.Bound() > 1.1*out.Attained {
		t.Errorf("the error %v is bracketed by %v and %v", exact, out.Attained, out.Bound())
	}
}

func TestAttainedThroughDeepSawtooth(t *testing.T) {
	// A third of the way along any piece, the error is 8/9 of its peak.
	got, _ := Attained(subjectOf(t, "x^2", "x=0:1", network.Float64, sawtooth(20)...), 0, row{1.0 / 3})
	if want := math.Pow(4, -21) * 8 / 9; !(math.Abs(got/want-1) < 1e-3) {
		t.Errorf("attained %v, want %v", got, want)
	}
}

func TestAttainedRefusesPointsOutside(t *testing.T) {
	s := subjectOf(t, "x^2", "x=0:0.1", network.Float64, single("relu", 1, 1)...)
	for _, at := range []row{{0.1}, {-1e-300}, {math.NaN()}, {}, {0, 0}} { // the float 0.1 is above a tenth
		if _, ok := Attained(s, 0, at); ok {
			t.Errorf("%v is taken as a point of the box", at)
		}
	}
}

func TestRunBound(t *testing.T) {
	s := subjectOf(t, "x^2+1000", "x=0:1", network.Float32, dense("relu", row{1000, 1}), dense("identity", row{0, 1}))
	if r := check(t, s, Goal{Requirements: require(row{0.251}, row{0.251}, spec.Either)}); r.Verdict != Proved || r.Outputs[0].RunBound() < 0.25+0x1p-15 {
		t.Errorf("with room for rounding: %+v", r)
	}
	if r := check(t, s, Goal{Requirements: require(row{0.25001}, row{0.25001}, spec.Either)}); !strings.Contains(r.Reason, "float32") || r.Outputs[0].Bound() > 0.25001 {
		t.Errorf("without room for rounding: %+v", r)
	}
	s.Slack = []model.Slack{{Uncovered: true}, {}}
	if r := check(t, s, Goal{Requirements: require(row{0.3}, row{math.Inf(1)}, spec.Either)}); r.Verdict != Proved || !math.IsInf(r.Outputs[0].RunBound(), 1) {
		t.Errorf("with an uncovered layer: %+v", r)
	}
}

// A dense product multiplies an unread value by zero, which gives NaN if that value has overflowed.
func TestUnreadOverflowVoidsRunBound(t *testing.T) {
	for name, s := range map[string]Subject{
		"input":  subjectOf(t, "x", "x=0:1,y=0:1e39", network.Float32, single("relu", 1, 1)...),
		"neuron": subjectOf(t, "0", "x=0:10", network.Float32, single("relu", 3e38, 0)...),
	} {
		if out := check(t, s, Goal{Requirements: require(row{0.1}, nil, spec.Either)}).Outputs[0]; out.Verdict != Proved || !math.IsInf(out.RunBound(), 1) {
			t.Errorf("an unread %s gives %+v", name, out)
		}
	}
}

func TestSlackWidensBothBounds(t *testing.T) {
	for _, name := range []string{"relu", "tanh"} {
		s := subjectOf(t, name+"(x)", "x=0:1", network.Float64, single(name, 1, 1)...)
		s.Slack = []model.Slack{{}, {Relative: 0.01}}
		if out := check(t, s, Goal{Requirements: require(row{0.02}, nil, spec.Either)}).Outputs[0]; out.Verdict != Proved || out.Bound() < 0.0076 || out.Attained != 0 {
			t.Errorf("%s: %+v", name, out)
		}
	}
}

func TestWitness(t *testing.T) {
	affine := func(text string) Subject {
		s := subjectOf(t, text, "x=0:1,y=0:1", network.Float64, dense("identity", row{1, 3, -1}))
		s.Witness = &witness.Witness{Outputs: []witness.Form{{Terms: []int{2, 3}, Weights: row{3, -1}, Offset: 1}}}
		return s
	}
	goal := Goal{Requirements: require(row{1e-9}, row{1e-9}, spec.Either)}
	if r := check(t, affine("3*x-y+1"), goal); r.Verdict != Proved || r.Route != ByWitness || r.Boxes != 0 {
		t.Errorf("a good witness gives %+v", r)
	}
	if r := check(t, affine("3*x-y+1+sin(x)^2+cos(x)^2-1"), goal); r.Verdict != Proved || r.Route != BySearch {
		t.Errorf("a weak witness gives %+v", r)
	}
	if r := check(t, affine("3*x-y+1.001"), Goal{Requirements: goal.Requirements, WitnessOnly: true}); r.Verdict != Refuted {
		t.Errorf("another formula gives %+v", r)
	}
	folded := affine("3*x-y+1")
	folded.Slack = []model.Slack{{Relative: 1e-3}}
	if r := check(t, folded, goal); r.Verdict != Undecided {
		t.Errorf("folded weights give %+v", r)
	}
}

func TestRejectedWitness(t *testing.T) {
	s := subjectOf(t, "x^2", "x=0:1", network.Float64, single("relu", 1, 1)...)
	s.Witness = &witness.Witness{}
	if r := check(t, s, Goal{Requirements: require(row{0.3}, nil, spec.Either)}); r.Verdict != Proved || r.Route != BySearch {
		t.Errorf("with a search: %+v", r)
	}
	if r := check(t, s, Goal{Requirements: require(row{0.3}, nil, spec.Either), WitnessOnly: true}); !strings.Contains(r.Reason, "malformed") {
		t.Errorf("without a search: %+v", r)
	}
}

func TestBadInput(t *testing.T) {
	good := subjectOf(t, "x", "x=0:1", network.Float64, single("relu", 1, 1)...)
	with := func(text, box string, slack ...model.Slack) Subject {
		problem, _ := formula.Parse(text, box)
		return Subject{Problem: problem, Network: good.Network, Slack: slack}
	}
	for i, s := range []Subject{{}, with("x", "x=0:1,y=0:1"), with("x;x", "x=0:1"), with("x", "x=0:1", model.Slack{}), with("x", "x=0:1", model.Slack{}, model.Slack{Relative: math.NaN()})} {
		if _, err := Check(context.Background(), s, Goal{}); err == nil {
			t.Errorf("subject %d is accepted", i)
		}
	}
	for _, requirements := range [][]spec.Requirement{{{}, {}}, {{Real: spec.Absolute(math.NaN())}}, {{Run: spec.Absolute(-1)}}, {{Side: 3}}} {
		goal := Goal{Requirements: requirements}
		if _, err := Check(context.Background(), good, goal); err == nil {
			t.Errorf("the goal %+v is accepted", goal)
		}
	}
	var violation *domain.Violation
	if _, err := Check(context.Background(), with("log(x)", "x=0:1"), Goal{}); !errors.As(err, &violation) {
		t.Errorf("a pole gives %v", err)
	}
}

// expiring is a context whose deadline passes when the test says so.
type expiring struct {
	context.Context
	err error
}

func (c *expiring) Err() error { return c.err }

func TestDeadlineAndCancellation(t *testing.T) {
	s := subjectOf(t, "x^2", "x=0:1", network.Float64, sawtooth(10)...)
	stopHalfway := func(cause error) (Result, error) {
		ctx := &expiring{Context: context.Background()}
		return Check(ctx, s, Goal{Requirements: require(row{2.5e-7}, nil, spec.Either), Progress: func(share float64) {
			if share > 0.3 {
				ctx.err = cause
			}
		}})
	}
	r, err := stopHalfway(context.DeadlineExceeded)
	if err != nil || r.Verdict != Undecided || r.Share < 0.3 || r.Share >= 1 || !(r.Outputs[0].Bound() < 1e-3) {
		t.Errorf("a deadline gives %+v, %v", r, err)
	}
	if _, err := stopHalfway(context.Canceled); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gives %v", err)
	}
	past, cancel := context.WithDeadline(context.Background(), time.Time{})
	defer cancel()
	if r, err := Check(past, s, Goal{Requirements: require(row{1}, nil, spec.Either)}); err != nil || r.Verdict != Undecided {
		t.Errorf("a past deadline gives %+v, %v", r, err)
	}
}

func TestSameOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	s := subjectOf(t, "x^2", "x=0:1", network.Float32, sawtooth(9)...)
	one := check(t, s, Goal{})
	runtime.GOMAXPROCS(5)
	if five := check(t, s, Goal{}); !reflect.DeepEqual(one, five) {
		t.Errorf("one core gives %+v, and five give %+v", one, five)
	}
}

// require returns the requirements of absolute tolerances in real arithmetic and, unless run is nil, for a run.
func require(inReal, run []float64, side spec.Side) []spec.Requirement {
	requirements := make([]spec.Requirement, len(inReal))
	for o := range requirements {
		requirements[o] = spec.Requirement{Real: spec.Absolute(inReal[o]), Side: side}
		if run != nil {
			requirements[o].Run = spec.Absolute(run[o])
		}
	}
	return requirements
}
