package structural

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomPolynomial has up to six terms of degree 2 to the given one.
func randomPolynomial(random *rand.Rand, n, degree int) polynomial {
	p := polynomial{}
	for k := range 1 + random.IntN(6) {
		term := polynomial{"": 1}
		for range max(degree-k*random.IntN(2), 2) {
			term = term.times(variable(random.IntN(n)))
		}
		p.add(random.NormFloat64(), term)
	}
	return p
}

// distance sums the coefficients of a polynomial less its ridges.
func distance(p polynomial, ridges []ridge) (sum float64) {
	rest := polynomial{}
	rest.add(1, p)
	for _, r := range ridges {
		line := polynomial{}
		for v, w := range r.direction {
			line.add(w, variable(v))
		}
		for k, c := range r.coefficients {
			rest.add(-c, line.power(k))
		}
	}
	for _, c := range rest {
		sum += math.Abs(c)
	}
	return sum
}

func TestRidgesAddUpToThePolynomial(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 6 {
		for _, shape := range [][2]int{{2, 2}, {2, 4}, {2, 7}, {3, 3}, {3, 5}, {4, 3}} {
			p := randomPolynomial(random, shape[0], shape[1])
			if ridges := findRidges(p, shape[0], make([]bool, shape[0])); !(distance(p, ridges) < 1e-11) {
				t.Errorf("%d ridges miss %v by %g", len(ridges), p, distance(p, ridges))
			}
		}
	}
}

func TestCompletedSquaresAreAsManyAsTheRank(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 100 {
		n, form := 2+random.IntN(8), polynomial{}
		rank := 1 + random.IntN(n)
		for range rank {
			line := polynomial{}
			for v := range n {
				line.add(random.NormFloat64(), variable(v))
			}
			form.add(float64(2*random.IntN(2)-1), line.power(2))
		}
		if squares := completeSquares(form, n); len(squares) != rank || !(distance(form, squares) < 1e-10) {
			t.Errorf("%d squares for a form of rank %d miss it by %g", len(squares), rank, distance(form, squares))
		}
		if sparse := randomPolynomial(random, n, 2); !(distance(sparse, completeSquares(sparse, n)) < 1e-12) {
			t.Errorf("the squares miss %v", sparse)
		}
	}
}
