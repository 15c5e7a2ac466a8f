package network

import (
	"fmt"

	"github.com/epsnet/epsnet/internal/kernel"
	"github.com/epsnet/epsnet/internal/sigma"
)

// Eval evaluates the network in float64 at any number of points. Both slices are row-major.
func (n *Network) Eval(dst, points []float64) error { return eval(n, dst, points, sigma.Func.Apply) }

// Eval32 is Eval in float32.
func (n *Network) Eval32(dst, points []float32) error {
	return eval(n, dst, points, sigma.Func.Apply32)
}

func eval[T kernel.Float](n *Network, dst, points []T, apply func(sigma.Func, []T)) error {
	count := len(points) / n.inputs
	if len(points) != count*n.inputs || len(dst) != count*n.Outputs() {
		return fmt.Errorf("%d inputs and %d outputs do not fit slices of %d and %d numbers", n.inputs, n.Outputs(), len(points), len(dst))
	}
	var x, y []T
	for p := range count {
		x = append(x[:0], points[p*n.inputs:][:n.inputs]...)
		for _, layer := range n.layers {
			y = y[:0]
			for _, neuron := range layer.Neurons {
				sum := T(neuron.Bias)
				for _, w := range neuron.Weights {
					sum += T(w.Value) * x[w.From]
				}
				y = append(y, sum)
			}
			apply(sigma.Func(layer.Activation), y)
			x, y = y, x
		}
		copy(dst[p*len(x):], x)
	}
	return nil
}
