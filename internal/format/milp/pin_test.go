package milp

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/formulate"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// builtForSolver returns a model with few binaries, and its ranges.
func builtForSolver(t *testing.T, formula, box string, tolerance spec.Tolerance, side spec.Side) (*model.Model, Ranges) {
	t.Helper()
	demand := spec.Demand{Tolerances: []spec.Tolerance{tolerance}, Side: side}
	result, err := build.Compile(t.Context(), formula, box, build.Options{Demand: demand, Cost: "binaries", Method: "structural"})
	if err != nil {
		t.Fatal(err)
	}
	var ranges Ranges
	if ranges.Box, err = claim.Box(result.Model()); err == nil {
		ranges.Sums, err = result.Certified().Sums(t.Context(), ranges.Box)
	}
	if err != nil {
		t.Fatal(err)
	}
	ranges.Cuts = func() []mip.Cut { return result.Certified().Cuts(t.Context(), formulate.Cuts) }
	return result.Model().Named(), ranges
}

func programOf(t *testing.T, m *model.Model, ranges Ranges, options Options) *Program {
	t.Helper()
	options.Objective = &Objective{}
	p, _, err := New(t.Context(), m, ranges, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestPinnedInputsLeaveOnlyOutputsWithinTheBound(t *testing.T) {
	relative := spec.Absolute(0.01).Plus(spec.Absolute(0.1))
	for _, c := range []struct {
		formula, box string
		truth        func(x, y float64) float64
		tolerance    spec.Tolerance
		side         spec.Side
		binaries     int
	}{
		{"sin(x)", "x=0:7", func(x, _ float64) float64 { return math.Sin(x) }, spec.Absolute(0.012), spec.Either, 4},
		{"sqrt(x)", "x=0:4", func(x, _ float64) float64 { return math.Sqrt(x) }, spec.Absolute(0.1), spec.Over, 3},
		{"x^2", "x=0:1", func(x, _ float64) float64 { return x * x }, spec.Absolute(0.0012), spec.Under, 4},
		{"x^3", "x=-1:1.5", func(x, _ float64) float64 { return x * x * x }, relative, spec.Either, 5},
		{"x*y/(x+y)", "x=1:5,y=1:4", func(x, y float64) float64 { return x * y / (x + y) }, spec.Absolute(0.01), spec.Either, 3},
	} {
		m, ranges := builtForSolver(t, c.formula, c.box, c.tolerance, c.side)
		graph, banded := programOf(t, m, ranges, Options{}), programOf(t, m, ranges, Options{Band: true})
		if graph.binaries() > c.binaries {
			t.Errorf("%s has %d binaries, not %d", c.formula, graph.binaries(), c.binaries)
			continue
		}
		r := oracle.NewRandom(1)
		for _, share := range []func() float64{func() float64 { return 0 }, func() float64 { return 1 }, r.Float64, r.Float64, r.Float64} {
			pins := map[string]float64{}
			for i, side := range ranges.Box {
				pins[m.Inputs[i]] = side.Lo + share()*(side.Hi-side.Lo)
			}
			truth := c.truth(pins["x"], pins["y"])
			eps, rel := c.tolerance.Floats()
			allowed := min(m.Certificate.Outputs[0].Bound, eps+rel*math.Abs(truth))
			points, fixed := feasiblePoints(graph, pins)
			if !fixed || len(points) == 0 {
				t.Fatalf("%s at %v: the program has %d points, or is not fixed", c.formula, pins, len(points))
			}
			for _, x := range points {
				if got := x.at(graph.objective.variable); math.Abs(got-truth) > allowed {
					t.Errorf("%s at %v: the output may be %v, and the formula is %v", c.formula, pins, got, truth)
				}
			}
			for _, off := range []float64{0, 2.6 * allowed, -2.6 * allowed} {
				pins["f"] = truth + off
				if points, _ := feasiblePoints(banded, pins); (len(points) > 0) != (off == 0) {
					t.Errorf("%s at %v: the band has %d points, and the formula is %v", c.formula, pins, len(points), truth)
				}
			}
		}
	}
}

// n halvings of [0,1] leave an error of 4⁻ⁿ/8. A polyline would have over 2ⁿ⁻¹ columns.
func TestASquareIsASawToothWithABinaryForEachHalving(t *testing.T) {
	for _, eps := range []float64{2e-4, 1e-4, 5e-5, 3.6e-5, 1.1e-5, 3e-6} {
		m, ranges := builtForSolver(t, "x^2", "x=0:1", spec.Absolute(eps), spec.Either)
		p, halvings := programOf(t, m, ranges, Options{}), int(math.Ceil(math.Log2(1/(8*eps))/2))
		if p.binaries() != halvings || len(p.variables) > 3*halvings+2 {
			t.Errorf("to %g, there are %d binaries and %d columns for %d halvings", eps, p.binaries(), len(p.variables), halvings)
		}
	}
}

// The inputs and the output are counted in scales, so each part of a cut's row is tested.
func TestCutsKeepTheGraphAndNearlyTouchIt(t *testing.T) {
	const eps = 20
	m, ranges := builtForSolver(t, "1e6+1000*sin(x-100)*exp(y/500)", "x=100:103,y=-500:500", spec.Absolute(eps), spec.Either)
	for _, banded := range []bool{false, true} {
		p := programOf(t, m, ranges, Options{Band: banded})
		isCut := func(r row) bool { return strings.HasPrefix(r.name, "cut.") }
		if !slices.ContainsFunc(p.rows, isCut) {
			t.Fatal("the model has no cuts")
		}
		for _, cut := range slices.DeleteFunc(slices.Clone(p.rows), func(r row) bool { return !isCut(r) }) {
			least := math.Inf(1)
			for k := range 13 * 13 {
				x, y := 100+float64(k%13)/4, -500+1000*float64(k/13)/12
				f := 1e6 + 1000*math.Sin(x-100)*math.Exp(y/500)
				if !banded {
					f = oracle.Float(oracle.Layers(m.Network.Layers(), oracle.Numbers([]float64{x, y}))[0])
				}
				least = min(least, slackAt(p, cut, map[string]float64{"x": x, "y": y, "f": f}))
			}
			if unit := 1 / slackRate(p, cut); !(least >= 0 && least*unit < 3*eps) {
				t.Errorf("band %v: the least slack of %s is %v", banded, cut.name, least*unit)
			}
		}
	}
}

// slackAt returns by how much a row is above its limit, given the named variables. The rows unit.* give the scaled ones.
func slackAt(p *Program, r row, named map[string]float64) float64 {
	slack := -r.limit
	for _, t := range r.terms {
		name := p.variables[t.variable].name
		value, isNamed := named[name]
		if !isNamed {
			link := p.rows[slices.IndexFunc(p.rows, func(r row) bool { return r.name == "unit."+name })]
			value = (link.limit - link.terms[0].weight*named[p.variables[link.terms[0].variable].name]) / link.terms[1].weight
		}
		slack += t.weight * value
	}
	return slack
}

// slackRate returns how fast a row's slack changes with f.
func slackRate(p *Program, r row) float64 {
	return math.Abs(slackAt(p, r, map[string]float64{"f": 1}) - slackAt(p, r, nil))
}

func TestBinariesAllowJustTheKnotsOfOnePiece(t *testing.T) {
	for pieces := 1; pieces <= 70; pieces++ {
		p := &Program{}
		weights, reached := p.addWeights("", pieces).variables, map[int]bool{}
		for code := range 1 << p.binaries() {
			allowed := slices.Clone(weights)
			for _, r := range p.rows {
				if b := r.terms[0]; b.weight*float64(code>>(b.variable-len(weights))&1) == r.limit {
					allowed = slices.DeleteFunc(allowed, func(v int) bool { return slices.Contains(r.terms, term{v, 1}) })
				}
			}
			if len(allowed) == 2 && allowed[1] == allowed[0]+1 {
				reached[allowed[0]] = true
			} else if len(allowed) > 1 {
				t.Fatalf("of %d pieces, the code %b allows the knots %v", pieces, code, allowed)
			}
		}
		if len(reached) != pieces {
			t.Errorf("only %d of %d pieces can be reached", len(reached), pieces)
		}
	}
}

func TestAPrefixGoesBeforeEveryNameButTheInputs(t *testing.T) {
	m, ranges := builtForSolver(t, "sin(x)", "x=0:7", spec.Absolute(0.05), spec.Either)
	p := programOf(t, m, ranges, Options{Prefix: "pump_", Band: true, SOS2: true})
	_, body, _ := strings.Cut(string(p.LP()), "\nMinimize\n")
	for _, name := range regexp.MustCompile(`\s[a-z][\w.]*`).FindAllString(body, -1) {
		if name != " x" && !strings.HasPrefix(name, " pump_") {
			t.Errorf("the name %q has no prefix", name)
		}
	}
	if len(p.sets) != 1 || p.binaries() != 0 {
		t.Errorf("with SOS2 there are %d sets and %d binaries", len(p.sets), p.binaries())
	}
	for _, prefix := range []string{"1a", "a b", "e", "e1_", "inflow_", "in", "a\nEnd", strings.Repeat("a", 33)} {
		if CheckPrefix(prefix) == nil {
			t.Errorf("the prefix %q is accepted", prefix)
		}
	}
}

// Two neurons that bend at nearly one place make a piece so short that it is full, to within a tolerance, when it is empty.
func TestCloseKnotsLetNoPieceBeSkipped(t *testing.T) {
	relu, _ := activation.Parse("relu")
	x := []network.Weight{{Value: 1}}
	for _, apart := range []float64{1e-15, 1e-12, 1e-9, 1e-3} {
		net, err := network.New(1, network.Float64, []network.Layer{
			{Activation: relu, Neurons: []network.Neuron{{Weights: x, Bias: 0.5}, {Weights: x}, {Weights: x, Bias: -apart}}},
			{Neurons: []network.Neuron{{Weights: []network.Weight{{Value: -2}, {From: 1, Value: 1}, {From: 2, Value: 3}}}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		m, box := (&model.Model{Network: net}).Named(), []interval.Interval{{Lo: -1, Hi: 1}}
		sums, err := verify.Unclaimed(m).Sums(t.Context(), box)
		if err != nil {
			t.Fatal(err)
		}
		p := programOf(t, m, Ranges{Box: box, Sums: sums}, Options{})
		// With the last knot passed and the others not, the sum is 0.3 along the last piece and nowhere on the rest.
		skipping := map[string]float64{"x": -0.2, "b.1.1.1": 0, "b.1.1.2": 0, "b.1.1.3": 1, "d.1.1.0": 0, "d.1.1.1": 0, "d.1.1.2": 0}
		isBroken := func(r row) bool {
			x := make(point, len(p.variables))
			for i, v := range p.variables {
				if value, pinned := skipping[v.name]; pinned {
					x[i] = rat(value)
				}
			}
			limit, unknown := x.rest(r)
			room, _ := limit.Float64()
			return len(unknown) == 0 && (r.relation == atMost && room < -0.01 || r.relation == atLeast && room > 0.01)
		}
		if p.binaries() != 3 || !slices.ContainsFunc(p.rows, isBroken) {
			t.Errorf("with knots %v apart, no row stands clearly against skipping a piece:\n%s", apart, p.LP())
		}
	}
}
