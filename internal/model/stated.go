package model

import (
	"math"
	"strconv"

	"github.com/epsnet/epsnet/internal/decimal"
)

// Stated rounds a bound up to four digits, so that a later checker can prove it again even if its last bits differ.
// It does not round past a tolerance that the bound meets.
func Stated(bound, eps float64) float64 {
	if !(bound <= math.MaxFloat64/2) {
		return math.Inf(1)
	}
	rounded, _ := strconv.ParseFloat(decimal.Up(bound*(1+1e-9), 4), 64)
	if bound <= eps {
		rounded = min(rounded, eps)
	}
	return max(rounded, bound)
}
