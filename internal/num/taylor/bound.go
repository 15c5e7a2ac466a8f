package taylor

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Bound encloses the polynomial and its remainder on the whole cell.
//
// A monomial lies in [−1,1], or in [0,1] if its powers are even. Each variable's b·ξ + c·ξ² is taken whole:
// its greatest value is c+|b|, or b²/(−4c) where c < 0 and the vertex lies inside. A sum of N such terms
// is rounded by at most (N+3)·u times the sum of their sizes.
func (m Model) Bound() interval.Interval {
	s := m.space
	var above, below, size float64
	for i := s.start[min(2, s.order+1)]; i < len(m.C); i++ {
		c := m.C[i]
		size += math.Abs(c)
		switch {
		case !s.even[i]:
			above, below = above+math.Abs(c), below+math.Abs(c)
		case len(s.factors[i]) == 2:
		case c > 0:
			above += c
		default:
			below -= c
		}
	}
	for v := range s.variables {
		b, c := math.Abs(m.C[1+v]), 0.0
		if s.order >= 2 {
			c = m.C[s.squares[v]]
		}
		above, below, size = above+parabolaMax(b, c), below+parabolaMax(b, -c), size+b
	}
	slack := interval.Inflate(float64(float64(len(m.C)+3)*unitRoundoff*size) + m.Err)
	return interval.Point(m.C[0]).Add(interval.Interval{Lo: -below, Hi: above}).Widen(slack)
}

// parabolaMax is the greatest value of b·ξ + c·ξ² on [−1,1], for b ≥ 0.
func parabolaMax(b, c float64) float64 {
	if b < -2*c {
		return float64(b * (b / -c) / 4)
	}
	return b + c
}

// Heaviest returns the variable with most weight in the monomials of at least the given degree, or −1 if none has any.
func (m Model) Heaviest(degree int) int {
	weights := make([]float64, m.space.variables)
	for i := m.space.start[min(degree, m.space.order+1)]; i < len(m.C); i++ {
		for _, v := range m.space.factors[i] {
			weights[v] += math.Abs(m.C[i])
		}
	}
	if len(weights) == 0 || !(slices.Max(weights) > 0) {
		return -1
	}
	return slices.Index(weights, slices.Max(weights))
}

// half returns the model on the half of the cell where variable v has the given sign, by ξ = (sign + ξ′)/2.
//
// Each new coefficient is a sum, of at most 2·order roundings, of old ones times binomial weights. For any one
// old coefficient those weights total 1, so rounding costs at most 2·order·u times the polynomial's size.
// The constant term is added last, so it meets one rounding.
func (a *Arena) half(m Model, v int, sign float64) Model {
	h := a.zero()
	copy(h.C, m.C)
	h.C[0] = 0
	_, size := h.norms()
	for _, chain := range a.chains[v] {
		scale := 1.0
		for _, i := range chain[1:] {
			scale /= 2
			h.C[i] *= scale
		}
		for done := range len(chain) - 1 {
			for k := len(chain) - 2; k >= done; k-- {
				h.C[chain[k]] += float64(sign * h.C[chain[k+1]])
			}
		}
	}
	h.Err, h.Range = interval.Inflate(m.Err+float64(float64(2*a.order)*unitRoundoff*size)), m.Range
	h.shift(interval.Point(m.C[0]))
	return h
}

// Extreme is the value of a model's polynomial at a point of its cell.
type Extreme struct {
	Value float64
	At    []float64 // the scaled variables, in [−1,1]
}

// Refine bounds m by bisecting its polynomial alone, until each part lies within the target, a value
// shows that it cannot, or the parts run out. It also returns the lowest and highest values that it met.
func (a *Arena) Refine(m Model, target interval.Interval, parts int) (bound interval.Interval, lowest, highest Extreme) {
	centre, radius := make([]float64, a.variables), slices.Repeat([]float64{1}, a.variables)
	lowest, highest = Extreme{m.C[0], slices.Clone(centre)}, Extreme{m.C[0], slices.Clone(centre)}
	var refine func(m Model) interval.Interval
	refine = func(m Model) interval.Interval {
		if m.C[0] < lowest.Value {
			lowest.Value = m.C[0]
			copy(lowest.At, centre)
		}
		if m.C[0] > highest.Value {
			highest.Value = m.C[0]
			copy(highest.At, centre)
		}
		bound := m.Range.Intersect(m.Bound())
		hopeless := !(lowest.Value-m.Err > target.Lo && highest.Value+m.Err < target.Hi)
		if target.Encloses(bound) || hopeless || parts <= 0 {
			return bound
		}
		v := m.Heaviest(2)
		if v < 0 {
			return bound
		}
		parts -= 2
		mark, middle := a.used, centre[v]
		radius[v] /= 2
		centre[v] = middle - radius[v]
		below := refine(a.half(m, v, -1))
		centre[v] = middle + radius[v]
		above := refine(a.half(m, v, 1))
		a.used, centre[v], radius[v] = mark, middle, 2*radius[v]
		return bound.Intersect(below.Hull(above))
	}
	bound = refine(m)
	return bound, lowest, highest
}
