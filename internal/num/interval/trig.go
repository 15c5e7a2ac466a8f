package interval

import "math"

// π/2 is split so that its first two parts times a count of quarter turns below 2²⁰ are exact.
const (
	halfPiHead = 0x1.921fb544p0
	halfPiNext = 0x1.0b4611a6p-34
)

var (
	halfPiTail = around(math.Pi/2 - halfPiHead - halfPiNext)
	halfPi     = Pi.Scale(0.5)
)

// Sin encloses sin x.
func (x Interval) Sin() Interval { return x.shiftedSin(0) }

// Cos encloses cos x.
func (x Interval) Cos() Interval { return x.shiftedSin(1) }

// shiftedSin encloses sin(x + phase·π/2): the values at the ends, and any crest or trough between them.
func (x Interval) shiftedSin(phase int64) Interval {
	if !(x.Mag() < 0x1p50 && x.Width() < 7) { // quarter turns cannot be counted, or x holds a whole turn
		return unit
	}
	y := shiftedSinAt(x.Lo, phase)
	if x.Lo == x.Hi {
		return y
	}
	y = y.Hull(shiftedSinAt(x.Hi, phase))
	turns := x.Div(halfPi)
	for k := int64(math.Ceil(turns.Lo)); float64(k) <= turns.Hi; k++ {
		switch (k + phase) & 3 {
		case 1:
			y.Hi = 1
		case 3:
			y.Lo = -1
		}
	}
	return y
}

func shiftedSinAt(x float64, phase int64) Interval {
	k := math.Round(x / (math.Pi / 2))
	r := Point(x).Sub(Point(halfPiHead).Scale(k)).Sub(Point(halfPiNext).Scale(k)).Sub(halfPiTail.Scale(k))
	quadrant := (int64(k) + phase) & 3
	var y Interval
	if quadrant%2 == 0 {
		y = r.Mul(sinSeries.at(r.Sqr()))
	} else {
		y = cosSeries.at(r.Sqr())
	}
	if quadrant >= 2 {
		y = y.Neg()
	}
	return unit.Intersect(y)
}

// Tan encloses tan x.
func (x Interval) Tan() Interval {
	if x.Cos().Mig() == 0 {
		return Entire()
	}
	return x.rising(func(t float64) Interval { return shiftedSinAt(t, 0).Div(shiftedSinAt(t, 1)) })
}

// Atan encloses atan x.
func (x Interval) Atan() Interval {
	return x.rising(func(t float64) Interval { return odd(atanAt, t) })
}

func atanAt(t float64) Interval {
	if t > 1 {
		return halfPi.Sub(smallAtan(Interval{DivDown(1, t), DivUp(1, t)}))
	}
	return smallAtan(Point(t))
}

// smallAtan halves the angle twice, which takes |s| ≤ 1 below 0.2.
func smallAtan(s Interval) Interval {
	for range 2 {
		s = s.Div(s.Sqr().Shift(1).Sqrt().Shift(1))
	}
	return s.Mul(atanhSeries.at(s.Sqr().Neg())).Scale(4)
}

// Asin encloses asin x, as 2·atan(x/(1+√(1−x²))).
func (x Interval) Asin() Interval {
	if !(x.Mig() <= 1) {
		return Entire()
	}
	return unit.Intersect(x).rising(func(t float64) Interval {
		s := Point(t)
		return s.Div(One.Sub(s).Mul(One.Add(s)).Sqrt().Shift(1)).Atan().Scale(2)
	})
}

// Acos encloses acos x, as 2·atan √((1−x)/(1+x)).
func (x Interval) Acos() Interval {
	if !(x.Mig() <= 1) {
		return Entire()
	}
	return unit.Intersect(x).Neg().rising(func(t float64) Interval {
		if t == 1 {
			return Pi
		}
		return One.Shift(t).Div(One.Shift(-t)).Sqrt().Atan().Scale(2)
	})
}

// Atan2 encloses the angle of the point (x, y), in (−π, π].
func Atan2(y, x Interval) Interval {
	switch {
	case x.Lo > 0:
		return y.Div(x).Atan()
	case y.Lo > 0:
		return halfPi.Sub(x.Div(y).Atan())
	case y.Hi < 0:
		return halfPi.Neg().Sub(x.Div(y).Atan())
	case x.Hi < 0 && y.Lo >= 0:
		return Pi.Add(y.Div(x).Atan())
	}
	return Symmetric(Pi.Hi)
}
