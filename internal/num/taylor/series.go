package taylor

import "github.com/epsnet/epsnet/internal/num/interval"

// MaxTerms is the most terms that a Series holds.
const MaxTerms = 12

// Series holds enclosures of a function's first N Taylor coefficients, f⁽ᵏ⁾/k!, valid at every point of an interval.
type Series struct {
	N int
	C [MaxTerms]interval.Interval
}

// Variable returns the series of t ↦ t on x.
func Variable(x interval.Interval, n int) Series {
	return Series{N: n, C: [MaxTerms]interval.Interval{x, interval.One}}
}

// Constant returns the series of a constant.
func Constant(c interval.Interval, n int) Series {
	return Series{N: n, C: [MaxTerms]interval.Interval{c}}
}

// finitePart drops the terms from the first unbounded one on, since f may not be that smooth there.
func (s Series) finitePart() Series {
	for k := range s.N {
		if !s.C[k].IsFinite() {
			s.N = max(k, 1)
			break
		}
	}
	return s
}

// Add returns s+t.
func (s Series) Add(t Series) Series {
	s.N = min(s.N, t.N)
	for k := range s.N {
		s.C[k] = s.C[k].Add(t.C[k])
	}
	return s
}

// Shift returns s+c.
func (s Series) Shift(c float64) Series {
	s.C[0] = s.C[0].Shift(c)
	return s
}

// Scale returns c·s.
func (s Series) Scale(c interval.Interval) Series {
	for k := range s.N {
		s.C[k] = s.C[k].Mul(c)
	}
	return s
}

// Stretch turns the series of f at a·t+b into that of t ↦ f(a·t+b).
func (s Series) Stretch(a interval.Interval) Series {
	power := a
	for k := 1; k < s.N; k++ {
		s.C[k], power = s.C[k].Mul(power), power.Mul(a)
	}
	return s
}

func convolve(s, t *Series, k int) (sum interval.Interval) {
	for j := 0; j <= k; j++ {
		if !s.C[j].IsZero() {
			sum = sum.Add(s.C[j].Mul(t.C[k-j]))
		}
	}
	return sum
}

// Mul returns s·t.
func (s Series) Mul(t Series) Series {
	product := Series{N: min(s.N, t.N)}
	for k := range product.N {
		product.C[k] = convolve(&s, &t, k)
	}
	return product
}

// Sqr returns s².
func (s Series) Sqr() Series {
	square := s.Mul(s)
	square.C[0] = s.C[0].Sqr()
	return square
}

// Exp returns eˢ, from y′ = s′·y.
func (s Series) Exp() Series {
	y, slope := Constant(s.C[0].Exp(), s.N), s.Derivative()
	for k := 1; k < s.N; k++ {
		y.C[k] = convolve(&slope, &y, k-1).Over(k)
	}
	return y
}

// Power returns sᵖ for s > 0, from s·y′ = p·s′·y.
func (s Series) Power(p interval.Interval) Series {
	if !(s.C[0].Lo > 0) {
		return Constant(interval.Entire(), min(s.N, 1))
	}
	y := Constant(s.C[0].Pow(p), s.N)
	for k := 1; k < s.N; k++ {
		var sum interval.Interval
		for j := 1; j <= k; j++ {
			if !s.C[j].IsZero() {
				sum = sum.Add(p.Scale(float64(j)).Shift(float64(j - k)).Mul(s.C[j]).Mul(y.C[k-j]))
			}
		}
		y.C[k] = sum.Div(s.C[0]).Over(k)
	}
	return y
}

// Derivative returns the series of f′, which has one term fewer.
func (s Series) Derivative() Series {
	slope := Series{N: max(s.N-1, 0)}
	for k := range slope.N {
		slope.C[k] = s.C[k+1].Scale(float64(k + 1))
	}
	return slope
}

// Integral returns the series of the function whose derivative is s and whose values lie in value.
func (s Series) Integral(value interval.Interval) Series {
	integral := Constant(value, s.N+1)
	for k := range s.N {
		integral.C[k+1] = s.C[k].Over(k + 1)
	}
	return integral
}
