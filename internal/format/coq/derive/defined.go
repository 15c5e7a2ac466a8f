package derive

import (
	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/format/coq/statement"
)

// showDefined shows that a term's own operation is defined. If that takes an argument which is not 0, it returns the equation that says so.
func (d *deriver) showDefined(t *statement.Term) (strict Equation, needed bool) {
	arg := func(k int) ID { return d.lower(t.Args[k]) }
	shown, cause := true, "divisor is not 0"
	switch {
	case t.Kind == statement.Div:
		strict, shown = d.showNonzero(arg(1))
	case t.Kind == statement.WholePower && t.Value.Sign() < 0:
		strict, shown = d.showNonzero(arg(0))
	case t.Kind == statement.Pow && d.refresh(arg(1)).Lo > 0:
		shown, cause = d.showNonnegative(arg(0)), "root or power has a base that is not negative"
	case t.Kind == statement.Pow || t.Kind == statement.Ln:
		strict, shown = d.showNonzero(arg(0))
		shown, cause = shown && d.showNonnegative(arg(0)), "logarithm or power has a positive argument"
	}
	if !shown && !d.IsImpossible() {
		fail("no certificate was found that each %s", cause)
	}
	return strict, len(strict.Polynomial) > 0
}

// showRoots tries to show the signs of the bases of a node's roots. The checker takes them for granted once a term is defined.
func (d *deriver) showRoots(root ID) {
	for _, n := range d.Cone([]ID{root}, nil) {
		for _, m := range d.Nodes[n].Polynomial {
			for _, f := range m.Factors {
				if f.IsRoot() && !d.triedRoots[f.Node] {
					d.triedRoots[f.Node] = true
					d.showNonnegative(f.Node)
				}
			}
		}
	}
}

// showNonnegative tries to narrow a node's range to values that are not negative.
func (d *deriver) showNonnegative(n ID) bool {
	for _, try := range []func(ID){func(ID) {}, d.boundByFactors, d.boundByDivision, d.boundBySearch} {
		if d.refresh(n).Lo >= 0 {
			return true
		}
		try(n)
	}
	return d.Range(n).Lo >= 0
}

// showNonzero tries to derive that a node is not 0.
func (d *deriver) showNonzero(n ID) (Equation, bool) {
	d.refresh(n)
	if e, known := d.Nonzero(n); known {
		return e, true
	}
	if e, shown := d.nonzeroByFactors(n); shown {
		return e, true
	}
	// A gap in the domain may keep a node from 0 although it has both signs.
	size := d.NodeOf(kernel.Abs(n))
	d.boundBySearch(size)
	sizeNonzero, shown := d.Nonzero(size)
	if !shown {
		return Equation{}, false
	}
	indicators, _ := d.Raise(d.Definition(size), size.Var()[0], false, kernel.Whole(0))
	d.NoteNonzero(n, d.Conclude(kernel.Rewrite(nil).Minus(sizeNonzero).Plus(indicators)))
	return d.Nonzero(n)
}

// factored returns the equation that a node is one monomial, in the conditions' margins where it can be.
func (d *deriver) factored(n ID) (Equation, bool) {
	p := d.newProver()
	for _, margin := range d.margins {
		p.asFactor(margin)
	}
	found := p.asFactor(n)
	return found.equation, len(found.equation.Polynomial) > 0
}

// boundByFactors bounds a node by its factors.
func (d *deriver) boundByFactors(n ID) {
	if e, found := d.factored(n); found {
		d.solve(n, e)
	}
}

// nonzeroByFactors derives that a node is not 0 if none of its factors is.
func (d *deriver) nonzeroByFactors(n ID) (Equation, bool) {
	e, found := d.factored(n)
	if !found {
		return Equation{}, false
	}
	d.solve(n, e)
	d.nonzeroByMonomial(n, e)
	return d.Nonzero(n)
}

// nonzeroByMonomial takes the equation that a node is one monomial, and notes that it is not 0 if no factor of that is.
func (d *deriver) nonzeroByMonomial(n ID, e Equation) {
	if indicators, raised := d.Raise(e, n.Var()[0], false, kernel.Whole(0)); raised {
		r := kernel.Rewrite(kernel.Indicator(n)).Minus(indicators)
		if d.dropIndicators(r); r.Value.Equal(kernel.One) {
			d.NoteNonzero(n, d.Conclude(r))
		}
	}
}
