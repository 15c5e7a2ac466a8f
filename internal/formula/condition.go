package formula

// Condition is a comparison of two terms, or several conditions joined by "and" or by "or".
// A "not" is pushed down into the comparisons, so no condition holds one.
type Condition struct {
	Kind ConditionKind

	// A comparison says that Less ≤ Greater, or if Strict that Less < Greater.
	Less, Greater ID
	Strict        bool

	Parts []Condition // of All and Any; there are at least two
}

// ConditionKind says how a condition is made.
type ConditionKind uint8

// The kinds of condition.
const (
	Comparison ConditionKind = iota
	All                      // every part holds
	Any                      // some part holds
)

// join returns the condition that all, or any, of some conditions hold. There must be at least one.
func join(kind ConditionKind, conditions []Condition) Condition {
	if len(conditions) == 1 {
		return conditions[0]
	}
	joined := Condition{Kind: kind}
	for _, c := range conditions {
		if c.Kind == kind {
			joined.Parts = append(joined.Parts, c.Parts...)
		} else {
			joined.Parts = append(joined.Parts, c)
		}
	}
	return joined
}

// Not returns the condition that holds just where c does not.
func (c Condition) Not() Condition {
	if c.Kind == Comparison {
		return Condition{Less: c.Greater, Greater: c.Less, Strict: !c.Strict}
	}
	opposite := Condition{Kind: All}
	if c.Kind == All {
		opposite.Kind = Any
	}
	for _, part := range c.Parts {
		opposite.Parts = append(opposite.Parts, part.Not())
	}
	return opposite
}

// Comparisons returns the comparisons of a condition, from left to right.
func (c Condition) Comparisons() []Condition {
	if c.Kind == Comparison {
		return []Condition{c}
	}
	var all []Condition
	for _, part := range c.Parts {
		all = append(all, part.Comparisons()...)
	}
	return all
}

// Margin returns a term that is positive only where a condition holds, and negative only where it does not.
// It is at least 0 just where the condition holds with each < read as ≤.
func (g *Graph) Margin(c Condition) ID {
	if c.Kind == Comparison {
		if less := g.Nodes[c.Less]; less.Op == Number && less.Value.Sign() == 0 {
			return c.Greater
		}
		return g.Apply(Sub, c.Greater, c.Less)
	}
	margins := make([]ID, len(c.Parts))
	for k, part := range c.Parts {
		margins[k] = g.Margin(part)
	}
	if c.Kind == All {
		return extremum(Min).build(g, margins)
	}
	return extremum(Max).build(g, margins)
}
