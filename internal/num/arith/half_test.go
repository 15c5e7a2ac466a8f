package arith

import (
	"math"
	"testing"
)

func TestHalfRoundsToNearestEven(t *testing.T) {
	for bits, want := range map[uint16]float64{0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 1: 0x1p-24, 0x0400: 0x1p-14, 0x7c00: math.Inf(1)} {
		if got := HalfFromBits(bits); got != want {
			t.Errorf("%#x is %v, not %v", bits, got, want)
		}
	}
	for bits := range uint16(0x7c00) {
		x := HalfFromBits(bits)
		middle := x + HalfSpacing(x)/2
		for y, want := range map[float64]uint16{
			x: bits, math.Nextafter(middle, 0): bits, middle: bits + bits%2, -math.Nextafter(middle, 1e9): 0x8000 | (bits + 1),
		} {
			if got := HalfBits(y); got != want || Float16.Round(y) != HalfFromBits(want) {
				t.Fatalf("%v rounds to %#x, not %#x", y, got, want)
			}
		}
	}
}
