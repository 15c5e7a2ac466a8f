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

// Fitted describes a network that was estimated from a table. Its figures are measured, never proved.
type Fitted struct {
	Task   Task   `json:"task"`
	Target string `json:"target"`
	// Labels holds the two classes: the first for an output up to 0, the second for one above.
	Labels  []string `json:"labels,omitempty"`
	Columns []Column `json:"columns"`
	Rows    int      `json:"rows"`
	Alpha   float64  `json:"alpha"` // the smoothness whose schedule gave the sizes

	// Validated is the network's error on held-out rows, and Baseline that of a linear model on the same.
	Validated Score `json:"validated"`
	Baseline  Score `json:"baseline"`
	// Interval is set for regression.
	Interval *Interval `json:"interval,omitempty"`
	// HeldOut has at most MaxHeldOut of those rows. Classes are −1 and 1.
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

// Pair is a held-out row's target and its prediction.
type Pair struct {
	Actual    float64 `json:"actual"`
	Predicted float64 `json:"predicted"`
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
	case f.Task == Classification && len(f.Labels) != 2:
		return fmt.Errorf("a classifier needs two labels, not %d: fit it again", len(f.Labels))
	case outputs != 1 || len(f.InputNames()) != inputs:
		return errors.New("the fitted columns do not match the network's inputs and output: fit it again")
	}
	return nil
}
