package fit

import (
	"math"
	"slices"
	"sort"
)

// ruler spreads a mass over an interval, evenly within each cell. It says where neurons and points are needed.
type ruler struct {
	ends   []float64
	totals []float64 // the mass to the left of each end
}

func newRuler(lo float64) ruler { return ruler{[]float64{lo}, []float64{0}} }

func (r *ruler) extend(end, mass float64) {
	r.ends, r.totals = append(r.ends, end), append(r.totals, r.mass()+mass)
}

func (r ruler) mass() float64 { return r.totals[len(r.totals)-1] }

// at returns the point that has the given share of the mass to its left.
func (r ruler) at(share float64) float64 {
	mass := share * r.mass()
	k := min(max(sort.SearchFloat64s(r.totals, mass), 1), len(r.ends)-1)
	return min(r.ends[k-1]+(r.ends[k]-r.ends[k-1])*(mass-r.totals[k-1])/(r.totals[k]-r.totals[k-1]), r.ends[k])
}

// divide returns the ends of n cells of equal mass.
func (r ruler) divide(n int) []float64 {
	ends := make([]float64, n+1)
	for k := range ends {
		ends[k] = r.at(float64(k) / float64(n))
	}
	ends[n] = r.ends[len(r.ends)-1]
	return ends
}

// finest returns the place and the width of the narrowest cell.
func (r ruler) finest() (place, width float64) {
	width = math.Inf(1)
	for k, end := range r.ends[1:] {
		if start := r.ends[k]; end-start < 0.75*width || k == len(r.ends)-2 && end-start < 1.5*width {
			if place, width = end, end-start; k == 0 {
				place = start
			}
		}
	}
	return place, width
}

// survey halves the interval until a polynomial of the given degree is within the tolerance on each cell.
// A cell's mass is about the number of polynomial pieces that it needs.
func (c *Curve) survey(degree int, tolerance float64) ruler {
	const mostCells, leastMass, deepest = 2048, 0.05, 100
	for ; ; tolerance *= 8 {
		r := newRuler(c.Lo)
		var visit func(lo, hi float64, depth int)
		visit = func(lo, hi float64, depth int) {
			if len(r.ends) > mostCells {
				return
			}
			// The margin shows a kink that lies on an end of the cell.
			middle, margin := lo+(hi-lo)/2, (hi-lo)/8
			misfit := c.misfit(max(lo-margin, c.Lo), min(hi+margin, c.Hi), degree) / tolerance
			if misfit > 1 && depth < deepest && margin > 0x1p-51*math.Abs(middle) {
				visit(lo, middle, depth+1)
				visit(middle, hi, depth+1)
			} else if misfit > 0 {
				r.extend(hi, max(math.Pow(min(misfit, 1), 1/float64(degree+1)), leastMass))
			} else {
				r.extend(hi, leastMass)
			}
		}
		if visit(c.Lo, c.Hi, 0); r.ends[len(r.ends)-1] == c.Hi {
			return r
		}
	}
}

// misfit returns the sampled error of interpolating F at Chebyshev points of lo:hi.
func (c *Curve) misfit(lo, hi float64, degree int) (worst float64) {
	// Newton's divided differences, on the interval scaled to 0:1.
	nodes, differences := make([]float64, degree+1), make([]float64, degree+1)
	for k := range nodes {
		nodes[k] = (1 - math.Cos(math.Pi*(float64(k)+0.5)/float64(degree+1))) / 2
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
		t := min(lo+(hi-lo)*(1-math.Cos(math.Pi*float64(k)/float64(degree+1)))/2, hi)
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
