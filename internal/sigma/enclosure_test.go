package sigma_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/num/taylor"
	"github.com/epsnet/epsnet/internal/sigma"
)

func forEachActivation(t *testing.T, test func(t *testing.T, f sigma.Func, r oracle.Random)) {
	for seed, name := range append(sigma.Names(), "identity", "leaky-relu:0.3", "isru:0.001", "isru:1000", "soft-clipping:0.001",
		"soft-clipping:1000", "repu:3", "repu:8", "elu:0.1", "elu:3", "isrlu:7", "pwl:-1:0,0:0,6:6,7:6", "pwl:-2:1,-0.3:-1,0.1:0.7,1:0,4:0.2",
		"sin", "cos") {
		f, err := sigma.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(name, func(t *testing.T) { test(t, f, oracle.NewRandom(seed)) })
	}
}

func TestEnclosuresContainTheValues(t *testing.T) {
	forEachActivation(t, func(t *testing.T, f sigma.Func, r oracle.Random) {
		exact := oracle.Activation(f)
		for range oracle.Cases(300) {
			x := oracle.Pick(r, r.Interval(), r.Cell())
			z := r.In(x)
			if r.IntN(16) == 0 {
				x.Hi = math.Inf(1)
			}
			if want := exact(oracle.Number(z)); !oracle.Within(want, f.Enclose(x)) {
				t.Fatalf("on %v, %v misses %.20g at %v", x, f.Enclose(x), want, z)
			}
		}
	})
}

func TestEnclosuresAreTightAndAgreeWithValue(t *testing.T) {
	forEachActivation(t, func(t *testing.T, f sigma.Func, r oracle.Random) {
		for range oracle.Cases(200) {
			z := 3 * r.NormFloat64()
			got := f.Enclose(interval.Point(z))
			if slack := 1e-11 * max(got.Mag(), 1); got.Width() > slack || !got.Widen(slack).Contains(f.Value(z)) {
				t.Fatalf("at %v the enclosure is %v and the value %v", z, got, f.Value(z))
			}
			if slope := f.Series(interval.Point(z), 2).C[1]; slope.Width() > 1e-11*max(slope.Mag(), 1) || !slope.Widen(1e-11*max(slope.Mag(), 1)).Contains(f.Slope(z)) {
				t.Fatalf("at %v the slope is %v, outside %v", z, f.Slope(z), slope)
			}
		}
	})
}

func TestSeriesAndLipschitzBoundsContainDividedDifferences(t *testing.T) {
	forEachActivation(t, func(t *testing.T, f sigma.Func, r oracle.Random) {
		exact := oracle.Activation(f)
		for range oracle.Cases(100) {
			x := r.Cell()
			series := f.Series(x, 1+r.IntN(taylor.MaxTerms))
			points := r.Distinct(x, max(series.N, 2))
			var values []*big.Float
			for _, z := range points {
				values = append(values, exact(oracle.Number(z)))
			}
			differences, scales := oracle.DividedDifferences(points, values)
			for k, c := range series.C[:series.N] {
				if !oracle.Near(differences[k], c, scales[k]) {
					t.Fatalf("on %v, term %d is %v and misses %.17g", x, k, c, differences[k])
				}
			}
			if bound := f.LipschitzOn(x); bound > f.Lipschitz() || !oracle.Near(differences[1], interval.Symmetric(bound), scales[1]) {
				t.Fatalf("on %v a slope is %.17g, but the bounds are %v and %v", x, differences[1], bound, f.Lipschitz())
			}
		}
	})
}

// The table's constants for the two activations that dip are checked where they are nearly attained.
func TestDipsAndSteepestSlopes(t *testing.T) {
	for _, c := range []struct {
		name             string
		lowest, steepest float64
	}{{"swish", -1.2784645427610738, 2.3993572805154675}, {"gelu", -0.7517915246935645, math.Sqrt2}} {
		f, _ := sigma.Parse(c.name)
		exact := oracle.Activation(f)
		slope := func(z float64) *big.Float {
			points := []float64{z - 1e-14, z + 1e-14}
			differences, _ := oracle.DividedDifferences(points, []*big.Float{exact(oracle.Number(points[0])), exact(oracle.Number(points[1]))})
			return differences[1]
		}
		if slope(c.lowest-1e-12).Sign() >= 0 || slope(c.lowest+1e-12).Sign() <= 0 {
			t.Fatalf("%s is not lowest at %v", c.name, c.lowest)
		}
		for width := 1.0; width > 1e-13; width /= 3 {
			if x := interval.Point(c.lowest).Widen(width); !oracle.Within(exact(oracle.Number(c.lowest)), f.Enclose(x)) {
				t.Errorf("%s on %v misses its dip", c.name, x)
			}
		}
		if steepest := oracle.Float(slope(c.steepest)); steepest > f.Lipschitz() || steepest < 0.999*f.Lipschitz() {
			t.Errorf("%s has the slope %v and the bound %v", c.name, steepest, f.Lipschitz())
		}
	}
}

func TestHingesSumToTheActivation(t *testing.T) {
	forEachActivation(t, func(t *testing.T, f sigma.Func, r oracle.Random) {
		h := f.Hinges()
		for i := 0; h != nil && i < 200; i++ {
			z := 4 * r.NormFloat64()
			sum := h.Slope.Scale(z).Add(h.Offset)
			for j, knot := range h.Knots {
				sum = sum.Add(h.Jumps[j].Mul(interval.Point(z).Shift(-knot).Max(interval.Interval{})))
			}
			if want := oracle.Activation(f)(oracle.Number(z)); !oracle.Within(want, sum) || sum.Width() > 1e-12 {
				t.Fatalf("at %v the hinges give %v, not %.17g", z, sum, want)
			}
		}
	})
}
