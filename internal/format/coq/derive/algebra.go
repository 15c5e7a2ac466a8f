package derive

import (
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
)

// algebra follows check/replay/algebra.go: it multiplies the remainder out, and bounds what does not cancel.
func (f *follower) algebra(step *witness.AlgebraStep) {
	n := f.term(step.Term)
	rest := f.remainder(n, f.form(step.Form), nil)
	atoms, splits := map[ID]bool{}, map[ID]Equation{}
	for _, atom := range f.nodes(step.Atoms) {
		atoms[atom] = true
	}
	for _, split := range step.Splits {
		splits[f.term(split[0])] = f.split(f.nodes(split))
	}
	r := kernel.Rewrite(rest.Var()).Minus(f.Definition(rest))
	for {
		f.removeConstants(r)
		pending := slices.DeleteFunc(r.Value.Variables(), func(a ID) bool { return atoms[a] && splits[a].Polynomial == nil })
		if len(pending) == 0 {
			break
		}
		last := pending[len(pending)-1]
		e, isSplit := splits[last]
		if delete(splits, last); !isSplit {
			e = f.expansion(last, atoms)
		}
		if r.Eliminate(last, e); len(e.Polynomial) == 0 || slices.Contains(r.Value.Variables(), last) {
			atoms[last] = true
		}
	}
	e := f.Conclude(r)
	f.settle(rest, e)
	f.addWay(rest, e, r.Value.Variables()...)
	f.learn(n, rule{equation: f.Definition(rest)})
}

// expansion returns the equation that multiplies a node out, or none if it is an atom. It may add to the atoms.
func (f *follower) expansion(n ID, atoms map[ID]bool) Equation {
	node := f.Nodes[n]
	c, isCall := f.calls[n]
	switch {
	case f.opaque[n]:
	case node.Op == kernel.Max:
		return f.byExcess(n, node.Args[0], node.Args[1], node.Args[1].Var(), kernel.One, atoms)
	case isCall && c.of.Op == formula.Min:
		return f.byExcess(n, c.args[0], c.args[1], c.args[0].Var(), kernel.One.Neg(), atoms)
	case node.Op == kernel.Algebraic && !isCall:
		r := kernel.Rewrite(n.Var()).Minus(f.Definition(n))
		f.removeConstants(r)
		for _, m := range r.Value {
			for k, factor := range m.Factors {
				if factor.Count() > 0 {
					continue
				}
				inverse, known := f.Find(kernel.Node{Op: kernel.Algebraic, Polynomial: factor.Polynomial()})
				if !known || inverse == n {
					return Equation{}
				}
				r.Subtract(m.Without(k).Neg(), f.Definition(inverse))
			}
		}
		return f.Conclude(r)
	}
	return Equation{}
}

// byExcess writes the larger or the smaller of a and b as base + sign·max(a − b, 0), if the graph holds that last term.
func (f *follower) byExcess(n, a, b ID, base, sign Polynomial, atoms map[ID]bool) Equation {
	excess, known := f.Find(kernel.Node{Op: kernel.Max, Args: []ID{f.Difference(a, b), f.NodeOf(nil)}})
	if !known {
		return Equation{}
	}
	atoms[excess] = true
	sum := f.NodeOf(base.Plus(sign.Times(excess.Var())))
	e, _ := f.newProver().equal(n, sum)
	return f.Conclude(kernel.Rewrite(n.Var()).Minus(e).Eliminate(sum, f.Definition(sum)))
}

// split writes the first exponential as the product of the others, times 1 plus a tiny node.
func (f *follower) split(exponentials []ID) Equation {
	exponent := func(n ID) Polynomial { return f.Nodes[n].Args[0].Var() }
	excess := exponent(exponentials[0])
	var powers []Factor
	for _, n := range exponentials[1:] {
		excess, powers = excess.Minus(exponent(n)), append(powers, kernel.Natural(n, kernel.Whole(1)))
	}
	left := f.quantity(excess)
	f.reduce(left, nil)
	factor := f.Apply(kernel.Exp, left)
	tiny := f.quantity(factor.Var().Minus(kernel.One))
	f.solve(tiny, f.Definition(tiny))
	product := f.ExpOfSum(exponentials[0], append(powers, kernel.Natural(factor, kernel.Whole(1))), f.Multiple(kernel.One.Neg(), f.Definition(left)))
	r := kernel.Rewrite(exponentials[0].Var()).Minus(product)
	f.orderSigns(r)
	return f.Conclude(r.Eliminate(factor, f.Definition(tiny)))
}
