package short

import (
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Every integer neuron saturates, which is a bend for free. So an integer network is always designed with ReLUs. If another
// activation is asked for, each layer is then moved onto one straight piece of that, where its curve rounds nothing.

// CheckActivation reports an error if networks of a short format cannot be built with an activation.
func CheckActivation(a arith.Arithmetic, f sigma.Func) error {
	const mend = "use Options.Activation relu, or Options.Precision float32"
	switch {
	case f.Hinges() == nil:
		return fmt.Errorf("networks in %v are built only with piecewise-linear activations, and %v is not one: %s", a, f, mend)
	case a.IsInteger() && !f.IsReLU() && straightLayer(a, f) == nil:
		return fmt.Errorf("in %v an activation needs a sloping piece that reaches both the argument 0 and the value 0, "+
			"and %.60v has none: %s", a, f, mend)
	case !a.IsInteger() && !f.FitsIn(a):
		return fmt.Errorf("in float16 the corners of an activation must be float16 numbers, and those of %.60v are not: %s", f, mend)
	}
	return nil
}

// straightLayer returns a layer of one neuron whose whole span lies on a straight piece of an activation, or nil.
// One end of the span is where that piece is 0.
func straightLayer(a arith.Arithmetic, f sigma.Func) *quant.Layer {
	top, corners := int32(1)<<a.IntegerBits()-1, f.Corners()
	for k := len(corners) - 1; k > 0; k-- {
		left, right := corners[k-1], corners[k]
		slope := (right[1] - left[1]) / (right[0] - left[0])
		root := left[0] - left[1]/slope
		for levels := (top + 1) / 2; levels > 0 && slope != 0; levels /= 2 { // between the root and 0
			in, spans := math.Abs(root)/float64(levels), []quant.Span{{Lo: -levels, Hi: top - levels}, {Lo: levels - top, Hi: levels}}
			if root == 0 {
				in, spans = math.Ldexp(float64(levels), -2*a.IntegerBits()+1), []quant.Span{{Hi: top}, {Lo: -top}}
			}
			for _, span := range spans {
				curve := &quant.Curve{Activation: f, In: float32(in), Out: float32(in * math.Abs(slope)), Span: quant.Span{Hi: top}}
				if f.Enclose(interval.Point(in*rounding.Levels(span).Mid())).Hi < 0 {
					curve.Span = quant.Span{Lo: -top}
				}
				if layer := ifStraight(a, quant.Layer{Neurons: []quant.Neuron{{Multiplier: 1}}, Span: span, Curve: curve}); layer != nil {
					return layer
				}
			}
		}
	}
	return nil
}

// ifStraight returns the layer with its table, if that takes each level to a level of its own in every runtime.
func ifStraight(a arith.Arithmetic, layer quant.Layer) *quant.Layer {
	ends := rounding.Levels(layer.Span).Scale(float64(layer.Curve.In))
	for _, knot := range layer.Curve.Activation.Hinges().Knots {
		if ends.Lo < knot && knot < ends.Hi {
			return nil
		}
	}
	unit := []quant.Coding{{Scale: 1}}
	sealed, err := quant.Seal(quant.Network{Arithmetic: a, Inputs: unit, Outputs: unit, Layers: []quant.Layer{layer}})
	if err != nil {
		return nil
	}
	found := &quant.Of(sealed).Layers[0]
	if slope, _, ok := rounding.Line(a, found); !ok || slope*slope != 1 {
		return nil
	}
	return found
}

// seal returns the network of layers of ReLUs, with the activation that was asked for.
func (t *Task) seal(layers []quant.Layer, outputs []quant.Coding) (*network.Network, error) {
	if !t.Activation.IsReLU() {
		model := straightLayer(t.Arithmetic(), t.Activation)
		slope, offset, _ := model.Line()
		for l := range layers[1:] {
			layers[l].Span, layers[l].Curve = model.Span, model.Curve
			for i := range layers[l].Neurons {
				neuron := &layers[l].Neurons[i]
				neuron.Bias += int64(math.Round(float64(model.Span.Lo) / float64(neuron.Multiplier)))
			}
			// The ReLU's level is slope·(what is passed on − offset) − Lo.
			for i := range layers[l+1].Neurons {
				neuron := &layers[l+1].Neurons[i]
				for k, w := range neuron.Weights {
					neuron.Bias -= int64(w.Value) * int64(slope*offset+model.Span.Lo)
					neuron.Weights[k].Value *= slope
				}
			}
		}
	}
	sealed, err := quant.Seal(quant.Network{Arithmetic: t.Arithmetic(), Inputs: t.inputs, InputSpan: t.inputSpan, Layers: layers, Outputs: outputs})
	if err != nil {
		return nil, err
	}
	return network.Quantisation(sealed).Network()
}
