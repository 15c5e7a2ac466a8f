package formula

// These terms equal atan2(y, x) or pow(a, b) wherever both sides are defined and the stated condition holds.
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

// PowByLog returns exp(b·log a).
func (g *Graph) PowByLog(a, b ID) ID { return g.Apply(Exp, g.Apply(Mul, b, g.Apply(Log, a))) }
