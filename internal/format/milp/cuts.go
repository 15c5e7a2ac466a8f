package milp

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/piecewise"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// isDeep reports whether a part that bends reads another. Only then is the relaxation far enough from the hull for cuts to pay.
func isDeep(g *piecewise.Graph) bool {
	return slices.ContainsFunc(g.Parts, func(p piecewise.Part) bool { return p.Pieces() > 1 && len(p.Argument.Terms) > 0 })
}

// addCuts adds a row for each cut of the formula, in the unit of its output.
//
// A relaxation need keep only the true points, which meet the cut. Otherwise the output is within its bound and its drift of
// the formula, so the cut is moved out by those, and removes no point of the network's graph.
func (p *Program) addCuts(s subject, cuts []mip.Cut, inputs, outputs []value) {
	for number, cut := range cuts {
		y := outputs[cut.Output]
		limit := interval.Point(cut.Limit).Shift(-cut.Sign * y.origin)
		if !s.banded {
			limit = limit.Widen(s.Certificate.Outputs[cut.Output].Bound).Widen(s.graph.Outputs[cut.Output].Drift)
		}
		terms := []term{{y.variable, cut.Sign}}
		for _, slope := range cut.Slopes {
			x := inputs[slope.Column]
			terms = append(terms, term{x.variable, slope.Weight * x.weight / y.weight})
			limit = limit.Sub(interval.Point(slope.Weight).Scale(x.origin))
		}
		isAwkward := func(t term) bool {
			return !(math.Abs(t.weight) > solverTolerance && math.Abs(t.weight) < 1/solverTolerance)
		}
		if limit.IsFinite() && !slices.ContainsFunc(terms, isAwkward) {
			p.require(fmt.Sprint("cut.", number+1), atLeast, interval.DivDown(limit.Lo, y.weight), terms...)
		}
	}
}
