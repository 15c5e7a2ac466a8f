package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

func init() { register("eval", "batch evaluation beside onnxruntime, on one thread", benchEval) }

const (
	evalPoints  = 16384
	evalSeconds = 0.6 // for each side of each row
)

type evalCase struct {
	name, group string
	build       func(sigma.Func, network.Precision) (*network.Network, error)
}

var evalCases = []evalCase{
	denseCase(32),
	denseCase(128),
	compiledCase("sin(x)·exp(−y²)", "sin(x)*exp(-y^2)", "x=-pi:pi,y=-2:2", 1e-4),
	compiledCase("peaks", "3*(1-x)^2*exp(-x^2-(y+1)^2)-10*(x/5-x^3-y^5)*exp(-x^2-y^2)-exp(-(x+1)^2-y^2)/3", "x=-3:3,y=-3:3", 1e-3),
	compiledCase("chain of 6", "sin(a)*b+sin(b)*c+sin(c)*d+sin(d)*f+sin(f)*g", "a=-1:1,b=-1:1,c=-1:1,d=-1:1,f=-1:1,g=-1:1", 1e-3),
}

var evalGoals = map[string]float64{"2-32-32-1": 2, "2-128-128-1": 1.2, "compiled": 5}

func denseCase(width int) evalCase {
	name := fmt.Sprintf("2-%d-%[1]d-1", width)
	return evalCase{name, name, func(f sigma.Func, precision network.Precision) (*network.Network, error) {
		random, sizes := rand.New(rand.NewPCG(1, 2)), []int{2, width, width, 1}
		layers := []network.Layer{{Activation: activation.Activation(f)}, {Activation: activation.Activation(f)}, {}}
		for l := range layers {
			for range sizes[l+1] {
				neuron := network.Neuron{Bias: random.NormFloat64() / 4}
				for from := range sizes[l] {
					neuron.Weights = append(neuron.Weights,
						network.Weight{From: from, Value: random.NormFloat64() / math.Sqrt(float64(sizes[l]))})
				}
				layers[l].Neurons = append(layers[l].Neurons, neuron)
			}
		}
		return network.New(2, precision, layers)
	}}
}

func compiledCase(name, formula, box string, eps float64) evalCase {
	return evalCase{name, "compiled", func(f sigma.Func, precision network.Precision) (*network.Network, error) {
		options := build.Options{Demand: spec.Within(eps).InRealArithmetic(true), Activation: f, Precision: precision, Method: "structural"}
		result, err := build.Compile(context.Background(), formula, box, options)
		if err != nil {
			return nil, err
		}
		return result.Network, nil
	}}
}

func benchEval() error {
	folder, err := os.MkdirTemp("", "epsnet-eval")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	peak := float64(kernel.Spin(1e5)) / leastSeconds(func() { kernel.Spin(1e5) })
	fmt.Printf("kernels: %s; peak: %.0f GFLOP/s in float64, and twice that in float32\n\n", kernel.Name(), peak/1e9)
	fmt.Println("| network | activation | precision | neurons | ns per point | onnxruntime | ratio | share of peak | one point, ns |")
	fmt.Println("|---|---|---|--:|--:|--:|--:|--:|--:|")
	var means groupMeans
	for _, c := range evalCases {
		for _, name := range []string{"relu", "tanh"} {
			for _, precision := range []network.Precision{network.Float64, network.Float32} {
				ratio, err := evalRow(c, name, precision, peak, folder)
				if _, unmet := errors.AsType[*driver.Unmet](err); unmet {
					fmt.Printf("| %s | %s | %v | eps not met | | | | | |\n", c.name, name, precision)
					continue
				}
				if err != nil {
					return fmt.Errorf("%s, %s, %v: %w", c.name, name, precision, err)
				}
				means.add(c.group, ratio)
			}
		}
	}
	means.print("networks", "times as fast as onnxruntime", func(group string) float64 { return evalGoals[group] })
	fmt.Println("\nOne point allocates nothing in any row.")
	return nil
}

func evalRow(c evalCase, name string, precision network.Precision, peak float64, folder string) (ratio float64, err error) {
	f, err := sigma.Parse(name)
	if err != nil {
		return 0, err
	}
	net, err := c.build(f, precision)
	if err != nil {
		return 0, err
	}
	points := evalSample(evalPoints * net.Inputs())
	theirs, want, err := timeOnnxruntime(net, points, folder)
	if err != nil {
		return 0, err
	}
	var ours, single float64
	if precision == network.Float64 {
		ours, single, err = timeEval(net.Eval, net, points, want)
	} else {
		ours, single, err = timeEval(net.Eval32, net, points, want)
		peak *= 2
	}
	if err != nil {
		return 0, err
	}
	operations := 0
	for _, layer := range net.Layers() {
		for _, neuron := range layer.Neurons {
			operations += 2 * len(neuron.Weights)
		}
	}
	fmt.Printf("| %s | %s | %v | %d | %.1f | %.0f | %.1f | %.0f%% | %.0f |\n", c.name, name, precision, net.Size().Neurons,
		1e9*ours, 1e9*theirs, theirs/ours, 100*float64(operations)/ours/peak, 1e9*single)
	return theirs / ours, nil
}

func evalSample(n int) []float64 {
	random, points := rand.New(rand.NewPCG(3, 4)), make([]float64, n)
	for i := range points {
		points[i] = 2*random.Float64() - 1
	}
	return points
}

// timeEval returns the seconds per point on one thread, in a batch and alone. The outputs must be the peer's.
func timeEval[T kernel.Float](
	eval func(dst, points []T) error, net *network.Network, points, want []float64,
) (batch, single float64, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x, y := make([]T, len(points)), make([]T, len(want))
	for i := range x {
		x[i] = T(points[i])
	}
	if err := eval(y, x); err != nil {
		return 0, 0, err
	}
	for i := range y {
		if !(math.Abs(float64(y[i])-want[i]) < 1e-2) {
			return 0, 0, fmt.Errorf("output %d is %v, but %v in onnxruntime", i, y[i], want[i])
		}
	}
	// Runs are kept short, so that some are not disturbed by other programs.
	const many, few = 1536, 100
	in, out := net.Inputs(), net.Outputs()
	batch = leastSeconds(func() { err = eval(y[:many*out], x[:many*in]) }) / many
	onePoint := func() { err = eval(y[:out], x[:in]) }
	if allocations := testing.AllocsPerRun(few, onePoint); allocations != 0 {
		return 0, 0, fmt.Errorf("one point takes %v allocations", allocations)
	}
	single = leastSeconds(func() {
		for p := range few {
			err = eval(y[p*out:][:out], x[p*in:][:in])
		}
	}) / few
	return batch, single, err
}

func timeOnnxruntime(net *network.Network, points []float64, folder string) (seconds float64, outputs []float64, err error) {
	file, in, out := filepath.Join(folder, "net.onnx"), filepath.Join(folder, "points"), filepath.Join(folder, "outputs")
	if err := (&epsnet.Model{Network: net}).Save(file); err != nil {
		return 0, nil, err
	}
	data, err := binary.Append(nil, binary.LittleEndian, points)
	if err == nil {
		err = os.WriteFile(in, data, 0o666)
	}
	if err != nil {
		return 0, nil, err
	}
	peer := exec.Command(python(), "bench/peers/onnxruntime_eval.py", file, in, out, fmt.Sprint(evalSeconds))
	peer.Stderr = os.Stderr
	printed, err := peer.Output()
	if err == nil {
		data, err = os.ReadFile(out)
	}
	if err != nil {
		return 0, nil, fmt.Errorf("onnxruntime: %w", err)
	}
	outputs = make([]float64, evalPoints*net.Outputs())
	if _, err := binary.Decode(data, binary.LittleEndian, outputs); err != nil {
		return 0, nil, err
	}
	seconds, err = strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
	return seconds, outputs, err
}

// leastSeconds returns the shortest of as many runs as fit in evalSeconds of CPU time.
func leastSeconds(run func()) float64 {
	least := math.Inf(1)
	for end := cpuSeconds() + evalSeconds; cpuSeconds() < end; {
		start := time.Now()
		run()
		least = min(least, time.Since(start).Seconds())
	}
	return least
}
