// Package plot draws labelled series as SVG or PNG.
package plot

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Format is a kind of image file.
type Format string

// The formats.
const (
	SVG Format = "svg"
	PNG Format = "png"
)

// FormatOf picks the format by a file's extension.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format != SVG && format != PNG {
		return "", fmt.Errorf("cannot plot to %s: end the name in .svg or .png", path)
	}
	return format, nil
}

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
}

// Axis describes one axis.
type Axis struct {
	Label string
	Log   bool
}

// Figure is one plot, with its legend to the right.
type Figure struct {
	Title         string
	X, Y          Axis
	Series        []Series
	Heat          *Heat   // drawn under the series, with its colour bar in the legend's place
	Width, Height float64 // in points; by default 560 by 340
}

// palette is Okabe and Ito's, which readers with colour blindness can tell apart.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {70, 70, 70, 255},
}

// Write draws the figure.
func (f Figure) Write(w io.Writer, format Format) error { return WriteRow(w, format, f) }

// WriteRow draws figures side by side, at the height of the first.
func WriteRow(w io.Writer, format Format, figures ...Figure) error {
	var width vg.Length
	for _, f := range figures {
		width += f.width()
	}
	canvas, err := draw.NewFormattedCanvas(width, vg.Length(cmp.Or(figures[0].Height, 340)), string(format))
	if err != nil {
		return err
	}
	rest := draw.New(canvas)
	rest.SetColor(color.White)
	rest.Fill(rest.Rectangle.Path())
	for _, f := range figures {
		if err := f.draw(draw.Crop(rest, 0, f.width()-rest.Size().X, 0, 0)); err != nil {
			return err
		}
		rest = draw.Crop(rest, f.width(), 0, 0, 0)
	}
	var drawn bytes.Buffer
	if _, err := canvas.WriteTo(&drawn); err != nil {
		return err
	}
	data := drawn.Bytes()
	if format == SVG {
		// Otherwise a viewer keeps a heat map's pixels square, and it no longer matches its axes.
		data = bytes.ReplaceAll(data, []byte("<image "), []byte(`<image preserveAspectRatio="none" `))
	}
	_, err = w.Write(data)
	return err
}

func (f Figure) width() vg.Length { return vg.Length(cmp.Or(f.Width, 560)) }

func (f Figure) draw(whole draw.Canvas) error {
	p, legend := plot.New(), plot.NewLegend()
	p.Title.Text, p.Title.Padding = f.Title, 8
	p.Title.TextStyle.Font, legend.TextStyle.Font = sans(12), sans(9)
	legend.Top, legend.Left, legend.Padding = true, true, 3
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{228}, color.Gray{228}
	legendWidth := vg.Length(0)
	if f.Heat != nil {
		p.Add(f.Heat.picture())
		legendWidth = barWidth
	} else {
		p.Add(grid)
	}
	for i, s := range f.Series {
		marks, err := f.marks(s, cmp.Or(s.Colour, i+1))
		if err != nil {
			return fmt.Errorf("plotting %q: %w", s.Label, err)
		}
		var thumbnails []plot.Thumbnailer
		for _, m := range marks {
			p.Add(m)
			thumbnails = append(thumbnails, m)
		}
		if s.Label != "" && marks != nil {
			legend.Add(s.Label, thumbnails...)
			legendWidth = max(legendWidth, legend.TextStyle.Width(s.Label)+legend.ThumbnailWidth+16)
		}
	}
	f.X.apply(&p.X)
	f.Y.apply(&p.Y)

	legendWidth = min(legendWidth, f.width()/2)
	area := draw.Crop(whole, 6, -legendWidth-10, 6, -6)
	p.Draw(area)
	if f.Heat != nil {
		f.Heat.drawBar(p.DataCanvas(area))
	} else {
		legend.Draw(draw.Crop(whole, f.width()-legendWidth, 0, 0, -28))
	}
	return nil
}

func sans(size font.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

type mark interface {
	plot.Plotter
	plot.Thumbnailer
}

func (f Figure) marks(s Series, colourIndex int) ([]mark, error) {
	if len(s.X) != len(s.Y) || s.Style == Band && len(s.Upper) != len(s.X) {
		return nil, errors.New("its coordinates differ in length")
	}
	points, colour := f.visible(s.X, s.Y), palette[(colourIndex-1)%len(palette)]
	if len(points) == 0 {
		return nil, nil
	}
	if s.Style == Band {
		upper := f.visible(s.X, s.Upper)
		slices.Reverse(upper)
		colour.A = 50
		return []mark{&plotter.Polygon{XYs: []plotter.XYs{append(points, upper...)}, Color: colour, LineStyle: draw.LineStyle{Color: color.Transparent}}}, nil
	}
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: colour, Width: 1.3}}
	dots := &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: colour, Radius: 2.4, Shape: draw.CircleGlyph{}}}
	if len(points) > 100 {
		dots.Radius = 1.3
	}
	switch s.Style {
	case Points:
		return []mark{dots}, nil
	case Marks:
		dots.Color, dots.Radius, dots.Shape = color.White, 5.5, draw.CircleGlyph{}
		return []mark{dots, &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: color.Black, Radius: 3.5, Shape: draw.CircleGlyph{}}}}, nil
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

// shows leaves out sizes at which the span of an axis could overflow or vanish.
func (a Axis) shows(v float64) bool { return math.Abs(v) <= 1e300 && (!a.Log || v >= 1e-300) }
