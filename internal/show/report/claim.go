package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/spec"
)

// claim is the page's text.
type claim struct {
	Status      string // a verdict, "measured" or "no claim"
	Sentence    string
	Outputs     []outputRow
	Facts       []fact
	Assumptions []string
}

type outputRow struct{ Name, Verdict, Eps, Bound, RunBound, Attained, At string }

type fact struct{ Name, Value string }

// Summary is the page's claim, on one line.
func (r Report) Summary() string {
	c := r.claim()
	return c.Status + ": " + c.Sentence
}

func (r Report) claim() claim {
	switch {
	case r.Check != nil:
		return r.checkedClaim()
	case r.Model.Fitted != nil:
		return fittedClaim(r.Model.Fitted)
	}
	return claim{Status: "no claim", Sentence: "The file names no formula, so nothing is proved of this network. " +
		"Give --formula and --box to have it checked."}
}

func upper(bound float64) string {
	if !(bound <= math.MaxFloat64) {
		return "none"
	}
	return decimal.Up(bound, 4)
}

func (r Report) place(point []float64) string {
	var parts []string
	for i, x := range point {
		parts = append(parts, r.Check.Problem.Box[i].Name+"="+decimal.Exact(x))
	}
	return strings.Join(parts, ", ")
}

func (r Report) checkedClaim() claim {
	result, precision := r.Check, r.Model.Network.Precision()
	c := claim{
		Status: result.Verdict.String(),
		Facts:  []fact{{"Formula", result.Problem.Text}, {"Box", result.Problem.BoxText}},
	}
	domain, ideal := "box", arith.Of(precision).Ideal()
	for _, condition := range result.Problem.Where {
		c.Facts, domain = append(c.Facts, fact{"Where", condition}), "domain"
	}
	for _, note := range result.Problem.Limits {
		c.Facts = append(c.Facts, fact{"Limit", note})
	}
	var bound, runBound float64
	for k, o := range result.Outputs {
		row := outputRow{result.Problem.OutputNames[k], o.Verdict.String(), "none",
			upper(o.Bound), upper(o.RunBound), decimal.Down(o.Attained, 4), r.place(o.At)}
		if o.Eps.Given() {
			row.Eps = o.Eps.String()
		}
		c.Outputs = append(c.Outputs, row)
		bound, runBound = max(bound, o.Bound), max(runBound, o.RunBound)
	}
	switch result.Verdict {
	case check.Proved:
		side := [...]string{spec.Over: ", and never below it", spec.Under: ", and never above it"}[result.Side]
		c.Sentence = fmt.Sprintf("At every point of the %s, the network is within %s of the formula%s, in %s.",
			domain, upper(bound), side, ideal)
		if runBound <= math.MaxFloat64 {
			c.Sentence += fmt.Sprintf(" Run in %v, it is within %s.", precision, upper(runBound))
		}
		when := "in " + ideal + " and as it runs"
		if result.Ideal {
			when = "in real arithmetic"
		}
		for k, o := range result.Outputs {
			if o.Eps.IsRelative() {
				c.Sentence += fmt.Sprintf(" The error of %s is also at most %v, %s; |f| is the size of its formula there.",
					c.Outputs[k].Name, o.Eps, when)
			}
			if o.Range.Given() {
				c.Facts = append(c.Facts, fact{"Range of " + c.Outputs[k].Name, o.Range.String() + ", also as the network runs"})
			}
		}
		for _, through := range result.Through {
			c.Facts = append(c.Facts, fact{"Through", through.At + ", to within " + upper(through.Bound)})
		}
	case check.Refuted:
		c.Sentence = "The claim is false."
		if result.Reason != "" {
			c.Sentence = "The claim is false: " + result.Reason + "."
		}
		if k := slices.IndexFunc(c.Outputs, func(row outputRow) bool { return row.Verdict == c.Status && row.At != "" }); k >= 0 {
			c.Sentence += fmt.Sprintf(" At %s, the error of %s is at least %s.", c.Outputs[k].At, c.Outputs[k].Name, c.Outputs[k].Attained)
		}
	default:
		c.Sentence = "The claim was neither proved nor refuted: " + cmp.Or(result.Reason, "the search ended first") + "."
	}
	c.Assumptions = []string{
		"The checker derived these figures from the file's weights when this page was made (route: " + result.Route + "). " +
			"None is copied from the file.",
		"The bound is for the saved weights in " + ideal + ", at every real point of the " + domain + ". " +
			"Decimals in the formula and the box are exact. Nothing is claimed outside the " + domain + ".",
		"The run bound adds the rounding of a run, and assumes the following. " + strings.Join(rounding.Assumptions(r.Model.Network), " "),
		"The attained error is a proved lower bound at the worst point found. " +
			"The curves and heat maps are sampled in float64, and prove nothing.",
	}
	if len(result.Problem.Where) > 0 {
		c.Assumptions = append(c.Assumptions, "The domain is the part of the box where every condition holds, with < read as ≤. "+
			"The plots are blank outside it.")
	}
	for _, warning := range result.Warnings {
		c.Facts = append(c.Facts, fact{"Warning", warning})
	}
	return c
}
