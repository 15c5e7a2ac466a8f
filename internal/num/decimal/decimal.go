// Package decimal turns bounds and tolerances into decimal text and back, always rounding to the safe side.
package decimal

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Up returns a decimal of at most that many digits that is not below the finite x.
func Up(x float64, digits int) string { return directed(x, digits, 1) }

// Down returns a decimal of at most that many digits that is not above the finite x.
func Down(x float64, digits int) string { return directed(x, digits, -1) }

func directed(x float64, digits, direction int) string {
	if x < 0 && x >= -math.MaxFloat64 {
		return "-" + directed(-x, digits, -direction)
	}
	if !(x > 0 && x <= math.MaxFloat64) {
		return Exact(x)
	}
	nearest := strconv.FormatFloat(x, 'e', digits-1, 64)
	mantissa, power, _ := strings.Cut(nearest, "e")
	whole, _ := strconv.ParseInt(strings.Replace(mantissa, ".", "", 1), 10, 64)
	exponent, _ := strconv.Atoi(power)
	if compare(nearest, x) == -direction {
		if direction < 0 && strings.TrimRight(mantissa, "0.") == "1" {
			whole, exponent = 10*whole, exponent-1 // the step below a power of ten is finer
		}
		whole += int64(direction)
	}
	text := strconv.FormatInt(whole, 10)
	return layout(strings.TrimRight(text, "0"), exponent+len(text)-digits)
}

// compare returns the sign of text − x, exactly.
func compare(text string, x float64) int {
	value, _ := new(big.Rat).SetString(text)
	return value.Cmp(new(big.Rat).SetFloat64(x))
}

// layout writes d.ddd × 10^exponent as people do.
func layout(digits string, exponent int) string {
	switch {
	case digits == "":
		return "0"
	case exponent < -3 || exponent > 5:
		return strings.TrimSuffix(digits[:1]+"."+digits[1:], ".") + "e" + strconv.Itoa(exponent)
	case exponent < 0:
		return "0." + strings.Repeat("0", -exponent-1) + digits
	case len(digits) <= exponent+1:
		return digits + strings.Repeat("0", exponent+1-len(digits))
	}
	return digits[:exponent+1] + "." + digits[exponent+1:]
}

// Exact returns the shortest decimal that reads back as x.
func Exact(x float64) string {
	switch {
	case !(math.Abs(x) <= math.MaxFloat64):
		return fmt.Sprint(x)
	case x < 0:
		return "-" + Exact(-x)
	}
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', -1, 64), "e")
	exponent, _ := strconv.Atoi(power)
	return layout(strings.TrimRight(strings.Replace(mantissa, ".", "", 1), "0"), exponent)
}

// Above returns the shortest decimal that is at least x and less than the next float, for an upper bound in full precision.
func Above(x float64) string { return beside(x, 1) }

// Below returns the shortest decimal that is at most x and more than the float before, for a lower bound in full precision.
func Below(x float64) string { return beside(x, -1) }

func beside(x float64, direction int) string {
	if x < 0 && x > -math.MaxFloat64 {
		return "-" + beside(-x, -direction)
	}
	if !(x > 0 && x < math.MaxFloat64) {
		return Exact(x)
	}
	next := math.Nextafter(x, math.Inf(direction))
	for digits := 1; ; digits++ {
		// Seventeen digits are closer together than the floats, so this ends.
		if text := directed(x, digits, direction); compare(text, next) == -direction {
			return text
		}
	}
}

// Written encloses the decimal that Exact gives for x. Above of its lower end, and Below of its upper end, are that decimal.
func Written(x float64) interval.Interval {
	value, ok := new(big.Rat).SetString(Exact(x))
	if !ok {
		return interval.Interval{Lo: x, Hi: x}
	}
	return interval.FromRat(value)
}
