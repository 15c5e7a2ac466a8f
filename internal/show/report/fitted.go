package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/show/plot"
)

func short(x float64) string { return strconv.FormatFloat(x, 'g', 4, 64) }

func fittedClaim(f *model.Fitted) claim {
	score := func(s model.Score) string { return fmt.Sprintf("%s ± %.2g", short(s.Error), s.StandardError) }
	measure := "root-mean-square error"
	if f.Task == model.Classification {
		measure = "share of wrong labels"
	}
	c := claim{
		Status: "measured",
		Sentence: fmt.Sprintf("On %d held-out rows, the %s in predicting %s is %s. A linear model's is %s.",
			f.Validated.Rows, measure, f.Target, short(f.Validated.Error), short(f.Baseline.Error)),
		Facts: []fact{{"Task", string(f.Task)}, {"Rows", strconv.Itoa(f.Rows)},
			{"Network's error", score(f.Validated)}, {"Linear model's error", score(f.Baseline)}},
		Assumptions: []string{
			"Nothing here is proved. The figures were measured when the network was fitted, and are read from the file; " +
				"± gives a standard error.",
			"They carry over only to new rows that are drawn like the table's, within the ranges of its columns.",
		},
	}
	if i := f.Interval; i != nil {
		c.Facts = append(c.Facts, fact{fmt.Sprintf("%.4g%% interval", 100*i.Level),
			fmt.Sprintf("± %s, which covered %.1f%% of held-out rows", short(i.HalfWidth), 100*i.Coverage)})
	}
	if p := f.Calibration; p != nil {
		c.Facts = append(c.Facts, fact{"Probabilities", fmt.Sprintf("log loss %s, calibration error %.2g", short(p.LogLoss), p.Error)})
	}
	var columns []string
	for _, column := range f.Columns {
		values := short(column.Lo) + " to " + short(column.Hi)
		if len(column.Categories) > 0 {
			values = strings.Join(column.Categories, ", ")
		}
		columns = append(columns, column.Name+" ("+values+")")
	}
	c.Facts = append(c.Facts, fact{"Columns", strings.Join(columns, "; ")})
	return c
}

func heldOut(f *model.Fitted) section {
	s := section{Title: "Held-out rows", Note: fmt.Sprintf("%d rows, each predicted without having been trained on.", len(f.HeldOut))}
	switch {
	case f.Loss == model.Logistic:
		s.Panels = []panel{classCounts(f)}
	case f.Task == model.Classification:
		s.Panels = classPanels(f)
	default:
		s.Panels = regressionPanels(f)
	}
	return s
}

func regressionPanels(f *model.Fitted) []panel {
	var actual, predicted, residuals []float64
	for _, pair := range f.HeldOut {
		actual, predicted = append(actual, pair.Actual), append(predicted, pair.Predicted)
		residuals = append(residuals, pair.Actual-pair.Predicted)
	}
	lo, hi := extent(slices.Concat(actual, predicted))
	ends := []float64{lo, hi}
	fit := panel{"A perfect prediction lies on the dashed line.", plot.Figure{
		Title: "Predictions against data", X: plot.Axis{Label: f.Target}, Y: plot.Axis{Label: "prediction"},
		Series: []plot.Series{{Label: "rows", Style: plot.Points, X: actual, Y: predicted},
			{Label: "perfect", Style: plot.Dashed, X: ends, Y: ends}},
	}}
	rest := panel{"What the network leaves unexplained.", plot.Figure{
		Title: "Residuals", X: plot.Axis{Label: "prediction"}, Y: plot.Axis{Label: "data − prediction"},
	}}
	if i := f.Interval; i != nil {
		label := fmt.Sprintf("%.4g%% interval", 100*i.Level)
		rest.Caption += " The green band is the " + label + "."
		rest.figure.Series = greenBand(label, lo, hi, i.HalfWidth)
	}
	rest.figure.Series = append(rest.figure.Series,
		plot.Series{Label: "rows", Style: plot.Points, Colour: blue, X: predicted, Y: residuals})
	return []panel{fit, rest}
}

// classCounts shows which of several classes the network finds.
func classCounts(f *model.Fitted) panel {
	series := []plot.Series{{Label: "in the class"}, {Label: "predicted in it"}, {Label: "both"}}
	var key []string
	for class, label := range f.Labels {
		key = append(key, fmt.Sprintf("%d is %s", class+1, label))
		var counts [3]float64
		for _, pair := range f.HeldOut {
			actual, predicted := pair.Actual == f.Code(class), pair.Predicted == f.Code(class)
			for i, counted := range []bool{actual, predicted, actual && predicted} {
				if counted {
					counts[i]++
				}
			}
		}
		for i := range series {
			const apart = 0.1 // so that equal counts do not hide one another
			s := &series[i]
			s.Style, s.X, s.Y = plot.Points, append(s.X, float64(class+1)+apart*float64(i-1)), append(s.Y, counts[i])
		}
	}
	return panel{"A class's three counts are equal where no label is wrong. Class " + strings.Join(key, ", ") + ".",
		plot.Figure{Title: "Rows by class", X: plot.Axis{Label: "class"}, Y: plot.Axis{Label: "rows"}, Series: series}}
}

func classPanels(f *model.Fitted) []panel {
	classes := []plot.Series{{Label: f.Labels[0], Style: plot.Points}, {Label: f.Labels[1], Style: plot.Points}}
	var margins, shares []float64
	for row, pair := range f.HeldOut {
		class := &classes[0]
		if pair.Actual > 0 {
			class = &classes[1]
		}
		class.X, class.Y = append(class.X, float64(row+1)), append(class.Y, pair.Predicted)
		margins = append(margins, pair.Actual*pair.Predicted)
		shares = append(shares, float64(row+1)/float64(len(f.HeldOut)))
	}
	slices.Sort(margins)
	threshold := plot.Series{Label: "threshold", Style: plot.Dashed, Colour: green,
		X: []float64{1, float64(len(margins))}, Y: []float64{0, 0}}
	caption := fmt.Sprintf("Rows labelled %s (blue) belong below the dashed line, and rows labelled %s (orange) above it.",
		f.Labels[0], f.Labels[1])
	return []panel{
		{caption, plot.Figure{
			Title: "Scores against labels", X: plot.Axis{Label: "row"}, Y: plot.Axis{Label: "score"}, Series: append(classes, threshold),
		}},
		{"A row's margin is its score, signed so that a wrong label is negative.", plot.Figure{
			Title: "Margins", X: plot.Axis{Label: "margin"}, Y: plot.Axis{Label: "share of rows up to it"},
			Series: []plot.Series{{X: margins, Y: shares}},
		}},
	}
}
