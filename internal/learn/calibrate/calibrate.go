// Package calibrate turns a classifier's outputs into probabilities, and measures how well those match the rows.
//
// Classes are numbered from 0. A network has an output for each class, and the probabilities are their softmax, or it has one
// output, whose sign chooses between two classes. Either way the likeliest class is the one that the network predicts.
package calibrate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Sample holds a network's outputs on some rows, row-major, and the rows' classes.
type Sample struct {
	Outputs []float64
	Classes []int
}

func (s Sample) row(i int) []float64 {
	width := len(s.Outputs) / len(s.Classes)
	return s.Outputs[i*width:][:width]
}

// Class returns the class that one row's outputs predict.
func Class(outputs []float64) int {
	switch {
	case len(outputs) > 1:
		return floats.MaxIdx(outputs)
	case outputs[0] > 0:
		return 1
	}
	return 0
}

// Slopes turns a single output into the log-odds of class 1: it is multiplied by the slope of the class that it predicts.
// Two slopes suit classes of unequal size, as an intercept would, but they leave the odds even where the label changes.
type Slopes [2]float64

// AppendProbabilities appends the probability of each class, for one row's outputs. Several outputs need no slopes.
func (s Slopes) AppendProbabilities(dst, outputs []float64) []float64 {
	start := len(dst)
	if len(outputs) == 1 {
		dst = append(dst, 0, s[Class(outputs)]*outputs[0])
	} else {
		dst = append(dst, outputs...)
	}
	Softmax(dst[start:])
	return dst
}

// Softmax replaces log-odds by probabilities.
func Softmax[T float32 | float64](values []T) {
	largest, sum := slices.Max(values), T(0)
	for k, v := range values {
		values[k] = T(math.Exp(float64(v - largest)))
		sum += values[k]
	}
	for k := range values {
		values[k] /= sum
	}
}

// FitSlopes calibrates a single output on held-out rows.
func FitSlopes(s Sample) (slopes Slopes) {
	var sides [2]Sample
	for i, score := range s.Outputs {
		side := &sides[Class(s.row(i))]
		side.Outputs, side.Classes = append(side.Outputs, 0, score), append(side.Classes, s.Classes[i])
	}
	return Slopes{FitScale(sides[0]), FitScale(sides[1])}
}

// FitScale returns the factor on several outputs that gives held-out rows their least log loss. It is 1 if there are no rows.
//
// If no row is wrong, the loss falls for ever as the factor grows. So, as in Platt's method, each of the m rows counts as
// belonging to another class with the probability 1/(m+2). The loss is convex in the factor, and bisection finds where it is level.
func FitScale(s Sample) float64 {
	const (
		least, most = 1e-3, 1e3 // a positive factor keeps the order of the classes
		halvings    = 24        // leave six digits
	)
	if len(s.Classes) == 0 {
		return 1
	}
	width, doubt := len(s.row(0)), 1/float64(len(s.Classes)+2)
	observed := 0.0 // the sum of the outputs for the rows' classes
	for i, class := range s.Classes {
		own := s.row(i)[class]
		observed += (1-doubt)*own + doubt*(floats.Sum(s.row(i))-own)/float64(width-1)
	}
	lo, hi, p := float64(least), float64(most), make([]float64, width)
	for range halvings {
		middle, expected := math.Sqrt(lo*hi), 0.0
		for i := range s.Classes {
			Softmax(floats.ScaleTo(p, middle, s.row(i)))
			expected += floats.Dot(p, s.row(i))
		}
		if expected < observed {
			lo = middle
		} else {
			hi = middle
		}
	}
	return lo
}

// Measure returns the mean of −ln(the probability of a row's class), and the expected calibration error. For that, rows are put
// in bins by the probability of their predicted class. It is the gap between a bin's mean probability and its share of right
// labels, averaged over the rows.
func (s Slopes) Measure(sample Sample) (logLoss, calibrationError float64) {
	const (
		bins             = 10
		leastProbability = 1e-15 // keeps the loss finite
	)
	var gaps [bins]float64
	var p []float64
	for i, class := range sample.Classes {
		p = s.AppendProbabilities(p[:0], sample.row(i))
		logLoss -= math.Log(max(p[class], leastProbability))
		predicted := Class(sample.row(i))
		bin := min(max(int(p[predicted]*bins), 0), bins-1)
		gaps[bin] += p[predicted]
		if predicted == class {
			gaps[bin]--
		}
	}
	rows := float64(len(sample.Classes))
	return logLoss / rows, floats.Norm(gaps[:], 1) / rows
}
