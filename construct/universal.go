package construct

import (
	"math/big"
	"strings"
)

// UniversalActivation is the one activation of Theorem 1.9, in exact rationals. On [2i, 2i+1] it is the
// polynomial numbered i, in y − 2i, and between those stretches it is linear.
//
// In binary, a polynomial's number is a 1 and then two Elias-gamma codes for each coefficient ±n/m, lowest
// degree first: that of 2n+1, or of 2n+2 if it is negative, and that of m. Any other number stands for 0.
// A nil y gives nil.
func UniversalActivation(y *big.Rat) *big.Rat {
	if y == nil {
		return nil
	}
	one := big.NewRat(1, 1)
	i := new(big.Int).Div(y.Num(), new(big.Int).Lsh(y.Denom(), 1))
	t := new(big.Rat).Sub(y, new(big.Rat).SetInt(new(big.Int).Lsh(i, 1)))
	if t.Cmp(one) <= 0 {
		return horner(decode(i), t)
	}
	left, right := horner(decode(i), one), horner(decode(i.Add(i, one.Num())), new(big.Rat))
	rise := right.Sub(right, left)
	return left.Add(left, rise.Mul(rise, t.Sub(t, one)))
}

func horner(coefficients []*big.Rat, t *big.Rat) *big.Rat {
	sum := new(big.Rat)
	for k := len(coefficients) - 1; k >= 0; k-- {
		sum.Add(sum.Mul(sum, t), coefficients[k])
	}
	return sum
}

func encode(coefficients []*big.Rat) *big.Int {
	var bits strings.Builder
	bits.WriteByte('1')
	for _, c := range coefficients {
		signed := new(big.Int).Abs(c.Num())
		signed.Add(signed.Lsh(signed, 1), big.NewInt(int64(1+max(0, -c.Sign()))))
		for _, n := range []*big.Int{signed, c.Denom()} {
			bits.WriteString(strings.Repeat("0", n.BitLen()-1) + n.Text(2))
		}
	}
	i, _ := new(big.Int).SetString(bits.String(), 2)
	return i
}

func decode(i *big.Int) (coefficients []*big.Rat) {
	if i.Sign() <= 0 {
		return nil
	}
	var codes []*big.Int
	for bits := i.Text(2)[1:]; bits != ""; {
		zeros := strings.IndexByte(bits, '1')
		if zeros < 0 || 2*zeros >= len(bits) {
			return nil
		}
		n, _ := new(big.Int).SetString(bits[zeros:2*zeros+1], 2)
		codes = append(codes, n)
		bits = bits[2*zeros+1:]
	}
	if len(codes)%2 == 1 {
		return nil
	}
	for ; len(codes) > 0; codes = codes[2:] {
		n := new(big.Int).Sub(codes[0], big.NewInt(1))
		n.Rsh(n, 1)
		if codes[0].Bit(0) == 0 {
			n.Neg(n)
		}
		coefficients = append(coefficients, new(big.Rat).SetFrac(n, codes[1]))
	}
	return coefficients
}
