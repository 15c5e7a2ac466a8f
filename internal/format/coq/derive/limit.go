package derive

import (
	"context"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/format/coq/statement"
)

// This file shows that a formula, wherever it is defined, equals the one that has its limits.
//
// Off its knot a tail is a quotient, and so is s·ln s a product off 0, and algebra does the rest. Each factor of a distance from a knot
// that is not known to differ from 0 gives a second case. There the formula is undefined, as sin(x·y)/x is at x = 0, or else algebra
// does without the tail, as it does at y = 0.

// IsDefined reports whether a certificate can show that an output's formula is defined on the whole domain.
func IsDefined(ctx context.Context, c *statement.Claim, output int) bool {
	return attempt(ctx, func() { newDeriver(ctx, c).placeOf(c.Outputs[output].Formula, new(kernel.Writer)) }) == nil
}

// equalWhereDefined returns the last two fields of an output's place: those of its formula's needs, and the steps that use them.
func (d *deriver) equalWhereDefined(written *statement.Term, meant ID, w *kernel.Writer) string {
	if d.lower(written) == meant {
		return "[] Skip"
	}
	needs := written.Needs()
	var positive []ID
	for _, t := range needs {
		positive = append(positive, d.lower(t))
	}
	d.refresh(meant)
	strict, steps := d.Assuming(positive, func() Equation {
		for _, n := range positive {
			defer d.assumeSide(n)()
		}
		e, equal := d.equalByCases(d.lower(written), meant, nil)
		if !equal {
			fail("no certificate was found that the formula equals the one with its limits; keep the domain away from them")
		}
		return e
	})
	var places []string
	for k, t := range needs {
		places = append(places, fmt.Sprintf("(%d%%positive, %s)", strict[k], d.placeOf(t, nil)))
	}
	return kernel.List(places) + " " + w.Branch(steps)
}

// tail returns the value of one: a quotient if it is known to be off its knot.
func (p *prover) tail(n ID) value {
	gap := p.Gap(n)
	p.showSign(gap)
	apart, known := p.Nonzero(gap)
	if !known {
		return p.function(n)
	}
	e, known := p.Taylor(n)
	if !known {
		return p.function(n)
	}
	inverse := powerOf(kernel.Reciprocal(gap), p.Nodes[n].Series.Order)
	return p.expand(n, p.Conclude(kernel.Rewrite(nil).Subtract(inverse, e).Subtract(n.Var().Neg(), apart)))
}

// wave returns the value of a sine or a cosine, which is a number at a multiple of a right angle.
func (p *prover) wave(n ID) value {
	angle, count := p.value(p.Nodes[n].Args[0]), kernel.Whole(0)
	if len(angle.Polynomial) > 0 {
		count = angle.Scale(kernel.Whole(2)).Ratio(p.Apply(kernel.Pi).Var())
	}
	if count == nil || !count.IsInt() || !count.Num().IsInt64() {
		return p.function(n)
	}
	return p.conclude(kernel.Rewrite(n.Var()).Minus(p.RightAngles(n, count.Num().Int64(), angle.equation)))
}

// noteFactors derives that no factor of a node is 0, if the node is known not to be.
func (p *prover) noteFactors(n ID) {
	nonzero, known := p.Nonzero(n)
	found := p.asFactor(n)
	if !known || len(found.Polynomial) != 1 {
		return
	}
	indicators, raised := p.Raise(found.equation, n.Var()[0], false, kernel.Whole(0))
	if !raised {
		return
	}
	product := p.Conclude(kernel.Rewrite(nil).Minus(nonzero).Plus(indicators)) // of the factors' indicators, less 1
	for _, factor := range found.Variables() {
		if _, known := p.Nonzero(factor); !known {
			p.NoteNonzero(factor, p.Multiple(kernel.One.Minus(kernel.Indicator(factor)), product))
		}
	}
}

// knotFactor returns an atom that may be 0, and would put one of a node's removable functions at its knot.
func (p *prover) knotFactor(root ID) (ID, bool) {
	for _, n := range p.Cone([]ID{root}, p.isOpaque) {
		var gap ID
		switch node := p.Nodes[n]; node.Op {
		case kernel.Tail:
			gap = p.Gap(n)
		case kernel.TimesLn:
			gap = node.Args[0]
		default:
			continue
		}
		for _, factor := range p.asFactor(gap).Variables() {
			if _, known := p.Nonzero(factor); !known && !p.refresh(factor).IsZero() {
				return factor, true
			}
		}
	}
	return 0, false
}

// byKnots runs prove where such an atom is not 0, and where it is.
func (p *prover) byKnots(root ID, prove func() (Equation, bool)) (Equation, bool) {
	for _, n := range p.Cone([]ID{root}, p.isOpaque) {
		if _, _, isLimit := p.limitAt(n); isLimit {
			p.showSign(n) // sin(x)/x keeps from 0 on 0:1, so sin(x) is not 0 where x is not
		}
	}
	if p.IsImpossible() {
		return prove()
	}
	factor, found := p.knotFactor(root)
	if !found {
		return Equation{}, false
	}
	size := p.NodeOf(kernel.Abs(factor))
	p.refresh(size)
	return p.Cases(size, func() (Equation, bool) {
		defer p.assumeSide(size)()
		if _, apart := p.IsPositive(size); apart {
			return prove()
		}
		sign := Factor{Node: factor, Odd: true, Exponent: kernel.Whole(0)}.Polynomial()
		defer p.assumeZero(factor, p.Multiple(sign, p.Definition(size)))()
		return prove()
	})
}

// assumeZero follows up an equation which shows that a node is 0, towards one that gives an input a value. It returns what undoes that.
func (d *deriver) assumeZero(n ID, e Equation) (undo func()) {
	before := d.newProver()
	before.assumeMargins()
	v := before.value(n)
	d.solve(n, e)
	vanishes, isZero := d.Vanishes(n)
	if input, solution, solved := d.solvedForInput(d.Conclude(kernel.Rewrite(nil).Minus(vanishes).Plus(v.equation))); isZero && solved {
		d.solutions[input] = solution
		return func() { delete(d.solutions, input) }
	}
	if isZero && d.Nodes[n].Op == kernel.Ln {
		exponential := d.Apply(kernel.Exp, n)
		if argument, inverse, holds := d.Inverse(exponential); holds {
			excess := d.NodeOf(argument.Var().Minus(kernel.One))
			r := kernel.Rewrite(nil).Minus(d.Definition(excess)).Plus(inverse).Minus(d.ExpOfSum(exponential, nil, vanishes))
			return d.assumeZero(excess, d.Conclude(r))
		}
	}
	return d.assumeSide(n)
}

// solvedForInput turns an equation into one that writes an input in nodes which do not read it, as a/b − 1 = 0 gives a − b = 0.
func (d *deriver) solvedForInput(e Equation) (input ID, solution Equation, solved bool) {
	for _, m := range e.Polynomial {
		for k, f := range m.Factors {
			if d.Nodes[f.Node].Op != kernel.Input || f.Count() != 1 {
				continue
			}
			inverse, _ := m.Without(k)[0].Raised(true, kernel.Whole(-1))
			r := kernel.Rewrite(f.Node.Var()).Subtract(inverse, e)
			d.orderSigns(r)
			d.dropIndicators(r)
			if !slices.Contains(d.Cone(r.Value.Variables(), nil), f.Node) {
				return f.Node, d.Conclude(r), true
			}
		}
	}
	return 0, Equation{}, false
}
