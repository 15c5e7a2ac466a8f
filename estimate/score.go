package estimate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/epsnet/epsnet/internal/learn/calibrate"
	"github.com/epsnet/epsnet/internal/learn/train"
)

// Score is a root-mean-square error or, for a classifier, the share of wrong labels.
type Score struct {
	Error         float64
	StandardError float64
	Rows          int
}

// Interval says that a prediction ± HalfWidth should hold a share Level of new rows that are drawn as the old were.
type Interval struct {
	Level     float64
	HalfWidth float64
	// Coverage is measured: the share of held-out rows within a width that was set on the other half of them.
	Coverage float64
}

// Test scores the network on new rows. For regression, it also gives the share of them within their prediction intervals.
func (f *Fit) Test(x, y []float64) (score Score, coverage float64, err error) {
	outputs, err := f.testOutputs(x, y)
	if err != nil {
		return Score{}, 0, err
	}
	if f.loss == train.Squared {
		coverage = float64(countWithin(distances(y, outputs), f.Interval.HalfWidth)) / float64(len(y))
	}
	return f.score(y, f.predictions(outputs)), coverage, nil
}

// testOutputs checks some labelled rows, and evaluates the network on them.
func (f *Fit) testOutputs(x, y []float64) ([]float64, error) {
	outputs, err := f.outputs(x)
	if err != nil {
		return nil, err
	}
	if inputs := f.Network.Inputs(); len(x) != inputs*len(y) {
		return nil, fmt.Errorf("x holds %d values for %d rows: give %d for each row, as in training", len(x), len(y), inputs)
	}
	if err := checkRows(train.Data{X: x, Y: y, Loss: f.loss}); err != nil {
		return nil, err
	}
	if last := f.Network.Outputs() - 1; f.loss == train.Logistic && slices.Max(y) > float64(last) {
		return nil, fmt.Errorf("y has class %v: give classes up to %d, as in training", slices.Max(y), last)
	}
	return outputs, nil
}

func (f *Fit) outputs(x []float64) ([]float64, error) {
	if f == nil || f.Network.Outputs() == 0 || (f.Network.Outputs() > 1) != (f.loss == train.Logistic) {
		return nil, errors.New("the fit has no network that suits it: get one from Regression, Classification or Multiclass")
	}
	inputs := f.Network.Inputs()
	if len(x)%inputs != 0 {
		return nil, fmt.Errorf("x holds %d values: give %d for each row, as in training", len(x), inputs)
	}
	outputs := make([]float64, len(x)/inputs*f.Network.Outputs())
	return outputs, f.Network.Eval(outputs, x)
}

// predictions returns one number for each row: its only output, or the class of its largest.
func (f *Fit) predictions(outputs []float64) (predicted []float64) {
	if f.loss != train.Logistic {
		return outputs
	}
	for row := range slices.Chunk(outputs, f.Network.Outputs()) {
		predicted = append(predicted, float64(calibrate.Class(row)))
	}
	return predicted
}

func (f *Fit) score(actual, predicted []float64) Score {
	losses, n := distances(actual, predicted), float64(len(actual))
	if f.loss != train.Squared {
		wrong := 0.0
		for i, y := range actual {
			if f.loss == train.Hinge && (predicted[i] > 0) != (y > 0) || f.loss == train.Logistic && predicted[i] != y {
				wrong++
			}
		}
		return Score{wrong / n, math.Sqrt(wrong / n * (1 - wrong/n) / n), len(actual)}
	}
	largest := slices.Max(losses)
	if largest == 0 {
		return Score{Rows: len(actual)}
	}
	for i, distance := range losses {
		losses[i] = math.Pow(distance/largest, 2) // scaled, since the variance has fourth powers
	}
	// The root's standard error follows from the mean square's by the delta method.
	mean, deviation := stat.PopMeanStdDev(losses, nil)
	return Score{largest * math.Sqrt(mean), largest * deviation / math.Sqrt(n) / (2 * math.Sqrt(mean)), len(actual)}
}

func newInterval(actual, predicted []float64, level float64) Interval {
	residuals := distances(actual, predicted)
	a, b := residuals[:len(residuals)/2], residuals[len(residuals)/2:]
	covered := countWithin(a, conformalWidth(b, level)) + countWithin(b, conformalWidth(a, level))
	return Interval{level, conformalWidth(residuals, level), float64(covered) / float64(len(residuals))}
}

// conformalWidth is residual number ⌈level·(m+1)⌉ of m: one more, drawn like them, is within it with at least that
// probability. If m is too small for the level, it is the largest.
func conformalWidth(residuals []float64, level float64) float64 {
	rank := int(math.Ceil(level * float64(len(residuals)+1)))
	return slices.Sorted(slices.Values(residuals))[min(rank, len(residuals))-1]
}

func distances(actual, predicted []float64) []float64 {
	result := make([]float64, len(actual))
	for i, y := range actual {
		result[i] = math.Abs(y - predicted[i])
	}
	return result
}

func countWithin(residuals []float64, width float64) (count int) {
	for _, r := range residuals {
		if r <= width {
			count++
		}
	}
	return count
}
