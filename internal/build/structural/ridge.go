package structural

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// ridge is Σ coefficients[k]·(direction·t)ᵏ, for k from 2 on and variables t in [−1,1]. It takes one block.
type ridge struct{ direction, coefficients []float64 }

const (
	maxRidgeVariables                = 4             // above degree 2; with more, there are too many directions to try
	tinyCoefficient, hugeCoefficient = 1e-100, 1e100 // between these, the linear algebra is safe from overflow
)

// fewestRidges writes a polynomial, less its linear part, as ridges in the way that takes the fewest blocks. It returns nil if it cannot.
// A variable is cheap if a function of it is needed anyway, so that a ridge along its axis can join that block.
func fewestRidges(p polynomial, cheap []bool) []ridge {
	if p.degree() < 2 {
		return nil
	}
	ridges := findRidges(p, len(cheap), cheap)
	if p.degree() > 2 {
		return ridges
	}
	ownBlocks := slices.DeleteFunc(slices.Clone(ridges), func(r ridge) bool { return r.isCheap(cheap) })
	if squares := completeSquares(p, len(cheap)); ridges == nil || len(squares) <= len(ownBlocks) {
		return squares
	}
	return ridges
}

func (r ridge) isCheap(cheap []bool) bool {
	axis := slices.Index(r.direction, 1)
	return axis >= 0 && cheap[axis]
}

// completeSquares writes the quadratic part of a polynomial in n variables as the fewest squares, by Lagrange's reduction.
//
// Let the form be tᵀQt, and take any u with uᵀQu ≠ 0. Taking off the square (Qu·t)²/uᵀQu leaves Q − Qu·(Qu)ᵀ/uᵀQu. That sends u
// to 0, as well as all that Q did, so its rank is one lower, and a form of rank r takes r squares. The u is an axis or the diagonal
// of two, whichever has the largest value, which keeps the squares small and sparse. Diagonals are needed where Q has none, as for x·y.
func completeSquares(p polynomial, n int) (squares []ridge) {
	const noiseShare = 1e-14 // of the form's size; what is smaller is the rounding of earlier steps
	q := mat.NewSymDense(n, nil)
	for product, c := range p {
		if len(product) == 2 {
			if product[0] != product[1] {
				c /= 2
			}
			q.SetSym(int(product[0]), int(product[1]), c)
		}
	}
	noise := noiseShare * mat.Norm(q, math.Inf(1))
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
//
// The k-th powers of enough linear forms span all products of degree k. So with a fixed list of directions, the coefficients of each
// degree solve a linear system, which has many solutions. A block's neurons grow about as the root of its curvature, so the best
// solution has the least sum of those roots, and that leaves most directions unused. It is found by iteratively reweighted least
// norms: solve for the least Σ (coefficient/scale)², set each ridge's scale to its curvature^(3/4), which makes its term of that sum
// about the root of its curvature, and repeat. The ridges whose scales have died away are dropped, and a last solution uses the rest.
func findRidges(p polynomial, n int, cheap []bool) []ridge {
	const (
		rounds, scalePower    = 24, 0.75
		cheapPrice            = 0.3        // of a ridge that joins another block, where the rest have about 1
		tieStep, tiePeriod    = 0.01, 7    // the prices differ a little, or symmetric directions would share the work for ever
		leastScale, deadScale = 1e-5, 1e-4 // as shares of the largest
	)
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
		r := ridge{direction, make([]float64, p.degree()+1)}
		price := 1 + tieStep*float64(k%tiePeriod)
		if r.isCheap(cheap) {
			price = cheapPrice
		}
		ridges, prices = append(ridges, r), append(prices, price)
	}

	system := newRidgeSystem(p, ridges)
	scales := slices.Repeat([]float64{1}, len(ridges))
	for range rounds {
		if !system.solve(ridges, scales) {
			return nil
		}
		for j, r := range ridges {
			scales[j] = math.Pow(r.curvature(), scalePower) / math.Sqrt(prices[j])
		}
		largest := slices.Max(scales) + math.SmallestNonzeroFloat64
		for j := range scales {
			scales[j] = max(scales[j]/largest, leastScale)
		}
	}
	for j, scale := range scales {
		scales[j] = 1
		if scale < deadScale {
			scales[j] = 0
		}
	}
	if !system.solve(ridges, scales) || system.residual > solverNoise {
		return nil
	}
	return slices.DeleteFunc(ridges, func(r ridge) bool { return r.curvature() == 0 })
}

// curvature bounds the second derivative of the ridge's polynomial on [−1,1].
func (r ridge) curvature() (bound float64) {
	for k, c := range r.coefficients {
		bound += float64(k*(k-1)) * math.Abs(c)
	}
	return bound
}

// As shares of the whole: a singular value or a residual below the first is rounding, and so is a coefficient below the second.
const solverNoise, coefficientNoise = 1e-13, 1e-15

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
		if !(s.size > tinyCoefficient && s.size < hugeCoefficient) || !svd.Factorize(&scaled, mat.SVDThin) || svd.Rank(solverNoise) == 0 {
			return false
		}
		svd.SolveVecTo(&solution, s.terms[k], svd.Rank(solverNoise))
		for j, r := range ridges {
			r.coefficients[k] = scales[j] * solution.AtVec(j)
			if math.Abs(r.coefficients[k]) < coefficientNoise*s.size {
				r.coefficients[k] = 0
			}
		}
		reached.MulVec(&scaled, &solution)
		reached.SubVec(&reached, s.terms[k])
		s.residual += mat.Norm(&reached, 1) / s.size
	}
	return true
}
