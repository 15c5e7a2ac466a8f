package rounding

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Assumptions returns, as sentences, what the bounds of this package take for granted of a runtime that runs a network.
// Every file that states a run bound carries them. They are in ASCII, and hold no text of a user's but numbers.
func Assumptions(net *network.Network) []string {
	precision := net.Precision()
	sentences := []string{
		fmt.Sprintf("The inputs are %v numbers in the box, or the box's ends once rounded.", precision),
		fmt.Sprintf("Each neuron is a sum of products in IEEE 754 %v or better, rounded to nearest, "+
			"in any order, with or without FMA.", precision),
		"A result that underflows may become 0, but a subnormal input or weight is not read as 0.",
		"No layer is merged with another, quantised, or run in a shorter format such as TF32 or bfloat16.",
	}
	switch {
	case precision == network.Float16:
		sentences[1] = "Each neuron is a sum of products in IEEE 754 float32 or better, in any order, with or without FMA."
		sentences[2] = "Each sum and each activation is then rounded to the nearest float16, subnormals included, or is kept as it is."
	case arith.Of(precision).IsInteger():
		sentences = []string{
			"The inputs are real numbers in the box, which may be rounded to float32. Each becomes the nearest level of its scale.",
			"Each neuron's sum is exact, with no part of it saturated, or is in IEEE 754 float32 or better, in any order.",
			"Each sum is rescaled exactly or in float32, is rounded to the nearest level with ties going either way, and is saturated.",
			"Each output is its level times its scale, plus its offset, exactly or in float32.",
		}
	}
	var named []sigma.Func
	for _, layer := range net.Layers() {
		f := sigma.Func(layer.Activation)
		if f.IsIdentity() || slices.Contains(named, f) {
			continue
		}
		named = append(named, f)
		sentences = append(sentences, accuracyOf(f, precision))
	}
	return sentences
}

func accuracyOf(f sigma.Func, precision network.Precision) string {
	if f.IsReLU() {
		return "relu is exact."
	}
	abs, rel, measured := f.Allowance()
	unit := arith.Of(precision).Unit()
	if precision == network.Float16 {
		if operators(f) > 1 {
			return fmt.Sprintf("%.60v is computed as its ONNX graph is, with each operator in float32, and then rounded or kept likewise.", f)
		}
		unit = arith.Float32.Unit() // it is computed in float32, and then stored
	}
	source := "That follows from the roundings of its ONNX graph."
	if measured {
		source = "That is measured, not proved."
	}
	return fmt.Sprintf("Underflow aside, %.60v is off by at most (%v + %v*|value|) * 2^%d. %s",
		f, abs, rel, math.Ilogb(unit), source)
}
