package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/network"
)

func init() { register("eval", "batch evaluation beside onnxruntime, on one thread", benchEval) }

const (
	evalPoints  = 16384
	evalSeconds = 0.6 // for each side of each row
)

type evalCase struct {
	name, group string
	build       func(activation.Activation, network.Precision) (*network.Network, error)
}

var evalCases = []evalCase{
	denseCase(32),
	denseCase(128),
	compiledCase("sin(x)·exp(−y²)", "sin(x)*exp(-y^2)", "x=-pi:pi,y=-2:2", 1e-4),
	compiledCase("peaks", "3*(1-x)^2*exp(-x^2-(y+1)^2)-10*(x/5-x^3-y^5)*exp(-x^2-y^2)-exp(-(x+1)^2-y^2)/3", "x=-3:3,y=-3:3", 1e-3),
	compiledCase("chain of 6", "sin(a)*b+sin(b)*c+sin(c)*d+sin(d)*f+sin(f)*g", "a=-1:1,b=-1:1,c=-1:1,d=-1:1,f=-1:1,g=-1:1", 1e-3),
}

func denseCase(width int) evalCase {
	name := fmt.Sprintf("2-%d-%[1]d-1", width)
	return evalCase{name, name, func(f activation.Activation, precision network.Precision) (*network.Network, error) {
		random, sizes := rand.New(rand.NewPCG(1, 2)), []int{2, width, width, 1}
		layers := []network.Layer{{Activation: f}, {Activation: f}, {}}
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
	return evalCase{name, "compiled", func(f activation.Activation, precision network.Precision) (*network.Network, error) {
		options := epsnet.Options{Eps: eps, Ideal: true, Activation: f, Precision: precision, Method: "structural"}
		result, err := epsnet.Compile(context.Background(), formula, box, options)
		if err != nil {
			return nil, err
		}
		return result.Network, nil
	}}
}

func benchEval() error {
	peak := float64(kernel.Spin(1e5)) / leastSeconds(func() { kernel.Spin(1e5) })
	fmt.Printf("kernels: %s; peak: %.0f GFLOP/s in float64, and twice that in float32\n\n", kernel.Name(), peak/1e9)
	fmt.Println("| network | activation | precision | neurons | ns per point | onnxruntime | ratio | share of peak | one point, ns |")
	fmt.Println("|---|---|---|--:|--:|--:|--:|--:|--:|")
	var means groupMeans
	for _, c := range evalCases {
		for _, name := range []string{"relu", "tanh"} {
			for _, precision := range []network.Precision{network.Float64, network.Float32} {
				net, err := c.build(named(name), precision)
				if errors.Is(err, epsnet.ErrUnmet) {
					fmt.Printf("| %s | %s | %v | eps not met | | | | | |\n", c.name, name, precision)
					continue
				}
				ensure(err)
				fmt.Printf("| %s | %s ", c.name, name)
				means.add(c.group, finishEvalRow(net, peak))
			}
		}
	}
	means.print("networks", "times as fast as onnxruntime")
	fmt.Println("\nOne point allocates nothing in any row.")
	return nil
}

func finishEvalRow(net *network.Network, peak float64) (ratio float64) {
	points := evalSample(evalPoints * net.Inputs())
	theirs, want := timeOnnxruntime(net, points)
	var ours, single float64
	if net.Precision() == network.Float64 {
		ours, single = timeEval(net.Eval, net, points, want)
	} else {
		ours, single = timeEval(net.Eval32, net, points, want)
		peak *= 2
	}
	operations := 0
	for _, layer := range net.Layers() {
		for _, neuron := range layer.Neurons {
			operations += 2 * len(neuron.Weights)
		}
	}
	fmt.Printf("| %v | %d | %.1f | %.0f | %.1f | %.0f%% | %.0f |\n", net.Precision(), net.Size().Neurons,
		1e9*ours, 1e9*theirs, theirs/ours, 100*float64(operations)/ours/peak, 1e9*single)
	return theirs / ours
}

func evalSample(n int) []float64 {
	random, points := rand.New(rand.NewPCG(3, 4)), make([]float64, n)
	for i := range points {
		points[i] = 2*random.Float64() - 1
	}
	return points
}

// timeEval returns the seconds per point on one thread, in a batch and alone. The outputs must be the peer's.
func timeEval[T kernel.Float](eval func(dst, points []T) error, net *network.Network, points, want []float64) (batch, single float64) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x, y := make([]T, len(points)), make([]T, len(want))
	for i := range x {
		x[i] = T(points[i])
	}
	ensure(eval(y, x))
	for i := range y {
		if !(math.Abs(float64(y[i])-want[i]) < 1e-2) {
			failf("output %d is %v, but %v in onnxruntime", i, y[i], want[i])
		}
	}
	// Runs are kept short, so that some are not disturbed by other programs.
	const many, few = 1536, 100
	in, out := net.Inputs(), net.Outputs()
	batch = leastSeconds(func() { ensure(eval(y[:many*out], x[:many*in])) }) / many
	onePoint := func() { ensure(eval(y[:out], x[:in])) }
	if allocations := testing.AllocsPerRun(few, onePoint); allocations != 0 {
		failf("one point takes %v allocations", allocations)
	}
	single = leastSeconds(func() {
		for p := range few {
			ensure(eval(y[p*out:][:out], x[p*in:][:in]))
		}
	}) / few
	return batch, single
}

func timeOnnxruntime(net *network.Network, points []float64) (seconds float64, outputs []float64) {
	file, in, out := filepath.Join(scratch, "net.onnx"), filepath.Join(scratch, "points"), filepath.Join(scratch, "outputs")
	ensure((&epsnet.Model{Network: net}).Save(file))
	ensure(os.WriteFile(in, must(binary.Append(nil, binary.LittleEndian, points)), 0o666))
	printed := runPython("bench/peers/onnxruntime_eval.py", file, in, out, fmt.Sprint(evalSeconds))
	outputs = make([]float64, evalPoints*net.Outputs())
	must(binary.Decode(must(os.ReadFile(out)), binary.LittleEndian, outputs))
	return must(strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)), outputs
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
