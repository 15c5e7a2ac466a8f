package oracle

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/sigma"
)

// Activation returns an activation as its textbook defines it. It takes nothing from f but its name.
func Activation(f sigma.Func) func(z *big.Float) *big.Float {
	name, parameter, _ := strings.Cut(f.String(), ":")
	if name == "pwl" {
		return polyline(parameter)
	}
	definition, known := activations[name]
	if !known {
		panic("oracle: no activation " + name)
	}
	a := zero
	if parameter != "" {
		a = parseParameter(parameter)
	}
	return func(z *big.Float) *big.Float { return definition(z, a) }
}

type exact = *big.Float

var activations = map[string]func(z, a exact) exact{
	"identity":   func(z, _ exact) exact { return z },
	"relu":       func(z, _ exact) exact { return larger(z, zero) },
	"leaky-relu": belowZero(mul),
	"sigmoid":    func(z, _ exact) exact { return sigmoid(z) },
	"tanh":       func(z, _ exact) exact { return tanh(z) },
	"isru":       isru,
	"soft-clipping": func(z, a exact) exact {
		if z.Cmp(one) > 0 {
			// By symmetry, since far out the two ramps would cancel.
			return sub(one, softClipping(sub(one, z), a))
		}
		return softClipping(z, a)
	},
	"softplus": func(z, _ exact) exact { return softplus(z) },
	"swish":    func(z, _ exact) exact { return mul(z, sigmoid(z)) },
	"repu":     func(z, k exact) exact { return wholePower(larger(z, zero), int64(Float(k))) },
	"elu":      belowZero(func(z, a exact) exact { return mul(a, expm1(z)) }),
	"isrlu":    belowZero(isru),
	"softsign": func(z, _ exact) exact { return quo(z, add(one, abs(z))) },
	"sqnl": func(z, _ exact) exact {
		size := smaller(abs(z), two)
		return withSignOf(z, sub(size, ldexp(mul(size, size), -2)))
	},
	"sin":    func(z, _ exact) exact { return wave(z, 0) },
	"cos":    func(z, _ exact) exact { return wave(z, 1) },
	"exp":    func(z, _ exact) exact { return exp(z) },
	"arctan": func(z, _ exact) exact { return atan(z) },
	"gelu":   func(z, _ exact) exact { return mul(mul(z, half), erfc(neg(mul(z, sqrt(half))))) },
}

func belowZero(left func(z, a exact) exact) func(z, a exact) exact {
	return func(z, a exact) exact {
		if z.Sign() < 0 {
			return left(z, a)
		}
		return z
	}
}

func sigmoid(z exact) exact { return quo(exp(smaller(z, zero)), add(one, exp(neg(abs(z))))) }

func softplus(z exact) exact { return add(larger(z, zero), log1p(exp(neg(abs(z))))) }

func softClipping(z, a exact) exact {
	return quo(sub(softplus(mul(a, z)), softplus(mul(a, sub(z, one)))), a)
}

func isru(z, a exact) exact { return quo(z, sqrt(add(one, mul(a, mul(z, z))))) }

// parseParameter reads a float32, as every parameter is.
func parseParameter(text string) exact {
	a, err := strconv.ParseFloat(text, 32)
	if err != nil {
		panic(err)
	}
	return Number(a)
}

func polyline(points string) func(z exact) exact {
	var xs, ys []exact
	for point := range strings.SplitSeq(points, ",") {
		x, y, _ := strings.Cut(point, ":")
		xs, ys = append(xs, parseParameter(x)), append(ys, parseParameter(y))
	}
	return func(z exact) exact {
		k := 1
		for k < len(xs)-1 && z.Cmp(xs[k]) > 0 {
			k++
		}
		anchor := max(k-1, 1)
		return add(ys[anchor], mul(sub(z, xs[anchor]), quo(sub(ys[k], ys[k-1]), sub(xs[k], xs[k-1]))))
	}
}
