package structural

import (
	"strings"
	"testing"
)

func TestALayoutCostsWhatItsNetworkDoes(t *testing.T) {
	for _, activation := range []string{"relu", "softplus"} {
		b := newBuilder(t, "sin(x)*y+x; exp(x*y)", "x=0:2,y=0:1", activation, 0)
		d, err := b.runPasses(t.Context(), draft{eps: []float64{1e-2, 1e-3}, strategy: fused, style: b.firstStyle()})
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
	b := newBuilder(t, "x*(x+y)*y/(y+x)", "x=0:2,y=1:2", "relu", 0)
	var trace strings.Builder
	b.Trace = &trace
	if _, err := b.Build(t.Context(), []float64{1e-3}, 1e-3); err != nil {
		t.Fatal(err)
	}
	rest := trace.String()
	for _, want := range []string{
		"strategy 0 is {}, and costs about", "with {keep as written = 1}", "once it is finished", "wins",
		"  rewrite\n", "respell: x*(x+y)*y/(y+x) = ",
		"  lower\n", "n0 = input: x, in [0, 2]",
		"  budget\n", "may err by",
		"  block\n", "saw-tooth: stages [",
		"  lay out\n", "layer 1: stages [",
		"laid out with care",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing, or out of order, in\n%s", want, &trace)
		}
	}
}
