package check

import (
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
)

// ballBits is the precision of a ball's centre. Each saw-tooth layer multiplies a radius by about twice its
// radix, so a float64 would have no digit left after 25 of them.
const ballBits = 320

const (
	maxExponent = 2000  // of a centre: well past float64's, so that a centre beyond it has no use
	minExponent = -1000 // of a rounding that is added to a radius, so that it does not underflow to 0
)

// ball is the reals within radius of centre.
type ball struct {
	centre *big.Float
	radius float64
}

func newBall(x interval.Interval) ball {
	if !(x.Lo <= x.Hi) {
		x = interval.Entire()
	}
	return ball{new(big.Float).SetPrec(ballBits).SetFloat64(x.Mid()), x.Rad()}
}

func (b ball) interval() interval.Interval {
	x, accuracy := b.centre.Float64()
	around := interval.Interval{Lo: x, Hi: x}
	if accuracy == big.Above {
		around.Lo = interval.NextDown(x)
	} else if accuracy == big.Below {
		around.Hi = interval.NextUp(x)
	}
	return around.Widen(b.radius)
}

// addRounding adds to the radius the rounding of the last operation on x, which is less than x's last place.
func (b *ball) addRounding(x *big.Float) {
	if x.Acc() != big.Exact {
		b.radius = interval.AddUp(b.radius, math.Ldexp(1, max(x.MantExp(nil)-ballBits, minExponent)))
	}
}

// add adds w·x, using scratch for the product. With w = m ± r, w·x is within |w|·radius + r·|centre| of m·centre.
func (b *ball) add(w interval.Interval, x ball, scratch *big.Float) {
	if x.radius != 0 {
		b.radius = interval.AddUp(b.radius, interval.MulUp(w.Mag(), x.radius))
	}
	if x.centre.Sign() == 0 {
		return
	}
	if w.Lo != w.Hi {
		b.radius = interval.AddUp(b.radius, interval.MulUp(w.Rad(), x.interval().Mag()))
	}
	b.addRounding(scratch.Mul(scratch.SetFloat64(w.Mid()), x.centre))
	b.addRounding(b.centre.Add(b.centre, scratch))
}

// limitExponent keeps the centre near float64's range, so that no sum has to span a huge range of exponents.
func (b ball) limitExponent() ball {
	if exponent := b.centre.MantExp(nil); max(exponent, -exponent) > maxExponent {
		return newBall(b.interval())
	}
	return b
}

// rectify returns max(b, 0), which moves no two points further apart.
func (b ball) rectify() ball {
	switch {
	case b.centre.Sign() >= 0:
		return b
	case b.interval().Hi <= 0:
		return newBall(interval.Interval{})
	}
	return newBall(interval.Symmetric(b.radius))
}

func (b ball) activate(f sigma.Func, scratch *big.Float) ball {
	hinges := f.Hinges()
	switch {
	case f.IsIdentity():
		return b
	case f.IsReLU():
		return b.rectify()
	case hinges == nil:
		return newBall(f.Enclose(b.interval()))
	}
	sum := newBall(hinges.Offset)
	sum.add(hinges.Slope, b, scratch)
	for j, knot := range hinges.Knots {
		excess := newBall(interval.Point(-knot))
		excess.add(interval.One, b, scratch)
		sum.add(hinges.Jumps[j], excess.rectify(), scratch)
	}
	return sum
}

// errorsAt encloses each quantity that is measured, at a point that the instance holds.
func (in *instance) errorsAt(point []float64) []interval.Interval {
	exact := make([]*big.Rat, in.inputs)
	for i, side := range in.problem.Box {
		if end := &in.problem.Graph.Nodes[side.Lo]; in.noFloat[i] && end.Op == formula.Number {
			exact[i] = end.Value
		}
	}
	return in.errorsWithin(in.cellAt(point), exact)
}

// errorsWithin does that at a point of a cell. Those of its coordinates that are not nil in exact are known exactly.
func (in *instance) errorsWithin(cell []interval.Interval, exact []*big.Rat) []interval.Interval {
	values := make([]ball, in.inputs)
	for i, side := range cell {
		values[i] = newBall(side)
		if exact[i] != nil {
			values[i].radius = 0
			values[i].addRounding(values[i].centre.SetRat(exact[i]))
		}
	}
	scratch := new(big.Float).SetPrec(ballBits)
	layers := in.layers
	if in.integers != nil {
		values, layers = in.integers.valuesWithin(cell), nil
	}
	for _, l := range layers {
		next := make([]ball, len(l.neurons))
		for i, neuron := range l.neurons {
			sum := newBall(l.slack.Around(neuron.Bias))
			for _, w := range neuron.Weights {
				sum.add(l.slack.Around(w.Value), values[w.From], scratch)
			}
			next[i] = sum.limitExponent().activate(l.activationOf(i), scratch)
		}
		values = next
	}
	errs, meant := make([]interval.Interval, in.outputs), make([]interval.Interval, in.outputs)
	if !in.program().Intervals(meant, cell) {
		return interval.Unbounded(in.measured())
	}
	var outputs []interval.Interval
	for o, f := range meant {
		outputs = append(outputs, values[o].interval())
		values[o].add(interval.One.Neg(), newBall(f), scratch)
		errs[o] = values[o].interval()
	}
	return appendRanged(in, in.appendWeighted(errs, meant), outputs)
}
