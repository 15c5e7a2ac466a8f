package build_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/limit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// families has ReLU four times, since it is what most people compile to. The count is odd, so that each meets both precisions.
var families = append(oracle.Families(), "relu", "relu", "relu")

// A population is a kind of request: its formulas with their boxes, and the families of its activations.
type population struct {
	draw     func(oracle.Random) (text, box string)
	families []string
	relative bool // the tolerances have a relative part
	ranged   bool // each output has a range, which is close around the formula's values
}

func anyFormula(r oracle.Random) (text, box string) {
	inputs := 1 + r.IntN(3)
	text = r.Formula(inputs, 1+r.IntN(3))
	if r.IntN(5) == 0 {
		text += ";" + r.Formula(inputs, 1+r.IntN(2))
	}
	return text, r.Box(inputs)
}

// formulaOfRatios draws what perspectives are built for: a homogeneous formula, a quotient, a root or a norm.
func formulaOfRatios(r oracle.Random) (text, box string) {
	operand := func(input string) string {
		return fmt.Sprintf(oracle.Pick(r, "%s", "%s", "%s", "%s", "(2-%s)", "(-%s)", "exp(%s)"), input)
	}
	x, y, z := operand("x"), operand("y"), operand("z")
	switch r.IntN(4) {
	case 0:
		return r.Homogeneous(x, "1.5", 1), r.Box(1)
	case 1:
		shape := oracle.Pick(r, "%s*%s/%s", "%s/(%s*%s)", "%s^2/(%s+%s)", "sqrt(%s*%s*%s)", "sqrt(%s/%s)*%s", "log(%s*%s)*%s",
			"sqrt(%s^2+%s^2+2*%s^2)", "%s/sqrt(%s^2+%s^2+0.1)", "(%s^2+%s^2)^1.5+%s", "%[1]s*%s*%s/(%[1]s*%[3]s^2)")
		return fmt.Sprintf(shape, x, y, z), r.Box(3)
	}
	return r.Homogeneous(x, y, 1+r.IntN(2)), r.Box(2)
}

// formulaOfManySizes draws what relative tolerances are for: a formula whose size varies much, with either sign or both.
func formulaOfManySizes(r oracle.Random) (text, box string) {
	inputs := 1 + r.IntN(2)
	shape := oracle.Pick(r, "exp(%s)", "-exp(%s)", "1/(0.01+(%s)^2)", "exp(2*x)*(1+(%s)^2)", "%s")
	return fmt.Sprintf(shape, r.Formula(inputs, 1)), r.Box(inputs)
}

func randomRequest(t *testing.T, r oracle.Random, seed int) (*formula.Problem, build.Options) {
	return population{draw: anyFormula, families: families}.request(t, r, seed)
}

// request draws a formula that is defined on its box, and a tolerance that suits its range.
// Seeds take the activations and the precisions in turn.
func (from population) request(t *testing.T, r oracle.Random, seed int) (*formula.Problem, build.Options) {
	for {
		text, box := from.draw(r)
		p, err := limit.Take(context.Background(), mustParse(t, text, box))
		if err != nil {
			continue
		}
		options := build.Options{
			Method: "structural", Activation: r.Activation(from.families[seed%len(from.families)]), Precision: []network.Precision{network.Float64, network.Float32}[seed%2],
			Limits: driver.Limits{MaxDepth: oracle.Pick(r, 0, 0, 0, 0, 0, 2, 4)},
		}
		options.Demand.Ideal = r.IntN(4) == 0
		ranges, share := enclose.BoxRanges(p, p.Graph), oracle.Pick(r, 0.05, 0.01, 0.001)
		for _, id := range p.Outputs {
			eps := share * max(ranges.Of(id).Width(), ranges.Of(id).Mag()/10, 0.01)
			options.Demand.Tolerances = append(options.Demand.Tolerances, spec.Absolute(eps))
		}
		if slices.Max(epsOf(options)) >= 10 {
			continue
		}
		for o := 0; from.ranged && o < len(p.Outputs); o++ {
			values := ranges.Of(p.Outputs[o]).Widen(share / 100)
			within, err := spec.ParseRange(fmt.Sprintf("%v:%v", values.Lo, values.Hi))
			if err != nil {
				t.Fatal(err)
			}
			options.Demand.Ranges = append(options.Demand.Ranges, within)
		}
		if from.relative { // these formulas have one output
			eps := options.Demand.Tolerances[0].Times(0.1)
			if ranges.Of(p.Outputs[0]).Mig() > 0 && r.IntN(3) > 0 {
				eps = spec.Tolerance{}
			}
			options.Demand.Tolerances[0] = eps.Plus(spec.Absolute(oracle.Pick(r, 0.1, 0.03)))
			options.Demand.Side = oracle.Pick(r, spec.Either, spec.Either, spec.Either, spec.Over, spec.Under)
		}
		return p, options
	}
}

// recheck audits whatever the checker says of a subject. An edit may have left the formula undefined, and
// then the result has no outputs; any other error is a fault.
func recheck(ctx context.Context, r oracle.Random, s check.Subject, goal check.Goal) (check.Result, error) {
	result, err := check.Check(ctx, s, goal)
	if errors.As(err, new(*domain.Violation)) || errors.As(err, new(*domain.Unsettled)) {
		return check.Result{}, nil
	} else if err != nil {
		return check.Result{}, err
	}
	return result, audit(r, s, goal, result)
}

func TestNoFalseProof(t *testing.T) {
	population{draw: anyFormula, families: families}.audit(t, 2*len(families))
}

func TestNoFalseProofOfRelativeTolerances(t *testing.T) {
	const usual = 10
	tally := population{draw: formulaOfManySizes, families: []string{"relu", "relu", "relu", "leaky-relu", "tanh"}, relative: true}.audit(t, usual)
	if tally.Count("cases compiled") >= usual/2 && tally.Count("steps with a profile") == 0 {
		t.Error("no witness had an error profile")
	}
}

func TestNoFalseProofOfRanges(t *testing.T) {
	population{draw: anyFormula, families: []string{"relu", "relu", "tanh"}, ranged: true}.audit(t, 6)
}

func TestNoFalseProofOfPerspectives(t *testing.T) {
	const usual = 15
	tally := population{draw: formulaOfRatios, families: []string{"relu", "leaky-relu", "pwl"}}.audit(t, usual)
	if tally.Count("cases compiled") >= usual/2 && tally.Count("steps of kind homogeneous") == 0 {
		t.Error("no network had a perspective")
	}
}

// audit tries some seeds. A seed gives a compiled network, and one copy for each kind of damage.
// Each is a case: one run of the checker, with all its figures audited.
func (from population) audit(t *testing.T, usualSeeds int) *oracle.Tally {
	var tally oracle.Tally
	count := func(kind string, s check.Subject, result check.Result) {
		tally.Add(append(oracle.Labels(s.Network), "cases", "cases "+kind, "verdict "+result.Verdict.String())...)
		if slices.ContainsFunc(result.Outputs, func(o check.Output) bool { return o.Error.IsFinite() }) {
			tally.Add("finite bound by " + result.Route)
		}
	}
	seeds := oracle.Seeds(t, usualSeeds, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		p, options := from.request(t, r, seed)
		name := fmt.Sprintf("seed %d: '%s' on %s within %v, %v in %v", seed, p.Text, strings.Join(append([]string{p.BoxText}, p.Where...), whereMark), options.Demand, options.Activation, options.Precision)
		subject, result, err := compiled(p, options)
		var goal check.Goal
		var inReal []spec.Requirement
		for o, tolerance := range options.Demand.Tolerances {
			required := spec.Requirement{Real: tolerance}
			if from.ranged {
				required.Range = options.Demand.Ranges[o]
			}
			inReal = append(inReal, required)
			if !options.Demand.Ideal {
				required.Run = tolerance
			}
			goal.Requirements = append(goal.Requirements, required)
		}
		if unmet := (*driver.Unmet)(nil); errors.As(err, &unmet) {
			tally.Add("requests not met")
			if result = unmet.Nearest; result == nil {
				return
			}
			subject = check.Subject{Problem: p, Network: result.Network, Witness: result.Model().Witness}
		} else if err != nil || result.Proof.Verdict != check.Proved {
			t.Errorf("%s was not proved: %v", name, err)
			return
		}
		count("compiled", subject, result.Proof)
		for _, step := range subject.Witness.Steps {
			tally.Add("steps of kind " + string(step.Kind))
			if len(step.By) > 0 {
				tally.Add("steps with a profile")
			}
		}
		if err := audit(r, subject, goal, result.Proof); err != nil {
			t.Errorf("%s is %v: %v", name, result.Proof.Verdict, err)
		}
		for k, damage := range damages {
			damaged := damage(r, subject)
			if len(p.Conditions) > 0 && r.IntN(3) == 0 { // the witness must not serve another domain
				other, _ := r.Condition(len(p.Box))
				damaged.Problem = mustParse(t, p.Text, p.BoxText+whereMark+oracle.Pick(r, other, other+" or "+p.Where[0]))
			}
			found, err := recheck(t.Context(), r, damaged, check.Goal{Requirements: inReal, WitnessOnly: damaged.Witness != nil && r.IntN(4) > 0, MaxBoxes: 100})
			if err != nil {
				t.Errorf("%s, after damage %d, as '%s' on %s: %v", name, k, damaged.Problem.Text, damaged.Problem.BoxText, err)
			} else if found.Outputs != nil {
				count("damaged", damaged, found)
			}
		}
	})
	t.Log(&tally)
	if seeds >= len(families) && (tally.Count("cases compiled") < seeds*3/4 || tally.Count("verdict proved") == 0 || tally.Count("verdict refuted") == 0) {
		t.Error("too few cases reached the checker")
	}
	return &tally
}

// In each of these, rounding inside the network is most of the error.
func TestRunBoundsCoverCancellation(t *testing.T) {
	for _, c := range [][2]string{
		{"abs(0.1*x-100000.3)", "x=1000000:1000008"}, {"max(0.3*x-0.7*y,0)", "x=700000:700001,y=300000:300001"}, {"x-100000.1", "x=100000.1:100000.2"},
	} {
		subject, result, err := compiled(mustParse(t, c[0], c[1]), build.Options{Demand: spec.Within(0.2), Precision: network.Float32, Method: "structural"})
		if err == nil {
			err = audit(oracle.NewRandom(0), subject, check.Goal{Requirements: require([]float64{0.2}, nil, spec.Either)}, result.Proof)
		}
		if err != nil {
			t.Errorf("%s: %v", c[0], err)
		}
	}
}

func TestTheAuditCatchesFalseRelativeFigures(t *testing.T) {
	required := spec.Requirement{Real: spec.Tolerance{}.Plus(spec.Absolute(0.05))}
	options := build.Options{Demand: spec.Demand{Tolerances: []spec.Tolerance{required.Real}}, Method: "structural"}
	subject, result, err := compiled(mustParse(t, "exp(x)", "x=-5:5"), options)
	if err != nil {
		t.Fatal(err)
	}
	for name, lie := range map[string]func(*check.Output){
		"bound":     func(o *check.Output) { o.Weighted.Bound /= 2 },
		"run bound": func(o *check.Output) { o.Weighted.RunBound /= 2 },
		"proof":     func(o *check.Output) { o.Weighted.Bound *= 2 },
		"verdict":   func(o *check.Output) { o.Verdict = check.Refuted },
	} {
		forged := check.Result{Outputs: slices.Clone(result.Proof.Outputs)}
		if lie(&forged.Outputs[0]); audit(oracle.NewRandom(0), subject, check.Goal{Requirements: []spec.Requirement{required}}, forged) == nil {
			t.Errorf("a false %s passed", name)
		}
	}
}

func TestTheAuditCatchesFalseFigures(t *testing.T) {
	subject, result, err := compiled(mustParse(t, "sin(x)*y", "x=0:3,y=1:2"), build.Options{Demand: spec.Within(0.01), Method: "structural"})
	if err != nil {
		t.Fatal(err)
	}
	for name, lie := range map[string]func(*check.Output){
		"bound":     func(o *check.Output) { o.Error = o.Error.Scale(0.5) },
		"run bound": func(o *check.Output) { o.RunError = o.RunError.Scale(0.5) },
		"attained":  func(o *check.Output) { o.Attained *= 1.0001 },
		"verdict":   func(o *check.Output) { o.Verdict = check.Refuted },
	} {
		forged := check.Result{Outputs: slices.Clone(result.Proof.Outputs)}
		if lie(&forged.Outputs[0]); audit(oracle.NewRandom(0), subject, check.Goal{Requirements: require([]float64{0.01}, nil, spec.Either)}, forged) == nil {
			t.Errorf("a false %s passed", name)
		}
	}
}
