package kernel

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// MeanValue bounds Target = A − B by a slope times Gap = S − T, where A is the same function of S as B is of T. See library/Slope.v.
// A Proof does not repeat Coq's search for the slopes, but takes their limits as met.
type MeanValue struct {
	Target, A, S, B, T, Gap ID

	Regions []Region
	Degree  int
	Cuts    []*big.Rat // rising; they put each kink in a sliver
	Jump    float64    // the most that the function moves in a sliver
}

// Region is a range on which a function's slopes are within some limit in size.
type Region struct {
	Range interval.Interval
	Limit float64
}

// Between returns the range on which the slopes count.
func (m MeanValue) Between(ranges Ranges) interval.Interval {
	return ranges(m.T).Hull(meet(ranges(m.S), ranges(m.T).Add(ranges(m.Gap))))
}

// Limit returns the least of the regions that hold a range.
func (m MeanValue) Limit(x interval.Interval) float64 {
	limit := math.Inf(1)
	for _, r := range m.Regions {
		if r.Range.Encloses(x) {
			limit = min(limit, r.Limit)
		}
	}
	return limit
}

// Inference returns the step.
func (m MeanValue) Inference() Inference {
	region := func(r Region) string {
		return fmt.Sprintf("(%s, %s)", aimText(r.Range), aimText(interval.Symmetric(r.Limit)))
	}
	return Inference{Target: m.Target, bound: func(ranges Ranges) interval.Interval {
		limit := m.Limit(m.Between(ranges))
		if math.IsInf(limit, 1) {
			return interval.Entire()
		}
		return interval.Symmetric(limit).Mul(ranges(m.Gap)).Widen(interval.MulUp(m.Jump, float64(len(m.Cuts)+1)))
	}, text: fmt.Sprintf("MeanValue %v %v %v %v %v %v %s %d %s %s",
		m.Target, m.A, m.S, m.B, m.T, m.Gap, listOf(m.Regions, region), m.Degree, number(Exact(m.Jump)), listOf(m.Cuts, number))}
}

// SameShape reports whether a is made from s by the same operations, in the same order, as b is from t.
func (g *Graph) SameShape(a, s, b, t ID) bool {
	if a == s || b == t {
		return a == s && b == t
	}
	first, second := g.Nodes[a], g.Nodes[b]
	alike := func(m, n Monomial) bool {
		return m.Coefficient.Cmp(n.Coefficient) == 0 && slices.EqualFunc(m.Factors, n.Factors, func(f, h Factor) bool {
			return f.Odd == h.Odd && f.Exponent.Cmp(h.Exponent) == 0 && g.SameShape(f.Node, s, h.Node, t)
		})
	}
	return first.Op == second.Op && slices.Contains([]Op{Algebraic, Max, Exp, Ln, Sin, Cos, Atan, Erf}, first.Op) &&
		slices.EqualFunc(first.Polynomial, second.Polynomial, alike) &&
		slices.EqualFunc(first.Args, second.Args, func(x, y ID) bool { return g.SameShape(x, s, y, t) })
}
