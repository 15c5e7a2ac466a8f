// Package report shows a network and what is known of it, as one self-contained page or as a plot.
package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"io"

	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/show/plot"
)

// Report is what a page shows. It never reads the model's certificate: only Check can make it say "proved".
type Report struct {
	Name  string // the network's file
	Model *model.Model
	Check *verify.Report // what the checker has just found; nil if there is no formula

	OutOfTime bool // the page goes without its plots, and says so
}

// section is a heading and its plots.
type section struct {
	Title  string
	Note   string
	Panels []panel
}

// panel is a plot. Its caption stands in for the legend, for which a narrow screen has no room.
type panel struct {
	Caption string
	figure  plot.Figure
}

func (r Report) sections(outputs int) ([]section, error) {
	switch {
	case r.OutOfTime:
		return []section{{Title: "Plots", Note: "The time ran out before they were drawn. Raise --timeout to see them."}}, nil
	case r.Check != nil:
		return r.comparisons(outputs)
	case r.Model.Fitted != nil && len(r.Model.Fitted.HeldOut) > 0:
		return []section{heldOut(r.Model.Fitted)}, nil
	}
	return nil, nil
}

// WritePlot draws the main plot: the first error plot of the page, and the one before it.
func (r Report) WritePlot(w io.Writer, format plot.Format) error {
	sections, err := r.sections(1)
	if err != nil {
		return err
	}
	if len(sections) == 0 {
		return errors.New("there is nothing to plot the network against: give --formula and --box, or write a .html page")
	}
	panels := sections[0].Panels
	if panels[0].figure.Heat != nil {
		panels = panels[1:]
	}
	var figures []plot.Figure
	for _, p := range panels[:2] {
		p.figure.Width, p.figure.Height = 440, 290 // points
		if p.figure.Heat != nil {
			p.figure.Width = 380 // a colour bar is narrower than a legend
		}
		figures = append(figures, p.figure)
	}
	return plot.WriteRow(w, format, figures...)
}

// Image returns the panel's plot as a URL that holds it.
func (p panel) Image() (template.URL, error) {
	f := p.figure
	f.Width, f.Height = 340, 250 // points, to fit a phone
	f.Series = nil
	for _, s := range p.figure.Series {
		s.Label = ""
		f.Series = append(f.Series, s)
	}
	var svg bytes.Buffer
	err := f.Write(&svg, plot.SVG)
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())), err
}

// Title describes the plot to those who cannot see it.
func (p panel) Title() string { return p.figure.Title }

//go:embed page.html
var pageText string

var pageTemplate = template.Must(template.New("page").Parse(pageText))

// WritePage writes the page, which needs no other file and runs no script.
func (r Report) WritePage(w io.Writer) error {
	sections, err := r.sections(maxPlottedOutputs)
	if err != nil {
		return err
	}
	return pageTemplate.Execute(w, struct {
		Report
		Claim    claim
		Sections []section
		Diagram  diagram
		Sizes    []fact
	}{r, r.claim(), sections, diagramOf(r.Model.Network), r.sizes()})
}
