// Package taylor encloses functions by a polynomial and a remainder.
//
// A model stands for a function g on a cell. With the cell's variables scaled to ξ in [−1,1], it promises
// |g − P(ξ)| ≤ Err and g ∈ Range, wherever g is defined in the cell. The coefficients are plain floats:
// each operation adds a bound on its own rounding to Err. Since |ξ| ≤ 1, a polynomial is at most the sum of
// its coefficients' sizes, so an error in a coefficient costs no more than its size.
package taylor

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/interval"
)

const unitRoundoff = 0x1p-53

// Model is a polynomial, a remainder and a plain enclosure.
type Model struct {
	space *Space
	C     []float64 // in the order of the space's monomials
	Err   float64
	Range interval.Interval
}

// Arena makes the models of one cell, and reuses their memory for the next. It serves one goroutine.
type Arena struct {
	*Space
	blocks [][]float64
	used   int
}

// NewArena returns an arena for models in the space.
func NewArena(s *Space) *Arena { return &Arena{Space: s} }

// Reset frees every model that the arena has made.
func (a *Arena) Reset() { a.used = 0 }

func (a *Arena) zero() Model {
	if a.used == len(a.blocks) {
		a.blocks = append(a.blocks, make([]float64, a.Size()))
	}
	c := a.blocks[a.used]
	a.used++
	clear(c)
	return Model{space: a.Space, C: c}
}

// keep frees the models made since the arena had used mark blocks, but for m, which was one of them.
func (a *Arena) keep(mark int, m Model) Model {
	copy(a.blocks[mark], m.C)
	m.C, a.used = a.blocks[mark], mark+1
	return m
}

// Constant returns a model of any function whose values lie in x.
func (a *Arena) Constant(x interval.Interval) Model {
	m := a.zero()
	m.Err, m.Range = math.Inf(1), x
	if x.IsFinite() {
		m.C[0], m.Err = x.Mid(), x.Rad()
	}
	return m
}

// Variable returns the model of variable v, whose side of the cell is x.
func (a *Arena) Variable(v int, x interval.Interval) Model {
	m := a.Constant(x)
	if x.IsFinite() {
		m.C[1+v], m.Err = m.Err, 0
	}
	return m
}

// withRange sets the range from a plain enclosure and the polynomial, and drops a polynomial that has overflowed.
func (m Model) withRange(plain interval.Interval) Model {
	m.Range = plain
	if bound := m.Bound(); bound.IsFinite() {
		m.Range = plain.Intersect(bound)
		return m
	}
	clear(m.C)
	m.Err = math.Inf(1)
	if plain.IsFinite() {
		m.C[0], m.Err = plain.Mid(), plain.Rad()
	}
	return m
}

// Combine returns offset + Σ weights[k]·terms[k].
//
// Each coefficient is a sum of n products and perhaps the offset, so its rounding is at most
// (n+1)·u times the sum of their sizes, to first order; Inflate covers the rest.
func (a *Arena) Combine(offset interval.Interval, weights []interval.Interval, terms []Model) Model {
	sum := a.Constant(offset)
	plain, size := offset, math.Abs(sum.C[0])
	for k, term := range terms {
		w, norm := weights[k].Mid(), 0.0
		dst := sum.C[:len(term.C)]
		for i, c := range term.C {
			dst[i] += float64(w * c)
			norm += math.Abs(c)
		}
		size += float64(math.Abs(w) * norm)
		sum.Err += float64(weights[k].Mag()*term.Err) + float64(weights[k].Rad()*norm)
		plain = plain.Add(weights[k].Mul(term.Range))
	}
	sum.Err = interval.Inflate(sum.Err + float64(float64(len(terms)+1)*unitRoundoff*size))
	return sum.withRange(plain)
}

// norms returns the total size of the coefficients of each degree, and of all.
func (m Model) norms() (byDegree [MaxOrder + 1]float64, total float64) {
	for k := range m.space.order + 1 {
		byDegree[k] = sumOfSizes(m.C[m.space.start[k]:m.space.start[k+1]])
		total += byDegree[k]
	}
	return byDegree, total
}

func sumOfSizes(coefficients []float64) (sum float64) {
	for _, c := range coefficients {
		sum += math.Abs(c)
	}
	return sum
}

// Mul returns x·y.
func (a *Arena) Mul(x, y Model) Model { return a.multiply(x, y).withRange(x.Range.Mul(y.Range)) }

// multiply leaves the range unset. It is quickest when x has few terms.
//
// Products above the order go to the remainder whole. A monomial of degree k has at most 2ᵏ divisors, and
// k+1 in one variable, so its coefficient is a sum of that many products, with as many roundings.
func (a *Arena) multiply(x, y Model) Model {
	product := a.zero()
	for i, c := range x.C {
		if c != 0 {
			for j, target := range a.products[i] {
				product.C[target] += float64(c * y.C[j])
			}
		}
	}
	xNorms, xTotal := x.norms()
	yNorms, yTotal := y.norms()
	err := float64(x.Err*yTotal) + float64(y.Err*xTotal) + float64(x.Err*y.Err)
	for i := range a.order + 1 {
		for j := 0; j <= a.order && xNorms[i] != 0; j++ {
			share := 1.0
			if i+j <= a.order && a.variables == 1 {
				share = float64(i+j+1) * unitRoundoff
			} else if i+j <= a.order {
				share = float64(int(1)<<(i+j)) * unitRoundoff
			}
			err += float64(xNorms[i] * yNorms[j] * share)
		}
	}
	product.Err = interval.Inflate(err)
	return product
}

// shift adds a constant in place, and leaves the range unset.
func (m *Model) shift(c interval.Interval) {
	sum := c.Shift(m.C[0])
	m.C[0], m.Err = sum.Mid(), interval.AddUp(m.Err, sum.Rad())
}

// Compose returns f(x).
//
// With c in X = x.Range and δ = x − c, Taylor's theorem gives f(x) = Σₖ₍ₙ aₖδᵏ + r·δⁿ, where aₖ is the k-th
// coefficient at c and r the n-th at some point of X. Horner's rule on models takes r as an interval constant,
// or bounds the whole last term when it is above the order.
func (a *Arena) Compose(f Function, x Model) Model {
	image := f.Enclose(x.Range)
	if !x.Range.IsFinite() || x.Range.Lo == x.Range.Hi || !(x.Err < x.Range.Width()) {
		return a.Constant(image)
	}
	wide := f.Series(x.Range, a.order+2)
	centre := min(max(x.C[0], x.Range.Lo), x.Range.Hi)
	near := f.Series(interval.Point(centre), max(wide.N-1, 1))
	n := min(wide.N-1, near.N)
	if n < 1 {
		return a.Constant(image)
	}

	mark := a.used
	delta := a.zero()
	copy(delta.C, x.C)
	delta.Err = x.Err
	delta.shift(interval.Point(-centre))
	top, last := wide.C[n], interval.Interval{}
	if n > a.order {
		last = top.Mul(x.Range.Shift(-centre).PowInt(n))
		n--
		top = near.C[n]
	}
	y := a.Constant(top)
	for k := n - 1; k >= 0; k-- {
		y = a.multiply(delta, y)
		y.shift(near.C[k])
	}
	y.shift(last)
	if !(y.Err < image.Rad()) {
		a.used = mark
		return a.Constant(image)
	}
	return a.keep(mark, y).withRange(image)
}

// Within returns m with its range narrowed by another enclosure of the same function.
func (m Model) Within(plain interval.Interval) Model {
	m.Range = m.Range.Intersect(plain)
	return m
}
