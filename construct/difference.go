package construct

import (
	"math"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// difference is a central difference of σ about a point t, which gives x or x² on [−1,1] in two neurons:
//
//	x  ≈ (σ(t+hx) − σ(t−hx)) / (2h·σ′(t))
//	x² ≈ (σ(t+hx) + σ(t−hx) − 2σ(t)) / (h²·σ″(t))
type difference struct {
	activation activation.Activation
	power      int
	centre     float64
	step       float64
}

func firstDifference(a activation.Activation) difference {
	_, centre := sigma.Func(a).Expansion()
	return difference{activation: a, power: 1, centre: centre}
}

func secondDifference(a activation.Activation) difference {
	centre, _ := sigma.Func(a).Expansion()
	return difference{activation: a, power: 2, centre: centre}
}

// output returns the weights of the two neurons, and the bias.
func (d difference) output() row {
	coefficient := sigma.Func(d.activation).Series(interval.Point(d.centre), 3).C[d.power].Mid()
	c := 1 / (2 * coefficient * math.Pow(d.step, float64(d.power)))
	if d.power == 1 {
		return row{c, -c, 0}
	}
	return row{c, c, -2 * c * d.activation.Value(d.centre)}
}

func (d difference) network() (*network.Network, error) {
	return oneLayer(d.activation, d.output(), row{d.step, d.centre}, row{-d.step, d.centre})
}

// best returns the power of 2 that balances the sampled error of the difference against the rounding that it magnifies,
// and their sum.
func (d difference) best(precision network.Precision) (step, least float64) {
	const (
		roundings     = 4     // in one neuron: its sum and its activation
		leastArgument = 0.25  // about a centre of 0, the argument is as large as a usual step
		spacing       = 0.125 // of the samples: the error is smooth
	)
	rounding := roundings * arith.Of(precision).Unit()
	f := sigma.Func(d.activation)
	size := math.Abs(f.Value(d.centre)) + math.Abs(f.Slope(d.centre))*max(math.Abs(d.centre), leastArgument)
	step, least = 0.5, math.Inf(1)
	for d.step = 0.5; d.step > rounding; d.step /= 2 {
		out, worst := d.output(), 0.0
		for x := spacing; x <= 1; x += spacing {
			y := out[0]*f.Value(d.centre+d.step*x) + out[1]*f.Value(d.centre-d.step*x) + out[2]
			worst = max(worst, math.Abs(y-math.Pow(x, float64(d.power))))
		}
		worst += 2 * rounding * size * math.Abs(out[0])
		if worst < least {
			step, least = d.step, worst
		}
	}
	return step, least
}
