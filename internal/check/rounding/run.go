package rounding

import (
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Run describes a network as it runs: as layers in real arithmetic, and how far each step strays from those.
type Run interface {
	Layers() []network.Layer
	// Gaps bounds, for each input, the distance of what the first layer receives from the input's true value.
	Gaps(problem *formula.Problem) []float64
	// Hidden is Neuron for neuron i of layer l, whose exact sum lies in z.
	Hidden(l, i int, sources []interval.Interval, z interval.Interval) (sum, rectified float64)
	// Activation bounds the further error of the activation of layer l, at an argument in z.
	Activation(l int, z interval.Interval) float64
	// Output bounds the error of an output's sum.
	Output(o int, sources []interval.Interval) float64
	// Deliver encloses the error of an output as it is delivered, given the formula's value and the error of the computed sum.
	Deliver(o int, value, err interval.Interval) interval.Interval
}

// floats is the Run of a network in a floating-point format.
type floats struct {
	precision network.Precision
	layers    []network.Layer
}

// Of returns the Run of a network. It is an error for an integer network with a curve that is not a straight line.
func Of(net *network.Network) (Run, error) {
	if integer := quant.Of(net.Quantisation()); integer != nil {
		return rectify(integer)
	}
	return floats{net.Precision(), net.Layers()}, nil
}

func (r floats) Layers() []network.Layer { return r.layers }

func (r floats) Gaps(problem *formula.Problem) []float64 { return Ends(problem, r.precision) }

func (r floats) Hidden(l, i int, sources []interval.Interval, z interval.Interval) (sum, rectified float64) {
	return Within(r.precision, r.layers[l].Neurons[i], sources, 0, z)
}

func (r floats) Activation(l int, z interval.Interval) float64 {
	return Activation(r.precision, sigma.Func(r.layers[l].Activation), z)
}

func (r floats) Output(o int, sources []interval.Interval) (err float64) {
	neuron := r.layers[len(r.layers)-1].Neurons[o]
	if arith.Of(r.precision) == arith.Float16 {
		err, _ = HalfSum(neuron, sources, 0)
	} else {
		err, _ = Neuron(r.precision, neuron, sources)
	}
	return err
}

func (r floats) Deliver(_ int, value, err interval.Interval) interval.Interval {
	if arith.Of(r.precision) == arith.Float16 {
		return err.Widen(storeError(value.Add(err).Mag()))
	}
	return err
}
