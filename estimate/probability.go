package estimate

import (
	"errors"
	"slices"

	"github.com/epsnet/epsnet/internal/learn/calibrate"
	"github.com/epsnet/epsnet/internal/learn/train"
)

// Calibration says how well a classifier's probabilities matched some rows. Lower is better for both figures.
type Calibration struct {
	// LogLoss is the mean of −ln p, where p is the probability that was given to a row's own class.
	LogLoss float64
	// Error is the expected calibration error. Rows are put in ten bins by the probability of their predicted class, and this is
	// the mean gap between that probability and the bin's share of right labels. Chance alone makes it large on few rows.
	Error float64
}

// Probabilities returns a row for each row of x, with the probability of each class: of −1 and then 1 after [Classification].
// The likeliest class is the one that the network predicts.
func (f *Fit) Probabilities(x []float64) ([]float64, error) {
	if f == nil || f.loss == train.Squared {
		return nil, errNoClassifier
	}
	outputs, err := f.outputs(x)
	if err != nil {
		return nil, err
	}
	var p []float64
	for row := range slices.Chunk(outputs, f.Network.Outputs()) {
		p = calibrate.Slopes(f.Slopes).AppendProbabilities(p, row)
	}
	return p, nil
}

// TestCalibration measures the probabilities on new rows.
func (f *Fit) TestCalibration(x, y []float64) (Calibration, error) {
	if f == nil || f.loss == train.Squared {
		return Calibration{}, errNoClassifier
	}
	outputs, err := f.testOutputs(x, y)
	if err != nil {
		return Calibration{}, err
	}
	return f.measure(labelled(outputs, y)), nil
}

var errNoClassifier = errors.New("only a classifier has probabilities: get one from Classification or Multiclass")

func (f *Fit) measure(sample calibrate.Sample) (c Calibration) {
	c.LogLoss, c.Error = calibrate.Slopes(f.Slopes).Measure(sample)
	return c
}

func labelled(outputs, y []float64) calibrate.Sample {
	sample := calibrate.Sample{Outputs: outputs}
	for _, label := range y {
		sample.Classes = append(sample.Classes, classOf(label))
	}
	return sample
}

// classOf numbers the classes from 0, so the label −1 is class 0.
func classOf(label float64) int { return max(int(label), 0) }
