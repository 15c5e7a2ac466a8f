package spec

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Tolerance is the largest error that is allowed. The zero value is no tolerance.
//
// Users give decimals, and mean them exactly. A Tolerance holds the decimal rounded down, so whatever meets it meets the
// decimal. It follows that only an error above the next float refutes it.
type Tolerance struct {
	given    bool
	absolute float64
	// These are 0 unless the tolerance is relative: see relative.go.
	relative, ceiling float64
}

// Absolute returns the tolerance of exactly eps, which must not be negative. For +Inf it returns none.
func Absolute(eps float64) Tolerance {
	if math.IsInf(eps, 1) {
		return Tolerance{}
	}
	return Tolerance{given: true, absolute: eps}
}

// Finite returns the tolerance that any finite error meets.
func Finite() Tolerance { return Absolute(math.MaxFloat64) }

// ParseTolerance reads a positive decimal.
func ParseTolerance(text string) (Tolerance, error) {
	text = strings.TrimSpace(text)
	value, err := formula.ParseNumber(text)
	if err != nil {
		return Tolerance{}, fmt.Errorf("%w; a tolerance is a plain number, such as 1e-4", err)
	}
	eps := interval.FromRat(value)
	switch {
	case value.Sign() <= 0:
		return Tolerance{}, fmt.Errorf("the tolerance %s is not positive; give one such as 1e-4", text)
	case !(eps.Lo > 0 && eps.IsFinite()):
		return Tolerance{}, fmt.Errorf("the tolerance %s is beyond the range of float64; give one such as 1e-4", text)
	}
	return Absolute(eps.Lo), nil
}

// Written returns the tolerance that a Go programmer means by eps: the shortest decimal that reads back as that float.
func Written(eps float64) (Tolerance, error) {
	if !(eps > 0 && eps <= math.MaxFloat64) {
		return Tolerance{}, fmt.Errorf("a tolerance is %v: give a finite number above 0, such as 1e-4", eps)
	}
	return Absolute(decimal.Written(eps).Lo), nil
}

// Given reports whether there is a tolerance.
func (t Tolerance) Given() bool { return t.given }

// Limit returns the largest error that is known to meet the tolerance at every point, or +Inf if there is none.
func (t Tolerance) Limit() float64 {
	switch {
	case !t.given:
		return math.Inf(1)
	case t.IsRelative():
		return min(t.absolute, t.ceiling)
	}
	return t.absolute
}

// String returns the decimal that the tolerance stands for, or a text such as 1e-6 + 0.01*|f|.
func (t Tolerance) String() string {
	switch eps, rel := t.Parts(); {
	case rel.given && eps.given:
		return fmt.Sprintf("%v + %v*|f|", eps, rel)
	case rel.given:
		return fmt.Sprintf("%v*|f|", rel)
	}
	above, exact := decimal.Above(t.Limit()), decimal.Exact(t.Limit())
	if len(above) < len(exact) {
		return above
	}
	return exact
}

// Float returns the float nearest to that decimal, which undoes Written. If that float would be printed as less than the
// limit, as for 0.10000000000000001, it returns the next: what meets the tolerance must meet the printed figure too.
// Of a relative tolerance it gives the absolute part.
func (t Tolerance) Float() float64 {
	t = Absolute(t.Limit())
	eps, _ := strconv.ParseFloat(t.String(), 64) // String gives a number or +Inf
	if decimal.Written(eps).Lo < t.Limit() && eps < math.MaxFloat64 {
		return interval.NextUp(eps)
	}
	return eps
}

// MetBy reports whether an upper bound on the error shows that the tolerance is met. A NaN meets nothing.
func (t Tolerance) MetBy(bound float64) bool { return bound <= t.Limit() }

// RefutedBy reports whether a lower bound on the error shows that the tolerance is not met, whatever the formula's value.
func (t Tolerance) RefutedBy(attained float64) bool {
	return t.given && attained > interval.NextUp(t.Ceiling().absolute)
}

// AtMost returns the tighter of t and an absolute bound.
func (t Tolerance) AtMost(bound float64) Tolerance {
	if !t.IsRelative() {
		return Absolute(min(t.Limit(), bound))
	}
	t.ceiling = min(t.ceiling, bound)
	return t
}

// Times returns the tolerance scaled by a positive factor.
func (t Tolerance) Times(factor float64) Tolerance {
	eps, rel := t.Parts()
	return Absolute(eps.Limit() * factor).Plus(Absolute(rel.Limit() * factor))
}
