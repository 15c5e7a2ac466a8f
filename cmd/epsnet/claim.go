package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// Each kind of figure prints rounded to its safe side, and is null in JSON if it is not finite.
type (
	tolerance  float64
	upperBound float64
	lowerBound float64
)

func (x tolerance) MarshalJSON() ([]byte, error) {
	return jsonNumber(float64(x), func(float64) string { return x.String() })
}
func (x upperBound) MarshalJSON() ([]byte, error) { return jsonNumber(float64(x), decimal.Above) }
func (x lowerBound) MarshalJSON() ([]byte, error) { return jsonNumber(float64(x), decimal.Below) }

// toleranceOf returns the tolerance that the Go API means by eps.
func toleranceOf(eps float64) tolerance { return tolerance(decimal.Written(eps).Lo) }

func (x tolerance) given() bool { return x <= math.MaxFloat64 }

func (x tolerance) String() string { return decimal.Above(float64(x)) }

// usualDigits is how many digits a bound has in text, unless more are needed to show its side of eps.
const usualDigits = 4

func (x upperBound) beside(eps tolerance) string {
	for digits := usualDigits; digits < 17; digits++ {
		text := decimal.Up(float64(x), digits)
		if shown, _ := strconv.ParseFloat(text, 64); float64(x) > float64(eps) || shown <= math.Nextafter(float64(eps), math.Inf(1)) {
			return text
		}
	}
	return decimal.Above(float64(x))
}

func (x lowerBound) beside(eps tolerance) string {
	for digits := usualDigits; digits < 17; digits++ {
		text := decimal.Down(float64(x), digits)
		if shown, _ := strconv.ParseFloat(text, 64); float64(x) <= float64(eps) || shown > math.Nextafter(float64(eps), math.Inf(1)) {
			return text
		}
	}
	return decimal.Below(float64(x))
}

// figures are those of one output, or the worst of all outputs.
type figures struct {
	Name     string     `json:"name,omitempty"`
	Verdict  string     `json:"verdict,omitempty"`
	Eps      tolerance  `json:"eps"`
	Rel      tolerance  `json:"rel"`           // 0 for an absolute tolerance
	Used     upperBound `json:"used,omitzero"` // the error as a multiple of a relative tolerance
	Bound    upperBound `json:"bound"`
	RunBound upperBound `json:"run_bound"`
	Attained lowerBound `json:"attained"`
	At       []finite   `json:"at"`
	Range    string     `json:"range,omitempty"`
}

// through is the bound on every output's error at one point.
type through struct {
	At    string     `json:"at"`
	Bound upperBound `json:"bound"`
}

func throughOf(t epsnet.Through) through {
	return through{t.At, upperBound(decimal.Written(t.Bound).Lo)}
}

func printThrough(w io.Writer, points []through) {
	for _, t := range points {
		printRow(w, "through", fmt.Sprintf("%s, to within %s in real arithmetic", shortened(t.At), decimal.Up(float64(t.Bound), usualDigits)))
	}
}

func figuresOf(name, verdict string, c epsnet.Bounds) figures {
	f := figures{
		Name: name, Verdict: verdict, Eps: toleranceOf(c.Eps), Rel: toleranceOf(c.Rel),
		Bound: upperBound(c.Bound), RunBound: upperBound(c.RunBound), Attained: lowerBound(c.Attained), Range: c.Range,
	}
	for _, x := range c.At {
		f.At = append(f.At, finite(x))
	}
	return f
}

// inRange reports whether a range is proved, or stated by a file.
func (f figures) inRange() bool {
	return f.Range != "" && (f.Verdict == "" || f.Verdict == epsnet.Proved.String())
}

func (f figures) tolerance() spec.Tolerance {
	if f.Rel == 0 {
		return spec.Absolute(float64(f.Eps))
	}
	return spec.Absolute(float64(f.Eps)).Plus(spec.Absolute(float64(f.Rel)))
}

// toleranceText is the tolerance in words, such as 0.001 or 0.001 + 0.01*|f|.
func (f figures) toleranceText() string {
	if f.Rel == 0 {
		return f.Eps.String()
	}
	return f.tolerance().String()
}

// statedFigures returns a certificate's figures so that they print as its file spells them.
func statedFigures(name, verdict string, c epsnet.Bounds) figures {
	c.Bound, c.RunBound, c.Attained = decimal.Written(c.Bound).Lo, decimal.Written(c.RunBound).Lo, decimal.Written(c.Attained).Hi
	return figuresOf(name, verdict, c)
}

func boundsOf(c model.Claim) epsnet.Bounds {
	eps, rel := c.Eps.Floats()
	return epsnet.Bounds{Eps: eps, Rel: rel, Bound: c.Bound, RunBound: c.RunBound, Attained: c.Attained, At: c.At, Range: c.Range.String()}
}

func worst(verdict string, outputs []figures) figures {
	w := outputs[0]
	w.Name, w.Verdict = "", verdict
	for _, o := range outputs[1:] {
		w.Eps, w.Bound, w.RunBound = max(w.Eps, o.Eps), max(w.Bound, o.Bound), max(w.RunBound, o.RunBound)
		w.Rel, w.Used = max(w.Rel, o.Rel), max(w.Used, o.Used)
		if o.Range != w.Range {
			w.Range = ""
		}
		if o.Attained > w.Attained {
			w.Attained, w.At = o.Attained, o.At
		}
	}
	return w
}

// outcome is the result of compile and of verify.
type outcome struct {
	figures
	Outputs []figures `json:"outputs"`
	Inputs  []string  `json:"inputs"`
	Where   []string  `json:"where,omitempty"`
	Ideal   bool      `json:"ideal"`
	Side    string    `json:"side,omitempty"`
	Through []through `json:"through,omitempty"`
	Route   string    `json:"route"`
	Share   float64   `json:"share"`
	Reason  string    `json:"reason,omitempty"`
	Method  string    `json:"method"`
	sizes
	Seconds  float64  `json:"seconds"`
	Assumes  []string `json:"assumes"` // what run_bound does
	Limits   []string `json:"limits,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// outcomeOf returns what a report on a model says. The figures over all outputs are left to the caller.
func outcomeOf(m *epsnet.Model, r *epsnet.Report, start time.Time) outcome {
	o := outcome{
		Inputs: r.InputNames, Ideal: r.Ideal, Side: spec.Side(r.Side).String(), Route: r.Route, Share: r.Share, Warnings: r.Warnings,
		Method: cmp.Or(m.Method, "imported"), sizes: sizesOf(m.Network), Seconds: secondsSince(start), Assumes: m.Assumptions(),
		Limits: r.Limits, Where: r.Where, Through: each(r.Through, throughOf),
	}
	for i, bounds := range r.Outputs {
		f := figuresOf(r.OutputNames[i], r.Verdicts[i].String(), bounds)
		if i < len(r.Used) && bounds.Rel != 0 {
			f.Used = upperBound(r.Used[i])
		}
		o.Outputs = append(o.Outputs, f)
	}
	return o
}

func secondsSince(start time.Time) float64 { return float64(time.Since(start).Microseconds()) / 1e6 }

// headline says in a sentence what the verdict is about.
func (o outcome) headline() string { return o.headlineOf("the network") }

func (o outcome) headlineOf(subject string) string {
	within, formula := "within "+o.toleranceText(), "the formula"
	if o.Rel != 0 {
		formula = "the formula f"
	}
	for _, output := range o.Outputs {
		switch {
		case output.Eps == o.Eps && output.Rel == o.Rel:
		case o.Rel == 0:
			within = "within each output's eps"
		default:
			within = "within each output's tolerance"
		}
	}
	if !o.Eps.given() {
		within = "within " + o.Bound.beside(o.Eps)
	}
	side := map[string]string{"over": "never below it", "under": "never above it"}[o.Side]
	claim := subject + " is " + within + " of " + formula + " everywhere in the box" + describeWhere(o.Where)
	switch ideal := o.Ideal || !o.Eps.given(); {
	case o.Verdict != epsnet.Proved.String():
	case arithmeticOf(o.Precision).IsInteger(): // all holds of an integer network as it runs
		return "proved: " + strings.TrimSuffix(claim+", and "+side, ", and ")
	case ideal && side != "":
		return "proved: in real arithmetic, " + claim + ", and " + side
	case ideal:
		return "proved: in real arithmetic, " + claim
	case side != "":
		return "proved: " + claim + ", and in real arithmetic " + side
	default:
		return "proved: " + claim
	}
	if o.Reason != "" {
		return o.Verdict + ": " + o.Reason
	}
	where := "at the point below"
	if len(o.At) == 0 {
		where = "somewhere in the box" + describeWhere(o.Where)
	}
	for _, output := range o.Outputs {
		if output.Verdict == epsnet.Refuted.String() && output.Rel == 0 && float64(output.Attained) > float64(output.Eps) {
			return fmt.Sprintf("refuted: %s, %s is more than %v from the formula", where, o.subject(output), output.Eps)
		}
	}
	return "refuted: " + where + ", the network is on the wrong side of the formula"
}

func (o outcome) subject(output figures) string {
	if len(o.Outputs) == 1 {
		return "the network"
	}
	return "output " + output.Name
}

func (o outcome) print(w io.Writer) {
	fmt.Fprintln(w, o.headline())
	printFigures(w, o.Outputs, o.Inputs, o.Precision)
	printThrough(w, o.Through)
	if o.Verdict == epsnet.Undecided.String() && o.Share < 1 {
		printRow(w, "settled", decimal.Down(100*o.Share, 3)+"% of the box")
	}
	printRow(w, "network", o.sizes.String())
	for _, note := range o.Limits {
		printRow(w, "limit", note)
	}
}

// arithmeticOf returns the number format that a network's precision names.
func arithmeticOf(precision string) arith.Arithmetic {
	p, _ := network.ParsePrecision(precision) // it is a network's own
	return arith.Of(p)
}

func printRow(w io.Writer, label, text string) { fmt.Fprintf(w, "  %-10s %s\n", label, text) }

// maxListed limits the outputs and the coordinates in text. JSON has them all.
const maxListed = 12

func printFigures(w io.Writer, outputs []figures, inputs []string, precision string) {
	for i, o := range outputs {
		bound, runBound := "none proved", "none proved"
		if o.Bound <= math.MaxFloat64 {
			bound = o.Bound.beside(o.Eps)
		}
		if o.RunBound <= math.MaxFloat64 {
			runBound = o.RunBound.beside(o.Eps)
		}
		attained := o.Attained.beside(o.Eps) + pointText(inputs, o.At)
		switch {
		case len(outputs) == 1:
			printRow(w, "bound", bound+" in "+arithmeticOf(precision).Ideal())
			printRow(w, "run_bound", runBound+" when run in "+precision)
			printRow(w, "attained", attained)
			if o.inRange() {
				printRow(w, "range", o.Range+", also when run in "+precision)
			}
			if 0 < o.Used && o.Used <= math.MaxFloat64 {
				printRow(w, "used", "at most "+o.Used.beside(1)+" times the tolerance")
			}
		case i < maxListed || o.Verdict == epsnet.Refuted.String():
			eps := ""
			if o.Eps.given() {
				eps = "eps " + o.toleranceText() + ", "
			}
			if o.inRange() {
				eps += "range " + o.Range + ", "
			}
			printRow(w, o.Name, fmt.Sprintf("%sbound %s, run_bound %s, attained %s", eps, bound, runBound, attained))
		}
	}
	if len(outputs) > maxListed {
		printRow(w, "...", fmt.Sprintf("--json gives all %d outputs", len(outputs)))
	}
}

func pointText(inputs []string, at []finite) string {
	switch {
	case len(at) == 0:
		return ""
	case len(at) > maxListed:
		return " at a point that --json gives"
	}
	parts := make([]string, len(at))
	for i, x := range at {
		parts[i] = inputs[i] + "=" + decimal.Exact(float64(x))
	}
	return " at " + strings.Join(parts, ",")
}

// verdictStatus returns what a command ends with once it has printed the verdict.
func verdictStatus(verdict epsnet.Verdict) exitStatus {
	return [...]exitStatus{epsnet.Undecided: exitUndecided, epsnet.Proved: exitDone, epsnet.Refuted: exitRefuted}[verdict]
}
