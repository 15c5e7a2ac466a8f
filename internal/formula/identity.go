package formula

// Each of these terms equals atan2(y, x), pow(a, b), u or log u, wherever both sides are defined and the stated condition holds.
// The builder computes them in place of the original, and the checker makes them again to compare.

// RightAngle returns atan(y/x), for x > 0.
func (g *Graph) RightAngle(y, x ID) ID { return g.Apply(Atan, g.Apply(Div, y, x)) }

// LeftAngle returns π + atan(y/x), for x < 0 and y ≥ 0.
func (g *Graph) LeftAngle(y, x ID) ID { return g.Apply(Add, g.Apply(Pi), g.RightAngle(y, x)) }

// UprightAngle returns sign·π/2 − atan(x/y), for a y of that sign.
func (g *Graph) UprightAngle(y, x ID, sign int64) ID {
	return g.Apply(Sub, g.Apply(Div, g.Apply(Pi), g.Integer(2*sign)), g.RightAngle(x, y))
}

// DoubledAngle returns 2·atan(y/(√(x²+y²) + x)).
func (g *Graph) DoubledAngle(y, x ID) ID {
	radius := g.Apply(Sqrt, g.Apply(Add, g.Apply(Mul, x, x), g.Apply(Mul, y, y)))
	return g.Apply(Mul, g.Integer(2), g.RightAngle(y, g.Apply(Add, radius, x)))
}

// UpperAngle returns π/2 − 2·atan(x/(√(x²+y²) + y)), for y ≥ 0. The second part is atan2(x, y), the angle from the upward axis.
func (g *Graph) UpperAngle(y, x ID) ID {
	return g.Apply(Sub, g.Apply(Div, g.Apply(Pi), g.Integer(2)), g.DoubledAngle(x, y))
}

// PowByLog returns exp(b·log a).
func (g *Graph) PowByLog(a, b ID) ID { return g.Apply(Exp, g.Apply(Mul, b, g.Apply(Log, a))) }

// ExpOfLog returns exp(log u).
func (g *Graph) ExpOfLog(u ID) ID { return g.Apply(Exp, g.Apply(Log, u)) }

// SplitLog returns log u in the logarithms of the arguments of u, if u is a sum, a product, a quotient, a power or an exponential.
func (g *Graph) SplitLog(u ID) (ID, bool) {
	n := g.Nodes[u]
	log := func(k int) ID { return g.Apply(Log, n.Args[k]) }
	switch n.Op {
	case Add:
		return g.Apply(Add, log(0), g.Activate(mustActivation("softplus"), g.Apply(Sub, log(1), log(0)))), true
	case Mul:
		return g.Apply(Add, log(0), log(1)), true
	case Div:
		return g.Apply(Sub, log(0), log(1)), true
	case Sqrt:
		return g.Apply(Div, log(0), g.Integer(2)), true
	case Power:
		return g.Apply(Mul, g.Number(n.Value), log(0)), true
	case Pow:
		return g.Apply(Mul, n.Args[1], log(0)), true
	case Exp:
		return n.Args[0], true
	}
	return 0, false
}
