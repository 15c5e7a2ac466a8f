package network

import (
	"fmt"
	"strings"
)

// Precision is the number format in which a network is stored and meant to run.
type Precision int

// The precisions. The zero value is Float64.
const (
	Float64 Precision = iota
	Float32
)

// ParsePrecision reads "float64" or "float32".
func ParsePrecision(text string) (Precision, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "float64":
		return Float64, nil
	case "float32":
		return Float32, nil
	}
	return 0, fmt.Errorf("unknown precision %q: use float64 or float32", text)
}

// String returns the text that [ParsePrecision] reads.
func (p Precision) String() string {
	switch p {
	case Float64:
		return "float64"
	case Float32:
		return "float32"
	}
	return fmt.Sprintf("Precision(%d)", int(p))
}

// Round returns the number of this precision that is nearest to x.
func (p Precision) Round(x float64) float64 {
	if p == Float32 {
		return float64(float32(x))
	}
	return x
}
