package fit

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// neuronKind is what both fitters need to know about their neurons: their scale, their rounding, and the penalties
// on their output weights. A penalty is the error that is counted for each unit of such a weight.
type neuronKind struct {
	batch sigma.Batch[float64]
	bend  float64 // the distance over which the activation bends

	arithmetic         arith.Arithmetic
	roundoff           float64 // the relative error of one rounding
	absError, relError float64 // of one evaluation of the activation

	regularisation float64 // a penalty beyond rounding, since large weights cancel and are slow to prove
	weightPenalty  float64 // keeps the weights within MaxWeight
}

const (
	// regularisationShare of the tolerance is counted for a weight as large as the target.
	regularisationShare = 1e-5
	// weightPenaltyShare of the tolerance is counted for a weight as large as MaxWeight.
	weightPenaltyShare = 0.02
	// limitMargin is the share by which a weight stays under MaxWeight, so that rounding cannot take it over.
	limitMargin = 0x1p-20
	// huge is beyond any useful size, and its square is still finite.
	huge = 1e100
	// activationWork is the cost of one value or slope of an activation, in the units of optimize.Budget.
	activationWork = 150
)

func kindOf(f sigma.Func, precision network.Precision) neuronKind {
	square, _ := f.Expansion()
	a := arith.Of(precision)
	abs, rel := f.RunError(a)
	return neuronKind{
		batch: sigma.NewBatch[float64](f), bend: cmp.Or(math.Abs(square), 1),
		arithmetic: a, roundoff: a.Unit(), absError: abs, relError: rel,
	}
}

// slopesAt writes the activation's slope at each z to dst, as a central difference. That has some ten digits, and is many
// times as fast as the exact slope, since only the values have a vector path. dst may be z, and the scratch has the same length.
func (k *neuronKind) slopesAt(dst, z, scratch []float64) {
	const stepShare = 0x1p-17 // of the bend: the cube root of the rounding
	step := stepShare * k.bend
	dst, scratch = dst[:len(z)], scratch[:len(z)]
	for i, at := range z {
		dst[i], scratch[i] = at+step, at-step
	}
	k.batch.Apply(dst)
	k.batch.Apply(scratch)
	kernel.Axpy(-1, scratch, dst)
	floats.Scale(1/(2*step), dst)
}
