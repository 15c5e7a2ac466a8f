package short

import (
	"cmp"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// With one input there are at most 65,536 codes, and for each the tolerance allows an interval of outputs. Together these are a
// corridor. One layer of ReLUs computes a polyline, so the task is to lead a polyline of few knots through the corridor, with
// changes of slope that the format holds exactly. No weight is rounded afterwards.
//
// The polyline starts level at a pivot, and grows outwards on both sides. Each neuron faces away from the pivot, so it is off
// wherever it can be, which keeps rounding small. A step takes a line as far as it stays inside, and tries knots along it: from
// each, the slopes that reach furthest form a narrowing cone. The few lines that get furthest are kept for the next step.

// grid says which polylines a format computes, and how closely.
type grid interface {
	// allowsKnot reports whether a knot may be at a position.
	allowsKnot(at int) bool
	// weight returns a change of slope within an interval, near its middle. bias does the same for the value at the pivot.
	weight(within interval.Interval) (float64, bool)
	bias(within interval.Interval) (float64, bool)
	// neurons returns how many a hinge takes.
	neurons(h hinge) int
	// noise bounds, at each position, how far a run may be from the polyline.
	noise(p *polyline) []float64
}

// hinge is weight·relu(direction·(x − knot)), where the knot is a position.
type hinge struct {
	at, direction int
	weight        float64
}

type polyline struct {
	bias    float64
	hinges  []hinge
	neurons int
	grid    grid
}

// corridor is the outputs that are allowed at each position. Those are unbounded outside the domain.
type corridor struct {
	x       []float64 // rising
	allowed []interval.Interval
}

// The effort of the search. A long corridor is smooth, and needs less.
const (
	shortCorridor              = 1024
	shortBeam, shortKnots      = 6, 24
	longBeam, longKnots        = 1, 6
	noiseRounds, noiseHeadroom = 5, 1.2
	pivotProbes                = 32
	edgeShare                  = 0.05 // of the corridor's width at the pivot: how far from an edge the polyline starts
)

// shortest returns the polyline of fewest neurons that it finds on any of the grids, or nil if none has at most so many.
func (c corridor) shortest(grids []grid, most int) (best *polyline) {
	if !c.isOpen() {
		return nil
	}
	for _, pivot := range c.pivots() {
		for _, g := range grids {
			if p := c.withNoise(g, pivot, most); p != nil {
				best, most = p, p.neurons-1
			}
		}
	}
	return best
}

func (c corridor) isOpen() bool {
	return !slices.ContainsFunc(c.allowed, func(a interval.Interval) bool { return !(a.Lo <= a.Hi) })
}

// pivots returns the ends, the position nearest to 0, and the one about which a level line goes furthest.
func (c corridor) pivots() []int {
	last := len(c.x) - 1
	zero, _ := slices.BinarySearch(c.x, 0)
	flattest, longest := 0, 0.0
	for k := range pivotProbes {
		at, _ := slices.BinarySearch(c.x, c.x[0]+(c.x[last]-c.x[0])*(float64(k)+0.5)/pivotProbes)
		if _, length := c.level(min(at, last)); length > longest {
			flattest, longest = min(at, last), length
		}
	}
	pivots := []int{0, last, min(zero, last), flattest}
	slices.Sort(pivots)
	return slices.Compact(pivots)
}

// level returns the values that stay inside for longest about a pivot, and how long that is.
func (c corridor) level(pivot int) (values interval.Interval, length float64) {
	values = c.allowed[pivot]
	ends := [2]int{pivot, pivot}
	for moved := true; moved; {
		moved = false
		for k, next := range [2]int{ends[0] - 1, ends[1] + 1} {
			if next >= 0 && next < len(c.x) && c.allowed[next].Lo <= values.Hi && values.Lo <= c.allowed[next].Hi {
				values, ends[k], moved = values.Intersect(c.allowed[next]), next, true
			}
		}
	}
	return values, c.x[ends[1]] - c.x[ends[0]]
}

// withNoise finds a polyline that stays inside even as it runs. Its noise is known only once it is found, so the corridor is
// narrowed by that of each attempt in turn.
func (c corridor) withNoise(g grid, pivot, most int) *polyline {
	narrowed := corridor{c.x, slices.Clone(c.allowed)}
	for range noiseRounds {
		p := narrowed.through(g, pivot, most)
		if p == nil {
			return nil
		}
		inside, values := true, c.valuesOf(p)
		for k, noise := range g.noise(p) {
			allowed, room := c.allowed[k], &narrowed.allowed[k]
			inside = inside && allowed.Lo <= values[k]-noise && values[k]+noise <= allowed.Hi
			if allowed.IsFinite() { // headroom is for the next attempt, and must not close the corridor by itself
				noise = max(noise, min(noiseHeadroom*noise, (noise+allowed.Rad())/2))
			}
			room.Lo, room.Hi = max(room.Lo, allowed.Lo+noise), min(room.Hi, allowed.Hi-noise)
		}
		if inside {
			return p
		}
		if !narrowed.isOpen() {
			return nil
		}
	}
	return nil
}

func (c corridor) valuesOf(p *polyline) []float64 {
	return c.sumOf(p.bias, p.hinges, func(h hinge) float64 { return h.weight })
}

// sumOf returns start + Σ weight(h)·relu(direction·(x − knot)) at each position.
func (c corridor) sumOf(start float64, hinges []hinge, weight func(hinge) float64) []float64 {
	sums := slices.Repeat([]float64{start}, len(c.x))
	for _, direction := range []int{-1, 1} {
		changes := make([]float64, len(c.x))
		for _, h := range hinges {
			if h.direction == direction {
				changes[h.at] += weight(h)
			}
		}
		slope, sum := 0.0, 0.0
		for k := (len(c.x) - 1) * (1 - direction) / 2; c.has(k + direction); k += direction {
			slope += changes[k]
			sum += float64(slope * math.Abs(c.x[k+direction]-c.x[k]))
			sums[k+direction] += sum
		}
	}
	return sums
}

func (c corridor) has(position int) bool { return position >= 0 && position < len(c.x) }

// through returns the best polyline from a few values at the pivot.
func (c corridor) through(g grid, pivot, most int) (best *polyline) {
	level, _ := c.level(pivot)
	starts := []interval.Interval{level}
	if at := c.allowed[pivot]; at.IsFinite() {
		edge := 2 * edgeShare * at.Width()
		starts = append(starts, interval.Interval{Lo: at.Lo, Hi: at.Lo + edge}, interval.Interval{Lo: at.Hi - edge, Hi: at.Hi}, at)
	}
	for k, start := range starts {
		bias, ok := g.bias(start)
		if !ok || k == len(starts)-1 && best != nil {
			continue
		}
		p := &polyline{bias: bias, grid: g}
		for _, direction := range []int{-1, 1} {
			side := c.grow(g, line{from: pivot, value: bias, direction: direction}, most-p.neurons)
			if ok = side != nil; !ok {
				break
			}
			for p.neurons += side.neurons; side.before != nil; side = side.before {
				p.hinges = append(p.hinges, hinge{side.from, direction, side.slope - side.before.slope})
			}
		}
		if ok {
			best, most = p, p.neurons-1
		}
	}
	return best
}

// line is a piece of a polyline, with all those before it.
type line struct {
	from, reach, direction int // it stays inside from its knot up to reach
	value, slope           float64
	neurons                int
	before                 *line
}

// grow continues a level line to the end of the corridor. It returns the last piece, or nil if that takes too many neurons.
func (c corridor) grow(g grid, first line, most int) *line {
	width, knots := longBeam, longKnots
	if len(c.x) <= shortCorridor {
		width, knots = shortBeam, shortKnots
	}
	direction := first.direction
	for first.reach = first.from; c.has(first.reach+direction) && c.allowed[first.reach+direction].Contains(first.value); {
		first.reach += direction
	}
	for beam := []*line{&first}; len(beam) > 0 && most >= 0; {
		if !c.has(beam[0].reach + direction) {
			return beam[0]
		}
		var next []*line
		for _, l := range beam {
			for _, at := range knotsAlong(g, l, knots) {
				if bent := c.bend(g, l, at); bent != nil && bent.neurons <= most {
					next = append(next, bent)
				}
			}
		}
		slices.SortStableFunc(next, func(a, b *line) int {
			return cmp.Or(cmp.Compare(direction*b.reach, direction*a.reach), cmp.Compare(a.neurons, b.neurons))
		})
		beam = next[:min(len(next), width)]
	}
	return nil
}

// knotsAlong returns positions for the knot that ends a line. They are closest together at its far end.
func knotsAlong(g grid, l *line, count int) (knots []int) {
	length := float64(l.direction * (l.reach - l.from))
	for k := range count + 1 {
		share := float64(k) / float64(count)
		at := l.reach - l.direction*int(min(max(length*share*share*share, float64(k)), length))
		for at != l.from && !g.allowsKnot(at) {
			at -= l.direction
		}
		if g.allowsKnot(at) && !slices.Contains(knots, at) {
			knots = append(knots, at)
		}
	}
	return knots
}

// bend returns the line that goes furthest from a knot on another, or nil if it gets no further than that one.
func (c corridor) bend(g grid, l *line, at int) *line {
	bent := line{from: at, reach: at, direction: l.direction, before: l}
	bent.value = l.value + float64(l.slope*math.Abs(c.x[at]-c.x[l.from]))
	cone, weight := interval.Entire(), math.NaN() // of the change of slope
	for k := at + l.direction; c.has(k); k += l.direction {
		run := math.Abs(c.x[k] - c.x[at])
		straight := bent.value + float64(l.slope*run)
		if lo := c.allowed[k].Lo - straight; lo > cone.Lo*run {
			cone.Lo = lo / run
		}
		if hi := c.allowed[k].Hi - straight; hi < cone.Hi*run {
			cone.Hi = hi / run
		}
		if !cone.Contains(weight) {
			next, ok := g.weight(cone)
			if !ok {
				break
			}
			weight = next
		}
		bent.reach = k
	}
	if l.direction*(bent.reach-l.reach) <= 0 {
		return nil
	}
	bent.slope, bent.neurons = l.slope+weight, l.neurons+g.neurons(hinge{at, l.direction, weight})
	return &bent
}

// middle returns a number of an interval that is well inside it, and is 0 if that is unbounded and holds it.
func middle(x interval.Interval) float64 {
	if x.IsFinite() {
		return x.Mid()
	}
	return min(max(0, x.Lo), x.Hi)
}
