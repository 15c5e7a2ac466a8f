package spec

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A relative tolerance allows an error of eps + rel·|f| where the formula has the value f. Its Limit is eps alone,
// which is allowed everywhere, so code that knows only absolute tolerances errs to the safe side.

// ParseRelative reads the relative part of a tolerance: a decimal such as 0.01, or a percentage such as 1%.
// It returns that number as if it were an absolute tolerance, for Plus.
func ParseRelative(text string) (Tolerance, error) {
	text = strings.TrimSpace(text)
	number, isPercentage := strings.CutSuffix(text, "%")
	value, err := formula.ParseNumber(strings.TrimSpace(number))
	if err != nil {
		return Tolerance{}, fmt.Errorf("%w; a relative tolerance is a number such as 0.01, or a percentage such as 1%%", err)
	}
	if isPercentage {
		value = new(big.Rat).Mul(value, big.NewRat(1, 100))
	}
	switch rel := interval.FromRat(value); {
	case !(rel.Lo > 0):
		return Tolerance{}, fmt.Errorf("the relative tolerance %s is not a positive float64; give one such as 1%%", text)
	case !(rel.Lo < 1):
		return Tolerance{}, fmt.Errorf("the relative tolerance %s is 100%% or more, which the constant 0 meets; "+
			"give one such as 0.05, or 5%%", text)
	default:
		return Absolute(rel.Lo), nil
	}
}

// Plus returns the tolerance t + rel·|f|, where the two are absolute tolerances. Either may be none.
func (t Tolerance) Plus(rel Tolerance) Tolerance {
	if !rel.given {
		return t
	}
	return Tolerance{given: true, absolute: t.absolute, relative: rel.absolute, ceiling: math.MaxFloat64}
}

// Parts undoes Plus. A part that is 0 is none.
func (t Tolerance) Parts() (eps, rel Tolerance) {
	if !t.IsRelative() {
		return t, Tolerance{}
	}
	return Tolerance{given: t.absolute > 0, absolute: t.absolute}, Absolute(t.relative)
}

// Floats returns Float, and the same of the relative part, which is 0 if there is none.
func (t Tolerance) Floats() (eps, rel float64) { return t.Float(), Absolute(t.relative).Float() }

// IsRelative reports whether the tolerance has a relative part.
func (t Tolerance) IsRelative() bool { return t.relative != 0 }

// IsOnlyRelative reports whether the tolerance has a relative part and no absolute one, so that it allows no error where f is 0.
func (t Tolerance) IsOnlyRelative() bool { return t.IsRelative() && t.absolute == 0 }

// Check reports a tolerance that allows no error at all, or makes no sense.
func (t Tolerance) Check() error {
	switch {
	case !t.IsRelative() && !(t.Limit() > 0), !(t.absolute >= 0):
		return errors.New("a tolerance must be a positive number, such as 1e-4")
	case !(t.relative >= 0 && t.relative < 1):
		return errors.New("a relative tolerance must lie between 0 and 1, as 0.01 does")
	}
	return nil
}

// Ceiling returns the absolute tolerance that is demanded besides the relative one. For an absolute tolerance it is t itself.
func (t Tolerance) Ceiling() Tolerance {
	if !t.IsRelative() {
		return t
	}
	return Absolute(t.ceiling)
}

// Coefficients encloses the decimals eps and rel.
func (t Tolerance) Coefficients() (eps, rel interval.Interval) {
	decimalOf := func(x float64) interval.Interval {
		if x == 0 {
			return interval.Interval{}
		}
		return interval.Interval{Lo: x, Hi: interval.NextUp(x)}
	}
	return decimalOf(t.absolute), decimalOf(t.relative)
}

// At encloses the error that is allowed where the formula's value lies in f. It leaves out the Ceiling.
func (t Tolerance) At(f interval.Interval) interval.Interval {
	eps, rel := t.Coefficients()
	return eps.Add(rel.Mul(f.Abs()))
}

// Covers reports whether two tolerances are relative, and whatever meets the other's eps + rel·|f| meets t's.
func (t Tolerance) Covers(other Tolerance) bool {
	return t.IsRelative() && other.IsRelative() && t.absolute >= other.absolute && t.relative >= other.relative
}
