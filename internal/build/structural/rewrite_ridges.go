package structural

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// A polynomial in several variables is a sum of ridges: polynomials in one linear form each. Those all fit in one
// layer, and can be far fewer than the two squares that each product takes. The checker expands both sides.
//
// The variables, called atoms, may be any terms. This file finds the polynomials in a sum and puts their ridges back
// as terms. The algebra is in ridge.go.

// sumOfRidges returns nil if no polynomial part of the term is better as ridges.
func (r *rewriter) sumOfRidges(id formula.ID) *rewrite {
	if r.final[id] || r.IsConstant(id) || !r.isPolynomialOp(id) || r.ofOneInput(id) {
		return nil
	}
	offset, parts := r.flatten(id)
	hasBlock := map[formula.ID]bool{} // the terms of which this sum has a function anyway
	for _, part := range parts {
		if base := r.base(part.term); base != part.term && !r.isPolynomialOp(part.term) {
			hasBlock[base] = true
		}
	}
	var sum []part
	var atoms []formula.ID
	changed := false
	for _, c := range r.clusters(parts) {
		ridges, constant := r.ridgesOf(id, c, hasBlock)
		if ridges == nil {
			ridges = c.parts
		} else {
			changed = true
		}
		sum = append(sum, ridges...)
		offset += constant
		atoms = append(atoms, c.atoms...)
	}
	if !changed {
		return nil
	}
	return r.asFinalSum(id, offset, sum, byAlgebra(atoms...))
}

func (t *terms) isPolynomialOp(id formula.ID) bool {
	return t.IsLinear(id) || t.op(id) == formula.Mul || t.wholePower(id) > 0
}

// atoms returns the terms in which a term is a polynomial, or the term itself if they are too many. A function
// of one term that is no polynomial in it counts as one atom, since it takes one block.
func (r *rewriter) atoms(id formula.ID) []formula.ID {
	atoms, known := r.atomsOf[id]
	if known || r.IsConstant(id) {
		return atoms
	}
	if r.isPolynomialOp(id) {
		for _, arg := range r.args(id) {
			atoms = append(atoms, r.atoms(arg)...)
		}
		slices.Sort(atoms)
		atoms = slices.Compact(atoms)
	}
	if len(atoms) == 0 || len(atoms) > maxVariables || len(atoms) > 1 && r.ofOneInput(id) {
		atoms = []formula.ID{id}
	}
	r.atomsOf[id] = atoms
	return atoms
}

// cluster is some parts of a sum that share no atom with the rest.
type cluster struct {
	parts []part
	atoms []formula.ID
}

// clusters merges the clusters that each part touches, the smaller into the larger.
func (r *rewriter) clusters(parts []part) (clusters []*cluster) {
	owner := map[formula.ID]*cluster{}
	for _, next := range parts {
		var home *cluster
		for _, atom := range r.atoms(next.term) {
			other := owner[atom]
			if other == nil {
				other = &cluster{atoms: []formula.ID{atom}}
				owner[atom] = other
				clusters = append(clusters, other)
			}
			if home == nil || len(other.atoms) > len(home.atoms) {
				home, other = other, home
			}
			if other != nil && other != home {
				for _, moved := range other.atoms {
					owner[moved] = home
				}
				*home = cluster{append(home.parts, other.parts...), append(home.atoms, other.atoms...)}
				*other = cluster{}
			}
		}
		home.parts = append(home.parts, next)
	}
	return slices.DeleteFunc(clusters, func(c *cluster) bool { return len(c.atoms) == 0 })
}

// expand returns a term as a polynomial, given those of its atoms, or nil if that is too long.
func (t *terms) expand(id formula.ID, done map[formula.ID]polynomial) polynomial {
	result, known := done[id]
	switch args := t.args(id); {
	case known:
		return result
	case t.IsConstant(id):
		result = polynomial{"": t.ranges.Of(id).Mid()}
	case t.IsLinear(id):
		offset, terms := t.ranges.Linear(id)
		result = polynomial{"": offset.Mid()}
		for _, term := range terms {
			if expanded := t.expand(term.ID, done); expanded == nil || result == nil {
				result = nil
			} else {
				result.add(term.Weight.Mid(), expanded)
			}
		}
	case t.op(id) == formula.Mul:
		result = t.expand(args[0], done).times(t.expand(args[1], done))
	default:
		result = t.expand(args[0], done).power(t.wholePower(id))
	}
	if result.degree() > maxDegree {
		result = nil
	}
	done[id] = result
	return result
}

// ridgesOf rewrites a cluster of a sum as parts plus a constant. It returns nil if that cannot be done, or saves nothing.
func (r *rewriter) ridgesOf(sum formula.ID, c *cluster, hasBlock map[formula.ID]bool) (parts []part, constant float64) {
	const leastRadius = 1e-9 // as a share of an atom's size; scaling up a narrower range would lose too many digits
	n := len(c.atoms)
	if n < 2 || n > maxVariables {
		return nil, 0
	}
	slices.Sort(c.atoms)
	done, cheap := map[formula.ID]polynomial{}, make([]bool, n)
	for v, atom := range c.atoms {
		done[atom] = variable(v)
		cheap[v] = hasBlock[atom]
	}
	whole := r.expand(r.sum(0, c.parts...), done)
	loneProduct := len(whole) == 1 && whole.degree() == 2 && !slices.Contains(cheap, true) // it is two squares already
	if !whole.isMixed() || whole.degree() > 2 && n > maxRidgeVariables || loneProduct || !r.agrees(sum, asRidges) {
		return nil, 0
	}

	// Each atom is centre + radius·t, for t in [−1,1].
	centres, radii, values := make([]float64, n), make([]float64, n), make([]polynomial, n)
	for v, atom := range c.atoms {
		span := r.tighten(atom, nil)
		centres[v], radii[v] = span.Mid(), span.Rad()
		if !span.IsFinite() || !(radii[v] > leastRadius*span.Mag()+tinyCoefficient) {
			return nil, 0
		}
		values[v] = polynomial{"": centres[v]}
		values[v].add(radii[v], variable(v))
	}
	scaled := whole.at(values)
	for _, coefficient := range scaled {
		if !(math.Abs(coefficient) < hugeCoefficient) {
			return nil, 0
		}
	}
	ridges := fewestRidges(scaled, cheap)
	if ridges == nil {
		return nil, 0
	}

	constant = scaled[""]
	for v, atom := range c.atoms {
		slope := scaled[single(v)] / radii[v]
		parts = append(parts, part{atom, slope})
		constant -= slope * centres[v]
	}
	for _, ridge := range ridges {
		var line []part
		shift := 0.0
		for v, w := range ridge.direction {
			if w != 0 {
				line = append(line, part{c.atoms[v], w / radii[v]})
				shift -= w / radii[v] * centres[v]
			}
		}
		for k, weight := range ridge.coefficients {
			if weight != 0 {
				parts = append(parts, part{r.power(r.sum(shift, line...), k), weight})
			}
		}
	}
	return parts, constant
}
