package claim

import (
	"fmt"
	"math"
	"strconv"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// RelativeGap is the share of the objective within which HiGHS stops, by default.
const RelativeGap = 1e-4

// assumedAccuracy stands for eps in a network that claims nothing, as a share of the width of the output's range.
const assumedAccuracy = 1e-2

// Accuracy returns the error that the user accepts in an output, which lies in span.
func Accuracy(m *model.Model, output int, span interval.Interval) float64 {
	switch c := m.Certificate; {
	case c == nil:
		return assumedAccuracy * (span.Hi - span.Lo)
	case c.Outputs[output].Eps.IsRelative():
		if least := c.Outputs[output].Eps.At(span).Lo; least > 0 {
			return least
		}
		return c.Outputs[output].Bound // the formula is not 0, so the span is too loose to tell
	case c.Outputs[output].Eps.Given():
		return c.Outputs[output].Eps.Limit()
	default:
		return min(c.Outputs[output].Bound, span.Hi-span.Lo)
	}
}

// DriftWarning reports that rounding may have put a file's output, which lies in span, far from the network's. Otherwise it is empty.
func DriftWarning(m *model.Model, output int, span interval.Interval, drift float64) string {
	const harmless, roundings = 0.1, 0x1p-44 // shares of the accuracy, and of the output's size
	const unseen = 1e-12                     // by a solver, in an output that is constant and so has no scale of its own
	if drift <= max(harmless*Accuracy(m, output, span), roundings*span.Mag()) || IsPoint(span) && drift < unseen {
		return ""
	}
	return fmt.Sprintf("rounding to float64 may move %.40q by about %s in this file, which adds to any bound; "+
		"raise Options.Eps, or keep the box away from where the network is steep or large", m.Outputs[output], decimal.Up(drift, 2))
}

// farFromZero is how many widths from 0 a range must lie before it is better measured from its own end.
const farFromZero = 16

// IsOffset reports whether a range is narrow beside its distance from 0.
func IsOffset(span interval.Interval) bool { return span.Mag() > farFromZero*(span.Hi-span.Lo) }

// IsPoint reports whether a range is one number, but for rounding.
func IsPoint(span interval.Interval) bool { return span.Hi-span.Lo <= 0x1p-48*span.Mag() }

// roundUnits returns a power of ten in which a range is 1 to 10 wide, and a multiple of that to measure it from, as text.
// The origin is empty if 0 will do.
func roundUnits(span interval.Interval) (unit, origin string) {
	if IsPoint(span) {
		span = span.Hull(interval.Interval{})
	}
	exponent := math.Floor(math.Log10(min(span.Hi-span.Lo, math.MaxFloat64)) + 1e-9)
	unit = fmt.Sprintf("1e%.0f", exponent)
	if IsOffset(span) {
		start, _ := strconv.ParseFloat(fmt.Sprintf("%.0fe%.0f", span.Lo/math.Pow(10, exponent), exponent), 64)
		origin = decimal.Exact(start)
	}
	return unit, origin
}

// RescaleInput says how to bring an input's range near 1.
func RescaleInput(name string, side interval.Interval) string {
	unit, origin := roundUnits(side)
	if origin != "" {
		origin += " + "
	}
	return fmt.Sprintf("write (%s%s*u) for %.40q, and make the network again with the input u", origin, unit, name)
}

// RescaleOutput says how to bring an output's range near 1.
func RescaleOutput(name string, span interval.Interval) string {
	unit, origin := roundUnits(span)
	if origin == "" {
		return fmt.Sprintf("divide %.40q and its eps by %s, and make the network again", name, unit)
	}
	if unit == "1e0" {
		return fmt.Sprintf("subtract %s from %.40q, and make the network again", origin, name)
	}
	return fmt.Sprintf("subtract %s from %.40q, divide it and its eps by %s, and make the network again", origin, name, unit)
}
