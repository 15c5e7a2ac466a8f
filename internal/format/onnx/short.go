package onnx

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/format/chain"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/network"
)

// The types of 8 and 16 bits.
const (
	uint8s   element = 2
	int8s    element = 3
	uint16s  element = 4
	int16s   element = 5
	float16s element = 10
)

// codeRanges gives the least and the greatest code of each type that QuantizeLinear may give.
var codeRanges = map[element][2]int32{
	uint8s: {0, math.MaxUint8}, int8s: {math.MinInt8, math.MaxInt8}, uint16s: {0, math.MaxUint16}, int16s: {math.MinInt16, math.MaxInt16},
}

// shortEntries is entries for the types of 8 and 16 bits, and for bools.
func shortEntries(e element, data []byte) func(i int) float64 {
	switch e {
	case int8s:
		return func(i int) float64 { return float64(int8(data[i])) }
	case uint16s:
		return func(i int) float64 { return float64(binary.LittleEndian.Uint16(data[2*i:])) }
	case int16s:
		return func(i int) float64 { return float64(int16(binary.LittleEndian.Uint16(data[2*i:]))) }
	case float16s:
		return func(i int) float64 { return arith.HalfFromBits(binary.LittleEndian.Uint16(data[2*i:])) }
	}
	return func(i int) float64 { return float64(data[i]) }
}

// put writes entry i of a tensor's raw data.
func (e element) put(data []byte, i int, x float64) {
	size := int(elementSizes[e])
	if e.isFloat() {
		e.arithmetic().Append(data[:i*size], x)
		return
	}
	copy(data[i*size:][:size], binary.LittleEndian.AppendUint64(nil, uint64(int64(x))))
}

// loosenHalf enters what an operation that has just been applied means for a run in float16. Such a layer is taken to store its
// sum once. A constant that is added apart makes that twice, and any operation that is not listed here may store more.
func (t *tracer) loosenHalf(c *chain.Chain, op operation) {
	varying := len(slices.DeleteFunc(slices.Clone(op.args), func(arg *tensor) bool { return !arg.varies() }))
	switch {
	case t.precision != network.Float16 || op.kind == moveKind:
	case varying == 1 && (op.op == "Add" || op.op == "Sub"):
		c.Loosen(model.Slack{Roundings: 1})
	case varying != 1 || !slices.Contains([]string{"Gemm", "MatMul", "Mul", "Div", "Neg", "LeakyRelu", "Clip"}, op.op):
		t.uncovered = true
	}
}
