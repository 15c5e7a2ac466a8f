package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/network"
)

// precisionCase is a function with the tolerances to meet in int16 and float16. Only those of one input are built in float16.
type precisionCase struct {
	name, formula, box string
	int16, float16     float64
}

var precisionCases = []precisionCase{
	{"GELU", "gelu(x)", "x=-8:8", 0.002, 0.01},
	{"SiLU", "x*sigmoid(x)", "x=-8:8", 0.002, 0.01},
	{"exp", "exp(x)", "x=-8:0", 0.002, 0.002},
	{"1/x", "1/x", "x=1:16", 0.002, 0.002},
	{"1/√x", "1/sqrt(x)", "x=0.25:16", 0.002, 0.002},
	{"atan2", "atan2(y,x)", "x=0.1:1,y=-1:1", 0.015, 0},
	{"softmax of 4", softmaxOfFour(), "a=-8:0,b=-8:0,c=-8:0,d=-8:0", 0.015, 0},
}

func softmaxOfFour() string {
	var outputs []string
	for _, x := range "abcd" {
		outputs = append(outputs, fmt.Sprintf("exp(%c)/(exp(a)+exp(b)+exp(c)+exp(d))", x))
	}
	return strings.Join(outputs, "; ")
}

// benchPrecisions prints the proved run bound and the size of each function in each short format.
func benchPrecisions() {
	fmt.Println("| function | box | format | eps | run_bound | 8-bit floor, sampled | times that | neurons | depth | CPU s |")
	fmt.Println("|---|---|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, c := range precisionCases {
		oneInput := !strings.Contains(c.box, ",")
		if oneInput {
			c.printRow(network.Int8, 0)
		}
		c.printRow(network.Int16, c.int16)
		if oneInput {
			c.printRow(network.Float16, c.float16)
		}
	}
}

func (c precisionCase) printRow(precision network.Precision, eps float64) {
	m, seconds, err := timedCompile(c.formula, c.box, epsnet.Options{Eps: eps, Precision: precision})
	ensure(err)
	bound, asked, floor := 0.0, fmt.Sprint(eps), " | "
	for _, output := range m.Certificate.Outputs {
		bound = max(bound, output.RunBound)
	}
	if eps == 0 {
		asked = "least"
	}
	if precision == network.Int8 {
		floor = fmt.Sprintf("%.3g | %.2f", c.floor(), bound/c.floor())
	}
	size := m.Network.Size()
	fmt.Printf("| %s | %s | %v | %s | %s | %s | %d | %d | %.1f |\n",
		c.name, c.box, precision, asked, decimal.Up(bound, 4), floor, size.Neurons, size.Depth, seconds)
}

// floor samples the error of the exact function between an input and an output of 256 even levels, from end to end of their ranges.
func (c precisionCase) floor() (worst float64) {
	const samples, steps = 50_000, 255
	problem := must(formula.Parse(c.formula, c.box))
	lo, hi := problem.Ranges()
	evaluator, value := problem.Evaluator(), make([]float64, 1)
	f := func(share float64) float64 {
		evaluator.Eval(value, []float64{lo[0] + share*(hi[0]-lo[0])})
		return value[0]
	}
	least, most := math.Inf(1), math.Inf(-1)
	for k := range samples + 1 {
		y := f(float64(k) / samples)
		least, most = min(least, y), max(most, y)
	}
	for k := range samples + 1 {
		share, step := float64(k)/samples, (most-least)/steps
		output := least + step*math.Round((f(math.Round(share*steps)/steps)-least)/step)
		worst = max(worst, math.Abs(output-f(share)))
	}
	return worst
}
