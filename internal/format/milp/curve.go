package milp

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// mostIncremental is the most pieces of a curve that gets a binary for each knot. A longer one gets logarithmically many.
const mostIncremental = 8

// addCurve adds the variables that place an argument among knots, in the way that suits their number.
func (p *Program) addCurve(id string, knots []float64, argument linear) placed {
	pieces := len(knots) - 1
	span := interval.Interval{Lo: knots[0], Hi: knots[pieces]}
	s := p.scaleFor(span, p.largestTerm(argument))
	if pieces == 1 {
		return p.addLine(id, span, argument, s)
	}
	s.unit = pieceUnit(s.unit, knots)
	if pieces == 2 || pieces <= mostIncremental && !p.options.SOS2 {
		return p.addIncrements(id, knots, argument, s.unit)
	}
	weights := p.addWeights(id, pieces)
	p.require("one"+id, equal, weights.total, weights.sum()...)
	p.define("sum"+id, argument, s, weights.mean(knots, s)...)
	return func(sum *linear, values []float64) {
		origin := 0.0
		if span := (interval.Interval{Lo: slices.Min(values), Hi: slices.Max(values)}); claim.IsOffset(span) {
			origin = span.Lo
		}
		sum.addProduct(origin, 1)
		sum.terms = append(sum.terms, weights.mean(values, scale{origin, 1})...)
	}
}

// addFan adds weights on knots that sum to a scale between 0 and 1, and give the argument.
func (p *Program) addFan(id string, knots []float64, argument, total linear) placed {
	pieces := len(knots) - 1
	s := p.scaleFor(interval.Interval{Lo: min(knots[0], 0), Hi: max(knots[pieces], 0)}, p.largestTerm(argument))
	s.unit = pieceUnit(s.unit, knots)
	weights := p.addWeights(id, pieces)
	p.define("scale"+id, total, scale{0, 1 / weights.total}, weights.sum()...)
	p.define("sum"+id, argument, s, weights.mean(knots, s)...)
	return func(sum *linear, values []float64) {
		sum.terms = append(sum.terms, weights.mean(values, unscaled)...)
	}
}

// knotWeights holds a variable for each knot. A weight of 1 is counted as total, a power of two that keeps to the widthFloor.
type knotWeights struct {
	variables []int
	total     float64
}

func (w knotWeights) sum() (terms []term) {
	for _, v := range w.variables {
		terms = append(terms, term{v, 1})
	}
	return terms
}

// mean returns the terms of Σ weight[k]·values[k], counted in a scale.
func (w knotWeights) mean(values []float64, s scale) []term {
	var sum linear
	for k, value := range values {
		sum.addTerm(w.variables[k], (value-s.origin)/s.unit/w.total)
	}
	return sum.terms
}

// addWeights adds a weight for each end of so many pieces. If they sum to at most 1, only those of one piece can be positive.
//
// This is the logarithmic formulation of Vielma and Nemhauser. The binaries spell the piece's number in Gray's code, in which
// neighbours differ in one bit. A knot's weight is held to 0 if some bit differs from that of both pieces that meet there.
// The pieces take the middle numbers, so that the highest bit halves them.
func (p *Program) addWeights(id string, pieces int) knotWeights {
	w := knotWeights{make([]int, pieces+1), max(p.widthFloor, 1)}
	for k := range w.variables {
		w.variables[k] = p.continuous(fmt.Sprintf("w%s.%d", id, k), 0, w.total)
	}
	if p.options.SOS2 && pieces > 1 {
		p.sets = append(p.sets, orderedSet{"set" + id, w.variables})
		return w
	}
	length := bits.Len(uint(pieces - 1))
	first := (1<<length - pieces) / 2
	for bit := range length {
		name := fmt.Sprintf("%s.%d", id, bit+1)
		b := p.binary("b" + name)
		needs := [2][]term{{{b, w.total}}, {{b, -w.total}}} // the weights that need the bit to be 0, and 1
		gray := func(piece int) int { return ((first + piece) ^ (first+piece)>>1) >> bit & 1 }
		for k, weight := range w.variables {
			if left := gray(max(k-1, 0)); left == gray(min(k, pieces-1)) {
				needs[left] = append(needs[left], term{weight, 1})
			}
		}
		p.require("off"+name, atMost, w.total, needs[0]...)
		p.require("on"+name, atMost, 0, needs[1]...)
	}
	return w
}

// addLine adds a curve of one piece, which needs only a variable for its argument.
func (p *Program) addLine(id string, span interval.Interval, argument linear, s scale) placed {
	z := p.scaled("z"+id, span, s)
	p.define("sum"+id, argument, s, term{z, 1})
	return func(sum *linear, values []float64) {
		slope := (values[1] - values[0]) / (span.Hi - span.Lo)
		sum.addTerm(z, slope*s.unit)
		sum.addProduct(values[0], 1)
		sum.addProduct(slope, s.origin)
		sum.addProduct(slope, -span.Lo)
	}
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

// needsOverhang reports whether relaxed binaries could move an output by a tenth of its eps. If not, the end pieces keep their lengths,
// and the tighter relaxation solves up to twice as fast. They keep them too if a warning will ask for tighter tolerances anyway.
func (s subject) needsOverhang(ctx context.Context) bool {
	const fewParts, harmless = 12, 0.1
	parts := len(s.graph.Parts)
	if parts > fewParts {
		return true
	}
	for o, span := range s.outputs {
		eps := claim.Accuracy(s.Model, o, span)
		if eps >= claim.LeastEps && float64(parts)*integerTolerance*s.reach(ctx, o) > harmless*eps {
			return true
		}
	}
	return false
}

// addIncrements places an argument by how far it has gone along each piece from the first inner knot: piece 0
// to the left, and the others to the right. Binary j says that it is past knot j, which opens piece j and
// fills the one before. For a lone ReLU these are the negative and positive parts of its sum.
//
// A piece can be filled only if it is open, so each binary implies the one before. But a very short piece is full to within the
// slack or a solver's tolerance even when it is closed, and then whole pieces could be skipped. There a row orders the binaries.
func (p *Program) addIncrements(id string, knots []float64, argument linear, unit float64) placed {
	pieces := len(knots) - 1
	width := (knots[pieces] - knots[0]) / unit
	var parts []term
	var lengths []float64
	for j := range pieces {
		length := interval.AddUp(knots[j+1], -knots[j]) / unit
		if j == 0 || j == pieces-1 {
			length = max(length+float64(p.overhang*width), solverTolerance) // a solver would drop a smaller coefficient
		}
		parts, lengths = append(parts, term{p.continuous(fmt.Sprintf("d%s.%d", id, j), 0, length), 1}), append(lengths, length)
	}
	parts[0].weight = -1
	slack, previous := float64(roundingSlack*width), 0
	for j := 1; j < pieces; j++ {
		knot := fmt.Sprintf("%s.%d", id, j)
		b, before := p.binary("b"+knot), term{parts[j-1].variable, 1}
		p.require("open"+knot, atMost, 0, term{parts[j].variable, 1}, term{b, -lengths[j]})
		if j == 1 {
			p.require("close"+knot, atMost, lengths[0]+slack, before, term{b, lengths[0]})
		} else {
			p.require("fill"+knot, atLeast, -slack, before, term{b, -lengths[j-1]})
			if lengths[j-1] < shortestPiece+slack {
				p.require("order"+knot, atMost, 0, term{b, 1}, term{previous, -1})
			}
		}
		previous = b
	}
	p.define("sum"+id, argument, scale{knots[1], unit}, slices.Clone(parts)...)
	return func(sum *linear, values []float64) {
		const flat = 0x1p-50 // a rise under this share of the value is rounding
		sum.addProduct(values[1], 1)
		for j, d := range parts {
			if rise := values[j+1] - values[j]; math.Abs(rise) > flat*math.Abs(values[j]) {
				sum.addTerm(d.variable, d.weight*unit*(rise/(knots[j+1]-knots[j])))
			}
		}
	}
}
