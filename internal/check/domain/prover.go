package domain

import (
	"context"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
)

// Prover answers questions about single terms of a problem whose box has passed Check. Its outputs need not be defined.
// Each answer is about the whole domain, and false means only that there is no proof.
type Prover struct {
	Graph  *formula.Graph // a copy of the problem's, to which the caller may add
	Ranges *enclose.Ranges
	GaveUp int // how many searches have ended with no answer

	checker *checker
	faults  map[formula.ID]formula.ID
}

const noFault formula.ID = -1

// NewProver returns a prover for a problem's domain.
func NewProver(ctx context.Context, p *formula.Problem) *Prover {
	c := newChecker(ctx, p)
	return &Prover{Graph: c.graph, Ranges: c.ranges, checker: c, faults: map[formula.ID]formula.ID{}}
}

// Defined reports whether a term would pass Check.
func (p *Prover) Defined(id formula.ID) bool {
	_, found := p.Fault(id)
	return !found
}

// Fault returns the first part of a term whose arguments are defined, and which is not shown to be.
func (p *Prover) Fault(id formula.ID) (formula.ID, bool) {
	fault, known := p.faults[id]
	if !known {
		fault = p.findFault(id)
		p.faults[id] = fault
	}
	return fault, fault != noFault
}

func (p *Prover) findFault(id formula.ID) formula.ID {
	for _, arg := range p.Graph.Nodes[id].Args {
		if fault, found := p.Fault(arg); found {
			return fault
		}
	}
	switch p.checker.terms([]formula.ID{id}).(type) {
	case nil:
		return noFault
	case *Unsettled:
		p.GaveUp++
	}
	return id
}

// Nonnegative reports whether a term is defined and at least 0. If so, its range shows that from then on.
func (p *Prover) Nonnegative(id formula.ID) bool { return p.Defined(p.Graph.Apply(formula.Sqrt, id)) }

// Nonzero reports whether a term is defined and has no zero.
func (p *Prover) Nonzero(id formula.ID) bool { return p.Defined(p.Graph.Reciprocal(id)) }

// Exact returns the value of a constant term, if it is defined and is seen to be a fraction or a fraction of π.
func (p *Prover) Exact(id formula.ID) (formula.Knot, bool) {
	if !p.Graph.IsConstant(id) || !p.Defined(id) {
		return formula.Knot{}, false
	}
	switch n := p.checker.exactEnd(id); {
	case n.isRational():
		return formula.Knot{Fraction: n.rational}, true
	case n.rational != nil && n.rational.Sign() == 0:
		return formula.Knot{Fraction: n.ofPi, OfPi: true}, true
	}
	return formula.Knot{}, false
}
