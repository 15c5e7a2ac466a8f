package main

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/spec"
)

func init() {
	register("sollya", "bracket the errors of one-input tanh networks, beside Sollya's infnorm", benchSollya)
}

const (
	tightestBracket = 1.001
	sollyaEffort    = 4.0 // CPU-s: once a run takes this long, no finer one is tried
)

var sollyaCompiled = []struct {
	formula, box string
	eps          float64
}{{"sin(x)", "x=-pi:pi", 1e-4}, {"exp(x)", "x=-2:2", 1e-5}, {"1/(1+25*x^2)", "x=-1:1", 1e-3}, {"log(x)", "x=1:32", 1e-4}}

func benchSollya() error {
	cases := readProofCases(sharedPath("data", "nets"))
	for _, c := range sollyaCompiled {
		cases = append(cases, compiledProofCase(c.formula, c.box, c.eps, "tanh"))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	fmt.Println("| network | neurons | error | our bracket | CPU-ms | Sollya's bracket | CPU-ms | prec, diam, recursions | ratio |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|---|--:|")
	var means groupMeans
	for _, c := range cases {
		if c.Network.Inputs() != 1 || c.Network.Layers()[0].Activation.String() != "tanh" {
			continue
		}
		ratio, useful := sollyaRow(c)
		means.add("all (a lower bound)", ratio)
		if useful {
			means.add("those that Sollya brackets to 10%", ratio)
		}
	}
	means.print("networks", "times as fast as Sollya")
	return nil
}

func sollyaRow(c proofCase) (ratio float64, useful bool) {
	theirs, result := fastestInfnorm(c), c.bracket()
	// Where Sollya's bracket is the tighter, we are asked for the same, down to tightestBracket.
	var goal check.Goal
	if out, like := result.Outputs[0], max(theirs.hi/theirs.lo, tightestBracket); like*out.Attained < out.Bound() {
		goal.Requirements = []spec.Requirement{{Real: spec.Absolute(like * out.Attained)}}
	}
	start, runs := cpuSeconds(), 0.0
	for ; cpuSeconds() < start+0.3; runs++ {
		result = must(check.Check(context.Background(), c.Subject, goal))
		if result.Verdict != check.Proved {
			failf("%s: the goal %v is %v", c.name, goal.Requirements, result.Verdict)
		}
	}
	ours, out := (cpuSeconds()-start)/runs, result.Outputs[0]
	if theirs.lo > out.Bound() || theirs.hi < out.Attained {
		failf("the error is in [%g, %g], but Sollya has it in [%g, %g]", out.Attained, out.Bound(), theirs.lo, theirs.hi)
	}
	atLeast := "> "
	if theirs.useful() {
		atLeast = ""
	}
	fmt.Printf("| %s | %d | %.1e | %.4f | %.1f | %#.5g | %.0f | %d, 2^−%d, %d | %s%.0f |\n", c.name, c.Network.Size().Neurons, out.Attained,
		out.Bound()/out.Attained, 1e3*ours, theirs.hi/theirs.lo, 1e3*theirs.seconds, theirs.prec, theirs.halvings, theirs.recursions,
		atLeast, theirs.seconds/ours)
	return theirs.seconds / ours, theirs.useful()
}

// infnorm is one run of Sollya's, with diam = 2^−halvings.
type infnorm struct {
	prec, halvings, recursions int
	lo, hi, seconds            float64
}

func (r infnorm) useful() bool { return r.hi <= usefulBracket*r.lo }

// fastestInfnorm tunes Sollya to a network, and returns its quickest useful run.
// If there is none, it returns the finest run, whose time is less than a useful one would take.
func fastestInfnorm(c proofCase) infnorm {
	preamble := sollyaPreamble(c)
	_, startUp := runSollya(preamble)
	// refine shrinks diam until the bracket is useful or a run is too slow. Slow runs are taken further apart.
	refine := func(r infnorm, effort float64) infnorm {
		for {
			printed, seconds := runSollya(preamble + fmt.Sprintf(
				"prec=%d!; diam=1b-%d!; taylorrecursions=%d!; r=infnorm(g,box); prec=60!; print(inf(r),sup(r));",
				r.prec, r.halvings, r.recursions))
			if _, err := fmt.Sscan(strings.ReplaceAll(printed, "infty", "inf"), &r.lo, &r.hi); err != nil {
				failf("sollya printed %q", printed)
			}
			r.seconds = seconds - startUp
			if r.useful() || r.seconds > effort || r.halvings > 30 {
				return r
			}
			r.halvings++
			if r.seconds > 0.2 && r.seconds < effort/2 {
				r.halvings++
			}
		}
	}
	// Up to 63 bits, a number takes one machine word.
	best := refine(infnorm{prec: 60, halvings: 1}, sollyaEffort)
	if !best.useful() {
		return best
	}
	trials := []infnorm{{prec: 60, halvings: best.halvings - 1}, {prec: 36, halvings: best.halvings - 1},
		{prec: 36, halvings: max(best.halvings-3, 1), recursions: 1}}
	if best.seconds < 0.5 {
		trials = slices.Repeat(trials, 3) // short runs vary
	}
	for _, r := range trials {
		r = refine(r, best.seconds)
		if r.useful() && r.seconds < best.seconds {
			best = r
		}
	}
	return best
}

// sollyaPreamble defines the error g, with the weights exact, and its interval.
func sollyaPreamble(c proofCase) string {
	var script strings.Builder
	script.WriteString("verbosity=0!; n0_0=x;\n")
	layers := c.Network.Layers()
	for l, layer := range layers {
		for i, neuron := range layer.Neurons {
			fmt.Fprintf(&script, "n%d_%d=%s((%x)", l+1, i, strings.TrimPrefix(layer.Activation.String(), "identity"), neuron.Bias)
			for _, w := range neuron.Weights {
				fmt.Fprintf(&script, "+(%x)*n%d_%d", w.Value, l, w.From)
			}
			script.WriteString(");\n")
		}
	}
	ends := strings.Replace(strings.TrimPrefix(c.Problem.BoxText, "x="), ":", ";", 1)
	fmt.Fprintf(&script, "g=n%d_0-(%s); box=[%s];\n", len(layers), c.Problem.Text, ends)
	return script.String()
}

// runSollya returns what a script prints, and the CPU time that it takes.
func runSollya(script string) (printed string, seconds float64) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	sollya := exec.CommandContext(ctx, "sollya", "--noprompt")
	sollya.Stdin = strings.NewReader(script + "quit;\n")
	out, err := sollya.Output()
	if err != nil {
		failf("sollya, which must be installed: %w", err)
	}
	return string(out), (sollya.ProcessState.UserTime() + sollya.ProcessState.SystemTime()).Seconds()
}
