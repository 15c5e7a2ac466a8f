package sample

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Jump is a place at which an output is seen to jump, in plain floating point.
type Jump struct {
	Output int
	Select formula.ID        // the term that switches there
	At     []float64         // a point of the domain
	Along  int               // the input that crosses the switch
	Values interval.Interval // the output's least and greatest, at the switch and just beside it
}

// The effort of looking for jumps.
const (
	jumpWork     = 20_000_000 // terms evaluated: a fraction of a second
	jumpLines    = 48         // for each Select
	jumpSteps    = 64         // along each line
	oneLineSteps = 1024       // in one variable
	lineOverhang = 0.25       // as for overhang: a jump is often largest on a face

	// A steep root is no jump. So the values must differ about as much at a few floats from the switch as at many.
	fewFloats, manyFloats, keptShare = 4, 4096, 0.99
)

// Jumps yields the jumps that it finds. It walks along lines through the box, each parallel to an axis,
// and halves each step on which a Select switches, down to neighbouring floats.
func Jumps(ctx context.Context, p *formula.Problem) iter.Seq[Jump] {
	return func(yield func(Jump) bool) {
		if p.MayJump() {
			w := &walker{graph: p.Graph, roots: p.Outputs, variables: p.InputIDs(), projector: enclose.NewProjector(p), yield: yield}
			w.lo, w.hi = enclose.Sides(p)
			w.run(ctx)
		}
	}
}

// JumpsOver is Jumps for a term as a function of one other, on a range of that one.
func JumpsOver(ctx context.Context, g *formula.Graph, term, variable formula.ID, span interval.Interval) iter.Seq[Jump] {
	return func(yield func(Jump) bool) {
		if g.Nodes[term].MayJump {
			w := &walker{graph: g, roots: []formula.ID{term}, variables: []formula.ID{variable}, yield: yield}
			w.lo, w.hi = []float64{span.Lo}, []float64{span.Hi}
			w.run(ctx)
		}
	}
}

type walker struct {
	graph            *formula.Graph
	roots, variables []formula.ID // the variables rise
	lo, hi           []float64
	projector        *enclose.Projector
	yield            func(Jump) bool

	outputs    *formula.Evaluator
	size, work int
}

func (w *walker) run(ctx context.Context) {
	cone := w.graph.Cone(w.roots, w.variables)
	w.outputs, w.size = w.graph.Evaluator(w.roots, w.variables), len(cone)+len(w.variables)
	lines, steps := jumpLines, jumpSteps
	if len(w.variables) == 1 {
		lines, steps = 1, oneLineSteps
	}
	random := rand.New(rand.NewPCG(1, 2))
	for line := range lines {
		for _, id := range slices.Backward(cone) {
			if w.graph.Nodes[id].Op != formula.Select || slices.Contains(w.variables, id) {
				continue
			}
			if w.work > jumpWork || ctx.Err() != nil || !w.walk(id, line, steps, random) {
				return
			}
		}
	}
}

// walk follows one line for one Select. It reports whether to go on.
func (w *walker) walk(id formula.ID, line, steps int, random *rand.Rand) bool {
	margin := w.graph.Nodes[id].Args[:1]
	cone := w.graph.Cone(margin, w.variables)
	var read []int
	for _, term := range cone {
		if v, isVariable := slices.BinarySearch(w.variables, term); isVariable {
			read = append(read, v)
		}
	}
	if read == nil {
		return true
	}
	point := make([]float64, len(w.lo))
	for i := range point {
		share := min(max((1+2*lineOverhang)*random.Float64()-lineOverhang, 0), 1)
		point[i] = w.lo[i]*(1-share) + w.hi[i]*share
	}
	w.projector.Pull(point)
	along, evaluator, size := read[line%len(read)], w.graph.Evaluator(margin, w.variables), len(cone)+len(point)
	isAbove := func(x float64) bool {
		w.work += size
		point[along] = x
		return evaluator.First(point...) > 0
	}
	last := w.lo[along]
	for k := 1; k <= steps && w.work <= jumpWork; k++ {
		share := float64(k) / float64(steps)
		a, b := last, w.lo[along]*(1-share)+w.hi[along]*share
		last = b
		if isAbove(a) == isAbove(b) {
			continue
		}
		if isAbove(a) {
			a, b = b, a
		}
		for mid := between(a, b); mid != a && mid != b; mid = between(a, b) {
			if isAbove(mid) {
				b = mid
			} else {
				a = mid
			}
		}
		point[along] = a
		if !w.measure(Jump{Select: id, At: slices.Clone(point), Along: along}, b) {
			return false
		}
	}
	return true
}

// between returns a float from a to b. It is 0 if that lies between them, which halving would take a thousand steps to reach.
func between(a, b float64) float64 {
	if min(a, b) < 0 && 0 < max(a, b) {
		return 0
	}
	if a == 0 || b == 0 {
		return (a + b) * 0x1p-8
	}
	return a/2 + b/2
}

// measure yields the outputs that jump between a point and the next value of one input. It reports whether to go on.
func (w *walker) measure(jump Jump, next float64) bool {
	at, point := jump.At[jump.Along], slices.Clone(jump.At)
	spacing := max(math.Abs(next-at), math.SmallestNonzeroFloat64)
	values := make([]float64, len(w.roots))
	spreads := func(floats float64) []interval.Interval {
		seen := slices.Repeat([]interval.Interval{interval.EmptyHull}, len(values))
		for _, x := range []float64{at - floats*spacing, at, next, at + floats*spacing} {
			point[jump.Along] = min(max(x, w.lo[jump.Along]), w.hi[jump.Along])
			w.work += w.size
			if w.projector.Holds(point) {
				w.outputs.Eval(values, point)
				for o, value := range values {
					seen[o] = Including(seen[o], value)
				}
			}
		}
		return seen
	}
	near, far := spreads(fewFloats), spreads(manyFloats)
	for o, seen := range near {
		jump.Output, jump.Values = o, seen
		if seen.Lo < seen.Hi && seen.Width() >= keptShare*far[o].Width() && !w.yield(jump) {
			return false
		}
	}
	return true
}
