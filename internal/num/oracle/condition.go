package oracle

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// InDomain reports whether a problem's conditions are defined and hold at a point, with each < read as ≤.
func InDomain(p *formula.Problem, point []*big.Float) bool {
	var holds func(c formula.Condition) bool
	holds = func(c formula.Condition) bool {
		switch c.Kind {
		case formula.All:
			return !slices.ContainsFunc(c.Parts, func(part formula.Condition) bool { return !holds(part) })
		case formula.Any:
			return slices.ContainsFunc(c.Parts, holds)
		}
		sides, err := Terms(p.Graph, []formula.ID{c.Less, c.Greater}, point)
		return err == nil && sides[0].Cmp(sides[1]) <= 0
	}
	return holds(formula.Condition{Kind: formula.All, Parts: p.Conditions})
}

// Condition returns the text of a condition on some inputs, and of a term that it bounds. It may hold nowhere.
func (r Random) Condition(inputs int) (condition, term string) {
	input := func() string { return inputNames[r.IntN(inputs)] }
	term = fmt.Sprintf(Pick(r, "(%s+%s)", "(%s-2*%s)", "(%s^2+%s^2)", "(%s*%s)", "(%s+0*%s)", "(sin(%s)-%s)"), input(), input())
	comparison := func() string {
		left := fmt.Sprintf(Pick(r, "%s", "%s", "%s", "(1-3*%s)", "abs(%s)", "sqrt(abs(%s))", "max(%s,x)", "min(%s,x)", "%s^2"), term)
		return left + Pick(r, "<=", ">=", "<", ">") + Pick(r, "0", "0.1", "0.5", "1", "-0.25", "pi/4", input())
	}
	shape := Pick(r, "%[1]s", "%[1]s", "%[1]s or %[2]s", "%[1]s and %[2]s", "not (%[1]s and %[2]s)", "%s or %s and %s")
	return fmt.Sprintf(shape, comparison(), comparison(), comparison()), term
}
