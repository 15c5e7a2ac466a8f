package enclose

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Projector moves points of the box into the domain, for searches and builders. It proves nothing.
// A nil Projector leaves them where they are. It serves one goroutine.
//
// It knows some points of the domain, its anchors. A point outside is drawn towards the nearest of those until it is inside.
type Projector struct {
	box     []interval.Interval
	margin  *formula.Evaluator
	filter  *Filter
	anchors [][]float64
	random  *rand.Rand

	trial []float64
	cell  []interval.Interval
}

// The effort of looking for anchors.
const (
	maxAnchors  = 64
	anchorDraws = 4096      // random points, if the work allows
	anchorWork  = 4_000_000 // in terms evaluated, for the draws and again for the climbs
	climbSteps  = 200       // from one random point, towards the domain
)

// Sides returns floats near the ends of each input's range in the domain, for builders. They prove nothing.
func Sides(p *formula.Problem) (lo, hi []float64) {
	lo, hi = p.Ranges()
	if len(p.Conditions) > 0 {
		for i, side := range DomainBox(p) {
			lo[i], hi[i] = min(max(lo[i], side.Lo), hi[i]), max(min(hi[i], side.Hi), lo[i])
		}
	}
	return lo, hi
}

// NewProjector returns the projector of a problem, or nil if it has no conditions.
func NewProjector(p *formula.Problem) *Projector {
	r := NewRegion(p, p.Graph)
	if r == nil {
		return nil
	}
	g := p.Graph.Clone()
	margin := g.Margin(formula.Condition{Kind: formula.All, Parts: p.Conditions})
	j := &Projector{
		margin: g.Evaluator([]formula.ID{margin}, p.InputIDs()), filter: r.AsWritten(), random: rand.New(rand.NewPCG(1, 3)),
		trial: make([]float64, len(p.Box)), cell: make([]interval.Interval, len(p.Box)),
	}
	_, inner := Box(p)
	for i, side := range r.box {
		j.box = append(j.box, side.Intersect(inner[i]))
	}
	j.findAnchors(anchorWork / (len(p.Box) + len(g.Cone([]formula.ID{margin}, nil))))
	return j
}

// findAnchors draws random points. Where too few of them are in the domain, it climbs into it from others.
func (j *Projector) findAnchors(evaluations int) {
	keep := func(point []float64) {
		if j.Holds(point) {
			j.anchors = append(j.anchors, point)
		}
	}
	for k := 0; k < min(anchorDraws, evaluations) && len(j.anchors) < maxAnchors; k++ {
		keep(j.along(j.random.Float64))
	}
	// In many inputs a simplex lies at the lowest corner, and a ball in the middle.
	for _, share := range []float64{0, 0.5, 1} {
		if len(j.anchors) < maxAnchors {
			keep(j.along(func() float64 { return share }))
		}
	}
	for k := 0; k < maxAnchors && len(j.anchors) < maxAnchors && evaluations > 0; k++ {
		point := j.along(j.random.Float64)
		for step := 0; step < climbSteps && evaluations > 0 && !j.Holds(point) && j.climb(point); step++ {
			evaluations -= len(point) + 1
		}
		keep(point)
	}
}

func (j *Projector) along(share func() float64) []float64 {
	point := make([]float64, len(j.box))
	for i, side := range j.box {
		t := share()
		point[i] = min(max(float64((1-t)*side.Lo)+float64(t*side.Hi), side.Lo), side.Hi)
	}
	return point
}

// climb takes one step of Newton's method on the margin, and a little more so as to land inside. It reports whether it could.
func (j *Projector) climb(point []float64) bool {
	const nudge, overshoot = 1e-7, 1.25
	margin, norm := j.margin.First(point...), 0.0
	slopes := make([]float64, len(point)) // along each input, for a step of its radius
	for i, x := range point {
		step := math.Copysign(nudge, j.box[i].Mid()-x)
		point[i] = x + float64(step*j.box[i].Rad())
		slope := (j.margin.First(point...) - margin) / step
		point[i] = x
		if slope > 0 && x < j.box[i].Hi || slope < 0 && x > j.box[i].Lo {
			slopes[i], norm = slope, norm+float64(slope*slope)
		}
	}
	length := overshoot * max(-margin/norm, 0)
	if !(length > 0 && length <= math.MaxFloat64) {
		return false
	}
	for i, side := range j.box {
		point[i] = min(max(point[i]+float64(length*slopes[i]*side.Rad()), side.Lo), side.Hi)
	}
	return true
}

// Anchor returns a point at which the conditions are proved to hold, or nil if none was found.
func (j *Projector) Anchor() []float64 {
	if j == nil || len(j.anchors) == 0 {
		return nil
	}
	return slices.Clone(j.anchors[0])
}

// Holds reports whether the conditions are proved to hold at a point of the box.
func (j *Projector) Holds(point []float64) bool {
	if j == nil {
		return true
	}
	if j.margin.First(point...) < 0 { // this is far quicker
		return false
	}
	for i, x := range point {
		j.cell[i] = interval.Point(x)
	}
	return j.filter.Place(j.cell) == Inside
}

// Pull moves a point that is outside the domain to its boundary. It reports whether the point is then in the domain.
func (j *Projector) Pull(point []float64) bool { return j.Move(point, 1) }

// Scatter is Pull for point k of a sample. It takes most of those that were outside on into the domain, so that they do not
// crowd its boundary.
func (j *Projector) Scatter(point []float64, k int) bool {
	const insideShare = 0.7
	_, share := math.Modf(float64(k) * math.Sqrt2)
	return j.Move(point, min(math.Sqrt(share/insideShare), 1))
}

// Move puts a point that is outside on the segment from its nearest anchor, at a share of the way from there to the boundary.
func (j *Projector) Move(point []float64, share float64) bool {
	const halvings, retreat = 44, 64
	if j.Holds(point) {
		return true
	} else if len(j.anchors) == 0 {
		return false
	}
	anchor := j.nearestAnchor(point)
	at := func(t float64) []float64 {
		for i, x := range anchor {
			j.trial[i] = min(max(x+float64(t*(point[i]-x)), min(x, point[i])), max(x, point[i]))
		}
		return j.trial
	}
	inside, step := 0.0, 1.0
	for range halvings {
		step /= 2
		if j.margin.First(at(inside+step)...) >= 0 {
			inside += step
		}
	}
	for inside *= share; inside > 0 && !j.Holds(at(inside)); step *= retreat {
		inside -= step
	}
	if inside > 0 {
		anchor = at(inside)
	}
	copy(point, anchor)
	return true
}

func (j *Projector) nearestAnchor(point []float64) []float64 {
	nearest, least := j.anchors[0], math.Inf(1)
	for _, anchor := range j.anchors {
		distance := 0.0
		for i, side := range j.box {
			if side.Lo < side.Hi {
				gap := (point[i] - anchor[i]) / (side.Hi - side.Lo)
				distance += float64(gap * gap)
			}
		}
		if distance < least {
			nearest, least = anchor, distance
		}
	}
	return nearest
}

// Gaps returns the stretches of a term's range that the conditions leave out, in rising order. It is for builders, and proves nothing.
func (r *Region) Gaps(id formula.ID, span interval.Interval) (gaps []interval.Interval) {
	const maxCells = 4000 // each end of a gap takes about 110
	filter := r.Over([]formula.ID{id})
	if filter == nil || !span.IsFinite() {
		return nil
	}
	isOutside := func(x float64) bool { return filter.Place([]interval.Interval{interval.Point(x)}) == Outside }
	cells := []interval.Interval{span}
	for k := 0; k < min(len(cells), maxCells); k++ {
		cell, mid := cells[k], cells[k].Mid()
		switch place := filter.Place(cells[k : k+1]); {
		case place == Outside:
			gaps = append(gaps, cell)
		case cell.Lo < mid && mid < cell.Hi && (place == Unplaced && len(filter.others) == 0 || isOutside(cell.Lo) || isOutside(cell.Hi)):
			cells = append(cells, interval.Interval{Lo: cell.Lo, Hi: mid}, interval.Interval{Lo: mid, Hi: cell.Hi})
		}
	}
	values := r.Values(id).Within(span)
	for k := 1; k < len(values); k++ {
		gaps = append(gaps, interval.Interval{Lo: values[k-1].Hi, Hi: values[k].Lo})
	}
	for k, gap := range gaps { // its ends are to be values that the function takes
		gaps[k] = interval.Interval{Lo: max(interval.NextDown(gap.Lo), span.Lo), Hi: min(interval.NextUp(gap.Hi), span.Hi)}
	}
	const negligible = 1e-12 // of the range: only rounding, as at an end that the conditions have set
	gaps = slices.DeleteFunc(union(gaps), func(gap interval.Interval) bool { return gap.Width() < negligible*span.Width() })
	if len(gaps) == 0 {
		return nil
	}
	return gaps
}
