package statement

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Claim says that on a domain, each output's formula is defined, and a network is within a tolerance of it.
type Claim struct {
	Language
	Problem *formula.Problem
	Inputs  []*Term
	Domain  []Condition
	Layers  []network.Layer
	Outputs []Output

	formulaNames []string // set by Text
}

// Output is a formula with the error that is allowed, Eps + Rel·|f|. Each part is a decimal, or empty for none.
type Output struct {
	Formula  *Term
	Eps, Rel string
	// WhereDefined says that the formula needs a limit, so that the claim is only for the points at which it has a value.
	WhereDefined bool
}

// Allowed returns the two parts of the tolerance.
func (o Output) Allowed() (eps, rel *big.Rat) {
	exact := func(text string) *big.Rat {
		if r, ok := new(big.Rat).SetString(text); ok {
			return r
		}
		return new(big.Rat)
	}
	return exact(o.Eps), exact(o.Rel)
}

// Condition is Less ≤ Greater, or else joins two Parts by And or Or.
type Condition struct {
	Less, Greater *Term
	Join          string
	Parts         []Condition
}

// Margin mirrors the library's: it is not negative just where the condition holds.
func (c Condition) Margin() *Term {
	switch c.Join {
	case "And":
		return New(Neg, New(Max, New(Neg, c.Parts[0].Margin()), New(Neg, c.Parts[1].Margin())))
	case "Or":
		return New(Max, c.Parts[0].Margin(), c.Parts[1].Margin())
	}
	return New(Sub, c.Greater, c.Less)
}

// conjuncts returns the conditions that all hold just where this one does.
func (c Condition) conjuncts() []Condition {
	if c.Join != "And" {
		return []Condition{c}
	}
	return append(c.Parts[0].conjuncts(), c.Parts[1].conjuncts()...)
}

// Of returns the claim of a model that has a certificate.
func Of(m *model.Model) (*Claim, error) {
	p, err := formula.Parse(m.Formula, m.Box, m.Where...)
	if err != nil {
		return nil, err
	}
	c := &Claim{Problem: p, Layers: m.Network.Layers()}
	for k := range p.Box {
		c.Inputs = append(c.Inputs, &Term{Kind: Input, Place: k})
	}
	// All the terms are made in one go, so that they share their parts.
	roots := formula.Compared(p.Conditions...)
	for _, side := range p.Box {
		roots = append(roots, side.Lo, side.Hi)
	}
	roots = append(roots, p.Outputs...)
	made, err := c.Terms(p.Graph, roots, c.Inputs)
	if err != nil {
		return nil, err
	}
	terms := map[formula.ID]*Term{}
	for k, id := range roots {
		terms[id] = made[k]
	}
	for k, side := range p.Box {
		c.Domain = append(c.Domain, Condition{Less: terms[side.Lo], Greater: c.Inputs[k]}, Condition{Less: c.Inputs[k], Greater: terms[side.Hi]})
	}
	for _, condition := range p.Conditions {
		c.Domain = append(c.Domain, conditionOf(condition, terms).conjuncts()...)
	}
	for o, stated := range m.Certificate.Outputs {
		output, err := outputOf(stated)
		if err != nil {
			return nil, err
		}
		output.Formula = terms[p.Outputs[o]]
		c.Outputs = append(c.Outputs, output)
	}
	return c, c.checkSize(made)
}

func conditionOf(c formula.Condition, terms map[formula.ID]*Term) Condition {
	if c.Kind == formula.Comparison {
		return Condition{Less: terms[c.Less], Greater: terms[c.Greater]}
	}
	join := "Or"
	if c.Kind == formula.All {
		join = "And"
	}
	joined := conditionOf(c.Parts[0], terms)
	for _, part := range c.Parts[1:] {
		joined = Condition{Join: join, Parts: []Condition{joined, conditionOf(part, terms)}}
	}
	return joined
}

// outputOf states the tolerance, or the bound if there is none.
func outputOf(stated model.Claim) (o Output, err error) {
	// A bound has no room to spare, and Coq does not repeat the checker's roundings.
	const room = 1.001
	eps, rel := stated.Eps.Parts()
	switch {
	case !stated.Eps.Given() && !(stated.Bound*room <= math.MaxFloat64):
		return o, errors.New("the network has no finite bound")
	case !stated.Eps.Given():
		return Output{Eps: roundedUp(stated.Bound * room)}, nil
	}
	if eps.Given() {
		o.Eps = eps.String()
	}
	if rel.Given() {
		o.Rel = rel.String()
	}
	return o, nil
}

// Activate returns a layer's activation of a term.
func (l *Language) Activate(layer network.Layer, z *Term) (*Term, error) {
	return l.Apply(formula.Node{Op: formula.Activation, Activation: sigma.Func(layer.Activation)}, z)
}

// checkSize refuses terms that are too long as trees, since Coq visits a shared part once for each use.
func (c *Claim) checkSize(terms []*Term) error {
	const maxOperations = 50_000
	sizes := map[*Term]int{}
	var size func(t *Term) int
	size = func(t *Term) int {
		t = t.Expanded()
		if _, known := sizes[t]; !known {
			total := 1
			for _, arg := range t.Args {
				total = min(total+size(arg), maxOperations+1)
			}
			sizes[t] = total
		}
		return sizes[t]
	}
	if size(New(Add, terms...)) > maxOperations {
		return fmt.Errorf("with its named terms written out, the formula has over %d operations; split it", maxOperations)
	}
	return nil
}
