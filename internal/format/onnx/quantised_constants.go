package onnx

import (
	"errors"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/quant"
)

// constant is a tensor of a quantised graph. If it has a scale, it stands for scale·(entry − zero), with a scale and a zero point
// for all entries or for each place along one axis.
type constant struct {
	*tensor
	scale, zero *tensor // zero may be nil
	axis        int64
}

// isPlain reports whether a constant is there, and is just a tensor of some type.
func (c *constant) isPlain(e element) bool { return c != nil && c.scale == nil && c.element == e }

// isRow reports whether it holds one entry for all values of a layer, or one for each.
func (c *constant) isRow(width int) bool {
	return c != nil && len(c.shape) <= 2 && (c.shape.count() == 1 || c.shape.count() == int64(width) && last(c.shape) == int64(width))
}

// entry returns that of a row for value i. It has at most 56 bits, and so is at most one rounding of float64 off.
func (c *constant) entry(i int) float64 {
	i %= int(c.shape.count())
	return c.level(i) * c.scaleAt(i)
}

// along returns the one of a tensor's entries that belongs to entry i of the constant.
func (c *constant) along(t *tensor, i int) float64 {
	if t.shape.count() == 1 {
		return t.at(0)
	}
	return t.at(i / int(c.shape[c.axis+1:].count()) % int(c.shape[c.axis]))
}

func (c *constant) level(i int) float64 {
	if c.zero == nil {
		return c.at(i)
	}
	return c.at(i) - c.along(c.zero, i)
}

func (c *constant) scaleAt(i int) float64 {
	if c.scale == nil {
		return 1
	}
	return c.along(c.scale, i)
}

// dequantised returns codes with their scale and zero point, or nil if those do not fit them.
func dequantised(codes, scale, zero *constant, axis int64) *constant {
	if codes == nil || codes.scale != nil || !scale.isPlain(float32s) || zero != nil && zero.scale != nil {
		return nil
	}
	c := &constant{tensor: codes.tensor, scale: scale.tensor, axis: axisOf(axis, len(codes.shape))}
	fits := func(t *tensor) bool {
		return t.shape.count() == 1 || len(t.shape) == 1 && c.axis >= 0 && c.axis < int64(len(c.shape)) && t.shape[0] == c.shape[c.axis]
	}
	if zero != nil {
		c.zero = zero.tensor
	}
	if !fits(c.scale) || c.zero != nil && !fits(c.zero) {
		return nil
	}
	return c
}

// mostArguments is that of QGemm, less the value.
const mostArguments = 8

// arguments returns the constants of these names, and nil for each that is left out.
func (r *quantisedReader) arguments(names []string) ([]*constant, error) {
	if len(names) > mostArguments {
		return nil, errQuantised
	}
	args := make([]*constant, mostArguments)
	for k, name := range names {
		if stored, initialized := r.initializers[name]; initialized && r.constants[name] == nil {
			t, err := r.tensor(stored)
			if err != nil {
				return nil, fmt.Errorf("tensor %.80q: %w", name, err)
			}
			r.constants[name] = &constant{tensor: t}
		}
		if args[k] = r.constants[name]; name != "" && (args[k] == nil || args[k].shape.count() < 1) {
			return nil, errQuantised
		}
	}
	return args, nil
}

// fold works out a node that reads only constants.
func (r *quantisedReader) fold(n *node) (*constant, error) {
	args, err := r.arguments(n.inputs)
	if err != nil {
		return nil, err
	}
	if a, present := n.attribute("value", holdsTensor); present && n.op == "Constant" {
		t, err := r.tensor(a.child(attributeTensor))
		return &constant{tensor: t}, err
	}
	c := dequantised(args[0], args[1], args[2], n.int("axis", 1))
	switch {
	case n.op == "Identity" && args[0] != nil:
		return args[0], nil
	case c == nil:
	case n.op == "DequantizeLinear" && !c.element.isFloat():
		return c, nil
	case n.op == "QuantizeLinear" && c.element == float32s && c.zero != nil && codeRanges[c.zero.element] != [2]int32{}:
		ends := codeRanges[c.zero.element]
		return &constant{tensor: &tensor{element: c.zero.element, shape: c.shape, at: func(i int) float64 {
			level := math.RoundToEven(float64(float32(c.at(i)) / float32(c.scaleAt(i))))
			return min(max(level+c.along(c.zero, i), float64(ends[0])), float64(ends[1]))
		}}}, nil
	}
	return nil, errors.New("it is not supported on constants in a quantised graph; export the network with constant folding")
}

// whole returns a number as an integer, if it is one that a sum can hold.
func whole(x float64) (int64, bool) {
	return int64(x), x == math.Trunc(x) && math.Abs(x) < quant.MostScale
}
