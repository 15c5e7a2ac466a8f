package structural

import (
	"math"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
)

type point struct{ x, y float64 }

type line struct {
	through point
	slope   float64
}

func (l line) at(x float64) float64 { return l.through.y + l.slope*(x-l.through.x) }

// chord returns the line through two points.
func chord(a, b point) line { return line{a, (b.y - a.y) / (b.x - a.x)} }

const (
	gridShare = 0.004 // of the tolerance, by which a function may stray from the chords of its grid
	maxGrid   = 6_000_000
	// A few roundings, as a share of a value's size.
	sampleNoise = 0x1p-50
	// chordPieces is rough for few pieces and at kinks. It may be too high by this factor, plus so many pieces.
	estimateFactor, estimateSlack = 1.5, 20
)

// polyline returns the one-layer block with the fewest knots. They grow as tolerance^(−1/2).
func polyline(r blockRequest) *circuit.Block {
	const bisections, maxBisectedKnots = 6, 200 // with more knots, one knot more or less frees little
	c := r.resolve(r.tolerance).within(r.room)
	// Where depth is allowed, a polyline longer than the longest spline means that the tolerance is out of reach.
	longest := float64(maxSplineKnots)
	if r.limits.Depth == 1 {
		longest = circuit.MaxKnots / 2
	}
	if !(c.chordPieces(r.tolerance) < estimateFactor*min(r.mostKnots(), longest)+estimateSlack) {
		return nil
	}
	grid := refine(c, gridShare*r.tolerance)
	if grid == nil {
		return nil
	}
	reserve := 2 * gridShare * r.tolerance
	radius := r.tolerance - reserve
	room := make([]float64, len(grid))
	for i, p := range grid {
		room[i] = c.roomAt(p.x)
	}
	path := fewestLinks(grid, room, radius)
	// The same number of knots may do better, which leaves more of the tolerance to other blocks.
	tooTight := 0.0
	for round := 0; round < bisections && len(path) < maxBisectedKnots; round++ {
		middle := (tooTight + radius) / 2
		if tighter := fewestLinks(grid, room, middle); len(tighter) <= len(path) {
			path, radius = tighter, middle
		} else {
			tooTight = middle
		}
	}
	b := through(r.parts, path, radius+reserve, len(c.points))
	b.Room = r.room
	return b
}

func through(parts *circuit.Parts, path []point, err float64, points int) *circuit.Block {
	var xs, ys []float64
	for _, p := range path {
		xs, ys = append(xs, p.x), append(ys, p.y)
	}
	return &circuit.Block{Stage: parts.Polylines(xs, ys), Error: err, Cells: proofCells(len(xs), points)}
}

// exactPolyline returns the block of a piecewise-linear function, with a neuron for each corner at which it really bends.
func exactPolyline(r blockRequest) *circuit.Block {
	if r.corners == nil {
		return nil
	}
	var path []point
	size := 0.0
	for _, x := range r.corners {
		p := point{x, r.at(x)}
		size = max(size, math.Abs(p.y))
		if n := len(path); n >= 2 && math.Abs(chord(path[n-2], p).at(path[n-1].x)-path[n-1].y) <= sampleNoise*size {
			path = path[:n-1]
		}
		path = append(path, p)
	}
	b := through(r.parts, path, 0, len(r.corners))
	b.Error = circuit.ExactError * (size + b.Lipschitz()*max(-r.corners[0], r.corners[len(r.corners)-1]))
	return b
}

// refine samples a curve so densely that it strays from the chords by about the tolerance at most, or returns nil.
func refine(c curve, tolerance float64) []point {
	const (
		peakOverProbe = 1.125 // a parabola's sag is 9/8 of that at a third of its width
		margin        = 1.05  // so that the new pieces seldom need another cut
		maxPieces     = 16    // at one cut, since the curvature may be uneven
	)
	grid := []point{{c.points[0], c.at(c.points[0])}}
	var extend func(b point)
	extend = func(b point) {
		a := grid[len(grid)-1]
		// Two probes, since one in the middle is blind at an inflection.
		stray := 0.0
		for _, share := range [...]float64{1.0 / 3, 2.0 / 3} {
			if x := a.x + share*(b.x-a.x); a.x < x && x < b.x {
				noise := sampleNoise * (math.Abs(a.y) + math.Abs(x*(b.y-a.y)/(b.x-a.x)))
				stray = max(stray, peakOverProbe*math.Abs(c.at(x)-a.y-(x-a.x)/(b.x-a.x)*(b.y-a.y))-noise)
			}
		}
		stray /= min(c.roomAt(a.x), c.roomAt(b.x))
		if !(stray > tolerance) || len(grid) > maxGrid {
			grid = append(grid, b)
			return
		}
		pieces := min(math.Ceil(margin*math.Sqrt(stray/tolerance)), maxPieces)
		for k := 1.0; k < pieces; k++ {
			if x := a.x + (b.x-a.x)*k/pieces; grid[len(grid)-1].x < x && x < b.x {
				extend(point{x, c.at(x)})
			}
		}
		if grid[len(grid)-1] == a {
			grid = append(grid, b)
			return
		}
		extend(b)
	}
	for _, x := range c.points[1:] {
		extend(point{x, c.at(x)})
	}
	if len(grid) > maxGrid {
		return nil
	}
	return grid
}

// The walls of a tube, as the sign of their offset from its middle.
const floorWall, ceilingWall = -1.0, 1.0

// fewestLinks returns a path with the fewest links that stays within radius of the grid's polyline, times the room at each point.
//
// It is the greedy method of Imai and Iri. The path must stay in a tube, whose floor and ceiling are the grid moved down and up.
// Going from left to right, a sleeve holds all the lines that have stayed in the tube so far. When even its steepest line passes
// under the floor, or its flattest over the ceiling, no line goes further, and that extreme line is the next link.
//
// The link leaves the tube through one wall, having last touched the other. The stretch between those two points is its window.
// It cuts the tube in two, so every path must cross it, and no path of as many links gets beyond it. So the next link may start
// anywhere on the window. Its sleeve begins with the touched wall along the window, and the point where the link left.
// The knot is where the two links meet, and is known only once the second is.
func fewestLinks(grid []point, room []float64, radius float64) []point {
	var path []point
	var previous *line
	var window [2]float64
	join := func(next line) {
		x := grid[0].x
		if previous != nil {
			x = window[0] + (next.at(window[0])-previous.at(window[0]))/(previous.slope-next.slope)
			x = min(max(x, window[0]), window[1])
			if !(x > path[len(path)-1].x) {
				return
			}
		}
		path = append(path, point{x, next.at(x)})
		previous = &next
	}
	on := func(wall float64, i int) point { return point{grid[i].x, grid[i].y + wall*radius*room[i]} }
	var s sleeve
	s.reset()
	// leave ends the current link, which passes through a wall just before point i.
	leave := func(link line, wall float64, i int) {
		join(link)
		before, p := on(wall, i-1), on(wall, i)
		inside, outside := math.Abs(link.at(before.x)-before.y), math.Abs(link.at(p.x)-p.y)
		exit := min(before.x+(p.x-before.x)*inside/(inside+outside), math.Nextafter(p.x, before.x))
		window = [2]float64{link.through.x, exit}
		first := i
		for first > 0 && grid[first-1].x >= window[0] {
			first--
		}
		s.reset()
		for k := first; k < i; k++ {
			s.add(on(-wall, k), -wall)
		}
		s.add(point{exit, link.at(exit)}, wall)
	}
	for i := range grid {
		floor, ceiling := on(floorWall, i), on(ceilingWall, i)
		if i > 0 && s.steepest.at(floor.x) < floor.y {
			leave(s.steepest, floorWall, i)
		} else if i > 0 && s.flattest.at(ceiling.x) > ceiling.y {
			leave(s.flattest, ceilingWall, i)
		}
		s.add(floor, floorWall)
		s.add(ceiling, ceilingWall)
	}
	end := grid[len(grid)-1].x
	last := line{point{end, s.steepest.at(end)/2 + s.flattest.at(end)/2}, s.steepest.slope/2 + s.flattest.slope/2}
	join(last)
	if path[len(path)-1].x < end {
		path = append(path, last.through)
	}
	return path
}

// sleeve holds the lines that pass above some floor points and below some ceiling points, added from left to right.
// Each extreme line is anchored at the last point that it touches.
type sleeve struct {
	floor, ceiling     []point // only those that an extreme line may still touch
	steepest, flattest line
}

func (s *sleeve) reset() {
	far := point{math.Inf(-1), 0}
	*s = sleeve{s.floor[:0], s.ceiling[:0], line{far, math.Inf(1)}, line{far, math.Inf(-1)}}
}

// add takes in a point of a wall. If that cuts off an extreme line, the new one is the tangent from the point to the opposite wall.
func (s *sleeve) add(p point, wall float64) {
	extreme, opposite, own := &s.steepest, &s.floor, &s.ceiling
	if wall == floorWall {
		extreme, opposite, own = &s.flattest, &s.ceiling, &s.floor
	}
	if wall*(extreme.at(p.x)-p.y) > 0 {
		slope, tangent := wall*math.Inf(1), -1
		for k, q := range *opposite {
			if q.x < p.x && wall*(p.y-q.y)/(p.x-q.x) <= wall*slope {
				slope, tangent = (p.y-q.y)/(p.x-q.x), k
			}
		}
		if tangent >= 0 {
			*extreme = line{p, slope}
			*opposite = (*opposite)[tangent:]
		}
	}
	// Only the wall's convex hull can touch a line.
	for n := len(*own); n >= 2; n-- {
		a, b := (*own)[n-2], (*own)[n-1]
		if wall*(chord(a, b).slope-chord(b, p).slope) < 0 {
			break
		}
		*own = (*own)[:n-1]
	}
	*own = append(*own, p)
}
