package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// The optimiser's constants, all empirical.
const (
	weightLimit      = 100        // bounds the class's magnitude; training seldom comes near it
	peakRate, warmUp = 0.01, 0.05 // the rate peaks after this share of the steps, once Adam's moments have settled
	beta1, beta2     = 0.9, 0.99  // Adam's; the second is short, since so is the training
	scaleDecay       = 0.05       // of the features' scales

	pruneStages        = 20
	pruneFrom, pruneTo = 0.2, 0.7 // shares of the steps: after the weights show their use, and with time to recover

	clipMargin = 0.1 // a regression's output may pass the target's range by this share of it
)

// Trainer holds a sample in the form that a plan's members are trained on. It is safe to use from many goroutines.
type Trainer struct {
	plan Plan
	data Data
	unit *lookup

	axes     []axis
	features []feature // the inputs themselves, then the ramps of each
	direct   int       // this many are computed for each row; the others are exact ramps, read from running sums

	positions []float32 // each value's place among its input's knots; nil unless the ramps are exact

	mean, deviation float64 // of the target
	lo, hi          float64 // its standardised range
}

// New prepares a sample of finite numbers, whose target is not constant.
func New(data Data, plan Plan) *Trainer {
	n, d := len(data.Y), data.Inputs()
	t := &Trainer{plan: plan, data: data, unit: newLookup(shapeOf(plan.Activation)), deviation: 1, lo: -1, hi: 1}
	t.features = make([]feature, d)
	if !t.unit.saturates {
		t.positions = make([]float32, n*d)
	}
	values := make([]float64, n)
	for j := range d {
		for i := range values {
			values[i] = data.X[i*d+j]
		}
		a, line, ramps := describe(j, values, plan, t.unit.shape)
		t.axes = append(t.axes, a)
		t.features = append(t.features, ramps...)
		t.features[j] = line
		if a.knots != nil && t.positions != nil {
			for i := j; i < n*d; i += d {
				t.positions[i] = a.position(a.scaled(data.X[i]))
			}
		}
	}
	t.direct = d
	if t.unit.saturates {
		t.direct = len(t.features)
	}
	if data.Loss == Squared {
		t.mean, t.deviation = stat.PopMeanStdDev(data.Y, nil)
		t.lo, t.hi = t.standardise(slices.Min(data.Y)), t.standardise(slices.Max(data.Y))
	}
	return t
}

func (t *Trainer) standardise(y float64) float64 { return (y - t.mean) / t.deviation }

// softClip reports whether each member ends in a saturating neuron, and gives its centre and reach.
// The reach is twice the target's, as in Theorem 2, so that the neuron is far from flat on the data.
func (t *Trainer) softClip() (centre, reach float64, ok bool) {
	return (t.lo + t.hi) / 2, t.hi - t.lo, t.unit.saturates && t.data.Loss == Squared
}

// ProgressSteps is the number of steps between two calls of Train's tick.
const ProgressSteps = 100

// Train fits one member to some rows, by AdamW with gradual pruning. The result depends only on the arguments.
func (t *Trainer) Train(ctx context.Context, rows []int, seed uint64, tick func()) (*Member, error) {
	random := rand.New(rand.NewPCG(seed, 0x7ea1))
	member := t.newMember()
	t.initialise(member, random)
	pass, optimiser := t.newPass(member), newOptimiser(member)
	order, next := slices.Clone(rows), len(rows)
	stage := 0 // of pruning
	batch := make([]int, t.plan.Batch)
	for step := 1; step <= t.plan.Steps; step++ {
		for i := range batch {
			if next == len(order) {
				random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
				next = 0
			}
			batch[i] = order[next]
			next++
		}
		pass.forward(batch)
		pass.backward(batch)
		done := float64(step) / float64(t.plan.Steps)
		optimiser.step(pass.gradient, step, peakRate*min(done/warmUp, (1-done)/(1-warmUp)), t.plan.Decay)
		if due := min(int((done-pruneFrom)/(pruneTo-pruneFrom)*pruneStages), pruneStages); due > stage {
			stage = due
			excess := float64(len(member.prunable) - t.plan.Sparsity)
			optimiser.prune(t.plan.Sparsity + int(excess*math.Pow(1-float64(stage)/pruneStages, 3)))
		}
		if step%ProgressSteps == 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			tick()
		}
	}
	return member, nil
}

// Member holds one member's parameters, or their gradient, as views of one array.
type Member struct {
	all      []float32
	prunable []float32                // the dense layers' weights
	weights  []kernel.Matrix[float32] // a row for each source
	output   kernel.Matrix[float32]   // a row for each score
	biases   [][]float32              // the dense layers', then the output's
	scales   []float32                // a factor on each feature, by which training can mute it as a whole
}

func (t *Trainer) newMember() *Member {
	depth, width, features, outputs := t.plan.Depth, t.plan.Width, len(t.features), t.plan.Outputs()
	weights := (features + (depth-1)*width) * width
	m := &Member{all: make([]float32, weights+outputs*width+depth*width+outputs+features)}
	rest := m.all
	take := func(n int) (part []float32) {
		part, rest = rest[:n], rest[n:]
		return part
	}
	for sources := features; len(m.weights) < depth; sources = width {
		m.weights = append(m.weights, kernel.View(sources, width, take(sources*width)))
	}
	m.prunable, m.output = m.all[:weights], kernel.View(outputs, width, take(outputs*width))
	for range depth {
		m.biases = append(m.biases, take(width))
	}
	m.biases = append(m.biases, take(outputs))
	m.scales = rest
	return m
}

func (t *Trainer) initialise(m *Member, random *rand.Rand) {
	// The deviations keep each layer's sums near 1. The ramps and the output start small, so that a member begins smooth and
	// near the mean. The first biases are spread, so that the neurons bend in different places.
	const rampDeviation, outputDeviation, biasDeviation = 0.01, 0.3, 0.5
	fill := func(values []float32, deviation float64) {
		for i := range values {
			values[i] = float32(deviation * random.NormFloat64())
		}
	}
	d, width := len(t.axes), t.plan.Width
	fill(m.weights[0].Data[:d*width], 1/math.Sqrt(float64(d)))
	fill(m.weights[0].Data[d*width:], rampDeviation)
	for _, w := range m.weights[1:] {
		fill(w.Data, 1/math.Sqrt(float64(width)))
	}
	fill(m.output.Data, outputDeviation/math.Sqrt(float64(width)))
	fill(m.biases[0], biasDeviation)
	if centre, reach, ok := t.softClip(); ok {
		m.biases[t.plan.Depth][0] = float32(reach * math.Atanh(-centre/reach))
	}
	for i := range m.scales {
		m.scales[i] = 1
	}
}
