package interval

// series encloses a power series Σ cₖtᵏ for |t| ≤ limit, by Horner's rule in plain floats.
//
// Three errors are bounded once, at t = limit. Term k passes through its coefficient's rounding and at
// most 2k+1 more, each of at most u = 2⁻⁵³, so rounding costs at most Σ (rad cₖ + (2k+2)·u·|cₖ|)·limitᵏ.
// Every series here has terms that at least halve from one to the next beyond those kept, so the tail is at
// most twice its first term. Moving t by r moves the kept terms by at most r·Σ k·|cₖ|·limitᵏ⁻¹.
type series struct {
	coefficients []float64
	limit        float64
	fixed, slope float64
}

// newSeries keeps n terms. The first coefficient is 1, and ratio(k) is cₖ/cₖ₋₁.
func newSeries(n int, limit float64, ratio func(k int) Interval) series {
	s := series{limit: limit}
	c, power := One, 1.0
	for k := range n {
		s.coefficients = append(s.coefficients, c.Mid())
		rounding := AddUp(c.Rad(), MulUp(float64(2*k+2)*0x1p-53, c.Mag()))
		s.fixed = AddUp(s.fixed, MulUp(rounding, power))
		s.slope = AddUp(s.slope, DivUp(MulUp(MulUp(float64(k), c.Mag()), power), limit))
		c, power = c.Mul(ratio(k+1)), MulUp(power, limit)
	}
	s.fixed = AddUp(s.fixed, MulUp(2*c.Mag(), power))
	return s
}

func (s *series) at(t Interval) Interval {
	switch {
	case t.IsZero():
		return One
	case !(t.Mag() <= s.limit):
		return Entire()
	}
	m, sum := t.Mid(), 0.0
	for k := len(s.coefficients) - 1; k >= 0; k-- {
		sum = float64(sum*m) + s.coefficients[k]
	}
	return Point(sum).Widen(AddUp(s.fixed, MulUp(s.slope, t.Rad())))
}

func fraction(p, q int) Interval { return Point(float64(p)).Over(q) }

var (
	// (eᵗ−1)/t
	expSeries = newSeries(14, 0.36, func(k int) Interval { return fraction(1, k+1) })
	// atanh(s)/s at t = s², and atan(s)/s at t = −s²
	atanhSeries = newSeries(13, 0.04, func(k int) Interval { return fraction(2*k-1, 2*k+1) })
	// sin(s)/s at t = s²
	sinSeries = newSeries(10, 0.64, func(k int) Interval { return fraction(-1, 2*k*(2*k+1)) })
	// cos(s) at t = s²
	cosSeries = newSeries(10, 0.64, func(k int) Interval { return fraction(-1, 2*k*(2*k-1)) })
)
