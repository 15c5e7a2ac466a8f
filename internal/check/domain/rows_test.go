package domain

import (
	"errors"
	"math"
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
)

// This visits the table of operations itself, so a new row is tested with no change here.
func TestEveryOperationAgreesWithTheOracle(t *testing.T) {
	points := []float64{-7.25, -2, -1, -0.5, 0, 0.25, 1, 1.5, 2, 6}
	for op := range formula.Unknown {
		if op.Arity() < 1 {
			continue
		}
		for _, x := range points {
			for _, y := range points[:1+min(op.Arity()-1, 1)*(len(points)-1)] {
				checkOperation(t, op, []float64{x, y, 3})
			}
		}
	}
}

func checkOperation(t *testing.T, op formula.Op, at []float64) {
	p, err := formula.Parse("x", "x=0:1,y=0:1,z=0:1")
	if err != nil {
		t.Fatal(err)
	}
	g := p.Graph
	for i, x := range at {
		end := g.Number(new(big.Rat).SetFloat64(x))
		p.Box[i].Lo, p.Box[i].Hi = end, end
	}
	p.Outputs[0] = g.Apply(op, p.InputIDs()[:op.Arity()]...)

	want, err := oracle.Formula(p, at)
	if undefined := Check(t.Context(), p); (undefined != nil) != errors.Is(err, oracle.ErrUndefined) {
		t.Errorf("%v at %v: the checker says %v, and the oracle %v", op, at, undefined, err)
	}
	if err != nil {
		return
	}
	node, value := &g.Nodes[p.Outputs[0]], oracle.Float(want[0])
	args := []interval.Interval{interval.Point(at[0]), interval.Point(at[1]), interval.Point(at[2])}[:op.Arity()]
	tolerance := 1e-12 * (1 + math.Abs(value))
	if got := node.Enclose(args); !oracle.Near(want[0], got, 1) || !(got.Width() <= tolerance) {
		t.Errorf("%v at %v is %v, and its enclosure %v", op, at, value, got)
	}
	if got := p.Evaluator().First(at...); !(math.Abs(got-value) <= tolerance) {
		t.Errorf("%v at %v is %v, and its plain value %v", op, at, value, got)
	}
	if closure := node.Domain().Closure(); !closure.Contains(at[0]) {
		t.Errorf("%v is defined at %v, outside %v", op, at, closure)
	}
}

func TestAnUnstatedDomainIsNeverProved(t *testing.T) {
	if found := new(checker).inDomain(formula.Domain{}, 0, 0); found.verdict != open {
		t.Errorf("got the verdict %v", found.verdict)
	}
}
