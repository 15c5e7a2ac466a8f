package kernel

import (
	"flag"
	"math"
	"testing"
)

var everyFloat32 = flag.Bool("every-float32", false, "try tanh at every normal float32")

// The float32 tanh is a fit, and only a sweep shows its worst rounding.
func TestTanhIsOddAndWithinHalfItsAllowance(t *testing.T) {
	step := uint32(1009)
	if *everyFloat32 {
		step = 1
	}
	for set := range EachSet() {
		sweepTanh[float32](t, set, step, 0x1p-24)
		sweepTanh[float64](t, set, 1009, 0x1p-53)
	}
}

func sweepTanh[T Float](t *testing.T, set string, step uint32, unit float64) {
	const run = 4096
	tanh, x, y, worst := FindCurve[T]("tanh"), make([]T, 2*run), make([]T, 2*run), 0.0
	infinity := math.Float32bits(float32(math.Inf(1)))
	for bits := math.Float32bits(0x1p-126); bits < infinity; {
		for i := range run {
			bits += step
			x[i] = T(math.Float32frombits(min(bits-step, infinity)))
			x[run+i] = -x[i]
		}
		if copy(y, x); !tanh.Apply(y, 0) {
			return
		}
		for i, value := range y[:run] {
			want := math.Tanh(float64(x[i]))
			worst = max(worst, math.Abs(float64(value)-want)/want/unit)
			if !(worst <= 8) || value > 1 || x[i] >= 20 && value != 1 || y[run+i] != -value {
				t.Fatalf("%s, %T: tanh(±%v) = %v and %v, want ±%v", set, value, x[i], value, y[run+i], want)
			}
		}
	}
	t.Logf("%s, %T: at most %.2f roundings", set, T(0), worst)
}
