package replay

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Each test here gives one rule a case in which leaving out a part of it would prove something false.

// lone holds σ(slope·x + bias) against the formula 0, on a box of one point, where a bound has no room to spare.
func lone(f sigma.Func, precision network.Precision, x string, slope, bias float64) *example {
	const received, curve, wire = 1, 2, 3
	slope, bias = precision.Round(slope), precision.Round(bias)
	return &example{
		formula: "0", box: "x=" + x + ":" + x, precision: precision,
		layers: []network.Layer{
			{Neurons: []network.Neuron{reads(0, slope, bias)}, Activation: activation.Activation(f)},
			{Neurons: []network.Neuron{reads(0, 1, 0)}},
		},
		Witness: witness.Witness{
			Terms: []witness.Term{{Op: "curve", Args: []int{received}}, {Op: "wire"}},
			Groups: []witness.Group{{
				Reads: one(received), Slopes: []float64{slope}, Biases: []float64{bias}, Wires: []witness.Wire{{Term: wire, Curve: curve, Weights: []float64{1}}},
			}},
			Steps:   []witness.Step{{Kind: witness.Neurons}},
			Outputs: []witness.Form{one(wire)},
		},
	}
}

// bare holds slope·x + bias, with no hidden layer, against the formula 0 at one point.
func bare(x string, slope, bias float32) *example {
	return &example{
		formula: "0", box: "x=" + x + ":" + x, precision: network.Float32,
		layers:  []network.Layer{{Neurons: []network.Neuron{reads(0, float64(slope), float64(bias))}}},
		Witness: witness.Witness{Outputs: []witness.Form{{Terms: []int{1}, Weights: []float64{float64(slope)}, Offset: float64(bias)}}},
	}
}

func (e *example) bounds(t *testing.T) (ideal, running interval.Interval) {
	t.Helper()
	b, err := e.check(t)
	if err != nil {
		t.Fatal(err)
	}
	return b.Error[0], b.RunError[0]
}

func TestKnotsThatAreNotFloats(t *testing.T) {
	for seed := range oracle.Cases(200) {
		r := oracle.NewRandom(seed)
		slope := 1 + r.Float64()
		e := lone(sigma.ReLU(), network.Float64, "1", slope, -slope*(1-r.Float64()/10))
		if got, _ := e.bounds(t); !oracle.Within(oracle.Layers(e.layers, oracle.Numbers([]float64{1}))[0], got) {
			t.Fatalf("%v is put in %v", e.layers[0], got)
		}
	}
}

func TestEachSourceOfRoundingReachesTheRunBound(t *testing.T) {
	x, slope, bias := float32(1000003), float32(0.1), float32(-100000)
	cancelled := float64(float32(x*slope) + bias) // about 0.005 from the exact sum
	if _, got := bare("1000003", slope, bias).bounds(t); !got.Contains(cancelled) {
		t.Errorf("an output runs to %v, outside %v", cancelled, got)
	}
	for _, family := range oracle.Families() {
		f := oracle.NewRandom(0).Activation(family)
		if _, got := lone(f, network.Float32, "1000003", float64(slope), float64(bias)).bounds(t); !got.Contains(f.Value(cancelled)) {
			t.Errorf("%v of a rounded sum is %v, outside %v", f, f.Value(cancelled), got)
		}
		// A runtime may use all the error that an activation states.
		abs, rel := f.RunError(arith.Float32)
		value := f.Value(-0x1p-10)
		if _, got := lone(f, network.Float32, "1", -0x1p-10, 0).bounds(t); !got.Encloses(interval.Point(value).Widen(0.999 * (abs + rel*math.Abs(value)))) {
			t.Errorf("%v may be off by %g + %g·%g, but is put in %v", f, abs, rel, value, got)
		}
	}
}

// In float32 this end of a box becomes 0, and a weight of 1e38 makes that plain.
func TestARoundedEndReachesTheRunBound(t *testing.T) {
	searched := lone(sigma.ReLU(), network.Float32, "1e-46", 1e38, 0)
	searched.Steps = append([]witness.Step{{Kind: witness.Range, Term: 1, Over: []int{1}, Lo: 1e-46, Hi: 1e-46}}, searched.Steps...)
	for name, e := range map[string]*example{"in an output": bare("1e-46", 1e38, 0), "after a search on the exact input": searched} {
		if ideal, running := e.bounds(t); ideal.Contains(0) || !running.Contains(0) {
			t.Errorf("%s: a run gives 0, and the bounds are %v and %v", name, ideal, running)
		}
	}
}

func TestAWireIsHeldToItsOwnNeurons(t *testing.T) {
	borrowed := lone(sigma.ReLU(), network.Float64, "1", 1, 0)
	borrowed.Terms = append(borrowed.Terms, witness.Term{Op: "wire"})
	borrowed.Terms[0].Wire = 1
	borrowed.Groups[0].Wires = append(borrowed.Groups[0].Wires, witness.Wire{Term: 4, Weights: []float64{0}})
	for name, e := range map[string]*example{"the curve of another wire": borrowed, "a slope of 0": lone(sigma.ReLU(), network.Float64, "1", 0, 1)} {
		if b, err := e.check(t); err == nil && !b.Error[0].Contains(1) {
			t.Errorf("with %s, an error of 1 is put in %v", name, b.Error[0])
		}
	}
}

// nothing holds the network 0 against the first of some formulas. Its witness has no step, and has each formula's
// term, which it returns, and those that algebra needs to spell a quotient, a minimum or a maximum.
func nothing(t *testing.T, box string, formulas ...string) (e *example, roots []int) {
	e = &example{formula: formulas[0], box: box, layers: []network.Layer{{Neurons: []network.Neuron{{}}}}}
	e.Outputs = []witness.Form{{}}
	p, err := formula.Parse(strings.Join(formulas, ";"), e.box)
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range p.Graph.Nodes {
		switch node.Op {
		case formula.Div:
			p.Graph.Reciprocal(node.Args[1])
		case formula.Min, formula.Max:
			p.Graph.Excess(node.Args[0], node.Args[1])
		}
	}
	numbered := func(ids []formula.ID) (terms []int) {
		for _, id := range ids {
			if int(id) >= len(p.Box) {
				id += formula.ID(len(p.Box))
			}
			terms = append(terms, int(id))
		}
		return terms
	}
	for _, node := range p.Graph.Nodes[len(p.Box):] {
		term := witness.Term{Op: node.Op.String(), Args: numbered(node.Args), Value: node.Activation.String()}
		if node.Value != nil {
			term.Value = node.Value.RatString()
		}
		e.Terms = append(e.Terms, term)
	}
	return e, numbered(p.Outputs)
}

// audit reports whether the witness is accepted for a formula that is defined. If so, it holds the bound against the oracle.
func (e *example) audit(t *testing.T, r oracle.Random) bool {
	t.Helper()
	p, err := formula.Parse(e.formula, e.box)
	if err != nil || domain.Check(t.Context(), p) != nil {
		return false
	}
	b, err := e.check(t)
	if err != nil {
		return false
	}
	_, inner := enclose.Box(p)
	for range 4 {
		x := r.Point(inner)
		if f, err := oracle.Formula(p, x); err == nil {
			if truth := oracle.Difference(oracle.Layers(e.layers, oracle.Numbers(x))[0], f[0]); !oracle.Near(truth, b.Error[0], 1) {
				t.Fatalf("an error of %.17g at %v is put in %v for %+v", truth, x, b.Error[0], *e)
			}
		}
	}
	return true
}

func TestAnIdentityIsAcceptedOnlyWhereItHolds(t *testing.T) {
	spellings := [][]string{
		{"atan2(y,x)", "atan(y/x)"}, {"atan2(y,x)", "pi+atan(y/x)"}, {"atan2(y,x)", "pi/2-atan(x/y)"}, {"atan2(y,x)", "pi/(-2)-atan(x/y)"},
		{"atan2(y,x)", "2*atan(y/(sqrt(x*x+y*y)+x))"}, {"atan2(y,x)", "pi/2-2*atan(x/(sqrt(y*y+x*x)+y))"},
		{"x*y", "exp(log(x*y))"}, {"x^3", "exp(log(x^3))"}, {"log(x^2*y^2)", "log(x^2)+log(y^2)"}, {"log(x^2/y^2)", "log(x^2)-log(y^2)"},
		{"log(abs(x)+abs(y))", "log(abs(x))+softplus(log(abs(y))-log(abs(x)))"}, {"log(x^2)", "2*log(x)"}, {"log(sqrt(abs(x)))", "log(abs(x))/2"},
		{"abs(x)^y", "exp(y*log(abs(x)))"}, {"abs(x)^y", "exp(y*log(max(abs(x),3/4)))", "3/4"},
	}
	for _, spelling := range spellings {
		accepted := false
		for _, box := range []string{"x=0.5:0.5,y=2:2", "x=-0.5:-0.5,y=2:2", "x=-0.5:-0.5,y=-2:-2", "x=0.5:0.5,y=-2:-2"} {
			e, roots := nothing(t, box, spelling...)
			e.Steps = []witness.Step{{Kind: witness.Identity, Term: roots[0], Over: roots[1:]}}
			accepted = e.audit(t, oracle.NewRandom(0)) || accepted
		}
		if !accepted {
			t.Errorf("%q is accepted nowhere", spelling)
		}
	}
}

func TestAlgebraNeverLosesATerm(t *testing.T) {
	for _, formulas := range [][]string{
		{"(x^1000)^2"},             // past the limit on degree
		{"sin(x)", "cos(x)"},       // no exponentials
		{"exp(3*x)", "exp(x)"},     // a split that leaves much over
		{"(1e15+1)*x-1e15*x", "x"}, // weights that nearly cancel
	} {
		e, roots := nothing(t, "x=1:1", formulas...)
		for _, steps := range [][]witness.Step{nil, {{Kind: witness.Algebra, Term: roots[0]}}, {{Kind: witness.Algebra, Term: roots[0], Splits: [][]int{roots}}}} {
			e.Steps = steps
			e.audit(t, oracle.NewRandom(0))
		}
	}
}

// Each link is a first power, so the degree stays 1. Without a limit, a million links would overflow the stack.
func TestAlgebraLimitsItsNesting(t *testing.T) {
	for links, want := range map[int]bool{2_000: true, 20_000: false} {
		e, _ := nothing(t, "x=1:2,y=1:2", "x")
		last := inputX
		for range links {
			last = e.term(witness.Term{Op: "power", Args: []int{last}, Value: "1"})
		}
		e.Steps = []witness.Step{{Kind: witness.Algebra, Term: last}}
		if _, err := e.check(t); (err == nil) != want {
			t.Errorf("a chain of %d links gives %v", links, err)
		}
	}
}

// On a box of one point, the least slip in a rule shows.
func TestAnyStepsGiveTrueBounds(t *testing.T) {
	var tally oracle.Tally
	seeds := oracle.Seeds(t, 1500, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		text := fmt.Sprintf(oracle.Pick(r, "%s*%s", "%s-3*(%s+2)", "%s/%s"), r.Formula(2, r.IntN(3)), r.Formula(2, r.IntN(2)))
		e, roots := nothing(t, oracle.Pick(r, "x=0.75:0.75,y=1.5:1.5", "x=2:2,y=-0.5:-0.5", "x=0.25:1,y=0.5:2"), text)
		for range 2 { // the parser makes no sums of this kind
			e.Terms = append(e.Terms, witness.Term{Op: "sum", Args: []int{3 + len(e.Terms), 0}, Weights: []float64{r.NormFloat64(), 1}, Offset: r.NormFloat64()})
		}
		terms := func(n int) (some []int) {
			for range n {
				some = append(some, oracle.Pick(r, roots[0], r.IntN(2), 4+r.IntN(len(e.Terms)), 4+r.IntN(len(e.Terms))))
			}
			return some
		}
		for range 1 + r.IntN(2) {
			step := witness.Step{Term: oracle.Pick(r, roots[0], terms(1)[0]), Form: witness.Form{Terms: terms(1), Weights: []float64{oracle.Pick(r, 0.0, 1, -2)}}}
			switch step.Kind = oracle.Pick(r, witness.Algebra, witness.Algebra, witness.Product, witness.Search, witness.Range); step.Kind {
			case witness.Algebra:
				step.Over = terms(r.IntN(2))
			case witness.Product:
				step.Over = terms(4)
			default:
				step.Over, step.Hi, step.Cells = append(terms(r.IntN(2)), 0, 1), r.Float64(), r.IntN(4)
			}
			e.Steps = append(e.Steps, step)
		}
		if e.audit(t, r) {
			tally.Add("audited")
		}
	})
	if tally.Count("audited") < seeds/2 {
		t.Errorf("too few of %d witnesses were accepted: %v", seeds, &tally)
	}
}

// The group's curve takes another argument than the value that it reads, and the saved neuron is not the one that it claims.
func TestAGroupThatIsOffGivesTrueBounds(t *testing.T) {
	oracle.Seeds(t, 800, func(t *testing.T, seed int) {
		const argument, curve, wire = 2, 3, 4
		r := oracle.NewRandom(seed)
		e := lone(r.Activation(oracle.Pick(r, append(oracle.Families(), "relu", "relu", "pwl")...)), network.Float64, "0", 2*r.NormFloat64(), r.NormFloat64())
		e.box = oracle.Pick(r, "x=0:1", "x=0.5:0.5", "x=-2:2")
		e.Terms = []witness.Term{
			{Op: "sum", Args: []int{0}, Weights: []float64{oracle.Pick(r, 1, 1, 0.5)}, Offset: oracle.Pick(r, 0, 1e-9, 2*r.NormFloat64())},
			{Op: "curve", Args: []int{argument}}, {Op: "wire"},
		}
		e.Groups[0].Wires[0].Term, e.Groups[0].Wires[0].Curve, e.Outputs[0] = wire, oracle.Pick(r, curve, curve, 0), one(wire)
		e.layers[0].Neurons[0].Bias += oracle.Pick(r, 0, 0, r.NormFloat64()/10)
		if r.IntN(2) == 0 {
			e.Steps = append(e.Steps, witness.Step{Kind: witness.Search, Term: curve, Over: []int{0}, Cells: r.IntN(4)})
		}
		if !e.audit(t, r) {
			t.Fatalf("seed %d: the witness is rejected", seed)
		}
	})
}
