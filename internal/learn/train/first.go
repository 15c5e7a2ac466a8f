package train

import (
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// firstLayer applies a member's weights to the features of a batch.
//
// Each feature is scale·height·(r − mean). The direct ones are computed for each row, and meet their weights in a
// matrix product. An input's exact ramps are 1 up to some knot, then one is partial, and the rest are 0. Their
// weighted sum is thus an interpolation between two running sums of weights: two terms for a row, not one a ramp.
type firstLayer struct {
	*Trainer
	inputs matrix // the direct features' r
	// sums starts with the direct features' scaled weights. Then, for each input with exact ramps, comes a running sum
	// for each knot. On the way back, it holds Σ r·delta for each feature.
	sums     matrix
	bias     matrix
	products matrix
	ones     matrix

	// These have a term for each feature: from its weights to its row of sums, from its weights to the bias,
	// and from the bias's gradient to its row of sums.
	scaling, centring, uncentring []kernel.RowTerm
	forwardSums, backwardSums     []kernel.RowTerm
	interpolation                 []kernel.RowTerm

	ramped                  []rampedInput
	softWeights, softBiases []float32
	scaled, scratch         []float32
}

type rampedInput struct{ input, ramps, firstSum int }

func (t *Trainer) newFirstLayer() *firstLayer {
	width := t.plan.Width
	l := &firstLayer{
		Trainer: t, inputs: kernel.NewMatrix[float32](t.plan.Batch, t.direct), scratch: make([]float32, t.direct),
		bias: kernel.NewMatrix[float32](1, width), ones: row(slices.Repeat([]float32{1}, width)),
		scaled: make([]float32, len(t.axes)), products: kernel.NewMatrix[float32](len(t.features), width),
	}
	sum := uint32(0)
	for k, f := range t.features {
		if k < t.direct {
			weight, bias := f.argument()
			l.softWeights, l.softBiases = append(l.softWeights, float32(weight)), append(l.softBiases, float32(bias))
		} else {
			if f.lo == 0 {
				l.ramped = append(l.ramped, rampedInput{f.input, len(t.axes[f.input].knots) - 1, int(sum)})
				sum++
			}
			l.forwardSums = append(l.forwardSums, term(sum, sum-1, 1))
		}
		l.scaling = append(l.scaling, term(sum, uint32(k), 0))
		l.centring = append(l.centring, term(0, uint32(k), 0))
		l.uncentring = append(l.uncentring, term(sum, 0, float32(-f.mean)))
		sum++
	}
	l.sums = kernel.NewMatrix[float32](int(sum), width)
	l.backwardSums = slices.Clone(l.forwardSums)
	slices.Reverse(l.backwardSums)
	transpose(l.backwardSums)
	return l
}

func (l *firstLayer) directSums() matrix { return kernel.View(l.direct, l.plan.Width, l.sums.Data) }

// forward sets z to the part of the layer's sums that depends on the row, and returns the rest.
func (l *firstLayer) forward(z matrix, m *Member, batch []int) (bias matrix) {
	for k := range l.features {
		height := m.scales[k] * float32(l.features[k].height)
		l.scaling[k].Factor, l.centring[k].Factor = height, height*l.uncentring[k].Factor
	}
	clear(l.sums.Data)
	copy(l.bias.Data, m.biases[0])
	kernel.AddRows(l.sums, m.weights[0], l.scaling)
	kernel.AddRows(l.sums, l.sums, l.forwardSums)
	kernel.AddRows(l.bias, m.weights[0], l.centring)
	l.load(batch)
	kernel.Mul(z, l.inputs, l.directSums())
	kernel.AddRows(z, l.sums, l.interpolation)
	return l.bias
}

// load sets the batch's direct features, and its places among the knots.
func (l *firstLayer) load(batch []int) {
	d, terms := len(l.axes), l.interpolation[:0]
	for i, row := range batch {
		u, r := l.scaled, l.inputs.Data[i*l.direct:][:l.direct]
		for j, x := range l.data.X[row*d:][:d] {
			u[j] = float32(l.axes[j].scaled(x))
		}
		if l.unit.saturates {
			for k := range r {
				r[k] = l.softWeights[k]*u[l.features[k].input] + l.softBiases[k]
			}
			l.unit.apply(r, l.scratch)
			for k := range r {
				r[k] = (1 + r[k]) / 2
			}
		} else {
			copy(r, u)
		}
		for _, in := range l.ramped {
			position := l.positions[row*d+in.input]
			k := min(int(position), in.ramps-1)
			share := position - float32(k)
			sum := uint32(in.firstSum + k)
			terms = append(terms, term(uint32(i), sum, 1-share), term(uint32(i), sum+1, share))
		}
	}
	l.interpolation = terms
}

// backward adds the gradients of the weights and the scales to g, which has that of the bias.
func (l *firstLayer) backward(g, m *Member, delta matrix) {
	clear(l.sums.Data)
	kernel.MulAT(l.directSums(), l.inputs, delta)
	transpose(l.interpolation)
	kernel.AddRows(l.sums, delta, l.interpolation)
	kernel.AddRows(l.sums, l.sums, l.backwardSums)
	kernel.AddRows(l.sums, row(g.biases[0]), l.uncentring)

	transpose(l.scaling)
	kernel.AddRows(g.weights[0], l.sums, l.scaling)
	for k := range l.features {
		l.scaling[k].Factor = float32(l.features[k].height)
	}
	clear(l.products.Data)
	kernel.AddRows(l.products, l.sums, l.scaling)
	transpose(l.scaling)
	kernel.Scale(m.weights[0].Data, l.products.Data)
	kernel.MulBT(kernel.View(len(g.scales), 1, g.scales), l.products, l.ones)
}
