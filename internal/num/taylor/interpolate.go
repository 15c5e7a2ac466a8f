package taylor

import (
	"math"
	"sync"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// This file composes with a function's interpolant at Chebyshev points. For degree n its remainder is 2ⁿ times
// smaller than Taylor's, which counts in a network: the neurons' polynomials cancel, but their remainders add up.
//
// If q interpolates t ↦ f(c + r·t) at t₀ … tₙ, then on [−1,1] the two differ by f⁽ⁿ⁺¹⁾(z)/(n+1)! · rⁿ⁺¹ · ω(t),
// where z is within r of c and ω(t) = Π(t − tⱼ).

// grid holds n+1 floats near the Chebyshev points.
type grid struct {
	nodes    []float64
	lagrange [][]interval.Interval // the coefficients of the polynomial that is 1 at node j and 0 at the others
	omega    float64               // at least |ω| on [−1,1]
}

var grids = sync.OnceValue(func() (all [MaxOrder + 1]grid) {
	for n := 1; n <= MaxOrder; n++ {
		all[n] = newGrid(n)
	}
	return all
})

func newGrid(n int) grid {
	var g grid
	for j := range n + 1 {
		g.nodes = append(g.nodes, interval.Pi.Scale(float64(2*j+1)).Over(2*n+2).Cos().Mid())
	}
	t, omega := Variable(interval.Interval{}, n+2), Constant(interval.One, n+2)
	for j, node := range g.nodes {
		basis := Constant(interval.One, n+2)
		for k, other := range g.nodes {
			if k != j {
				basis = basis.Mul(t.Shift(-other)).Scale(interval.Point(node).Shift(-other).Recip())
			}
		}
		g.lagrange, omega = append(g.lagrange, basis.C[:n+1]), omega.Mul(t.Shift(-node))
	}
	// ω is Tₙ₊₁/2ⁿ, which is at most 2⁻ⁿ in size, but for the rounding of the nodes.
	previous, chebyshev := Constant(interval.One, n+2), t
	for range n {
		previous, chebyshev = chebyshev, chebyshev.Mul(t).Scale(interval.Point(2)).Add(previous.Scale(interval.Point(-1)))
	}
	g.omega = math.Ldexp(1, -n)
	for _, c := range omega.Add(chebyshev.Scale(interval.Point(-g.omega))).C {
		g.omega = interval.AddUp(g.omega, c.Mag())
	}
	return g
}

// Table is a function on all reals, with bounds on one of its Taylor coefficients over narrow strips, where
// intervals lose little. The strips are filled as they are needed. It serves one goroutine.
type Table struct {
	f       Function
	order   int
	perUnit float64   // a power of two, so that scaling by it is exact
	strips  []float64 // 0 until known
}

const (
	tableReach               = 24      // the strips cover arguments up to this size, which few neurons pass
	narrowStrips, wideStrips = 64, 8   // in a unit
	stripOverlap             = 0x1p-30 // so that a kink between two strips is inside both
	interpolantRounding      = 0x1p-42 // about the most that rounding costs an interpolant, as a share of the function's size
)

// NewTable returns a table of f for the arena's order.
func (a *Arena) NewTable(f Function) *Table {
	perUnit := narrowStrips
	if a.variables == 1 {
		perUnit = wideStrips // with so few cells, filling narrow strips would be most of the work
	}
	return &Table{f, a.order, float64(perUnit), make([]float64, 2*tableReach*perUnit)}
}

// coefficient bounds |f⁽ⁿ⁺¹⁾|/(n+1)! on x, for the order n. It is +Inf if f may not be that smooth.
func (t *Table) coefficient(x interval.Interval) float64 {
	direct := func(x interval.Interval) float64 {
		if s := t.f.Series(x, t.order+2); s.N == t.order+2 {
			return interval.Inflate(s.C[t.order+1].Mag())
		}
		return math.Inf(1)
	}
	if !(x.Mag() < tableReach) || x.Width() < 1.0/narrowStrips {
		return direct(x)
	}
	var most float64
	for k := int(math.Floor(x.Lo * t.perUnit)); float64(k) <= x.Hi*t.perUnit; k++ {
		strip := &t.strips[k+len(t.strips)/2]
		if *strip == 0 {
			*strip = direct(interval.Interval{Lo: float64(k), Hi: float64(k + 1)}.Scale(1 / t.perUnit).Widen(stripOverlap))
		}
		most = max(most, *strip)
	}
	return most
}

// interpolant returns p and err with |f(centre + radius·t) − Σ p[k]·tᵏ| ≤ err on [−1,1]. It returns false if
// Taylor's form is the better: where f is not smooth, or where rounding would outweigh the remainder.
func (t *Table) interpolant(centre, radius, size float64) (p [MaxOrder + 1]float64, err float64, ok bool) {
	g := grids()[t.order]
	err = interval.MulUp(t.coefficient(interval.Point(centre).Widen(radius)), interval.Point(radius).PowInt(t.order+1).Hi)
	if !(err > interpolantRounding*size && err <= math.MaxFloat64) {
		return p, 0, false
	}
	// Each coefficient is a sum of n+1 products of midpoints. The radii and that sum's rounding go to err.
	err = float64(err * g.omega)
	for j, node := range g.nodes {
		y := t.f.Enclose(interval.Point(radius).Scale(node).Shift(centre))
		mid, rad := y.Mid(), y.Rad()
		for k, l := range g.lagrange[j] {
			term := float64(l.Lo * mid)
			p[k] += term
			err += float64(l.Mag()*rad) + float64((l.Hi-l.Lo)*math.Abs(mid)) + float64(float64(t.order+1)*unitRoundoff*math.Abs(term))
		}
	}
	return p, interval.Inflate(err), true
}

// Lift returns a model of a lower order in the same variables as one of this arena.
func (a *Arena) Lift(x Model) Model {
	if x.space == a.Space {
		return x
	}
	m := a.zero()
	copy(m.C, x.C)
	m.Err, m.Range = x.Err, x.Range
	return m
}

// Interpolate returns f(x) for the table's function. It is quickest if x is a model of order 1 in the same variables.
func (a *Arena) Interpolate(t *Table, x Model) Model {
	image, linear := t.f.Enclose(x.Range), x.space.order == 1
	centre, radius := x.Range.Mid(), x.Range.Rad()
	if linear {
		centre, radius = x.C[0], interval.Inflate(sumOfSizes(x.C[1:])+x.Err)
	}
	if !(x.Err < x.Range.Width() && radius <= math.MaxFloat64) {
		return a.Constant(image)
	}
	p, err, ok := t.interpolant(centre, radius, image.Mag())
	if !ok {
		return a.Compose(t.f, a.Lift(x))
	}
	mark := a.used
	var y Model
	if linear {
		y = a.ridge(p[:a.order+1], x, radius)
	} else {
		scale := interval.Point(radius).Recip()
		scaled := a.Combine(scale.Scale(-centre), []interval.Interval{scale}, []Model{a.Lift(x)})
		y = a.Constant(interval.Point(p[a.order]))
		for k := a.order - 1; k >= 0; k-- {
			y = a.multiply(scaled, y)
			y.shift(interval.Point(p[k]))
		}
	}
	y.Err = interval.AddUp(y.Err, err)
	if !(y.Err < image.Rad()) {
		a.used = mark
		return a.Constant(image)
	}
	return a.keep(mark, y).withRange(image)
}

// ridge returns p(t) for t = (x − x.C[0])/radius, where x is linear and radius exceeds its spread by Inflate's margin.
// It leaves the range unset.
//
// With sᵥ the rounded slopes of t, Σ|sᵥ| ≤ 1, and t is within Err/radius + u of Σ sᵥξᵥ. On [−1,1], |p′| ≤ Σ k·|pₖ|.
// The multinomial theorem gives each coefficient of degree k in at most k+1 roundings, and their sizes total at most |pₖ|.
func (a *Arena) ridge(p []float64, x Model, radius float64) Model {
	y := a.zero()
	y.C[0] = 1
	for v := range a.variables {
		y.C[1+v] = x.C[1+v] / radius
	}
	for i := 1 + a.variables; i < len(y.C); i++ {
		y.C[i] = float64(y.C[a.halves[i][0]] * y.C[a.halves[i][1]])
	}
	y.C[0] = p[0]
	offBy := x.Err/radius + 2*unitRoundoff
	for k := 1; k <= a.order; k++ {
		for i := a.start[k]; i < a.start[k+1]; i++ {
			y.C[i] = float64(float64(y.C[i]*a.multinomials[i]) * p[k])
		}
		// A spare u in each part covers any underflow that pₖ multiplies up.
		y.Err += float64(math.Abs(p[k]) * (float64(float64(k)*offBy) + float64(float64(k+2)*unitRoundoff)))
	}
	y.Err = interval.Inflate(y.Err)
	return y
}
