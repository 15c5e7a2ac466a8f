package sigma_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/sigma"
)

func batchActivations(t *testing.T) []sigma.Func {
	var all []sigma.Func
	for _, name := range append(sigma.Names(), "leaky-relu:0.3", "isru:0.001", "isru:1000", "isrlu:7.3", "soft-clipping:0.001",
		"soft-clipping:1000", "elu:0.001", "elu:1000", "repu:3", "repu:8", "pwl:-1:0,0:0,6:6,7:6") {
		f, err := sigma.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, f)
	}
	return all
}

// The truth comes from the oracle, because an enclosure is wider than the errors of float64.
func TestBatchesMeetTheRunError(t *testing.T) {
	for _, f := range batchActivations(t) {
		t.Run(f.String(), func(t *testing.T) {
			testBatchError[float64](t, f, arith.Float64)
			testBatchError[float32](t, f, arith.Float32)
		})
	}
}

func testBatchError[T kernel.Float](t *testing.T, f sigma.Func, a arith.Arithmetic) {
	random := rand.New(rand.NewPCG(7, 7))
	points := []T{0, 1, -1, 2, -2}
	for range oracle.Cases(100) {
		sign := float64(2*random.IntN(2) - 1)
		for _, size := range []float64{random.Float64(), 6 * random.Float64(), math.Pow(10, 8*random.Float64()-5), math.Pow(10, 76*random.Float64()-38)} {
			if size <= f.Reach(a) {
				points = append(points, T(sign*size))
			}
		}
	}
	var exact []*big.Float
	truth := oracle.Activation(f)
	for _, z := range points {
		exact = append(exact, truth(oracle.Number(float64(z))))
	}
	abs, rel := f.RunError(a)
	for set := range kernel.EachSet() {
		values := slices.Clone(points)
		sigma.NewBatch[T](f).Apply(values)
		worst := 0.0
		for i, value := range values {
			want := oracle.Float(exact[i])
			off, allowed := math.Abs(oracle.Float(oracle.Difference(oracle.Number(float64(value)), exact[i]))), abs+rel*math.Abs(want)
			if !(off <= allowed) {
				t.Fatalf("%s, %T: σ(%v) = %v is %g from %v, and only %g is allowed", set, value, points[i], value, off, want, allowed)
			} else if off > 0 {
				worst = max(worst, off/allowed)
			}
		}
		t.Logf("%s, %T: at most %.2f of the allowance", set, T(0), worst)
	}
}

func TestBatchesKeepNaNAndTheirLength(t *testing.T) {
	for set := range kernel.EachSet() {
		for _, f := range batchActivations(t) {
			for _, n := range []int{1, 47, 192, 200} {
				double, single := slices.Repeat([]float64{-3}, n+1), slices.Repeat([]float32{-3}, n+1)
				double[n-1], single[n-1] = math.NaN(), float32(math.NaN())
				f.Apply(double[:n])
				sigma.NewBatch[float32](f).Apply(single[:n])
				if !math.IsNaN(double[n-1]) || !math.IsNaN(float64(single[n-1])) || double[n] != -3 || single[n] != -3 {
					t.Errorf("%s, %v: NaN and the number after the end became %v and %v", set, f, double[n-1:], single[n-1:])
				}
			}
		}
	}
}
