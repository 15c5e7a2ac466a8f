package main

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/check/audit"
	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/num/decimal"
)

// The results of audit. They are not verdicts, since samples prove no bound.
const (
	auditPassed    = "passed"
	auditUncovered = "uncovered" // within run_bound at these rows, but outside its assumptions
	auditExceeded  = "exceeded"
)

// audited is the result of audit.
type audited struct {
	Result  string          `json:"result"`
	Rows    int             `json:"rows"`
	Outside int             `json:"outside"`
	Inputs  []string        `json:"inputs"`
	Outputs []auditedOutput `json:"outputs"`
	Assumes []string        `json:"assumes"`
}

type auditedOutput struct {
	Name  string  `json:"name"`
	Error finding `json:"error"`
	Drift finding `json:"drift"`

	relative bool // the limit on Error follows a relative tolerance
}

type finding struct {
	Over     int        `json:"rows_over"`
	Distance lowerBound `json:"distance"`
	Limit    finite     `json:"limit"`
	Line     int        `json:"line"`
	At       []finite   `json:"at"`
}

func findingOf(f audit.Finding) finding {
	return finding{f.Count, lowerBound(f.Distance), finite(f.Limit), f.Line, each(f.At, func(x float64) finite { return finite(x) })}
}

func printAudit(cmd *cobra.Command, claim provedClaim, a *audit.Audit) error {
	result := audited{Result: auditPassed, Rows: a.Rows, Outside: a.Outside, Inputs: claim.inputs,
		Assumes: rounding.Assumptions(claim.subject.Network)}
	status := exitStatus(exitDone)
	for o, output := range a.Outputs {
		found := auditedOutput{claim.outputs[o], findingOf(output.Error), findingOf(output.Drift), output.Relative.IsRelative()}
		result.Outputs = append(result.Outputs, found)
		switch {
		case output.Error.Count > 0:
			result.Result, status = auditExceeded, exitRefuted
		case output.Drift.Count > 0 && result.Result == auditPassed:
			result.Result, status = auditUncovered, exitUndecided
		}
	}
	if a.Outside > 0 {
		domain := "box"
		if len(claim.subject.Problem.Where) > 0 {
			domain = "domain"
		}
		warn(cmd, fmt.Sprintf("left out %s outside the %s, where no bound holds", counted(a.Outside, "row"), domain))
	}
	return cmp.Or[error](emit(cmd, result, result.print), status)
}

func (a audited) print(w io.Writer) {
	fmt.Fprintln(w, a.Result+":", map[string]string{
		auditPassed: "at these sampled points the runtime is within run_bound, and rounds no more than that bound assumes",
		auditUncovered: "at these sampled points the runtime is within run_bound, but it rounds more than is assumed, " +
			"so the bound is not proved for it",
		auditExceeded: "the runtime is further from the formula than run_bound allows",
	}[a.Result])
	for i, o := range a.Outputs {
		if i >= maxListed && o.Error.Over+o.Drift.Over == 0 {
			continue
		}
		limit := "run_bound is"
		if o.relative {
			limit = "the tolerance and run_bound allow"
		}
		printRow(w, o.Name, o.Error.describe("the formula", limit, a.Inputs))
		printRow(w, "", o.Drift.describe("the exact network", "rounding allows", a.Inputs))
	}
	printRow(w, "rows", fmt.Sprint(a.Rows))
	if a.Result == auditPassed {
		return
	}
	fmt.Fprintln(w, "Check that the file has every digit, and that the runtime meets these assumptions:")
	for _, sentence := range a.Assumes {
		fmt.Fprintln(w, " ", sentence)
	}
}

func (f finding) describe(from, limit string, inputs []string) string {
	text := fmt.Sprintf("%s from %s, where %s %s",
		decimal.Down(float64(f.Distance), usualDigits), from, limit, decimal.Up(float64(f.Limit), usualDigits))
	if math.IsInf(float64(f.Distance), 1) {
		text = "not a finite number"
	}
	if f.Over == 0 {
		return text
	}
	return fmt.Sprintf("%s: line %d%s (%s in all)", text, f.Line, pointText(inputs, f.At), counted(f.Over, "such row"))
}
