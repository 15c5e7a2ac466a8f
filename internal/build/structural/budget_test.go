package structural

import (
	"math"
	"testing"
)

func TestSharesFollowElasticityAndWhatIsUnusedGoesOn(t *testing.T) {
	var p plan
	a, b := p.add(&node{kind: functionNode}), p.add(&node{kind: functionNode})
	sum := p.add(&node{kind: sumNode, args: []*node{a, b}})
	unused := p.add(&node{kind: functionNode})
	p.outputs = []*node{sum}
	elasticity := map[*node]float64{a: 1, b: 3, unused: 5}
	l := newLedger(&p, []float64{1}, func(n *node) float64 { return elasticity[n] })
	l.passOn(sum, a, 2, 0)
	l.passOn(sum, b, 10, 0)
	if !near(l.allowance(a, 1), 0.25/2) || !near(l.allowance(b, 3), 0.75/10) || !math.IsInf(l.allowance(unused, 5), 1) {
		t.Errorf("got the allowances %v, %v and %v", l.allowance(a, 1), l.allowance(b, 3), l.allowance(unused, 5))
	}
	l.spend(b, 3, 0.01)
	if got := l.allowance(a, 1); !near(got, 0.9/2) {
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
