package arith

import (
	"math"
	"strconv"
	"testing"
)

func TestEachRowAgreesWithItsRounding(t *testing.T) {
	for _, a := range All() {
		u, square := a.Unit(), a.Moderate()*a.Moderate()
		for fact, holds := range map[string]bool{
			"1 + u is a tie, and rounds to 1":        a.Round(1+u) == 1,
			"1 + 2u is the next number":              a.Round(1+2*u) > 1,
			"the largest number is finite":           a.Round(a.Largest()) == a.Largest() && math.IsInf(a.Round(a.Largest()*(1+4*u)), 1),
			"the least normal number keeps its bits": a.Round(a.LeastNormal()*(1+2*u)) > a.LeastNormal(),
			"a moderate square does not overflow":    1000*square < a.Largest()/16,
			"an underflow is negligible":             a.Moderate()*a.LeastNormal() < a.Negligible()/100,
			"a number takes its bytes":               len(a.Append(nil, 1)) == a.Bytes(),
			"a sum that may overflow has no bound":   math.IsInf(a.SumError(2, a.Largest()), 1),
			"a sum loses at least its roundings":     a.SumError(3, 1) >= 3*u && a.SumError(1, 0) >= 2*a.LeastNormal(),
		} {
			if !holds {
				t.Errorf("%v: it is false that %s", a, fact)
			}
		}
		third := a.Round(1.0 / 3)
		if back, err := strconv.ParseFloat(a.Text(third), 64); err != nil || a.Round(back) != third {
			t.Errorf("%v: %s does not read back", a, a.Text(third))
		}
	}
}
