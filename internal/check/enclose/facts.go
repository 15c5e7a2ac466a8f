package enclose

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/check/algebra"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// This file turns conditions into facts about polynomials, and reads from those the values that a term can take.

// Fact is true at every point of a domain. It says that Margin ≥ 0, or that all or any of its parts are true.
type Fact struct {
	Kind   formula.ConditionKind
	Margin algebra.Polynomial
	Parts  []Fact
	shape  algebra.Shape // of Margin
}

// Conjuncts returns the facts that f joins by "and", however deeply, or else f alone.
func (f Fact) Conjuncts() (all []Fact) {
	if f.Kind != formula.All {
		return []Fact{f}
	}
	for _, part := range f.Parts {
		all = append(all, part.Conjuncts()...)
	}
	return all
}

// maxUnwrapped is how many roots, absolute values and extrema are taken out of one comparison. Each may double the facts.
const maxUnwrapped = 3

func (r *Region) factOf(c formula.Condition) Fact {
	if c.Kind == formula.Comparison {
		return r.withConsequences(r.Expander.Of(c.Greater).Minus(r.Expander.Of(c.Less)), maxUnwrapped)
	}
	f := Fact{Kind: c.Kind}
	for _, part := range c.Parts {
		f.Parts = append(f.Parts, r.factOf(part))
	}
	return f
}

// withConsequences returns the fact that p ≥ 0, with what follows where p = rest + c·t for a number c and one of these terms t.
//
//   - t = max(a, b) is one of a and b. So rest + c·a ≥ 0 or rest + c·b ≥ 0, and if c < 0 both hold. For min, both hold if c > 0.
//   - t = |a| is max(a, −a).
//   - t = √a. If c < 0, then rest ≥ |c|·t ≥ 0, so rest² ≥ c²·a. If c > 0 and rest ≤ 0, then c·t ≥ |rest|, so c²·a ≥ rest².
func (r *Region) withConsequences(p algebra.Polynomial, depth int) Fact {
	e := r.Expander
	if p == nil {
		return Fact{Kind: formula.All} // this says nothing
	}
	plain := Fact{Margin: p, shape: e.ShapeOf(p)}
	// Roots come first, since squaring √a ≥ |b| keeps more than splitting it does.
	isRoot := func(t formula.ID) bool { return r.graph.Nodes[t].Op == formula.Sqrt }
	for _, t := range append(slices.DeleteFunc(p.Factors(), func(t formula.ID) bool { return !isRoot(t) }), p.Factors()...) {
		node := r.graph.Nodes[t]
		wraps := node.Op == formula.Abs || node.Op == formula.Min || node.Op == formula.Max || node.Op == formula.Sqrt
		if depth == 0 || !wraps || node.Constant || p[algebra.MonomialOf(t)] == nil {
			continue
		}
		rest, slope := p.Split(t)
		if slope.Number() == nil {
			break
		}
		rising, a, b := slope.Number().Sign() > 0, e.Of(node.Args[0]), e.Of(node.Args[len(node.Args)-1])
		follows := Fact{Kind: formula.All}
		var margins []algebra.Polynomial
		switch squares := a.Times(e.Square(slope)).Minus(e.Square(rest)); {
		case node.Op == formula.Sqrt && !rising:
			margins = append(margins, squares.Neg())
		case node.Op == formula.Sqrt && rest.Enclose(r.plain.Of).Hi <= 0:
			margins = append(margins, squares)
		case node.Op != formula.Sqrt:
			if node.Op == formula.Abs {
				b = a.Neg()
			}
			if rising != (node.Op == formula.Min) {
				follows.Kind = formula.Any
			}
			margins = append(margins, rest.PlusProduct(slope, a), rest.PlusProduct(slope, b))
		}
		if margins == nil {
			continue
		}
		for _, margin := range margins {
			follows.Parts = append(follows.Parts, r.withConsequences(margin, depth-1))
		}
		return Fact{Kind: formula.All, Parts: []Fact{plain, follows}}
	}
	return plain
}

// index files fact k under the shape of each margin in f, which is that fact or a part of it.
func (r *Region) index(k int, f Fact) {
	if filed := r.byShape[f.shape]; f.Kind == formula.Comparison && (filed == nil || filed[len(filed)-1] != k) {
		r.byShape[f.shape] = append(filed, k)
	}
	for _, part := range f.Parts {
		r.index(k, part)
	}
}

// Set is a union of intervals, in rising order and apart.
type Set []interval.Interval

// Values returns a set that holds a term's value at every point of the domain, from the facts whose margins differ from
// a multiple of the term by a constant. It returns nil if they say nothing.
func (r *Region) Values(id formula.ID) Set {
	if r == nil || r.graph.IsConstant(id) {
		return nil
	}
	set, known := r.values[id]
	if known {
		return set
	}
	shape, all := r.Expander.ShapeOfTerm(id), Fact{Kind: formula.All}
	for _, k := range r.byShape[shape] {
		all.Parts = append(all.Parts, r.Facts[k])
	}
	if all.Parts != nil {
		set = r.allowedBy(all, r.Expander.Of(id), shape)
	}
	r.values[id] = set
	return set
}

func (r *Region) allowedBy(f Fact, t algebra.Polynomial, shape algebra.Shape) (set Set) {
	switch {
	case f.Kind == formula.Any:
		for _, part := range f.Parts {
			set = append(set, r.allowedBy(part, t, shape)...)
		}
		return union(set)
	case f.Kind == formula.All:
		set = Set{interval.Entire()}
		for _, part := range f.Parts {
			var common Set
			for _, x := range r.allowedBy(part, t, shape) {
				common = append(common, set.Within(x)...)
			}
			set = common
		}
		return set
	case f.shape == shape:
		return Set{r.byMargin(f.Margin, t)}
	}
	return Set{interval.Entire()}
}

// byMargin encloses t where a margin is at least 0. For any number a, t = a·margin + (t − a·margin), and the first part has
// the sign of a. It takes the a that cancels a monomial of t, so that the second part is most often a constant.
func (r *Region) byMargin(margin, t algebra.Polynomial) interval.Interval {
	for _, m := range t.Monomials() {
		if margin[m] != nil && slices.ContainsFunc(m.Factors(), func(id formula.ID) bool { return !r.graph.IsConstant(id) }) {
			a := new(big.Rat).Quo(t[m], margin[m])
			rest := t.Minus(margin.Times(algebra.Constant(a))).Enclose(r.plain.Of)
			if a.Sign() > 0 {
				return interval.Interval{Lo: rest.Lo, Hi: math.Inf(1)}
			}
			return interval.Interval{Lo: math.Inf(-1), Hi: rest.Hi}
		}
	}
	return interval.Entire()
}

// union returns the union of any intervals.
func union(parts []interval.Interval) (set Set) {
	slices.SortFunc(parts, func(a, b interval.Interval) int { return cmp.Compare(a.Lo, b.Lo) })
	for _, x := range parts {
		if last := len(set) - 1; last >= 0 && x.Lo <= set[last].Hi {
			set[last] = set[last].Hull(x)
		} else {
			set = append(set, x)
		}
	}
	return set
}

// Within returns the part of the set that lies in x.
func (s Set) Within(x interval.Interval) (part Set) {
	for _, piece := range s {
		if !(piece.Hi < x.Lo || piece.Lo > x.Hi) {
			part = append(part, piece.Intersect(x))
		}
	}
	return part
}

// Clip returns the hull of the part of x that Values allows. It reports false if there is none.
func (s Set) Clip(x interval.Interval) (interval.Interval, bool) {
	part := s.Within(x)
	if len(part) == 0 {
		return x, s == nil
	}
	return part[0].Hull(part[len(part)-1]), true
}
