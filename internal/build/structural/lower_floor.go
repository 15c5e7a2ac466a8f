package structural

import (
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// A power t = aᵇ is exp(b·log a), but not where a reaches 0. On its own it is then built with a floor under a (lower_join.go), which
// leaves it a node, with one tolerance for values that may span many powers of ten. That is costly under a function f that saturates,
// as in Hill's t/(1+t) for t = (x/K)ⁿ. Here f is instead fused with the exponential.
//
// Write a = u·v, where u reaches 0 and v > 0. For a floor η, let S = b·log max(u, η) + b·log v. The witness shows in turn that
//
//  1. d = uᵇ − exp(b·log max(u, η)) is at most ηᵇ in size, by the identity for a floor;
//  2. so d·vᵇ is small, by the rule for a product, and by exact algebra that is D = t − exp S;
//  3. f(t) = f(|exp S + D|), by exact algebra. The bars keep plain intervals within the domain of f;
//  4. that is within a negligible error of f(exp S), by a search over S and D.

// flooring is the terms of that argument.
type flooring struct {
	u, v, b, floor    formula.ID
	s, d, scaled, gap formula.ID // S, d, d·vᵇ and D
	near, fused       formula.ID // f(|exp S + D|) and f(exp S)
}

// lowerWithFloor returns nil unless a term is a function of such a power, and the strategy agrees.
func (l *lowering) lowerWithFloor(id formula.ID) *node {
	power := l.base(id)
	if l.op(power) != formula.Pow || l.stepwise {
		return nil
	}
	u, v, found := l.splitAtZero(l.args(power)[0])
	b := l.args(power)[1]
	if !found || !(l.ranges.Of(b).Lo > 0) || !l.agrees(id, withFloor) {
		return nil
	}
	// The slope of f is not known, so the floor is lowered until the search succeeds.
	const tries, step, leastFloor, greatestFloor = 4, 16, 1e-300, 0.5
	gap := l.negligible / l.ranges.Of(l.Apply(formula.Pow, v, b)).Mag()
	for range tries {
		gap /= step
		floor := min(math.Pow(gap, 1/l.ranges.Of(b).Lo), greatestFloor)
		if !(floor > leastFloor) {
			return nil
		}
		f := l.newFlooring(id, u, v, b, floor)
		if !equality.Proves(l.problem, l.ranges, f.gap, f.scaled) || !equality.Proves(l.problem, l.ranges, id, f.near) {
			return nil
		}
		if search, holds := l.searchBesideFloor(f); holds {
			return l.stateFlooring(id, f, search)
		}
	}
	return nil
}

// splitAtZero writes a product as u·v, where u reaches down to 0 and v is positive.
func (r *rangeFinder) splitAtZero(a formula.ID) (u, v formula.ID, found bool) {
	if r.ranges.Of(a).Lo != 0 {
		return 0, 0, false
	}
	positive, factors := r.powersIn(a)
	var reachingZero []formula.ID
	for _, f := range factors {
		if power := r.raised(f.term, f.exponent); r.ranges.Of(power).Lo > 0 {
			positive = append(positive, power)
		} else {
			reachingZero = append(reachingZero, power)
		}
	}
	if reachingZero == nil {
		return 0, 0, false
	}
	u, v = r.multiply(reachingZero...), r.Integer(1)
	if positive != nil {
		v = r.multiply(positive...)
	}
	return u, v, r.ranges.Of(u).Lo == 0 && r.ranges.Of(v).Lo > 0
}

func (t *terms) newFlooring(id, u, v, b formula.ID, floor float64) flooring {
	f := flooring{u: u, v: v, b: b, floor: t.Number(new(big.Rat).SetFloat64(floor))}
	raised := t.PowByLog(t.Apply(formula.Max, u, f.floor), b)
	f.s = t.Apply(formula.Add, t.args(raised)[0], t.multiply(b, t.Apply(formula.Log, v)))
	f.d = t.Apply(formula.Sub, t.Apply(formula.Pow, u, b), raised)
	f.scaled = t.multiply(f.d, t.Apply(formula.Pow, v, b))
	exponential := t.Apply(formula.Exp, f.s)
	f.gap = t.Apply(formula.Sub, t.base(id), exponential)
	f.near = t.substitute(id, t.base(id), t.Apply(formula.Abs, t.Apply(formula.Add, exponential, f.gap)))
	f.fused = t.substitute(id, t.base(id), exponential)
	return f
}

// searchBesideFloor makes the search of step 4, and reports whether it reached its aim.
func (r *rangeFinder) searchBesideFloor(f flooring) (search circuit.Fact, holds bool) {
	const strips, maxCells = 256, 2000 // D is tiny, so only S need be cut, which the search would not know
	d := interval.Symmetric(r.ranges.Of(f.floor).Pow(r.ranges.Of(f.b)).Hi)
	s := enclose.Variable{ID: f.s, Range: r.ranges.Of(f.s)}
	gap := enclose.Variable{ID: f.gap, Range: d.Mul(r.ranges.Of(r.Apply(formula.Pow, f.v, f.b)))}
	if !s.Range.IsFinite() {
		return search, false
	}
	for k := 1; k < strips; k++ {
		s.Cuts = append(s.Cuts, s.Range.Lo+s.Range.Width()*float64(k)/strips)
	}
	search = circuit.Fact{Kind: witness.Search, Over: []formula.ID{f.s, f.gap}, Aim: interval.Symmetric(r.negligible), Cuts: s.Cuts}
	goal := enclose.Goal{Within: &search.Aim, MaxCells: maxCells}
	found, err := r.enclose(r.Apply(formula.Sub, f.near, f.fused), []enclose.Variable{s, gap}, goal)
	search.Cells = replayCells(found)
	return search, err == nil && search.Aim.Encloses(found.Enclosure)
}

// stateFlooring lowers f(exp S), and gives the witness the four steps.
func (l *lowering) stateFlooring(id formula.ID, f flooring, search circuit.Fact) *node {
	fused := l.lower(f.fused)
	power, raised, scale := l.args(f.d)[0], l.args(f.d)[1], l.Apply(formula.Pow, f.v, f.b)
	identity := func(term formula.ID, others ...formula.ID) circuit.Fact {
		fact := byIdentity(others...)
		fact.Term, fact.Terms, fact.Weights = term, others[:1], []float64{1}
		return fact
	}
	product := circuit.Fact{Kind: witness.Product, Over: []formula.ID{f.d, scale, l.Integer(0), scale}}
	l.facts = append(l.facts, identity(power, raised, f.floor), product, identity(f.gap, f.scaled))
	l.plan.rewrites = append(l.plan.rewrites, &rewrite{rule: withFloor, from: id, to: f.fused})
	l.plan.spellings = append(l.plan.spellings, f.near)
	near := l.equate(f.near, 1, fused, search)
	return l.equate(id, 1, near, byIdentity(f.near))
}

// substitute returns a term with another in place of one of its parts.
func (t *terms) substitute(id, part, other formula.ID) formula.ID {
	replaced := map[formula.ID]formula.ID{part: other}
	for _, term := range t.Cone([]formula.ID{id}, []formula.ID{part}) {
		n := t.Nodes[term]
		if term == part {
			continue
		}
		var args []formula.ID
		for _, arg := range n.Args {
			args = append(args, replaced[arg])
		}
		switch {
		case slices.Equal(args, n.Args):
			replaced[term] = term
		case n.Op == formula.Power:
			replaced[term] = t.Power(args[0], n.Value)
		case n.Op == formula.Sum:
			replaced[term] = t.Sum(n.Offset, n.Weights, args)
		case n.Op == formula.Activation:
			replaced[term] = t.Activate(n.Activation, args[0])
		default:
			replaced[term] = t.Apply(n.Op, args...)
		}
	}
	return replaced[id]
}
