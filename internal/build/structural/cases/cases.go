// Package cases writes a term that has Selects with min and max instead, which a network computes exactly. It only guesses:
// the checker proves each result equal to its term.
//
// Let a term be A where a margin m is above 0, and B elsewhere. Write m⁺ = max(m, 0) and m⁻ = min(m, 0), and let H be the step
// that is 1 where m > 0 and 0 elsewhere. A pivot is a term t for which m = c·t + rest, so that A and B can be read as functions of m.
// The term then has these spellings, in which J is the jump A(0) − B(0):
//
//	A(m⁺) + B(m⁻) − A(0) + H·J              each branch is held at the switch while the other is taken
//	B + q₁·m⁺ + q₂·(m⁺)² + … + H·J          if A − B = J + q₁·m + q₂·m² + …, and likewise from A with m⁻
//	B + H·(A − B)                           with no pivot
//
// If the term is continuous, J is 0 and the step drops out. Otherwise a block can follow the step if the domain has a gap
// at the switch, and H·J can be taken for a constant if J is small.
package cases

import (
	"cmp"
	"context"
	"slices"

	"github.com/epsnet/epsnet/internal/check/algebra"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// The limits on the search for spellings. They affect only size and time.
const (
	maxPivots   = 4
	maxAnswers  = 3     // spellings that a strategy may choose from
	maxRejected = 40    // spellings, each of which may take a good part of a second; after that only the best of a term is tried
	noJump      = 1e-12 // a jump below this share of its term's size is only rounding
)

// Splitter spells the terms of one problem, whose graph it adds to.
type Splitter struct {
	*formula.Graph
	problem  *formula.Problem
	ranges   *enclose.Ranges // by plain intervals, as the checker has them for this step
	guess    func(formula.ID) interval.Interval
	expander *algebra.Expander

	splits   map[[2]formula.ID]*split // by term and margin
	steps    map[formula.ID]bool
	rejected int
}

// New returns a splitter, given a guess at each term's range.
func New(p *formula.Problem, guess func(formula.ID) interval.Interval) *Splitter {
	return &Splitter{
		Graph: p.Graph, problem: p, ranges: enclose.BoxRanges(p, p.Graph), guess: guess, expander: algebra.NewExpander(p.Graph),
		splits: map[[2]formula.ID]*split{}, steps: map[formula.ID]bool{},
	}
}

// split is one term at one margin.
type split struct {
	*Splitter
	whole, margin formula.ID
	above, below  formula.ID // A and B

	spellings []spelling // the best first
	accepted  map[formula.ID]bool
}

type spelling struct {
	term  formula.ID
	jumps bool // it has a step, whose factor does not seem to be 0
}

func isContinuous(s spelling) bool { return !s.jumps }

func (s *Splitter) splitOf(id, margin formula.ID) *split {
	key := [2]formula.ID{id, margin}
	if s.splits[key] == nil {
		made := &split{Splitter: s, whole: id, margin: margin, accepted: map[formula.ID]bool{}}
		made.spellings = made.spell()
		s.splits[key] = made
	}
	return s.splits[key]
}

// IsContinuous reports whether a term seems not to jump at a margin.
func (s *Splitter) IsContinuous(id, margin formula.ID) bool {
	return isContinuous(s.splitOf(id, margin).spellings[0])
}

// IsStep reports whether a term is a step H that a spelling has brought in.
func (s *Splitter) IsStep(id formula.ID) bool { return s.steps[id] }

// Split returns a spelling that the checker will accept, if there is one. pick chooses among the best few.
func (s *Splitter) Split(ctx context.Context, id, margin formula.ID, pick func(answers int) int) (formula.ID, bool) {
	made := s.splitOf(id, margin)
	answers := 0
	for _, c := range made.spellings {
		if c.jumps == made.spellings[0].jumps {
			answers++
		}
	}
	first := pick(min(answers, maxAnswers))
	for _, c := range slices.Concat(made.spellings[first:answers], made.spellings[:first], made.spellings[answers:]) {
		if made.isAccepted(ctx, c.term) {
			return c.term, true
		}
		if s.rejected > maxRejected || ctx.Err() != nil {
			break
		}
	}
	return id, false
}

// isAccepted reports whether the checker will find a spelling to be defined and equal to the term.
func (s *split) isAccepted(ctx context.Context, id formula.ID) bool {
	accepted, known := s.accepted[id]
	if !known {
		accepted = !slices.Contains(s.Cone([]formula.ID{id}, nil), s.whole) &&
			equality.ProvesByCases(s.problem, s.ranges, s.whole, id, s.margin) && domain.CheckAdded(ctx, s.problem, []formula.ID{id}) == nil
		s.accepted[id] = accepted
		if !accepted {
			s.rejected++
		}
	}
	return accepted
}

// under returns a term with the choices made that some signs of the margin decide. It may be undefined for the other signs.
func (s *split) under(signs equality.Signs, id formula.ID) formula.ID {
	return equality.Settle(s.Graph, s.ranges, &equality.Case{Margin: s.margin, Signs: signs}, id)[0]
}

// branch is under, for only the Selects whose margin is a multiple of this one. The result keeps its guards.
func (s *split) branch(signs equality.Signs) formula.ID {
	return s.Replace([]formula.ID{s.whole}, func(old formula.ID, args []formula.ID) formula.ID {
		if s.Nodes[old].Op != formula.Select {
			return s.On(old, args...)
		}
		switch multiple := s.expander.Of(s.Nodes[old].Args[0]).Over(s.expander.Of(s.margin)).Number(); {
		case multiple == nil:
		case multiple.Sign() > 0 && !signs.Positive, multiple.Sign() < 0 && !signs.Negative:
			return args[2]
		case multiple.Sign() != 0 && !signs.Zero:
			return args[1]
		}
		return s.On(old, args...)
	})[0]
}

var (
	positive    = equality.Signs{Positive: true}
	negative    = equality.Signs{Negative: true}
	notPositive = equality.Signs{Negative: true, Zero: true}
)

// spell returns the term's spellings: those without a jump first, and then the simpler first.
func (s *split) spell() []spelling {
	var all []spelling
	// The term as it is where m < 0 may be simpler than where m ≤ 0, as sign(m) is. It serves if the value at m = 0 fits in.
	s.above = s.branch(positive)
	for _, s.below = range slices.Compact([]formula.ID{s.branch(negative), s.branch(notPositive)}) {
		for _, p := range s.pivots() {
			all = append(append(all, s.held(p)), s.inPowers(p)...)
		}
		all = append(all, s.withStep(s.below, s.minus(s.above, s.below), true))
	}
	for k, c := range all {
		all[k].term = s.plainlyDefined(c.term)
	}
	slices.SortStableFunc(all, func(a, b spelling) int { return cmp.Compare(s.complexity(a.term), s.complexity(b.term)) })
	var continuous, others []spelling
	for k, c := range all {
		switch {
		case slices.Contains(all[:k], c):
		case c.jumps:
			others = append(others, c)
		default:
			continuous = append(continuous, c)
		}
	}
	if continuous == nil {
		return others
	}
	return slices.Concat(s.onOtherMargins(), continuous, others)
}

// complexity counts a term's operations that are not linear. Those that join two terms count most, and kinks least.
func (s *Splitter) complexity(id formula.ID) (total int) {
	const kink, curve, join = 1, 3, 8
	for _, term := range s.Cone([]formula.ID{id}, nil) {
		switch node := s.Nodes[term]; {
		case node.Op == formula.Input || node.Constant || s.IsLinear(term):
		case node.Op == formula.Min || node.Op == formula.Max || node.Op == formula.Abs:
			total += kink
		case len(slices.DeleteFunc(slices.Clone(node.Args), s.IsConstant)) == 1:
			total += curve
		default:
			total += join
		}
	}
	return total
}
