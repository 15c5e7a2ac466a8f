package quant

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Sealed holds a network that is known to be well formed. The zero value holds none.
type Sealed struct{ network *Network }

// Of returns the network in a Sealed or a network.Quantisation, or nil.
func Of[T ~struct{ network *Network }](sealed T) *Network { return Sealed(sealed).network }

// The limits on a scale and an offset keep every float32 that a runtime forms from them far from overflow and underflow.
const (
	LeastScale = 0x1p-50
	MostScale  = 0x1p40
)

// ShortDigits is the most binary digits in the multipliers that epsnet chooses, so that a reader can recover them from rounded scales.
const ShortDigits = 12

const (
	maxShift   = 62
	maxProduct = 1 << 62 // of a sum and a factor, which leaves room to round it in 64 bits
	maxFactor  = 1 << 24
	maxWeight  = 1 << 24 // with the limits on a network's size, no sum overflows before it is checked
	maxTables  = 1 << 22 // entries in all
)

// Seal checks a network, and keeps a copy of it. No sum of a sealed network can overflow, at any inputs.
func Seal(given Network) (Sealed, error) {
	n := &given
	n.Inputs, n.Outputs, n.Layers = slices.Clone(n.Inputs), slices.Clone(n.Outputs), slices.Clone(n.Layers)
	switch {
	case !n.Arithmetic.Known() || !n.Arithmetic.IsInteger():
		return Sealed{}, errors.New("an integer network needs the precision int8 or int16")
	case len(n.Inputs) == 0 || len(n.Layers) == 0 || len(n.Outputs) != len(n.Layers[len(n.Layers)-1].Neurons):
		return Sealed{}, errors.New("an integer network needs a layer, and a scale for each input and each output")
	}
	for _, c := range slices.Concat(n.Inputs, n.Outputs) {
		if !IsScale(c.Scale) || !(math.Abs(float64(c.Offset)) <= MostScale) {
			return Sealed{}, fmt.Errorf("an input or output has the scale %v and the offset %v, but a scale must be from %.1g to %.1g, "+
				"and an offset no larger; rescale it", c.Scale, c.Offset, LeastScale, MostScale)
		}
	}
	if err := n.checkSpan(n.InputSpan); err != nil {
		return Sealed{}, fmt.Errorf("the inputs: %w", err)
	}
	sources, entries := len(n.Inputs), 0
	for l := range n.Layers {
		if err := n.sealLayer(l, sources); err != nil {
			return Sealed{}, fmt.Errorf("layer %d: %w", l+1, err)
		}
		sources = len(n.Layers[l].Neurons)
		if curve := n.Layers[l].Curve; curve != nil {
			entries += len(curve.table)
		}
		if entries > maxTables {
			return Sealed{}, fmt.Errorf("the activations' tables have more than %d entries, which is the limit; use fewer layers", maxTables)
		}
	}
	return Sealed{n}, nil
}

// IsScale reports whether a number is within the limits on a scale.
func IsScale(s float32) bool { return s >= LeastScale && s <= MostScale }

func (n *Network) checkSpan(s Span) error {
	if count := int64(1) << n.Arithmetic.IntegerBits(); s.Lo > 0 || s.Hi < 0 || int64(s.Hi)-int64(s.Lo) >= count {
		return fmt.Errorf("the levels run from %d to %d, but they must include 0 and be at most %d in number", s.Lo, s.Hi, count)
	}
	return nil
}

func (n *Network) sealLayer(l, sources int) error {
	layer := &n.Layers[l]
	if err := n.checkSpan(layer.Span); err != nil {
		return err
	}
	if len(layer.Neurons) == 0 || !(layer.Leeway >= 0 && layer.Leeway <= math.MaxFloat32) {
		return errors.New("it has no neurons, or its leeway is out of range")
	}
	layer.Neurons = slices.Clone(layer.Neurons)
	for i := range layer.Neurons {
		neuron := &layer.Neurons[i]
		neuron.Weights = slices.DeleteFunc(append([]Weight{}, neuron.Weights...), func(w Weight) bool { return w.Value == 0 })
		if err := n.checkNeuron(*neuron, sources, n.Sources(l)); err != nil {
			return fmt.Errorf("neuron %d: %w", i+1, err)
		}
	}
	if layer.Curve == nil {
		return nil
	}
	curve := *layer.Curve
	layer.Curve = &curve
	if !IsScale(curve.In) || !IsScale(curve.Out) {
		return fmt.Errorf("the scales of its activation must be from %.1g to %.1g", LeastScale, MostScale)
	}
	if err := n.checkSpan(curve.Span); err != nil {
		return err
	}
	curve.table = nil
	for level := layer.Span.Lo; level <= layer.Span.Hi; level++ {
		// An enclosure's middle is the same on every processor, which a library's exp is not.
		value := curve.Activation.Enclose(interval.Point(float64(level) * float64(curve.In)))
		if !value.IsFinite() {
			return errors.New("its activation overflows")
		}
		curve.table = append(curve.table, curve.Span.Nearest(value.Mid()/float64(curve.Out)))
	}
	return nil
}

func (n *Network) checkNeuron(neuron Neuron, sources int, span Span) error {
	for k, w := range neuron.Weights {
		if w.From < 0 || w.From >= sources || k > 0 && w.From <= neuron.Weights[k-1].From {
			return fmt.Errorf("its sources must rise, from 0 to at most %d", sources-1)
		}
		if w.Value < -maxWeight || w.Value > maxWeight {
			return fmt.Errorf("the weight %d is too large", w.Value)
		}
	}
	if !(neuron.Multiplier > 0 && neuron.Multiplier < maxFactor) {
		return fmt.Errorf("its multiplier is %v, but must be above 0 and below 2^24", neuron.Multiplier)
	}
	factor, shift := neuron.Factor()
	limit := maxProduct / factor
	if n.Arithmetic.IntegerBits() == 8 {
		limit = math.MaxInt32
	}
	switch {
	case shift > maxShift:
		return fmt.Errorf("its multiplier %v needs a shift of more than %d bits", neuron.Multiplier, maxShift)
	case len(neuron.Weights) > 1<<21 || neuron.Bias <= -limit || neuron.Bias >= limit || neuron.Reach(span) >= limit:
		return errors.New("its sum could overflow; give it fewer or smaller weights")
	}
	return nil
}
