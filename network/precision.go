package network

import (
	"fmt"
	"strings"

	"github.com/epsnet/epsnet/internal/num/arith"
)

// Precision is the number format in which a network is stored and meant to run.
type Precision int

// The precisions. The zero value is Float64.
const (
	Float64 = Precision(arith.Float64)
	Float32 = Precision(arith.Float32)
	// Float16 has float16 weights and neurons, with each sum in float32.
	Float16 = Precision(arith.Float16)
	// Int16 and Int8 have integer weights and neurons, with exact sums. See [Quantisation].
	Int16 = Precision(arith.Int16)
	Int8  = Precision(arith.Int8)
)

// ParsePrecision reads "float64", "float32", "float16", "int16" or "int8".
func ParsePrecision(text string) (Precision, error) {
	var names []string
	for _, a := range arith.All() {
		if strings.EqualFold(strings.TrimSpace(text), a.String()) {
			return Precision(a), nil
		}
		names = append(names, a.String())
	}
	return 0, fmt.Errorf("unknown precision %q: use one of %s", text, strings.Join(names, ", "))
}

// String returns the text that [ParsePrecision] reads.
func (p Precision) String() string {
	if !arith.Of(p).Known() {
		return fmt.Sprintf("Precision(%d)", int(p))
	}
	return arith.Of(p).String()
}

// Round returns the number of this precision that is nearest to x. For Int16 and Int8 that is a float32, as their networks take.
func (p Precision) Round(x float64) float64 {
	if !arith.Of(p).Known() {
		return x
	}
	return arith.Of(p).Round(x)
}
