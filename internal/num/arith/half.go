package arith

import "math"

// The shape of IEEE 754's binary16.
const (
	halfFractionBits = 10
	halfLeastNormal  = 0x1p-14
	halfLargest      = 65504
)

// HalfSpacing returns the distance between the float16 numbers of the size of x, as if they had no largest.
func HalfSpacing(x float64) float64 {
	const exponent = 0x7ff << 52
	power := math.Float64frombits(math.Float64bits(x) & exponent)
	return max(power, halfLeastNormal) / (1 << halfFractionBits)
}

func roundHalf(x float64) float64 {
	if math.IsInf(x, 0) {
		return x
	}
	spacing := HalfSpacing(x)
	rounded := math.RoundToEven(x/spacing) * spacing
	if math.Abs(rounded) > halfLargest {
		return math.Copysign(math.Inf(1), x)
	}
	return rounded
}

// HalfBits returns the bits of the float16 that is nearest to x.
func HalfBits(x float64) uint16 {
	const infinity, notANumber = 0x7c00, 0x7e00
	sign := uint16(math.Float64bits(x)>>63) << 15
	size := math.Abs(roundHalf(x))
	switch {
	case math.IsNaN(x):
		return notANumber
	case size > halfLargest:
		return sign | infinity
	}
	spacing := HalfSpacing(size)
	binades := math.Ilogb(spacing) - math.Ilogb(HalfSpacing(0))
	return sign | uint16(binades<<halfFractionBits+int(size/spacing))
}

// HalfFromBits undoes HalfBits.
func HalfFromBits(bits uint16) float64 {
	const leading, special = 1 << halfFractionBits, 31
	exponent, fraction := int(bits>>halfFractionBits&special), float64(bits%leading)
	size := fraction * HalfSpacing(0)
	switch {
	case exponent == special && fraction != 0:
		return math.NaN()
	case exponent == special:
		size = math.Inf(1)
	case exponent > 0:
		size = math.Ldexp(leading+fraction, exponent-1) * HalfSpacing(0)
	}
	return math.Copysign(size, 1-2*float64(bits>>15))
}
