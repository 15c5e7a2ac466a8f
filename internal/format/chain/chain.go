// Package chain turns the operations of another program's file into layers that compute the same real function.
//
// Each operation adds a block of neurons that reads the current values, and whose results become the current values. Earlier values
// can be taken up again, so the blocks form any graph without cycles. Finish lays them out in layers (layout.go).
//
// Nothing is folded unless that is exact. A factor that the precision cannot hold is recorded as model.Slack.
//
// A run bound covers every run in which each neuron errs by no more than the checker allows it. So it also covers a file's operation
// that gives the same real value as some neurons with fewer roundings, or with none.
package chain

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/network"
)

// MaxEntries limits the entries of all matrices, zeros included, since a small file can use one matrix many times.
const MaxEntries = 1 << 26

// Chain is a network under construction. After the first error its methods do nothing.
type Chain struct {
	precision network.Precision
	blocks    []*block // the first stands for the inputs
	owners    []*block // of each value. The inputs and the neurons are numbered in one sequence, which the weights refer to.
	current   Values

	extent  model.Extent
	entries int
	err     error
}

// block is the neurons of one operation.
type block struct {
	network.Layer
	first   int      // the number of its first neuron
	sources []*block // the blocks that must come before it
	slack   model.Slack
	onward  model.Slack // owed by whatever reads it

	open     bool // it can still take an activation
	unbiased bool // it can still take a bias too
	terms    int  // in a row, if it is a matrix product

	layer int // set by layOut
}

// Vector gives a constant for each of the current values.
type Vector func(i int) float64

// All is the vector with x everywhere.
func All(x float64) Vector { return func(int) float64 { return x } }

// New starts a chain at its inputs.
func New(inputs int, precision network.Precision) *Chain {
	c := &Chain{precision: precision, extent: model.Extent{Inputs: inputs}}
	if c.err = c.extent.Check(); c.err == nil {
		c.append(&block{}, inputs)
	}
	return c
}

// Err returns the first error.
func (c *Chain) Err() error { return c.err }

func (c *Chain) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *Chain) append(b *block, width int) {
	b.first, c.blocks = len(c.owners), append(c.blocks, b)
	c.current = Values{numbers: make([]int, width), own: b}
	for i := range width {
		c.current.numbers[i], c.owners = len(c.owners), append(c.owners, b)
	}
}

// add adds a block. Its weights count their sources among the current values, and no neuron may read one value twice.
func (c *Chain) add(width int, neuron func(i int) network.Neuron) {
	c.extent.Layers, c.extent.Neurons = c.extent.Layers+1, c.extent.Neurons+width
	if c.fail(c.extent.Check()); c.err != nil {
		return
	}
	b := &block{sources: c.blocksOf(c.current), open: true, unbiased: true}
	for _, source := range b.sources {
		b.slack = wider(b.slack, source.onward)
	}
	b.Neurons = make([]network.Neuron, width)
	for i := range b.Neurons {
		b.Neurons[i] = neuron(i)
		for k, w := range b.Neurons[i].Weights {
			b.Neurons[i].Weights[k].From = c.current.numbers[w.From]
		}
		c.extent.Weights += len(b.Neurons[i].Weights)
		if c.extent.Weights > model.MaxWeights {
			c.fail(c.extent.Check())
			return
		}
	}
	c.append(b, width)
}

// Matrix maps the current values to that many new ones. It asks for each row once, in order.
func (c *Chain) Matrix(rows int, row func(i int) Vector) {
	c.Product(rows, c.current.Len(), func(i int) Row {
		entry := row(i)
		return func(j int) (int, float64) { return j, entry(j) }
	})
}

// Row gives each term of a sum: which of the current values it reads, and by what weight. No two with a weight read the same.
type Row func(term int) (from int, weight float64)

// Product is Matrix for rows that each have so many terms.
func (c *Chain) Product(rows, terms int, row func(i int) Row) {
	if c.err == nil && rows > (MaxEntries-c.entries)/terms {
		c.fail(fmt.Errorf("the matrices have more than %d entries, which is the limit; use a smaller network", MaxEntries))
	}
	c.entries += rows * terms
	c.copyRepeats()
	var weights []network.Weight
	c.add(rows, func(i int) network.Neuron {
		weights = weights[:0]
		term := row(i)
		for k := range terms {
			if from, w := term(k); w != 0 {
				weights = append(weights, network.Weight{From: from, Value: w})
			}
		}
		return network.Neuron{Weights: slices.Clone(weights)}
	})
	if c.err == nil {
		c.current.own.terms = terms
	}
}

func scaled(from int, weight, bias float64) network.Neuron {
	return network.Neuron{Weights: []network.Weight{{From: from, Value: weight}}, Bias: bias}
}

// Scale multiplies each value.
func (c *Chain) Scale(factor Vector) {
	c.add(c.current.Len(), func(i int) network.Neuron { return scaled(i, factor(i), 0) })
}

// Divide divides each value. A runtime may multiply by the rounded reciprocal, which is one rounding more.
func (c *Chain) Divide(divisor Vector) {
	exact := true
	c.Scale(func(i int) float64 {
		fraction, _ := math.Frexp(divisor(i))
		exact = exact && math.Abs(fraction) == 0.5
		return c.Rounded(1/divisor(i), false)
	})
	if !exact {
		c.Loosen(model.Slack{Relative: c.Inexactness(), Roundings: 1})
	}
}

// Rounded returns x, a factor worked out in a few float64 operations, in the chain's precision.
// The true factor, which is zero or not as told, is within Inexactness of the result.
func (c *Chain) Rounded(x float64, zero bool) float64 {
	least := 2 * arith.Of(c.precision).LeastNormal()
	x = c.precision.Round(x)
	if !(math.Abs(x) <= math.MaxFloat64 && (zero || math.Abs(x) >= least)) {
		c.fail(fmt.Errorf("a factor comes to %v, which is not a normal %v", x, c.precision))
	}
	return x
}

// roundNumbers gives a block slack if the precision does not hold all its numbers, as when a float16 file has a float32 attribute.
func (c *Chain) roundNumbers(b *block) {
	exact := true
	round := func(x *float64) {
		if c.precision.Round(*x) != *x && !math.IsNaN(*x) {
			*x, exact = c.Rounded(*x, false), false
		}
	}
	for i := range b.Neurons {
		round(&b.Neurons[i].Bias)
		for k := range b.Neurons[i].Weights {
			round(&b.Neurons[i].Weights[k].Value)
		}
	}
	if !exact {
		b.slack = combine(b.slack, model.Slack{Relative: c.Inexactness()})
	}
}

// Inexactness bounds the relative error of four roundings in float64 and one in the chain's precision.
func (c *Chain) Inexactness() float64 { return 1.0625*arith.Of(c.precision).Unit() + 0x1p-50 }

// Shift adds to each value. It becomes the bias of a block that has none and no other reader, which changes no number.
func (c *Chain) Shift(offset Vector) {
	if own := c.current.own; own == nil || !own.unbiased {
		shared := c.sharedRoundings(func(b *block) bool { return b.unbiased })
		c.Scale(All(1))
		c.Loosen(shared)
	}
	if c.err != nil {
		return
	}
	own := c.current.own
	for i := range own.Neurons {
		own.Neurons[i].Bias = offset(i)
	}
	own.unbiased = false
}

// Activate applies an activation to each value.
func (c *Chain) Activate(a activation.Activation) {
	if own := c.current.own; own == nil || !own.open {
		c.Scale(All(1))
	}
	if own := c.current.own; c.err == nil {
		own.Activation, own.open, own.unbiased = a, false, false
	}
}

// hinge is weight·relu(sign·(z − knot)), for a sign of ±1.
type hinge struct{ weight, sign, knot float64 }

// piecewise replaces each value z by offset + Σ hinges, in two layers. The file's own operation
// computes what they would with fewer roundings, so their run-time bound covers it.
func (c *Chain) piecewise(form func(i int) (offset float64, hinges []hinge)) {
	if c.err != nil {
		return
	}
	var parts []network.Neuron
	sums := make([]network.Neuron, c.current.Len())
	for i := range sums {
		offset, hinges := form(i)
		sums[i].Bias = offset
		for _, h := range hinges {
			if !math.IsInf(h.sign*h.knot, 1) {
				sums[i].Weights = append(sums[i].Weights, network.Weight{From: len(parts), Value: h.weight})
				parts = append(parts, scaled(i, h.sign, -h.sign*h.knot))
			}
		}
	}
	c.add(len(parts), func(i int) network.Neuron { return parts[i] })
	c.Activate(activation.ReLU())
	c.add(len(sums), func(i int) network.Neuron { return sums[i] })
	if c.err == nil {
		c.current.own.unbiased = false
	}
}

// Clip limits each value to its own range, whose ends may be infinite.
func (c *Chain) Clip(lo, hi Vector) {
	// Counting from a distant end would cancel the digits of z, so then the count is from 0.
	const distant = 1 << 20
	c.piecewise(func(i int) (float64, []hinge) {
		switch lo, hi := lo(i), hi(i); {
		case !(lo <= hi):
			c.fail(fmt.Errorf("the range from %v to %v runs backwards", lo, hi))
			return 0, nil
		case lo > -distant:
			return lo, []hinge{{1, 1, lo}, {-1, 1, hi}}
		case hi < distant:
			return hi, []hinge{{-1, -1, hi}, {1, -1, lo}}
		default:
			return 0, []hinge{{1, 1, 0}, {-1, 1, hi}, {-1, -1, 0}, {1, -1, lo}}
		}
	})
}

// Leak multiplies each negative value by its own slope.
func (c *Chain) Leak(slope Vector) {
	c.piecewise(func(i int) (float64, []hinge) { return 0, []hinge{{1, 1, 0}, {-slope(i), -1, 0}} })
}

// Loosen adds slack to the block that the last operation made or changed, whose neurons are the current values.
func (c *Chain) Loosen(s model.Slack) {
	if c.err == nil {
		b := c.owners[c.current.numbers[0]]
		b.slack = combine(b.slack, s)
	}
}

// LoosenNext adds slack to each block that will read that one.
func (c *Chain) LoosenNext(s model.Slack) {
	if c.err == nil {
		b := c.owners[c.current.numbers[0]]
		b.onward = combine(b.onward, s)
	}
}

// wider returns slack that covers each of two.
func wider(a, b model.Slack) model.Slack {
	return model.Slack{Relative: max(a.Relative, b.Relative), Roundings: max(a.Roundings, b.Roundings), Uncovered: a.Uncovered || b.Uncovered}
}

// combine returns slack that covers both together.
func combine(a, b model.Slack) model.Slack {
	// (1+a)(1+b) = 1 + (a + b + ab)
	relative := interval.AddUp(interval.AddUp(a.Relative, b.Relative), interval.MulUp(a.Relative, b.Relative))
	return model.Slack{Relative: relative, Roundings: a.Roundings + b.Roundings, Uncovered: a.Uncovered || b.Uncovered}
}
