package model

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Slack says how a layer of an imported network differs from the operation in its file.
type Slack struct {
	Relative  float64 `json:"relative"`  // each true weight and bias is within this share of the stored one
	Roundings int     `json:"roundings"` // roundings that a term can meet beyond those of a plain sum of products
	// Uncovered says that the file computes the layer in a way that the run-time assumptions do not cover.
	Uncovered bool `json:"uncovered,omitempty"`
}

// HasRoundedFactors reports whether some weights stand for factors of an imported file that are not floats.
func (m *Model) HasRoundedFactors() bool {
	return slices.ContainsFunc(m.Slack, func(s Slack) bool { return s.Relative > 0 })
}

// Around encloses the true weight for a stored one.
func (s Slack) Around(w float64) interval.Interval {
	if s.Relative == 0 {
		return interval.Point(w)
	}
	return interval.Point(w).Widen(interval.MulUp(math.Abs(w), s.Relative))
}
