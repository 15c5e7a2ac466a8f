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

// gridShare is the share of the tolerance by which a function may stray from the chords of its grid.
const gridShare = 0.004

// polyline returns the one-layer block with the fewest knots, or nil.
func polyline(parts *circuit.Parts, c curve, tolerance float64) *circuit.Block {
	grid := refine(c, gridShare*tolerance)
	if grid == nil {
		return nil
	}
	reserve := 2 * gridShare * tolerance
	radius := tolerance - reserve
	path := fewestLinks(grid, radius)
	// The same number of knots may do better, which leaves more of the tolerance to other blocks.
	for low, round := 0.0, 0; round < 6 && len(path) < 200; round++ {
		if tighter := fewestLinks(grid, (low+radius)/2); len(tighter) <= len(path) {
			path, radius = tighter, (low+radius)/2
		} else {
			low = (low + radius) / 2
		}
	}
	return through(parts, path, radius+reserve, len(c.points))
}

func through(parts *circuit.Parts, path []point, err float64, points int) *circuit.Block {
	var xs, ys []float64
	for _, p := range path {
		xs, ys = append(xs, p.x), append(ys, p.y)
	}
	return &circuit.Block{Stage: parts.Polylines(xs, ys), Error: err, Cells: proofCells(len(xs), points)}
}

// proofCells is ample work for proving a block of so many knots on a function that so many points resolve.
func proofCells(knots, points int) int { return 1000 + 150*knots + 4*points }

// exact returns the block of a piecewise-linear function, given its corners.
func exact(parts *circuit.Parts, at func(float64) float64, corners []float64) *circuit.Block {
	var path []point
	size := 0.0
	for _, x := range corners {
		p := point{x, at(x)}
		if size = max(size, math.Abs(p.y)); len(path) >= 2 {
			before, last := path[len(path)-2], path[len(path)-1]
			if math.Abs(line{before, (p.y - before.y) / (p.x - before.x)}.at(last.x)-last.y) <= 0x1p-50*size {
				path = path[:len(path)-1]
			}
		}
		path = append(path, p)
	}
	b := through(parts, path, 0, len(corners))
	b.Error = 0x1p-48 * (size + b.Lipschitz()*max(-corners[0], corners[len(corners)-1]))
	return b
}

const maxGrid = 6_000_000

// refine samples a curve so densely that it strays from the chords by about the tolerance at most, or returns nil.
func refine(c curve, tolerance float64) []point {
	grid := []point{{c.points[0], c.at(c.points[0])}}
	var extend func(b point)
	extend = func(b point) {
		a := grid[len(grid)-1]
		// Two probes, since one in the middle is blind at an inflection.
		stray := 0.0
		for _, share := range [...]float64{1.0 / 3, 2.0 / 3} {
			if x := a.x + share*(b.x-a.x); a.x < x && x < b.x {
				noise := 0x1p-50 * (math.Abs(a.y) + math.Abs(x*(b.y-a.y)/(b.x-a.x)))
				stray = max(stray, 1.125*math.Abs(c.at(x)-a.y-(x-a.x)/(b.x-a.x)*(b.y-a.y))-noise)
			}
		}
		if !(stray > tolerance) || len(grid) > maxGrid {
			grid = append(grid, b)
			return
		}
		pieces := min(math.Ceil(1.05*math.Sqrt(stray/tolerance)), 16)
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

// fewestLinks returns a path with the fewest links that stays within radius of the grid's polyline.
//
// It is the greedy method of Imai and Iri. Each link goes as far as any line can. It leaves the tube through
// one wall, having last touched the other; the next link must cross it between those two points.
func fewestLinks(grid []point, radius float64) []point {
	var path []point
	var previous *line
	var window [2]float64
	join := func(next line) {
		x := grid[0].x
		if previous != nil {
			x = window[0] + (next.at(window[0])-previous.at(window[0]))/(previous.slope-next.slope)
			if x = min(max(x, window[0]), window[1]); !(x > path[len(path)-1].x) {
				return
			}
		}
		path, previous = append(path, point{x, next.at(x)}), &next
	}
	var s sleeve
	s.reset()
	for i := 0; i < len(grid); i++ {
		p := grid[i]
		side := 0.0 // the wall that no line can stay clear of: −1 for the floor, 1 for the ceiling
		if i > 0 && s.steepest.at(p.x) < p.y-radius {
			side = -1
		} else if i > 0 && s.flattest.at(p.x) > p.y+radius {
			side = 1
		}
		if side != 0 {
			link := s.steepest
			if side > 0 {
				link = s.flattest
			}
			join(link)
			before := grid[i-1]
			inside, outside := math.Abs(link.at(before.x)-before.y-side*radius), math.Abs(link.at(p.x)-p.y-side*radius)
			x := min(before.x+(p.x-before.x)*inside/(inside+outside), math.Nextafter(p.x, before.x))
			window = [2]float64{link.through.x, x}
			s.reset()
			for j := i - 1; j >= 0 && grid[j].x >= window[0]; j-- {
				if j == 0 || grid[j-1].x < window[0] {
					for _, q := range grid[j:i] {
						s.add(point{q.x, q.y - side*radius}, -side)
					}
				}
			}
			s.add(point{x, link.at(x)}, side)
		}
		s.add(point{p.x, p.y - radius}, -1)
		s.add(point{p.x, p.y + radius}, 1)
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

func (s *sleeve) add(p point, side float64) {
	extreme, opposite, own := &s.steepest, &s.floor, &s.ceiling
	if side < 0 {
		extreme, opposite, own = &s.flattest, &s.ceiling, &s.floor
	}
	if side*(extreme.at(p.x)-p.y) > 0 {
		slope, tangent := side*math.Inf(1), -1
		for k, q := range *opposite {
			if q.x < p.x && side*(p.y-q.y)/(p.x-q.x) <= side*slope {
				slope, tangent = (p.y-q.y)/(p.x-q.x), k
			}
		}
		if tangent >= 0 {
			*extreme, *opposite = line{p, slope}, (*opposite)[tangent:]
		}
	}
	// Only the wall's convex hull can touch a line.
	for n := len(*own); n >= 2; n-- {
		a, b := (*own)[n-2], (*own)[n-1]
		if side*((b.y-a.y)/(b.x-a.x)-(p.y-b.y)/(p.x-b.x)) < 0 {
			break
		}
		*own = (*own)[:n-1]
	}
	*own = append(*own, p)
}
