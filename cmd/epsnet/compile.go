package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/cost"
	"github.com/epsnet/epsnet/internal/export"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

func init() { register(compileCommand) }

// compileFlags holds the flags of compile. Those that need no parsing go straight into the options.
type compileFlags struct {
	options                     epsnet.Options
	box, formulaFile, output    string
	keep                        string
	tolerance                   *toleranceFlags
	activation, precision, side string
	limit                       *timeout
	dumpPasses                  bool
}

// compiled is the result of compile.
type compiled struct {
	outcome
	*programSummary
	File     string   `json:"file,omitempty"`
	CutShort bool     `json:"cut_short"`
	Notes    []string `json:"notes,omitempty"`
	Error    string   `json:"error,omitempty"`
}

func compileCommand() *cobra.Command {
	var f compileFlags
	cmd := &cobra.Command{
		Use:   "compile FORMULA --box BOX --eps EPS -o NET",
		Short: "Build a small network that is proved to be within eps of a formula",
		Long: `Build a small network that is proved to be within eps of a formula, everywhere in a box.

A formula has + - * / ^, pi, e, functions such as sin, exp, sqrt, abs, min and max,
; between outputs, and name = expr; for a shared term. The box gives the inputs' order.
With --precision float16, int16 or int8, the network is built for that format's rounding,
and without --eps it has the least error that was found there.
The extension of NET picks its format: ` + strings.Join(format.Extensions(false), " "),
		Example: `  epsnet compile 'sin(x)*exp(-y^2)' --box x=-pi:pi,y=-2:2 --eps 1e-4 -o net.onnx
  epsnet compile 'y; -sin(x)-0.1*y' --box x=-pi:pi,y=-4:4 --eps 1e-3 --precision float32 -o pendulum.json
  epsnet compile 'exp(x)' --box x=-10:10 --rel 1% -o exp.json
  epsnet compile 'gelu(x)' --box x=-8:8 --precision int8 -o gelu.onnx
  epsnet compile 'exp(x)' --box x=0:1 --neurons 8 -o small.onnx`,
		Annotations:       map[string]string{takesFormula: "true"},
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case f.formulaFile == "":
				return oneArgument("a formula")(cmd, args)
			case len(args) > 0:
				return errors.New("give a formula or --formula-file, not both")
			}
			return nil
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.box, "box", "", "a range for each input: x=0:1,y=-pi:pi")
	addWhere(cmd, &f.options.Where)
	f.tolerance = addTolerance(cmd)
	flags.StringVarP(&f.output, "output", "o", "", "the `file` to write")
	flags.StringVar(&f.keep, "keep", "", "also save the network in this .json `file`, for an output that epsnet cannot read back")
	flags.StringVar(&f.formulaFile, "formula-file", "", "read the formula from this `file`; - is standard input")
	flags.StringVar(&f.activation, "activation", "relu", "the activation's `name`, with any parameter after a colon")
	flags.StringVar(&f.precision, "precision", "float64", "float64, float32, float16, int16 or int8; the last three need no --eps")
	flags.BoolVar(&f.options.Ideal, "ideal", false, "meet eps in real arithmetic, whatever rounding adds when the network runs")
	flags.StringVar(&f.side, "side", "", "over or under: in real arithmetic, the network is never below, or never above, the formula")
	flags.StringVar(&f.options.Range, "range", "", rangeUsage)
	flags.StringArrayVar(&f.options.Through, "through", nil, "a `point`, such as x=0,y=0, at which the network equals the formula; may be repeated")
	flags.StringVar(&f.options.Method, "method", "auto", "auto, structural, fit or holder")
	flags.StringVar(&f.options.Cost, "cost", "", "what to make small: neurons, weights or binaries (default neurons; binaries for .lp and .mps)")
	flags.IntVar(&f.options.MaxDepth, "max-depth", 0, "the most hidden layers")
	flags.Float64Var(&f.options.MaxWeight, "max-weight", 0, "the largest size of a weight or bias")
	flags.IntVar(&f.options.Neurons, "neurons", 0, "the most hidden neurons; without --eps, seek the least error at that size")
	flags.Float64Var(&f.options.Alpha, "alpha", 0, "the Hölder smoothness, for --method holder")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "the seed of the builders that use chance")
	flags.BoolVar(&f.dumpPasses, "dump-passes", false, "print the result of each pass of the structural builder to stderr")
	flags.Lookup("dump-passes").Hidden = true
	flags.StringSliceVar(&f.options.Integer, "integer", nil, "in an .lp or .mps file, the inputs with these `names` take only whole values")
	addProgramFlags(cmd)
	f.limit = addTimeout(cmd)
	completeFlag(cmd, "activation", sigma.Names()...)
	completeFlag(cmd, "precision", "float64", "float32", "float16", "int16", "int8")
	completeFlag(cmd, "side", spec.Over.String(), spec.Under.String())
	completeFlag(cmd, "cost", cost.Names()...)
	completeFlag(cmd, "method", build.Methods()...)
	return cmd
}

// parse completes the options, and refuses what would fail only after the work is done.
func (f *compileFlags) parse(cmd *cobra.Command) error {
	o := &f.options
	if err := refuseEmpty(cmd, "output", "side", "cost", "range"); err != nil {
		return err
	}
	if err := checkKept(f.keep); err != nil {
		return err
	}
	for _, limit := range []struct {
		flag  string
		value float64
	}{{"max-depth", float64(o.MaxDepth)}, {"max-weight", o.MaxWeight}, {"neurons", float64(o.Neurons)}, {"alpha", o.Alpha}} {
		if cmd.Flags().Changed(limit.flag) && !(limit.value > 0 && limit.value <= math.MaxFloat64) {
			return fmt.Errorf("--%s must be positive and finite, not %v", limit.flag, limit.value)
		}
	}
	tolerances, epsErr := f.tolerance.parse(cmd)
	nonlinear, activationErr := parseNonlinear(f.activation)
	precision, precisionErr := network.ParsePrecision(f.precision)
	side, sideErr := spec.ParseSide(f.side)
	o.OutputEps, o.OutputRel = asWritten(tolerances)
	o.Activation, o.Precision, o.Side = activation.Activation(nonlinear), precision, epsnet.Side(side)
	switch err := cmp.Or(epsErr, activationErr, precisionErr, sideErr); {
	case err != nil:
		return err
	case f.box == "":
		return errors.New("compile needs a range for each input, as in --box x=0:1,y=-pi:pi")
	case len(tolerances) == 0 && o.Neurons == 0 && !arith.Of(precision).Short():
		return errors.New("compile needs a tolerance, as in --eps 1e-4 or --rel 1%, or a size, as in --neurons 16")
	case len(o.Integer) == 0 && cmd.Flags().Changed("integer"):
		return errors.New("--integer is empty; give it a value or leave it out")
	case len(o.Integer) > 0 && format.UseOf(f.output) != format.Program:
		return errors.New("--integer is for a mixed-integer model: write one, as in -o net.lp or -o net.mps")
	case f.output == "":
		return nil
	}
	if err := format.CheckPath(f.output); err != nil {
		return err
	}
	switch use := format.UseOf(f.output); {
	case use == format.Theorem:
		return f.pickForTheorem()
	case o.Cost != "" || o.Neurons > 0: // a limit on neurons asks for few of those
	case use == format.Program:
		o.Cost = cost.Binaries.String()
	case use == format.Knots && o.MaxDepth == 0:
		o.MaxDepth = 1 // one layer has the fewest knots
	}
	return export.CheckActivation(cmd.Context(), f.output, o.Activation, o.Precision)
}

// pickForTheorem keeps to networks that have a proof in Coq. In several inputs that takes a witness, which only one builder makes.
func (f *compileFlags) pickForTheorem() error {
	const withWitness = "structural"
	box, err := formula.ParseBox(f.box)
	if err != nil {
		return nil // Compile words that error
	}
	switch o := &f.options; {
	case len(box.Box) == 1 || o.Method == withWitness:
	case o.Method == "auto":
		o.Method = withWitness
	default:
		return fmt.Errorf("%s: in more than one input, only --method %s gives a network with a proof in Coq", f.output, withWitness)
	}
	return nil
}

// checkKept checks the file of --keep, if there is one.
func checkKept(path string) error {
	switch {
	case path == "":
		return nil
	case !strings.EqualFold(filepath.Ext(path), ".json"):
		return fmt.Errorf("--keep %s: end the name in .json, the one format that holds every network", path)
	}
	return format.CheckPath(path)
}

func (f *compileFlags) run(cmd *cobra.Command, args []string) error {
	start := time.Now()
	if err := f.parse(cmd); err != nil {
		return err
	}
	if f.formulaFile != "" {
		text, err := readFormula(cmd, f.formulaFile)
		if err != nil {
			return err
		}
		args = []string{text}
	}
	result, err := f.compile(cmd, args[0])
	if unmet, ok := errors.AsType[*epsnet.UnmetError](err); ok && unmet.Nearest != nil {
		return printMiss(cmd, unmet, f.options, start)
	}
	if err != nil {
		return err
	}
	var summary *programSummary
	if f.output != "" {
		if summary, err = exportModel(cmd.Context(), cmd, f.output, result); err != nil {
			return err
		}
	}
	if f.keep != "" {
		if _, err := result.Export(cmd.Context(), f.keep, epsnet.ExportOptions{}); err != nil { // .json draws no warning
			return err
		}
	}
	c := newCompiled(result, start)
	c.File, c.programSummary = cmp.Or(f.output, f.keep), summary
	if summary.isDirect() {
		c.stateDirect(summary.directBounds)
		c.Notes = nil // they are about the network
	}
	return emit(cmd, c, c.print)
}

func (f *compileFlags) compile(cmd *cobra.Command, formula string) (*epsnet.Model, error) {
	progress := startProgress(cmd)
	defer progress.stop()
	f.options.Progress = progress.show
	result, err := within(cmd.Context(), *f.limit, func(ctx context.Context) (*epsnet.Model, error) {
		if f.dumpPasses {
			ctx = build.WithTrace(ctx, cmd.ErrOrStderr())
		}
		return epsnet.Compile(ctx, formula, f.box, f.options)
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no network was proved within %v (%w); raise --timeout or --eps", f.limit, err)
	}
	return result, err
}

func newCompiled(m *epsnet.Model, start time.Time) compiled {
	o := outcomeOf(m, m.Report, start)
	for i, claim := range m.Certificate.Outputs {
		// The decimals of the file are shown, unless their last digit would take one past what the checker found.
		found := o.Outputs[i]
		f := statedFigures(found.Name, found.Verdict, claim)
		f.Bound, f.RunBound = max(f.Bound, found.Bound), max(f.RunBound, found.RunBound)
		f.Attained, f.Used = min(f.Attained, found.Attained), found.Used
		o.Outputs[i] = f
	}
	o.figures = worst(m.Report.Verdict.String(), o.Outputs)
	return compiled{outcome: o, CutShort: m.CutShort, Notes: m.Notes}
}

func (c compiled) print(w io.Writer) {
	if c.isDirect() {
		c.printDirect(w, len(c.BandBounds) > 0)
	} else {
		c.outcome.print(w)
	}
	c.programSummary.print(w)
	for _, note := range c.Notes {
		printRow(w, "note", note)
	}
	if c.CutShort {
		printRow(w, "note", "--timeout cut the search short, so a smaller network may exist")
	}
	if c.File == "" {
		printRow(w, "not saved", fmt.Sprintf("add -o net.onnx to keep it (%s, %.2f s)", c.Method, c.Seconds))
	} else {
		printRow(w, "wrote", fmt.Sprintf("%s (%s, %.2f s)", c.File, c.Method, c.Seconds))
	}
}

// printMiss prints the nearest network that was found, held against the tolerance that was asked for.
func printMiss(cmd *cobra.Command, unmet *epsnet.UnmetError, asked epsnet.Options, start time.Time) error {
	c := newCompiled(unmet.Nearest, start)
	verdict := epsnet.Undecided
	for i := range c.Outputs {
		o := &c.Outputs[i]
		o.Verdict = epsnet.Undecided.String()
		if count := len(asked.OutputEps); count > 0 {
			o.Eps, o.Rel = toleranceOf(asked.OutputEps[i%count]), toleranceOf(asked.OutputRel[i%count])
		}
		if o.tolerance().RefutedBy(float64(o.Attained)) {
			o.Verdict, verdict = epsnet.Refuted.String(), epsnet.Refuted
		}
	}
	c.figures, c.Error, c.Share = worst(verdict.String(), c.Outputs), withFlags(unmet.Reason), 0
	err := emit(cmd, c, func(w io.Writer) {
		fmt.Fprintln(w, "not met; the nearest network found, which was not saved, has")
		printFigures(w, c.Outputs, c.Inputs, c.Precision)
		printRow(w, "network", c.sizes.String())
	})
	return errors.Join(err, unmet)
}
