package structural

import (
	"strings"
	"testing"
)

func TestALayoutCostsWhatItsNetworkDoes(t *testing.T) {
	for _, activation := range []string{"relu", "softplus"} {
		b := newBuilder(t, "sin(x)*y+x; exp(x*y)", "x=0:2,y=0:1", activation, 0)
		d, err := b.bestDraft(t.Context(), fused, []float64{1e-2, 1e-3})
		if err != nil {
			t.Fatal(err)
		}
		net, _, err := d.layout.Emit()
		if err != nil {
			t.Fatal(err)
		}
		if got := b.parts.Cost.OfNetwork(net); got != d.layout.Cost() || net.Size().Depth != d.layout.Depth() {
			t.Errorf("%s: the layout costs %v at depth %d, and its network is %+v", activation, d.layout.Cost(), d.layout.Depth(), net.Size())
		}
		for o, v := range d.outputs {
			if !(v.Error <= d.eps[o]*(1+1e-12) && v.Error > d.eps[o]/10) {
				t.Errorf("%s: output %d is expected to err by %v, for a tolerance of %v", activation, o, v.Error, d.eps[o])
			}
		}
	}
}

func TestEachPassPrintsItsResult(t *testing.T) {
	b := newBuilder(t, "x*exp(x+y)", "x=0:2,y=0:1", "relu", 0)
	var trace strings.Builder
	b.Trace = &trace
	if _, err := b.Build(t.Context(), []float64{1e-3}, 1e-3); err != nil {
		t.Fatal(err)
	}
	rest := trace.String()
	for _, want := range []string{
		"strategy fused", "strategy separated",
		"  rewrite\n", "separate the inputs: x*exp(x+y) = ", "mul(x, exp(x))",
		"  lower\n", "n0 = input: x, in [0, 2]",
		"  budget\n", "may err by",
		"  block\n", "saw-tooth: stages [",
		"  lay out\n", "layer 1: stages [",
		"strategy ridges is declined: it changes nothing", "wins",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing, or out of order, in\n%s", want, &trace)
		}
	}
}
