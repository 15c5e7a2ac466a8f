// Package estimate fits sparse, bounded networks to data: least squares with a clipped output, and the hinge loss
// with a last ReLU stage. Their sizes follow Theorems 2 and 3 of Ohn and Kim, "Smooth function approximation by
// deep neural networks with general activation functions". Training is by gradient descent, which need not find the
// theorems' exact minimiser. [Multiclass] and the probabilities lie beyond the theorems.
// Every error here is measured on rows, and none is proved.
//
// The data needs at least 5 rows, at most 2000 inputs and no missing values. To save a fit, put its network in an epsnet.Model.
package estimate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/learn/calibrate"
	"github.com/epsnet/epsnet/internal/learn/train"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Options overrides what validation would choose. The zero value is a good start.
type Options struct {
	Alpha       float64               // the smoothness that sets the sizes
	Activation  activation.Activation // any that is Lipschitz
	MaxNonzeros int                   // a limit on the network's non-zero weights and biases
	Level       float64               // the share of new rows that a prediction interval should hold; by default 0.9
	Seed        uint64                // the same seed gives the same network on any number of cores
	Progress    func(share float64)   // told the share of the work that is done, one call at a time
}

// Fit is a fitted network, with what was measured of it.
type Fit struct {
	// Network reads a row as it was given. After [Classification], its output is clipped to [−1, 1], and predicts 1 where it is
	// above 0. After [Multiclass], it has an output for each class: the largest predicts, and their softmax gives the probabilities.
	Network *network.Network
	Alpha   float64 // the smoothness whose schedule gave the sizes
	Class   Class

	// Validated is the error on held-out rows. It is that of networks trained on four fifths of the rows, and
	// with less averaging than Network has, so it tends to be too high. Baseline is a linear model's on the same rows.
	Validated, Baseline Score
	HeldOut             []Prediction // in random order
	Interval            Interval     // for regression

	// Calibration is measured on the held-out rows, which also set the one or two factors that calibrate a classifier.
	Calibration Calibration
	// Slopes holds those factors after [Classification]. The log-odds of the label 1 are the output times the first where
	// the output is at most 0, and times the second where it is above.
	Slopes [2]float64

	loss train.Loss
}

// Class holds the limits against which the network was checked.
// Unlike that of a [network.Class], its Magnitude is for inputs scaled to [0, 1] and a standardised target, as in the theorems.
type Class struct {
	Depth, Width, Nonzeros int
	Magnitude              float64
}

// Prediction is what a network that had not seen a row gave for it. After [Multiclass], Value is the predicted class.
type Prediction struct {
	Row   int
	Value float64
}

// Regression fits y by least squares. x is row-major, with a row for each y.
func Regression(ctx context.Context, x, y []float64, opts Options) (*Fit, error) {
	return fit(ctx, train.Data{X: x, Y: y}, opts)
}

// Classification fits labels y, each −1 or 1, by the hinge loss. x is row-major, with a row for each y.
func Classification(ctx context.Context, x, y []float64, opts Options) (*Fit, error) {
	return fit(ctx, train.Data{X: x, Y: y, Loss: train.Hinge}, opts)
}

// Multiclass fits two or more classes by the logistic loss, which is also called the cross-entropy.
// y numbers the classes from 0, and each needs a row. x is row-major, with a row for each y.
func Multiclass(ctx context.Context, x, y []float64, opts Options) (*Fit, error) {
	return fit(ctx, train.Data{X: x, Y: y, Loss: train.Logistic}, opts)
}

func fit(ctx context.Context, data train.Data, opts Options) (*Fit, error) {
	if ctx == nil {
		return nil, errors.New("the context is nil: pass context.Background()")
	}
	if err := cmp.Or(ctx.Err(), opts.check(), checkData(data)); err != nil {
		return nil, err
	}
	candidates, err := candidatesFor(data, opts)
	if err != nil {
		return nil, err
	}
	data, order := sortColumns(data)
	s := newSelection(data, candidates, opts)
	winner, outputs, err := s.validate(ctx)
	if err != nil {
		return nil, err
	}
	refitted, err := s.refit(ctx, winner)
	if err != nil {
		return nil, err
	}
	f := &Fit{Alpha: winner.alpha, Class: Class(winner.plan.Class(len(data.Y), data.Inputs())), loss: data.Loss}
	rows, actual := s.heldOut()
	scale := 1.0
	switch sample := labelled(outputs, actual); data.Loss {
	case train.Squared:
		f.Interval = newInterval(actual, outputs, cmp.Or(opts.Level, defaultLevel))
	case train.Hinge:
		f.Slopes = calibrate.FitSlopes(sample)
		f.Calibration = f.measure(sample)
	case train.Logistic:
		scale = calibrate.FitScale(sample)
		floats.Scale(scale, sample.Outputs)
		f.Calibration = f.measure(sample)
	}
	if f.Network, err = restoreColumns(refitted, order, scale); err != nil {
		return nil, err
	}
	baseline, err := predictLinear(ctx, data, s.folds)
	if err != nil {
		return nil, err
	}
	predicted := f.predictions(outputs)
	f.Validated, f.Baseline = f.score(actual, predicted), f.score(actual, f.predictions(baseline))
	for i, row := range rows {
		f.HeldOut = append(f.HeldOut, Prediction{row, predicted[i]})
	}
	return f, nil
}

func (o Options) check() error {
	switch {
	case !(o.Alpha >= 0 && o.Alpha <= 100):
		return fmt.Errorf("alpha is %v: give a smoothness above 0 and at most 100", o.Alpha)
	case o.MaxNonzeros < 0:
		return fmt.Errorf("the limit on non-zeros is %d: give a positive number", o.MaxNonzeros)
	case !(o.Level >= 0 && o.Level < 1):
		return fmt.Errorf("the level is %v: give a share between 0 and 1, such as 0.95", o.Level)
	case o.Activation != activation.Activation{}:
		return train.CheckActivation(sigma.Func(o.Activation))
	}
	return nil
}

const (
	defaultLevel = 0.9
	extreme      = 1e100 // limits the data's sizes, so that squares and reciprocals stay finite
	maxClasses   = 200
	maxInputs    = 2000 // the baseline's work is cubic in them
)

func checkData(data train.Data) error {
	if err := checkRows(data); err != nil {
		return err
	}
	if len(data.Y) < foldCount {
		return fmt.Errorf("validation needs at least %d rows, and there are %d: add more", foldCount, len(data.Y))
	}
	span := slices.Max(data.Y) - slices.Min(data.Y)
	switch {
	case data.Inputs() > maxInputs:
		return fmt.Errorf("each row has %d inputs: give at most %d", data.Inputs(), maxInputs)
	case span == 0:
		return errors.New("the target is the same in every row: there is nothing to learn")
	case span < 1/extreme:
		return fmt.Errorf("the target varies by only %v: rescale it", span)
	}
	for class := range classCount(data) {
		if !slices.Contains(data.Y, float64(class)) {
			return fmt.Errorf("no row has class %d: number the classes from 0, with no gaps", class)
		}
	}
	for j, first := range data.Row(0) {
		span := 0.0
		for i := j; i < len(data.X); i += data.Inputs() {
			span = max(span, math.Abs(data.X[i]-first))
		}
		if span > 0 && span < 1/extreme {
			return fmt.Errorf("input %d varies by only %v: rescale it", j+1, span)
		}
	}
	return nil
}

// classCount is 0 unless the loss is logistic.
func classCount(data train.Data) int {
	if data.Loss != train.Logistic {
		return 0
	}
	return int(slices.Max(data.Y)) + 1
}

func checkRows(data train.Data) error {
	if len(data.Y) == 0 || len(data.X) == 0 || len(data.X)%len(data.Y) != 0 {
		return fmt.Errorf("%d values of x do not make %d rows: give one row for each y", len(data.X), len(data.Y))
	}
	for i, y := range data.Y {
		if !(math.Abs(y) <= extreme) {
			return fmt.Errorf("row %d: the target is %v: give a number within ±%v", i+1, y, extreme)
		}
		if data.Loss == train.Hinge && y != 1 && y != -1 {
			return fmt.Errorf("row %d: the label is %v: give −1 or 1", i+1, y)
		}
		if data.Loss == train.Logistic && (y != math.Trunc(y) || y < 0 || y >= maxClasses) {
			return fmt.Errorf("row %d: the class is %v: give a whole number from 0 to %d", i+1, y, maxClasses-1)
		}
		for j, x := range data.Row(i) {
			if !(math.Abs(x) <= extreme) {
				return fmt.Errorf("row %d: input %d is %v: give a number within ±%v", i+1, j+1, x, extreme)
			}
		}
	}
	return nil
}
