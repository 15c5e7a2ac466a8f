// Package normal respells a formula, so that what is built does not depend on how it was written.
//
// It works in three stages, each of which gives a term that equals the one before:
//
//  1. The normal form (form.go) is a sum of monomials, with like terms and powers collected, and nothing multiplied out.
//  2. Alternatives (alternatives.go) replace parts of it by equal ones, such as a common denominator. The normal form is then taken again.
//  3. Grouping (group.go) brackets each monomial so that the functions of one value show, or writes it through logarithms.
//
// Wherever there is a choice, the caller is asked. Nothing here is trusted: package check/equality proves each stage.
package normal

import (
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Pick settles a question on a term, which has so many answers. Answer 0 is the one that is most often best.
type Pick func(term formula.ID, question string, answers int) int

// The questions that are worth answering alike for all terms. For each, answer 0 is no.
const (
	Logarithms   = "go through logarithms"
	ShareSquares = "share the square of an input"
	Rationalise  = "rationalise a divisor"
	ScaleRoot    = "scale a root"
)

// Speller respells the terms of one graph, to which it adds. It remembers its work between calls.
type Speller struct {
	*formula.Graph
	box      []formula.Side
	ranges   *enclose.Ranges
	estimate func(formula.ID) interval.Interval

	forms           map[formula.ID]sum
	representatives map[string]sum // of the sums that are multiples of one another
	cores           map[formula.ID]formula.ID
	rays            map[formula.ID]*ray
	variants        map[variantKey][]formula.ID
	work            int
}

// New returns a speller. Estimate guesses a term's range, where plain intervals do not show its sign.
// A wrong guess leads to a term that is undefined, so the caller must check the domain of what it gets.
func New(problem *formula.Problem, estimate func(formula.ID) interval.Interval) *Speller {
	return &Speller{
		Graph: problem.Graph, box: problem.Box, ranges: enclose.BoxRanges(problem, problem.Graph), estimate: estimate,
		forms: map[formula.ID]sum{}, representatives: map[string]sum{}, cores: map[formula.ID]formula.ID{},
		rays: map[formula.ID]*ray{}, variants: map[variantKey][]formula.ID{},
	}
}

// maxWork limits the factors and monomials that a speller handles in all.
const maxWork = 1_000_000

func (s *Speller) gaveUp() bool { return s.work > maxWork }

// Spell returns for each term a chain of equal terms, from the term itself to the one to build.
// It returns nil if the formula is too large, or its numbers are.
func (s *Speller) Spell(terms []formula.ID, pick Pick) (chains [][]formula.ID) {
	const maxRounds = 4 // of alternatives, each of which may apply to the results of the last
	chains = make([][]formula.ID, len(terms))
	terms = slices.Clone(terms)
	advance := func(next func(formula.ID) formula.ID) (changed bool) {
		for k, id := range terms {
			terms[k] = next(id)
			changed = changed || terms[k] != id
			if at := slices.Index(chains[k], terms[k]); at >= 0 {
				chains[k] = chains[k][:at]
			}
			chains[k] = append(chains[k], terms[k])
		}
		return changed
	}
	advance(func(id formula.ID) formula.ID { return id })
	advance(s.normal)
	for round := 0; round < maxRounds && !s.gaveUp() && advance(s.newSubstitution(terms, pick).term); round++ {
		advance(s.normal)
	}
	if s.gaveUp() {
		return nil
	}
	advance(s.newGrouping(terms, pick).term)
	if s.gaveUp() {
		return nil
	}
	return chains
}

func (s *Speller) op(id formula.ID) formula.Op { return s.Nodes[id].Op }

// arg returns a term's first argument.
func (s *Speller) arg(id formula.ID) formula.ID { return s.Nodes[id].Args[0] }

// withArgs returns the same operation on other arguments.
func (s *Speller) withArgs(id formula.ID, replace func(formula.ID) formula.ID) formula.ID {
	node := s.Nodes[id]
	if node.Constant || node.Op == formula.Input {
		return id
	}
	var args []formula.ID
	for _, arg := range node.Args {
		args = append(args, replace(arg))
	}
	return s.Rebuild(node, args...)
}

func (s *Speller) isNonnegative(id formula.ID) bool { return s.ranges.Of(id).Lo >= 0 }

// strictSign returns 1 or −1 for a term that seems to keep that sign and to stay clear of 0, and otherwise 0.
func (s *Speller) strictSign(id formula.ID) int {
	x := s.ranges.Of(id)
	if x.Lo < 0 && x.Hi > 0 {
		x = s.estimate(id)
	}
	switch {
	case x.Lo > 0:
		return 1
	case x.Hi < 0:
		return -1
	}
	return 0
}
