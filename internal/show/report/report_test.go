package report

import (
	"bytes"
	"context"
	"encoding/xml"
	"image/png"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/show/plot"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// rectifier is relu of the first input, with a certificate that nothing has checked.
func rectifier(t *testing.T, inputs int) *model.Model {
	first := []network.Neuron{{Weights: []network.Weight{{From: 0, Value: 1}}}}
	n, err := network.New(inputs, network.Float64, []network.Layer{{Neurons: first, Activation: activation.ReLU()}, {Neurons: first}})
	if err != nil {
		t.Fatal(err)
	}
	return &model.Model{Network: n, Certificate: &model.Certificate{Outputs: []model.Claim{{Eps: spec.Absolute(math.Inf(1)), Bound: 0.000777}}}}
}

func checked(t *testing.T, text, box string, eps float64) Report {
	m := rectifier(t, strings.Count(box, "="))
	m.Formula, m.Box = text, box
	found, err := verify.Model(context.Background(), m, verify.Request{Tolerances: spec.Within(eps).Tolerances})
	if err != nil {
		t.Fatal(err)
	}
	return Report{Name: "net.json", Model: m, Check: &found}
}

func undecided(r Report) Report {
	r.Check.Verdict = check.Undecided
	return r
}

func fitted(t *testing.T, task model.Task, name string) Report {
	m := rectifier(t, 1)
	m.Fitted = &model.Fitted{
		Task: task, Target: name, Labels: []string{name, "other"}, Columns: []model.Column{{Name: name}},
		Interval: &model.Interval{Level: 0.9, HalfWidth: 0.3}, HeldOut: []model.Pair{{Actual: 1, Predicted: 0.8}, {Actual: -1, Predicted: 0.1}},
	}
	return Report{Name: name, Model: m}
}

func page(t *testing.T, r Report) string {
	var text strings.Builder
	if err := r.WritePage(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestOnlyTheCheckerMakesAPageSayProved(t *testing.T) {
	for _, c := range []struct {
		report       Report
		status, says string
		plots        int
	}{
		{checked(t, "x^2", "x=0:1", 0.2501), "proved", "the network is within 0.25", 2},
		{checked(t, "x^2", "x=0:1", 0.2), "refuted", "the error of f is at least 0.2", 2},
		{undecided(checked(t, "x^2", "x=0:1", 1)), "undecided", "neither proved nor refuted", 2},
		{checked(t, "x*y", "x=0:1,y=0:1", 2), "proved", "colour bar", 3},
		{checked(t, "x*y", "x=0:1,y=1:1", 2), "proved", "proved band", 2},
		{checked(t, "x", "x=1:1", 2), "proved", "x=1", 0},
		{checked(t, "x*y*z", "x=0:1,y=0:1,z=0:1", 2), "proved", "moves one input", 6},
		{checked(t, "exp(1000*x*y)", "x=0:1,y=0:1", 2), "refuted", "is false", 3},
		{fitted(t, model.Regression, "y"), "measured", "90% interval", 2},
		{fitted(t, model.Classification, "y"), "measured", "wrong labels", 2},
		{Report{Model: rectifier(t, 1)}, "no claim", "nothing is proved", 0},
	} {
		text := page(t, c.report)
		if !strings.Contains(text, "<strong>"+c.status+"</strong>") || !strings.Contains(text, c.says) || strings.Contains(text, "777<") {
			t.Errorf("want %s and %q, got %+v", c.status, c.says, c.report.claim())
		}
		if got := strings.Count(text, "<img"); got != c.plots {
			t.Errorf("%s, %q: %d plots, want %d", c.status, c.says, got, c.plots)
		}
	}
}

func TestPlotsShowTheError(t *testing.T) {
	sections, err := checked(t, "x^2", "x=0:1", 0.3).sections(1)
	if err != nil {
		t.Fatal(err)
	}
	series := sections[0].Panels[1].figure.Series
	if band, peak := series[0].Upper[0], slices.Max(series[1].Y); math.Abs(peak-0.25) > 1e-6 || band < peak || math.Abs(series[2].X[0]-0.5) > 0.05 {
		t.Errorf("the band is %v, the error's peak %v and the worst point %v", band, peak, series[2].X)
	}
	if sections, err = checked(t, "3*y", "x=0:1,y=0:1", 4).sections(1); err != nil {
		t.Fatal(err)
	}
	if heat := sections[0].Panels[1].figure.Heat; math.Abs(heat.Values[heat.Columns-1]-1) > 0.02 {
		t.Errorf("at the bottom right, x−3y is %v", heat.Values[heat.Columns-1])
	}
}

func TestALooseBandDoesNotFlattenTheError(t *testing.T) {
	for _, box := range []string{"x=0:1", "x=0:1,y=0:1"} {
		r := checked(t, "x^2", box, 0.3)
		r.Check.Outputs[0].Bound = 481600
		sections, err := r.sections(1)
		if err != nil {
			t.Fatal(err)
		}
		gap := sections[0].Panels[len(sections[0].Panels)-1]
		banded := slices.ContainsFunc(gap.figure.Series, func(s plot.Series) bool { return s.Style == plot.Band })
		if banded || gap.figure.Heat != nil && gap.figure.Heat.Hi > 0.3 || !strings.Contains(gap.Caption, "too wide to show") {
			t.Errorf("on %s, the band is drawn or not explained: %s", box, gap.Caption)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `<script>alert("$x_1$")</script> & ]]>`
	for _, task := range []model.Task{model.Regression, model.Classification} {
		r := fitted(t, task, name)
		if strings.Contains(page(t, r), "<script") {
			t.Error("the page holds a script")
		}
		var svg bytes.Buffer
		if err := r.WritePlot(&svg, plot.SVG); err != nil {
			t.Fatal(err)
		}
		if err := xml.Unmarshal(svg.Bytes(), new(struct{})); err != nil || strings.Contains(svg.String(), "<script") {
			t.Errorf("the plot is not clean SVG: %v", err)
		}
	}
}

func TestMainPlot(t *testing.T) {
	var data bytes.Buffer
	if err := checked(t, "x*y", "x=0:1,y=0:1", 2).WritePlot(&data, plot.SVG); err != nil || strings.Count(data.String(), `preserveAspectRatio="none"`) != 4 {
		t.Errorf("the two heat maps and their bars do not stretch to their axes: %v", err)
	}
	data.Reset()
	if err := checked(t, "x*y", "x=0:1,y=0:1", 2).WritePlot(&data, plot.PNG); err != nil {
		t.Fatal(err)
	}
	if _, err := png.Decode(&data); err != nil {
		t.Error(err)
	}
	if (Report{Model: rectifier(t, 1)}).WritePlot(&data, plot.PNG) == nil {
		t.Error("a network with no formula was plotted")
	}
}

// With many inputs, the samples are taken in several batches.
func TestSamplesOfAWideNetworkLineUp(t *testing.T) {
	box := "x=0:1"
	for j := range 200 {
		box += ",c" + strconv.Itoa(j) + "=1:1"
	}
	sections, err := checked(t, "x+1", box, 2).sections(1)
	if err != nil {
		t.Fatal(err)
	}
	curves := sections[0].Panels[0].figure.Series
	for i, x := range curves[0].X {
		if curves[0].Y[i] != x+1 || curves[1].Y[i] != x {
			t.Fatalf("at %v, the formula is %v and the network %v", x, curves[0].Y[i], curves[1].Y[i])
		}
	}
}
