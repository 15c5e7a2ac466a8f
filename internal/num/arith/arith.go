// Package arith holds the table of number formats: how each one rounds, what a sum can lose in it, and its range.
package arith

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Arithmetic is a number format, with the way in which it rounds. The zero value is Float64.
// Its methods panic for one that is not Known, so that no bound can rest on a guess.
type Arithmetic int

// The formats. network.Precision gives them their public names, so their numbers never change.
const (
	Float64 Arithmetic = iota
	Float32
	Float16
	Int16
	Int8
)

type format struct {
	name                 string
	bits                 int
	unit                 float64
	leastNormal, largest float64
	round                func(x float64) float64
	encode               func(data []byte, x float64) []byte
	moderate, negligible float64
	integerBits          int
}

var single = format{
	name: "float32", bits: 32, unit: 0x1p-24, leastNormal: 0x1p-126, largest: math.MaxFloat32,
	round: func(x float64) float64 { return float64(float32(x)) },
	encode: func(data []byte, x float64) []byte {
		return binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(x)))
	},
	moderate: 0x1p56, negligible: 0x1p-60,
}

// integer returns an integer format. Its networks take and give float32 numbers, and the rest of its row describes those.
func integer(name string, bits int) format {
	f := single
	f.name, f.integerBits = name, bits
	return f
}

var formats = []format{
	Float64: {
		name: "float64", bits: 64, unit: 0x1p-53, leastNormal: 0x1p-1022, largest: math.MaxFloat64,
		round: func(x float64) float64 { return x },
		encode: func(data []byte, x float64) []byte {
			return binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
		},
		moderate: 0x1p500, negligible: 0x1p-500,
	},
	Float32: single,
	Float16: {
		name: "float16", bits: 16, unit: 0x1p-11, leastNormal: halfLeastNormal, largest: halfLargest, round: roundHalf,
		encode:   func(data []byte, x float64) []byte { return binary.LittleEndian.AppendUint16(data, HalfBits(x)) },
		moderate: 2, negligible: 0x1p-6,
	},
	Int16: integer("int16", 16),
	Int8:  integer("int8", 8),
}

// Of returns the arithmetic that a network.Precision names.
func Of[Precision ~int](p Precision) Arithmetic { return Arithmetic(p) }

// All lists the formats, the most accurate first.
func All() []Arithmetic {
	all := make([]Arithmetic, len(formats))
	for i := range all {
		all[i] = Arithmetic(i)
	}
	return all
}

// Floats lists the floating-point formats, the most accurate first.
func Floats() []Arithmetic { return slices.DeleteFunc(All(), Arithmetic.IsInteger) }

// IntegerBits returns the size of an integer format's codes, and 0 for a float.
func (a Arithmetic) IntegerBits() int { return formats[a].integerBits }

// IsInteger reports whether a network of this format is one of package quant.
func (a Arithmetic) IsInteger() bool { return a.IntegerBits() > 0 }

// Short reports whether a has 16 bits or fewer. Rounding is then much of a network's error.
func (a Arithmetic) Short() bool { return a == Float16 || a.IsInteger() }

// Ideal names the arithmetic that a network's bound is about. The rounding of an integer network is part of the network.
func (a Arithmetic) Ideal() string {
	if a.IsInteger() {
		return "exact integer arithmetic"
	}
	return "real arithmetic"
}

// Known reports whether a is in the table.
func (a Arithmetic) Known() bool { return a >= 0 && int(a) < len(formats) }

func (a Arithmetic) String() string { return formats[a].name }

// Narrow reports whether a is less accurate than float64, in which the builders and the checker compute.
func (a Arithmetic) Narrow() bool { return a != Float64 }

// Round returns the number of this format that is nearest to x.
func (a Arithmetic) Round(x float64) float64 { return formats[a].round(x) }

// Unit returns the largest relative error of one rounding.
func (a Arithmetic) Unit() float64 { return formats[a].unit }

// LeastNormal returns the size below which a result underflows.
func (a Arithmetic) LeastNormal() float64 { return formats[a].leastNormal }

// Largest returns the largest finite number.
func (a Arithmetic) Largest() float64 { return formats[a].largest }

// Moderate returns a size whose square, times 1000, is still far from overflow.
func (a Arithmetic) Moderate() float64 { return formats[a].moderate }

// Negligible returns a size that is well above an underflow even once that is multiplied by a Moderate number.
func (a Arithmetic) Negligible() float64 { return formats[a].negligible }

// SumError bounds the error of a sum of products in which each term meets at most so many roundings, and
// the terms' sizes add up to at most size. It is +Inf if a partial sum could overflow.
//
// With k roundings, in any order and with or without FMA, the error is at most γ·size, where γ = k·u/(1−k·u).
// Each of the 2k operations may also underflow, by less than the least normal number; the later roundings at most double that.
// Where the result is finite, γ ≤ ¼. The sums of an integer format are not of this kind, and have no bound here.
func (a Arithmetic) SumError(roundings, size float64) float64 {
	total := roundings * a.Unit()
	if a.IsInteger() || !(total < 0.2 && size < a.Largest()/2) {
		return math.Inf(1)
	}
	gamma := interval.DivUp(total, interval.AddDown(1, -total))
	return interval.AddUp(interval.MulUp(gamma, size), 4*roundings*a.LeastNormal())
}

// Bytes returns the size of a number in a file.
func (a Arithmetic) Bytes() int { return formats[a].bits / 8 }

// Append appends a number of this format to data, little-endian.
func (a Arithmetic) Append(data []byte, x float64) []byte { return formats[a].encode(data, x) }

// Text returns the shortest decimal that reads back as x in this format, or in float32 for a shorter one.
func (a Arithmetic) Text(x float64) string {
	return strconv.FormatFloat(x, 'g', -1, max(formats[a].bits, 32))
}
