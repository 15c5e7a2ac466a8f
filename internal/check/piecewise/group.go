package piecewise

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/network"
)

// reading says that a neuron's sum is within residual of slope·t + offset, for the value t that its group reads.
// In a fan the offset is multiplied by the scale.
type reading struct {
	neuron                  int
	slope, offset, residual float64
}

// groups sorts the neurons that are not yet placed by the value that they read: the first one's sum without its bias,
// and with the sign that makes its first weight positive.
func (r *reader) groups(l *layer) [][]reading {
	var groups [][]reading
	byDirection := map[string]int{}
	for i, neuron := range l.neurons {
		if l.placed[i] {
			continue
		}
		key, pivot := direction(neuron.Weights)
		if at, known := byDirection[key]; known && r.shares && pivot != 0 {
			first := l.neurons[groups[at][0].neuron]
			_, firstPivot := direction(first.Weights)
			ratio := pivot / firstPivot
			residual, close := r.residual(network.Neuron{Weights: neuron.Weights}, multiple{ratio, network.Neuron{Weights: first.Weights}})
			if close && ratio != 0 {
				groups[at] = append(groups[at], reading{i, ratio * groups[at][0].slope, neuron.Bias, residual})
				continue
			}
		}
		byDirection[key] = len(groups)
		groups = append(groups, []reading{{i, math.Copysign(1, pivot), neuron.Bias, 0}})
	}
	return groups
}

// direction returns the first weight that is not 0, and a key that weights share if they are about in proportion.
func direction(weights []network.Weight) (key string, pivot float64) {
	var bytes []byte
	for _, w := range weights {
		if pivot == 0 {
			pivot = w.Value
		}
		if w.Value != 0 {
			bytes = binary.AppendUvarint(bytes, uint64(w.From))
			bytes = binary.LittleEndian.AppendUint32(bytes, math.Float32bits(float32(w.Value/pivot)))
		}
	}
	return string(bytes), pivot
}

// multiple is a factor times a sum.
type multiple struct {
	factor float64
	sum    network.Neuron
}

// combine adds up multiples, with rounding. It leaves out the weights that cancel.
func combine(multiples ...multiple) (total network.Neuron) {
	weights, sizes := map[int]float64{}, map[int]float64{}
	for _, m := range multiples {
		total.Bias += float64(m.factor * m.sum.Bias)
		for _, w := range m.sum.Weights {
			weights[w.From] += float64(m.factor * w.Value)
			sizes[w.From] = max(sizes[w.From], math.Abs(m.factor*w.Value))
		}
	}
	for _, from := range slices.Sorted(maps.Keys(weights)) {
		if math.Abs(weights[from]) > negligible*sizes[from] {
			total.Weights = append(total.Weights, network.Weight{From: from, Value: weights[from]})
		}
	}
	return total
}

// residual bounds how far a sum is from the total of some multiples, and reports whether that is only rounding.
func (r *reader) residual(sum network.Neuron, multiples ...multiple) (bound float64, close bool) {
	rest, bias, size := map[int]interval.Interval{}, interval.Interval{}, 0.0
	var order []int
	for _, m := range append(multiples, multiple{-1, sum}) {
		bias = bias.Add(interval.Point(m.sum.Bias).Scale(m.factor))
		size += math.Abs(float64(m.factor * m.sum.Bias))
		for _, w := range m.sum.Weights {
			if _, seen := rest[w.From]; !seen {
				order = append(order, w.From)
			}
			rest[w.From] = rest[w.From].Add(interval.Point(w.Value).Scale(m.factor))
			size += math.Abs(float64(m.factor * w.Value * r.values[w.From].size))
		}
	}
	bound = bias.Mag()
	for _, from := range order {
		bound = interval.AddUp(bound, interval.MulUp(rest[from].Mag(), r.values[from].size))
	}
	return bound, bound <= negligible*size && !math.IsInf(bound, 1)
}

// bend encloses the t at which a neuron's sum meets a knot of the activation.
func (g reading) bend(knot float64) interval.Interval {
	return interval.Point(knot).Shift(-g.offset).Div(interval.Point(g.slope))
}

// knots returns the ends of the span, and between them the places at which a neuron bends.
func (l *layer) knots(group []reading, span interval.Interval) []float64 {
	var inside []float64
	for _, g := range group {
		sum := l.sums[g.neuron]
		for _, knot := range l.activation.Hinges().Knots {
			t := g.bend(knot).Mid()
			if span.Lo < t && t < span.Hi && knot-sum.Lo > l.sliver*(sum.Hi-knot) && knot < sum.Hi {
				inside = append(inside, t)
			}
		}
	}
	slices.Sort(inside)
	const alike = 0x1p-50 // a few roundings
	knots := []float64{span.Lo}
	for _, t := range inside {
		if min(t-knots[len(knots)-1], span.Hi-t) > alike*math.Abs(t) {
			knots = append(knots, t)
		}
	}
	return append(knots, span.Hi)
}

// member is a neuron's value as a function of its part's argument t: slope·t + offset + the hinges, to within drift.
type member struct {
	part          int
	slope, offset interval.Interval
	hinges        []hinge
	drift         float64
}

// hinge is slope·(t − a knot) on one side of that knot, and 0 on the other.
type hinge struct {
	knot       int
	slope      interval.Interval
	rightwards bool
}

// member writes a neuron as a function of its part's argument.
//
// The activation is σ(z) = Slope·z + Offset + Σ jump·relu(z − knot), and with z = a·t + b each relu is a hinge of slope a at
// some place τ. If τ is outside the knots, the hinge is a line or 0 on all of them. Otherwise it is moved to the nearest knot,
// which changes it by at most |a| times the distance. The network's sum is within the residual of a·T + b, for a T within
// the argument's drift of t, and σ multiplies that difference by at most its steepest slope.
// In a fan every constant is multiplied by the scale, which is at most 1, and the scale's own drift counts b times.
func (l *layer) member(g reading, p *Part) member {
	f := l.activation.Hinges()
	m := member{slope: f.Slope.Scale(g.slope), offset: f.Slope.Scale(g.offset).Add(f.Offset)}
	slope, steepest := f.Slope, f.Slope.Mag()
	for j, knot := range f.Knots {
		slope = slope.Add(f.Jumps[j])
		steepest = max(steepest, slope.Mag())
		place, h := g.bend(knot), hinge{slope: f.Jumps[j].Scale(g.slope), rightwards: g.slope > 0}
		before, after := place.Hi <= p.Knots[0], place.Lo >= p.Knots[p.Pieces()]
		switch {
		case before && h.rightwards || after && !h.rightwards:
			m.slope, m.offset = m.slope.Add(h.slope), m.offset.Add(f.Jumps[j].Mul(interval.Point(g.offset).Shift(-knot)))
		case !before && !after:
			h.knot = nearest(p.Knots, place.Mid())
			m.hinges = append(m.hinges, h)
			m.drift = interval.AddUp(m.drift, h.slope.Mul(place.Shift(-p.Knots[h.knot])).Mag())
		}
	}
	ofSum := interval.AddUp(g.residual, interval.MulUp(math.Abs(g.slope), p.Argument.Drift))
	if p.Scale != nil {
		ofSum = interval.AddUp(ofSum, interval.MulUp(math.Abs(g.offset), p.Scale.Drift))
	}
	m.drift = interval.AddUp(m.drift, interval.MulUp(steepest, ofSum))
	return m
}
