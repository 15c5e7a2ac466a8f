package derive

import (
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
)

// rule writes a node as a linear form in others, and a remainder.
type rule struct {
	equation Equation
	ofPort   bool
}

// learn records a rule, unless the node has one, and narrows the node by it. Two of the witness's terms can be one node here,
// so a rule that gives nothing but a range makes way for a later one.
func (d *deriver) learn(n ID, r rule) {
	if old, known := d.rules[n]; (!known || d.isOnlyRange(n, old)) && r.equation.Coefficient(n).Sign() != 0 {
		d.rules[n] = r
	}
	d.solve(n, r.equation)
}

// isOnlyRange reports whether a node's rule says no more than that it is a remainder.
func (d *deriver) isOnlyRange(n ID, r rule) bool {
	isCopy := func(a ID) bool { return d.opaque[a] && d.Nodes[a].Polynomial.Equal(n.Var()) }
	return slices.ContainsFunc(r.equation.Variables(), isCopy)
}

// remainder adds the node n − form, whose ranges will be found on a partition.
func (d *deriver) remainder(n ID, form Polynomial, on *Partition) ID {
	r := d.quantity(n.Var().Minus(form))
	d.cellsOf[r] = on
	return r
}

// settle bounds a remainder by an equation, in each of its cells and then on the whole domain.
func (d *deriver) settle(r ID, e Equation) {
	for _, other := range e.Variables() {
		d.refresh(other)
	}
	d.InCells(d.cellsOf[r], kernel.Solve(r, e))
	d.Join(d.cellsOf[r], r)
}

// removeConstants turns each constant factor into a coefficient. One that is no fraction becomes a float and a tiny node.
func (d *deriver) removeConstants(r *Rewriting) {
	for k := 0; k < len(r.Value); k++ {
		m := r.Value[k]
		at := slices.IndexFunc(m.Factors, func(f Factor) bool { return d.IsConstant(f.Node) && !d.opaque[f.Node] })
		if at >= 0 {
			r.Subtract(m.Without(at), d.constantEquation(m.Factors[at]))
			k = -1
		}
	}
}

func (d *deriver) constantEquation(f Factor) Equation {
	if definition := d.Definition(f.Node); d.Nodes[f.Node].Op == kernel.Algebraic && d.Nodes[f.Node].Polynomial.Number() != nil {
		if f.Count() == 1 {
			return definition
		}
		if raised, exact := d.Raise(definition, f.Node.Var()[0], f.Odd, f.Exponent); exact {
			return raised
		}
	}
	n := d.Term(f.Polynomial())
	excess := d.quantity(f.Polynomial().Minus(kernel.Constant(kernel.Exact(d.refresh(n).Mid()))))
	d.Infer(d.Forward(excess))
	return d.Multiple(kernel.One.Neg(), d.Definition(excess))
}

// isLinear reports whether the checker takes a node as a linear form in others.
func (d *deriver) isLinear(n ID) bool {
	if _, isCall := d.calls[n]; isCall || d.Nodes[n].Op != kernel.Algebraic || d.opaque[n] {
		return false
	}
	for _, m := range d.Nodes[n].Polynomial {
		varying := slices.DeleteFunc(slices.Clone(m.Factors), func(f Factor) bool { return d.IsConstant(f.Node) })
		if len(varying) > 1 || len(varying) == 1 && varying[0].Count() != 1 {
			return false
		}
	}
	return true
}

// linearEquation writes a constant or a linear node with fractions as its coefficients.
func (d *deriver) linearEquation(n ID) (Equation, bool) {
	if d.opaque[n] || !d.IsConstant(n) && !d.isLinear(n) {
		return Equation{}, false
	}
	if e, known := d.linear[n]; known {
		return e, true
	}
	r := kernel.Rewrite(n.Var())
	if !d.IsConstant(n) {
		r.Minus(d.Definition(n))
	}
	d.removeConstants(r)
	e := d.Conclude(r)
	if d.branches == 0 { // what is found in a branch is forgotten after it
		d.linear[n] = e
	}
	return e, true
}

// expandLinear writes a node in those that are not linear.
func (d *deriver) expandLinear(n ID) *Rewriting {
	r := kernel.Rewrite(n.Var())
	for _, part := range slices.Backward(d.Cone([]ID{n}, func(a ID) bool { return !d.isLinear(a) })) {
		if r.Value.Coefficient(part).Sign() == 0 {
			continue
		}
		if e, linear := d.linearEquation(part); linear {
			r.Eliminate(part, e)
		}
	}
	return r
}

// substitute replaces nodes by their rules, as check/replay/reduce.go does. Each is replaced once all its weight has gathered,
// unless that has all but cancelled. With portsOnly, it stops at the wires.
func (d *deriver) substitute(r *Rewriting, portsOnly bool) {
	const cancelled = 1e-13
	equations := map[ID]Equation{}
	var order []ID
	var visit func(n ID)
	visit = func(n ID) {
		if _, seen := equations[n]; seen {
			return
		}
		rule, known := d.rules[n]
		if !known && !portsOnly {
			rule.equation, _ = d.linearEquation(n)
		} else if portsOnly && !rule.ofPort {
			rule.equation = Equation{}
		}
		equations[n] = rule.equation
		for _, next := range rule.equation.Variables() {
			visit(next)
		}
		order = append(order, n)
	}
	sizes := map[ID]float64{} // of each node's contributions, before they cancel
	gather := func(p Polynomial, factor float64) {
		for _, m := range p {
			if n, plain := m.Plain(); plain {
				sizes[n] += factor * size(m.Coefficient)
			}
		}
	}
	gather(r.Value, 1)
	for _, n := range r.Value.Variables() {
		visit(n)
	}
	for _, n := range slices.Backward(order) {
		weight, e := r.Value.Coefficient(n), equations[n]
		if weight.Sign() == 0 || e.Coefficient(n).Sign() == 0 || size(weight) <= cancelled*sizes[n] && d.refresh(n).IsFinite() {
			continue
		}
		multiplier := new(big.Rat).Quo(weight, e.Coefficient(n))
		gather(e.Polynomial, size(multiplier))
		r.Subtract(kernel.Constant(multiplier), e)
	}
}

func size(r *big.Rat) float64 {
	x, _ := r.Float64()
	return math.Abs(x)
}

// reduce bounds a node that is a linear form, in each cell of a partition and on the whole domain.
func (d *deriver) reduce(n ID, on *Partition) {
	r := kernel.Rewrite(n.Var()).Minus(d.Definition(n))
	d.substitute(r, false)
	d.boundOn(n, r, on, nil)
}

// boundOn bounds a node by what it has been rewritten to. The remainders that share a partition are added up in its cells, and their
// sum is restated. All else is taken at its range on the whole domain, or in the cells of fine if that is set.
func (d *deriver) boundOn(n ID, r *Rewriting, on, fine *Partition) {
	groups := map[*Partition]Polynomial{}
	var partitions []*Partition
	for _, m := range r.Value {
		variables := m.Polynomial().Variables()
		if len(variables) == 0 {
			continue
		}
		from := d.cellsOf[variables[0]]
		if from == nil || len(variables) > 1 {
			from = fine
			d.rangesOn(fine, variables...)
		}
		if from != nil && from != on && groups[from] == nil {
			partitions = append(partitions, from)
		}
		groups[from] = append(groups[from], m)
	}
	for _, from := range partitions {
		sum := d.quantity(groups[from])
		d.InCells(from, d.Forward(sum))
		d.restate(sum, from, on)
		r.Plus(d.Definition(sum))
	}
	d.cellsOf[n] = on
	d.settle(n, d.Conclude(r))
}

// sortedKeys keeps a certificate the same from run to run.
func sortedKeys[V any](m map[ID]V) []ID { return slices.Sorted(maps.Keys(m)) }
