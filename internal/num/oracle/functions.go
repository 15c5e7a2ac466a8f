package oracle

import (
	"math"
	"math/big"
)

// Precision is the number of bits that the oracle works with.
const Precision = 320

// reductionBits is enough of π to reduce any float64 and keep Precision bits.
const reductionBits = 1600

var (
	zero, half, one, two = Number(0), Number(0.5), Number(1), Number(2)

	longPi = machin()
	pi     = fresh().Set(longPi)
	ln2    = mul(two, oddSeries(quo(one, Number(3)), 1))
)

func fresh() *big.Float { return new(big.Float).SetPrec(Precision) }

// Number returns x exactly.
func Number(x float64) *big.Float { return fresh().SetFloat64(x) }

// Float returns the float64 nearest to x.
func Float(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// negligible reports whether adding small to x would change nothing.
func negligible(small, x *big.Float) bool {
	return small.Sign() == 0 || x.Sign() != 0 && small.MantExp(nil) < x.MantExp(nil)-int(x.Prec())-2
}

// add spares math/big from lining up operands whose exponents are millions apart.
func add(x, y *big.Float) *big.Float {
	switch {
	case negligible(y, x):
		return x
	case negligible(x, y):
		return y
	}
	return fresh().Add(x, y)
}

func sub(x, y *big.Float) *big.Float       { return add(x, neg(y)) }
func mul(x, y *big.Float) *big.Float       { return fresh().Mul(x, y) }
func quo(x, y *big.Float) *big.Float       { return fresh().Quo(x, y) }
func neg(x *big.Float) *big.Float          { return fresh().Neg(x) }
func abs(x *big.Float) *big.Float          { return fresh().Abs(x) }
func sqrt(x *big.Float) *big.Float         { return fresh().Sqrt(x) }
func ldexp(x *big.Float, k int) *big.Float { return fresh().SetMantExp(x, k) }

func larger(x, y *big.Float) *big.Float {
	if x.Cmp(y) > 0 {
		return x
	}
	return y
}

func smaller(x, y *big.Float) *big.Float { return neg(larger(neg(x), neg(y))) }

func withSignOf(x, size *big.Float) *big.Float {
	if x.Sign() < 0 {
		return neg(size)
	}
	return size
}

// series sums terms, at the first one's precision, of which the kth is the one before times factor·p/q.
func series(first, factor *big.Float, ratio func(k int64) (p, q int64)) *big.Float {
	sum, term, whole := new(big.Float).Set(first), new(big.Float).Set(first), new(big.Float)
	for k := int64(1); ; k++ {
		p, q := ratio(k)
		term.Mul(term, factor)
		if p != 1 {
			term.Mul(term, whole.SetInt64(p))
		}
		term.Quo(term, whole.SetInt64(q))
		if negligible(term, sum) {
			return sum
		}
		sum.Add(sum, term)
	}
}

// oddSeries is atanh s for sign 1, and atan s for sign −1.
func oddSeries(s *big.Float, sign int64) *big.Float {
	return series(s, new(big.Float).Mul(s, s), func(k int64) (int64, int64) { return sign * (2*k - 1), 2*k + 1 })
}

// machin uses π = 16·atan(1/5) − 4·atan(1/239).
func machin() *big.Float {
	part := func(doublings int, n int64) *big.Float {
		angle := oddSeries(new(big.Float).SetPrec(reductionBits).SetRat(big.NewRat(1, n)), -1)
		return angle.SetMantExp(angle, doublings)
	}
	return new(big.Float).Sub(part(4, 5), part(2, 239))
}

// smallExpm1 is eˣ−1 for |x| ≤ 1.
func smallExpm1(x *big.Float) *big.Float {
	const halvings = 12
	r := ldexp(x, -halvings)
	y := series(r, r, func(k int64) (int64, int64) { return 1, k + 1 })
	for range halvings {
		y = mul(y, add(y, two))
	}
	return y
}

// maxExponent is the size of argument beyond which eˣ is 0 or out of reach.
const maxExponent = 1e7

func exp(x *big.Float) *big.Float {
	switch f := Float(x); {
	case f < -maxExponent:
		// Still positive, and far below every float64.
		return ldexp(one, -2*maxExponent)
	case f > maxExponent:
		panic(ErrTooLarge)
	}
	k := math.Round(Float(x) / math.Ln2)
	return ldexp(add(one, smallExpm1(sub(x, mul(ln2, Number(k))))), int(k))
}

func expm1(x *big.Float) *big.Float {
	if abs(x).Cmp(one) <= 0 {
		return smallExpm1(x)
	}
	return sub(exp(x), one)
}

// log1p corrects a float64 guess g by ln((1+x)/eᵍ), which is tiny.
func log1p(x *big.Float) *big.Float {
	if abs(x).Cmp(half) > 0 {
		return log(add(one, x))
	}
	guess := Number(math.Log1p(Float(x)))
	e := smallExpm1(guess)
	return add(guess, mul(two, oddSeries(quo(sub(x, e), add(two, add(x, e))), 1)))
}

func log(x *big.Float) *big.Float {
	k := ldexp(mul(x, Number(1.5)), -1).MantExp(nil)
	return add(log1p(sub(ldexp(x, -k), one)), mul(ln2, Number(float64(k))))
}

// wave is sin(x + quarters·π/2).
func wave(x *big.Float, quarters int64) *big.Float {
	if x.MantExp(nil) > 1100 {
		panic(ErrTooLarge)
	}
	r := x
	if abs(x).Cmp(one) > 0 {
		step := new(big.Float).SetMantExp(longPi, -1)
		turns := new(big.Float).Quo(x, step)
		k, _ := turns.Add(turns, withSignOf(x, half)).Int(nil)
		r = fresh().Sub(x, step.Mul(step, new(big.Float).SetInt(k)))
		quarters += k.Mod(k, big.NewInt(4)).Int64()
	}
	first, shift := r, int64(1)
	if quarters%2 == 1 {
		first, shift = one, -1
	}
	y := series(first, neg(mul(r, r)), func(k int64) (int64, int64) { return 1, 2 * k * (2*k + shift) })
	if quarters%4 >= 2 {
		return neg(y)
	}
	return y
}

func atan(x *big.Float) *big.Float {
	const halvings = 5
	for range halvings {
		x = quo(x, add(one, sqrt(add(one, mul(x, x)))))
	}
	return ldexp(oddSeries(x, -1), halvings)
}

func atan2(y, x *big.Float) *big.Float {
	switch x.Sign() {
	case 1:
		return atan(quo(y, x))
	case 0:
		return withSignOf(y, ldexp(pi, -1))
	}
	return add(atan(quo(y, x)), withSignOf(y, pi))
}

func tanh(x *big.Float) *big.Float {
	e := expm1(neg(ldexp(abs(x), 1)))
	return withSignOf(x, quo(neg(e), add(e, two)))
}

const erfTail = 5

// erf sums the alternating Maclaurin series, which loses at most 44 bits where it is used.
func erf(x *big.Float) *big.Float {
	if math.Abs(Float(x)) >= erfTail+0.5 {
		return withSignOf(x, sub(one, erfc(abs(x))))
	}
	sum := series(x, neg(mul(x, x)), func(k int64) (int64, int64) { return 2*k - 1, k * (2*k + 1) })
	return quo(ldexp(sum, 1), sqrt(pi))
}

// erfc uses the even part of the continued fraction for Γ(½, x²) in the tail.
func erfc(x *big.Float) *big.Float {
	if Float(x) < erfTail {
		return sub(one, erf(x))
	}
	square, rest := mul(x, x), zero
	for k := math.Ceil(40 + 4000/Float(square)); k > 0; k-- {
		rest = quo(Number(k*(k-0.5)), sub(add(square, Number(2*k+0.5)), rest))
	}
	return quo(mul(x, exp(neg(square))), mul(sqrt(pi), sub(add(square, half), rest)))
}

func wholePower(x *big.Float, n int64) *big.Float {
	if n < 0 {
		return quo(one, wholePower(x, -n))
	}
	result := one
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			result = mul(result, x)
		}
		if e := x.MantExp(nil); max(e, -e) > 4*maxExponent {
			panic(ErrTooLarge)
		}
		x = mul(x, x)
	}
	return result
}

// realPower is xʸ for x ≥ 0.
func realPower(x, y *big.Float) *big.Float {
	if x.Sign() == 0 {
		return zero
	}
	return exp(mul(y, log(x)))
}
