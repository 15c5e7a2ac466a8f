package taylor

import "github.com/epsnet/epsnet/internal/num/interval"

// This file builds the other operations on two models from sums, products and compositions.
// Each result's range is also narrowed by plain interval arithmetic.

// Sub returns x−y.
func (a *Arena) Sub(x, y Model) Model {
	return a.Combine(interval.Interval{}, []interval.Interval{interval.One, interval.One.Neg()}, []Model{x, y})
}

// Div returns x/y.
func (a *Arena) Div(x, y Model) Model {
	return a.Mul(x, a.Compose(Recip, y)).Within(x.Range.Div(y.Range))
}

// Pow returns xʸ, as exp(y·log x) if x > 0 throughout.
func (a *Arena) Pow(x, y Model) Model {
	plain := x.Range.Pow(y.Range)
	if !(x.Range.Lo > 0) {
		return a.Constant(plain)
	}
	return a.Compose(Exp, a.Mul(y, a.Compose(Log, x))).Within(plain)
}

// Max returns the greater of x and y.
func (a *Arena) Max(x, y Model) Model { return a.extremum(x, y, a.Sub(x, y), 1, x.Range.Max(y.Range)) }

// Min returns the lesser of x and y.
func (a *Arena) Min(x, y Model) Model { return a.extremum(y, x, a.Sub(x, y), -1, x.Range.Min(y.Range)) }

// extremum is x where gap ≥ 0, and y where gap ≤ 0. If gap takes both signs, it uses (x + y + sign·|gap|)/2.
func (a *Arena) extremum(x, y, gap Model, sign float64, plain interval.Interval) Model {
	switch {
	case gap.Range.Lo >= 0:
		return x
	case gap.Range.Hi <= 0:
		return y
	}
	weights := []interval.Interval{interval.Point(0.5), interval.Point(0.5), interval.Point(sign / 2)}
	return a.Combine(interval.Interval{}, weights, []Model{x, y, a.Compose(Abs, gap)}).Within(plain)
}

// Atan2 returns the angle of the point (x, y). It measures from an axis whose half-plane holds the whole cell.
func (a *Arena) Atan2(y, x Model) Model {
	plain := interval.Atan2(y.Range, x.Range)
	fromAxis := func(axis, sign interval.Interval, tangent Model) Model {
		return a.Combine(axis, []interval.Interval{sign}, []Model{a.Compose(Atan, tangent)}).Within(plain)
	}
	switch {
	case x.Range.Lo > 0 && x.Range.Lo >= y.Range.Mig():
		return a.Compose(Atan, a.Div(y, x)).Within(plain)
	case y.Range.Mig() > 0:
		axis := interval.Pi.Scale(0.5)
		if y.Range.Hi < 0 {
			axis = axis.Neg()
		}
		return fromAxis(axis, interval.One.Neg(), a.Div(x, y))
	case x.Range.Hi < 0 && y.Range.Lo >= 0:
		return fromAxis(interval.Pi, interval.One, a.Div(y, x))
	}
	return a.Constant(plain)
}
