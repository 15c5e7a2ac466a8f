package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/formula"
)

func init() {
	register("verify", "bracket the errors of trained networks by branch and bound", benchVerify)
	register("inputs", "bracket the errors of 64 tanh neurons in 3 and in 5 inputs", benchInputs)
}

// proofCase is a network for branch and bound: it has no witness.
type proofCase struct {
	check.Subject
	name    string
	sampled float64 // its largest error on a sample, or 0
}

func benchVerify() error {
	printBrackets(append(readProofCases(sharedPath("data", "nets")), trainProofCases("jet_relu_64x64x64")...))
	return nil
}

func benchInputs() error {
	printBrackets(trainProofCases("three_tanh_64", "chain5_tanh_64"))
	return nil
}

// printBrackets times each case on one core.
func printBrackets(cases []proofCase) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	fmt.Println("| network | inputs | error | bracket | cells | CPU-s |\n|---|--:|--:|--:|--:|--:|")
	for _, c := range cases {
		start := cpuSeconds()
		result := c.bracket()
		attained, bound, _ := worstOutput(result)
		fmt.Printf("| %s | %d | %.1e | %.3f | %d | %.2f |\n",
			c.name, c.Network.Inputs(), attained, bound/attained, result.Boxes, cpuSeconds()-start)
	}
}

// usefulBracket is the most that a bracket's upper end may be over its lower.
const usefulBracket = 1.1

// bracket bounds the error to within 10%, and fails if it cannot.
func (c proofCase) bracket() check.Result {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	result := must(check.Check(ctx, c.Subject, check.Goal{}))
	attained, bound, runBound := worstOutput(result)
	// The sampled figure has five digits and was computed with rounding, which the run bound covers.
	if result.Verdict != check.Proved || bound > usefulBracket*attained || runBound < c.sampled*(1-1e-4) {
		failf("%s: the error is not bracketed: %v %s", c.name, result.Verdict, result.Reason)
	}
	return result
}

func worstOutput(result check.Result) (attained, bound, runBound float64) {
	for _, out := range result.Outputs {
		attained, bound, runBound = max(attained, out.Attained), max(bound, out.Bound()), max(runBound, out.RunBound())
	}
	return attained, bound, runBound
}

// readProofCases reads the networks of a folder's index.tsv, whose columns are file, formula, box and sampled error.
func readProofCases(folder string) (cases []proofCase) {
	for _, row := range readTSV(filepath.Join(folder, "index.tsv")) {
		m := must(format.Load(filepath.Join(folder, row[0])))
		subject := check.Subject{Problem: must(formula.Parse(row[1], row[2])), Network: m.Network, Slack: m.Slack}
		cases = append(cases, proofCase{subject, strings.TrimSuffix(row[0], ".onnx"), must(strconv.ParseFloat(row[3], 64))})
	}
	return cases
}

func trainProofCases(names ...string) []proofCase {
	folder := must(os.MkdirTemp(scratch, "nets"))
	runPython("bench/peers/train_for_verify.py", append([]string{folder}, names...)...)
	return readProofCases(folder)
}

func compiledProofCase(text, box string, eps float64, activation string) proofCase {
	m := must(epsnet.Compile(context.Background(), text, box,
		epsnet.Options{Eps: eps, Activation: named(activation), Method: "structural"}))
	return proofCase{Subject: check.Subject{Problem: must(formula.Parse(text, box)), Network: m.Network}, name: "`" + text + "`, compiled"}
}
