package statement

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/sigma"
)

// valueOf follows value in library/Statement.v, and is NaN where defined there is false.
func valueOf(term *Term, point []float64) float64 {
	term = term.Expanded()
	arg := func(k int) float64 { return valueOf(term.Args[k], point) }
	definedIf := func(holds bool, value float64) float64 {
		if !holds {
			return math.NaN()
		}
		return value
	}
	number := 0.0
	if term.Value != nil {
		number, _ = term.Value.Float64()
	}
	switch term.Kind {
	case Input:
		return point[term.Place]
	case Number:
		return number
	case Pi:
		return math.Pi
	case Neg:
		return -arg(0)
	case Add:
		return arg(0) + arg(1)
	case Sub:
		return arg(0) - arg(1)
	case Mul:
		return arg(0) * arg(1)
	case Div:
		return definedIf(arg(1) != 0, arg(0)/arg(1))
	case WholePower:
		return definedIf(number >= 0 || arg(0) != 0, math.Pow(arg(0), number))
	case Pow:
		return definedIf(arg(0) > 0 || arg(0) == 0 && arg(1) > 0, math.Pow(arg(0), arg(1)))
	case Max:
		return max(arg(0), arg(1))
	case Ln:
		return definedIf(arg(0) > 0, math.Log(arg(0)))
	case IfPositive:
		if arg(0) > 0 {
			return arg(1)
		}
		return definedIf(arg(0) <= 0, arg(2))
	}
	plain := map[Kind]func(float64) float64{Cbrt: math.Cbrt, Abs: math.Abs, Exp: math.Exp, Sin: math.Sin, Cos: math.Cos, Atan: math.Atan, Erf: math.Erf}
	return plain[term.Kind](arg(0))
}

// samples lie on each side of every break, and on it.
var samples = []float64{-7.5, -2.25, -2, -1.25, -1, -0.375, 0, 0.0625, 0.75, 1, 1.75, 2, 3.5, 6, 9}

// agrees compares an operation with the statement's term for it. Where the one is not finite, the other must not be defined.
func agrees(t *testing.T, n formula.Node, point []float64, want float64) {
	t.Helper()
	var inputs []*Term
	for k := range point {
		inputs = append(inputs, &Term{Kind: Input, Place: k})
	}
	term, err := new(Language).Apply(n, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	got := valueOf(term, point)
	if undefined := math.IsNaN(want) || math.IsInf(want, 0); undefined != math.IsNaN(got) || math.Abs(got-want) > 1e-12*(1+math.Abs(want)) {
		t.Errorf("%v %v at %v: the statement has %v, not %v", n.Op, n.Activation, point, got, want)
	}
}

func TestActivationsAreTheTables(t *testing.T) {
	withParameters := []string{
		"leaky-relu:0.3", "isru:0.1", "soft-clipping:3.3", "repu:5", "elu:1.7", "isrlu:7.1", "pwl:-1:0,0:0,6:6,7:6", "pwl:-3:0.1,-1.1:2,0.7:-1,5:4",
	}
	for _, name := range slices.Concat(sigma.Names(), sigma.ImportedNames(), withParameters) {
		f, err := sigma.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, z := range samples {
			agrees(t, formula.Node{Op: formula.Activation, Activation: f}, []float64{z}, f.Value(z))
		}
	}
}

func TestOperationsAreTheFormulas(t *testing.T) {
	ops := slices.Concat(slices.Collect(maps.Keys(operations)), slices.Collect(maps.Keys(primitives)))
	for _, op := range ops {
		g := formula.NewGraph(3)
		inputs := []formula.ID{0, 1, 2}[:op.Arity()]
		evaluator := g.Evaluator([]formula.ID{g.Apply(op, inputs...)}, inputs)
		for _, u := range samples {
			for _, v := range samples {
				point := []float64{u, v, 0.5}[:op.Arity()]
				want := evaluator.First(point...)
				outside := op.Arity() > 0 && !(&formula.Node{Op: op}).Domain().Closure().Contains(u)
				if outside || (op == formula.Pow || op == formula.Atan2) && u == 0 && v == 0 {
					want = math.NaN() // the evaluator gives these a value, and the checker does not
				}
				agrees(t, formula.Node{Op: op}, point, want)
			}
		}
	}
}
