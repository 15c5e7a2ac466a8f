package fit

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/optimize"
	"github.com/epsnet/epsnet/network"
)

// task is a setting, with what one goroutine needs to train in it.
type task struct {
	setting
	workspace
}

// setting is a Request in scaled terms: the inputs that matter run from −1 to 1, and an error of 1 meets each tolerance.
type setting struct {
	Request
	problem *formula.Problem

	used           []int     // the inputs that vary and that the formula reads
	centre, radius []float64 // of every input
	inputSizes     []float64 // each used input's largest size before it is centred, in radii; then 1
	base, scale    []float64 // output o is base[o] + scale[o]·target
	spread         float64   // half the widest range of a target

	piecewiseLinear bool
	sparse          bool // weights that are 0 stay so

	neuronKind
}

// workspace is what training changes.
type workspace struct {
	budget    *optimize.Budget
	random    *rand.Rand
	formula   *formula.Evaluator
	projector *enclose.Projector
	point     []float64 // scratch for evaluate
	pass

	even    []sample      // evenly spread, and so is each prefix
	batches []trainingSet // the same, laid out
	hard    []sample      // where fits have been at their worst

	copies []*task // for sideBySide
}

type sample struct{ inputs, targets []float64 }

func (s sample) clone() sample {
	both := slices.Concat(s.inputs, s.targets)
	return sample{both[:len(s.inputs)], both[len(s.inputs):]}
}

func newTask(ctx context.Context, request Request) *task {
	// With no tolerance to scale them by, the regularisation is slight, and the error is taken to be this fraction of the spread.
	const slightRegularisation, spreadPerError = 1e-9, 30
	problem := request.Spec.Problem
	t := &task{setting: setting{
		Request: request, problem: problem, used: UsedInputs(problem),
		piecewiseLinear: request.Activation.Hinges() != nil,
		neuronKind:      kindOf(request.Activation, request.Precision),
	}}
	t.workspace = t.newWorkspace()
	t.budget.Context, t.budget.Limit = ctx, request.Work
	t.random = rand.New(rand.NewPCG(request.Seed, 2))
	lo, hi := enclose.Sides(problem)
	for i := range lo {
		t.centre = append(t.centre, lo[i]/2+hi[i]/2)
		t.radius = append(t.radius, hi[i]/2-lo[i]/2)
	}
	for _, i := range t.used {
		t.inputSizes = append(t.inputSizes, 1+2*math.Abs(t.centre[i])/t.radius[i])
	}
	t.inputSizes = append(t.inputSizes, 1)
	t.scaleOutputs()

	if t.MaxWeight > 0 {
		t.weightPenalty = weightPenaltyShare * slices.Max(t.scale) / t.MaxWeight
	}
	if t.Spec.HasTolerance() {
		t.regularisation = regularisationShare / max(t.spread, 1)
	} else {
		t.regularisation = slightRegularisation
		t.weightPenalty *= t.spread / spreadPerError
	}
	return t
}

// probePoints is enough samples to show the range of a formula or of a neuron.
const probePoints = 256

// scaleOutputs sets base, scale and spread, from samples that are taken with no scaling and then dropped.
func (t *task) scaleOutputs() {
	outputs := len(t.problem.Outputs)
	t.base, t.scale = make([]float64, outputs), ones(outputs)
	values := t.trainingSetOf(t.evenSamples(probePoints)).targets
	t.even = nil
	for o := range outputs {
		least, most := slices.Min(values.Row(o)), slices.Max(values.Row(o))
		t.base[o] = least/2 + most/2
		if t.Spec.HasTolerance() {
			t.scale[o] = t.Spec.Limits()[o]
		}
		t.spread = max(t.spread, (most-least)/2/t.scale[o])
	}
}

// UsedInputs returns the inputs that vary and that the formula or a condition reads. A constant formula uses none.
func UsedInputs(problem *formula.Problem) (used []int) {
	if !slices.ContainsFunc(problem.Outputs, func(id formula.ID) bool { return !problem.Graph.IsConstant(id) }) {
		return nil
	}
	lo, hi := enclose.Sides(problem)
	for _, id := range problem.Terms() {
		if i := int(id); i < len(lo) && lo[i] < hi[i] {
			used = append(used, i)
		}
	}
	return used
}

// sampleAt returns the sample at scaled inputs, which it first pulls into the domain.
func (t *task) sampleAt(inputs []float64) sample {
	s := sample{inputs, make([]float64, len(t.base))}
	t.evaluate(s)
	return s
}

// evaluate pulls a sample's inputs into the domain, and sets its targets.
func (t *task) evaluate(s sample) {
	const callWork, nodeWork = 500, 100
	t.place(s.inputs, t.projector.Pull)
	t.formula.Eval(s.targets, t.point)
	for o, value := range s.targets {
		s.targets[o] = (value - t.base[o]) / t.scale[o]
	}
	t.budget.Used += callWork + nodeWork*float64(len(t.problem.Graph.Nodes))
}

// place sets point to the one that some scaled inputs stand for. It pulls both into the box, and has move take them into the domain.
func (t *task) place(inputs []float64, move func(point []float64) bool) {
	t.point = append(t.point[:0], t.centre...)
	for k, i := range t.used {
		inputs[k] = clamp(inputs[k], -1, 1)
		t.point[i] += t.radius[i] * inputs[k]
	}
	if t.projector.Holds(t.point) {
		return
	}
	const moveEvaluations, nodeWork = 50, 20
	t.budget.Used += moveEvaluations * nodeWork * float64(len(t.problem.Graph.Nodes))
	move(t.point)
	for k, i := range t.used {
		inputs[k] = (t.point[i] - t.centre[i]) / t.radius[i]
	}
}

// evenBatches returns at least n even samples, laid out in batches.
func (t *task) evenBatches(n int) []trainingSet {
	count := (n + batchPoints - 1) / batchPoints
	for k := len(t.batches); k < count; k++ {
		t.batches = append(t.batches, t.trainingSetOf(t.evenSamples((k + 1) * batchPoints)[k*batchPoints:]))
	}
	return t.batches[:count]
}

// evenSamples returns the first n of an endless list: the corners, and then Roberts' low-discrepancy sequence.
// That steps along axis k by φ⁻ᵏ, modulo 1, where φᵈ⁺¹ = φ + 1. It is stretched so that some points land on the faces.
func (t *task) evenSamples(n int) []sample {
	const iterations, stretchPerInput = 40, 0.03
	if n <= len(t.even) {
		return t.even[:n]
	}
	d := len(t.used)
	phi := 2.0
	for range iterations {
		phi = math.Pow(1+phi, 1/float64(d+1))
	}
	stretch := 1 + stretchPerInput*float64(d)
	strides := make([]float64, d)
	for k := range strides {
		strides[k] = math.Pow(phi, -float64(k+1))
	}
	for p := len(t.even); p < n; p++ {
		inputs := make([]float64, d)
		for k := range inputs {
			_, share := math.Modf(0.5 + float64(p)*strides[k])
			inputs[k] = stretch * (2*share - 1)
			if p < 1<<d {
				inputs[k] = float64(p>>k&1)*2 - 1
			}
		}
		if p >= 1<<d {
			t.place(inputs, func(point []float64) bool { return t.projector.Scatter(point, p) })
		}
		t.even = append(t.even, t.sampleAt(inputs))
	}
	return t.even[:n]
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

// export returns a network's layers with the scaling undone.
func (t *task) export(net trained) (layers []network.Layer) {
	for l, weights := range append(slices.Clone(net.hidden), net.output) {
		layer := network.Layer{Activation: activation.Activation(t.Activation)}
		for i := range weights.Rows {
			row := weights.Row(i)
			scale, shift := 1.0, 0.0
			if l == 0 {
				row = t.unscaled(row)
			}
			if l == len(net.hidden) {
				layer.Activation = activation.Activation{}
				scale, shift = t.scale[i], t.base[i]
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
