package taylor_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// functionNodes has a node for each taylor.Function.
func functionNodes() (nodes []formula.Node) {
	for op := range formula.Unknown {
		if node := (formula.Node{Op: op}); op.Arity() == 1 && node.Function() != nil {
			nodes = append(nodes, node)
		}
	}
	for _, sixths := range []int64{-18, -6, -3, 0, 2, 6, 9, 12, 18, 21, 78} {
		nodes = append(nodes, formula.Node{Op: formula.Power, Value: big.NewRat(sixths, 6)})
	}
	return nodes
}

func TestSeriesContainDividedDifferences(t *testing.T) {
	for seed, node := range functionNodes() {
		r, tried := oracle.NewRandom(seed), 0
	cases:
		for range oracle.Cases(100) {
			x := r.Cell()
			series := node.Function().Series(x, 1+r.IntN(taylor.MaxTerms))
			points := r.Distinct(x, series.N)
			var values []*big.Float
			for _, point := range points {
				value, err := oracle.Node(&node, oracle.Number(point))
				if err != nil {
					continue cases
				}
				values = append(values, value)
			}
			tried++
			differences, scales := oracle.DividedDifferences(points, values)
			for k, want := range differences {
				if !oracle.Near(want, series.C[k], scales[k]) {
					t.Fatalf("%v %v on %v: term %d is %v, and misses %.17g", node.Op, node.Value, x, k, series.C[k], want)
				}
			}
		}
		if tried < 20 {
			t.Errorf("%v was defined in only %d cases", node.Op, tried)
		}
	}
}

func TestSeriesAreTightAtPoints(t *testing.T) {
	for _, node := range functionNodes() {
		series := node.Function().Series(interval.Point(0.625), 8)
		for k, c := range series.C[:8] {
			if series.N != 8 || c.Width() > 1e-12*max(c.Mag(), 1) {
				t.Errorf("%v %v: term %d of %d is %v", node.Op, node.Value, k, series.N, c)
			}
		}
	}
}

// modelled is a random formula's model on a random cell.
type modelled struct {
	problem *formula.Problem
	cell    []interval.Interval
	arena   *taylor.Arena
	model   taylor.Model
}

func modelOf(t *testing.T, text string, cell []interval.Interval, order int) (m modelled, defined bool) {
	p, err := formula.Parse(text, "x=0:1,y=0:1,z=0:1")
	if err != nil {
		t.Fatal(err)
	}
	program, err := enclose.NewProgram(p.Graph, p.Outputs, []formula.ID{0, 1, 2}[:len(cell)])
	if err != nil {
		t.Fatal(err)
	}
	arena := taylor.NewArena(taylor.SpaceOf(len(cell), order))
	var variables []taylor.Model
	for v, side := range cell {
		variables = append(variables, arena.Variable(v, side))
	}
	root := make([]taylor.Model, 1)
	defined = program.Models(arena, root, variables)
	return modelled{p, cell, arena, root[0]}, defined
}

// polynomial evaluates the model's polynomial exactly, in the documented order of monomials.
func (m modelled) polynomial(point []float64) *big.Float {
	var scaled []*big.Float
	for v, side := range m.cell {
		offset := oracle.Difference(oracle.Number(point[v]), oracle.Number(side.Mid()))
		scaled = append(scaled, new(big.Float).Quo(offset, oracle.Number(side.Rad())))
	}
	type monomial struct {
		value *big.Float
		last  int
	}
	monomials, sum := []monomial{{oracle.Number(1), 0}}, oracle.Number(0)
	for i, c := range m.model.C {
		sum.Add(sum, new(big.Float).Mul(oracle.Number(c), monomials[i].value))
		for v := monomials[i].last; v < len(scaled) && len(monomials) < len(m.model.C); v++ {
			monomials = append(monomials, monomial{new(big.Float).Mul(monomials[i].value, scaled[v]), v})
		}
	}
	return sum
}

func TestModelsContainTheirFormulas(t *testing.T) {
	for seed := range oracle.Cases(2500) {
		r := oracle.NewRandom(seed)
		cell := []interval.Interval{r.Cell(), r.Cell(), r.Cell()}[:1+r.IntN(3)]
		for v, side := range cell {
			// On a tiny cell, rounding is all of the remainder.
			if seed%4 == 0 {
				cell[v].Hi = side.Lo + 1e-9
			}
		}
		text := r.Formula(len(cell), 1+r.IntN(4))
		if seed%8 == 1 {
			// The first term makes the oracle, like the model, ask that both branches be defined.
			text = fmt.Sprintf("0*%s+if(x%s%.0f,%[1]s,2*x-1)", text, oracle.Pick(r, "<", "<=", ">", ">="), cell[0].Mid())
		}
		m, defined := modelOf(t, text, cell, 1+r.IntN(taylor.MaxOrder/len(cell)))
		var refined interval.Interval
		if defined {
			wide := m.model.Range
			refined, _, _ = m.arena.Refine(m.model, wide.Add(interval.Interval{Lo: wide.Rad() / 50, Hi: -wide.Rad() / 50}), 40)
		}
		for range 5 {
			point := r.Point(cell)
			values, err := oracle.Formula(m.problem, point)
			if err != nil {
				continue
			}
			switch want := values[0]; {
			case !defined:
				t.Fatalf("%s is called undefined on %v, but is %.17g at %v", text, cell, want, point)
			case !oracle.Near(want, m.model.Range.Intersect(m.model.Bound()), 1) || !oracle.Near(want, refined, 1):
				t.Fatalf("%s on %v: %v, refined to %v, misses %.17g at %v", text, cell, m.model.Range, refined, want, point)
			case !oracle.Near(oracle.Difference(want, m.polynomial(point)), interval.Symmetric(m.model.Err), 1+math.Abs(oracle.Float(want))):
				t.Fatalf("%s on %v: the polynomial is %.17g ± %g, and misses %.17g at %v", text, cell, m.polynomial(point), m.model.Err, want, point)
			}
		}
	}
}

func TestRemainderFallsWithTheOrderOfTheModel(t *testing.T) {
	for order := 1; order <= 6; order++ {
		remainder := func(radius float64) float64 {
			cell := slices.Repeat([]interval.Interval{interval.Point(0.7).Widen(radius)}, 2)
			m, _ := modelOf(t, "sin(x*y)/sqrt(1+exp(x))+atan2(y,x)", cell, order)
			return m.model.Err
		}
		if ratio := remainder(0.04) / remainder(0.02); !(ratio > 0.9*math.Ldexp(2, order)) {
			t.Errorf("order %d: halving the cell divides the remainder by only %g", order, ratio)
		}
	}
}

func TestRefineFindsTheRangeOfAPolynomial(t *testing.T) {
	// This Chebyshev polynomial stays within ±1, though its coefficients total 41.
	m, _ := modelOf(t, "16*x^5-20*x^3+5*x", []interval.Interval{interval.Symmetric(1)}, 6)
	bound, lowest, highest := m.arena.Refine(m.model, interval.Symmetric(1.001), 200)
	if !bound.Encloses(interval.Symmetric(1)) || bound.Mag() > 1.001 {
		t.Errorf("the bound is %v", bound)
	}
	for _, extreme := range []taylor.Extreme{lowest, highest} {
		if want := m.problem.Evaluator().First(extreme.At[0], 0, 0); math.Abs(want-extreme.Value) > 1e-12 || math.Abs(want) < 0.99 {
			t.Errorf("met %v, where the value is %v", extreme, want)
		}
	}
}

func TestAProductThatUnderflowsIsNotZero(t *testing.T) {
	side := interval.Interval{Lo: 1, Hi: 2}
	if m, _ := modelOf(t, "(1e-200*x)*(1e-200*y)*1e200*1e200", []interval.Interval{side, side}, 2); !m.model.Range.Contains(2) {
		t.Errorf("x·y is put in %v", m.model.Range)
	}
}
