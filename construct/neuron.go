package construct

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/limit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Neuron is the network x ↦ UniversalActivation(x + Bias), which on [0,1] is a polynomial.
type Neuron struct {
	Bias         *big.Int
	Coefficients []*big.Rat // lowest degree first
	Bound        float64    // proved: its distance from the formula on [0,1] is at most this
}

// Eval returns the network's value, exactly. It is nil if x or the bias is.
func (n *Neuron) Eval(x *big.Rat) *big.Rat {
	if n == nil || n.Bias == nil || x == nil {
		return nil
	}
	return UniversalActivation(new(big.Rat).Add(x, new(big.Rat).SetInt(n.Bias)))
}

const maxNeuronDegree = 200

// ErrDegree reports that [OneNeuron] found no polynomial of the degrees that it tries.
var ErrDegree = errors.New("no polynomial of degree up to 200 was proved within eps: raise eps")

// OneNeuron is Theorem 1.9: a network of one neuron that is within eps of a formula in x on [0,1].
// All the work is in the bias, which is far too long for a float.
func OneNeuron(ctx context.Context, text string, eps float64) (*Neuron, error) {
	p, err := formula.Parse(text, "x=0:1")
	switch {
	case ctx == nil:
		return nil, errors.New("the context is nil: pass context.Background()")
	case err != nil:
		return nil, err
	case len(p.Outputs) != 1:
		return nil, fmt.Errorf("the formula has %d outputs: one neuron gives one", len(p.Outputs))
	case !(eps > 0 && eps <= math.MaxFloat64):
		return nil, fmt.Errorf("eps is %v: give a positive number", eps)
	}
	p, err = limit.Take(ctx, p)
	if err != nil {
		return nil, err
	}
	for degree := 0; degree <= maxNeuronDegree; degree += 1 + degree/12 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		series := interpolate(p.Evaluator(), degree, eps)
		if series == nil {
			continue
		}
		g := p.Graph.Clone()
		gap := []enclose.Term{{ID: chebyshevSum(g, series), Weight: interval.One}, {ID: p.Outputs[0], Weight: interval.Point(-1)}}
		within := interval.Symmetric(eps)
		goal := enclose.Goal{Within: &within, Tolerance: 0.1, MaxCells: 3000} // a higher degree is cheaper than a longer proof
		found, err := enclose.Range(ctx, g, gap, []enclose.Variable{{Range: interval.Interval{Hi: 1}}}, goal)
		if err != nil {
			return nil, err
		}
		if within.Encloses(found.Enclosure) {
			coefficients := monomials(series)
			return &Neuron{new(big.Int).Lsh(encode(coefficients), 1), coefficients, found.Enclosure.Mag()}, nil
		}
	}
	return nil, ErrDegree
}

// interpolate returns the Chebyshev series in 2x−1 that meets f at the Chebyshev points, with its coefficients
// rounded to few bits. It returns nil if a sample shows that the series is not within eps.
func interpolate(f *formula.Evaluator, degree int, eps float64) []float64 {
	const samplesPerTerm, aim = 8, 0.95 // the rest of eps is left for the proof
	series, n := make([]float64, degree+1), float64(degree+1)
	for j := range series {
		angle := math.Pi * (float64(j) + 0.5) / n
		y := f.First((1 + math.Cos(angle)) / 2)
		for k := range series {
			series[k] += float64(min(k+1, 2)) * y * math.Cos(float64(k)*angle) / n
		}
	}
	unit := power2(math.Ilogb(eps / (4 * n))) // rounding all the coefficients then costs at most eps/8
	for k := range series {
		series[k] = math.Round(series[k]/unit) * unit
	}
	for len(series) > 1 && series[len(series)-1] == 0 {
		series = series[:len(series)-1]
	}
	for j := 0.0; j <= samplesPerTerm*n; j++ {
		angle := math.Pi * j / (samplesPerTerm * n)
		gap := f.First((1 + math.Cos(angle)) / 2)
		for k, c := range series {
			gap -= c * math.Cos(float64(k)*angle)
		}
		if !(math.Abs(gap) <= aim*eps) {
			return nil
		}
	}
	return series
}

// chebyshevSum uses T(j+k) = 2·T(j)·T(k) − T(k−j) with j near k, where the usual recurrence would widen an enclosure at every step.
func chebyshevSum(g *formula.Graph, series []float64) formula.ID {
	t := []formula.ID{g.Integer(1), g.Sum(-1, []float64{2}, []formula.ID{0})}
	for k := 2; k < len(series); k++ {
		t = append(t, g.Sum(0, []float64{2, -1}, []formula.ID{g.Apply(formula.Mul, t[k/2], t[k-k/2]), t[k%2]}))
	}
	return g.Sum(0, series, t[:len(series)])
}

// monomials spells a Chebyshev series in 2x−1 in powers of x, exactly.
// The coefficient of xʲ in T(k) is (−1)ᵏ for j = 0, and each next one is −2(k²−j²)/((j+1)(2j+1)) times the last.
func monomials(series []float64) []*big.Rat {
	sums := make([]*big.Rat, len(series))
	for k, c := range series {
		sums[k] = new(big.Rat)
		term := new(big.Rat).SetFloat64(c * float64(1-2*(k%2)))
		for j := 0; j <= k; j++ {
			sums[j].Add(sums[j], term)
			term.Mul(term, big.NewRat(int64(-2*(k*k-j*j)), int64((j+1)*(2*j+1))))
		}
	}
	return sums
}
