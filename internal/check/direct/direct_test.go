package direct_test

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/epsnet/epsnet/internal/build/formulate"
	"github.com/epsnet/epsnet/internal/check/direct"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
)

// request is a formula whose inputs b and n are integers.
type request struct {
	text, box string
	where     []string
	eps       float64
	side      spec.Side
	aim       float64 // for the planner, where its samples miss the worst error
}

var requests = []request{
	{text: "x*y", box: "x=-1:2,y=1:3", eps: 0.1},
	{text: "x*y", box: "x=100:101,y=-0.1:0.3", eps: 0.02, side: spec.Over},
	{text: "x*y*z", box: "x=-1:2,y=1:3,z=-2:-1", eps: 0.3},
	{text: "3*x*y - (x+1)*(z-2) + y; x*z", box: "x=0:1,y=-1:1,z=1:2", eps: 0.1},
	{text: "x/y", box: "x=-1:2,y=1:3", eps: 0.08, side: spec.Under},
	{text: "x*sin(y)", box: "x=1:4,y=0:6", eps: 0.4},
	{text: "hypot(x, y)", box: "x=-1:1,y=0:2", eps: 0.08},
	{text: "x*((z/y)^0.286-1)", box: "x=0:100,y=30:60,z=40:80", eps: 3},
	{text: "(x+0.1*y+7)*exp(z-w)", box: "x=0:1,y=0:1,z=0:1,w=0:0.5", eps: 0.2},
	{text: "sqrt(x*y) + max(x, y)", box: "x=0:1,y=0:2", eps: 0.25, aim: 0.6},
	{text: "(2*n+1)*(x+5) + b*x", box: "n=-2.5:3,b=0:1,x=-1:2", eps: 1e-12},
	{text: "n*exp(x)", box: "n=1:5,x=0:2", eps: 0.3},
	{text: "sin(n*x)", box: "n=0:3,x=0:1", eps: 0.03},
	{text: "sqrt(n+x^2)", box: "n=1:40,x=0:5", eps: 0.15},
	{text: "sin(n*x)", box: "n=0:9,x=0:1", where: []string{"n+x<=2.5"}, eps: 0.03},
}

func (r request) spec(t *testing.T) (s *spec.Spec, whole []bool) {
	t.Helper()
	problem, err := formula.Parse(r.text, r.box, r.where...)
	if err != nil {
		t.Fatal(err)
	}
	demand := spec.Within(r.eps)
	demand.Side = r.side
	if s, err = spec.New(problem, demand); err != nil {
		t.Fatal(err)
	}
	for _, name := range problem.InputNames() {
		whole = append(whole, strings.Contains("bn", name))
	}
	return s, whole
}

func (r request) plan(t *testing.T) *mip.Plan {
	t.Helper()
	s, whole := r.spec(t)
	tolerance := r.eps
	if r.side != spec.Either {
		tolerance /= 2
	}
	tolerances := slices.Repeat([]float64{tolerance}, len(s.Requirements))
	aim := cmp.Or(r.aim, 0.8)
	plan := formulate.Plan(t.Context(), formulate.Request{Problem: s.Problem, Whole: whole, Tolerances: tolerances, Aim: aim})
	if plan == nil {
		t.Fatalf("%v has no plan", r)
	}
	return plan
}

func inDomain(p *formula.Problem, point []float64) bool {
	g := p.Graph.Clone()
	return !slices.ContainsFunc(p.Conditions, func(c formula.Condition) bool {
		margin := g.Margin(c)
		values, err := oracle.Terms(g, []formula.ID{margin}, oracle.Numbers(point))
		return err != nil || values[0].Sign() <= 0
	})
}

// pin fixes the inputs at corners and at random points. The least and the greatest output must exist, and be as was proved.
func pin(t *testing.T, s *spec.Spec, whole []bool, p *mip.Program, random *rand.Rand, points int) {
	t.Helper()
	const slack = 1e-6
	lo, hi := s.Problem.Ranges()
	for range points {
		point, bounds := make([]float64, len(lo)), make([]interval.Interval, len(p.Columns))
		for c, column := range p.Columns {
			bounds[c] = column.Bounds
		}
		for i := range point {
			point[i] = lo[i] + (hi[i]-lo[i])*min(max(1.3*random.Float64()-0.15, 0), 1)
			if whole[i] {
				point[i] = min(max(math.Round(point[i]), math.Ceil(lo[i])), math.Floor(hi[i]))
			}
		}
		if !inDomain(s.Problem, point) {
			continue
		}
		for i := range point {
			bounds[i] = interval.Point(point[i] - p.Origins[i])
			if !p.Columns[i].Bounds.Widen(slack).Encloses(bounds[i]) {
				t.Fatalf("%s: the inputs' bounds leave out %v", s.Problem.Text, point)
			}
		}
		truths, err := oracle.Formula(s.Problem, point)
		if err != nil {
			t.Fatal(err)
		}
		for o, output := range p.Outputs {
			seen := interval.Interval{Lo: output.Origin + least(p, bounds, output.Terms, 1), Hi: output.Origin - least(p, bounds, output.Terms, -1)}
			if math.IsInf(seen.Lo, 1) != math.IsInf(seen.Hi, -1) {
				continue // the small solver has found a point for one objective, and lost it to rounding for the other
			}
			truth := oracle.Float(truths[o])
			if !(seen.Lo <= seen.Hi+slack) || !output.Error.Shift(truth).Widen(slack).Encloses(seen) || !output.Range.Widen(slack).Encloses(seen) {
				t.Fatalf("%s is %v at %v, and the output takes %v; proved were the error %v and the range %v",
					s.Problem.Text, truth, point, seen, output.Error, output.Range)
			}
			if near := output.Nearest.Shift(truth).Widen(slack); near.Hi < seen.Lo || near.Lo > seen.Hi {
				t.Fatalf("%s is %v at %v, and the output takes %v, with no error in %v", s.Problem.Text, truth, point, seen, output.Nearest)
			}
			if !s.Requirements[o].Allowed().Encloses(output.Error) {
				t.Fatalf("%s: the error %v is not allowed", s.Problem.Text, output.Error)
			}
		}
	}
}

func TestPinnedOutputsAreWithinTheBound(t *testing.T) {
	for number, r := range requests {
		s, whole := r.spec(t)
		program, err := direct.Prove(t.Context(), s, whole, r.plan(t))
		if err != nil {
			t.Errorf("%v: %v", r, err)
			continue
		}
		pin(t, s, whole, program, rand.New(rand.NewPCG(1, uint64(number))), oracle.Cases(10))
	}
}

// damage changes one thing in each part of a plan.
func damage(plan *mip.Plan, random *rand.Rand) {
	for _, id := range slices.Sorted(maps.Keys(plan.Products)) {
		plan.Products[id] = mip.Product{Expanded: random.IntN(2), Digits: random.IntN(4)}
	}
	for _, id := range slices.Sorted(maps.Keys(plan.Grids)) {
		grid := plan.Grids[id]
		knots := grid.Axes[random.IntN(len(grid.Axes))].Knots
		if random.IntN(2) == 0 {
			grid.Values[random.IntN(len(grid.Values))] += grid.Tolerance * random.NormFloat64()
		} else {
			knots[random.IntN(len(knots))] += 0.3 * (knots[1] - knots[0]) * random.NormFloat64()
		}
		grid.Tolerance *= 1 + random.Float64()
	}
}

func TestNoFalseProofOfADamagedPlan(t *testing.T) {
	var proved atomic.Int64
	oracle.Seeds(t, 2*len(requests), func(t *testing.T, seed int) {
		random, r := rand.New(rand.NewPCG(2, uint64(seed))), requests[seed%len(requests)]
		plan := r.plan(t)
		damage(plan, random)
		r.eps *= 4
		s, whole := r.spec(t)
		if program, err := direct.Prove(t.Context(), s, whole, plan); err == nil {
			pin(t, s, whole, program, random, 4)
			proved.Add(1)
		}
	})
	if proved.Load() == 0 {
		t.Error("no damaged plan was proved, so none was tested")
	}
}

// oneCell returns a plan for a formula in two inputs.
func oneCell(s *spec.Spec, tolerance float64, values ...float64) *mip.Plan {
	lo, hi := s.Problem.Ranges()
	axes := []mip.Axis{{Term: 0, Knots: []float64{lo[0], hi[0]}}, {Term: 1, Knots: []float64{lo[1], hi[1]}}}
	return &mip.Plan{Grids: map[formula.ID]*mip.Grid{s.Problem.Outputs[0]: {Axes: axes, Values: values, Tolerance: tolerance}}}
}

func TestACellIsProvedJustToItsWorstError(t *testing.T) {
	for _, test := range []struct {
		text, box string
		values    []float64
		worst     float64
	}{
		{"x*y", "x=0:1,y=0:1", []float64{0, 0, 0, 1}, 0.25},
		{"x^2+y^2", "x=0:1,y=0:1", []float64{0, 1, 1, 2}, 0.5},
		{"-x^2-y^2", "x=0:1,y=0:1", []float64{0, -1, -1, -2}, 0.5},
		{"exp(-1e4*((x-0.7)^2+(y-0.9)^2))", "x=0:1,y=0:1", []float64{0, 0, 0, 0}, 1}, // a spike that no sample would see
		{"n*y", "n=0:2,y=0:1", []float64{0, 0, 0, 2}, 0.5},                           // n may be 1
		{"b*y", "b=0:1,y=0:1", []float64{0, 0, 0, 1.125}, 0.125},
		{"b*y", "b=0:1,y=0:1", []float64{0.125, 0, 0, 1}, 0.125},
		{"x*y", "x=0:1,y=0:1", []float64{2, 0, 0, 1}, 2},
		{"x*y", "x=0:1,y=0:1", []float64{0, -2, 0, 1}, 2},
	} {
		s, whole := request{text: test.text, box: test.box, eps: 10}.spec(t)
		if _, err := direct.Prove(t.Context(), s, whole, oneCell(s, 0.99*test.worst, test.values...)); !errors.Is(err, direct.ErrUnproved) {
			t.Errorf("%s, below its error: got %v", test.text, err)
		}
		p, err := direct.Prove(t.Context(), s, whole, oneCell(s, 1.01*test.worst, test.values...))
		if err != nil || p.Outputs[0].Error.Width() < test.worst {
			t.Fatalf("%s, above its error: got %v and %+v", test.text, err, p)
		}
		pin(t, s, whole, p, rand.New(rand.NewPCG(3, 3)), 10)
	}
}

func TestAPlanMustMeetTheWholeRequirement(t *testing.T) {
	r := request{text: "x*y", box: "x=0:1,y=0:1", eps: 0.01}
	plan := r.plan(t)
	s, whole := r.spec(t)
	s.Requirements[0].Range = oneRange(t, "0:1")
	if _, err := direct.Prove(t.Context(), s, whole, plan); err == nil {
		t.Error("a range was taken as proved")
	}
	r.eps /= 2
	s, _ = r.spec(t)
	if _, err := direct.Prove(t.Context(), s, whole, plan); !errors.Is(err, direct.ErrUnproved) {
		t.Errorf("with half the tolerance, got %v", err)
	}
}

func oneRange(t *testing.T, text string) spec.Range {
	ranges, err := spec.ParseRanges(text)
	if err != nil {
		t.Fatal(err)
	}
	return ranges[0]
}

func TestAnIntegerTimesAnInputIsExact(t *testing.T) {
	r := request{text: "b*x + n*x", box: "b=0:1,n=-3:12,x=-2:50", eps: 1e-3}
	s, whole := r.spec(t)
	p, err := direct.Prove(t.Context(), s, whole, r.plan(t))
	if err != nil || !p.Outputs[0].Error.IsZero() || p.Binaries() != 5 {
		t.Errorf("got %v and %+v", err, p)
	}
}

func TestAProductAdmitsItsTrueValue(t *testing.T) {
	r := request{text: "3*x*y - x*z", box: "x=-1:2,y=1:3,z=0:1", eps: 0.1}
	s, whole := r.spec(t)
	p, err := direct.Prove(t.Context(), s, whole, r.plan(t))
	if err != nil || p.Outputs[0].Nearest.Mag() > 1e-12 {
		t.Errorf("got %v and %+v", err, p)
	}
}

func TestAPartMayNotReadItsOwnTerm(t *testing.T) {
	s, whole := request{text: "x/y", box: "x=0:1,y=1:2", eps: 10}.spec(t)
	quotient := s.Problem.Outputs[0]
	factors, _ := mip.Factors(mip.GraphOf(s.Problem), quotient)
	grid := &mip.Grid{Axes: []mip.Axis{{Term: quotient, Knots: []float64{0, 1}}}, Values: []float64{0, 1}, Tolerance: 5}
	plan := &mip.Plan{Products: map[formula.ID]mip.Product{quotient: {}}, Grids: map[formula.ID]*mip.Grid{factors[1]: grid}}
	if _, err := direct.Prove(t.Context(), s, whole, plan); err == nil {
		t.Error("the plan was proved")
	}
}

func TestMalformedGridsAreRefused(t *testing.T) {
	for name, change := range map[string]func(*mip.Grid){
		"a value is missing":  func(g *mip.Grid) { g.Values = g.Values[1:] },
		"a value is NaN":      func(g *mip.Grid) { g.Values[1] = math.NaN() },
		"a NaN tolerance":     func(g *mip.Grid) { g.Tolerance = math.NaN() },
		"an axis is missing":  func(g *mip.Grid) { g.Axes, g.Values = g.Axes[1:], g.Values[2:] },
		"an axis is the term": func(g *mip.Grid) { g.Axes[0].Term = 1000 },
		"one knot":            func(g *mip.Grid) { g.Axes[0].Knots, g.Values = []float64{0}, g.Values[2:] },
	} {
		s, whole := request{text: "x*y", box: "x=0:1,y=0:1", eps: 10}.spec(t)
		plan := oneCell(s, 5, 0, 0, 0, 1)
		change(plan.Grids[s.Problem.Outputs[0]])
		if _, err := direct.Prove(t.Context(), s, whole, plan); err == nil {
			t.Errorf("%s, and the plan was proved", name)
		}
	}
}
