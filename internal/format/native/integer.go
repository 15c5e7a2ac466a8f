package native

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// This file holds the fields that only an integer network has.

type span struct {
	Lo int32 `json:"lo"`
	Hi int32 `json:"hi"`
}

// coding gives the meaning of the inputs' and outputs' levels.
type coding struct {
	Levels  span      `json:"levels"` // of the inputs
	Inputs  []meaning `json:"inputs"`
	Outputs []meaning `json:"outputs"`
}

type meaning struct {
	Scale  number `json:"scale"`
	Offset number `json:"offset"`
}

type integerLayer struct {
	Levels *span  `json:"levels"`
	Curve  *curve `json:"curve,omitempty"`
	Leeway number `json:"leeway,omitempty"`
	// PairedZero is there if the layer is Paired.
	PairedZero *uint8 `json:"paired_zero,omitempty"`
}

type curve struct {
	In     number `json:"in"`
	Out    number `json:"out"`
	Levels span   `json:"levels"`
}

// appendInteger appends the coding, and the layers up to their closing bracket.
func appendInteger(out []byte, n *quant.Network) []byte {
	meanings := func(codings []quant.Coding) (list []meaning) {
		for _, c := range codings {
			list = append(list, meaning{number(c.Scale), number(c.Offset)})
		}
		return list
	}
	text, _ := json.Marshal(coding{span(n.InputSpan), meanings(n.Inputs), meanings(n.Outputs)}) // all its numbers are finite
	out = fmt.Appendf(out, "  \"coding\": %s,\n  \"layers\": [", text)
	for l, layer := range n.Layers {
		fields, f := integerLayer{Levels: (*span)(&layer.Span), Leeway: number(layer.Leeway)}, sigma.Func{}
		if layer.Paired {
			fields.PairedZero = &layer.PairedZero
		}
		if c := layer.Curve; c != nil {
			fields.Curve, f = &curve{number(c.In), number(c.Out), span(c.Span)}, c.Activation
		}
		text, _ = json.Marshal(fields)
		out = fmt.Appendf(comma(out, l), "\n    {\"activation\": %q, %s, \"neurons\": [", f, text[1:len(text)-1])
		for i, neuron := range layer.Neurons {
			from, weights := []int{}, []int32{}
			for _, w := range neuron.Weights {
				from, weights = append(from, w.From), append(weights, w.Value)
			}
			fromText, _ := json.Marshal(from)
			weightsText, _ := json.Marshal(weights)
			out = fmt.Appendf(comma(out, i), "\n      {\"from\": %s, \"weights\": %s, \"bias\": %d, \"multiplier\": %v}",
				fromText, weightsText, neuron.Bias, float64(neuron.Multiplier))
		}
		out = append(out, "\n    ]}"...)
	}
	return out
}

// checkKind demands that a file have the fields of an integer network just if its precision is an integer.
func (f *file) checkKind(a arith.Arithmetic) error {
	if a.IsInteger() {
		if f.Coding == nil || len(f.Coding.Inputs) != len(f.Inputs) {
			return fmt.Errorf(`an %v network needs a "coding", with a scale for each input`, a)
		}
		return nil
	}
	hasIntegerFields := func(l layer) bool {
		return l.integerLayer != integerLayer{} || slices.ContainsFunc(l.Neurons, func(n neuron) bool { return n.Multiplier != 0 })
	}
	if f.Coding != nil || slices.ContainsFunc(f.Layers, hasIntegerFields) {
		return fmt.Errorf("the precision is %v, but the file has the fields of an integer network; make it again", a)
	}
	return nil
}

func (f *file) integerModel(a arith.Arithmetic) (*model.Model, error) {
	codings := func(meanings []meaning) (list []quant.Coding) {
		for _, m := range meanings {
			list = append(list, quant.Coding{Scale: float32(m.Scale), Offset: float32(m.Offset)})
		}
		return list
	}
	n := quant.Network{Arithmetic: a, Inputs: codings(f.Coding.Inputs), InputSpan: quant.Span(f.Coding.Levels), Outputs: codings(f.Coding.Outputs)}
	for l, written := range f.Layers {
		layer, err := written.integer()
		if written.Skips != 0 {
			err = errors.New("an integer network has no skips")
		}
		if err != nil {
			return nil, fmt.Errorf("layer %d: %w", l+1, err)
		}
		n.Layers = append(n.Layers, layer)
	}
	sealed, err := quant.Seal(n)
	if err != nil {
		return nil, err
	}
	net, err := network.Quantisation(sealed).Network()
	if err != nil {
		return nil, err
	}
	return f.model(net)
}

func (l layer) integer() (quant.Layer, error) {
	plain, err := l.layer()
	switch f := sigma.Func(plain.Activation); {
	case err != nil:
		return quant.Layer{}, err
	case l.Levels == nil:
		return quant.Layer{}, errors.New(`it lacks its "levels"`)
	case l.Curve == nil && !f.IsIdentity():
		return quant.Layer{}, errors.New(`it has an activation but no "curve"; for a ReLU, give it the identity and levels from 0`)
	}
	layer := quant.Layer{Span: quant.Span(*l.Levels), Leeway: float64(l.Leeway)}
	if l.PairedZero != nil {
		layer.Paired, layer.PairedZero = true, *l.PairedZero
	}
	if c := l.Curve; c != nil {
		layer.Curve = &quant.Curve{Activation: sigma.Func(plain.Activation), In: float32(c.In), Out: float32(c.Out), Span: quant.Span(c.Levels)}
	}
	for i, row := range plain.Neurons {
		neuron := quant.Neuron{Bias: int64(row.Bias), Multiplier: float32(l.Neurons[i].Multiplier)}
		whole := isWhole(row.Bias, 1<<53)
		for _, w := range row.Weights {
			whole = whole && isWhole(w.Value, math.MaxInt32)
			neuron.Weights = append(neuron.Weights, quant.Weight{From: w.From, Value: int32(w.Value)})
		}
		if !whole {
			return quant.Layer{}, fmt.Errorf("neuron %d has a weight or bias that is too large, or is not a whole number", i+1)
		}
		layer.Neurons = append(layer.Neurons, neuron)
	}
	return layer, nil
}

func isWhole(x, limit float64) bool { return x == math.Trunc(x) && math.Abs(x) < limit }
