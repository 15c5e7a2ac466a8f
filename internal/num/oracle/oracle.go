// Package oracle evaluates formulas and networks in high precision, for tests only.
//
// It shares no arithmetic with the checker. Each operation is good to about 240 bits, which is no proof, but
// leaves a float64 enclosure nowhere to hide. Results may share memory, and must not be changed.
package oracle

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// The reasons for which a term has no value.
var (
	ErrUndefined = errors.New("undefined")
	ErrTooLarge  = errors.New("too large for the oracle")
)

// Formula returns the problem's outputs at a point.
func Formula(p *formula.Problem, x []float64) ([]*big.Float, error) {
	return Terms(p.Graph, p.Outputs, Numbers(x))
}

// Numbers returns x exactly.
func Numbers(x []float64) []*big.Float {
	numbers := make([]*big.Float, len(x))
	for i := range x {
		numbers[i] = Number(x[i])
	}
	return numbers
}

// Terms returns the values of some terms, given the inputs. Of a Select it evaluates only the branch that is taken.
func Terms(g *formula.Graph, roots []formula.ID, inputs []*big.Float) ([]*big.Float, error) {
	values := make([]*big.Float, len(g.Nodes))
	copy(values, inputs)
	var evaluate func(ids []formula.ID) ([]*big.Float, error)
	evaluate = func(ids []formula.ID) (results []*big.Float, err error) {
		for _, id := range ids {
			if values[id] == nil && g.Nodes[id].Op != formula.Input {
				values[id], err = lazily(&g.Nodes[id], evaluate)
			}
			if err != nil {
				return nil, err
			}
			results = append(results, values[id])
		}
		return results, nil
	}
	return evaluate(roots)
}

// lazily returns a node's value, and evaluates only the arguments that it needs.
func lazily(node *formula.Node, evaluate func([]formula.ID) ([]*big.Float, error)) (*big.Float, error) {
	read := node.Args
	if node.Op == formula.Select {
		margin, err := evaluate(read[:1])
		if err != nil {
			return nil, err
		}
		taken := read[2]
		if margin[0].Sign() > 0 {
			taken = read[1]
		}
		read = []formula.ID{read[0], taken, taken}
	}
	args, err := evaluate(read)
	if err != nil {
		return nil, err
	}
	return Node(node, args...)
}

// Node returns a node's value, given its arguments' values.
func Node(n *formula.Node, args ...*big.Float) (value *big.Float, err error) {
	defer func() {
		if r := recover(); r == ErrTooLarge || r == ErrUndefined {
			err = fmt.Errorf("%v%.17g is %w", n.Op, args, r.(error))
		} else if r != nil {
			panic(r)
		}
	}()
	value = apply(n, args)
	if exponent := value.MantExp(nil); exponent > 4*maxExponent || exponent < -16*maxExponent {
		panic(ErrTooLarge)
	}
	return value, nil
}

func need(defined bool) {
	if !defined {
		panic(ErrUndefined)
	}
}

func apply(n *formula.Node, args []*big.Float) *big.Float {
	var x, y *big.Float
	if len(args) > 0 {
		x, y = args[0], args[len(args)-1]
	}
	switch n.Op {
	case formula.Number:
		return fresh().SetRat(n.Value)
	case formula.Pi:
		return pi
	case formula.E:
		return exp(one)
	case formula.Neg:
		return neg(x)
	case formula.Add:
		return add(x, y)
	case formula.Sub:
		return sub(x, y)
	case formula.Mul:
		return mul(x, y)
	case formula.Div:
		need(y.Sign() != 0)
		return quo(x, y)
	case formula.Power:
		need(x.Sign() != 0 || n.Value.Sign() >= 0)
		if n.Value.IsInt() && n.Value.Num().BitLen() < 63 {
			return wholePower(x, n.Value.Num().Int64())
		}
		need(x.Sign() >= 0)
		return realPower(x, fresh().SetRat(n.Value))
	case formula.Pow:
		need(x.Sign() > 0 || x.Sign() == 0 && y.Sign() > 0)
		return realPower(x, y)
	case formula.Sin:
		return wave(x, 0)
	case formula.Cos:
		return wave(x, 1)
	case formula.Tan:
		return quo(wave(x, 0), wave(x, 1))
	case formula.Asin, formula.Acos:
		need(abs(x).Cmp(one) <= 0)
		other := sqrt(mul(sub(one, x), add(one, x)))
		if n.Op == formula.Asin {
			return atan2(x, other)
		}
		return atan2(other, x)
	case formula.Atan:
		return atan(x)
	case formula.Atan2:
		need(x.Sign() != 0 || y.Sign() != 0)
		return atan2(x, y)
	case formula.Sinh:
		return ldexp(sub(expm1(x), expm1(neg(x))), -1)
	case formula.Cosh:
		return ldexp(add(exp(x), exp(neg(x))), -1)
	case formula.Tanh:
		return tanh(x)
	case formula.Exp:
		return exp(x)
	case formula.Expm1:
		return expm1(x)
	case formula.Log:
		need(x.Sign() > 0)
		return log(x)
	case formula.Log1p:
		need(add(one, x).Sign() > 0)
		return log1p(x)
	case formula.Sqrt:
		need(x.Sign() >= 0)
		return sqrt(x)
	case formula.Cbrt:
		return withSignOf(x, realPower(abs(x), quo(one, Number(3))))
	case formula.Abs:
		return abs(x)
	case formula.Min:
		return smaller(x, y)
	case formula.Max:
		return larger(x, y)
	case formula.Select:
		if x.Sign() > 0 {
			return args[1]
		}
		return y
	case formula.Erf:
		return erf(x)
	case formula.Activation:
		return Activation(n.Activation)(x)
	case formula.Sum:
		sum := Number(n.Offset)
		for k, w := range n.Weights {
			sum = add(sum, mul(Number(w), args[k]))
		}
		return sum
	}
	panic("oracle: no value for " + n.Op.String())
}

// Network returns a network's outputs at a point, as in real arithmetic.
func Network(n *network.Network, x []float64) []*big.Float { return Layers(n.Layers(), Numbers(x)) }

// Layers returns the outputs of a chain of layers.
func Layers(layers []network.Layer, values []*big.Float) []*big.Float {
	weight, term := new(big.Float), fresh()
	for _, layer := range layers {
		activate, next := Activation(sigma.Func(layer.Activation)), make([]*big.Float, len(layer.Neurons))
		for i, neuron := range layer.Neurons {
			sum := Number(neuron.Bias)
			for _, w := range neuron.Weights {
				term.Mul(weight.SetFloat64(w.Value), values[w.From])
				if negligible(sum, term) {
					sum.Set(term)
				} else if !negligible(term, sum) {
					sum.Add(sum, term)
				}
			}
			next[i] = sum
			if i < len(next)-layer.Skips {
				next[i] = activate(sum)
			}
		}
		values = next
	}
	return values
}

// Difference returns x−y.
func Difference(x, y *big.Float) *big.Float { return sub(x, y) }

// Weighted returns an error as a multiple of the tolerance eps + rel·|f|, which must be positive.
func Weighted(err, f *big.Float, eps, rel float64) *big.Float {
	return quo(err, add(Number(eps), mul(Number(rel), abs(f))))
}

// Within reports whether x contains the value, but for the oracle's own error: a share of 2⁻²⁰⁰ of the value.
func Within(value *big.Float, x interval.Interval) bool { return Near(value, x, 0) }

// Near is Within for a value that was computed from terms as large as scale, and so may have lost digits.
func Near(value *big.Float, x interval.Interval, scale float64) bool {
	if math.IsNaN(x.Lo) || math.IsNaN(x.Hi) {
		return false
	}
	slack := ldexp(add(abs(value), Number(min(scale, math.MaxFloat64))), -200)
	return add(value, slack).Cmp(Number(x.Lo)) >= 0 && sub(value, slack).Cmp(Number(x.Hi)) <= 0
}

// DividedDifferences returns f[t₀], f[t₀,t₁], … for distinct points, and the scale of each for Near.
// The kth is an average of f⁽ᵏ⁾/k! between the points, so it lies in any enclosure of that.
func DividedDifferences(points []float64, values []*big.Float) (differences []*big.Float, scales []float64) {
	differences = append(differences, values...)
	for _, value := range values {
		scales = append(scales, math.Abs(Float(value)))
	}
	for k := 1; k < len(points); k++ {
		for i := len(points) - 1; i >= k; i-- {
			differences[i] = quo(sub(differences[i], differences[i-1]), sub(Number(points[i]), Number(points[i-k])))
			scales[i] = (scales[i] + scales[i-1]) / math.Abs(points[i]-points[i-k])
		}
	}
	return differences, scales
}
