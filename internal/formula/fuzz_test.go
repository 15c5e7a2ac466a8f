package formula

import (
	"errors"
	"math"
	"slices"
	"testing"
)

func demandPlaceAndMend(t *testing.T, err error) {
	t.Helper()
	if e, ok := errors.AsType[*Error](err); !ok || e.Line < 1 || e.Column < 1 || e.Cause == "" || e.Mend == "" {
		t.Fatalf("the error has no place, no cause or no mend: %v", err)
	}
}

// FuzzFormula demands a helpful error, or else a graph that is in order and can be described and evaluated.
func FuzzFormula(f *testing.F) {
	for _, text := range []string{
		"t = sin(x)²; min(t, y, 1e-3)/2^-x; pi", "9^9^9^9*leaky-relu(x", "a = x*y # note\r\n; b = a**2 − π×x⁻¹",
		"pwl(x, -1,0, 0,0, 1/4,1, e,4)", "atan2(y, x)+hypot(x, y, .5)*pow(2., -3)", "soft-clipping(x, 4)-repu(y)/isrlu(x, 0.1)",
		"np.clip(x, 0, PI())+math.log(y, 2)*rsqrt(x)", "v[0] = Math.E; 1 000*v[0]//2",
		"log10(1e-2000)+6.02E+23*elu(-x)", "0^0+1/0-sqrt(-1)", "|x|+{y}\\frac", "2x; sni(x); x(y); sin x; 0,5",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(text, "x=-pi:pi,y=0:1/3")
		if err != nil {
			demandPlaceAndMend(t, err)
			return
		}
		for id, node := range p.Graph.Nodes {
			if p.Describe(ID(id)) == "" || slices.ContainsFunc(node.Args, func(arg ID) bool { return int(arg) >= id }) {
				t.Fatalf("node %d has no text, or reads a later node", id)
			}
		}
		names := append(p.InputNames(), p.OutputNames...)
		if slices.Sort(names); len(slices.Compact(names)) != len(p.Box)+len(p.Outputs) {
			t.Fatalf("the outputs %q do not each have a name of their own", p.OutputNames)
		}
		p.Evaluator().Eval(make([]float64, len(p.Outputs)), []float64{0.5, 0.25})
	})
}

// FuzzBox demands a helpful error, or else sides with finite constant ends, whose names a formula can use.
func FuzzBox(f *testing.F) {
	for _, text := range []string{
		"x=-pi:pi, y=0:1/3", "x=[0,1]", "θ＝−π：2×π；x₁=1e-400:010", "x=0,5:1", "x=0:1 y=0:1", "e=1:e, pi=sqrt(2):min(3, 2^10),",
		"x=1:0", "x=0:inf", "x=0:1e308*10", "x=0..1", "sin=0:1 # note\n;y=pwl(1, 0,0, 2,2):2", "x=0:1,x=0:2",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ParseBox(text)
		if err != nil {
			demandPlaceAndMend(t, err)
			return
		}
		lo, hi := p.Ranges()
		for i, side := range p.Box {
			nodes := p.Graph.Nodes
			if nodes[i].Op != Input || !nodes[side.Lo].Constant || !nodes[side.Hi].Constant || !(math.Abs(lo[i]/2)+math.Abs(hi[i]/2) <= math.MaxFloat64) {
				t.Fatalf("side %d is not an input with finite constant ends", i)
			}
		}
		last := len(p.Box) - 1
		if named, err := Parse(p.Box[last].Name, text); err != nil || named.Outputs[0] != ID(last) {
			t.Fatalf("the input %q cannot be read by a formula: %v", p.Box[last].Name, err)
		}
	})
}
