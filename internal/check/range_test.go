package check

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// inRanges returns a goal that asks for a range of each output, and for any finite error.
func inRanges(t *testing.T, text string) Goal {
	t.Helper()
	ranges, err := spec.ParseRanges(text)
	if err != nil {
		t.Fatal(err)
	}
	goal := Goal{MaxBoxes: 50}
	for _, r := range ranges {
		goal.Requirements = append(goal.Requirements, spec.Requirement{Real: spec.Finite(), Range: r})
	}
	return goal
}

// mustCheck is check for a result that may give the reason for a refutation.
func mustCheck(t *testing.T, s Subject, goal Goal) Result {
	t.Helper()
	result, err := Check(t.Context(), s, goal)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// clamped returns a subject whose outputs end in hi − relu(hi − lo − relu(y − lo)), for some ends that are not round.
func clamped(t *testing.T, r oracle.Random, s Subject) Subject {
	lo := r.NormFloat64()
	hi, outputs := lo+r.Float64(), s.Network.Outputs()
	diagonal := func(name string, bias, weight float64) network.Layer {
		rows := make([]row, outputs)
		for o := range rows {
			rows[o] = make(row, 1+outputs)
			rows[o][0], rows[o][1+o] = bias, weight
		}
		return dense(name, rows...)
	}
	layers := append(s.Network.Layers(), diagonal("relu", -lo, 1), diagonal("relu", hi-lo, -1), diagonal("identity", hi, -1))
	return subjectOf(t, s.Problem.Text, s.Problem.BoxText, s.Network.Precision(), layers...)
}

// A seed gives a network, some points, and ranges that are close to the network's values at those points.
func TestNoFalseProofOfRangesAndPoints(t *testing.T) {
	var tally oracle.Tally
	seeds := oracle.Seeds(t, 60, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		s := randomSubject(t, r)
		if r.IntN(2) == 0 {
			s = clamped(t, r, s)
		}
		if r.IntN(5) == 0 {
			s.Slack = slices.Repeat([]model.Slack{{Relative: 1e-3}}, len(s.Network.Layers()))
		}
		in, _ := newInstance(s)
		layers, seen := trueLayers(s, r), slices.Repeat([]interval.Interval{interval.EmptyHull}, in.outputs)
		var points [][]float64
		var through, ranges []string
		for range 5 {
			point := r.Point(in.inner)
			var written []string
			for i, x := range point {
				point[i] = in.clamp(i, s.Network.Precision().Round(x))
				written = append(written, s.Problem.Box[i].Name+"="+new(big.Rat).SetFloat64(point[i]).RatString())
			}
			for o, y := range oracle.Layers(layers, oracle.Numbers(point)) {
				seen[o] = seen[o].Hull(interval.Point(oracle.Float(y)))
			}
			points, through = append(points, point), append(through, strings.Join(written, ","))
		}
		for _, values := range seen {
			values = values.Widen(oracle.Pick(r, 1e-9, 1e-3, 1, 10) * (1 + values.Mag()))
			ranges = append(ranges, fmt.Sprintf(oracle.Pick(r, "%v:%v", "%v:%v", "%[1]v:", ":%[2]v"), values.Lo, values.Hi))
		}
		goal := inRanges(t, strings.Join(ranges, ","))
		goal.Through = through
		result := mustCheck(t, s, goal)
		tally.Add("cases", "verdict "+result.Verdict.String())
		for o, out := range result.Outputs {
			within := goal.Requirements[o].Range.Inner()
			if out.Verdict == Proved && !(within.Encloses(out.Values) && within.Encloses(out.RunValues)) {
				t.Errorf("seed %d: %v is proved by %+v", seed, within, out)
			}
			if out.Verdict == Refuted && within.Contains(oracle.Float(oracle.Layers(layers, oracle.Numbers(out.At))[o])) {
				t.Errorf("seed %d: %v is not refuted by %+v", seed, within, out)
			}
			for k, point := range points {
				y, run := oracle.Layers(layers, oracle.Numbers(point))[o], running(t, s.Network, point)
				if !oracle.Near(y, out.Values, 1) || run != nil && out.RunValues != interval.Entire() && !out.RunValues.Contains(run[o]) {
					t.Errorf("seed %d: at %v output %d is %.17g and runs to %v: %+v", seed, point, o, y, run, out)
				}
				if errs, _, ok := trueErrors(t, s, layers, point); ok && !oracle.Near(errs[o], interval.Symmetric(result.Through[k]), 1) {
					t.Errorf("seed %d: at %v the error is %.17g, above %v", seed, point, errs[o], result.Through[k])
				}
			}
		}
	})
	t.Log(&tally)
	if min(tally.Count("verdict proved"), tally.Count("verdict refuted")) < seeds/10 {
		t.Error("the cases are too one-sided")
	}
}

func TestRangesAtTheirEdges(t *testing.T) {
	const single, double = network.Float32, network.Float64
	relu := dense("relu", row{0, 1})
	rectified := func(precision network.Precision, box string, bias, weight float64) Subject {
		return subjectOf(t, "0", box, precision, relu, dense("identity", row{bias, weight}))
	}
	constant := func(value float64) Subject { return subjectOf(t, "0", "x=0:1", double, dense("identity", row{value})) }
	// These are ±(1 − relu(1 − relu(x))·2⁻³⁰ − 2⁻⁴⁰), which in float32 is ±1.
	nearOne := func(sign float64) Subject {
		return subjectOf(t, "0", "x=0:1", single, relu, dense("relu", row{1, -1}, row{1}), dense("identity", row{sign, -sign * 0x1p-30, -sign * 0x1p-40}))
	}
	imported := constant(1)
	imported.Slack = []model.Slack{{Relative: 1e-3}}
	// This is clamped to 0:1. But in float32 the first two neurons overflow, and their difference is a NaN.
	overflowing := subjectOf(t, "0", "x=0:1e30", single,
		dense("relu", row{0, 1e30}, row{0, 1e30}), dense("relu", row{0, 1, -1}), dense("relu", row{1, -1}), dense("identity", row{0, 1}))
	pair := subjectOf(t, "0;0", "x=0:1", double, dense("identity", row{0, 0.25}, row{0, 2}))
	// The network is x + 1, and its witness takes it for twice the formula.
	doubled := line(t, "(x+1)/2", "x=0:1", double, 1, 1, 0.5)
	doubled.Witness.Comparisons[0].Excess = 1
	for _, c := range []struct {
		name, ranges string
		subject      Subject
		want         Verdict
	}{
		{"an end of 0 is reached", "0:", rectified(single, "x=-1:1", 0, 1), Proved},
		{"a negative weight", "0:", rectified(double, "x=-1:1", 0, -1), Refuted},
		{"a bias", "0:", rectified(double, "x=-1:1", -1e-300, 1), Refuted},
		{"the float 0.1 is above a tenth", ":0.1", constant(0.1), Undecided},
		{"the float 0.3 is below three tenths", "0.3:", constant(0.3), Undecided},
		{"a run rounds up past the end", ":1-2^-41", nearOne(1), Undecided},
		{"a run rounds down past the end", "2^-41-1:", nearOne(-1), Undecided},
		{"room for the rounding", "0.999:1.001", nearOne(1), Proved},
		{"slack", ":1.0005", imported, Undecided},
		{"room for the slack", ":1.002", imported, Proved},
		{"overflow", "-1:2", overflowing, Undecided},
		{"the second output", ":,0:1", pair, Refuted},
		{"each output", "-1:0.3,-1:3", pair, Proved},
		{"a witness", "0.9:2.1", line(t, "x", "x=0:1", double, 1, 1, 0.5), Proved},
		{"a witness, and the first cell", "1.2:", line(t, "x", "x=0:1", double, 1, 1, 0.5), Refuted},
		{"a witness, and a run", ":1+2^-24+2^-26", line(t, "x+3*2^-25", "x=0:1-2^-24", single, 1, 0x1p-23), Undecided},
		{"a witness with an excess", ":1.9", doubled, Refuted},
	} {
		goal := inRanges(t, c.ranges)
		result := mustCheck(t, c.subject, goal)
		last := len(result.Outputs) - 1
		if out := result.Outputs[last]; result.Verdict != c.want || out.Verdict != c.want || out.Meets(goal.Requirements[last]) != (c.want == Proved) {
			t.Errorf("%s: got %+v, want %v", c.name, result, c.want)
		}
	}
}

// The float 0.1 is above a tenth.
func TestARangeIsRoundedInwards(t *testing.T) {
	below := math.Nextafter(0.1, 0)
	if got := inRanges(t, "-0.1:0.1").Requirements[0].Range.Inner(); got != interval.Symmetric(below) {
		t.Errorf("got %v, want ±%v", got, below)
	}
}

// A runtime's tanh may be a little off.
func TestAClampAllowsForItsActivation(t *testing.T) {
	s := subjectOf(t, "0", "x=0:1", network.Float32, dense("tanh", row{0}), dense("identity", row{0, 1}))
	in, _ := newInstance(s)
	abs, _ := in.layers[0].activation.RunError(arith.Of(network.Float32))
	if got := in.clampedRanges(true)[0]; !(0 < abs && abs <= got.Hi) {
		t.Errorf("a run is said to stay in %v, though it may reach %v", got, abs)
	}
}

func TestAPointMustLieInTheDomain(t *testing.T) {
	for _, c := range []struct {
		box, where, point string
		inside            bool
	}{
		{"x=0.1:pi", "", "x=0.1", true}, {"x=0.1:pi", "", "x = pi", true}, {"x=0.1:0.1", "", "x=1/10", true},
		{"x=0.1:pi", "", "x=0.1-1e-30", false}, {"x=0.1:pi", "", "x=pi+1e-30", false},
		{"x=0:1,y=2:pi", "", "x=pi,y=2", false}, {"x=0:1,y=0:1", "", "x=0", false}, {"x=0:1", "", "x=5,x=0", false},
		{"x=0:1,y=0:1", "x+y<=1", "x=0.25,y=0.5", true}, {"x=0:1,y=0:1", "x+y<=1", "x=0.5+1e-30,y=0.5", false},
		// Text that is not one constant
		{"x=0:1", "", "x=5:5#", false}, {"x=0:1\n,y=5:6", "", "x=5:5#,y=5.5", false}, {"x=0:1,y=0:1", "", "x=0#,y=1", false},
		{"x=0:1", "", "x=0:5", false}, {"x=0:1", "", "x=x", false},
	} {
		p, err := formula.Parse("x", c.box, strings.Fields(c.where)...)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := ParsePoint(p, c.point); (err == nil) != c.inside {
			t.Errorf("%q in %q where %q: got %v", c.point, c.box, c.where, err)
		}
	}
}

func TestTheEndOfARangeMustBeDefined(t *testing.T) {
	for end, defined := range map[string]bool{
		"1/pi": true, "sqrt(0)": true, "log(2)": true, "tan(1)": true, "0^pi": true, "(-2)^3": true,
		"0/abs(pi-pi)": false, "0^(pi-pi)": false, "sqrt(pi-pi-1e-30)": false, "tan(pi/2)": false, "log(0)": false, "atan2(0,0)": false,
		"1e400": false, "1#\n+5": false, "": true,
	} {
		if _, err := spec.ParseRange("-100:" + end); (err == nil) != defined {
			t.Errorf("%q: got %v", end, err)
		}
	}
}

// One output is exact. The other is off by 2⁶⁶·(x − 0.1), where 0.1 is the float, and so by −409.6 at a tenth.
func TestTheErrorAtAPointIsThatOfTheWorstOutput(t *testing.T) {
	const want = 409.6
	for o, rows := range [][]row{{{0, 0}, {-0.1 * 0x1p66, 0x1p66}}, {{-0.1 * 0x1p66, 0x1p66}, {0, 0}}} {
		s := subjectOf(t, "0;0", "x=0:1", network.Float64, dense("identity", rows...))
		result := mustCheck(t, s, Goal{Through: []string{"x=0.1"}, WitnessOnly: true})
		if got := result.Through[0]; !(math.Abs(got-want) < 1e-9) {
			t.Errorf("case %d: the bound is %v, and the error %v", o, got, want)
		}
	}
}
