package plot

import (
	"bytes"
	"image/png"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

func labels(ticks []plot.Tick) string {
	var texts []string
	for _, tick := range ticks {
		if tick.Label != "" {
			texts = append(texts, tick.Label)
		}
	}
	return strings.Join(texts, " ")
}

func TestTickLabels(t *testing.T) {
	for want, ticks := range map[string][]plot.Tick{
		"−0.1 0 0.1 0.2 0.3":           linearTicks(-0.12, 0.35),
		"0 2e−9 4e−9 6e−9 8e−9":        linearTicks(0, 9e-9),
		"500 1000 2000 5000":           logTicks(256, 8192),
		"1e−12 1e−9 1e−6 1e−3 1e0 1e3": logTicks(1e-14, 1e4),
		"1e4 1e5 1e6 1e7":              logTicks(1e4, 1e7),
		"0 5e5 1e6 1.5e6 2e6":          linearTicks(0, 2e6),
		"0 0.0005 0.001 0.0015 0.002":  linearTicks(0, 2e-3),
	} {
		if got := labels(ticks); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLongLabelsAreThinned(t *testing.T) {
	axis := plot.New().X
	axis.Min, axis.Max = 1000, 1000.001
	Axis{}.apply(&axis)
	for length, want := range map[vg.Length]string{
		200: "1000 1000.0004 1000.0008", 500: "1000 1000.0002 1000.0004 1000.0006 1000.0008 1000.001",
	} {
		if got := labels(thinned(axis, length).Ticks(axis.Min, axis.Max)); got != want {
			t.Errorf("on %v points: got %s, want %s", length, got, want)
		}
	}
}

func TestAwkwardDataDraws(t *testing.T) {
	for _, y := range [][]float64{{0, 0}, {math.NaN(), math.Inf(1)}, {1, math.Nextafter(1, 2)}, {1e-300, 1e300}, {-1e300, 1e300}, {0, 5e-324}} {
		for _, log := range []bool{false, true} {
			f := Figure{Y: Axis{"<y>", log}, Series: []Series{
				{Label: "line", Style: LinePoints, X: []float64{1, 2}, Y: y},
				{Style: Band, X: []float64{1, 2}, Y: y, Upper: y},
			}}
			var svg strings.Builder
			if err := f.Write(&svg, SVG); err != nil || !strings.Contains(svg.String(), "&lt;y&gt;") || strings.Contains(svg.String(), "NaN") {
				t.Errorf("%v, log %v: %v", y, log, err)
			}
		}
	}
}

func TestPNG(t *testing.T) {
	var data bytes.Buffer
	if err := (Figure{Width: 144, Height: 72}).Write(&data, PNG); err != nil {
		t.Fatal(err)
	}
	if image, err := png.DecodeConfig(&data); err != nil || image.Width != 2*image.Height {
		t.Errorf("got %+v, %v", image, err)
	}
}
