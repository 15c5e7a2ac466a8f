package nnet

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/format/chain"
	"github.com/epsnet/epsnet/internal/format/native"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// The buffers into which other programs read a line. Each must also hold the line's end and a closing zero byte.
const (
	referenceBuffer = 10240 // the C++ reader that comes with the format
	marabouBuffer   = 40960
)

// Encode returns the file of a named model. Its inputs are clamped to a range that contains the box.
func Encode(m *model.Model) (data []byte, warnings []string, err error) {
	layers := m.Network.Layers()
	sizes, entries := []float64{float64(m.Network.Inputs())}, 0.0
	for l, layer := range layers {
		switch f := sigma.Func(layer.Activation); {
		case l == len(layers)-1 || f.IsReLU():
		case f.IsIdentity():
			return nil, nil, fmt.Errorf(".nnet holds only ReLU layers, and layer %d has no activation, "+
				"as an imported clamp or scale has none; save to .onnx", l+1)
		default:
			return nil, nil, fmt.Errorf(".nnet holds only ReLU layers, and layer %d is %v; "+
				"save to .onnx, or compile with Options.Activation relu", l+1, layer.Activation)
		}
		sizes = append(sizes, float64(len(layer.Neurons)))
		entries += sizes[l] * sizes[l+1]
	}
	if entries > chain.MaxEntries {
		return nil, nil, fmt.Errorf(".nnet stores weights densely, which would be %.0f numbers, and the limit is %d; "+
			"save to .json, which is sparse", entries, chain.MaxEntries)
	}
	lo, hi, err := limits(m)
	if err != nil {
		return nil, nil, err
	}
	w := &writer{}
	if err := w.comments(m); err != nil {
		return nil, nil, err
	}
	inputs := m.Network.Inputs()
	w.line(float64(len(layers)), sizes[0], sizes[len(layers)], slices.Max(sizes))
	w.line(sizes...)
	w.line(0)
	w.line(lo...)
	w.line(hi...)
	w.line(make([]float64, inputs+1)...)
	w.line(slices.Repeat([]float64{1}, inputs+1)...)
	for l, layer := range layers {
		w.layer(int(sizes[l]), layer.Neurons)
	}
	if len(m.Where) > 0 {
		warnings = append(warnings, fmt.Sprintf("a verifier takes only the box from this file; give it the conditions (%.200s) too, "+
			"since no bound holds outside them", formula.WhereText(m.Where)))
	}
	switch {
	case w.longest >= marabouBuffer:
		warnings = append(warnings, fmt.Sprintf("a line has %d bytes, but Marabou reads at most %d and the format's own C++ reader %d; "+
			"use an .onnx file in float32", w.longest, marabouBuffer-1, referenceBuffer-1))
	case w.longest >= referenceBuffer:
		warnings = append(warnings, fmt.Sprintf("a line has %d bytes, but the format's own C++ reader takes at most %d and may crash; "+
			"enlarge its buffer, or use an .onnx file", w.longest, referenceBuffer-1))
	}
	return w.out, warnings, nil
}

// limits returns the box with its ends rounded outwards, far enough to hold them once rounded to the precision.
func limits(m *model.Model) (lo, hi []float64, err error) {
	inputs := m.Network.Inputs()
	if m.Box == "" {
		return slices.Repeat([]float64{-math.MaxFloat32}, inputs), slices.Repeat([]float64{math.MaxFloat32}, inputs), nil
	}
	problem, err := formula.ParseBox(m.Box)
	if err != nil {
		return nil, nil, err
	}
	if len(problem.Box) != inputs {
		return nil, nil, fmt.Errorf("the box has %d inputs, but the network has %d", len(problem.Box), inputs)
	}
	ranges, round := enclose.NewRanges(problem.Graph), m.Network.Precision().Round
	for _, side := range problem.Box {
		least, most := ranges.Of(side.Lo).Lo, ranges.Of(side.Hi).Hi
		lo, hi = append(lo, min(least, round(least))), append(hi, max(most, round(most)))
	}
	return lo, hi, nil
}

type writer struct {
	out     []byte
	longest int
}

// comments names the problem, so that verify can take it up. The certificate speaks of the layers without
// the clamp, so it is given only in words.
func (w *writer) comments(m *model.Model) error {
	w.out = append(w.out, "// A ReLU network written by epsnet.\n"...)
	where := ""
	if len(m.Where) > 0 {
		where = " where the conditions in epsnet.where hold"
	}
	if m.Certificate != nil {
		for i, claim := range m.Certificate.Outputs {
			w.out = fmt.Appendf(w.out, "// Its certificate states that on the box%s, in real arithmetic, "+
				"output %d is within %s of the formula.\n", where, i+1, decimal.Up(claim.Bound, 4))
			if claim.Eps.IsRelative() {
				w.out = fmt.Appendf(w.out, "// It is also within %v of the formula's value f.\n", claim.Eps)
			}
		}
	}
	properties, err := native.Properties(&model.Model{Inputs: m.Inputs, Outputs: m.Outputs, Method: m.Method, Formula: m.Formula,
		Box: m.Box, Where: m.Where})
	for _, p := range properties {
		if line := fmt.Sprintf("// %s = %+q\n", p.Key, p.Value); len(line) < marabouBuffer {
			w.out, w.longest = append(w.out, line...), max(w.longest, len(line))
		} else if p.Key == native.PropertyPrefix+"where" {
			return fmt.Errorf("the conditions do not fit in a line of %d bytes; save to .onnx or .json", marabouBuffer)
		}
	}
	return err
}

func (w *writer) line(values ...float64) {
	start := len(w.out)
	for _, x := range values {
		if x == math.Trunc(x) && math.Abs(x) < 1e15 {
			w.out = strconv.AppendFloat(w.out, x, 'f', 0, 64)
		} else {
			w.out = strconv.AppendFloat(w.out, x, 'g', 17, 64)
		}
		w.out = append(w.out, ',')
	}
	w.out = append(w.out, '\n')
	w.longest = max(w.longest, len(w.out)-start)
}

func (w *writer) layer(sources int, neurons []network.Neuron) {
	row := make([]float64, sources)
	for _, n := range neurons {
		clear(row)
		for _, weight := range n.Weights {
			row[weight.From] = weight.Value
		}
		w.line(row...)
	}
	for _, n := range neurons {
		w.line(n.Bias)
	}
}
