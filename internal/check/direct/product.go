package direct

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A product a·b is written as in Castro's normalised multiparametric disaggregation (2016).
//
// Let A and B be the two factors' sums of columns, without their offsets. Rows require that
//
//	A = start + Σ cₖ·zₖ,  B = low + width·t,
//
// where t lies in [0,1], and the zₖ are binary digits, but for a last one that is a remainder in [0,1]. Then
//
//	A·B = low·A + start·width·t + width·Σ cₖ·(zₖ·t).
//
// Each zₖ·t becomes a column pₖ, held by McCormick's rows: max(0, z+t−1) ≤ p ≤ min(z, t). The product z·t always satisfies
// them. For a binary z nothing else does, and for the remainder both sides are within ¼ of z·t.
// A whole column needs no remainder, so its product is exact.

// expansion says that a sum of columns equals start + Σ digits.
type expansion struct {
	start  interval.Interval
	digits []digit
}

type digit struct {
	column int
	weight interval.Interval
}

// expansionKey lets the products that expand one term share its digits.
type expansionKey struct {
	term   formula.ID
	digits int
}

func (w *writer) addProduct(id formula.ID, p mip.Product) (form, error) {
	factors, ok := mip.Factors(w.graph, id)
	if !ok || p.Expanded < 0 || p.Expanded > 1 || p.Digits < 0 || p.Digits > mip.MaxDigits {
		return form{}, errors.New("a product is malformed")
	}
	a, err := w.sumOf(factors[p.Expanded])
	if err != nil {
		return form{}, err
	}
	b, err := w.sumOf(factors[1-p.Expanded])
	if err != nil {
		return form{}, err
	}
	w.parts++
	key := expansionKey{factors[p.Expanded], p.Digits}
	if _, known := w.expansions[key]; !known {
		if w.expansions[key], err = w.expand(a, p.Digits); err != nil {
			return form{}, err
		}
	}
	product := w.multiply(a, w.expansions[key], b)

	// With α and β any floats, a = A + α + da and b = B + β + db, where da and db are what is left of the offsets. So
	// a·b = A·B + β·A + α·B + α·β + (A + α)·db + da·b.
	alpha, beta := a.offset.Mid(), b.offset.Mid()
	product.add(a.columns(), interval.Point(beta))
	product.add(b.columns(), interval.Point(alpha))
	fromA := a.offset.Shift(-alpha).Mul(b.span.Add(b.offset))
	fromB := b.offset.Shift(-beta).Mul(a.span.Shift(alpha))
	product.offset = product.offset.Add(interval.Point(alpha).Scale(beta)).Add(fromA).Add(fromB)
	return product, nil
}

// columns returns the form of a sum without its offset.
func (s sum) columns() form {
	f := constant(interval.Interval{})
	for _, term := range s.terms {
		f.addColumn(term.Column, interval.Point(term.Weight))
	}
	return f
}

// multiply returns the form of A·B.
func (w *writer) multiply(a sum, e expansion, b sum) form {
	width := b.span.Width()
	t := w.column(w.name("factor"), unitRange, false)
	w.equal(w.name("scale"), b.span.Lo, append(slices.Clone(b.terms), times(-width, t))...)
	product := constant(interval.Interval{})
	product.add(a.columns(), interval.Point(b.span.Lo))
	product.addColumn(t, e.start.Scale(width))
	for k, d := range e.digits {
		p := w.column(w.name("product", k), unitRange, false)
		w.atMost(w.name("off", k), 0, times(1, p), times(-1, d.column))
		w.atMost(w.name("under", k), 0, times(1, p), times(-1, t))
		w.atMost(w.name("over", k), 1, times(-1, p), times(1, d.column), times(1, t))
		weight := d.weight.Scale(width)
		product.addColumn(p, weight)
		if !w.Columns[d.column].Whole {
			product.play = product.play.Add(weight.Mul(interval.Symmetric(0.25)))
		}
	}
	return product
}

// expand writes a sum in digits. Their weights are step·(1, 2, 4, …), and the remainder's is step. Together they reach every
// value from 0 to step·2ⁿ, which is at least the width of the span.
func (w *writer) expand(a sum, count int) (expansion, error) {
	if w.wholeColumn(a) {
		return w.expandWhole(a.terms[0])
	}
	step := interval.DivUp(a.span.Width(), math.Ldexp(1, count))
	e, row := expansion{start: interval.Point(a.span.Lo)}, slices.Clone(a.terms)
	add := func(column int, weight float64) {
		e.digits = append(e.digits, digit{column, interval.Point(weight)})
		row = append(row, times(-weight, column))
	}
	for k := range count {
		add(w.column(w.name("digit", k), unitRange, true), math.Ldexp(step, count-1-k))
	}
	add(w.column(w.name("remainder"), unitRange, false), step)
	w.equal(w.name("digits"), a.span.Lo, row...)
	return e, nil
}

// expandWhole writes a whole column as its least value plus a binary number.
func (w *writer) expandWhole(term mip.Term) (expansion, error) {
	bounds, factor := w.Columns[term.Column].Bounds, interval.Point(term.Weight)
	if !(bounds.Width() < 1<<mip.MaxDigits) {
		return expansion{}, errors.New("an integer input has too many values")
	}
	e, row := expansion{start: factor.Scale(bounds.Lo)}, []mip.Term{times(1, term.Column)}
	for k := range bits.Len(uint(bounds.Width())) {
		column, place := w.column(w.name("digit", k), unitRange, true), math.Ldexp(1, k)
		e.digits = append(e.digits, digit{column, factor.Scale(place)})
		row = append(row, times(-place, column))
	}
	w.equal(w.name("digits"), bounds.Lo, row...)
	return e, nil
}
