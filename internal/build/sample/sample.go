// Package sample estimates a network's error from points. It proves nothing.
package sample

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/network"
)

const (
	scattered, faceShare = 2048, 0.05 // random points, of which about this share lands on each face
	graded, grading      = 256, 0.9   // points whose distance from the corner or the middle falls by this factor
	rounds, perRound     = 24, 32     // of closing in on the worst, each within half the distance of the last
)

// Error returns the largest error that it finds in any output, with the network run in its own precision.
//
// It scatters points over the box, with some on its faces and some ever nearer to its middle and its lowest
// corner, where kinks and singular ends tend to be. Then it closes in on the worst.
func Error(p *formula.Problem, net *network.Network) float64 {
	lo, hi := enclose.Sides(p)
	projector := enclose.NewProjector(p)
	if projector != nil && projector.Anchor() == nil { // no point of the domain is known
		return 0
	}
	random := rand.New(rand.NewPCG(1, 1))
	f, want := p.Evaluator(), make([]float64, net.Outputs())
	worst, at := 0.0, make([]float64, len(lo)) // as a share of each side
	try := func(count int, share func(k, axis int) float64) {
		var shares, points []float64
		for k := range count {
			for j := range lo {
				s := min(max(share(k, j), 0), 1)
				shares = append(shares, s)
				points = append(points, net.Precision().Round(min(lo[j]+s*(hi[j]-lo[j]), hi[j])))
			}
			projector.Pull(points[k*len(lo):])
		}
		values := make([]float64, count*len(want))
		_ = Run(net, values, points) // the lengths match, so it cannot fail
		for k, y := range values {
			first := k / len(want) * len(lo)
			if k%len(want) == 0 {
				f.Eval(want, points[first:][:len(lo)])
			}
			if gap := math.Abs(y - want[k%len(want)]); !(gap <= worst) {
				worst, at = min(gap, math.MaxFloat64), shares[first:][:len(lo)]
				if math.IsNaN(gap) {
					worst = math.MaxFloat64
				}
			}
		}
	}
	try(scattered, func(int, int) float64 { return (1+2*faceShare)*random.Float64() - faceShare })
	try(graded, func(k, _ int) float64 { return float64(k%2)/2 + math.Pow(grading, float64(k))/2 })
	for round := range rounds {
		centre := slices.Clone(at)
		try(perRound, func(_, j int) float64 { return centre[j] + math.Ldexp(random.Float64()-0.5, -round-2) })
	}
	return worst
}

// Run evaluates a network in its own precision, on points and values held as float64.
func Run(net *network.Network, values, points []float64) error {
	if !arith.Of(net.Precision()).Narrow() {
		return net.Eval(values, points)
	}
	narrow, results := make([]float32, len(points)), make([]float32, len(values))
	for k, x := range points {
		narrow[k] = float32(x)
	}
	err := net.Eval32(results, narrow)
	for k, y := range results {
		values[k] = float64(y)
	}
	return err
}
