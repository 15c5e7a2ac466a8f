// Package claim holds what the formats that are only written have in common: they state a model's claim in words.
package claim

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/decimal"
)

// WhenRun says what becomes of the claim in a format whose only use is to be run in floating point.
func WhenRun(m *model.Model) (warnings []string, err error) {
	if m.Certificate == nil {
		return nil, nil
	}
	for o, c := range m.Certificate.Outputs {
		switch {
		case math.IsInf(c.RunBound, 1):
			return nil, errors.New("the claim holds only in real arithmetic, so running the network would void it; " +
				"compile without Options.Ideal, or in float64")
		case c.Eps.IsRelative() && !m.Certificate.Ideal:
		case c.Eps.IsRelative():
			warnings = append(warnings, fmt.Sprintf("%s is proved to meet its relative tolerance only in real arithmetic; "+
				"compile without Options.Ideal to meet it as it runs", m.Outputs[o]))
		case !c.Eps.MetBy(c.RunBound):
			warnings = append(warnings, fmt.Sprintf("as it runs, %s is proved only to within %s, which is more than eps; "+
				"compile without Options.Ideal to meet eps",
				m.Outputs[o], decimal.Up(c.RunBound, 4)))
		}
	}
	return warnings, nil
}

// Bounded reports whether the model states a finite bound for every output.
func Bounded(m *model.Model) bool {
	return m.Certificate != nil && !slices.ContainsFunc(m.Certificate.Outputs, func(c model.Claim) bool { return math.IsInf(c.Bound, 1) })
}
