package enclose_test

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

func TestOnlyASumThatIsZeroThroughoutIsExact(t *testing.T) {
	for text, exact := range map[string]bool{
		"abs(x+1)-x-1": true, "abs(x-1)+abs(x+1)-2": true,
		"abs(x)-1": false, "x^2-1": false, "x*(x+2)-2*x-1": false, "x+1": false, "x-1": false,
	} {
		p, err := formula.Parse(text, "x=-1:1")
		if err != nil {
			t.Fatal(err)
		}
		sum, over := []enclose.Term{{ID: p.Outputs[0], Weight: interval.One}}, []enclose.Variable{{Range: interval.Symmetric(1)}}
		found, err := enclose.Range(t.Context(), p.Graph, sum, over, enclose.Goal{Within: &interval.Interval{}, MaxCells: 20})
		if err != nil || found.Enclosure.IsZero() != exact {
			t.Errorf("%s lies in %v: %v", text, found.Enclosure, err)
		}
	}
}

func TestANormalisedTermIsBoundedByItsOwnSquare(t *testing.T) {
	for _, c := range []struct {
		text    string
		largest float64
		tight   bool
	}{
		{"x/sqrt((x^2+y^2)/4+1)", 3 / math.Sqrt(3.25), true},
		{"x/sqrt(y^2+x*x+1e-9)", 3 / math.Sqrt(9+1e-9), true},
		{"-5*x/sqrt(x^2+y^2+1)", 15 / math.Sqrt(10), true},
		{"x/sqrt(x^4+0.01)", math.Sqrt(5), false},
		{"x/sqrt(10-x^2)", 3, false},
		{"(x+y)/sqrt(x^2+1)", math.Sqrt2, false},
	} {
		p, err := formula.Parse(c.text, "x=-3:3,y=-1:1")
		if err != nil {
			t.Fatal(err)
		}
		got := enclose.BoxRanges(p, p.Graph).Of(p.Outputs[0]).Hi
		if got < c.largest*(1-1e-15) || c.tight && got > c.largest*(1+1e-14) {
			t.Errorf("%s is at most %v, and reaches %v", c.text, got, c.largest)
		}
	}
}
