package structural

import (
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
)

// A polynomial in several variables is a sum of ridges: polynomials in one linear form each. Those all fit in one
// layer, and can be far fewer than the two squares that each product takes. The checker expands both sides.

// lowerRidged returns nil if no polynomial part of the term is better as ridges.
func (p *plan) lowerRidged(id formula.ID) *node {
	if p.rewritten[id] || p.graph.Nodes[id].Constant || !p.isPolynomialOp(id) || p.graph.Nodes[p.base(id)].Op == formula.Input {
		return nil
	}
	offset, parts := p.flatten(id)
	bent := map[formula.ID]bool{} // the terms that have a block of their own in this sum
	for _, part := range parts {
		bent[p.base(part.term)] = bent[p.base(part.term)] || !p.isPolynomialOp(part.term) && p.base(part.term) != part.term
	}
	var sum []part
	var atoms []formula.ID
	changed := false
	for _, c := range p.clusters(parts) {
		ridges, constant, ok := p.ridgesOf(c, bent)
		if !ok {
			ridges = c.parts
		}
		sum, offset, atoms, changed = append(sum, ridges...), offset+constant, append(atoms, c.atoms...), changed || ok
	}
	if !changed {
		return nil
	}
	other := p.sum(offset, sum)
	p.rewritten[id], p.rewritten[other], p.changed = true, true, true
	for _, part := range sum {
		p.rewritten[part.term] = true
	}
	if other == id {
		return nil
	}
	return p.as(id, 1, p.lower(other), circuit.Fact{Kind: witness.Algebra, Over: atoms})
}

func (p *plan) isPolynomialOp(id formula.ID) bool {
	return p.graph.IsLinear(id) || p.graph.Nodes[id].Op == formula.Mul || p.wholePower(id) > 0
}

// atoms returns the terms in which a term is a polynomial, or the term itself if they are too many. A function
// of one term that is no polynomial in it counts as one atom, since it takes one block.
func (p *plan) atoms(id formula.ID) []formula.ID {
	atoms, known := p.atomsOf[id]
	if known || p.graph.Nodes[id].Constant {
		return atoms
	}
	if p.isPolynomialOp(id) {
		for _, arg := range p.graph.Nodes[id].Args {
			atoms = append(atoms, p.atoms(arg)...)
		}
		slices.Sort(atoms)
		atoms = slices.Compact(atoms)
	}
	if len(atoms) == 0 || len(atoms) > maxVariables || len(atoms) > 1 && p.graph.Nodes[p.base(id)].Op == formula.Input {
		atoms = []formula.ID{id}
	}
	p.atomsOf[id] = atoms
	return atoms
}

// cluster is some parts of a sum that share no atom with the rest.
type cluster struct {
	parts []part
	atoms []formula.ID
}

func (p *plan) clusters(parts []part) (clusters []*cluster) {
	owner := map[formula.ID]*cluster{}
	for _, next := range parts {
		var home *cluster
		for _, atom := range p.atoms(next.term) {
			other := owner[atom]
			if other == nil {
				other = &cluster{atoms: []formula.ID{atom}}
				owner[atom], clusters = other, append(clusters, other)
			}
			if home == nil || len(other.atoms) > len(home.atoms) {
				home, other = other, home
			}
			if other != nil && other != home {
				for _, moved := range other.atoms {
					owner[moved] = home
				}
				*home, *other = cluster{append(home.parts, other.parts...), append(home.atoms, other.atoms...)}, cluster{}
			}
		}
		home.parts = append(home.parts, next)
	}
	return slices.DeleteFunc(clusters, func(c *cluster) bool { return len(c.atoms) == 0 })
}

// expand returns a term as a polynomial, given those of its atoms, or nil if that is too long.
func (p *plan) expand(id formula.ID, done map[formula.ID]polynomial) polynomial {
	result, known := done[id]
	if known {
		return result
	}
	switch n := p.graph.Nodes[id]; {
	case n.Constant:
		result = polynomial{"": p.ranges.Of(id).Mid()}
	case p.graph.IsLinear(id):
		offset, terms := p.ranges.Linear(id)
		result = polynomial{"": offset.Mid()}
		for _, term := range terms {
			if expanded := p.expand(term.ID, done); expanded == nil || result == nil {
				result = nil
			} else {
				result.add(term.Weight.Mid(), expanded)
			}
		}
	case n.Op == formula.Mul:
		result = p.expand(n.Args[0], done).times(p.expand(n.Args[1], done))
	default:
		result = p.expand(n.Args[0], done).power(p.wholePower(id))
	}
	if result.degree() > maxDegree {
		result = nil
	}
	done[id] = result
	return result
}

// ridgesOf rewrites a cluster as a constant plus parts. It reports false if that cannot be done, or saves nothing.
func (p *plan) ridgesOf(c *cluster, bent map[formula.ID]bool) (parts []part, constant float64, ok bool) {
	n := len(c.atoms)
	if n < 2 || n > maxVariables {
		return nil, 0, false
	}
	slices.Sort(c.atoms)
	done, cheap := map[formula.ID]polynomial{}, make([]bool, n)
	for v, atom := range c.atoms {
		done[atom], cheap[v] = variable(v), bent[atom]
	}
	whole := p.expand(p.sum(0, c.parts), done)
	if whole.mixed() == 0 || whole.degree() > 2 && n > 4 || len(whole) == 1 && whole.degree() == 2 && !slices.Contains(cheap, true) {
		return nil, 0, false
	}

	// Each atom is centre + radius·t, for t in [−1,1].
	centres, radii, values := make([]float64, n), make([]float64, n), make([]polynomial, n)
	for v, atom := range c.atoms {
		span := p.tighten(atom, nil)
		if centres[v], radii[v] = span.Mid(), span.Rad(); !span.IsFinite() || !(radii[v] > 1e-9*span.Mag()+1e-100) {
			return nil, 0, false
		}
		values[v] = polynomial{"": centres[v]}
		values[v].add(radii[v], variable(v))
	}
	scaled := whole.at(values)
	if scaled.degree() < 2 || slices.ContainsFunc(slices.Collect(maps.Values(scaled)), func(c float64) bool { return !(math.Abs(c) < 1e100) }) {
		return nil, 0, false
	}
	ridges := findRidges(scaled, n, cheap)
	if scaled.degree() == 2 {
		if squares := completeSquares(scaled, n); ridges == nil || len(squares) <= ownBlocks(ridges, cheap) {
			ridges = squares
		}
	}
	if ridges == nil {
		return nil, 0, false
	}

	constant = scaled[""]
	for v, atom := range c.atoms {
		slope := scaled[single(v)] / radii[v]
		parts, constant = append(parts, part{atom, slope}), constant-slope*centres[v]
	}
	for _, r := range ridges {
		var line []part
		shift := 0.0
		for v, w := range r.direction {
			if w != 0 {
				line, shift = append(line, part{c.atoms[v], w / radii[v]}), shift-w/radii[v]*centres[v]
			}
		}
		for k, weight := range r.coefficients {
			if weight != 0 {
				parts = append(parts, part{p.graph.Power(p.sum(shift, line), big.NewRat(int64(k), 1)), weight})
			}
		}
	}
	return parts, constant, true
}

// ownBlocks counts the ridges that lie along no cheap axis.
func ownBlocks(ridges []ridge, cheap []bool) (count int) {
	for _, r := range ridges {
		if axis := slices.Index(r.direction, 1); axis < 0 || !cheap[axis] {
			count++
		}
	}
	return count
}
