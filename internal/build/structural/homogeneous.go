package structural

import (
	"math"
	"math/bits"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A term that is homogeneous of degree 1 in two others, u and v, is w·f(u/w) for any w = k·u + v > 0. So one block for f computes it,
// as a perspective. This file finds u and v, and chooses k. lower_homogeneous.go makes the nodes.

// homogeneity is what a rewriter remembers of homogeneous terms.
type homogeneity struct {
	projections map[formula.ID]*projection // nil for a term that has none
	pieces      map[string]*node           // the pieces of monomials that have nodes
}

// projection writes a term as w·f(u/w), with w = mix·u + v.
type projection struct {
	u, v, w formula.ID
	mix     float64
	f       *function // its span is the sector
}

// isHomogeneous reports whether a term is to be built from perspectives.
func (r *rewriter) isHomogeneous(id formula.ID) bool {
	if !r.hinged || r.IsConstant(id) || r.IsLinear(id) || r.squaresUnderRoot(id) == nil && r.projectionOf(id) == nil {
		return false
	}
	return !r.agrees(id, noPerspective)
}

// projectionOf returns the best projection of a term, or nil.
func (r *rewriter) projectionOf(id formula.ID) *projection {
	p, known := r.projections[id]
	if known {
		return p
	}
	if r.projections == nil {
		r.projections = map[formula.ID]*projection{}
	}
	r.projections[id] = nil
	if u, v, found := r.homogeneousPair(id); found && r.base(u) != r.base(v) {
		r.projections[id] = r.project(id, u, v)
	}
	return r.projections[id]
}

// homogeneousPair returns two terms in which a term has degree 1. Of several pairs it takes the innermost, so that most is fused.
func (t *terms) homogeneousPair(id formula.ID) (u, v formula.ID, found bool) {
	const maxNear = 24 // the pairs of so many terms are tried
	if !slices.Contains([]formula.Op{formula.Mul, formula.Div, formula.Sqrt, formula.Cbrt, formula.Power}, t.op(id)) {
		return 0, 0, false
	}
	near := []formula.ID{id}
	for k := 0; k < len(near) && len(near) < maxNear; k++ {
		for _, arg := range t.varying(near[k]) {
			if len(near) < maxNear && !slices.Contains(near, arg) {
				near = append(near, arg)
			}
		}
	}
	// reads[k] has a bit for each argument of near[k]. The last bit stands for an input, or a term that is not near.
	const outside = 1 << 63
	slices.Sort(near)
	reads := make([]uint64, len(near))
	for k, term := range near {
		for _, arg := range t.varying(term) {
			if at, isNear := slices.BinarySearch(near, arg); isNear {
				reads[k] |= 1 << at
			} else {
				reads[k] |= outside
			}
		}
		if reads[k] == 0 {
			reads[k] = outside
		}
	}
	most := 0
	for j := range len(near) - 1 {
		for i := range j {
			pair := uint64(1)<<i | 1<<j
			reached := uint64(1) << (len(near) - 1)
			for k := len(near) - 1; k >= 0; k-- {
				if reached&^pair&(1<<k) != 0 {
					reached |= reads[k]
				}
			}
			fused := bits.OnesCount64(reached)
			if reached&outside == 0 && reached&pair == pair && fused > most && t.hasDegreeOne(id, near[i], near[j]) {
				u, v, most = near[i], near[j], fused
			}
		}
	}
	return u, v, most > 0
}

func (t *terms) hasDegreeOne(id, u, v formula.ID) bool {
	reduced, _ := t.overScale(id, u, v)
	return reduced != nil
}

// overScale returns a term over w as a function of s/w, which is the one input of a new graph. The graph is nil if there is no such function.
func (t *terms) overScale(id, s, w formula.ID) (*formula.Graph, formula.ID) {
	const noRatio = -1 // no term reads the ratio itself
	view := formula.NewRatioView(t.Graph, noRatio, w)
	view.SetNumerator(s)
	sum, ok := view.OverScale([]formula.Term{{ID: id, Weight: interval.One}})
	if !ok {
		return nil, 0
	}
	return view.Reduced, sum[0].ID
}

// project chooses the scale w for a term that has degree 1 in u and v. It returns nil if their signs allow none.
//
// If some w makes f a quadratic, a saw-tooth computes it. That w is the term's divisor: u, v or a sum of both.
// Otherwise u and v get about equal parts in w, since the block's error is in proportion to w, and the tolerance is not.
func (r *rewriter) project(id, u, v formula.ID) *projection {
	uSpan, vSpan := r.withSign(u), r.withSign(v)
	var choices []*projection
	if vSpan.Lo > 0 {
		choices = append(choices, &projection{u: u, v: v})
	}
	if uSpan.Lo > 0 {
		choices = append(choices, &projection{u: v, v: u})
	}
	if uSpan.Lo >= 0 && vSpan.Lo >= 0 && uSpan.Hi > 0 && vSpan.Hi > 0 {
		for _, term := range r.Cone([]formula.ID{id}, []formula.ID{u, v}) {
			if mix := r.mixIn(term, u, v); mix > 0 {
				choices = append(choices, &projection{u: u, v: v, mix: mix})
			}
		}
		// A power of 2 keeps the sector's end exact, where v reaches 0.
		choices = append(choices, &projection{u: u, v: v, mix: math.Exp2(math.Round(math.Log2(vSpan.Hi / uSpan.Hi)))})
	}
	for k, p := range choices {
		p.w = p.v
		if p.mix != 0 {
			p.w = r.Sum(0, []float64{p.mix, 1}, []formula.ID{p.u, p.v})
		}
		p.f = r.functionOfRatio(id, p.u, p.w, sectorOf(r.ranges.Of(p.u), r.ranges.Of(p.v), p.mix))
		if p.f != nil && (k == len(choices)-1 || isQuadratic(p.f.at, p.f.span, p.f.image.Mag())) {
			return p
		}
	}
	return nil
}

// mixIn returns k if a term is a multiple of k·u + v, and otherwise 0.
func (t *terms) mixIn(term, u, v formula.ID) float64 {
	if term == u || term == v || t.IsConstant(term) || !t.IsLinear(term) || !t.hasDegreeOne(term, u, v) {
		return 0
	}
	at := t.Evaluator([]formula.ID{term}, []formula.ID{u, v})
	if mix := at.First(1, 0) / at.First(0, 1); mix < math.Inf(1) {
		return mix
	}
	return 0
}

// withSign returns a term's range, tight enough to show its sign if it has one.
func (r *rangeFinder) withSign(id formula.ID) interval.Interval {
	const touchesZero = 1e-12 // as a share of the term's size; no search would keep such a range off 0
	isSettled := func(proved, seen interval.Interval) bool {
		return proved.Mig() > 0 || seen.Mig() <= touchesZero*seen.Mag()
	}
	if span := r.tighten(id, isSettled); isSettled(span, r.seen[id]) {
		return span
	}
	return r.keepOffZero(id)
}

// sectorOf returns the range of u/(mix·u + v), with room for rounding. Either mix is 0 and v > 0, or neither u nor v is negative.
func sectorOf(u, v interval.Interval, mix float64) interval.Interval {
	const margin = 1e-12
	if mix == 0 {
		return u.Div(v).Mul(interval.One.Widen(margin))
	}
	sector := interval.Interval{Lo: u.Lo / (mix*u.Lo + v.Hi) * (1 - margin), Hi: u.Hi / (mix*u.Hi + v.Lo) * (1 + margin)}
	if fraction, _ := math.Frexp(mix); fraction == 0.5 {
		sector.Hi = min(sector.Hi, 1/mix)
	}
	return sector
}

// functionOfRatio returns the f for which a term is w·f(s/w), or nil if that has no bound on the sector.
func (r *rangeFinder) functionOfRatio(id, s, w formula.ID, sector interval.Interval) *function {
	g, root := r.overScale(id, s, w)
	if g == nil || !sector.IsFinite() || !(sector.Lo < sector.Hi) {
		return nil
	}
	roots, ratio := []formula.ID{root}, []formula.ID{0}
	found, err := enclose.Range(r.ctx, g, []enclose.Term{{ID: root, Weight: interval.One}}, []enclose.Variable{{Range: sector}}, searchRounds[0])
	if err != nil || !found.Enclosure.IsFinite() {
		return nil
	}
	program, _ := enclose.NewProgram(g, roots, ratio)
	f := &function{ctx: r.ctx, span: sector, image: found.Enclosure, program: program}
	f.at = f.sampler(g.Evaluator(roots, ratio))
	if math.IsNaN(f.at(sector.Lo) + f.at(sector.Hi)) {
		return nil
	}
	return f
}
