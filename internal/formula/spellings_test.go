package formula

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestOtherLanguagesSpellings(t *testing.T) {
	const x, y = 0.5, -2.0
	values := map[string]float64{
		"log(200*x, 10)": 2, "math.log(16*x, -y)": 3, "log(8, 2)*x": 1.5, "exp2(y)": 0.25, "exp10(y)": 0.01, "rsqrt(8*x)": 0.5,
		"square(x+y)": 2.25, "erfc(y)": math.Erfc(y), "sec(y)": 1 / math.Cos(y), "csc(y)": 1 / math.Sin(y), "cot(y)": 1 / math.Tan(y),
		"sech(y)": 1 / math.Cosh(y), "csch(y)": 1 / math.Sinh(y), "coth(y)": 1 / math.Tanh(y),
		"asinh(y)": math.Asinh(y), "acosh(-y)": math.Acosh(-y), "atanh(-x)": math.Atanh(-x),
		"radians(360*x)": math.Pi, "degrees(pi*x)/90": 1, "clip(y, -1, x)+10*clip(3, y, x)+clip(x, 0, 1)": 4.5,
		"np.sin(np.pi*x)": 1, "Math.PI*Math.max(x, y, 0)": math.Pi / 2, "PI()*x": math.Pi / 2, "Math.E-numpy.e": 0,
		"torch.clamp(y, -1, 1)": -1, "np.maximum(x, y)-np.fmin(x, y)": 2.5, "np.arctan2(x, y)": math.Atan2(x, y),
		"np.power(y, 3)": -8, "np.arccos(x)-np.arcsin(x)": math.Pi / 6, "silu(y)/expit(y)": y, "math.fabs(y)": 2,
	}
	for text, want := range values {
		if got := mustParse(t, text, "x=0:1,y=-3:3").Evaluator().First(x, y); !(math.Abs(got-want) < 1e-14) {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
	for name, d := range definitions {
		mustParse(t, name+"("+d.parameters+")", "x=0:1,lo=0:0,hi=1:1")
	}
	for synonym, name := range synonyms {
		if _, known := new(parser).function(token{text: synonym}); !known {
			t.Errorf("%s stands for %s, which is no function", synonym, name)
		}
	}
}

func TestInputsHideOnlyPlainNames(t *testing.T) {
	p := mustParse(t, "e + 10*pi + np*math.e + sec*np.pi", "e=0:9,pi=0:9,np=0:9,sec=0:9")
	if got, want := p.Evaluator().First(1, 2, 3, 4), 21+3*math.E+4*math.Pi; math.Abs(got-want) > 1e-13 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestIndexedNames(t *testing.T) {
	p := mustParse(t, "y[0] = x[1]-x[0]^2*a[1][2]", "x[1]=[0,1],x[0]=(0,2),a[1][2]=0:3")
	if !slices.Equal(p.InputNames(), []string{"x[1]", "x[0]", "a[1][2]"}) ||
		p.OutputNames[0] != "y[0]" || p.Evaluator().First(1, 2, 3) != -11 {
		t.Errorf("inputs %q, outputs %q, value %v", p.InputNames(), p.OutputNames, p.Evaluator().First(1, 2, 3))
	}
}

func TestBoxesAsPairs(t *testing.T) {
	for _, box := range []string{
		"x=(-1,2),y=(3,4)", "x=[-1, 2]; y=[3:4]", "x=(min(-1,0),(1+1)),y=3:4", "x=(1-3)/2:2,y=(max(3,1)):(4)",
	} {
		if lo, hi := mustParse(t, "x", box).Ranges(); !slices.Equal(lo, []float64{-1, 3}) || !slices.Equal(hi, []float64{2, 4}) {
			t.Errorf("%s: from %v to %v", box, lo, hi)
		}
	}
}

func TestHintsLeadToNoOtherFunction(t *testing.T) {
	const box, list = "x=0:1,y=0:1,x10=0:1,v[1]=0:1", "the functions that there are"
	for text, want := range map[string]string{
		"1 000*x": "drop the space", "1,000*x": "thousands with no mark", "1.000.000*x": "two points", "1_000*x": "no space or suffix",
		"1 e-3*x": "no space or suffix", "1d-3*x": "no space or suffix", "0.5f*x": "no space or suffix",
		"e^2x": "in brackets if", "sin^2(x)": "sin(x)^2", "sin⁻¹(x)": "asin", "Sqrt[2]*x": "round brackets", "Sin[x]": "round brackets",
		"x//2": "no floor division", "x%2": "no remainder", "x mod 2": "jump", "x'": "derivative out", "x:y": "quotient",
		"atan(y, x)": "atan2(y, x)", "ln(x, 2)": "log(x, base)", "log3(x)": "log(x, base)", "log_2(x)": "log(x, base)",
		"log(2, x)": "which argument", "np.log(x, 2)": "not always", "Math.log(x, 2)": "not always", "np.max(x, 0)": "axis",
		"np.maximum(x, y, 1)": "two arguments", "np.x": "no constant np.x", "np.t = x; x": "no constant np.t",
		"sinc(x)": "sin(pi*x)/(pi*x)", "sind(x)": "radians", "acot(x)": "differ below 0", "softplus(x, 2)": "only the form softplus(x)",
		"selu(x)": list, "relu6(x)": list, "erfi(x)": list, "exp3(x)": list, "isqrt(x)": list, "asec(x)": list, "logit(x)": list,
		"x11": "box; add its range", "v[2]": "box; add its range", "v_1": "write v[1] if", "v[i]": "whole number", "x[-1]": "whole number",
	} {
		if _, err := Parse(text, box); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	for box, want := range map[string]string{
		"x=0:0.1:1": "no step", "x=[0,0.1,1]": "no step", "x=(0,1]": "half open", "x=[0,1": "add a ]", "x=[1]": "a comma is due",
		"0<x<1": "x=0:1", "x=0:1,000": "thousands", "x=0:1 000": "drop the space", "x=(0,5):1": "x=0:1", "x=[1,0]": "backwards",
		"np.x=0:1": "name is due",
	} {
		if _, err := ParseBox(box); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", box, err, want)
		}
	}
}

func TestTextThatIsNoNumberSaysSo(t *testing.T) {
	for _, text := range []string{"0.01*exp(x)", "eps", "1e", "1e-3x", "1/3", "0x10", "1_0", "--1", ".", ""} {
		if _, err := ParseNumber(text); err == nil || !strings.Contains(err.Error(), "is not a number") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
