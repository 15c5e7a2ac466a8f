package oracle

import (
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Integers returns the outputs of an integer network at a point, with every step in real arithmetic but its roundings to a level.
// A tie goes either way.
func (r Random) Integers(n *quant.Network, x []float64) (outputs []*big.Float) {
	nearest := func(z exact, span quant.Span) float64 {
		z = larger(smaller(z, Number(float64(span.Hi))), Number(float64(span.Lo)))
		near, _ := z.Float64()
		below := math.Floor(near)
		if side := z.Cmp(Number(below + 0.5)); side > 0 || side == 0 && r.IntN(2) == 0 {
			return below + 1
		}
		return below
	}
	var levels []float64
	for i, c := range n.Inputs {
		levels = append(levels, nearest(quo(sub(Number(x[i]), Number(float64(c.Offset))), Number(float64(c.Scale))), n.InputSpan))
	}
	for _, layer := range n.Layers {
		var next []float64
		for _, neuron := range layer.Neurons {
			sum := Number(float64(neuron.Bias))
			for _, w := range neuron.Weights {
				sum = add(sum, Number(float64(w.Value)*levels[w.From]))
			}
			level := nearest(mul(sum, Number(float64(neuron.Multiplier))), layer.Span)
			if c := layer.Curve; c != nil {
				level = nearest(quo(Activation(c.Activation)(Number(level*float64(c.In))), Number(float64(c.Out))), c.Span)
			}
			next = append(next, level)
		}
		levels = next
	}
	for o, c := range n.Outputs {
		outputs = append(outputs, add(Number(levels[o]*float64(c.Scale)), Number(float64(c.Offset))))
	}
	return outputs
}

// IntegersInFloat32 runs an integer network as a runtime without integer kernels does: in float32, with a random scale for each
// layer, and with each sum in a random order.
func (r Random) IntegersInFloat32(n *quant.Network, x []float64) (outputs []*big.Float) {
	var levels []int32
	for i, c := range n.Inputs {
		levels = append(levels, n.InputSpan.Nearest(float64(float32(float32(x[i])-c.Offset)*(1/c.Scale))))
	}
	source := float32(1 + r.Float64())
	for _, layer := range n.Layers {
		result, next := float32(1+r.Float64()), []int32{}
		for _, neuron := range layer.Neurons {
			scale := float32(float64(neuron.Multiplier) * float64(result) / float64(source))
			sum := float32(float32(neuron.Bias) * float32(source*scale))
			for _, k := range r.Perm(len(neuron.Weights)) {
				w := neuron.Weights[k]
				sum += float32(float32(float32(w.Value)*scale) * float32(float32(levels[w.From])*source))
			}
			level := layer.Span.Nearest(float64(sum / result))
			if c := layer.Curve; c != nil {
				level = c.Span.Nearest(float64(float32(c.Activation.Value(float64(float32(level)*c.In))) / c.Out))
			}
			next = append(next, level)
		}
		levels, source = next, result
	}
	for o, c := range n.Outputs {
		outputs = append(outputs, Number(float64(c.Value(levels[o]))))
	}
	return outputs
}

// Halves runs a float16 network with its sums in a random order. Each value is stored or kept, at random.
// With apart, the bias is added to a sum that is already stored.
func (r Random) Halves(n *network.Network, x []float64, apart bool) []*big.Float {
	store := func(z float32) float32 { return Pick(r, z, float32(network.Float16.Round(float64(z)))) }
	var values []float32
	for _, input := range x {
		values = append(values, float32(network.Float16.Round(input)))
	}
	for _, layer := range n.Layers() {
		var next []float32
		for _, neuron := range layer.Neurons {
			var sum float32
			for _, k := range r.Perm(len(neuron.Weights)) {
				sum += float32(float32(neuron.Weights[k].Value) * values[neuron.Weights[k].From])
			}
			if apart {
				sum = float32(network.Float16.Round(float64(sum)))
			}
			sum = store(sum + float32(neuron.Bias))
			next = append(next, store(float32(sigma.Func(layer.Activation).Value(float64(sum)))))
		}
		values = next
	}
	var outputs []*big.Float
	for _, y := range values {
		if math.IsNaN(float64(y)) {
			y = float32(math.Inf(1))
		}
		outputs = append(outputs, fresh().SetFloat64(float64(y)))
	}
	return outputs
}

// Short returns the outputs of a network in a short format at a point: as its own evaluator gives them, and as other runtimes may.
func (r Random) Short(n *network.Network, x []float64) [][]*big.Float {
	narrow, results, own := make([]float32, len(x)), make([]float32, n.Outputs()), []*big.Float{}
	for i := range x {
		narrow[i] = float32(x[i])
	}
	if err := n.Eval32(results, narrow); err != nil {
		panic(err)
	}
	for _, y := range results {
		if math.IsNaN(float64(y)) {
			y = float32(math.Inf(1))
		}
		own = append(own, fresh().SetFloat64(float64(y)))
	}
	if integer := quant.Of(n.Quantisation()); integer != nil {
		return [][]*big.Float{own, r.Integers(integer, x), r.IntegersInFloat32(integer, x)}
	}
	return [][]*big.Float{own, r.Halves(n, x, false), r.Halves(n, x, false)}
}
