package structural

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/interval"
)

func TestSharesFollowElasticityAndWhatIsUnusedGoesOn(t *testing.T) {
	var p plan
	all := interval.Entire()
	a, b := p.add(&node{kind: functionNode}), p.add(&node{kind: functionNode})
	sum := p.add(&node{kind: sumNode, args: []*node{a, b}})
	unused := p.add(&node{kind: functionNode})
	p.outputs = []*node{sum}
	elasticity := map[*node]float64{a: 1, b: 3, unused: 5}
	l := newLedger(&p, []float64{1}, func(n *node) float64 { return elasticity[n] })
	l.passOn(sum, a, 0, func(g gain) gain { return g.throughSum(-2, all) })
	l.passOn(sum, b, 0, func(g gain) gain { return g.throughSum(10, all) })
	if !near(l.allowance(a, 1, all), 0.25/2) || !near(l.allowance(b, 3, all), 0.75/10) || !math.IsInf(l.allowance(unused, 5, all), 1) {
		t.Errorf("got the allowances %v, %v and %v", l.allowance(a, 1, all), l.allowance(b, 3, all), l.allowance(unused, 5, all))
	}
	l.spendEverywhere(b, 3, all, 0.01)
	if got := l.allowance(a, 1, all); !near(got, 0.9/2) {
		t.Errorf("after b has used a tenth, a may err by %v", got)
	}
}

func TestASharedNodeServesItsStrictestOutput(t *testing.T) {
	b, d := lowered(t, "sin(x); sin(x)", "x=0:2", fused, 1e-2, 1e-4)
	if err := b.budget(t.Context(), d); err != nil {
		t.Fatal(err)
	}
	if got := d.choices[d.plan.outputs[0].index].allowance; !near(got, 1e-4) {
		t.Errorf("sin(x) may err by %v", got)
	}
}

func TestATermWithinItsShareIsAConstant(t *testing.T) {
	b, d := lowered(t, "exp(x)+1e-6*sin(x*y)", "x=0:1,y=0:1", fused, 1e-3)
	if err := b.budget(t.Context(), d); err != nil {
		t.Fatal(err)
	}
	for i, n := range d.plan.nodes {
		name := d.plan.problem.Describe(n.term)
		if c := d.choices[i]; (c.blocks != nil) != (name == "exp(x)") || n.kind == productNode && c.used {
			t.Errorf("%s has the choice %+v", name, c)
		}
	}
}

func TestAGainFollowsTheValueThroughASum(t *testing.T) {
	// The block has a gain of 1 below 0 and of 8 above. Its argument is −2·t, plus something between 0 and 1.
	g := gainFrom(&circuit.Table{Cuts: circuit.Cuts{0}, Values: []float64{1, 8}}).throughSum(-2, interval.Interval{Hi: 1})
	for at, want := range map[float64]float64{-1: 16, 0.4: 16, 0.6: 2} {
		if got := g.on(interval.Point(at)); got != want {
			t.Errorf("at %v the gain is %v, want %v", at, got, want)
		}
	}
}

func TestAPartitionFollowsItsMeasure(t *testing.T) {
	span, same := interval.Interval{Lo: 1, Hi: 10}, func(x interval.Interval) interval.Interval { return x }
	if p := coarse.partitionOf(span, func(interval.Interval) measures { return measures{3} }, same); len(p.cells) != 1 {
		t.Errorf("a constant gain has the cuts %v", p.cuts)
	}
	p := coarse.partitionOf(span, func(x interval.Interval) measures { return measures{1 / x.Lo} }, same)
	for _, cell := range p.cells {
		if math.Log(cell.Hi/cell.Lo) > coarse.variation {
			t.Errorf("1/t varies too much on %v", cell)
		}
	}
}

func TestABlockHasRoomWhereItsGainIsLow(t *testing.T) {
	cost := func(f fineness) float64 {
		b, d := lowered(t, "exp(-10*sin(x)-exp(y))", "x=0:1.5,y=0:3", fused, 1e-4)
		d.style.fineness = f
		done, err := b.runPasses(t.Context(), *d)
		if err != nil {
			t.Fatal(err)
		}
		return done.layout.Cost()
	}
	if plain, profiled := cost(undivided), cost(coarse); profiled > 0.8*plain {
		t.Errorf("it takes %v neurons with profiles, and %v without", profiled, plain)
	}
}
