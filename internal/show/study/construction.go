package study

import (
	"fmt"

	"github.com/epsnet/epsnet/construct"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/show/plot"
)

// The figures of the constructions. Each curve is the network of that order, evaluated.

const (
	// MostOrdersDrawn is the last order in a figure. Past it the teeth crowd together, and the sums cannot be told from x².
	MostOrdersDrawn = 4
	// curveSteps is a power of two, so that every corner of a tooth is among the points.
	curveSteps = 512
)

// Construction makes a gadget of one input, of a given order.
type Construction func(order int) (*construct.Gadget, error)

// curves returns a gadget's values on its box, for each order from 1. The label has a place for the order.
func curves(gadget Construction, orders int, label string) (all []plot.Series, err error) {
	for order := 1; order <= min(orders, MostOrdersDrawn); order++ {
		g, err := gadget(order)
		if err != nil {
			return nil, err
		}
		box, err := formula.ParseBox(g.Box)
		if err != nil {
			return nil, err
		}
		lo, hi := box.Ranges()
		curve := plot.Series{Label: fmt.Sprintf(label, order), Colour: order, Y: make([]float64, curveSteps+1)}
		for k := range curve.Y {
			curve.X = append(curve.X, lo[0]+(hi[0]-lo[0])*float64(k)/curveSteps)
		}
		if err := g.Network.Eval(curve.Y, curve.X); err != nil {
			return nil, err
		}
		all = append(all, curve)
	}
	return all, nil
}

// Sawteeth draws the saw-teeth together, and beside them as they enter the square, each a quarter as high as the last.
func Sawteeth(gadget Construction, orders int) ([]plot.Figure, error) {
	teeth, err := curves(gadget, orders, "n = %d")
	var scaled []plot.Series
	factor := 1.0
	for _, tooth := range teeth {
		factor /= 4
		scaled = append(scaled, mapped(tooth, func(_, y float64) float64 { return factor * y }))
	}
	x := plot.Axis{Label: "x"}
	return []plot.Figure{
		{Title: "The saw-teeth: the hat, composed n times", X: x, Y: plot.Axis{Label: "T(n, x)"}, Series: teeth},
		{Title: "Scaled, their whole series is x − x²", X: x, Y: plot.Axis{Label: "T(n, x) / 4^n"}, Series: scaled},
	}, err
}

// Squares draws the squares of rising order against x², and their errors. With saw-teeth they are the partial sums of a series.
func Squares(gadget Construction, orders int) ([]plot.Figure, error) {
	sums, err := curves(gadget, orders, "n = %d")
	if err != nil {
		return nil, err
	}
	var errs []plot.Series
	for _, sum := range sums {
		errs = append(errs, mapped(sum, func(x, y float64) float64 { return y - x*x }))
	}
	square := mapped(sums[0], func(x, _ float64) float64 { return x * x })
	square.Label, square.Style, square.Colour = "x²", plot.Dashed, MostOrdersDrawn+1
	x := plot.Axis{Label: "x"}
	return []plot.Figure{
		{Title: "The square of order n", X: x, Y: plot.Axis{Label: "network"}, Series: append(sums, square)},
		{Title: "Its error", X: x, Y: plot.Axis{Label: "network − x²"}, Series: errs},
	}, nil
}

func mapped(curve plot.Series, f func(x, y float64) float64) plot.Series {
	values := make([]float64, len(curve.Y))
	for k, y := range curve.Y {
		values[k] = f(curve.X[k], y)
	}
	curve.Y = values
	return curve
}
