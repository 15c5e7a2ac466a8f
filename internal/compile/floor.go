package compile

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/proof/rounding"
)

// drowned reports whether an output's tolerance is only a few roundings of its size.
func (r *request) drowned(o int) bool { return r.Eps[o] < 16*rounding.Unit(r.Precision)*r.sizes[o] }

// drownsInRounding reports whether any tolerance is drowned, so that no fit can reach it.
func (r *request) drownsInRounding() bool {
	for o := range r.Eps {
		if r.drowned(o) {
			return true
		}
	}
	return false
}

// sampleSizes returns the largest sampled size of each output.
func sampleSizes(p *formula.Problem) []float64 {
	lo, hi := p.Ranges()
	evaluator, random := p.Evaluator(), rand.New(rand.NewPCG(1, 1))
	sizes, values, x := make([]float64, len(p.Outputs)), make([]float64, len(p.Outputs)), slices.Clone(lo)
	for range 200 {
		evaluator.Eval(values, x)
		for o, value := range values {
			if math.Abs(value) <= math.MaxFloat64 {
				sizes[o] = max(sizes[o], math.Abs(value))
			}
		}
		for i := range x {
			share := min(max(1.2*random.Float64()-0.1, 0), 1)
			x[i] = lo[i]*(1-share) + hi[i]*share
		}
	}
	return sizes
}
