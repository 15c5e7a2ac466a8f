package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Side is the side of the formula f on which a network N must stay, in real arithmetic.
type Side int

// The sides.
const (
	Either Side = iota
	Over        // N ≥ f
	Under       // N ≤ f
)

var sideNames = []string{Either: "", Over: "over", Under: "under"}

// ParseSide reads "over", "under", or nothing for Either.
func ParseSide(text string) (Side, error) {
	side := Side(slices.Index(sideNames, strings.ToLower(text)))
	if !side.Known() {
		return Either, fmt.Errorf("unknown side %.40q: use over or under", text)
	}
	return side, nil
}

// Known reports whether s is one of the sides.
func (s Side) Known() bool { return s >= 0 && int(s) < len(sideNames) }

// String returns the text that ParseSide reads.
func (s Side) String() string { return sideNames[s] }

// Requirement is what the error N − f of one output must meet, at every point of the box.
type Requirement struct {
	Real Tolerance // for the network in real arithmetic
	Run  Tolerance // for the network as it runs in its own precision
	Side Side
	// Range is for the output N itself.
	Range Range

	onValue bool // see OnValue
}

// OnValue returns a requirement that is to be held against an output's value, in the place of its error: that it lie in the range.
func OnValue(r Range) Requirement {
	return Requirement{Real: Finite(), Run: Finite(), Range: r, onValue: true}
}

// Check reports a requirement that makes no sense.
func (r Requirement) Check() error {
	if !(r.Real.Limit() >= 0 && r.Run.Limit() >= 0) {
		return errors.New("a tolerance is negative or not a number: give a positive one")
	}
	if r.Run.IsRelative() && !(r.Run.Covers(r.Real) && r.Real.Covers(r.Run)) || !(r.Real.relative >= 0) {
		return errors.New("a relative tolerance is negative, or differs between real arithmetic and a run")
	}
	if !r.Side.Known() {
		return fmt.Errorf("unknown side %d", int(r.Side))
	}
	return nil
}

// Absolute returns the part of the requirement on the error that does not depend on the formula's value.
func (r Requirement) Absolute() Requirement {
	return Requirement{Real: r.Real.Ceiling(), Run: r.Run.Ceiling(), Side: r.Side}
}

// Allowed returns the errors that meet the requirement in real arithmetic. They are finite even with no tolerance.
func (r Requirement) Allowed() interval.Interval {
	allowed := interval.Symmetric(min(r.Real.Limit(), Finite().Limit()))
	switch r.Side {
	case Over:
		allowed.Lo = 0
	case Under:
		allowed.Hi = 0
	}
	if r.onValue {
		return allowed.Intersect(r.Range.Inner())
	}
	return allowed
}

// AllowedInRun returns the same for a run.
func (r Requirement) AllowedInRun() interval.Interval {
	if r.onValue {
		return r.Allowed()
	}
	return interval.Symmetric(r.Run.Limit())
}

// MetInReal reports whether an enclosure of the error in real arithmetic meets its part of the requirement.
func (r Requirement) MetInReal(err interval.Interval) bool {
	return err.IsFinite() && r.Allowed().Encloses(err)
}

// MetInRun reports whether an enclosure of the error of a run meets its part of the requirement.
func (r Requirement) MetInRun(err interval.Interval) bool {
	return !r.Run.Given() || r.Run.MetBy(err.Mag()) && r.AllowedInRun().Encloses(err)
}

// RefutedBy reports whether an enclosure of the error at one point, in real arithmetic, shows that the requirement fails.
func (r Requirement) RefutedBy(err interval.Interval) bool {
	wrongSide := r.Side == Over && err.Hi < 0 || r.Side == Under && err.Lo > 0
	return wrongSide || r.onValue && r.Range.Excludes(err) || r.Real.RefutedBy(max(err.Lo, -err.Hi))
}
