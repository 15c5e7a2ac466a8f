package structural

import "testing"

func TestRewritingsGiveEqualTerms(t *testing.T) {
	const positive, signed = "x=1:2,y=1:3,z=2:3", "x=-1:2,y=-1:3,z=-2:3"
	for _, c := range []struct{ strategy, formula, box, rule string }{
		{"separated", "(x-y^3)*exp(-x^2-y^2)", signed, separate},
		{"separated", "log(x*y)", positive, splitLogarithm},
		{"separated", "sin(x)*y", signed, ""},
		{"ridges", "x^2+2*x*y+y^2+sin(z)", signed, asRidges},
		{"ridges", "x*y*z", signed, asRidges},
		{"ridges", "x*y", signed, ""},
		{"logarithms", "log(x+y)", positive, ""},
		{"logarithms of sums", "log(x+y)", positive, splitLogarithm},
		{"fused", "log(x*y)", positive, ""},
	} {
		b := newBuilder(t, c.formula, c.box, "relu", 0)
		r := newRewriter(b.newRangeFinder(t.Context(), []float64{1e-3}), strategyNamed[c.strategy])
		found := r.rewrite(b.problem.Outputs[0])
		if found == nil {
			if c.rule != "" {
				t.Errorf("%s leaves %s alone", c.strategy, c.formula)
			}
			continue
		}
		if found.rule != c.rule || found.to == found.from {
			t.Errorf("%s on %s: got the rule %q, want %q", c.strategy, c.formula, found.rule, c.rule)
		}
		for _, row := range samples(r.problem, found.from, found.to) {
			if !near(row[0], row[1]) {
				t.Fatalf("%s turns %s = %v into %v", c.strategy, c.formula, row[0], row[1])
			}
		}
	}
}
