package short

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/network"
)

// halfLayout has a position for each float16 of the box, and for its ends once rounded. Near 0 it leaves out the many that
// lie much closer together than the formula's values can tell.
type halfLayout struct{ *Task }

func half(x float64) float64 { return arith.Float16.Round(x) }

// nextHalf returns the float16 after x.
func nextHalf(x float64) float64 { return x + arith.HalfSpacing(interval.NextUp(x)) }

func (l *halfLayout) cells() (x []float64, inputs []interval.Interval) {
	const fineness = 0x1p-14 // of the box and of the outputs' ranges: what changes less than this between positions is left out
	box, probe := l.box[0], l.newProbe()
	last := make([]float64, len(l.ranges))
	for at := half(box.Lo); at <= half(box.Hi); at = nextHalf(at) {
		meant := interval.Point(min(max(at, box.Lo), box.Hi))
		if at == half(box.Lo) {
			meant.Lo = box.Lo
		}
		if at == half(box.Hi) {
			meant.Hi = box.Hi
		}
		keep := len(x) == 0 || at == 0 || at == half(box.Hi) || at-x[len(x)-1] > fineness*box.Width() || l.Spec.IsRelative()
		keep = math.IsNaN(probe.at([]float64{meant.Lo}, 0)) || keep
		for o, y := range probe.value {
			keep = keep || !(math.Abs(y-last[o]) <= fineness*l.ranges[o].Width())
		}
		if keep {
			x, inputs = append(x, at), append(inputs, meant)
			copy(last, probe.value)
		}
	}
	return x, inputs
}

// before demands that the output be allowed both as it is and once stored. An end that is no float16 may round outwards.
func (l *halfLayout) before(_ int, allowed interval.Interval) interval.Interval {
	least := func(lo float64) float64 {
		if stored := half(lo); stored < lo && !math.IsInf(stored, 0) {
			const pastTie = 0.51
			return stored + pastTie*(nextHalf(stored)-stored)
		}
		return lo
	}
	return interval.Interval{Lo: least(allowed.Lo), Hi: -least(-allowed.Hi)}
}

// grids has one with knots anywhere, and one whose knots are multiples of the widest spacing, so that more neurons are exact.
func (l *halfLayout) grids(c corridor) []grid {
	return []grid{halfGrid{c, arith.HalfSpacing(0)}, halfGrid{c, arith.HalfSpacing(interval.NextDown(l.box[0].Mag()))}}
}

type halfGrid struct {
	corridor corridor
	spacing  float64 // of the knots
}

func (g halfGrid) allowsKnot(at int) bool {
	steps := g.corridor.x[at] / g.spacing
	return steps == math.Trunc(steps)
}

func (g halfGrid) weight(within interval.Interval) (float64, bool) {
	w := half(middle(within))
	if w < within.Lo {
		w = nextHalf(w)
	} else if w > within.Hi {
		w = -nextHalf(-w)
	}
	return w, within.Contains(w) && math.Abs(w) <= arith.Float16.Largest()
}

func (g halfGrid) bias(within interval.Interval) (float64, bool) { return g.weight(within) }

func (g halfGrid) neurons(hinge) int { return 1 }

// noise is that of storing each neuron, and of the sums in float32. A difference is stored exactly if its spacing divides both terms.
func (g halfGrid) noise(p *polyline) []float64 {
	x := g.corridor.x
	noise := g.corridor.sumOf(math.Abs(p.bias), p.hinges, func(h hinge) float64 { return math.Abs(h.weight) })
	for k := range noise {
		noise[k] *= float64(len(p.hinges)+2) * arith.Float32.Unit()
	}
	for _, h := range p.hinges {
		knot, weight := x[h.at], math.Abs(h.weight)
		knotSpacing := arith.HalfSpacing(0)
		for knotSpacing < arith.Float16.Largest() && math.Mod(knot, 2*knotSpacing) == 0 {
			knotSpacing *= 2
		}
		for k := h.at; g.corridor.has(k); k += h.direction {
			err := 2 * arith.Float32.Unit() * (math.Abs(x[k]) + math.Abs(knot))
			if spacing := arith.HalfSpacing(x[k] - knot); spacing > min(arith.HalfSpacing(x[k]), knotSpacing) {
				err += spacing / 2
			}
			noise[k] += float64(weight * err)
		}
	}
	return noise
}

func (l *halfLayout) network(x []float64, outputs []*polyline) (*network.Network, error) {
	hidden, last := network.Layer{Activation: activation.ReLU()}, network.Layer{}
	for _, p := range outputs {
		output := network.Neuron{Bias: p.bias}
		slices.SortStableFunc(p.hinges, func(a, b hinge) int { return a.at - b.at })
		for _, h := range p.hinges {
			slope := float64(h.direction)
			output.Weights = append(output.Weights, network.Weight{From: len(hidden.Neurons), Value: h.weight})
			hidden.Neurons = append(hidden.Neurons, network.Neuron{Weights: []network.Weight{{Value: slope}}, Bias: -slope * x[h.at]})
		}
		last.Neurons = append(last.Neurons, output)
	}
	if len(hidden.Neurons) == 0 {
		return network.New(1, network.Float16, []network.Layer{last})
	}
	return network.New(1, network.Float16, []network.Layer{hidden, last})
}
