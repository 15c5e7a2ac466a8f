package study

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// Line is a least-squares line.
type Line struct {
	Slope, Intercept float64
	StandardError    float64 // of the slope, from the residuals; NaN with under three points
}

// FitLine fits y = Intercept + Slope·x.
func FitLine(x, y []float64) Line {
	l := Line{StandardError: math.NaN()}
	l.Intercept, l.Slope = stat.LinearRegression(x, y, nil, false)
	if n := float64(len(x)); n > 2 {
		squares := 0.0
		for i := range x {
			residual := y[i] - l.Intercept - l.Slope*x[i]
			squares += residual * residual
		}
		l.StandardError = math.Sqrt(squares / (n - 2) / ((n - 1) * stat.Variance(x, nil)))
	}
	return l
}

// FitPowerLaw fits log y = Intercept + Slope·log x, in natural logarithms.
func FitPowerLaw(x, y []float64) Line { return FitLine(logs(x), logs(y)) }

func logs(values []float64) []float64 {
	result := make([]float64, len(values))
	for i, v := range values {
		result[i] = math.Log(v)
	}
	return result
}
