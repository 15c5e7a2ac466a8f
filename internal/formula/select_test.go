package formula

import (
	"strings"
	"testing"
)

func TestIfAndSignHaveTheirValuesAtTheSwitch(t *testing.T) {
	for text, want := range map[string][3]float64{ // at x = −1, 0 and 1
		"sign(x)": {-1, 0, 1}, "np.sign(-x)": {1, 0, -1}, "sgn(x)^2": {1, 0, 1},
		"if(x>0,1,2)": {2, 2, 1}, "if(x>=0,1,2)": {2, 1, 1}, "if(x<0,1,2)": {1, 2, 2}, "IF(x<=0,1,2)": {1, 1, 2},
		"if(not x>0,1,2)": {1, 1, 2}, "if(-1<x<=1,1,2)": {2, 1, 1}, "np.where(x<0 or x>0,1,2)": {1, 2, 1},
		"ifelse(x>=0 and x<=0,1,2)": {2, 1, 2}, "if(not (x<0 or x>=1),1,2)": {2, 1, 2}, "if(x<0 or x>-1 and x>0,1,2)": {1, 2, 1},
		"if(x>0 and log(x)>=0,1,2)": {2, 2, 1}, "if(x>0,log(x),x)": {-1, 0, 0}, "if(if(x>0,x,1)>=1,x,5)": {-1, 0, 1},
		"if(0.1+0.2>0.3,1,x)": {-1, 0, 1}, "if(0.1+0.2>=0.3,1,x)": {1, 1, 1},
	} {
		evaluator := mustParse(t, text, "x=-1:1").Evaluator()
		if got := [3]float64{evaluator.First(-1), evaluator.First(0), evaluator.First(1)}; got != want {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestAMalformedIfSaysHowToMendIt(t *testing.T) {
	for text, want := range map[string]string{
		"if(x>0,1)": "if(condition, a, b)", "if(x>0,1,2,3)": "cannot take 4", "if(x,1,2)": "a comparison is due", "if()": "a term is due",
		"if(x==0,1,2)": "cannot test for equality", "if(x>0,1,2": "never closed", "(x>0)*x": "write if(condition, a, b)",
		"heaviside(x)": "if(x>=0, 1, 0)", strings.Repeat("if(x>0,x,", 2000): "nested more than",
	} {
		if _, err := Parse(text, "x=-1:1"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}
