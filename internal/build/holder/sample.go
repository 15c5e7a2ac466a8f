package holder

import (
	"context"
	"math"
	"slices"
)

// Coarsest returns the first grid of at least from cells, among those that allow accepts, on which no sample of an
// output errs by more than its eps. It returns nil if there is none within the limits.
//
// The error need not fall with each added cell, so every grid is tried. Most fail at once, where the last one did.
func (t *Target) Coarsest(ctx context.Context, from int, eps []float64, allow func(cells int) bool) (*Grid, error) {
	lastFailure := make([]float64, len(t.box)) // as a share of each side
	for cells, most := from, t.MaxCells(); cells <= most; cells++ {
		if allow != nil && !allow(cells) {
			continue
		}
		g := t.Grid(cells)
		ok, err := g.sample(ctx, eps, lastFailure)
		if err != nil {
			return nil, err
		}
		if ok {
			return g, nil
		}
	}
	return nil, nil
}

// Within samples the grid, sets its Error, and reports whether that is within eps.
func (g *Grid) Within(ctx context.Context, eps []float64) (bool, error) {
	return g.sample(ctx, eps, make([]float64, len(g.target.box)))
}

// sample starts at the cell that holds lastFailure, and moves that point to the first cell that fails.
func (g *Grid) sample(ctx context.Context, eps, lastFailure []float64) (bool, error) {
	g.Error = make([]float64, len(eps))
	first, cells := 0, g.count(g.Cells)
	for _, share := range slices.Backward(lastFailure) {
		first = first*g.Cells + min(int(share*float64(g.Cells)), g.Cells-1)
	}
	for k := range cells {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		c, err := g.cell(g.digits((first+k)%cells, g.Cells), eps)
		if err != nil {
			return false, err
		}
		if at, worst := c.worst(); !(worst <= 1) {
			for j, i := range c.corner {
				lastFailure[j] = (float64(i) + at[j]) / float64(g.Cells)
			}
			return false, nil
		}
	}
	return true, nil
}

// cell evaluates the sum between the nodes around it, at points given as shares of its sides.
type cell struct {
	*Grid
	corner []int
	around [][][]float64 // by vertex, output and monomial
	eps    []float64

	x, powers, gaps []float64
}

func (g *Grid) cell(corner []int, eps []float64) (*cell, error) {
	t := g.target
	c := &cell{Grid: g, corner: corner, eps: eps,
		x: make([]float64, len(corner)), powers: make([]float64, len(t.indices)), gaps: make([]float64, t.outputs)}
	for vertex := range g.count(2) {
		number := 0
		for j, i := range slices.Backward(corner) {
			number = number*(g.Cells+1) + i + vertex>>j&1
		}
		polynomials, err := g.node(number)
		if err != nil {
			return nil, err
		}
		middles := make([][]float64, t.outputs)
		for o, polynomial := range polynomials {
			for _, coefficient := range polynomial {
				middles[o] = append(middles[o], coefficient.Mid())
			}
		}
		c.around = append(c.around, middles)
	}
	return c, nil
}

// errorAt records each output's error at a point, and returns the largest as a share of its eps.
func (c *cell) errorAt(at []float64) (worst float64) {
	t := c.target
	for m := range c.powers {
		c.powers[m] = 1
	}
	for j, i := range c.corner {
		c.x[j] = c.knot(j, i) + at[j]*(c.knot(j, i+1)-c.knot(j, i))
		slope, offset := t.centred(j)
		for m, index := range t.indices {
			for range index[j] {
				c.powers[m] *= slope*c.x[j] + offset
			}
		}
	}
	t.values(c.gaps, c.x)
	for vertex, polynomials := range c.around {
		hat := 1.0
		for j, share := range at {
			hat *= math.Abs(float64(1-vertex>>j&1) - share)
		}
		for o, polynomial := range polynomials {
			for m, coefficient := range polynomial {
				c.gaps[o] -= hat * coefficient * c.powers[m]
			}
		}
	}
	for o, gap := range c.gaps {
		c.Error[o] = max(c.Error[o], math.Abs(gap))
		worst = max(worst, math.Abs(gap)/c.eps[o])
	}
	return worst
}

// primes has one for each input that maxNodes allows.
var primes = []float64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31}

// worst scatters points over the cell, then climbs from the worst, since a cusp is too narrow to be hit.
// The points step along each axis by the root of a prime, modulo 1. The climb is a compass search: it tries a step each
// way along each axis, and halves the step when none gains.
func (c *cell) worst() (at []float64, worst float64) {
	const (
		points, overhang              = 16, 0.1 // times d², and drawn past the faces so that some land on them
		firstStep, lastStep, maxMoves = 0.125, 1e-9, 100
	)
	d := len(c.corner)
	at, point := make([]float64, d), make([]float64, d)
	try := func() bool {
		e := c.errorAt(point)
		if e <= worst {
			return false
		}
		worst = e
		copy(at, point)
		return true
	}
	for k := range points * d * d {
		for j := range point {
			_, turn := math.Modf(0.5 + float64(k)*math.Sqrt(primes[j]))
			point[j] = min(max((1+2*overhang)*turn-overhang, 0), 1)
		}
		try()
		if !(worst <= 1) {
			return at, worst
		}
	}
	step := firstStep
	for moves := 0; step > lastStep && moves < maxMoves && worst <= 1; moves++ {
		moved := false
		for k := range 2 * d {
			copy(point, at)
			point[k/2] = min(max(at[k/2]+float64(1-k%2*2)*step, 0), 1)
			moved = try() || moved
		}
		if !moved {
			step /= 2
		}
	}
	return at, worst
}
