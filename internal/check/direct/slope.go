package direct

import (
	"math"
	"math/bits"
	"slices"

	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// This file guesses good slopes for cell.go. Any slope gives a true bound, so no proof rests on it.

// vector has a place for each axis. Those that a grid lacks are 0.
type vector [mip.MaxAxes]float64

func (a vector) dot(b vector) float64 {
	return float64(a[0]*b[0]) + float64(a[1]*b[1]) + float64(a[2]*b[2])
}

// plus returns a + factor·b.
func (a vector) plus(factor float64, b vector) vector {
	return vector{a[0] + float64(factor*b[0]), a[1] + float64(factor*b[1]), a[2] + float64(factor*b[2])}
}

func (a vector) times(b vector) vector { return vector{a[0] * b[0], a[1] * b[1], a[2] * b[2]} }

func (a vector) cross(b vector) vector {
	return vector{a[1] * b[2], a[2] * b[0], a[0] * b[1]}.plus(-1, vector{a[2] * b[1], a[0] * b[2], a[1] * b[0]})
}

const cubeCorners = 1 << mip.MaxAxes

func cubeCorner(number int) vector {
	return vector{float64(number & 1), float64(number >> 1 & 1), float64(number >> 2)}
}

// simplex is four corners of the unit cube that lie in no plane. The affine function that rises by dₖ from the first to each
// of the others has the slope Σ dₖ·dual[k].
type simplex struct {
	first  int
	others [3]int
	dual   [3]vector
}

var simplices = cubeSimplices()

func cubeSimplices() []simplex {
	var list []simplex
	for set := range uint(1 << cubeCorners) {
		if bits.OnesCount(set) != 4 {
			continue
		}
		s, edges := simplex{first: bits.TrailingZeros(set)}, [3]vector{}
		for k := range edges {
			set &= set - 1
			s.others[k] = bits.TrailingZeros(set)
			edges[k] = cubeCorner(s.others[k]).plus(-1, cubeCorner(s.first))
		}
		if volume := edges[0].dot(edges[1].cross(edges[2])); volume != 0 {
			for k := range edges {
				s.dual[k] = vector{}.plus(1/volume, edges[(k+1)%3].cross(edges[(k+2)%3]))
			}
			list = append(list, s)
		}
	}
	return list
}

// facets holds the slopes of the upper faces of a cell's hull, with the cell scaled to the unit cube.
type facets struct {
	sign           float64
	start, inverse vector // a place u is (u − start)·inverse in the cube
	heights        [cubeCorners]float64
	slopes         []vector
}

func facetsOf(corners []corner, sign float64) *facets {
	f := &facets{sign: sign}
	for k, end := range corners[len(corners)-1].place {
		f.start[k] = corners[0].place[k].Mid()
		if width := end.Mid() - f.start[k]; width > 0 {
			f.inverse[k] = 1 / width
		}
	}
	for number := range f.heights {
		f.heights[number] = sign * (corners[number%len(corners)].value.Mid() - corners[0].value.Mid())
	}
	noise := 1e-12 * (slices.Max(f.heights[:]) - slices.Min(f.heights[:]))
	for _, s := range simplices {
		var slope vector
		for k, other := range s.others {
			slope = slope.plus(f.heights[other]-f.heights[s.first], s.dual[k])
		}
		if f.planeAt(slope, cubeCorner(s.first)) <= f.heights[s.first]+noise && !slices.Contains(f.slopes, slope) {
			f.slopes = append(f.slopes, slope)
		}
	}
	return f
}

// planeAt returns the height at a point of the lowest plane of some slope that is above every corner.
func (f *facets) planeAt(slope, point vector) float64 {
	highest := math.Inf(-1)
	for number, height := range f.heights {
		highest = max(highest, height-slope.dot(cubeCorner(number)))
	}
	return highest + slope.dot(point)
}

// slopeFor returns a slope that makes the bound on a box small. The error is greatest where facets meet. One facet's slope would
// overshoot there in proportion to the box's size, so the facets are mixed to come near the term's own gradient.
func (f *facets) slopeFor(box []interval.Interval, term taylor.Model) vector {
	const mixingRounds = 2
	var centre, radius, rise vector // the term rises so much from the centre to each face
	for k, side := range box {
		centre[k], radius[k], rise[k] = (side.Mid()-f.start[k])*f.inverse[k], side.Rad()*f.inverse[k], f.sign*term.C[1+k]
	}
	best, least := vector{}, math.Inf(1)
	try := func(slope vector) {
		miss := rise.plus(-1, slope.times(radius))
		if bound := f.planeAt(slope, centre) + math.Abs(miss[0]) + math.Abs(miss[1]) + math.Abs(miss[2]); bound < least {
			best, least = slope, bound
		}
	}
	for _, slope := range f.slopes {
		try(slope)
	}
	for range mixingRounds {
		for _, slope := range f.slopes {
			way := slope.plus(-1, best)
			step := way.times(radius)
			if share := rise.plus(-1, best.times(radius)).dot(step) / step.dot(step); share > 0 && share < 1 {
				try(best.plus(share, way))
			}
		}
	}
	return best.times(f.inverse)
}
