package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet"
)

func init() {
	register("corpus", "build published formulas by the structural method, beside the first release's sizes; "+
		"further arguments pick rows by name or table", runCorpus)
}

// What the benchmark requires.
const (
	leastMeanGain, mostGrowth      = 1.6, 1.05 // against the first release
	mostMedianSeconds, mostSeconds = 0.25, 10
	mostExcess                     = 1.2 // over a prototype, or over the better of two spellings
)

// corpusRow is one request. Its reference is a number of neurons to compare with, or 0.
type corpusRow struct {
	name, formula, box string
	eps                float64
	reference          int
	activation         string // empty for ReLU
}

// prototypes have as their reference the size of a network that was constructed in NumPy, with no proof.
var prototypes = []corpusRow{
	{name: "hypot", formula: "hypot(x,y)", box: "x=-1:1,y=-1:1", eps: 1e-4, reference: 18},
	{name: "hypot-fine", formula: "hypot(x,y)", box: "x=-1:1,y=-1:1", eps: 1e-6, reference: 27},
	{name: "norm3", formula: "sqrt(x^2+y^2+z^2)", box: "x=-1:1,y=-1:1,z=-1:1", eps: 1e-4, reference: 42},
	{name: "geometric-mean", formula: "sqrt(x*y)", box: "x=0.1:10,y=0.1:10", eps: 1e-4, reference: 22},
	{name: "root", formula: "sqrt(x)", box: "x=0:1", eps: 1e-6, reference: 31},
	{name: "reciprocal", formula: "1/x", box: "x=0.1:10", eps: 1e-6, reference: 40},
	{name: "square-over", formula: "x^2/y", box: "x=1:5,y=1:5", eps: 1e-4, reference: 25},
	{name: "product-over", formula: "x*z/y", box: "x=1:5,y=1:5,z=1:5", eps: 1e-4, reference: 46},
	{name: "parallel", formula: "x*y/(x+y)", box: "x=1:100,y=1:100", eps: 1e-2, reference: 17},
	{name: "relative-entropy", formula: "x*log(x/y)", box: "x=0.1:10,y=0.1:10", eps: 1e-2, reference: 30},
	{name: "cobb-douglas", formula: "x^0.3*y^0.7", box: "x=0.1:10,y=0.1:10", eps: 1e-3, reference: 36},
	{name: "log-mean", formula: "(x-y)/log(x/y)", box: "x=60:100,y=5:50", eps: 1e-2, reference: 17},
	{name: "chen-mean", formula: "(x*y*(x+y)/2)^(1/3)", box: "x=5:100,y=5:100", eps: 1e-2, reference: 21},
}

// spellings are pairs of ways to write one function.
var spellings = []struct {
	name     string
	eps      float64
	formulas [2]string
	boxes    [2]string // the second is empty if they are the same
}{
	{"brackets", 0.01, [2]string{"exp(-(x+y)/max(1-x-y,1e-9))", "exp(-(x+y)/max(1-(x+y),1e-9))"}, [2]string{"x=0:2,y=0:2"}},
	{"power-of-product", 1e-3, [2]string{"(x*y)^0.2", "x^0.2*y^0.2"}, [2]string{"x=1:2,y=0:1"}},
	{"conjugate", 0.2, [2]string{"1/(sqrt(a^2+c)-a)", "(sqrt(a^2+c)+a)/c"}, [2]string{"a=1:100,c=1:2"}},
	{"planck", 0.025, [2]string{"x/(exp(x/z)-1)", "z*((x/z)/(exp(x/z)-1))"}, [2]string{"x=0.16:4,z=1:25"}},
	{
		"logarithms", 1e-3, [2]string{"exp(-a*b*c/(d*f))", "exp(-exp(log(a)+log(b)+log(c)-log(d)-log(f)))"},
		[2]string{"a=1:5,b=1:5,c=1:5,d=1:5,f=1:5"},
	},
	{"fixed-inputs", 1e-3, [2]string{"k*exp(-E/T)", "100*exp(-2000/T)"}, [2]string{"k=100:100,E=2000:2000,T=300:500", "T=300:500"}},
}

var specialCases = []corpusRow{
	{name: "hill", formula: "x^n/(K^n+x^n)", box: "x=0:10,K=1:3,n=1:4", eps: 0.01},
	{name: "long-sine", formula: "sin(x)", box: "x=0:1e5", eps: 0.01},
	{name: "long-cosine", formula: "cos(x)", box: "x=-600:600", eps: 0.05, activation: "tanh"},
}

func runCorpus() error {
	return errors.Join(comparePublished(), comparePrototypes(), compareSpellings(), proveSpecialCases())
}

// isPicked reports whether the command line asks for a row of a table.
func isPicked(table, name string) bool {
	picks := func(part string) bool { return part == table || strings.Contains(name, part) }
	return len(os.Args) <= 2 || slices.ContainsFunc(os.Args[2:], picks)
}

// compile returns the neurons of a row's proved network, and the CPU time that it took.
func (r corpusRow) compile() (neurons int, seconds float64, err error) {
	options := epsnet.Options{Eps: r.eps, Method: "structural"}
	if r.activation != "" {
		options.Activation = named(r.activation)
	}
	return request{name: r.name, formula: r.formula, box: r.box, options: options}.compile()
}

// table prints its heading before its first row, so that one with no rows leaves no trace.
type table struct{ heading string }

func (t *table) row(cells ...string) {
	if t.heading != "" {
		fmt.Printf("\n| %s |\n|---|%s\n", t.heading, strings.Repeat("--:|", strings.Count(t.heading, "|")))
		t.heading = ""
	}
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
}

func countCell(neurons int) string {
	if neurons == 0 {
		return "-"
	}
	return strconv.Itoa(neurons)
}

func ratioCell(a, b int) string {
	if a == 0 || b == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", float64(a)/float64(b))
}

func secondsCell(seconds float64) string { return fmt.Sprintf("%.2f", seconds) }

func comparePublished() (err error) {
	t := table{"formula | neurons | first release | times fewer | CPU-s"}
	var gains, times []float64
	for _, cells := range readTSV(sharedPath("data", "corpus.tsv")) {
		r := corpusRow{name: cells[0], formula: cells[1], box: cells[2], eps: must(strconv.ParseFloat(cells[3], 64))}
		r.reference, _ = strconv.Atoi(cells[4]) // a dash means that the release gave no network
		if !isPicked("published", r.name) {
			continue
		}
		neurons, seconds, missed := r.compile()
		t.row(r.name, countCell(neurons), countCell(r.reference), ratioCell(r.reference, neurons), secondsCell(seconds))
		times = append(times, seconds)
		if r.reference > 0 || r.name == "piston" {
			err = errors.Join(err, missed)
		}
		if neurons > 0 && r.reference > 0 {
			gains = append(gains, float64(r.reference)/float64(neurons))
		}
	}
	if len(gains) == 0 {
		return err
	}
	slices.Sort(times)
	mean, worst, median, most := geometricMean(gains), slices.Min(gains), times[len(times)/2], slices.Max(times)
	fmt.Printf("\nTimes fewer neurons: geometric mean %.3f, worst %.2f. CPU-s: median %.3f, most %.2f.\n", mean, worst, median, most)
	if mean < leastMeanGain || worst*mostGrowth < 1 {
		err = errors.Join(err, errors.New("the published formulas take too many neurons"))
	}
	if median > mostMedianSeconds || most > mostSeconds {
		err = errors.Join(err, errors.New("the published formulas take too long"))
	}
	return err
}

func comparePrototypes() (err error) {
	t := table{"formula | eps | neurons | prototype | ratio | CPU-s"}
	for _, r := range prototypes {
		if !isPicked("prototypes", r.name) {
			continue
		}
		neurons, seconds, missed := r.compile()
		t.row(r.formula, fmt.Sprint(r.eps), countCell(neurons), countCell(r.reference), ratioCell(neurons, r.reference), secondsCell(seconds))
		err = errors.Join(err, missed)
		if float64(neurons) > mostExcess*float64(r.reference) {
			err = errors.Join(err, fmt.Errorf("%s: far larger than its prototype", r.name))
		}
	}
	return err
}

func compareSpellings() (err error) {
	t := table{"formula | neurons | CPU-s | the same function | neurons | CPU-s | ratio"}
	for _, pair := range spellings {
		if !isPicked("spellings", pair.name) {
			continue
		}
		var cells []string
		var sizes []int
		r := corpusRow{name: pair.name, eps: pair.eps}
		for k, formula := range pair.formulas {
			r.formula = formula
			if pair.boxes[k] != "" {
				r.box = pair.boxes[k]
			}
			neurons, seconds, missed := r.compile()
			cells, sizes = append(cells, formula, countCell(neurons), secondsCell(seconds)), append(sizes, neurons)
			err = errors.Join(err, missed)
		}
		larger, smaller := slices.Max(sizes), slices.Min(sizes)
		t.row(append(cells, ratioCell(larger, smaller))...)
		if smaller > 0 && float64(larger) > mostExcess*float64(smaller) {
			err = errors.Join(err, fmt.Errorf("%s: the spelling decides the size", pair.name))
		}
	}
	return err
}

func proveSpecialCases() (err error) {
	t := table{"formula | box | eps | neurons | CPU-s"}
	for _, r := range specialCases {
		if !isPicked("special", r.name) {
			continue
		}
		neurons, seconds, missed := r.compile()
		label := r.formula
		if r.activation != "" {
			label += " with " + r.activation
		}
		t.row(label, r.box, fmt.Sprint(r.eps), countCell(neurons), secondsCell(seconds))
		err = errors.Join(err, missed)
	}
	return err
}
