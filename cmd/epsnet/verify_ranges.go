package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/num/decimal"
)

// rangesOutcome is the result of verify where there is no formula.
type rangesOutcome struct {
	Verdict string        `json:"verdict"`
	Ranges  []outputRange `json:"ranges"`
	Inputs  []string      `json:"inputs"`
	Where   []string      `json:"where,omitempty"`
	Route   string        `json:"route"`
	Share   float64       `json:"share"`
	Reason  string        `json:"reason,omitempty"`
	Method  string        `json:"method"`
	sizes
	Seconds  float64  `json:"seconds"`
	Assumes  []string `json:"assumes"` // what run_lo and run_hi do
	Warnings []string `json:"warnings,omitempty"`
}

type outputRange struct {
	Name       string     `json:"name"`
	Verdict    string     `json:"verdict"`
	Lo         lowerBound `json:"lo"`
	Hi         upperBound `json:"hi"`
	RunLo      lowerBound `json:"run_lo"`
	RunHi      upperBound `json:"run_hi"`
	Least      upperBound `json:"least"`
	LeastAt    []finite   `json:"least_at"`
	Greatest   lowerBound `json:"greatest"`
	GreatestAt []finite   `json:"greatest_at"`
}

// printRanges prints a report of ranges, and returns its verdict's exit status.
func printRanges(cmd *cobra.Command, m *epsnet.Model, r *epsnet.Report, start time.Time) error {
	o := rangesOutcome{
		Verdict: r.Verdict.String(), Inputs: r.InputNames, Where: r.Where, Route: r.Route, Share: r.Share, Reason: r.Reason,
		Method: cmp.Or(m.Method, "imported"), sizes: sizesOf(m.Network), Seconds: secondsSince(start), Assumes: m.Assumptions(),
		Warnings: each(r.Warnings, withFlags),
	}
	point := func(at []float64) []finite {
		if at == nil {
			return nil
		}
		return each(at, func(x float64) finite { return finite(x) })
	}
	for i, found := range r.Ranges {
		o.Ranges = append(o.Ranges, outputRange{
			Name: r.OutputNames[i], Verdict: r.Verdicts[i].String(),
			Lo: lowerBound(found.Lo), Hi: upperBound(found.Hi), RunLo: lowerBound(found.RunLo), RunHi: upperBound(found.RunHi),
			Least: upperBound(found.Least), LeastAt: point(found.LeastAt), Greatest: lowerBound(found.Greatest), GreatestAt: point(found.GreatestAt),
		})
	}
	err := emit(cmd, o, func(w io.Writer) {
		switch asked := cmd.Flag("range").Value.String(); {
		case r.Verdict != epsnet.Proved:
			fmt.Fprintf(w, "%s: %s\n", o.Verdict, printable(o.Reason))
		case asked != "":
			fmt.Fprintf(w, "proved: in real arithmetic, the outputs lie in %s everywhere in the box%s\n", shortened(asked), describeWhere(o.Where))
		default:
			fmt.Fprintf(w, "proved: each output lies in its range everywhere in the box%s\n", describeWhere(o.Where))
		}
		for _, output := range o.Ranges {
			output.print(w, o.Inputs, o.Precision)
		}
		printRow(w, "network", o.sizes.String())
		printRow(w, "checked", fmt.Sprintf("%s by %s in %.2f s", shortened(r.Box+describeWhere(r.Where)), r.Route, o.Seconds))
	})
	return cmp.Or[error](err, verdictStatus(r.Verdict))
}

func (r outputRange) print(w io.Writer, inputs []string, precision string) {
	// The ends get enough digits to show the width between them.
	digits := usualDigits
	if size, width := max(-float64(r.Lo), float64(r.Hi)), float64(r.Hi)-float64(r.Lo); size > width && width > 0 {
		digits = min(digits+int(math.Ceil(math.Log10(size/width))), 17)
	}
	between := func(lo lowerBound, hi upperBound) string {
		if !(float64(hi)-float64(lo) <= math.MaxFloat64) {
			return "no range is known"
		}
		return decimal.Down(float64(lo), digits) + " to " + decimal.Up(float64(hi), digits)
	}
	printRow(w, shortened(r.Name), fmt.Sprintf("%s in %s; %s as it runs in %s",
		between(r.Lo, r.Hi), arithmeticOf(precision).Ideal(), between(r.RunLo, r.RunHi), precision))
	reached := func(what string, at []finite) {
		var coordinates []string
		for i, x := range at {
			coordinates = append(coordinates, inputs[i]+"="+decimal.Exact(float64(x)))
		}
		if at != nil {
			printRow(w, "", what+" at "+shortened(strings.Join(coordinates, ", ")))
		}
	}
	if math.Abs(float64(r.Greatest)-float64(r.Least)) <= math.MaxFloat64 {
		reached("down to "+decimal.Up(float64(r.Least), digits), r.LeastAt)
		reached("up to "+decimal.Down(float64(r.Greatest), digits), r.GreatestAt)
	}
}
