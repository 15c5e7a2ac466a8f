package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/estimate"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/learn/dataset"
	"github.com/epsnet/epsnet/internal/learn/table"
	"github.com/epsnet/epsnet/internal/learn/train"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/sigma"
)

// estimateMethod is the method of a model that was fitted to a table.
const estimateMethod = "estimate"

func init() { register(fitCommand) }

type fitFlags struct {
	table                                dataset.Options
	estimator                            estimate.Options
	task, loss, activation, test, output string
	decimal                              *decimalMark
	limit                                *timeout
}

func fitCommand() *cobra.Command {
	var f fitFlags
	cmd := &cobra.Command{
		Use:   "fit TRAIN.csv --target COLUMN",
		Short: "Fit a network to a table: regression or classification",
		Long: `Fit a sparse, bounded network that predicts one column of a table from the others.
Validation chooses the smoothness and the activation. The errors are measured, and nothing is proved.`,
		Example: `  epsnet fit train.csv --target price -o model.json
  epsnet fit train.csv --target passed --test test.csv --ignore id --max-nonzeros 2000 -o model.onnx`,
		Args: oneArgument("a CSV file"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.table.Target, "target", "", "the column to predict")
	flags.StringVarP(&f.output, "output", "o", "", "save the model here; the extension picks the format")
	flags.StringVar(&f.task, "task", "", "regression or classification (default: classification if the target is text or has two values)")
	flags.StringVar(&f.loss, "loss", "", "for classification, hinge or logistic (default: hinge for two classes, and logistic for more)")
	flags.StringVar(&f.test, "test", "", "also measure the error on this CSV file")
	flags.StringSliceVar(&f.table.Ignore, "ignore", nil, "columns to leave out")
	flags.StringSliceVar(&f.table.Categories, "categories", nil, "columns to read as categories, although they hold numbers")
	flags.Float64Var(&f.estimator.Alpha, "alpha", 0, "the smoothness that sets the sizes (default: validation chooses 1, 4 or 8)")
	flags.StringVar(&f.activation, "activation", "", "any Lipschitz activation (default: validation chooses relu or swish)")
	flags.IntVar(&f.estimator.MaxNonzeros, "max-nonzeros", 0, "limit the network's non-zero weights and biases")
	flags.Float64Var(&f.estimator.Level, "level", 0.9, "the share of new rows that a prediction interval should hold")
	flags.Uint64Var(&f.estimator.Seed, "seed", 0, "the seed of the folds and of training")
	f.decimal, f.limit = addDecimal(cmd), addOptionalTimeout(cmd)
	completeFlag(cmd, "task", string(model.Regression), string(model.Classification))
	completeFlag(cmd, "loss", string(model.Hinge), string(model.Logistic))
	completeFlag(cmd, "activation", sigma.Names()...)
	return cmd
}

// check reads the flags, and finds what would otherwise fail only after the fit.
func (f *fitFlags) runChecker(cmd *cobra.Command, path string) (err error) {
	f.table.Task, f.table.Decimal = model.Task(strings.ToLower(f.task)), table.Mark(*f.decimal)
	if strings.TrimSpace(f.table.Target) == "" {
		return errors.New("name the column to predict, as in --target y")
	}
	if task := f.table.Task; task != "" && task != model.Regression && task != model.Classification {
		return fmt.Errorf("unknown task %q: use regression or classification", f.task)
	}
	switch f.table.Loss = model.Loss(strings.ToLower(f.loss)); {
	case f.loss == "":
	case f.table.Loss != model.Hinge && f.table.Loss != model.Logistic:
		return fmt.Errorf("unknown loss %q: use hinge or logistic", f.loss)
	case f.table.Task == model.Regression:
		return errors.New("--loss belongs to classification: leave it out")
	}
	for _, name := range []string{"alpha", "max-nonzeros", "level"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "0" {
			return fmt.Errorf("--%s is 0: give a positive number, or leave it out", name)
		}
	}
	if f.activation != "" {
		if f.estimator.Activation, err = activation.Parse(f.activation); err != nil {
			return err
		} else if err := train.CheckActivation(sigma.Func(f.estimator.Activation)); err != nil {
			return err
		}
	}
	if f.output == "" {
		return nil
	}
	if sameFile(f.output, path) || sameFile(f.output, f.test) {
		return fmt.Errorf("%s holds the data: save the model under another name", f.output)
	}
	return format.CheckPath(f.output)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// read reads the training table, and the test table if there is one.
func (f *fitFlags) read(cmd *cobra.Command, path string) (training, test *dataset.Set, err error) {
	src, name, err := openTable(cmd, path)
	if err != nil {
		return nil, nil, err
	}
	defer src.Close()
	f.table.Name = name
	if training, err = dataset.Read(src, f.table); err != nil || f.test == "" {
		return training, nil, err
	}
	more, name, err := openTable(cmd, f.test)
	if err != nil {
		return nil, nil, err
	}
	defer more.Close()
	if test, err = dataset.ReadLike(more, name, f.table.Decimal, &training.Schema); err != nil {
		return nil, nil, err
	}
	for _, note := range test.Notes {
		training.Notes = append(training.Notes, "in the test file, "+note)
	}
	return training, test, nil
}

func (f *fitFlags) run(cmd *cobra.Command, path string) error {
	start, deadline := time.Now(), f.limit.start(cmd)
	if err := f.runChecker(cmd, path); err != nil {
		return err
	}
	line := startProgress(cmd)
	result, err := before(cmd.Context(), deadline, "the fit", func(ctx context.Context) (*fitResult, error) {
		return f.fit(ctx, cmd, path, line)
	})
	line.stop()
	if err != nil {
		return err
	}
	warn(cmd, result.Warnings...)
	if f.output != "" {
		if err := save(cmd, f.output, verify.Unclaimed(result.model)); err != nil {
			return err
		}
	}
	result.Output, result.Seconds = f.output, time.Since(start).Seconds()
	return emit(cmd, result, result.print)
}

// fit reads the tables, and fits and tests a model.
func (f *fitFlags) fit(ctx context.Context, cmd *cobra.Command, path string, line *progress) (*fitResult, error) {
	line.show("reading")
	training, test, err := f.read(cmd, path)
	if err != nil {
		return nil, err
	}
	estimator := estimate.Regression
	switch training.Schema.Loss {
	case model.Hinge:
		estimator = estimate.Classification
	case model.Logistic:
		estimator = estimate.Multiclass
	}
	f.estimator.Progress = func(share float64) { line.show(fmt.Sprintf("fitting: %.0f%%", 100*share)) }
	fit, err := estimator(ctx, training.X, training.Y, f.estimator)
	if err != nil {
		return nil, err
	}
	result := newFitResult(fittedModel(training, fit), fit.Class, training.Notes)
	if test != nil {
		score, coverage, err := fit.Test(test.X, test.Y)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.test, err)
		}
		result.Test = new(model.Score(score))
		if result.Interval != nil {
			result.TestCoverage = &coverage
			return &result, nil
		}
		calibration, err := fit.TestCalibration(test.X, test.Y)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.test, err)
		}
		result.TestCalibration = new(model.Calibration(calibration))
	}
	return &result, nil
}

func fittedModel(set *dataset.Set, fit *estimate.Fit) *model.Model {
	f := set.Schema
	f.Rows, f.Alpha, f.Validated, f.Baseline = len(set.Y), fit.Alpha, model.Score(fit.Validated), model.Score(fit.Baseline)
	if f.Task == model.Regression {
		f.Interval = new(model.Interval(fit.Interval))
	} else {
		f.Calibration = new(model.Calibration(fit.Calibration))
	}
	if f.Loss == model.Hinge {
		f.Slopes = fit.Slopes[:]
	}
	for _, p := range fit.HeldOut[:min(len(fit.HeldOut), model.MaxHeldOut)] {
		f.HeldOut = append(f.HeldOut, model.Pair{Actual: set.Y[p.Row], Predicted: p.Value})
	}
	return &model.Model{Network: fit.Network, Inputs: f.InputNames(), Outputs: f.OutputNames(), Method: estimateMethod, Fitted: &f}
}

type classLimits struct {
	Depth     int     `json:"depth"`
	Width     int     `json:"width"`
	Nonzeros  int     `json:"nonzeros"`
	Magnitude float64 `json:"magnitude"`
}

type fitResult struct {
	Task            model.Task         `json:"task"`
	Target          string             `json:"target"`
	Loss            model.Loss         `json:"loss,omitempty"`
	Labels          []string           `json:"labels,omitempty"`
	Inputs          []string           `json:"inputs"`
	Rows            int                `json:"rows"`
	Validated       model.Score        `json:"validated"`
	Baseline        model.Score        `json:"baseline"`
	Test            *model.Score       `json:"test,omitempty"`
	Interval        *model.Interval    `json:"interval,omitempty"`
	TestCoverage    *float64           `json:"test_coverage,omitempty"`
	Calibration     *model.Calibration `json:"calibration,omitempty"`
	TestCalibration *model.Calibration `json:"test_calibration,omitempty"`
	Alpha           float64            `json:"alpha"`
	sizes
	Class    classLimits `json:"class"`
	Warnings []string    `json:"warnings"`
	Output   string      `json:"output,omitempty"`
	Seconds  float64     `json:"seconds"`

	model *model.Model
}

func newFitResult(m *model.Model, class estimate.Class, notes []string) fitResult {
	f := m.Fitted
	return fitResult{
		Task: f.Task, Target: f.Target, Loss: f.Loss, Labels: f.Labels, Inputs: m.Inputs, Rows: f.Rows,
		Validated: f.Validated, Baseline: f.Baseline, Interval: f.Interval, Calibration: f.Calibration, Alpha: f.Alpha,
		sizes: sizesOf(m.Network), Class: classLimits(class), Warnings: append([]string{}, notes...), model: m,
	}
}

func (r fitResult) print(w io.Writer) {
	measure, classes := "RMSE", ""
	if r.Task == model.Classification {
		measure, classes = "error rate", fmt.Sprintf(" (%s or %s)", r.Labels[0], r.Labels[1])
	}
	if len(r.Labels) > 2 {
		classes = fmt.Sprintf(" (%d classes)", len(r.Labels))
	}
	score := func(s model.Score) string {
		return fmt.Sprintf("%s %s ± %s", measure, significant(s.Error, 3), significant(s.StandardError, 2))
	}
	fmt.Fprintf(w, "fitted     %s of %s%s on %s, from %d rows\n", r.Task, r.Target, classes, counted(len(r.Inputs), "input"), r.Rows)
	fmt.Fprintf(w, "validated  %s (standard error), on %d held-out rows\n", score(r.Validated), r.Validated.Rows)
	fmt.Fprintf(w, "linear     %s, as a baseline on the same rows\n", score(r.Baseline))
	if r.Test != nil {
		fmt.Fprintf(w, "test       %s, on %s\n", score(*r.Test), counted(r.Test.Rows, "row"))
	}
	if i := r.Interval; i != nil {
		fmt.Fprintf(w, "interval   ± %s for %.4g%%; its coverage is %.1f%% of held-out rows",
			significant(i.HalfWidth, 3), 100*i.Level, 100*i.Coverage)
		if r.TestCoverage != nil {
			fmt.Fprintf(w, " and %.1f%% of test rows", 100**r.TestCoverage)
		}
		fmt.Fprintln(w)
	}
	if c := r.Calibration; c != nil {
		fmt.Fprintf(w, "calibrated log loss %s and calibration error %s on held-out rows", significant(c.LogLoss, 3), significant(c.Error, 2))
		if c := r.TestCalibration; c != nil {
			fmt.Fprintf(w, "; %s and %s on test rows", significant(c.LogLoss, 3), significant(c.Error, 2))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "network    %v\n", r.sizes)
	fmt.Fprintf(w, "class      checked for alpha %v: depth ≤ %d, width ≤ %d, non-zeros ≤ %d\n",
		r.Alpha, r.Class.Depth, r.Class.Width, r.Class.Nonzeros)
	if r.Output == "" {
		fmt.Fprintln(w, "not saved  add -o model.json to keep it")
	} else {
		fmt.Fprintf(w, "wrote      %s\n", r.Output)
	}
}

// significant rounds a measured figure to some digits.
func significant(x float64, digits int) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return table.NumberCell(rounded)
}
