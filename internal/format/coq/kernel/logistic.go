package kernel

import "slices"

// exponentIn returns the z of a node 1 + exp z.
func (g *Graph) exponentIn(n ID) (z ID, found bool) {
	p := g.Nodes[n].Polynomial
	parts := p.Variables()
	if g.Nodes[n].Op != Algebraic || len(parts) != 2 || !p.Equal(parts[0].Var().Plus(parts[1].Var())) {
		return 0, false
	}
	if unit := g.Nodes[parts[0]]; unit.Op != Algebraic || !unit.Polynomial.Equal(One) || g.Nodes[parts[1]].Op != Exp {
		return 0, false
	}
	return g.Nodes[parts[1]].Args[0], true
}

// Modelled returns the nodes whose models make that of a node. A search takes c/(1 + exp z) and ln(1 + exp z) straight from z.
// See library/Logistic.v.
func (g *Graph) Modelled(n ID, variables []ID) []ID {
	node := g.Nodes[n]
	reads := node.Reads()
	isQuotient := node.Op == Algebraic && len(reads) == 2 && node.Polynomial.Equal(reads[0].Var().Times(Natural(reads[1], Whole(-1)).Polynomial())) &&
		g.Nodes[reads[0]].Op == Algebraic && len(g.Nodes[reads[0]].Polynomial) == 1 && g.Nodes[reads[0]].Polynomial.Number() != nil
	if node.Op == Ln || isQuotient {
		sum := reads[len(reads)-1]
		passed := slices.Concat(reads, g.Nodes[sum].Reads())
		if z, found := g.exponentIn(sum); found && !slices.ContainsFunc(passed, func(a ID) bool { return slices.Contains(variables, a) }) {
			return []ID{z}
		}
	}
	return reads
}

// Needed returns those nodes of a search's program whose models go into those of some roots.
func (g *Graph) Needed(s Search, roots []ID) (needed []ID) {
	wanted := map[ID]bool{}
	for _, n := range roots {
		wanted[n] = true
	}
	for _, n := range slices.Backward(s.Program) {
		if wanted[n] {
			needed = append(needed, n)
			for _, part := range g.Modelled(n, s.Variables) {
				wanted[part] = true
			}
		}
	}
	slices.Reverse(needed)
	return needed
}
