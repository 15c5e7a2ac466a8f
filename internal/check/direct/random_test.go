package direct_test

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/check/direct"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
)

// randomPlan gives each term a coarse part that no planner would choose. The axes of most grids are the term's own arguments,
// which have errors of their own. It returns nil if a term is too large or too narrow for the tests' solver.
func randomPlan(r oracle.Random, problem *formula.Problem) *mip.Plan {
	g := mip.GraphOf(problem)
	ranges := enclose.BoxRanges(problem, g)
	plan := &mip.Plan{Grids: map[formula.ID]*mip.Grid{}, Products: map[formula.ID]mip.Product{}}
	var visit func(id formula.ID) bool
	visit = func(id formula.ID) bool {
		if g.IsConstant(id) {
			return true
		}
		if span := ranges.Of(id); !(span.Mag() < 100 && span.Width() > 1e-3) {
			return false
		}
		reads := g.Nodes[id].Args
		switch factors, isProduct := mip.Factors(g, id); {
		case g.Nodes[id].Op == formula.Input || g.IsLinear(id):
		case isProduct && r.IntN(3) > 0:
			plan.Products[id], reads = mip.Product{Expanded: r.IntN(2), Digits: r.IntN(3)}, factors[:]
		default:
			reads = oracle.Pick(r, reads, reads, g.Inputs(id))
			reads = slices.DeleteFunc(slices.Clone(reads), g.IsConstant)
			plan.Grids[id] = randomGrid(r, g, ranges, id, reads)
		}
		return !slices.ContainsFunc(reads, func(arg formula.ID) bool { return !visit(arg) })
	}
	if !visit(problem.Outputs[0]) {
		return nil
	}
	return plan
}

func randomGrid(r oracle.Random, g *formula.Graph, ranges *enclose.Ranges, id formula.ID, axes []formula.ID) *mip.Grid {
	grid, places := &mip.Grid{Tolerance: math.Inf(1)}, [][]float64{nil}
	for _, term := range axes {
		span, pieces := ranges.Of(term), 1+r.IntN(6/len(axes))
		axis := mip.Axis{Term: term}
		for j := range pieces + 1 {
			axis.Knots = append(axis.Knots, span.Lo+(span.Hi-span.Lo)*float64(j)/float64(pieces))
		}
		var longer [][]float64
		for _, place := range places {
			for _, knot := range axis.Knots {
				longer = append(longer, append(slices.Clone(place), knot))
			}
		}
		grid.Axes, places = append(grid.Axes, axis), longer
	}
	term := g.Evaluator([]formula.ID{id}, axes)
	noise := oracle.Pick(r, 0, 0.02) * ranges.Of(id).Width()
	for _, place := range places {
		grid.Values = append(grid.Values, term.First(place...)+noise*r.Float64())
	}
	return grid
}

// tightest lowers each grid's tolerance for as long as the plan is proved, so that a bound has little room to be wrong in.
func tightest(t *testing.T, s *spec.Spec, whole []bool, plan *mip.Plan) *mip.Program {
	program, err := direct.Prove(t.Context(), s, whole, plan)
	if err != nil {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(plan.Grids)) {
		grid, proved, failed := plan.Grids[id], 100.0, 1e-4
		for range 6 {
			grid.Tolerance = math.Sqrt(proved * failed)
			if p, err := direct.Prove(t.Context(), s, whole, plan); err == nil {
				program, proved = p, grid.Tolerance
			} else {
				failed = grid.Tolerance
			}
		}
		grid.Tolerance = proved
	}
	return program
}

func TestNoFalseProofOfRandomPlans(t *testing.T) {
	var tally oracle.Tally
	oracle.Seeds(t, 40, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		inputs := 2 + r.IntN(2)
		asked := request{text: r.Formula(inputs, 2+r.IntN(2)), box: r.Box(inputs), eps: 1e6, side: oracle.Pick(r, spec.Either, spec.Over, spec.Under)}
		if r.IntN(4) == 0 {
			x := regexp.MustCompile(`\bx\b`) // becomes the integer n
			asked.text, asked.box = x.ReplaceAllString(asked.text, "n"), x.ReplaceAllString(asked.box, "n")
		} else if r.IntN(3) == 0 {
			asked.where = []string{oracle.Pick(r, "x<=y", "x+y>=0.5", "x*y<=0.3")}
		}
		s, whole := asked.spec(t)
		plan := randomPlan(r, s.Problem)
		if plan == nil || domain.Check(t.Context(), s.Problem) != nil {
			return
		}
		if program := tightest(t, s, whole, plan); program != nil {
			pin(t, s, whole, program, r.Rand, 8)
			tally.Add("proved")
		}
	})
	t.Log(&tally)
	if tally.Count("proved") == 0 {
		t.Error("no plan was proved, so none was tested")
	}
}
