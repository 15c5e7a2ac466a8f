package milp

import (
	"fmt"
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/check/piecewise"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// value is an input or an output in the program's terms: origin + weight·variable.
type value struct {
	term
	origin float64
}

// linear is a constant plus terms, each on another variable.
// The constant's summands may be far larger than what is left of them, so it is exact until a row is written.
type linear struct {
	constant *big.Float
	terms    []term
}

// exact returns a finite x with enough bits for any sum of products of two floats.
func exact(x float64) *big.Float { return new(big.Float).SetPrec(4400).SetFloat64(x) }

func (l *linear) addProduct(a, b float64) {
	if a != 0 && b != 0 {
		product := exact(a)
		l.constant.Add(l.constant, product.Mul(product, exact(b)))
	}
}

func (l *linear) addTerm(variable int, weight float64) {
	if weight != 0 {
		l.terms = append(l.terms, term{variable, weight})
	}
}

// placed is a part that has its variables. It adds to a sum the broken line that has these values at its knots.
type placed func(sum *linear, values []float64)

// addNetwork adds the inputs, the parts and the outputs. It returns the values of the inputs and outputs, and the named outputs.
func (p *Program) addNetwork(s subject, inputs, outputs []string) (received, given []value, variables []int) {
	for i, side := range s.box {
		received = append(received, p.addInput(i+1, inputs[i], side))
	}
	var parts []placed
	spell := func(f piecewise.Form) linear {
		sum := linear{constant: exact(f.Constant)}
		for _, w := range f.Inputs {
			x := received[w.From]
			sum.addTerm(x.variable, w.Value*x.weight)
			sum.addProduct(w.Value, x.origin)
		}
		for _, t := range f.Terms {
			parts[t.Part](&sum, t.Values)
		}
		return sum
	}
	for _, part := range s.graph.Parts {
		id := fmt.Sprintf(".%d.%d", part.Layer+1, part.Neuron+1)
		if part.Scale != nil {
			parts = append(parts, p.addFan(id, part.Knots, spell(part.Argument), spell(*part.Scale)))
		} else {
			parts = append(parts, p.addCurve(id, part.Knots, spell(part.Argument)))
		}
	}
	for o, f := range s.graph.Outputs {
		named, y := p.addOutput(o+1, outputs[o], spell(f), s.outputs[o], s.band(o, f.Drift))
		variables, given = append(variables, named), append(given, y)
	}
	return received, given, variables
}

func (p *Program) addInput(number int, name string, side interval.Interval) value {
	return p.addScaledInput(name, side, p.scaleFor(side, 0), number, number <= len(p.options.Whole) && p.options.Whole[number-1])
}

// addScaledInput adds an input that is counted in some scale, unless it is an integer.
func (p *Program) addScaledInput(name string, side interval.Interval, s scale, number int, whole bool) value {
	x := p.continuous(name, side.Lo, side.Hi)
	if whole {
		p.variables[x].integer, p.variables[x].bounds = true, interval.Interval{Lo: math.Ceil(side.Lo), Hi: math.Floor(side.Hi)}
		s = unscaled
	}
	if s == unscaled {
		return value{term: term{x, 1}}
	}
	p.variables[x].bounds = inputBounds(side)
	scaled := p.scaled(fmt.Sprint("x.", number), side, s)
	p.linkInput(fmt.Sprint("unit.x.", number), x, scaled, s)
	return value{term{scaled, s.unit}, s.origin}
}

// addOutput adds an output that is a sum, which lies in span. With a band, which may be nil, it is anywhere in that around the sum.
func (p *Program) addOutput(number int, name string, sum linear, span interval.Interval, b *band) (named int, counted value) {
	if b != nil {
		span = b.around(span)
	}
	y, s := p.continuous(name, span.Lo, span.Hi), p.scaleFor(span, p.largestTerm(sum))
	scaled := y
	if s != unscaled {
		scaled = p.scaled(fmt.Sprint("y.", number), span, s)
		p.rows = append(p.rows, link(fmt.Sprint("unit.y.", number), y, scaled, s))
	}
	parts := []term{{scaled, 1}}
	if b != nil {
		parts = append(parts, term{p.addBand(number, *b, scaled, span, s), -1})
	}
	p.define(fmt.Sprint("output.", number), sum, s, parts...)
	return y, value{term{scaled, s.unit}, s.origin}
}

// largestTerm returns the most by which one term of a sum varies.
func (p *Program) largestTerm(sum linear) float64 {
	largest := 0.0
	for _, t := range sum.terms {
		bounds := p.variables[t.variable].bounds
		largest = max(largest, math.Abs(t.weight)*(bounds.Hi-bounds.Lo))
	}
	return largest
}

// define requires a sum to be origin + unit·Σ parts.
// The constant is rounded once. It is at most the size of the row's terms, so the row is off by at most 2⁻⁵³ of that.
func (p *Program) define(name string, sum linear, s scale, parts ...term) {
	for _, t := range sum.terms {
		parts = append(parts, term{t.variable, -t.weight / s.unit})
	}
	limit, _ := new(big.Float).Sub(sum.constant, exact(s.origin)).Float64()
	p.require(name, equal, limit/s.unit, parts...)
}
