// Package interval encloses real numbers between two floats.
package interval

// Interval is the set of reals from Lo to Hi. An end may be infinite.
type Interval struct{ Lo, Hi float64 }
