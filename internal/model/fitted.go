package model

import (
	"errors"
	"fmt"
)

// Task says what a fitted network predicts.
type Task string

// The tasks.
const (
	Regression     Task = "regression"
	Classification Task = "classification"
)

// Loss says how a classifier was trained, and so what its outputs mean.
type Loss string

// The losses. A classifier that names none has the hinge loss.
const (
	Hinge    Loss = "hinge"    // one output: it means the first of two labels up to 0, and the second above
	Logistic Loss = "logistic" // an output for each label: the largest predicts, and their softmax gives the probabilities
)

// Fitted describes a network that was estimated from a table. Its figures are measured, never proved.
type Fitted struct {
	Task    Task     `json:"task"`
	Target  string   `json:"target"`
	Loss    Loss     `json:"loss,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	Columns []Column `json:"columns"`
	Rows    int      `json:"rows"`
	Alpha   float64  `json:"alpha"` // the smoothness whose schedule gave the sizes

	// Validated is the network's error on held-out rows, and Baseline that of a linear model on the same.
	Validated Score `json:"validated"`
	Baseline  Score `json:"baseline"`
	// Interval is set for regression.
	Interval *Interval `json:"interval,omitempty"`
	// Calibration is set for a classifier that gives probabilities. With the hinge loss they need the two Slopes: the log-odds
	// of the second label are the output times the first slope where it is at most 0, and times the second where it is above.
	Calibration *Calibration `json:"calibration,omitempty"`
	Slopes      []float64    `json:"slopes,omitempty"`
	// HeldOut has at most MaxHeldOut of those rows, with classes as Code gives them.
	HeldOut []Pair `json:"held_out,omitempty"`
}

// MaxHeldOut limits the sample of held-out rows in a model.
const MaxHeldOut = 500

// Column is a column of the table that the network reads.
// A column of numbers is one input. A column of text is one input for each category, which is 1 or 0.
type Column struct {
	Name       string   `json:"name"`
	Lo         float64  `json:"lo"` // the training range
	Hi         float64  `json:"hi"`
	Median     float64  `json:"median"` // stands in for an empty cell
	Categories []string `json:"categories,omitempty"`
}

// Score is a root-mean-square error, or for classification the share of wrong labels.
type Score struct {
	Error         float64 `json:"error"`
	StandardError float64 `json:"standard_error"`
	Rows          int     `json:"rows"`
}

// Interval is a prediction interval: the prediction ± HalfWidth is meant to hold a share Level of new rows.
type Interval struct {
	Level     float64 `json:"level"`
	HalfWidth float64 `json:"half_width"`
	// Coverage is the share of held-out rows within a width that was set on other held-out rows.
	Coverage float64 `json:"coverage"`
}

// Calibration measures a classifier's probabilities: their log loss, and their expected calibration error.
type Calibration struct {
	LogLoss float64 `json:"log_loss"`
	Error   float64 `json:"error"`
}

// Pair is a held-out row's target and its prediction.
type Pair struct {
	Actual    float64 `json:"actual"`
	Predicted float64 `json:"predicted"`
}

// Code returns the number that stands for one of the labels in training: its index, or −1 or 1 for the hinge loss.
func (f *Fitted) Code(label int) float64 {
	if f.Loss == Logistic {
		return float64(label)
	}
	return float64(2*label - 1)
}

// OutputNames names the network's outputs: the target's name, or name=label.
func (f *Fitted) OutputNames() []string {
	if f.Loss != Logistic {
		return []string{f.Target}
	}
	var names []string
	for _, label := range f.Labels {
		names = append(names, f.Target+"="+label)
	}
	return names
}

// InputNames names the network's inputs: a column's name, or name=category.
func (f *Fitted) InputNames() []string {
	var names []string
	for _, c := range f.Columns {
		if len(c.Categories) == 0 {
			names = append(names, c.Name)
		}
		for _, category := range c.Categories {
			names = append(names, c.Name+"="+category)
		}
	}
	return names
}

// Check reports whether f can describe a network with these numbers of inputs and outputs.
func (f *Fitted) Check(inputs, outputs int) error {
	switch {
	case f.Task != Regression && f.Task != Classification:
		return fmt.Errorf("unknown task %q: use regression or classification", f.Task)
	case f.Loss != "" && (f.Task != Classification || f.Loss != Hinge && f.Loss != Logistic):
		return fmt.Errorf("%s has no loss %q: fit it again", f.Task, f.Loss)
	case f.Task == Classification && (len(f.Labels) < 2 || len(f.Labels) > 2 && f.Loss != Logistic):
		return fmt.Errorf("a classifier needs two labels, or more with the logistic loss, and this has %d: fit it again", len(f.Labels))
	case f.Calibration != nil && f.Loss != Logistic && !(len(f.Slopes) == 2 && f.Slopes[0] > 0 && f.Slopes[1] > 0):
		return errors.New("the classifier's probabilities need two positive slopes: fit it again")
	case len(f.OutputNames()) != outputs || len(f.InputNames()) != inputs:
		return errors.New("the fitted columns do not match the network's inputs and output: fit it again")
	}
	return nil
}
