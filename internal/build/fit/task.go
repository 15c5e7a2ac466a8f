package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
	"github.com/epsnet/epsnet/network"
)

// task is a Request in scaled terms: the inputs that matter run from −1 to 1, and an error of 1 meets each tolerance.
type task struct {
	Request
	budget  *optimize.Budget
	random  *rand.Rand
	formula *formula.Evaluator

	used           []int     // the inputs that vary and that the formula reads
	centre, radius []float64 // of every input
	inputSizes     []float64 // each used input's largest size before it is centred, in radii; then 1
	base, scale    []float64 // output o is base[o] + scale[o]·target
	spread         float64   // half the widest range of a target

	sparse bool // weights that are 0 stay so

	bend, roundoff, thrift, weightPrice float64

	pool []sample // evenly spread, and so is each prefix
	hard []sample // where fits have been at their worst
}

type sample struct{ inputs, targets []float64 }

func newTask(request Request, budget *optimize.Budget) *task {
	t := &task{Request: request, budget: budget, random: rand.New(rand.NewPCG(request.Seed, 2)), formula: request.Spec.Problem.Evaluator(),
		bend: bendOf(request.Activation), roundoff: arith.Of(request.Precision).Unit(), used: UsedInputs(request.Spec.Problem)}
	lo, hi := t.Spec.Problem.Ranges()
	for i := range lo {
		t.centre, t.radius = append(t.centre, lo[i]/2+hi[i]/2), append(t.radius, hi[i]/2-lo[i]/2)
	}
	for _, i := range t.used {
		t.inputSizes = append(t.inputSizes, 1+2*math.Abs(t.centre[i])/t.radius[i])
	}
	t.inputSizes = append(t.inputSizes, 1)

	outputs := len(t.Spec.Problem.Outputs)
	t.base, t.scale = make([]float64, outputs), slices.Repeat([]float64{1}, outputs)
	t.fillPool(256)
	for o := range outputs {
		least, most := math.Inf(1), math.Inf(-1)
		for _, s := range t.pool {
			least, most = min(least, s.targets[o]), max(most, s.targets[o])
		}
		if t.base[o] = least/2 + most/2; t.Spec.HasTolerance() {
			t.scale[o] = t.Spec.Tolerance(o).Limit()
		}
		t.spread = max(t.spread, (most-least)/2/t.scale[o])
	}
	t.pool = nil
	t.thrift = 1e-9
	if t.Spec.HasTolerance() {
		t.thrift = 1e-5 / max(t.spread, 1)
	}
	if t.MaxWeight > 0 {
		t.weightPrice = 0.02 * slices.Max(t.scale) / t.MaxWeight
		if !t.Spec.HasTolerance() {
			t.weightPrice *= t.spread / 30
		}
	}
	return t
}

// UsedInputs returns the inputs that vary and that the formula reads.
func UsedInputs(problem *formula.Problem) (used []int) {
	lo, hi := problem.Ranges()
	for _, id := range problem.Graph.Cone(problem.Outputs, nil) {
		if i := int(id); i < len(lo) && lo[i] < hi[i] {
			used = append(used, i)
		}
	}
	return used
}

// sampleAt evaluates the targets at scaled inputs, which it first pulls into the box.
func (t *task) sampleAt(inputs []float64) sample {
	point, targets := slices.Clone(t.centre), make([]float64, len(t.base))
	for k, i := range t.used {
		inputs[k] = min(max(inputs[k], -1), 1)
		point[i] += t.radius[i] * inputs[k]
	}
	t.formula.Eval(targets, point)
	for o, value := range targets {
		targets[o] = (value - t.base[o]) / t.scale[o]
	}
	t.budget.Used += 1500 + 100*float64(len(t.Spec.Problem.Graph.Nodes))
	return sample{inputs, targets}
}

// fillPool extends the pool with the corners and then Roberts' low-discrepancy sequence,
// stretched a little past the box so that some points land on its faces.
func (t *task) fillPool(size int) {
	d := len(t.used)
	root := 2.0
	for range 40 {
		root = math.Pow(1+root, 1/float64(d+1))
	}
	stretch := 1 + 0.03*float64(d)
	for p := len(t.pool); p < size; p++ {
		inputs := make([]float64, d)
		for k := range inputs {
			_, share := math.Modf(0.5 + float64(p)*math.Pow(root, -float64(k+1)))
			if inputs[k] = stretch * (2*share - 1); p < 1<<d {
				inputs[k] = float64(p>>k&1)*2 - 1
			}
		}
		t.pool = append(t.pool, t.sampleAt(inputs))
	}
}

// matrices lays samples out with a column for each, and a row of ones after the inputs.
func (t *task) matrices(samples []sample) (inputs, targets optimize.Matrix) {
	inputs, targets = kernel.NewMatrix[float64](len(t.used)+1, len(samples)), kernel.NewMatrix[float64](len(t.base), len(samples))
	layOut(inputs, targets, samples)
	return inputs, targets
}

func layOut(inputs, targets optimize.Matrix, samples []sample) {
	for p, s := range samples {
		for k, x := range s.inputs {
			inputs.Row(k)[p] = x
		}
		inputs.Row(inputs.Rows - 1)[p] = 1
		for o, y := range s.targets {
			targets.Row(o)[p] = y
		}
	}
}

// trained is a stack with its output layer.
type trained struct {
	layers stack
	output optimize.Matrix
	worst  float64 // the largest error found, with the estimated rounding
	cost   float64 // the root mean square error before levelling
}

// unscaled turns a first-layer neuron's row into one on the inputs as they are given.
func (t *task) unscaled(row []float64) []float64 {
	row = slices.Clone(row)
	for k, i := range t.used {
		row[k] /= t.radius[i]
		row[len(t.used)] -= row[k] * t.centre[i]
	}
	return row
}

// layers undoes the scaling.
func (t *task) layers(net trained) (layers []network.Layer) {
	for l, matrix := range append(slices.Clone(net.layers), net.output) {
		layer := network.Layer{Activation: activation.Activation(t.Activation)}
		for i := range matrix.Rows {
			row, scale, shift := matrix.Row(i), 1.0, 0.0
			if l == 0 {
				row = t.unscaled(row)
			}
			if l == len(net.layers) {
				layer.Activation, scale, shift = activation.Activation{}, t.scale[i], t.base[i]
			}
			neuron := network.Neuron{Bias: scale*row[len(row)-1] + shift}
			for j, w := range row[:len(row)-1] {
				if l == 0 {
					j = t.used[j]
				}
				neuron.Weights = append(neuron.Weights, network.Weight{From: j, Value: scale * w})
			}
			layer.Neurons = append(layer.Neurons, neuron)
		}
		layers = append(layers, layer)
	}
	return layers
}
