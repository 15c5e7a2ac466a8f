// Package circuit joins one-variable blocks and products into a program, lays it out as a plain
// chain of layers, and writes the witness that lets the checker follow it.
package circuit

import (
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// Circuit is a program under construction.
type Circuit struct {
	// Graph extends the formula's. A builder may add the terms that it needs.
	Graph *formula.Graph

	parts  *Parts
	inputs int
	wires  []wire // the inputs first
	groups []group
	facts  []fact
	curves map[formula.ID]int          // each curve term's wire
	ratios map[formula.ID][]formula.ID // the s and w of each ratio

	partitions  []partition
	comparisons []witness.Comparison
}

// wire is a value that the network holds: an input, or one curve of a group.
type wire struct {
	group, index int               // group is −1 for an input
	term, curve  formula.ID        // the value as computed, and as meant
	span         interval.Interval // with room for its error
}

// group is a stage at work on an argument.
type group struct {
	arg   form
	stage Stage
	first int        // its first wire
	frame *frame     // set for a perspective group
	ratio formula.ID // then, the argument's term in that frame
	by    []int      // as in Value
}

// sources returns the wires that the group reads.
func (g *group) sources() []entry {
	if g.frame == nil {
		return g.arg.entries
	}
	return slices.Concat(g.arg.entries, g.frame.scale.form.entries)
}

// form is offset + Σ weight·wire, with the wires in rising order.
type form struct {
	entries []entry
	offset  float64
}

type entry struct {
	wire   int
	weight float64
}

// Value is something that the circuit computes: it is within about Error of Term.
type Value struct {
	Term  formula.ID
	Error float64
	form  form
	frame *frame // if set, the form and the error are those of its scale times Term
	by    []int  // the partition on which a block that reads it is proved, as a place in partitions; or none
}

type partition struct {
	term formula.ID
	cuts Cuts
}

// Partitioned returns v, such that the checker will bound the errors of a block that reads it on each cell of its term.
func (c *Circuit) Partitioned(v Value, cuts Cuts) Value {
	if len(cuts) > 0 {
		v.by = []int{c.partition(v.Term, cuts)}
	}
	return v
}

// Compare has the checker bound the error of the next output on each cell of its term. It is called for all outputs or none.
func (c *Circuit) Compare(term formula.ID, cuts Cuts) {
	c.comparisons = append(c.comparisons, witness.Comparison{By: c.partition(term, cuts)})
}

func (c *Circuit) partition(term formula.ID, cuts Cuts) int {
	c.partitions = append(c.partitions, partition{term, cuts})
	return len(c.partitions) - 1
}

// Fact is a step of the witness, on terms of the circuit's graph.
type Fact struct {
	Kind    witness.Kind
	Term    formula.ID
	Terms   []formula.ID // with Weights and Offset, the form that Term is held against
	Weights []float64
	Offset  float64
	Over    []formula.ID
	Splits  [][]formula.ID
	Aim     interval.Interval
	Span    *interval.Interval
	Cuts    []float64
	Grid    [][]float64
	Cells   int
	By      []int
	Room    []float64
}

// fact is a Fact with the groups that it must precede. One with none comes before all groups.
type fact struct {
	Fact
	before []int
}

// New returns an empty circuit over a copy of the graph, whose inputs have the given ranges.
func New(g *formula.Graph, box []interval.Interval, parts *Parts) *Circuit {
	c := &Circuit{Graph: g.Clone(), parts: parts, inputs: len(box), curves: map[formula.ID]int{}, ratios: map[formula.ID][]formula.ID{}}
	for _, side := range box {
		c.wires = append(c.wires, wire{group: -1, term: c.Graph.Unknown(), span: side})
	}
	return c
}

// State adds a fact on terms that involve no wire.
func (c *Circuit) State(f Fact) { c.facts = append(c.facts, fact{Fact: f}) }

// Input returns input i.
func (c *Circuit) Input(i int) Value {
	return Value{Term: formula.ID(i), form: form{entries: []entry{{i, 1}}}}
}

// Combine returns offset + Σ weights[k]·values[k].
func (c *Circuit) Combine(offset float64, weights []float64, values []Value) Value {
	sum := Value{form: form{offset: offset}}
	gathered := map[int]float64{}
	var terms []formula.ID
	for k, v := range values {
		terms = append(terms, v.Term)
		sum.Error += math.Abs(weights[k]) * v.Error
		sum.form.offset += weights[k] * v.form.offset
		for _, e := range v.form.entries {
			gathered[e.wire] += weights[k] * e.weight
		}
	}
	for _, w := range slices.Sorted(maps.Keys(gathered)) {
		if gathered[w] != 0 {
			sum.form.entries = append(sum.form.entries, entry{w, gathered[w]})
		}
	}
	sum.Term = c.Graph.Sum(offset, weights, terms)
	return sum
}

// Apply returns the value of target, a function of the term of arg alone, computed by the block.
func (c *Circuit) Apply(b *Block, arg Value, target formula.ID) Value {
	return c.apply(b, arg, target, nil)
}

// apply is Apply, where the range of arg is not known until just before the given groups.
func (c *Circuit) apply(b *Block, arg Value, target formula.ID, before []int) Value {
	if b.Tail != nil {
		return c.applyTail(b, arg, target)
	}
	if len(b.Folds) > 0 {
		return c.applyFolded(b, arg, target, before)
	}
	return c.applyStage(b, arg, arg, target, before)
}

// applyStage is apply for the part of a block that follows its folds, which have turned arg into folded.
func (c *Circuit) applyStage(b *Block, arg, folded Value, target formula.ID, before []int) Value {
	values := c.stage(b.Stage, folded)
	hasNeurons := len(b.Stage.Slopes) > 0
	if hasNeurons {
		before = []int{len(c.groups) - 1}
	}

	// The fact is target = Σ weights·terms. It becomes the rule of the stage's own curve, if it has one.
	parts := []Value{c.held(values[0]), c.held(arg)}
	terms, weights := []formula.ID{parts[0].Term, parts[1].Term}, []float64{1, b.Tilt}
	for k, square := range b.Squares {
		terms, weights = append(terms, c.scaled(arg.frame, c.square(values[k+1].Term))), append(weights, square.Sign)
	}
	f := Fact{
		Term: target, Terms: slices.Clone(terms), Weights: slices.Clone(weights),
		Aim: interval.Symmetric(b.Error), Span: b.Span, Cuts: b.Cuts, Cells: b.Cells,
	}
	f.Kind, f.Over = arg.search()
	f.By, f.Room = arg.searchBy(b.Room)
	if hasNeurons {
		f.Term, f.Terms[0] = terms[0], target
		for k := 1; k < len(weights); k++ {
			f.Weights[k] = -weights[k]
		}
	}
	if !slices.Contains(f.Terms, f.Term) {
		c.facts = append(c.facts, fact{f, before})
	}

	for k, square := range b.Squares {
		parts = append(parts, c.apply(square.Block, values[k+1], terms[k+2], before))
	}
	result := c.Combine(0, weights, parts)
	result.Term = target
	result.Error = result.Error + b.Error*b.Room.MostRoom()*arg.scaleSize() + b.Rounding
	return result
}

func (c *Circuit) square(id formula.ID) formula.ID { return c.Graph.Power(id, big.NewRat(2, 1)) }

// stage returns the value of each of the stage's curves at arg.
func (c *Circuit) stage(s Stage, arg Value) []Value {
	var values []Value
	if len(s.Slopes) == 0 {
		for _, curve := range s.Curves {
			values = append(values, c.affine(curve.Offset, curve.Linear, arg))
		}
		return values
	}
	if arg.frame != nil {
		s = c.parts.inPerspective(s, arg.frame.span.Hi)
	}
	c.groups = append(c.groups, group{arg.form, s, len(c.wires), arg.frame, arg.Term, arg.by})
	for k, curve := range s.Curves {
		v := Value{Term: c.Graph.Curve(nil, arg.Term), Error: curve.Lipschitz * arg.Error, frame: arg.frame, by: arg.by}
		v.form.entries = []entry{{len(c.wires), 1}}
		span := curve.Range
		if arg.frame != nil {
			v.Error += curve.Intercept * arg.frame.scale.Error
			span = span.Mul(arg.frame.span)
		}
		c.curves[v.Term] = len(c.wires)
		c.wires = append(c.wires, wire{len(c.groups) - 1, k, c.Graph.Unknown(), v.Term, span.Widen(v.Error)})
		values = append(values, v)
	}
	return values
}

// Factor is one side of a product. Its computed value must lie within Radius of Centre.
type Factor struct {
	Value
	Centre, Radius float64
	Cuts           Cuts // the cells on which its error is bounded
}

// Product returns a·b from two squares on [−1,1]: for factors scaled to that range, ab = ((a+b)/2)² − ((a−b)/2)².
// Both blocks must have neurons. The factors' errors are passed on for each cell of the product.
//
// The squares are proved on the factors as computed, not as meant, so that the checker can pass on
// the factors' errors by the product rule, which is twice as tight as the squares' slopes.
func (c *Circuit) Product(a, b Factor, plus, minus *Block, cuts Cuts) Value {
	x, y := c.asComputed(a.Value), c.asComputed(b.Value)
	p := c.Combine(-a.Centre/a.Radius, []float64{1 / a.Radius}, []Value{x})
	q := c.Combine(-b.Centre/b.Radius, []float64{1 / b.Radius}, []Value{y})
	sum, difference := c.Combine(0, []float64{0.5, 0.5}, []Value{p, q}), c.Combine(0, []float64{0.5, -0.5}, []Value{p, q})
	scaled := c.Graph.Apply(formula.Mul, p.Term, q.Term)
	scale := a.Radius * b.Radius
	at := len(c.facts)
	meant := c.Graph.Apply(formula.Mul, a.Term, b.Term)
	rule := Fact{Kind: witness.Product, Over: []formula.ID{x.Term, y.Term, a.Term, b.Term}}
	if len(cuts)+len(a.Cuts)+len(b.Cuts) > 0 {
		rule.By = []int{c.partition(meant, cuts), c.partition(a.Term, a.Cuts), c.partition(b.Term, b.Cuts)}
	}
	c.State(rule)
	// Two identities, since in one the square of a centre far from 0 would have to cancel.
	if whole := c.Graph.Apply(formula.Mul, x.Term, y.Term); whole != scaled {
		c.State(Fact{
			Kind: witness.Algebra, Term: scaled, Over: []formula.ID{x.Term, y.Term}, Terms: []formula.ID{whole, x.Term, y.Term},
			Weights: []float64{1 / scale, -b.Centre / scale, -a.Centre / scale}, Offset: a.Centre * b.Centre / scale,
		})
	}
	c.State(Fact{
		Kind: witness.Algebra, Term: c.square(sum.Term), Over: []formula.ID{p.Term, q.Term},
		Terms: []formula.ID{c.square(difference.Term), scaled}, Weights: []float64{1, 1},
	})
	// These facts must come before whichever square is laid out first.
	stated := len(c.facts)
	first := len(c.groups)
	above := c.Apply(plus, sum, c.square(sum.Term))
	second := len(c.groups)
	below := c.Apply(minus, difference, c.square(difference.Term))
	for k := at; k < stated; k++ {
		c.facts[k].before = []int{first, second}
	}

	result := c.Combine(-a.Centre*b.Centre, []float64{scale, -scale, b.Centre, a.Centre}, []Value{above, below, x, y})
	result.Term = meant
	result.Error = scale*(plus.TotalError()+minus.TotalError()) +
		a.Error*(math.Abs(b.Centre)+b.Radius) + b.Error*(math.Abs(a.Centre)+a.Radius)
	return result
}

// asComputed returns v with a term that stands for the wires themselves. It keeps v's error, for the room that wires need.
func (c *Circuit) asComputed(v Value) Value {
	var weights []float64
	var terms []formula.ID
	for _, e := range v.form.entries {
		weights, terms = append(weights, e.weight), append(terms, c.wires[e.wire].term)
	}
	v.Term = c.Graph.Sum(v.form.offset, weights, terms)
	return v
}
