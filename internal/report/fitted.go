package report

import (
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/plot"
)

func heldOut(f *model.Fitted) section {
	s := section{Title: "Held-out rows", Note: fmt.Sprintf("%d rows, each predicted without having been trained on.", len(f.HeldOut))}
	if f.Task == model.Classification {
		s.Panels = classPanels(f)
	} else {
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
		Series: []plot.Series{{Label: "rows", Style: plot.Points, X: actual, Y: predicted}, {Label: "perfect", Style: plot.Dashed, X: ends, Y: ends}},
	}}
	rest := panel{"What the network leaves unexplained.", plot.Figure{
		Title: "Residuals", X: plot.Axis{Label: "prediction"}, Y: plot.Axis{Label: "data − prediction"},
	}}
	if i := f.Interval; i != nil {
		label := fmt.Sprintf("%.4g%% interval", 100*i.Level)
		rest.Caption += " The green band is the " + label + "."
		rest.figure.Series = []plot.Series{{Label: label, Style: plot.Band, Colour: green,
			X: ends, Y: []float64{-i.HalfWidth, -i.HalfWidth}, Upper: []float64{i.HalfWidth, i.HalfWidth}}}
	}
	rest.figure.Series = append(rest.figure.Series, plot.Series{Label: "rows", Style: plot.Points, Colour: blue, X: predicted, Y: residuals})
	return []panel{fit, rest}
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
		margins, shares = append(margins, pair.Actual*pair.Predicted), append(shares, float64(row+1)/float64(len(f.HeldOut)))
	}
	slices.Sort(margins)
	threshold := plot.Series{Label: "threshold", Style: plot.Dashed, Colour: green, X: []float64{1, float64(len(margins))}, Y: []float64{0, 0}}
	return []panel{
		{fmt.Sprintf("Rows labelled %s (blue) belong below the dashed line, and rows labelled %s (orange) above it.", f.Labels[0], f.Labels[1]), plot.Figure{
			Title: "Scores against labels", X: plot.Axis{Label: "row"}, Y: plot.Axis{Label: "score"}, Series: append(classes, threshold),
		}},
		{"A row's margin is its score, signed so that a wrong label is negative.", plot.Figure{
			Title: "Margins", X: plot.Axis{Label: "margin"}, Y: plot.Axis{Label: "share of rows up to it"},
			Series: []plot.Series{{X: margins, Y: shares}},
		}},
	}
}
