// Command activations saves a network of one neuron for each activation, in each format that runs it,
// and prints the errors that run_bound assumes. check.py runs the files.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

type entry struct {
	Name, Precision string
	Stem            string // of its files
	Runs            bool   // in onnxruntime
	Measured        bool   // the assumed error is measured, and not derived
	Abs, Rel, Reach float64
}

var variants = []string{
	"leaky-relu:0.3", "leaky-relu:0.99999994", "isru:0.001", "isru:1000", "isru:1.0000001",
	"soft-clipping:0.001", "soft-clipping:1", "soft-clipping:1.7", "soft-clipping:1000",
	"repu:3", "repu:8", "elu:0.001", "elu:1.7", "elu:0.99999994", "elu:1000", "isrlu:0.001", "isrlu:1000",
	"pwl:-1:0,0:0,6:6,7:6", "pwl:-1:1,0:0,1:1", "pwl:-3:0.7,-0.1:-2,0.3:5,1.1:4.9,4:0.1", "pwl:-1:0.2,0.1:0.2,1.1:1.2",
}

const randomPolylines = 150

// randomPolyline returns a pwl activation as a person might type it. Its points are short decimals, so once they
// are rounded, a slope that was meant to be 1 or −1 is only nearly so: the case that an optimiser may get wrong.
func randomPolyline(random *rand.Rand) string {
	scale := math.Pow(10, float64(random.IntN(7)-4))
	x, y := random.IntN(41)-30, random.IntN(41)-20
	var points []string
	for range 3 + random.IntN(6) {
		points = append(points, fmt.Sprintf("%.6g:%.6g", float64(x)*scale, float64(y)*scale))
		run := 1 + random.IntN(15)
		rises := []int{0, run, run, -run, 2 * run, 10, random.IntN(2001) - 1000}
		x, y = x+run, y+rises[random.IntN(len(rises))]
	}
	return "pwl:" + strings.Join(points, ",")
}

func main() {
	names := slices.Concat(sigma.Names(), sigma.ImportedNames(), variants)
	random := rand.New(rand.NewPCG(1, 1))
	for wanted := len(names) + randomPolylines; len(names) < wanted; {
		name := randomPolyline(random)
		if _, err := sigma.Parse(name); err == nil { // a straight line is no activation
			names = append(names, name)
		}
	}
	var entries []entry
	for _, name := range names {
		f, err := sigma.Parse(name)
		if err != nil {
			log.Fatal(err)
		}
		for _, precision := range []network.Precision{network.Float32, network.Float64} {
			entries = append(entries, save(filepath.Join(os.Args[1], fmt.Sprint("net", len(entries))), f, precision))
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(entries); err != nil {
		log.Fatal(err)
	}
}

func save(stem string, f sigma.Func, precision network.Precision) entry {
	neuron := []network.Neuron{{Weights: []network.Weight{{Value: 1}}}}
	net, err := network.New(1, precision, []network.Layer{{Neurons: neuron, Activation: activation.Activation(f)}, {Neurons: neuron}})
	if err != nil {
		log.Fatal(err)
	}
	m := &epsnet.Model{Network: net}
	for _, extension := range []string{".onnx", ".c", ".safetensors"} {
		if err := m.Save(stem + extension); err != nil && !strings.Contains(err.Error(), "torch.nn has no module") {
			log.Fatal(err)
		}
	}
	arithmetic := arith.Of(precision)
	abs, rel := f.RunError(arithmetic)
	_, _, measured := f.Allowance()
	return entry{
		Name: f.String(), Precision: precision.String(), Stem: stem, Runs: arithmetic.Narrow() || f.RunsInFloat64(), Measured: measured,
		Abs: abs, Rel: rel, Reach: min(f.Reach(arithmetic), 1e300),
	}
}
