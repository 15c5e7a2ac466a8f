package replay

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// A hull over the box hides a fault in most cells. So these tests pick one point, cut each partition closely around its term's
// value there, and hold the cells that contain that value against the oracle.

// probe is an example in x and y, with the values of its terms at one point.
type probe struct {
	*example
	r      oracle.Random
	point  []float64
	named  map[string]int // the term of each formula
	values map[int]*big.Float
}

// newProbe holds the network 0 against the first formula. The point is on a coarse grid, so that many values fall exactly on a cut.
func newProbe(t *testing.T, r oracle.Random, box string, formulas ...string) *probe {
	formulas = append(formulas, "x", "y")
	e, roots := nothing(t, box, formulas...)
	p := &probe{example: e, r: r, named: map[string]int{}, values: map[int]*big.Float{}}
	for k, text := range formulas {
		problem, err := formula.Parse(text, box)
		if err != nil {
			t.Fatal(err)
		}
		for _, sides := enclose.Box(problem); len(p.point) < len(sides); {
			side := sides[len(p.point)]
			p.point = append(p.point, side.Lo+side.Width()*float64(r.IntN(9))/8)
		}
		value, err := oracle.Formula(problem, p.point)
		if err != nil {
			t.Fatal(err)
		}
		p.named[text], p.values[roots[k]] = roots[k], value[0]
	}
	return p
}

// partition adds one of a term, and returns its place. Some cuts are equal, and some are outside the term's range.
func (p *probe) partition(term int) int {
	value := oracle.Float(p.values[term])
	var cuts []float64
	for _, distance := range []float64{0, 1e-6, 1e-3, 0.1, 0.5, 100} {
		for _, sign := range []float64{-1, 1} {
			if p.r.IntN(4) > 0 {
				cuts = append(cuts, value+sign*distance*(0.5+p.r.Float64()))
			}
		}
	}
	slices.Sort(cuts)
	p.Partitions = append(p.Partitions, witness.Partition{Term: term, Cuts: cuts})
	return len(p.Partitions) - 1
}

// search adds a step that holds a term against a form on the cells of a variable, and returns their partition.
// The aim is false, and the room is of any sign. Most aims have their ends in the wrong order, so that they widen no bound.
func (p *probe) search(term int, f witness.Form, variable int) int {
	by, room := p.partition(variable), []float64{oracle.Pick(p.r, 0.0, -1), 1, oracle.Pick(p.r, 0, 1e300)}
	p.Steps = append(p.Steps, witness.Step{
		Kind: witness.Search, Term: term, Form: f, Over: []int{variable}, By: []int{by}, Room: room[:p.r.IntN(4)],
		Lo: oracle.Pick(p.r, 0.0, 9, 9, 9), Hi: -9, Cells: 4,
	})
	return by
}

// audit compares the output on a partition, and holds the cases of the cells that contain the point against the oracle.
func (p *probe) audit(t *testing.T, seed, by int) {
	t.Helper()
	p.Comparisons = []witness.Comparison{{By: by, Excess: oracle.Pick(p.r, 0, 0, 0, 0.25, -1)}}
	b, err := p.check(t)
	if err != nil {
		t.Fatalf("seed %d: %v", seed, err)
	}
	f := p.values[p.named[p.formula]]
	output := oracle.Layers(p.layers, oracle.Numbers(p.point))[0]
	truth := oracle.Difference(output, f)
	if !oracle.Near(truth, b.Error[0], 1) {
		t.Fatalf("seed %d: an error of %.17g at %v is put in %v", seed, truth, p.point, b.Error[0])
	}
	on := p.Partitions[by]
	ends := slices.Concat([]float64{math.Inf(-1)}, on.Cuts, []float64{math.Inf(1)})
	for i := range len(ends) - 1 {
		if p.values[on.Term].Cmp(oracle.Number(ends[i])) < 0 || p.values[on.Term].Cmp(oracle.Number(ends[i+1])) > 0 {
			continue
		}
		// A run may round nothing, so its case holds the same error.
		for _, c := range []Case{b.Cases[0][i], b.RunCases[0][i]} {
			if !oracle.Near(f, c.Value, 1) || !oracle.Near(truth, c.Error, 1) || !oracle.Near(output, c.Output, 1) {
				t.Fatalf("seed %d: at %v, %s is %.17g and the error %.17g, but cell %d has %v", seed, p.point, p.formula, f, truth, i, c)
			}
		}
	}
}

// anyPartition returns one that a step has used, or a new one of any term.
func (p *probe) anyPartition(terms ...int) int {
	if p.r.IntN(2) == 0 {
		return p.r.IntN(len(p.Partitions))
	}
	return p.partition(oracle.Pick(p.r, terms...))
}

func TestProfilesOfProductsHoldOnEachCell(t *testing.T) {
	oracle.Seeds(t, 300, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		a, b := oracle.Pick(r, "x", "x", "(-x)", "exp(x)", "x^2"), oracle.Pick(r, "y", "y", "(1-y)", "cos(y)")
		A, B := fmt.Sprintf("(%s+%v*cos(2*x))", a, r.IntN(5)-2), fmt.Sprintf("(%s+%v*cos(3*y))", b, r.IntN(3)-1)
		ab := a + "*" + b
		gap := A + "*" + B + "-" + ab
		f := oracle.Pick(r, gap, gap, gap, gap, A, "3*"+A+"-3*"+a, "1.00000000000001*exp(x)-exp(x)")
		p := newProbe(t, r, oracle.Pick(r, "x=-1:1,y=-2:2", "x=0:1,y=1:2", "x=0:0.25,y=0.5:0.5", "x=1:2,y=1:3"), f, a, b, A, B, ab)
		for _, s := range []struct{ computed, meant, input string }{{A, a, "x"}, {B, b, "y"}} {
			p.search(p.named[s.computed], one(p.named[s.meant]), p.named[s.input])
		}
		if r.IntN(3) == 0 { // a second rule, which must not replace the first one's profile
			p.search(p.named[A], witness.Form{}, inputX)
		}
		by := []int{p.partition(p.named[ab]), p.partition(p.named[a]), p.partition(p.named[b])}
		p.Steps = append(p.Steps, witness.Step{
			Kind: witness.Product, Over: []int{p.named[A], p.named[B], p.named[a], p.named[b]}, By: by[:oracle.Pick(r, 0, 1, 2, 3, 3, 3)],
		})
		p.audit(t, seed, oracle.Pick(r, by[0], p.anyPartition(p.named[f], p.named[A], inputX, inputY)))
	})
}

// Where a is 0, so is a·b, and their quotient says nothing of b.
func TestAFactorOfZeroLeavesTheOtherItsRange(t *testing.T) {
	e, terms := nothing(t, "x=0:1,y=-1:2", "(x+1)*y-x*y", "x+1", "x*y")
	e.Partitions = []witness.Partition{{Term: terms[2], Cuts: []float64{0, 0}}}
	e.Steps = []witness.Step{{Kind: witness.Product, Over: []int{terms[1], inputY, inputX, inputY}, By: []int{0}}}
	e.Comparisons = []witness.Comparison{{}}
	if b, err := e.check(t); err != nil || !b.Cases[0][1].Error.Encloses(interval.Interval{Lo: -2, Hi: 1}) {
		t.Errorf("got %v, %v; where x is 0, the error is −y", b, err)
	}
}

func TestProfilesOfRatiosHoldOnEachCell(t *testing.T) {
	oracle.Seeds(t, 200, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		const norm, wave = "sqrt(x^2+y^2)", "(2+cos(y))"
		box := oracle.Pick(r, "x=1:2,y=1:2", "x=1:1,y=1:2", "x=0:0,y=0:1", "x=0:0,y=0:0.001")
		p := newProbe(t, r, box, oracle.Pick(r, norm, "y", wave), norm, wave)
		tau, sector := p.apply("ratio", inputX, inputY), interval.Interval{Lo: -1, Hi: 2}
		if p.values[tau] = oracle.Number(sector.Lo); p.point[1] > 0 {
			p.values[tau].Quo(oracle.Number(p.point[0]), oracle.Number(p.point[1]))
		}
		scaled := homogeneousStep(p.named[norm], tau, inputY)
		scaled.By = []int{p.partition(oracle.Pick(r, inputY, tau, p.named[norm]))}
		p.Steps = []witness.Step{ratioStep(tau, sector.Lo, sector.Hi), scaled}
		p.search(p.named[wave], witness.Form{}, inputY)
		p.audit(t, seed, p.anyPartition(tau, tau, inputX, p.named[norm]))
	})
}

// Where its scale is 0, a ratio is the lower end of its sector, though s/w is 0 everywhere else.
func TestProfilesKeepARatioAtItsApex(t *testing.T) {
	e, terms := nothing(t, "x=0:0,y=0:1", "cos(y)")
	tau := e.apply("ratio", inputX, inputY)
	e.Partitions = []witness.Partition{{Term: tau, Cuts: []float64{-0.5}}, {Term: inputY, Cuts: []float64{0.5}}}
	e.Steps = []witness.Step{ratioStep(tau, -1, 1), {Kind: witness.Search, Term: terms[0], Over: []int{inputY}, By: []int{1}}}
	e.Comparisons = []witness.Comparison{{}}
	if b, err := e.check(t); err != nil || !b.Cases[0][0].Error.Contains(-1) {
		t.Errorf("got %v, %v; where y is 0, the error is −1", b, err)
	}
}

// Two neurons are barely on. Their defects have opposite signs, and so do their weights.
func TestProfilesChargeEachNeuronThatIsOn(t *testing.T) {
	const x, defect = 0x1p-20, 0x1p-24
	e := lone(sigma.ReLU(), network.Float64, "2^-20", 1, 0)
	e.layers[0].Neurons = []network.Neuron{reads(0, 1, defect), reads(0, 1, -defect)}
	e.layers[1].Neurons[0].Weights = []network.Weight{{From: 0, Value: 2}, {From: 1, Value: -1}}
	g := &e.Groups[0]
	g.Slopes, g.Biases, g.Wires[0].Weights = []float64{1, 1}, []float64{0, 0}, []float64{2, -1}
	e.Partitions, e.Steps[0].By = []witness.Partition{{Cuts: []float64{0}}}, []int{0}
	if got, _ := e.bounds(t); !got.Contains(x + 3*defect) {
		t.Errorf("the value %v is put in %v", x+3*defect, got)
	}
}

// The group reads x for a term that is a little off, its saved neurons are not those that it claims, and nor is the output's row.
func TestProfilesOfGroupsHoldOnEachCell(t *testing.T) {
	oracle.Seeds(t, 400, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		off := func() float64 { return oracle.Pick(r, 0, 0, 0, r.NormFloat64()/2) }
		argument := oracle.Pick(r, "x", "x", "x+0.5*cos(2*x)", "x-0.5*cos(2*x)")
		p := newProbe(t, r, "x=-1:1,y=1:1", "0", argument)
		meant := p.named[argument]
		curve, wire, carrier := p.apply("curve", meant), p.apply("wire"), p.apply("wire")

		// Neuron 0 is a group of its own, which reads y.
		hidden, output := []network.Neuron{reads(1, 1, 0)}, reads(0, 0.001+off(), 0)
		g := witness.Group{First: 1, Reads: one(receivedX), Wires: []witness.Wire{{Term: wire, Curve: curve}}}
		for k := range 1 + r.IntN(2) {
			slope, bias, weight := r.NormFloat64(), r.NormFloat64()/2, r.NormFloat64()
			g.Slopes, g.Biases, g.Wires[0].Weights = append(g.Slopes, slope), append(g.Biases, bias), append(g.Wires[0].Weights, weight)
			hidden = append(hidden, reads(0, slope, bias+off()))
			output.Weights = append(output.Weights, network.Weight{From: 1 + k, Value: weight + off()})
		}
		f := r.Activation(oracle.Pick(r, "relu", "relu", "relu", "relu", "leaky-relu", "pwl"))
		p.layers = []network.Layer{{Neurons: hidden, Activation: activation.Activation(f)}, {Neurons: []network.Neuron{output}}}
		p.Groups = []witness.Group{g, {
			Reads: one(receivedY), Slopes: []float64{1}, Biases: []float64{0}, Wires: []witness.Wire{{Term: carrier, Weights: []float64{1}}},
		}}
		p.Outputs = []witness.Form{one(wire)}
		if meant != inputX {
			p.search(meant, one(inputX), inputX)
		}
		p.search(curve, witness.Form{}, meant)
		by := p.anyPartition(inputX, meant)
		p.Steps = append(p.Steps, witness.Step{Kind: witness.Neurons, By: []int{by}}, witness.Step{Kind: witness.Neurons, Group: 1})
		p.audit(t, seed, oracle.Pick(r, by, p.anyPartition(inputX, meant)))
	})
}

// The network is relu(x + y). Either the ratio or the scale that its group names is a little off, and the other is a constant.
func TestProfilesOfPerspectivesHoldOnEachCell(t *testing.T) {
	oracle.Seeds(t, 100, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		box, ratio, scale := "x=-2:0,y=1:1", "x+0.5*cos(2*x)", "1"
		if seed%2 == 0 {
			box, ratio, scale = "x=0:0,y=1:3", "0", "y+0.5*cos(2*y)"
		}
		p := newProbe(t, r, box, oracle.Pick(r, "0", "y"), ratio, scale)
		curve, wire := p.apply("curve", p.named[ratio]), p.apply("wire")
		plain := perspectiveOf(sigma.ReLU(), 0, box, []float64{1}, []float64{1}, []float64{1})
		p.layers, p.Groups, p.Outputs = plain.layers, plain.Groups, []witness.Form{one(wire)}
		g := &p.Groups[0]
		g.Wires[0].Term, g.Wires[0].Curve, g.Perspective.Ratio, g.Perspective.Scale = wire, curve, p.named[ratio], p.named[scale]
		var by int
		if seed%2 == 0 {
			by = p.search(p.named[scale], one(inputY), inputY)
		} else {
			by = p.search(p.named[ratio], one(inputX), inputX)
			p.search(curve, witness.Form{}, p.named[ratio])
		}
		p.Steps = append(p.Steps, witness.Step{Kind: witness.Neurons, By: []int{by}})
		p.audit(t, seed, by)
	})
}

func TestAReLUThatOnlyRoundingTurnsOnIsNotOff(t *testing.T) {
	x, y, slope, bias := float32(1000003), float32(-1000000), float32(0.1), float32(-0.302)
	e, terms := nothing(t, "x=1000003:1000003,y=-1000000:-1000000", "0", "x+y")
	curve, wire := e.apply("curve", terms[1]), e.apply("wire")
	neuron := network.Neuron{Weights: []network.Weight{{From: 0, Value: float64(slope)}, {From: 1, Value: float64(slope)}}, Bias: float64(bias)}
	e.precision = network.Float32
	e.layers = []network.Layer{{Neurons: []network.Neuron{neuron}, Activation: activation.ReLU()}, {Neurons: []network.Neuron{reads(0, 1, 0)}}}
	e.Groups = []witness.Group{{
		Reads:  witness.Form{Terms: []int{receivedX, receivedY}, Weights: []float64{1, 1}},
		Slopes: []float64{float64(slope)}, Biases: []float64{float64(bias)}, Wires: []witness.Wire{{Term: wire, Curve: curve, Weights: []float64{1}}},
	}}
	e.Partitions, e.Steps = []witness.Partition{{Term: terms[1], Cuts: []float64{0}}}, []witness.Step{{Kind: witness.Neurons, By: []int{0}}}
	e.Outputs = []witness.Form{one(wire)}
	computed := float64(float32(x*slope) + float32(y*slope) + bias)
	if ideal, running := e.bounds(t); !(computed > 1e-3) || ideal.Mag() > 1e-9 || !running.Contains(computed) {
		t.Errorf("a run gives %v, and the bounds are %v and %v", computed, ideal, running)
	}
}

// In float32 the lower end becomes 0, so a run there gives 0. That case must keep the formula's value at that end.
func TestARoundedEndHasACaseOfItsOwn(t *testing.T) {
	e := bare("1e-46", 0x1p126, 0)
	e.formula, e.box = "2^126*x", "x=1e-46:2^-100"
	e.Partitions, e.Comparisons = []witness.Partition{{Cuts: []float64{1e-45, 1e-40}}}, []witness.Comparison{{}}
	b, err := e.check(t)
	if err != nil {
		t.Fatal(err)
	}
	const f = 0x1p126 * 1e-46
	if !slices.ContainsFunc(b.RunCases[0], func(c Case) bool { return c.Value.Contains(f) && c.Error.Contains(-f) }) {
		t.Errorf("no case has the value %v and the error %v: %v", f, -f, b.RunCases)
	}
}

// With a comparison, what algebra leaves of a term of its form joins that term's weight.
func TestAlgebraKeepsWhatIsLeftOfItsOwnTerms(t *testing.T) {
	e, terms := nothing(t, "x=1:1,y=2:2", "(x+3)*y", "x*y")
	e.Partitions, e.Comparisons = []witness.Partition{{}}, []witness.Comparison{{}}
	twice := witness.Form{Terms: []int{terms[1], inputY, inputY}, Weights: []float64{1, 1, 1}}
	e.Steps = []witness.Step{{Kind: witness.Algebra, Term: terms[0], Form: twice}}
	if got, _ := e.bounds(t); got != interval.Point(-8) {
		t.Errorf("the error −8 is put in %v", got)
	}
}

func manyCuts(count int) []float64 {
	cuts := make([]float64, count)
	for i := range cuts {
		cuts[i] = float64(i) / float64(count)
	}
	return cuts
}

func TestAPartitionKeepsItsConditions(t *testing.T) {
	const partition, comparison, step, tooMany = "partition 1 is malformed", "comparison 1 is malformed", "step 1 is malformed", "too many cells"
	for name, c := range map[string]struct {
		edit   func(*example)
		reason string
	}{
		"falling cuts":          {func(e *example) { e.Partitions[0].Cuts = []float64{0.5, 0.25} }, partition},
		"a cut that is NaN":     {func(e *example) { e.Partitions[0].Cuts = []float64{math.NaN()} }, partition},
		"too many cuts":         {func(e *example) { e.Partitions[0].Cuts = manyCuts(witness.MaxCuts + 1) }, partition},
		"no such term":          {func(e *example) { e.Partitions[0].Term = 99 }, partition},
		"no such partition":     {func(e *example) { e.Steps[0].By = []int{0, 1} }, step},
		"infinite room":         {func(e *example) { e.Steps[0].Room = []float64{math.Inf(1)} }, step},
		"nothing to compare by": {func(e *example) { e.Comparisons = []witness.Comparison{{By: 1}} }, comparison},
		"an infinite excess":    {func(e *example) { e.Comparisons = []witness.Comparison{{Excess: math.Inf(1)}} }, comparison},
		"a comparison too many": {func(e *example) { e.Comparisons = make([]witness.Comparison, 2) }, comparison},
		"another variable":      {func(e *example) { e.Partitions[0].Term = 2 }, "wrong term"},
		"another product": {func(e *example) {
			e.Steps[0] = witness.Step{Kind: witness.Product, Over: []int{0, 2, 0, 2}, By: []int{0}}
		}, "wrong term"},
		"too many profiles": {func(e *example) {
			e.Partitions[0].Cuts = manyCuts(witness.MaxCuts)
			e.Steps = slices.Repeat([]witness.Step{{Kind: witness.Neurons, By: []int{0}}}, maxProfileCells/witness.MaxCuts/2+1)
		}, tooMany},
		"too many cases": {func(e *example) {
			e.Partitions[0].Cuts = manyCuts(witness.MaxCuts)
			e.repeatOutput(maxCases/witness.MaxCuts + 1)
		}, tooMany},
	} {
		e := newExample()
		e.Partitions, e.Steps[0].By = []witness.Partition{{Cuts: []float64{0.5}}}, []int{0}
		c.edit(e)
		e.mustBeRejected(t, name, c.reason)
	}
}

// repeatOutput gives an example so many copies of its output, each compared on the first partition.
func (e *example) repeatOutput(count int) {
	last, text := &e.layers[len(e.layers)-1], e.formula
	last.Neurons, e.Outputs = slices.Repeat(last.Neurons, count), slices.Repeat(e.Outputs, count)
	e.Comparisons = make([]witness.Comparison, count)
	for range count - 1 {
		e.formula += ";" + text
	}
}

func TestRoundedEndsDoNotMultiplyTheCasesPastTheirLimit(t *testing.T) {
	const parts, cells = 3, witness.MaxCuts + 1 // the parts are the side and its two ends
	for outputs, want := range map[int]int{1: parts * cells, maxCases/parts/cells + 1: cells} {
		e := steepPastOne("x=-100000003:1.0000001")
		e.Partitions = []witness.Partition{{Cuts: manyCuts(witness.MaxCuts)}}
		e.repeatOutput(outputs)
		if b, err := e.check(t); err != nil {
			t.Error(err)
		} else if len(b.RunCases[0]) != want {
			t.Errorf("each of %d outputs has %d cases, want %d", outputs, len(b.RunCases[0]), want)
		}
	}
}

// pollCounter is a context that counts how often it is asked whether it has ended.
type pollCounter struct {
	context.Context
	polls int
}

func (c *pollCounter) Err() error {
	c.polls++
	return nil
}

// One cell's work grows with the size of the witness, so a deadline must be able to end the work between any two.
func TestTheDeadlineIsHeededOnEachCell(t *testing.T) {
	const cells = 1000
	walk, _ := nothing(t, "x=0:1,y=0:1", "sin(x)")
	walk.Comparisons = []witness.Comparison{{}}
	group := lone(sigma.ReLU(), network.Float64, "1", 1, 0)
	perspective := perspectiveOf(sigma.ReLU(), 0, "x=1:2,y=1:2", []float64{1}, []float64{-1}, []float64{1})
	for name, e := range map[string]*example{"a walk": walk, "a group": group, "a perspective": perspective} {
		e.Partitions = []witness.Partition{{Cuts: manyCuts(cells)}}
		if e != walk { // nothing depends on the term that is cut, so there is no walk
			e.Terms = append(e.Terms, witness.Term{Op: "pi"})
			e.Partitions[0].Term, e.Steps[0].By = 2*len(e.layers[0].Neurons[0].Weights)+len(e.Terms)-1, []int{0}
		}
		ctx := &pollCounter{Context: t.Context()}
		if _, err := e.checkUnder(ctx, t); err != nil || ctx.polls < cells {
			t.Errorf("%s asks %d times for %d cells (error %v)", name, ctx.polls, cells, err)
		}
	}
}
