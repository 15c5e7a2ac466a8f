// Package plot draws labelled series as SVG or PNG.
package plot

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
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

// Figure is one plot, with its legend to the right.
type Figure struct {
	Title         string
	X, Y          Axis
	Series        []Series
	Heat          *Heat   // drawn under the series, with its colour bar in the legend's place
	Width, Height float64 // in points; by default 560 by 340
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
		// The text was measured in Liberation Sans. Arial and Helvetica have its widths, so long as a viewer does not round them.
		data = bytes.ReplaceAll(data, []byte("font-family:Liberation Sans;"),
			[]byte("font-family:Liberation Sans,Arial,Helvetica,sans-serif;text-rendering:geometricPrecision;"))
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
		legendWidth = f.Heat.barWidth()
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
	p.Y.Tick.Marker = padded(p.Y.Tick.Marker)
	p.X.Tick.Marker = thinned(p.X, p.DataCanvas(area).Size().X)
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
