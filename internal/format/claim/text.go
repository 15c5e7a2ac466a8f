package claim

import (
	"fmt"
	"strconv"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/decimal"
)

// quoteWidth keeps a comment's line within what solvers read.
const quoteWidth = 100

// Quoted returns lines that give a user's text after a label. The text is in quotes, in ASCII, and never at the
// start or the end of a line, so it cannot leave a comment in any language.
func Quoted(label, text string) []string {
	var lines []string
	piece := ""
	for _, r := range text {
		if len(piece) >= quoteWidth {
			lines, piece, label = append(lines, label+` "`+piece+`"`), "", "..."
		}
		escaped := strconv.QuoteToASCII(string(r))
		piece += escaped[1 : len(escaped)-1]
	}
	return append(lines, label+` "`+piece+`"`)
}

// Problem returns lines that give the formula, the box and the conditions, where there are any.
func Problem(m *model.Model) []string {
	var lines []string
	if m.Formula != "" {
		lines = Quoted("Formula:", m.Formula)
	}
	if m.Box != "" {
		lines = append(lines, Quoted("Box:", m.Box)...)
	}
	for _, condition := range m.Where {
		lines = append(lines, Quoted("Where:", condition)...)
	}
	if len(m.Where) > 0 {
		lines = append(lines, "The domain is the part of the box where every such condition holds.")
	}
	if m.Certificate != nil {
		for _, note := range m.Certificate.Limits {
			lines = append(lines, Quoted("Limit:", note)...)
		}
	}
	if m.Fitted != nil {
		lines = append(lines, "It was fitted to a table.")
		if m.Fitted.Loss == model.Logistic {
			lines = append(lines, "Each output is a class's score. The largest predicts, and their softmax gives the probabilities.")
		} else if len(m.Fitted.Labels) == 2 {
			lines = append(lines, Quoted("An output up to 0 means", m.Fitted.Labels[0])...)
			lines = append(lines, Quoted("An output above 0 means", m.Fitted.Labels[1])...)
		}
	}
	return lines
}

// None is the line for a model that has no certificate.
const None = "No bound on the network's error is claimed."

// Running returns lines on how far the network can be from the formula when a program runs it.
// output names an output as that program does.
func Running(m *model.Model, output func(o int) string) []string {
	if !Bounded(m) {
		return []string{None}
	}
	lines := []string{"Proved, for every input in the " + Domain(m) + ":"}
	for o, c := range m.Certificate.Outputs {
		lines = append(lines, fmt.Sprintf("%s is within %s of the formula as it runs in %v, and within %s in %s.",
			output(o), decimal.Up(c.RunBound, 4), m.Network.Precision(), decimal.Up(c.Bound, 4), arith.Of(m.Network.Precision()).Ideal()))
		lines = append(lines, Relative(m, o, output(o))...)
	}
	lines = append(lines, Constraints(m, output)...)
	lines = append(lines, "Nothing is claimed outside the "+Domain(m)+", and inputs are not checked against it.",
		"The bound for a run assumes the following.")
	return append(lines, rounding.Assumptions(m.Network)...)
}

// Relative returns the line that states an output's relative tolerance, if it has one.
func Relative(m *model.Model, o int, name string) []string {
	tolerance, when := m.Certificate.Outputs[o].Eps, "in real arithmetic and as it runs"
	if !tolerance.IsRelative() {
		return nil
	}
	if m.Certificate.Ideal {
		when = "in real arithmetic"
	}
	return []string{fmt.Sprintf("%s is also within %v of the formula's value f, %s.", name, tolerance, when)}
}

// Constraints returns the lines that state a certificate's ranges and points.
func Constraints(m *model.Model, output func(o int) string) (lines []string) {
	for o, c := range m.Certificate.Outputs {
		if c.Range.Given() {
			lines = append(lines, Quoted(output(o)+", in real arithmetic and as it runs, lies in the range", c.Range.String())...)
		}
	}
	for _, through := range m.Certificate.Through {
		label := "In real arithmetic, the error is at most " + decimal.Up(through.Bound, 4) + " at"
		lines = append(lines, Quoted(label, through.At)...)
	}
	return lines
}
