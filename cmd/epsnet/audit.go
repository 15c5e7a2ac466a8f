package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/audit"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/learn/table"
	"github.com/epsnet/epsnet/internal/spec"
)

func init() { register(auditCommand) }

// The usual number of points takes a second or two to choose for a network of 100 neurons.
const usualPoints, maxPoints = 2000, 100_000

// auditFlags are the flags of audit.
type auditFlags struct {
	points      string
	count       int
	decimal     *decimalMark
	limit       *timeout
	readRequest func() (verify.Request, error)
}

func auditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit NET (--points POINTS.csv | RESULTS.csv)",
		Short: "Hold your own runtime's outputs against a network's run_bound",
		Long: `Hold your own runtime's outputs against a network's run_bound, and against what that bound assumes.

--points writes the inputs at which a runtime is most likely to go wrong. Run the network on them, or on any others,
and save a CSV file with a column for each input and each output, named as epsnet info shows. Write every digit.

The claim is proved first, as by verify, whose flags apply. Exit status: 0 if every row is within run_bound,
1 if one is not, and 3 if all are but the runtime does not meet the assumptions, so that the bound is not proved for it.`,
		Example: `  epsnet audit net.onnx --points points.csv
  epsnet audit net.onnx results.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if choosing := f.points != ""; choosing && len(args) == 1 || !choosing && len(args) == 2 {
				return nil
			}
			return errors.New("audit takes a network's file, and either --points FILE to get inputs to try or a CSV file of results; " +
				"see epsnet audit --help")
		},
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.points, "points", "", "write the points to try to this CSV `file`")
	cmd.Flags().IntVar(&f.count, "count", usualPoints, "the most points to write")
	f.readRequest, f.decimal, f.limit = addRequestFlags(cmd), addDecimal(cmd), addTimeout(cmd)
	return cmd
}

// provedClaim is a network with what the checker has just proved of it.
type provedClaim struct {
	subject         check.Subject
	inputs, outputs []string
	runBounds       []float64
	relative        []spec.Tolerance // for each output, the relative tolerance that a run meets, or none
	worst           [][]float64
}

func (f *auditFlags) run(cmd *cobra.Command, args []string) error {
	if f.count < 1 || f.count > maxPoints {
		return fmt.Errorf("--count must be from 1 to %d, not %d", maxPoints, f.count)
	}
	request, err := f.readRequest()
	if err != nil {
		return err
	}
	m, report, err := loadAndVerify(cmd, args[0], request, func() *timeout { return f.limit })
	switch {
	case err != nil:
		return err
	case report == nil:
		return fmt.Errorf("%s claims nothing; give what to hold it against, as in --formula 'x*y' --box x=0:1,y=0:1", args[0])
	case epsnet.Verdict(report.Verdict) != epsnet.Proved:
		err := fmt.Errorf("there is no bound to audit, because the claim is %v; epsnet verify says why", report.Verdict)
		return failure{err, verdictStatus(epsnet.Verdict(report.Verdict))}
	}
	claim := provedClaim{
		subject: check.Subject{Problem: report.Problem, Network: m.Network, Slack: m.Slack},
		inputs:  report.Problem.InputNames(), outputs: report.Problem.OutputNames,
	}
	for o, output := range report.Outputs {
		if math.IsInf(output.RunBound, 1) {
			return fmt.Errorf("%s has no run_bound for %s, so nothing is claimed of a runtime; docs/runtimes.md lists the causes",
				args[0], claim.outputs[o])
		}
		// The file's own figure is the one that its user relies on.
		bound := output.RunBound
		if m := report.Certified.Model(); m != nil && !math.IsInf(m.Certificate.Outputs[o].RunBound, 1) {
			bound = m.Certificate.Outputs[o].RunBound
		}
		claim.runBounds, claim.worst = append(claim.runBounds, bound), append(claim.worst, output.At)
		claim.relative = append(claim.relative, spec.Tolerance{})
		if output.Weighted.RunBound <= 1 {
			claim.relative[o] = output.Weighted.Tolerance
		}
	}
	if f.points != "" {
		return f.writePoints(cmd, claim, args[0])
	}
	return f.readResults(cmd, claim, args[1])
}

func (f *auditFlags) writePoints(cmd *cobra.Command, claim provedClaim, netPath string) error {
	points, err := within(cmd.Context(), *f.limit, func(ctx context.Context) ([][]float64, error) {
		return audit.Points(ctx, claim.subject, claim.worst, f.count)
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the points were not chosen within %v (%w); raise --timeout or lower --count", f.limit, err)
	} else if err != nil {
		return err
	}
	rows := [][]string{each(claim.inputs, table.TextCell)}
	for _, point := range points {
		rows = append(rows, each(point, table.NumberCell))
	}
	if err := saveAll(cmd, rendering{f.points, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) }}); err != nil {
		return err
	}
	result := struct {
		File   string `json:"file"`
		Points int    `json:"points"`
	}{f.points, len(points)}
	return emit(cmd, result, func(w io.Writer) {
		fmt.Fprintf(w, "wrote %s to %s\n", counted(len(points), "point"), f.points)
		fmt.Fprintf(w, "add your runtime's outputs under %s, with every digit, and run: epsnet audit %s RESULTS.csv\n",
			table.List(claim.outputs), netPath)
	})
}

func (f *auditFlags) readResults(cmd *cobra.Command, claim provedClaim, path string) error {
	source, name, err := openTable(cmd, path)
	if err != nil {
		return err
	}
	defer source.Close()
	r, err := table.NewReader(source, table.Options{Name: name, Wanted: slices.Concat(claim.inputs, claim.outputs),
		Decimal: table.Mark(*f.decimal)})
	if err != nil {
		return err
	}
	a, err := audit.New(claim.subject, claim.runBounds)
	if err != nil {
		return err
	}
	for o, tolerance := range claim.relative {
		a.Outputs[o].Relative = tolerance
	}
	inputs := len(claim.inputs)
	row := make([]float64, len(r.Wanted))
	for r.Next() && cmd.Context().Err() == nil {
		for k, column := range r.Wanted {
			if row[k], err = r.Number(column); err != nil && k >= inputs {
				row[k], err = nonFinite(r.Text(column), err)
			}
			if err != nil {
				return err
			}
		}
		a.Add(r.Line(), row[:inputs], row[inputs:])
	}
	if err := cmp.Or(r.Err(), cmd.Context().Err()); err != nil {
		return err
	}
	if a.Rows == 0 {
		return fmt.Errorf("%s has no row inside the box, %s; get points to try with --points",
			name, shortened(claim.subject.Problem.BoxText)+describeWhere(claim.subject.Problem.Where))
	}
	return printAudit(cmd, claim, a)
}

// nonFinite reads a runtime's NaN or infinity, which is a finding and not a bad file. For other text it returns the refusal.
func nonFinite(text string, refusal error) (float64, error) {
	if x, err := strconv.ParseFloat(text, 64); err == nil && (math.IsNaN(x) || math.IsInf(x, 0)) || text == "-nan" {
		return math.NaN(), nil
	}
	return 0, refusal
}
