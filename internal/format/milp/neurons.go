package milp

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// value is an input or a neuron's value, in the program's terms: origin + weight·variable. The weight of a constant is 0.
type value struct {
	term
	origin float64
}

// addNetwork adds the inputs, the neurons and the outputs, and returns the inputs' values and the outputs' variables.
func (p *Program) addNetwork(s subject, inputs, outputs []string) (received []value, variables []int) {
	layers, sums := s.Network.Layers(), s.sums
	var values []value
	for i, side := range s.box {
		values = append(values, p.addInput(i+1, inputs[i], side))
	}
	received = values
	last := len(layers) - 1
	for l, layer := range layers[:last] {
		var next []value
		for i, neuron := range layer.Neurons {
			next = append(next, p.addNeuron(fmt.Sprintf(".%d.%d", l+1, i+1), neuron, values, sigma.Func(layer.Activation), sums[l][i]))
		}
		values = next
	}
	for o, neuron := range layers[last].Neurons {
		variables = append(variables, p.addOutput(o+1, outputs[o], neuron, values, sums[last][o]))
	}
	return received, variables
}

func (p *Program) addInput(number int, name string, side interval.Interval) value {
	x, s := p.continuous(name, side.Lo, side.Hi), p.scaleFor(side, 0)
	if s == unscaled {
		return value{term: term{x, 1}}
	}
	p.variables[x].bounds = inputBounds(side)
	scaled := p.scaled(fmt.Sprint("x.", number), side, s)
	p.linkInput(fmt.Sprint("unit.x.", number), x, scaled, s)
	return value{term{scaled, s.unit}, s.origin}
}

func (p *Program) addOutput(number int, name string, neuron network.Neuron, values []value, span interval.Interval) int {
	y, s := p.continuous(name, span.Lo, span.Hi), p.scaleFor(span, p.largestTerm(neuron, values))
	scaled := y
	if s != unscaled {
		scaled = p.scaled(fmt.Sprint("y.", number), span, s)
		p.rows = append(p.rows, link(fmt.Sprint("unit.y.", number), y, scaled, s))
	}
	p.define(fmt.Sprint("output.", number), neuron, values, s, term{scaled, 1})
	return y
}

// largestTerm returns the most by which one term of a neuron's sum varies.
func (p *Program) largestTerm(neuron network.Neuron, values []value) float64 {
	largest := 0.0
	for _, w := range neuron.Weights {
		x := values[w.From]
		bounds := p.variables[x.variable].bounds
		largest = max(largest, math.Abs(w.Value*x.weight)*(bounds.Hi-bounds.Lo))
	}
	return largest
}

// define requires the neuron's sum to be origin + unit·Σ parts.
//
// The origins may be far larger than what is left of them, so the constant is summed exactly and rounded once.
// What is left is at most the size of the row's terms, so the row is off by at most 2⁻⁵³ of that.
func (p *Program) define(name string, neuron network.Neuron, values []value, s scale, parts ...term) {
	constant := exact(neuron.Bias)
	constant.Sub(constant, exact(s.origin))
	for _, w := range neuron.Weights {
		x := values[w.From]
		if x.weight != 0 {
			parts = append(parts, term{x.variable, -w.Value * (x.weight / s.unit)})
		}
		if x.origin != 0 {
			product := exact(w.Value)
			constant.Add(constant, product.Mul(product, exact(x.origin)))
		}
	}
	limit, _ := constant.Float64()
	p.require(name, equal, limit/s.unit, parts...)
}

// exact returns a finite x with enough bits for any sum of products of two floats.
func exact(x float64) *big.Float { return new(big.Float).SetPrec(4400).SetFloat64(x) }

// addNeuron adds a neuron whose sum lies in span, and returns its value.
func (p *Program) addNeuron(id string, neuron network.Neuron, values []value, f sigma.Func, span interval.Interval) value {
	result := f.Enclose(span)
	if result.IsZero() {
		return value{}
	}
	knots := knotsInside(f, span)
	s := p.scaleFor(span, p.largestTerm(neuron, values))
	if len(knots) == 0 {
		z, slope := p.scaled("z"+id, span, s), f.Slope(span.Mid())
		p.define("sum"+id, neuron, values, s, term{z, 1})
		return value{term{z, slope * s.unit}, intercept(f, span.Mid()) + float64(slope*s.origin)}
	}

	s = scale{knots[0], pieceUnit(s.unit, span, knots)}
	parts, gains := p.addPieces(id, f, span, knots, s.unit)
	p.define("sum"+id, neuron, values, s, parts...)
	atKnot := f.Value(knots[0])
	gains = slices.DeleteFunc(gains, func(gain term) bool { return gain.weight == 0 })
	if len(gains) == 1 {
		return value{term{gains[0].variable, gains[0].weight * s.unit}, atKnot}
	}
	own := p.scaleFor(result, 0)
	h := p.scaled("h"+id, result, own)
	for k := range gains {
		gains[k].weight *= -s.unit / own.unit
	}
	p.require("value"+id, equal, (atKnot-own.origin)/own.unit, append(gains, term{h, 1})...)
	return value{term{h, own.unit}, own.origin}
}

func knotsInside(f sigma.Func, span interval.Interval) []float64 {
	var knots []float64
	for _, knot := range f.Hinges().Knots {
		if span.Lo < knot && knot < span.Hi {
			knots = append(knots, knot)
		}
	}
	return knots
}

// intercept returns the value at 0 of the line that f follows at z.
func intercept(f sigma.Func, z float64) float64 {
	hinges := f.Hinges()
	offset := hinges.Offset.Mid()
	for j, knot := range hinges.Knots {
		if knot < z {
			offset -= float64(hinges.Jumps[j].Mid() * knot)
		}
	}
	return offset
}

// roundingSlack loosens the rows that close or fill a piece, as a share of the sum's range: some hundreds of roundings.
// Once a sum is fixed, a binary's two rows leave just one point, and without the slack CBC's preprocessing can lose
// that point to rounding and call the model infeasible. A slack near the solvers' tolerance does the same harm.
const roundingSlack = 0x1p-44

// overhang lengthens the first and the last piece, as a share of the sum's range. It adds no feasible point.
// Without it, a sum just inside the end of its range has a relaxed binary within the solvers' tolerance of a whole number,
// which is accepted. Near an end of the box that befalls many neurons at once, and their errors add up. With it, the
// relaxed binary is a hundred tolerances off, and the solver branches. A tenth of this share was not always enough.
const overhang = 0x1p-10

// addPieces models a sum that crosses knots, by how far it has gone along each piece from the first knot: piece 0
// to the left, and the others to the right. Binary j says that the sum is past knot j, which opens piece j and
// fills the one before. For ReLU these are the sum's negative and positive parts.
//
// The sum is the first knot + unit·Σ parts, and the activation has risen by unit·Σ gains from there.
func (p *Program) addPieces(id string, f sigma.Func, span interval.Interval, knots []float64, unit float64) (parts, gains []term) {
	var lengths []float64
	width := (span.Hi - span.Lo) / unit
	for j := range len(knots) + 1 {
		lo, hi, inside, sign := span.Lo, span.Hi, knots[0], -1.0 // Slope is from the left at a knot
		if j > 0 {
			lo, inside, sign = knots[j-1], interval.NextUp(knots[j-1]), 1
		}
		if j < len(knots) {
			hi = knots[j]
		}
		length := interval.AddUp(hi, -lo) / unit
		if j == 0 || j == len(knots) {
			length = max(length+float64(overhang*width), solverTolerance) // a solver would drop a smaller coefficient
		}
		d := p.continuous(fmt.Sprintf("d%s.%d", id, j), 0, length)
		parts, gains, lengths = append(parts, term{d, sign}), append(gains, term{d, sign * f.Slope(inside)}), append(lengths, length)
	}
	slack := float64(roundingSlack * width)
	for j := 1; j <= len(knots); j++ {
		knot := fmt.Sprintf("%s.%d", id, j)
		b, before := p.binary("b"+knot), term{parts[j-1].variable, 1}
		p.require("open"+knot, atMost, 0, term{parts[j].variable, 1}, term{b, -lengths[j]})
		if j == 1 {
			p.require("close"+knot, atMost, lengths[0]+slack, before, term{b, lengths[0]})
		} else {
			p.require("fill"+knot, atLeast, -slack, before, term{b, -lengths[j-1]})
		}
	}
	return parts, gains
}
