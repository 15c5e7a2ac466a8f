// Package omlt serves OMLT, which builds a mixed-integer model from an ONNX file: it balances the network's scales,
// and writes the file of input bounds that OMLT looks for.
package omlt

import (
	"encoding/json"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Suffix is added to the name of the ONNX file.
const Suffix = ".bounds.json"

type bound struct {
	Key   int     `json:"key"`
	Lower float64 `json:"lower_bound"`
	Upper float64 `json:"upper_bound"`
}

// Encode returns the file for a box.
func Encode(box []interval.Interval) ([]byte, error) {
	bounds := make([]bound, len(box))
	for i, side := range box {
		bounds[i] = bound{i, side.Lo, side.Hi}
	}
	data, err := json.MarshalIndent(bounds, "", "  ")
	return append(data, '\n'), err
}
