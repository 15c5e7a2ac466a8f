package study

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// slope is that of the least-squares line.
func slope(x, y []float64) float64 {
	_, slope := stat.LinearRegression(x, y, nil, false)
	return slope
}

// exponent is the slope of log y against log x.
func exponent(x, y []float64) float64 { return slope(logs(x), logs(y)) }

func logs(values []float64) []float64 {
	result := make([]float64, len(values))
	for i, v := range values {
		result[i] = math.Log(v)
	}
	return result
}

// slopeCell adds 0 to turn −0 into 0.
func slopeCell(slope float64) Cell { return Number(math.Round(1000*slope)/1000 + 0) }
