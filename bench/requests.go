package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/epsnet/epsnet"
)

func init() {
	register("requests", "build formulas with relative tolerances, limits, cases, conditions and ranges; "+
		"further arguments pick rows by name or table", runRequests)
}

// What the benchmark requires of the published formulas that stay away from 0.
const (
	publishedRel          = 1e-3
	leastProvedShare      = 0.95
	mostRelativeMedianCPU = 0.5
)

// requestDeadline is for one row, so that a failure does not stall the rest.
const requestDeadline = 60 * time.Second

// request is one compile, by the default method. If it has a cap, it may take no more neurons than that.
type request struct {
	name, formula, box string
	options            epsnet.Options
	cap                int
}

var textbook = []request{
	{"exp", "exp(x)", "x=-10:10", epsnet.Options{Rel: 0.01}, 55},
	{"reciprocal", "1/x", "x=0.01:100", epsnet.Options{Rel: 0.01}, 36},
	{"root", "sqrt(x)", "x=1e-3:1e6", epsnet.Options{Rel: 1e-4}, 25},
	{"log mean", "(a-b)/log(a/b)", "a=5:100,b=5:100", epsnet.Options{Eps: 0.1}, 25},
	{"Antoine", "10^(8.07131-1730.63/(233.426+T))", "T=1:100", epsnet.Options{Rel: 1e-3}, 0},
	{"Arrhenius", "1e7*exp(-50000/(8.314*T))*C", "T=280:420,C=0.01:2", epsnet.Options{Rel: 0.01}, 0},
	{"Swamee-Jain", "0.25/log10(k/3.7+5.74/Re^0.9)^2", "k=1e-6:0.05,Re=5e3:1e8", epsnet.Options{Rel: 0.01}, 0},
	{"Hazen-Williams", "10.67*L*Q^1.852/(C^1.852*d^4.8704)", "L=10:1000,Q=0.001:1,C=80:150,d=0.05:1", epsnet.Options{Rel: 0.01}, 0},
	{
		"ternary entropy", "z=1-x-y; -x*log(x)-y*log(y)-z*log(z)", "x=0:1,y=0:1",
		epsnet.Options{Eps: 1e-3, Where: []string{"x+y<=1"}}, 0,
	},
	{
		"Planck", "h=6.62607015e-34; c=299792458; k=1.380649e-23; 2*h*c^2/l^5/(exp(h*c/(l*k*T))-1)", "l=3e-7:3e-6,T=1000:6000",
		epsnet.Options{Rel: 0.01}, 0,
	},
	{"sRGB", "if(x<=0.0031308, 12.92*x, 1.055*x^(1/2.4)-0.055)", "x=0:1", epsnet.Options{Eps: 1e-3, Range: "0:1"}, 0},
	{
		"softmax", "a=exp(x); b=exp(y); c=exp(z); s=a+b+c; a/s; b/s; c/s", "x=-5:5,y=-5:5,z=-5:5",
		epsnet.Options{Eps: 0.01, Range: "0:1"}, 0,
	},
}

func runRequests() error {
	return errors.Join(compileTextbook(), compilePublishedRelative(), growRelative())
}

// compile returns the neurons of a request's proved network, and the CPU time that it took.
func (r request) compile() (neurons int, seconds float64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), requestDeadline)
	defer cancel()
	runtime.GC()
	start := cpuSeconds()
	m, err := epsnet.Compile(ctx, r.formula, r.box, r.options)
	seconds = cpuSeconds() - start
	if err != nil {
		return 0, seconds, fmt.Errorf("%s: %.200w", r.name, err)
	}
	return m.Network.Size().Neurons, seconds, nil
}

func toleranceCell(o epsnet.Options) string {
	if o.Rel > 0 {
		return fmt.Sprintf("%g%%", 100*o.Rel)
	}
	return fmt.Sprint(o.Eps)
}

func compileTextbook() (err error) {
	t := table{"formula | box | tolerance | neurons | CPU-s"}
	for _, r := range textbook {
		if !isPicked("textbook", r.name) {
			continue
		}
		neurons, seconds, missed := r.compile()
		t.row(r.name, r.box, toleranceCell(r.options), countCell(neurons), secondsCell(seconds))
		err = errors.Join(err, missed)
		if r.cap > 0 && neurons > r.cap {
			err = errors.Join(err, fmt.Errorf("%s: more than %d neurons", r.name, r.cap))
		}
	}
	return err
}

// compilePublishedRelative leaves out the formulas that are 0 somewhere, where a relative tolerance allows no error.
func compilePublishedRelative() error {
	t := table{"formula | neurons | CPU-s"}
	var times []float64
	var missed, reachZero []string
	for _, cells := range readTSV(sharedPath("data", "corpus.tsv")) {
		r := request{name: cells[0], formula: cells[1], box: cells[2], options: epsnet.Options{Rel: publishedRel}}
		if !isPicked("published", r.name) {
			continue
		}
		neurons, seconds, err := r.compile()
		if refusal, ok := errors.AsType[*epsnet.DomainError](err); ok && !refusal.Undecided {
			reachZero = append(reachZero, r.name)
			continue
		}
		t.row(r.name, countCell(neurons), secondsCell(seconds))
		times = append(times, seconds)
		if err != nil {
			missed = append(missed, err.Error())
		}
	}
	if len(times) == 0 {
		return nil
	}
	slices.Sort(times)
	proved, median := len(times)-len(missed), times[len(times)/2]
	fmt.Printf("\nRefused as 0 somewhere: %s.\n", strings.Join(reachZero, ", "))
	fmt.Printf("Proved %d of the other %d. CPU-s: median %.2f, most %.1f.\n", proved, len(times), median, slices.Max(times))
	fmt.Println(strings.Join(missed, "\n"))
	if float64(proved) < leastProvedShare*float64(len(times)) || median > mostRelativeMedianCPU {
		return errors.New("too few published formulas are proved, or too slowly")
	}
	return nil
}

// growRelative shows that a proof by witness under a relative tolerance takes time in proportion to the network's size.
func growRelative() error {
	t := table{"inputs | neurons | weights | CPU-s to verify | µs a weight"}
	for _, inputs := range []int{10, 30, 100} {
		if !isPicked("growth", fmt.Sprint("chain", inputs)) {
			continue
		}
		var terms, sides []string
		for i := range inputs {
			terms = append(terms, fmt.Sprintf("exp(x%d)*x%d", i, (i+1)%inputs))
			sides = append(sides, fmt.Sprintf("x%d=1:3", i))
		}
		options := epsnet.Options{Rel: publishedRel, Method: "structural"}
		m, _, err := timedCompile(strings.Join(terms, "+"), strings.Join(sides, ","), options)
		if err != nil {
			return err
		}
		start := cpuSeconds()
		if result := must(epsnet.Verify(context.Background(), m, epsnet.VerifyOptions{})); result.Verdict != epsnet.Proved {
			return fmt.Errorf("the chain of %d inputs is %v", inputs, result.Verdict)
		}
		seconds, size := cpuSeconds()-start, m.Network.Size()
		t.row(countCell(inputs), countCell(size.Neurons), countCell(size.Nonzeros), secondsCell(seconds), fmt.Sprintf("%.1f", 1e6*seconds/float64(size.Nonzeros)))
	}
	return nil
}
