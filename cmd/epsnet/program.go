package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/format/milp"
	"github.com/epsnet/epsnet/internal/num/decimal"
)

// onlyOutput is the value of an objective's flag that was given without a name.
const onlyOutput = "the only output"

// addProgramFlags gives a command the flags of a mixed-integer model, which exportModel obeys. The command must have --output.
func addProgramFlags(cmd *cobra.Command) {
	for _, name := range []string{"minimize", "maximize"} {
		cmd.Flags().String(name, "", "in an .lp or .mps file, "+name+" the output with this `name`")
		cmd.Flag(name).NoOptDefVal = onlyOutput
	}
	negate := cmd.Flags().Bool("negate", false, "with --maximize, minimise the output's negative, as CBC and GLPK need in .mps")
	band := cmd.Flags().Bool("band", false, "in an .lp or .mps file, let each output be wherever the formula can be, so no true point is cut off")
	prefix := cmd.Flags().String("prefix", "", "in an .lp or .mps file, put this `text` before every name but the inputs'")
	sos2 := cmd.Flags().Bool("sos2", false, "in an .lp or .mps file, write curves as special ordered sets, which HiGHS and GLPK lack")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		minimize, maximize := cmd.Flag("minimize").Changed, cmd.Flag("maximize").Changed
		isProgram := format.UseOf(cmd.Flag("output").Value.String()) == format.Program
		switch {
		case minimize && maximize:
			return errors.New("a file has one objective: give --minimize or --maximize, not both")
		case *negate && !maximize:
			return errors.New("--negate writes a maximum as a minimum: give --maximize too, or leave it out")
		case (minimize || maximize) && !isProgram:
			return errors.New("only a mixed-integer model has an objective: write one, as in -o net.lp or -o net.mps")
		case (*band || *sos2 || *prefix != "") && !isProgram:
			return errors.New("--band, --prefix and --sos2 are for a mixed-integer model: write one, as in -o net.lp or -o net.mps")
		}
		return milp.CheckPrefix(*prefix)
	}
}

// exportOptionsOf returns the options that the flags give to a network with these outputs.
func exportOptionsOf(cmd *cobra.Command, outputs []string) (epsnet.ExportOptions, error) {
	isSet := func(name string) bool { return cmd.Flag(name).Value.String() == "true" }
	options := epsnet.ExportOptions{Negate: isSet("negate"), Band: isSet("band"), SOS2: isSet("sos2"), Prefix: cmd.Flag("prefix").Value.String()}
	flag, field := cmd.Flag("minimize"), &options.Minimize
	if cmd.Flag("maximize").Changed {
		flag, field = cmd.Flag("maximize"), &options.Maximize
	}
	if !flag.Changed {
		return options, nil
	}
	objective := milp.Objective{Maximize: flag.Name == "maximize", Output: strings.TrimPrefix(flag.Value.String(), onlyOutput)}
	output, err := objective.Find(outputs)
	*field = outputs[output]
	return options, err
}

// programSummary describes a mixed-integer model, as the results give it.
type programSummary struct {
	Formulation string       `json:"formulation"`
	Binaries    int          `json:"binaries"`
	Columns     int          `json:"columns"`
	Rows        int          `json:"rows"`
	Sets        int          `json:"sos2,omitempty"`
	BandBounds  []upperBound `json:"band_bounds,omitempty"`

	directBounds []float64
}

// summaryOf returns nil for nil.
func summaryOf(s *epsnet.ProgramSummary) *programSummary {
	if s == nil {
		return nil
	}
	summary := &programSummary{Formulation: "network", Binaries: s.Binaries, Columns: s.Columns, Rows: s.Rows, Sets: s.Sets,
		BandBounds: each(s.BandBounds, func(x float64) upperBound { return upperBound(x) }), directBounds: s.DirectBounds}
	if summary.isDirect() {
		summary.Formulation = "direct"
	}
	return summary
}

func (s *programSummary) isDirect() bool { return s != nil && s.directBounds != nil }

// print does nothing for nil.
func (s *programSummary) print(w io.Writer) {
	if s == nil {
		return
	}
	text := fmt.Sprintf("binaries %d, columns %d, rows %d", s.Binaries, s.Columns, s.Rows)
	if s.Sets > 0 {
		text += fmt.Sprintf(", SOS2 sets %d", s.Sets)
	}
	printRow(w, "model", text)
	if len(s.BandBounds) > 0 {
		widest := decimal.Up(float64(slices.Max(s.BandBounds)), usualDigits)
		printRow(w, "band", "the formula's value is feasible, and with the band no output is over "+widest+" from it")
	}
}

// stateDirect puts the bounds of a direct model in the place of the network's. Such a model is solved and not run,
// so no rounding adds to them, and no error is known to be attained.
func (o *outcome) stateDirect(bounds []float64) {
	for i, bound := range bounds {
		f := &o.Outputs[i]
		f.Bound = upperBound(decimal.Written(bound).Lo)
		f.RunBound, f.Attained, f.At, f.Used = f.Bound, 0, nil, 0
	}
	o.figures, o.Assumes = worst(o.Verdict, o.Outputs), []string{"The model's rows hold exactly. A solver's tolerances add to the bound."}
}

// printDirect is print for a direct model, which has no network behind it.
func (o outcome) printDirect(w io.Writer, banded bool) {
	subject := "the model"
	if banded {
		subject += ", but for its band,"
	}
	fmt.Fprintln(w, o.headlineOf(subject))
	for _, f := range o.Outputs[:min(len(o.Outputs), maxListed)] {
		label := "bound"
		if len(o.Outputs) > 1 {
			label = f.Name
		}
		printRow(w, label, f.Bound.beside(f.Eps)+" for a direct model, which has no network behind it")
	}
	if len(o.Outputs) > maxListed {
		printRow(w, "...", fmt.Sprintf("--json gives all %d outputs", len(o.Outputs)))
	}
	for _, note := range o.Limits {
		printRow(w, "limit", note)
	}
}
