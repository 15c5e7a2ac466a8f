package formula

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text, box string) *Problem {
	t.Helper()
	p, err := Parse(text, box)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestValues(t *testing.T) {
	const x, y = 0.5, -2.0
	for text, want := range map[string]float64{
		"-x^2": -0.25, "2^3**2": 512, "2^-x*y": y / math.Sqrt2, "1-x-y": 2.5, "8/y/x": -8, "--x": x,
		"x²·y⁻¹": -0.125, "1.5e−1+.5+2.": 2.65, "e^x": math.Exp(x), "t = x*y; t^2+t": 0,
		"log2(8*x)+log10(200*x)": 4, "hypot(6*x, 2*y)": 5, "min(x, y, 0)+max(x, y, 3)": 1, "pow(y, 3)": -8,
		"atan2(x, y)": math.Atan2(x, y), "ln(x)+log1p(x)": math.Log(0.75), "cbrt(4*y)": -2,
		"leaky-relu(y)": -0.02, "leaky_relu(y, 0.1)": -0.2, "elu(y)+relu(x)": math.Expm1(y) + x,
		"pwl(x, -1,0, 0,0, 0.25,1, 1,4)": 2, "pwl(y, 0,1, 1,3)": -3,
		"repu(x, 3)+repu(y)": 0.125, "isrlu(y)": y / math.Sqrt(5), "x # the rest is a note\r\n + y": x + y,
	} {
		if got := mustParse(t, text, "x=0:1,y=-3:3").Evaluator().First(x, y); !(math.Abs(got-want) < 1e-14) {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}

func TestTypesetTextIsTheSameTerm(t *testing.T) {
	p := mustParse(t, "SIN(x)**2 − π×x; sin(x)^2-pi*x", "x = 0 : 1")
	if p.Outputs[0] != p.Outputs[1] {
		t.Error("the two spellings give different terms")
	}
}

func TestLiteralsAreExact(t *testing.T) {
	p := mustParse(t, "0.1+0.2", "x=1e-400:010")
	for id, want := range map[ID]string{p.Outputs[0]: "3/10", p.Box[0].Lo: "1e-400", p.Box[0].Hi: "10"} {
		if exact, _ := new(big.Rat).SetString(want); p.Graph.Nodes[id].Value.Cmp(exact) != 0 {
			t.Errorf("got %v, want %s", p.Graph.Nodes[id].Value, want)
		}
	}
}

func TestOutputNames(t *testing.T) {
	for text, want := range map[string][]string{
		"x+1": {"f_"}, "x; 2*x;": {"f1", "f2"}, "t = x^2; up = t+1; down = t-1": {"up", "down"}, "t = x^2; t; t": {"t", "f2"},
	} {
		if got := mustParse(t, text, "x=0:1,F=0:1").OutputNames; !slices.Equal(got, want) {
			t.Errorf("%s: outputs %v, want %v", text, got, want)
		}
	}
}

func TestErrorsNameThePlaceAndTheMend(t *testing.T) {
	for _, c := range []struct {
		text, box, in string
		column        int
		says          string
	}{
		{"2x", "x=0:1", "formula", 2, "2*x"},
		{"sin x", "x=0:1", "formula", 1, "sin(x)"},
		{"sin(x", "x=0:1", "formula", 6, "add a )"},
		{"π+sni(x)", "x=0:1", "formula", 3, "write sin"},
		{"x*y", "x=0:1", "formula", 3, "y=0:1"},
		{"x(x+1)", "x=0:1", "formula", 2, "x*("},
		{"0,5*x", "x=0:1", "formula", 2, "with a point"},
		{"|x|", "x=0:1", "formula", 1, "abs(x)"},
		{"x+", "x=0:1", "formula", 3, "ends"},
		{"atan2(x)", "x=0:1", "formula", 1, "atan2(y, x)"},
		{"pwl(x, 1,0, 0,1)", "x=0:1", "formula", 1, "left to right"},
		{"x = 1; x", "x=0:1", "formula", 1, "another name"},
		{"1e999999999*x", "x=0:1", "formula", 1, "exponent"},
		{" ", "x=0:1", "formula", 2, "empty"},
		{strings.Repeat("(", 5000) + "x", "x=0:1", "formula", maxNesting + 1, "nested"},
		{"x", "x=1:0", "box", 3, "lower end first"},
		{"x", "x=0:1,x=0:2", "box", 7, "two ranges"},
		{"x", "x=0:inf", "box", 5, "finite"},
		{"x", "x=0:2pi", "box", 6, "2*pi"},
		{"x", "x=0:1 y=0:1", "box", 7, "comma"},
		{"x", "x=0,5:1", "box", 4, "with a point"},
		{"x", "", "box", 1, "x=0:1"},
	} {
		_, err := Parse(c.text, c.box)
		var e *Error
		if !errors.As(err, &e) || e.In != c.in || e.Column != c.column || !strings.Contains(e.Error(), c.says) {
			t.Errorf("%.20q on %q: got %v; want %s column %d, with %q", c.text, c.box, err, c.in, c.column, c.says)
		}
	}
}
