package structural

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// lowerFunction returns the node for a term that is a function of the base alone.
func (l *lowering) lowerFunction(id, base formula.ID) *node {
	const (
		marginPart = 4      // beyond the values seen, the function may vary by one such part of its size
		nearZero   = 1e-100 // a function that fails so near to 0 has a pole there, or the end of its domain
		imageCells = 20_000 // ample work to prove an image that was found for another term
	)
	if n := l.lowered[id]; n != nil {
		return n
	}
	arg := l.lower(base)
	roots, variables := []formula.ID{id}, []formula.ID{base}
	evaluator := l.Evaluator(roots, variables)
	program, _ := enclose.NewProgram(l.Graph, roots, variables)
	// The range must not reach towards a pole, or anywhere that the function is much larger than it really gets.
	span := l.tighten(base, func(proved, seen interval.Interval) bool {
		if l.stalled[base] && isBoundedOn(program, proved) {
			return true
		}
		size := math.Abs(evaluator.First(seen.Lo)) + math.Abs(evaluator.First(seen.Mid())) + math.Abs(evaluator.First(seen.Hi))
		margins := []interval.Interval{{Lo: proved.Lo, Hi: seen.Lo}, {Lo: seen.Hi, Hi: proved.Hi}}
		return !slices.ContainsFunc(margins, func(margin interval.Interval) bool {
			image := make([]interval.Interval, 1)
			enclosed := margin.Lo < margin.Hi && program.Intervals(image, []interval.Interval{margin})
			return enclosed && !(image[0].Width() <= size/marginPart+margin.Width())
		})
	})
	if !isBoundedOn(program, interval.Point(-nearZero)) || !isBoundedOn(program, interval.Symmetric(nearZero)) {
		span = l.keepOffZero(base)
	}

	gaps := l.ranges.Region().Gaps(base, span)
	key := l.shape(id, base, span) + fmt.Sprint(gaps)
	f := l.functions[key]
	if f != nil {
		l.seen[id], l.settled[id] = f.image, true
		l.narrow(id, variables, f.image, imageCells)
	} else if span.IsFinite() {
		l.bases[id] = base
		f = &function{ctx: l.ctx, span: span, image: l.tighten(id, nil), program: program, corners: l.corners(id, base, span)}
		f.at = f.sampler(evaluator)
		if gaps != nil {
			f.gaps, f.at = gaps, bridged(f.at, span, gaps, !l.hinged)
			f.corners = f.cornersBesideGaps()
		}
		f.jumps = l.jumpsOf(f, id, base)
		l.functions[key] = f
	}
	if l.err == nil && (f == nil || !f.image.IsFinite()) {
		l.err = l.unbounded(id)
	}
	l.lowered[id] = l.plan.add(&node{kind: functionNode, term: id, args: []*node{arg}, function: f})
	return l.lowered[id]
}

// isBoundedOn reports whether plain intervals show a function to be defined somewhere on x, and bounded there.
func isBoundedOn(program *enclose.Program, x interval.Interval) bool {
	image := make([]interval.Interval, 1)
	return program.Intervals(image, []interval.Interval{x}) && image[0].IsFinite()
}

func (l *lowering) unbounded(id formula.ID) error {
	return unmet("%s cannot be bounded on this box: it overflows, or comes too near a pole; shrink the box or rescale the formula",
		l.problem.Describe(id))
}

// shape spells out a function and its range, whatever its variable is called.
func (t *terms) shape(id, base formula.ID, span interval.Interval) string {
	var key strings.Builder
	fmt.Fprint(&key, span)
	place := map[formula.ID]int{base: -1}
	for _, term := range t.Cone([]formula.ID{id}, []formula.ID{base}) {
		if n := t.Nodes[term]; term != base {
			place[term] = len(place)
			fmt.Fprint(&key, ";", n.Op, n.Value, n.Weights, n.Offset, n.Activation, n.Removable)
			for _, arg := range n.Args {
				fmt.Fprint(&key, " ", place[arg])
			}
		}
	}
	return key.String()
}

// corners returns the ends and kinks of a term that is piecewise linear in its base, or nil if it is not.
// It takes abs, min and max from the inside out. Between the corners so far, the arguments of each are linear, so they cross at most once.
func (t *terms) corners(term, base formula.ID, span interval.Interval) []float64 {
	const maxCorners = 5000 // nesting can double them at each level
	var kinked []formula.ID
	for _, id := range t.Cone([]formula.ID{term}, []formula.ID{base}) {
		switch op := t.op(id); {
		case id == base || t.IsConstant(id) || t.IsLinear(id):
		case op == formula.Abs || op == formula.Min || op == formula.Max || op == formula.Select:
			kinked = append(kinked, id)
		default:
			return nil
		}
	}
	xs := []float64{span.Lo, span.Hi}
	for _, id := range kinked {
		compared := t.args(id)
		if t.op(id) == formula.Select {
			compared = compared[:1]
		}
		evaluator := t.Evaluator(compared, []formula.ID{base})
		values := make([]float64, 2) // for abs and Select, the second stays 0
		gap := func(x float64) float64 {
			evaluator.Eval(values, []float64{x})
			return values[0] - values[1]
		}
		for i := range len(xs) - 1 {
			if left, right := gap(xs[i]), gap(xs[i+1]); left*right < 0 {
				xs = append(xs, xs[i]+(xs[i+1]-xs[i])*left/(left-right))
			}
		}
		if len(xs) > maxCorners {
			return nil
		}
		slices.Sort(xs)
		xs = slices.Compact(xs)
	}
	return xs
}
