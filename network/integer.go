package network

import (
	"errors"
	"fmt"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
)

// Quantisation is the integer form of an Int8 or Int16 network. docs/devices.md defines its arithmetic.
// It takes and gives codes, which are signed integers of that many bits. The zero value belongs to no network.
type Quantisation quant.Sealed

// Quantisation returns the network's integer form, or the zero value if its precision is a float.
func (n *Network) Quantisation() Quantisation { return n.orEmpty().quantisation }

var errNotInteger = errors.New("the network has no integer form: compile it with the precision Int8 or Int16")

// Network returns the network that has this integer form.
func (q Quantisation) Network() (*Network, error) {
	integer := quant.Of(q)
	if integer == nil {
		return nil, errNotInteger
	}
	n, err := New(len(integer.Inputs), Float64, outline(integer))
	if err != nil {
		return nil, err
	}
	n.precision, n.quantisation = Precision(integer.Arithmetic), q
	return n, nil
}

// Inputs returns the meaning of each input's codes: a code stands for offset + scale·code.
func (q Quantisation) Inputs() (scales, offsets []float64) {
	if integer := quant.Of(q); integer != nil {
		return meanings(integer.Inputs, integer.Zero(integer.InputSpan))
	}
	return nil, nil
}

// Outputs returns the same for each output.
func (q Quantisation) Outputs() (scales, offsets []float64) {
	if integer := quant.Of(q); integer != nil {
		return meanings(integer.Outputs, integer.Zero(integer.OutputSpan()))
	}
	return nil, nil
}

func meanings(codings []quant.Coding, zero int32) (scales, offsets []float64) {
	for _, c := range codings {
		scales, offsets = append(scales, float64(c.Scale)), append(offsets, float64(c.Offset)-float64(c.Scale)*float64(zero))
	}
	return scales, offsets
}

// Eval is [Network.Eval] from codes to codes, as a device runs it. A code that is out of range saturates.
func (q Quantisation) Eval(dst, codes []int16) error {
	integer := quant.Of(q)
	if integer == nil {
		return errNotInteger
	}
	inputs, outputs := len(integer.Inputs), len(integer.Outputs)
	count, err := countPoints(len(dst), len(codes), inputs, outputs)
	runner, levels := quant.NewRunner(integer), make([]int32, inputs)
	for p := range count {
		for i, code := range codes[p*inputs:][:inputs] {
			levels[i] = integer.InputSpan.Clamp(int64(code) - int64(integer.Zero(integer.InputSpan)))
		}
		for o, level := range runner.Levels(levels) {
			dst[p*outputs+o] = int16(level + integer.Zero(integer.OutputSpan()))
		}
	}
	return err
}

// countPoints returns the number of points in a call to evaluate, given the lengths of its slices.
func countPoints(dst, points, inputs, outputs int) (int, error) {
	count := points / inputs
	if points != count*inputs {
		return 0, fmt.Errorf("points holds %d numbers, but each point needs %d: give a multiple of that", points, inputs)
	}
	if want := count * outputs; dst != want {
		return 0, fmt.Errorf("dst holds %d numbers: give it %d, which is %d for each point", dst, want, outputs)
	}
	return count, nil
}

func runInteger[T float32 | float64](integer *quant.Network, dst, points []T) {
	runner, point := quant.NewRunner(integer), make([]float32, len(integer.Inputs))
	for ; len(points) > 0; dst, points = dst[len(integer.Outputs):], points[len(point):] {
		for i := range point {
			point[i] = float32(points[i])
		}
		for o, y := range runner.Values(point) {
			dst[o] = T(y)
		}
	}
}

// outline returns the layers of an integer network in real numbers, without its rounding, and without any saturation but a ReLU's.
// They show its shape, and no proof reads them.
func outline(integer *quant.Network) []Layer {
	var layers []Layer
	units := integer.Inputs // of each value that the next layer reads
	for l, from := range integer.Layers {
		var layer Layer
		in, out := float32(1), float32(1)
		if from.Curve != nil {
			layer.Activation, in, out = activation.Activation(from.Curve.Activation), from.Curve.In, from.Curve.Out
		} else if from.Span.Lo == 0 && l < len(integer.Layers)-1 {
			layer.Activation = activation.ReLU()
		}
		var next []quant.Coding
		for _, neuron := range from.Neurons {
			gain := float64(neuron.Multiplier) * float64(in)
			row := Neuron{Bias: gain * float64(neuron.Bias)}
			for _, w := range neuron.Weights {
				value := gain * float64(w.Value) / float64(units[w.From].Scale)
				row.Weights = append(row.Weights, Weight{w.From, value})
				row.Bias -= float64(value * float64(units[w.From].Offset))
			}
			layer.Neurons, next = append(layer.Neurons, row), append(next, quant.Coding{Scale: out})
		}
		layers, units = append(layers, layer), next
	}
	if !sigma.Func(layers[len(layers)-1].Activation).IsIdentity() {
		layers = append(layers, diagonal(len(units), 1, 0, activation.Activation{}))
	}
	for o, c := range integer.Outputs {
		row, gain := &layers[len(layers)-1].Neurons[o], float64(c.Scale)/float64(units[o].Scale)
		row.Bias = float64(gain*row.Bias) + float64(c.Offset)
		for k := range row.Weights {
			row.Weights[k].Value *= gain
		}
	}
	return layers
}
