package spec

import (
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/internal/num/interval"
)

func TestARelativeToleranceEnclosesItsDecimals(t *testing.T) {
	eps, _ := ParseTolerance("0.3")
	for text, share := range map[string]*big.Rat{"10%": big.NewRat(1, 10), " 0.7 ": big.NewRat(7, 10), "0.01 %": big.NewRat(1, 10_000)} {
		rel, err := ParseRelative(text)
		if err != nil {
			t.Fatal(err)
		}
		tolerance := eps.Plus(rel)
		absolute, relative := tolerance.Coefficients()
		if absolute != interval.FromRat(big.NewRat(3, 10)) || relative != interval.FromRat(share) {
			t.Errorf("0.3 and %s are put in %v and %v", text, absolute, relative)
		}
		allowed := interval.FromRat(new(big.Rat).Add(big.NewRat(3, 10), share))
		if got := tolerance.At(interval.Point(-1)); !got.Encloses(allowed) || got.Width() > 1e-15 {
			t.Errorf("%v allows %v at −1", tolerance, got)
		}
		// With no word of the formula, only the absolute part is met, and nothing is refuted.
		if tolerance.MetBy(0.31) || !tolerance.MetBy(0.29) || tolerance.AtMost(0.2).MetBy(0.29) || tolerance.RefutedBy(1e300) {
			t.Errorf("%v is judged as if it were absolute", tolerance)
		}
	}
}
