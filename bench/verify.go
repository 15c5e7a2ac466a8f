package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
)

func init() {
	register("verify", "bracket the errors of trained networks by branch and bound", benchVerify)
	register("inputs", "bracket the errors of 64 tanh neurons in 3 and in 5 inputs", benchInputs)
}

// proofCase is a network for branch and bound: it has no witness.
type proofCase struct {
	check.Subject
	name, formula, box string
	sampled            float64 // its largest error on a sample, or 0
}

func benchVerify() error {
	shared, err := readProofCases(sharedPath("data", "nets"))
	if err != nil {
		return err
	}
	trained, err := trainProofCases("jet_relu_64x64x64")
	if err != nil {
		return err
	}
	fmt.Println("| network | sampled | attained | bound | run bound | cells | CPU-s |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, c := range append(shared, trained...) {
		result, seconds, err := c.timeBracket()
		if err != nil {
			return err
		}
		attained, bound, runBound := worstOutput(result)
		fmt.Printf("| %s | %.3e | %.3e | %.3e | %.3e | %d | %.3f |\n", c.name, c.sampled, attained, bound, runBound, result.Boxes, seconds)
	}
	return nil
}

func benchInputs() error {
	cases, err := trainProofCases("three_tanh_64", "chain5_tanh_64")
	if err != nil {
		return err
	}
	goals := map[int]int{3: 1, 5: 30}
	fmt.Println("| network | inputs | error | bracket | cells | CPU-s | goal |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, c := range cases {
		result, seconds, err := c.timeBracket()
		if err != nil {
			return err
		}
		attained, bound, _ := worstOutput(result)
		fmt.Printf("| %d tanh neurons | %d | %.1e | %.3f | %d | %.2f | %d |\n", c.Network.Size().Neurons, c.Network.Inputs(),
			attained, bound/attained, result.Boxes, seconds, goals[c.Network.Inputs()])
	}
	return nil
}

// bracket bounds the error to within 10%, and fails if it cannot.
func (c proofCase) bracket() (check.Result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	result, err := check.Check(ctx, c.Subject, check.Goal{})
	if err != nil {
		return result, fmt.Errorf("%s: %w", c.name, err)
	}
	// The sampled figure has five digits and was computed with rounding, which the run bound covers.
	if attained, bound, runBound := worstOutput(result); result.Verdict != check.Proved || bound > 1.1*attained ||
		runBound < c.sampled*(1-1e-4) {
		return result, fmt.Errorf("%s: the error is not bracketed: %v %s", c.name, result.Verdict, result.Reason)
	}
	return result, nil
}

// timeBracket also returns the CPU time, on one core.
func (c proofCase) timeBracket() (check.Result, float64, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	start := cpuSeconds()
	result, err := c.bracket()
	return result, cpuSeconds() - start, err
}

func worstOutput(result check.Result) (attained, bound, runBound float64) {
	for _, out := range result.Outputs {
		attained, bound, runBound = max(attained, out.Attained), max(bound, out.Bound()), max(runBound, out.RunBound())
	}
	return attained, bound, runBound
}

// readProofCases reads the networks of a folder's index.tsv, whose columns are file, formula, box and sampled error.
func readProofCases(folder string) (cases []proofCase, err error) {
	index, err := os.Open(filepath.Join(folder, "index.tsv"))
	if err != nil {
		return nil, err
	}
	defer index.Close()
	reader := csv.NewReader(index)
	reader.Comma, reader.FieldsPerRecord = '\t', 4
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	for _, row := range rows[min(1, len(rows)):] {
		m, err := format.Load(filepath.Join(folder, row[0]))
		if err != nil {
			return nil, err
		}
		c := proofCase{Subject: check.Subject{Network: m.Network, Slack: m.Slack}, name: strings.TrimSuffix(row[0], ".onnx"),
			formula: row[1], box: row[2]}
		if c.Problem, err = formula.Parse(c.formula, c.box); err != nil {
			return nil, fmt.Errorf("%s: %w", row[0], err)
		}
		if c.sampled, err = strconv.ParseFloat(row[3], 64); err != nil {
			return nil, fmt.Errorf("%s: %w", row[0], err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func trainProofCases(names ...string) ([]proofCase, error) {
	folder, err := os.MkdirTemp("", "epsnet-verify")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	train := exec.Command(python(), append([]string{"bench/peers/train_for_verify.py", folder}, names...)...)
	if out, err := train.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("training the networks: %w\n%s", err, out)
	}
	return readProofCases(folder)
}

func compiledProofCase(text, box string, eps float64, activation string) (proofCase, error) {
	c := proofCase{name: fmt.Sprintf("`%s`, compiled", text), formula: text, box: box}
	f, err := sigma.Parse(activation)
	if err != nil {
		return c, err
	}
	result, err := build.Compile(context.Background(), text, box,
		build.Options{Demand: spec.Within(eps), Activation: f, Method: "structural"})
	if err != nil {
		return c, fmt.Errorf("%s: %w", text, err)
	}
	c.Network = result.Network
	c.Problem, err = formula.Parse(text, box)
	return c, err
}
