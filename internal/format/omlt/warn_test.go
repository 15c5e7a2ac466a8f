package omlt

import (
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/network"
)

func TestOnlyExtremeUnitsAreWarnedOf(t *testing.T) {
	for _, c := range []struct {
		width, offset, rise float64 // of a line from 0, which claims nothing, so that eps is 1% of its rise
		balanced            bool
		want                string
	}{
		{5e-3, 0, 1, true, ""},
		{5e-4, 0, 1, true, "an input's units"},
		{1e7, 0, 100, true, ""},
		{1e7, 0, 1, true, "an input's units"},
		{1e9, 0, 1e6, true, "an input's units"},
		{1, 0, 5e-3, true, ""},
		{1, 0, 5e-4, true, "an output's units"},
		{1, 0, 5e7, true, ""},
		{1, 0, 5e8, true, "an output's units"},
		{1, 1e3, 1, true, "an output's units"},
		{1, 0, 1e4, false, ""},
		{1, 0, 1e7, false, "could not be balanced"},
	} {
		line := network.Neuron{Weights: []network.Weight{{Value: c.rise / c.width}}, Bias: c.offset}
		net, err := network.New(1, network.Float64, []network.Layer{{Neurons: []network.Neuron{line}}})
		if err != nil {
			t.Fatal(err)
		}
		box, outputs := []interval.Interval{{Hi: c.width}}, []interval.Interval{{Lo: c.offset, Hi: c.offset + c.rise}}
		got := ScaleWarning((&model.Model{Network: net}).Named(), box, outputs, c.balanced)
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
