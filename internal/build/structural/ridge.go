package structural

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// ridge is Σ coefficients[k]·(direction·t)ᵏ, for k from 2 on and variables t in [−1,1]. It takes one block.
type ridge struct{ direction, coefficients []float64 }

// completeSquares writes the quadratic part of a polynomial in n variables as the fewest squares.
// For the form Q and any u with uᵀQu ≠ 0, taking off (Qu·t)²/uᵀQu lowers the rank by one. The u is
// an axis or the diagonal of two, whichever has the largest value, which keeps the squares small and sparse.
func completeSquares(p polynomial, n int) (squares []ridge) {
	q := mat.NewSymDense(n, nil)
	for product, c := range p {
		if len(product) == 2 {
			if product[0] != product[1] {
				c /= 2
			}
			q.SetSym(int(product[0]), int(product[1]), c)
		}
	}
	noise := 1e-14 * mat.Norm(q, math.Inf(1))
	for range n {
		u, merit := mat.NewVecDense(n, nil), noise
		for i := range n {
			for j := range i + 1 {
				for _, sign := range []float64{1, -1} {
					// For j = i the value is 4·Qᵢᵢ, so an axis is preferred unless a diagonal is much better.
					if value := math.Abs(q.At(i, i) + 2*sign*q.At(i, j) + q.At(j, j)); value > merit {
						u.Zero()
						u.SetVec(j, sign)
						u.SetVec(i, 1)
						merit = value
					}
				}
			}
		}
		if merit == noise {
			break
		}
		var v mat.VecDense
		v.MulVec(q, u)
		pivot, length := mat.Dot(&v, u), mat.Norm(&v, 1)
		q.SymRankOne(q, -1/pivot, &v)
		direction := make([]float64, n)
		for i := range direction {
			if math.Abs(v.AtVec(i)) > noise {
				direction[i] = v.AtVec(i) / length
			}
		}
		squares = append(squares, ridge{direction, []float64{0, 0, length * length / pivot}})
	}
	return squares
}

// directions lists the whole vectors with entries up to the given size, one for each line, scaled so that direction·t lies in [−1,1].
func directions(n, size int) (all [][]float64) {
	side := 2*size + 1
	count := int(math.Pow(float64(side), float64(n)) + 0.5)
	for code := count/2 + 1; code < count; code++ {
		direction, length := make([]float64, n), 0.0
		for i, rest := 0, code; i < n; i, rest = i+1, rest/side {
			direction[i] = float64(rest%side - size)
			length += math.Abs(direction[i])
		}
		for i := range direction {
			direction[i] /= length
		}
		if !slices.ContainsFunc(all, func(other []float64) bool { return slices.Equal(other, direction) }) {
			all = append(all, direction)
		}
	}
	return all
}

// findRidges writes a polynomial in n variables, less its linear part, as few ridges. It returns nil if it cannot.
// A ridge along a cheap axis joins a block that is needed anyway.
func findRidges(p polynomial, n int, cheap []bool) []ridge {
	// The powers of these directions span all polynomials of the degree, or nearly all.
	size := 0
	switch degree := p.degree(); {
	case n <= 4 && degree <= 3 || n == 4 && degree == 4:
		size = 1
	case n <= 3 && degree <= 6:
		size = 2
	case n == 2 && degree <= 10:
		size = 3
	default:
		return nil
	}
	var ridges []ridge
	var prices []float64
	for k, direction := range directions(n, size) {
		price := 1 + 0.01*float64(k%7) // to break ties
		if axis := slices.Index(direction, 1); axis >= 0 && cheap[axis] {
			price = 0.3
		}
		ridges, prices = append(ridges, ridge{direction, make([]float64, p.degree()+1)}), append(prices, price)
	}

	// A block's neurons grow about as the root of its curvature. Reweighted least norms minimise the sum of those roots.
	system, scales := newRidgeSystem(p, ridges), slices.Repeat([]float64{1}, len(ridges))
	for range 24 {
		if !system.solve(ridges, scales) {
			return nil
		}
		for j, r := range ridges {
			scales[j] = math.Pow(r.curvature(), 0.75) / math.Sqrt(prices[j])
		}
		largest := slices.Max(scales) + math.SmallestNonzeroFloat64
		for j := range scales {
			scales[j] = max(scales[j]/largest, 1e-5)
		}
	}
	for j, scale := range scales {
		if scales[j] = 1; scale < 1e-4 {
			scales[j] = 0
		}
	}
	if !system.solve(ridges, scales) || system.residual > 1e-13 {
		return nil
	}
	return slices.DeleteFunc(ridges, func(r ridge) bool { return r.curvature() == 0 })
}

func (r ridge) curvature() (bound float64) {
	for k, c := range r.coefficients {
		bound += float64(k*(k-1)) * math.Abs(c)
	}
	return bound
}

// ridgeSystem says, for each degree, that the ridges' powers add up to the polynomial's terms.
type ridgeSystem struct {
	powers   []*mat.Dense // by degree: a row for each product, a column for each ridge
	terms    []*mat.VecDense
	size     float64
	residual float64 // of the last solution, as a share of the size
}

func newRidgeSystem(p polynomial, ridges []ridge) *ridgeSystem {
	s := &ridgeSystem{powers: make([]*mat.Dense, p.degree()+1), terms: make([]*mat.VecDense, p.degree()+1)}
	all, lines := polynomial{}, make([]polynomial, len(ridges))
	for j, r := range ridges {
		lines[j] = polynomial{}
		for v, w := range r.direction {
			lines[j].add(w, variable(v))
			all[single(v)] = 1
		}
	}
	powers := slices.Clone(lines)
	for k := 2; k <= p.degree(); k++ {
		products := all.power(k).products()
		s.powers[k], s.terms[k] = mat.NewDense(len(products), len(ridges), nil), mat.NewVecDense(len(products), nil)
		for j := range ridges {
			powers[j] = powers[j].times(lines[j])
			for i, product := range products {
				s.powers[k].Set(i, j, powers[j][product])
				s.terms[k].SetVec(i, p[product])
			}
		}
		s.size += mat.Norm(s.terms[k], 1)
	}
	return s
}

// solve sets the coefficients to the solution that is least once each ridge's are divided by its scale.
func (s *ridgeSystem) solve(ridges []ridge, scales []float64) bool {
	s.residual = 0
	for k := 2; k < len(s.powers); k++ {
		var scaled mat.Dense
		var svd mat.SVD
		var solution, reached mat.VecDense
		scaled.Mul(s.powers[k], mat.NewDiagDense(len(scales), scales))
		if !(s.size > 1e-100 && s.size < 1e100) || !svd.Factorize(&scaled, mat.SVDThin) || svd.Rank(1e-13) == 0 {
			return false
		}
		svd.SolveVecTo(&solution, s.terms[k], svd.Rank(1e-13))
		for j, r := range ridges {
			if r.coefficients[k] = scales[j] * solution.AtVec(j); math.Abs(r.coefficients[k]) < 1e-15*s.size {
				r.coefficients[k] = 0
			}
		}
		reached.MulVec(&scaled, &solution)
		reached.SubVec(&reached, s.terms[k])
		s.residual += mat.Norm(&reached, 1) / s.size
	}
	return true
}
