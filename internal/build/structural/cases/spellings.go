package cases

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/check/algebra"
	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
)

// pivot says that the margin is slope·term + rest.
type pivot struct {
	term  formula.ID
	slope *big.Rat
	rest  algebra.Polynomial
}

func (s *split) pivots() (all []pivot) {
	m := s.expander.Of(s.margin)
	for _, t := range m.Factors() {
		if len(all) == maxPivots {
			break
		}
		if rest, slope := m.Split(t); slope.Number() != nil && !s.IsConstant(t) {
			all = append(all, pivot{t, slope.Number(), rest})
		}
	}
	return all
}

// onOtherMargins returns the spellings of a continuous term that switch on another of its parts, which has the margin's sign.
// So sign(x−y)·√|x²−y²| becomes a function of x²−y².
func (s *split) onOtherMargins() (all []spelling) {
	m := s.expander.Of(s.margin)
	for _, part := range s.Cone([]formula.ID{s.whole}, nil) {
		factor := s.expander.Of(part).Over(m)
		if len(all) == maxAnswers || factor.Number() != nil || !(factor.Enclose(s.ranges.Of).Mig() > 0) {
			continue
		}
		like := part
		if factor.Enclose(s.ranges.Of).Hi < 0 {
			like = s.Apply(formula.Neg, part)
		}
		all = append(all, spelling{term: s.Replace([]formula.ID{s.whole}, func(old formula.ID, args []formula.ID) formula.ID {
			if s.Nodes[old].Op == formula.Select {
				if multiple := s.expander.Of(args[0]).Over(m).Number(); multiple != nil {
					args[0] = s.times(s.Number(multiple), like)
				}
			}
			return s.On(old, args...)
		})[0]})
	}
	return all
}

// withStep returns a term plus a jump on one side of the margin.
func (s *split) withStep(id, jump formula.ID, isAbove bool) spelling {
	if s.isZero(jump) {
		return spelling{term: id}
	}
	step := s.Apply(formula.Select, s.margin, s.Integer(1), s.Integer(0))
	if !isAbove {
		step = s.Apply(formula.Select, s.margin, s.Integer(0), s.Integer(1))
	}
	s.steps[step] = true
	if s.Nodes[step].Span == (formula.Span{}) {
		s.Nodes[step].Span = s.Nodes[s.whole].Span
	}
	return spelling{s.plus(id, s.Apply(formula.Mul, step, jump)), !(s.guess(jump).Mag() <= noJump*s.guess(s.whole).Mag())}
}

// held returns the spelling in which each branch is held at the switch while the other is taken.
func (s *split) held(p pivot) spelling {
	zero, atSwitch := s.Integer(0), s.termOf(p.rest.Times(algebra.Constant(new(big.Rat).Neg(new(big.Rat).Inv(p.slope)))))
	rising, falling := formula.Max, formula.Min
	if p.slope.Sign() < 0 {
		rising, falling = falling, rising
	}
	above := s.moved(s.above, p, s.Apply(formula.Max, s.margin, zero), s.Apply(rising, p.term, atSwitch))
	below := s.moved(s.below, p, s.Apply(formula.Min, s.margin, zero), s.Apply(falling, p.term, atSwitch))
	fromAbove, fromBelow := s.moved(s.above, p, zero, atSwitch), s.moved(s.below, p, zero, atSwitch)
	jump := s.minus(fromAbove, fromBelow)
	if equality.Proves(s.problem, s.ranges, fromAbove, fromBelow) {
		jump = zero
	}
	if below == fromBelow || above != fromAbove && s.complexity(fromBelow) < s.complexity(fromAbove) {
		return s.withStep(s.plus(above, s.minus(below, fromBelow)), s.minus(zero, jump), false)
	}
	return s.withStep(s.plus(below, s.minus(above, fromAbove)), jump, true)
}

// moved returns a term at the point where the margin and its pivot have other values.
func (s *split) moved(id formula.ID, p pivot, margin, value formula.ID) formula.ID {
	id = s.Replace([]formula.ID{id}, func(old formula.ID, args []formula.ID) formula.ID {
		if inMargin, ok := s.inMargin(old, p, margin); ok {
			return inMargin
		} else if old == p.term {
			return value
		}
		return s.On(old, args...)
	})[0]
	return equality.Settle(s.Graph, s.ranges, nil, id)[0]
}

// plainlyDefined puts abs under each new root whose argument may be negative. A search would be slow to show that it is not.
func (s *split) plainlyDefined(id formula.ID) formula.ID {
	given := s.Cone([]formula.ID{s.whole}, nil)
	return s.Replace([]formula.ID{id}, func(old formula.ID, args []formula.ID) formula.ID {
		d := s.Nodes[old].Domain()
		if d.Rule == formula.Closed && d.Ends == formula.HalfLine(0) && s.ranges.Of(args[0]).Lo < 0 && !slices.Contains(given, old) {
			args[0] = s.Apply(formula.Abs, args[0])
		}
		return s.On(old, args...)
	})[0]
}

// inMargin writes a term as a multiple of the margin plus a constant, with another term in the margin's place.
// Then all such terms have one base, as x−y and y−x do not.
func (s *split) inMargin(id formula.ID, p pivot, margin formula.ID) (formula.ID, bool) {
	term := s.expander.Of(id)
	slope := term[algebra.MonomialOf(p.term)]
	if slope == nil {
		return id, false
	}
	times := algebra.Constant(new(big.Rat).Quo(slope, p.slope))
	rest := term.Minus(s.expander.Of(s.margin).Times(times))
	if rest == nil || slices.ContainsFunc(rest.Factors(), func(f formula.ID) bool { return !s.IsConstant(f) }) {
		return id, false
	}
	return s.plus(s.termOf(rest), s.times(s.termOf(times), margin)), true
}

// inPowers returns the spellings in which one branch is kept, and the other differs from it by powers of the margin.
func (s *split) inPowers(p pivot) (all []spelling) {
	for _, side := range []equality.Signs{positive, notPositive} {
		kept, other, part := s.below, s.above, s.Apply(formula.Max, s.margin, s.Integer(0))
		if !side.Positive {
			kept, other, part = other, kept, s.Apply(formula.Min, s.margin, s.Integer(0))
		}
		// With the pivot as (part − rest)/slope, this is Horner's rule from the lowest power up.
		value := algebra.Factor(part).Minus(p.rest).Times(algebra.Constant(new(big.Rat).Inv(p.slope)))
		inPart, power := algebra.Polynomial{}, algebra.Integer(1)
		difference := s.expander.Of(s.under(side, other)).Minus(s.expander.Of(s.under(side, kept)))
		for len(difference) > 0 {
			var coefficient algebra.Polynomial
			coefficient, difference = difference.Split(p.term)
			inPart, power = inPart.PlusProduct(coefficient, power), power.Times(value)
		}
		if difference == nil || inPart == nil {
			continue
		}
		jump, higher := inPart.Split(part)
		sum := s.moved(kept, p, s.margin, p.term)
		for k := 1; len(higher) > 0; k++ {
			var coefficient algebra.Polynomial
			coefficient, higher = higher.Split(part)
			sum = s.plus(sum, s.times(s.termOf(coefficient), s.powerOf(part, k)))
		}
		all = append(all, s.withStep(sum, s.termOf(jump), side.Positive))
	}
	return all
}

// termOf returns a polynomial as a term, with a factor that all its monomials have taken out.
func (s *split) termOf(p algebra.Polynomial) formula.ID {
	for _, factor := range p.Factors() {
		if rest, others := p.Split(factor); len(rest) == 0 {
			return s.times(s.termOf(others), factor)
		}
	}
	sum := s.Integer(0)
	for _, m := range p.Monomials() {
		product := s.Number(p[m])
		for _, factor := range m.Factors() {
			product = s.times(product, factor)
		}
		sum = s.plus(sum, product)
	}
	return sum
}

// These leave out what changes nothing.

func (s *split) isZero(id formula.ID) bool { return s.ranges.Of(id).IsZero() }

func (s *split) plus(a, b formula.ID) formula.ID {
	switch {
	case s.isZero(a):
		return b
	case s.isZero(b):
		return a
	}
	return s.Apply(formula.Add, a, b)
}

func (s *split) minus(a, b formula.ID) formula.ID {
	switch {
	case a == b:
		return s.Integer(0)
	case s.isZero(b):
		return a
	}
	return s.Apply(formula.Sub, a, b)
}

func (s *split) times(a, b formula.ID) formula.ID {
	switch {
	case s.isZero(a) || s.isZero(b):
		return s.Integer(0)
	case a == s.Integer(1):
		return b
	}
	return s.Apply(formula.Mul, a, b)
}

func (s *split) powerOf(id formula.ID, n int) formula.ID {
	if n == 1 {
		return id
	}
	return s.Power(id, big.NewRat(int64(n), 1))
}
