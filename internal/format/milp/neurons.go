package milp

import (
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// addNetwork adds the inputs, the neurons and the outputs, and returns the first output's variable.
// Each neuron's value is a term: a variable times its unit, which is 0 for a neuron that is never active.
func (p *Program) addNetwork(layers []network.Layer, box []interval.Interval, sums [][]interval.Interval, inputs, outputs []string) int {
	var values []term
	for i, side := range box {
		values = append(values, term{p.continuous(inputs[i], side.Lo, side.Hi), 1})
	}
	last := len(layers) - 1
	for l, layer := range layers[:last] {
		var next []term
		for i, neuron := range layer.Neurons {
			next = append(next, p.addNeuron(fmt.Sprintf(".%d.%d", l+1, i+1), neuron, values, sigma.Func(layer.Activation), sums[l][i]))
		}
		values = next
	}
	first := len(p.variables)
	for o, neuron := range layers[last].Neurons {
		y := p.continuous(outputs[o], sums[last][o].Lo, sums[last][o].Hi)
		p.define(fmt.Sprint("output.", o+1), neuron, values, 1, 0, term{y, 1})
	}
	return first
}

// define requires the neuron's sum to be origin + unit·Σ parts.
func (p *Program) define(name string, neuron network.Neuron, values []term, unit, origin float64, parts ...term) {
	for _, w := range neuron.Weights {
		if x := values[w.From]; x.weight != 0 {
			parts = append(parts, term{x.variable, -w.Value * x.weight / unit})
		}
	}
	p.require(name, equal, (neuron.Bias-origin)/unit, parts...)
}

// unitFor returns the unit in which to count a quantity of some size. A solver's tolerances are absolute, and would
// swallow a small neuron. A power of two changes no digit of the weights.
func unitFor(size float64) float64 {
	if size < 0x1p-900 || size >= 0.25 && size <= 256 {
		return 1
	}
	_, exponent := math.Frexp(size)
	return math.Ldexp(1, exponent)
}

// addNeuron adds a neuron whose sum lies in span, and returns its value.
func (p *Program) addNeuron(id string, neuron network.Neuron, values []term, f sigma.Func, span interval.Interval) term {
	result := f.Enclose(span)
	if result.IsZero() {
		return term{}
	}
	var knots []float64
	for _, knot := range f.Hinges().Knots {
		if span.Lo < knot && knot < span.Hi {
			knots = append(knots, knot)
		}
	}
	unit := unitFor(span.Mag())
	var offset float64
	var gains []term // the value is offset + unit·Σ gains
	if len(knots) == 0 {
		z, middle := p.continuous("z"+id, span.Lo/unit, span.Hi/unit), span.Mid()
		p.define("sum"+id, neuron, values, unit, 0, term{z, 1})
		offset, gains = intercept(f, middle), []term{{z, f.Slope(middle)}}
	} else {
		var parts []term
		parts, gains = p.addPieces(id, f, span, knots, unit)
		p.define("sum"+id, neuron, values, unit, knots[0], parts...)
		offset = f.Value(knots[0])
	}

	outUnit := unitFor(result.Mag())
	var terms []term
	for _, gain := range gains {
		if gain.weight != 0 {
			terms = append(terms, term{gain.variable, -gain.weight * unit / outUnit})
		}
	}
	if offset == 0 && len(terms) == 1 {
		return term{terms[0].variable, -terms[0].weight * outUnit}
	}
	h := p.continuous("h"+id, result.Lo/outUnit, result.Hi/outUnit)
	p.require("value"+id, equal, offset/outUnit, append(terms, term{h, 1})...)
	return term{h, outUnit}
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

// addPieces models a sum that crosses knots, by how far it has gone along each piece from the first knot: piece 0
// to the left, and the others to the right. Binary j says that the sum is past knot j, which opens piece j and
// fills the one before. For ReLU these are the sum's negative and positive parts.
//
// The sum is the first knot + unit·Σ parts, and the activation has risen by unit·Σ gains from there.
func (p *Program) addPieces(id string, f sigma.Func, span interval.Interval, knots []float64, unit float64) (parts, gains []term) {
	var lengths []float64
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
			length = max(length, solverTolerance) // a solver would drop a smaller coefficient
		}
		d := p.continuous(fmt.Sprintf("d%s.%d", id, j), 0, length)
		parts, gains, lengths = append(parts, term{d, sign}), append(gains, term{d, sign * f.Slope(inside)}), append(lengths, length)
	}
	for j := 1; j <= len(knots); j++ {
		knot := fmt.Sprintf("%s.%d", id, j)
		b, before := p.binary("b"+knot), term{parts[j-1].variable, 1}
		p.require("open"+knot, atMost, 0, term{parts[j].variable, 1}, term{b, -lengths[j]})
		if j == 1 {
			p.require("close"+knot, atMost, lengths[0], before, term{b, lengths[0]})
		} else {
			p.require("fill"+knot, atLeast, 0, before, term{b, -lengths[j-1]})
		}
	}
	return parts, gains
}
