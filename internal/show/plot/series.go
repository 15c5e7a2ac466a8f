package plot

import (
	"errors"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style is the way that a series is drawn.
type Style int

// The styles.
const (
	Line Style = iota
	Dashed
	Points
	LinePoints
	Band  // the area from Y to Upper
	Marks // black points with a white rim, which stand out against anything
)

// Series is one curve, cloud or band. Points that are not finite, or not positive on a log axis, are left out.
type Series struct {
	Label  string // its entry in the legend, if any
	Style  Style
	Colour int // from 1, to share a colour with another series; 0 takes the series' own position
	X, Y   []float64
	Upper  []float64
	Broken bool // a line stops at each NaN, and does not join the points on either side
}

// Run is a stretch of a slice.
type Run struct{ From, To int }

// Runs returns the stretches of some values that hold no NaN.
func Runs(values []float64) (runs []Run) {
	for i, value := range values {
		switch last := len(runs) - 1; {
		case math.IsNaN(value):
		case last >= 0 && runs[last].To == i:
			runs[last].To++
		default:
			runs = append(runs, Run{i, i + 1})
		}
	}
	return runs
}

// palette is Okabe and Ito's, which readers with colour blindness can tell apart.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {70, 70, 70, 255},
}

type mark interface {
	plot.Plotter
	plot.Thumbnailer
}

func (f Figure) marks(s Series, colourIndex int) ([]mark, error) {
	if len(s.X) != len(s.Y) || s.Style == Band && len(s.Upper) != len(s.X) {
		return nil, errors.New("its coordinates differ in length")
	}
	if s.Broken {
		var all []mark
		for _, run := range Runs(s.Y) {
			part, err := f.marks(Series{Style: s.Style, X: s.X[run.From:run.To], Y: s.Y[run.From:run.To]}, colourIndex)
			if err != nil {
				return nil, err
			}
			all = append(all, part...)
		}
		return all, nil
	}
	points := f.visible(s.X, s.Y)
	colour := palette[(colourIndex-1)%len(palette)]
	if len(points) == 0 {
		return nil, nil
	}
	if s.Style == Band {
		upper := f.visible(s.X, s.Upper)
		slices.Reverse(upper)
		colour.A = 50
		return []mark{&plotter.Polygon{XYs: []plotter.XYs{append(points, upper...)}, Color: colour,
			LineStyle: draw.LineStyle{Color: color.Transparent}}}, nil
	}
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: colour, Width: 1.3}}
	circles := func(colour color.Color, radius vg.Length) *plotter.Scatter {
		return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: colour, Radius: radius, Shape: draw.CircleGlyph{}}}
	}
	dots := circles(colour, 2.4)
	if len(points) > 100 { // a cloud needs finer dots
		dots.Radius = 1.3
	}
	switch s.Style {
	case Points:
		return []mark{dots}, nil
	case Marks:
		return []mark{circles(color.White, 5.5), circles(color.Black, 3.5)}, nil
	case LinePoints:
		return []mark{line, dots}, nil
	case Dashed:
		line.Dashes, line.Width = []vg.Length{4, 3}, 1
	}
	return []mark{line}, nil
}

func (f Figure) visible(x, y []float64) plotter.XYs {
	var points plotter.XYs
	for i := range x {
		if f.X.shows(x[i]) && f.Y.shows(y[i]) {
			points = append(points, plotter.XY{X: x[i], Y: y[i]})
		}
	}
	return points
}
