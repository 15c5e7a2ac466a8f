package decimal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestRounding(t *testing.T) {
	for _, c := range []struct {
		x        float64
		down, up string
	}{
		{0, "0", "0"}, {0.25, "0.25", "0.25"}, {0.1, "0.1", "0.101"}, {0.3, "0.299", "0.3"}, {999.5, "999", "1000"},
		{1.23456e-7, "1.23e-7", "1.24e-7"}, {123456, "123000", "124000"}, {9.9999e-5, "9.99e-5", "1e-4"},
	} {
		if down, up := Down(c.x, 3), Up(c.x, 3); down != c.down || up != c.up {
			t.Errorf("%v lies between %s and %s, want %s and %s", c.x, down, up, c.down, c.up)
		}
	}
}

func TestEveryTextIsOnItsSafeSide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		x := math.Float64frombits(random.Uint64N(math.Float64bits(math.MaxFloat64)))
		digits := 1 + random.IntN(17)
		if compare(Up(x, digits), x) < 0 || compare(Above(x), x) < 0 || compare(Down(x, digits), x) > 0 || compare(Below(x), x) > 0 {
			t.Fatalf("%v: %s %s %s %s", x, Down(x, digits), Below(x), Above(x), Up(x, digits))
		}
		if back, _ := strconv.ParseFloat(Exact(-x), 64); back != -x {
			t.Fatalf("%v reads back as %v", -x, back)
		}
	}
}

func TestNegativeNumbersRoundToTheirSafeSide(t *testing.T) {
	// The float nearest to 0.1 is above it.
	got := [...]string{Up(-1.2345, 3), Down(-1.2345, 3), Above(-0.1), Below(-0.1)}
	if got != [...]string{"-1.23", "-1.24", "-0.1", "-0.10000000000000001"} {
		t.Errorf("got %v", got)
	}
}
