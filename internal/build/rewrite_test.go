package build_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// randomProducts joins a few products of up to so many factors, each with a weight.
func randomProducts(r oracle.Random, join string, most int, factors ...string) string {
	var terms []string
	for range 2 + r.IntN(3) {
		term := fmt.Sprintf("%.2f", 0.1+3*r.Float64())
		for range 1 + r.IntN(most) {
			term += "*" + oracle.Pick(r, factors...)
		}
		terms = append(terms, "("+term+")")
	}
	return strings.Join(terms, join)
}

// Random formulas seldom call for a rewriting, so these are drawn to. Every polynomial must fit in one layer.
func TestRewritingsAreProvedAndNeverFalsely(t *testing.T) {
	oracle.Seeds(t, 12, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		options := build.Options{Method: "structural", Activation: r.Activation(oracle.Pick(r, "relu", "relu", "tanh"))}
		text, box := "", oracle.Pick(r, "x=0.5:2,y=1:3,z=0.1:1", "x=1:30,y=0.1:0.3,z=2:2.5")
		switch seed % 4 {
		case 0:
			text, options.Limits.MaxDepth = randomProducts(r, "-", 3, "x", "y", "z", "(x-y)", "(z+1)"), 1
		case 1:
			text, options.Limits.MaxDepth, options.Precision = randomProducts(r, "+", 5, "x", "y", "(y-2)"), 1, network.Float32
		case 2:
			text = "sin(" + randomProducts(r, "-", 2, "cos(x)", "y", "z", "exp(-z)") + ")"
		case 3:
			text = fmt.Sprintf(oracle.Pick(r, "sqrt(%s)", "(%s)^-0.3", "x/log(1e9*%s)"), randomProducts(r, "/", 2, "x", "y", "z", "(x+y)", "z^0.7"))
		}
		p := mustParse(t, text, box)
		options.Demand = spec.Within(1e-3 * enclose.BoxRanges(p, p.Graph).Of(p.Outputs[0]).Mag())
		name, goal := fmt.Sprintf("seed %d: '%s' on %s within %g, %v", seed, text, box, epsOf(options), options.Activation), check.Goal{Requirements: require(epsOf(options), epsOf(options), spec.Either)}
		subject, result, err := compiled(p, options)
		if err != nil {
			if options.Activation.IsReLU() {
				t.Errorf("%s: %v", name, err)
			}
			return
		}
		if err := audit(r, subject, goal, result.Proof); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for range 3 {
			damaged := oracle.Pick(r, damages...)(r, subject)
			if _, err := recheck(t.Context(), r, damaged, check.Goal{Requirements: require(epsOf(options), nil, spec.Either), WitnessOnly: true}); err != nil {
				t.Errorf("%s, after damage: %v", name, err)
			}
		}
	})
}
