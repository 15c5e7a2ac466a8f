package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/learn/calibrate"
	"github.com/epsnet/epsnet/internal/learn/dataset"
	"github.com/epsnet/epsnet/internal/learn/table"
	"github.com/epsnet/epsnet/internal/model"
)

func init() { register(evalCommand) }

// batchValues is about how many inputs and outputs eval holds at a time.
const batchValues = 1 << 15

func evalCommand() *cobra.Command {
	var intervals, probabilities bool
	cmd := &cobra.Command{
		Use:   "eval NET [POINTS.csv]",
		Short: "Evaluate a network on the rows of a CSV file",
		Long: `Evaluate a network, in its own precision, on each row of a CSV file or of standard input.
Columns are matched to the network's inputs by name, and others are ignored.
The result is CSV with one column for each output, and digits that read back exactly.`,
		Example: `  epsnet eval net.onnx points.csv
  printf 'x,y\n0.5,1\n' | epsnet eval net.onnx
  epsnet eval model.json rows.csv --intervals
  epsnet eval classifier.json rows.csv --probabilities`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return errors.New("eval takes a network's file and at most one CSV file; see epsnet eval --help")
			}
			return nil
		},
	}
	decimal := addDecimal(cmd)
	cmd.Flags().BoolVar(&intervals, "intervals", false, "for a fitted regression, add the ends of each prediction interval")
	cmd.Flags().BoolVar(&probabilities, "probabilities", false, "for a fitted classifier, add a column p_LABEL for each class")
	isBinary := cmd.Flags().Bool("binary", false, "read and write rows of little-endian float64, with no header, in place of CSV")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *isBinary && (intervals || probabilities || wantsJSON(cmd)) {
			return errors.New("--binary gives only the network's outputs: leave out the other flags")
		}
		m, err := format.Load(args[0])
		if err != nil {
			return err
		}
		warn(cmd, m.Warnings...)
		e, err := newEvaluation(m, intervals)
		if err == nil && probabilities {
			err = e.addProbabilities()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		path := "-"
		if len(args) == 2 {
			path = args[1]
		} else if file, ok := cmd.InOrStdin().(*os.File); ok && isTerminal(file) && !*isBinary {
			warn(cmd, "reading CSV from standard input: "+
				"give a header with "+table.List(dataset.ColumnNames(e.columns))+", then rows, then end of file")
		}
		if *isBinary {
			return e.runBinary(cmd, path)
		}
		src, name, err := openTable(cmd, path)
		if err != nil {
			return err
		}
		defer src.Close()
		r, err := table.NewReader(src, table.Options{Name: name, Wanted: dataset.ColumnNames(e.columns), Decimal: table.Mark(*decimal)})
		if err != nil {
			return err
		}
		return e.run(cmd, r)
	}
	return cmd
}

// evaluation is a model with the columns that it reads and writes.
type evaluation struct {
	*model.Model
	columns  []model.Column
	header   []string
	labels   []string          // set for a classifier
	slopes   *calibrate.Slopes // set if probabilities are wanted
	interval *model.Interval   // set if intervals are wanted
	stray    *strayRows        // set if the model has conditions
}

func newEvaluation(m *model.Model, intervals bool) (*evaluation, error) {
	e := &evaluation{Model: m, header: m.Outputs}
	if intervals && (m.Fitted == nil || m.Fitted.Interval == nil) {
		return nil, errors.New("only a regression made by epsnet fit has prediction intervals: leave out --intervals")
	}
	if f := m.Fitted; f != nil {
		e.columns, e.header = f.Columns, []string{f.Target}
		if f.Task == model.Classification {
			e.labels = f.Labels
		} else if intervals {
			e.header, e.interval = append(e.header, f.Target+"_low", f.Target+"_high"), f.Interval
		}
		return e, f.Check(m.Network.Inputs(), m.Network.Outputs())
	}
	for _, name := range m.Inputs {
		e.columns = append(e.columns, model.Column{Name: name, Lo: math.Inf(-1), Hi: math.Inf(1)})
	}
	if m.Box == "" {
		return e, nil
	}
	box, err := formula.ParseBox(m.Box)
	if err != nil {
		return nil, err
	}
	lo, hi := box.Ranges()
	if len(lo) != len(e.columns) {
		return nil, fmt.Errorf("the box has %s and the network %d: compile it again", counted(len(lo), "input"), len(e.columns))
	}
	round := m.Network.Precision().Round
	for i := range e.columns {
		e.columns[i].Lo, e.columns[i].Hi = min(lo[i], round(lo[i])), max(hi[i], round(hi[i]))
	}
	e.stray, err = newStrayRows(m)
	return e, err
}

func (e *evaluation) addProbabilities() error {
	switch {
	case e.labels == nil:
		return errors.New("only a classifier made by epsnet fit has probabilities: leave out --probabilities")
	case e.Fitted.Calibration == nil:
		return errors.New("this classifier was fitted by an older epsnet, and has no probabilities: fit it again")
	}
	e.slopes = new(calibrate.Slopes)
	copy(e.slopes[:], e.Fitted.Slopes)
	for _, label := range e.labels {
		e.header = append(e.header, "p_"+label)
	}
	return nil
}

func (e *evaluation) run(cmd *cobra.Command, r *table.Reader) error {
	var out rowWriter = newCSVRows(cmd.OutOrStdout(), e.header)
	if wantsJSON(cmd) {
		out = &jsonRows{out: cmd.OutOrStdout(), columns: e.header}
	}
	encoder := dataset.NewEncoder(r, e.columns, e.Fitted != nil)
	overflows, err := e.stream(cmd, r, encoder, out)
	if err != nil {
		out.fail(err)
		return err
	}
	warnings, outside := encoder.Warnings(), encoder.Outside
	if e.stray != nil && e.stray.count > 0 {
		warnings, outside = append(warnings, e.stray.warning()), outside+e.stray.count
	}
	if overflows > 0 {
		warnings = append(warnings, fmt.Sprintf("the network overflows %v in %s", e.Network.Precision(), counted(overflows, "output")))
	}
	warn(cmd, warnings...)
	return out.finish(outside, warnings)
}

// stream writes the rows' outputs a batch at a time, and counts those that are not finite.
func (e *evaluation) stream(cmd *cobra.Command, r *table.Reader, encoder *dataset.Encoder, out rowWriter) (overflows int, err error) {
	inputs, outputs := e.Network.Inputs(), e.Network.Outputs()
	batch := max(batchValues/(inputs+outputs), 64)
	var points []float64
	for more := true; more; points = points[:0] {
		for len(points) < batch*inputs && more {
			more = r.Next()
			if more {
				outside := encoder.Outside
				if points, err = encoder.Append(points); err != nil {
					return 0, err
				}
				if e.stray != nil && encoder.Outside == outside {
					e.stray.add(r.Line(), points[len(points)-inputs:])
				}
			}
		}
		values := make([]float64, len(points)/inputs*outputs)
		if err := cmp.Or(r.Err(), cmd.Context().Err(), sample.Run(e.Network, values, points)); err != nil {
			return 0, err
		}
		for row := range slices.Chunk(values, outputs) {
			for _, y := range row {
				if math.IsNaN(y) || math.IsInf(y, 0) {
					overflows++
				}
			}
			switch {
			case e.slopes != nil:
				out.label(e.labels[calibrate.Class(row)], e.slopes.AppendProbabilities(nil, row))
			case e.labels != nil:
				out.label(e.labels[calibrate.Class(row)], nil)
			case e.interval != nil:
				out.numbers([]float64{row[0], row[0] - e.interval.HalfWidth, row[0] + e.interval.HalfWidth})
			default:
				out.numbers(row)
			}
		}
		if err := out.flush(); err != nil {
			return 0, err
		}
	}
	return overflows, nil
}
