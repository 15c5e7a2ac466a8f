package fit

import (
	"math"
	"slices"
	"sort"
)

// meshDensity spreads a mass over an interval, evenly within each cell. It says where neurons and points are needed.
type meshDensity struct {
	ends   []float64
	totals []float64 // the mass to the left of each end
}

func newMeshDensity(lo float64) meshDensity { return meshDensity{[]float64{lo}, []float64{0}} }

func (d *meshDensity) extend(end, mass float64) {
	d.ends, d.totals = append(d.ends, end), append(d.totals, d.mass()+mass)
}

func (d meshDensity) mass() float64 { return d.totals[len(d.totals)-1] }

// at returns the point that has the given share of the mass to its left.
func (d meshDensity) at(share float64) float64 {
	mass := share * d.mass()
	k := clamp(sort.SearchFloat64s(d.totals, mass), 1, len(d.ends)-1)
	return min(d.ends[k-1]+(d.ends[k]-d.ends[k-1])*(mass-d.totals[k-1])/(d.totals[k]-d.totals[k-1]), d.ends[k])
}

// divide returns the ends of n cells of equal mass.
func (d meshDensity) divide(n int) []float64 {
	ends := make([]float64, n+1)
	for k := range ends {
		ends[k] = d.at(float64(k) / float64(n))
	}
	ends[n] = d.ends[len(d.ends)-1]
	return ends
}

// finest returns the place and the width of the narrowest cell. Of equal ones it prefers those at the ends, where
// singular places tend to be. The widths come from halving, so they are equal but for rounding, or a factor of 2 apart.
func (d meshDensity) finest() (place, width float64) {
	const narrower, noWider = 0.75, 1.5
	width = inf
	for k, end := range d.ends[1:] {
		start := d.ends[k]
		if end-start < narrower*width || k == len(d.ends)-2 && end-start < noWider*width {
			place, width = end, end-start
			if k == 0 {
				place = start
			}
		}
	}
	return place, width
}

// densityFor halves the interval until a polynomial of the given degree is within the tolerance on each cell.
// A cell's mass is about the number of polynomial pieces that it needs.
func (c *Curve) densityFor(degree int, tolerance float64) meshDensity {
	const (
		mostCells, loosening = 2048, 8      // with more cells, it starts again at a looser tolerance
		leastMass            = 0.05         // so that even a flat stretch gets some points
		deepest, resolution  = 100, 0x1p-51 // halving ends at a jump, or where floats run out
	)
	var d meshDensity
	var visit func(lo, hi float64, depth int)
	visit = func(lo, hi float64, depth int) {
		if len(d.ends) > mostCells {
			return
		}
		// The margin shows a kink that lies on an end of the cell.
		middle, margin := lo+(hi-lo)/2, (hi-lo)/8
		excess := c.interpolationError(max(lo-margin, c.Lo), min(hi+margin, c.Hi), degree) / tolerance
		if c.Room != nil {
			excess /= min(c.Room(lo), c.Room(middle), c.Room(hi))
		}
		switch {
		case excess > 1 && depth < deepest && margin > resolution*math.Abs(middle):
			visit(lo, middle, depth+1)
			visit(middle, hi, depth+1)
		case excess > 0:
			d.extend(hi, max(math.Pow(min(excess, 1), 1/float64(degree+1)), leastMass))
		default:
			d.extend(hi, leastMass)
		}
	}
	for {
		d = newMeshDensity(c.Lo)
		visit(c.Lo, c.Hi, 0)
		if d.ends[len(d.ends)-1] == c.Hi {
			return d
		}
		tolerance *= loosening
	}
}

// chebyshev takes angles from 0 to π to points from 0 to 1, which crowd at the ends.
func chebyshev(angle float64) float64 { return (1 - math.Cos(angle)) / 2 }

// interpolationError returns the sampled error of interpolating F at Chebyshev points of lo:hi.
func (c *Curve) interpolationError(lo, hi float64, degree int) (worst float64) {
	// Newton's divided differences, on the interval scaled to 0:1.
	nodes, differences := make([]float64, degree+1), make([]float64, degree+1)
	for k := range nodes {
		nodes[k] = chebyshev(math.Pi * (float64(k) + 0.5) / float64(degree+1))
		differences[k] = c.F(lo + (hi-lo)*nodes[k])
	}
	for order := 1; order <= degree; order++ {
		for k := degree; k >= order; k-- {
			differences[k] = (differences[k] - differences[k-1]) / (nodes[k] - nodes[k-order])
		}
	}
	compare := func(t, value float64) {
		sum := 0.0
		for k, difference := range slices.Backward(differences) {
			sum = sum*((t-lo)/(hi-lo)-nodes[k]) + difference
		}
		worst = max(worst, math.Abs(sum-value))
	}
	for k := range degree + 2 {
		t := min(lo+(hi-lo)*chebyshev(math.Pi*float64(k)/float64(degree+1)), hi)
		compare(t, c.F(t))
	}
	for i := sort.SearchFloat64s(c.known.points, lo); i < len(c.known.points) && c.known.points[i] <= hi; i++ {
		compare(c.known.points[i], c.known.values[i])
	}
	return worst
}

// subdivide returns the ends, with each cell between them cut into equal parts.
func subdivide(ends []float64, parts int) []float64 {
	points := []float64{ends[0]}
	for k, end := range ends[1:] {
		for j := 1; j < parts; j++ {
			points = append(points, ends[k]+(end-ends[k])*float64(j)/float64(parts))
		}
		points = append(points, end)
	}
	return points
}
