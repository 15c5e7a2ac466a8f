package train

import "github.com/epsnet/epsnet/internal/kernel"

type matrix = kernel.Matrix[float32]

// pass computes a member's loss on a batch, and its gradient.
//
// An input's exact ramps are 1 up to some knot, then one is partial, and the rest are 0. Their weighted sum is
// thus an interpolation between two running sums of weights, and costs a row two vector operations, not one a ramp.
type pass struct {
	*Trainer
	member, gradient *Member

	inputs              matrix   // the direct features, as r in [−1, 1]
	effective           matrix   // the weights on those
	sums                matrix   // for each input with exact ramps, a row for each knot
	values, slopes      []matrix // of each dense layer
	delta, previous     matrix   // the loss's derivative by a layer's sums
	scores, scoreSlopes []float32
	shared, scratch     []float32

	softWeights, softBiases []float32
}

func (t *Trainer) newPass(m *Member) *pass {
	batch, width := t.plan.Batch, t.plan.Width
	dense := func() matrix { return kernel.NewMatrix[float32](batch, width) }
	p := &pass{
		Trainer: t, member: m, gradient: t.newMember(), delta: dense(), previous: dense(),
		inputs: kernel.NewMatrix[float32](batch, t.direct), effective: kernel.NewMatrix[float32](t.direct, width),
		sums:   kernel.NewMatrix[float32](len(t.features)-t.direct+len(t.axes), width),
		scores: make([]float32, batch), scoreSlopes: make([]float32, batch),
		shared: make([]float32, width), scratch: make([]float32, max(t.direct, batch)),
	}
	for range t.plan.Depth {
		p.values, p.slopes = append(p.values, dense()), append(p.slopes, dense())
	}
	for _, f := range t.features[:t.direct] {
		weight, bias := f.argument()
		p.softWeights, p.softBiases = append(p.softWeights, float32(weight)), append(p.softBiases, float32(bias))
	}
	return p
}

// forward sets the scores, in units of the standardised target.
func (p *pass) forward(batch []int) {
	m := p.member
	p.forwardDirect(batch)
	p.forwardRamps(batch)
	for l, z := range p.values {
		bias := p.shared
		if l > 0 {
			kernel.Mul(z, p.values[l-1], m.weights[l])
			bias = m.biases[l]
		}
		for i := range batch {
			p.unit.apply(z.Row(i), bias, p.slopes[l].Row(i))
		}
	}
	last := len(p.values) - 1
	for i := range batch {
		p.scores[i], p.scoreSlopes[i] = kernel.Dot(p.values[last].Row(i), m.output)+m.biases[last+1][0], 1
	}
	if centre, reach, ok := p.softClip(); ok {
		for i := range p.scores {
			p.scores[i] /= float32(reach)
		}
		clear(p.scratch)
		p.unit.apply(p.scores, p.scratch, p.scoreSlopes)
		for i, s := range p.scores {
			p.scores[i] = float32(centre) + float32(reach)*s
		}
	}
}

func (p *pass) forwardDirect(batch []int) {
	features := p.features[:p.direct]
	for i, row := range batch {
		u, r := p.scaled.Row(row), p.inputs.Row(i)
		if p.unit.saturates {
			for k := range features {
				r[k] = p.softWeights[k] * u[features[k].input]
			}
			p.unit.apply(r, p.softBiases, p.scratch)
		} else {
			for k := range r {
				r[k] = 2*u[k] - 1
			}
		}
	}
	// A feature is height·((1 + r)/2 − mean). Its factor goes into the weights, and its constant into the bias.
	copy(p.shared, p.member.biases[0])
	clear(p.effective.Data)
	for k, f := range features {
		height, w := p.member.scales[k]*float32(f.height), p.member.weights[0].Row(k)
		kernel.Axpy(height/2, w, p.effective.Row(k))
		kernel.Axpy(height*float32(0.5-f.mean), w, p.shared)
	}
	kernel.Mul(p.values[0], p.inputs, p.effective)
}

// eachRamped visits the inputs that have exact ramps, with the index of the first ramp and the first running sum.
func (p *pass) eachRamped(visit func(input, ramps, feature, sum int)) {
	feature := p.direct
	for input, a := range p.axes {
		if ramps := len(a.knots) - 1; ramps > 0 && !p.unit.saturates {
			visit(input, ramps, feature, feature-p.direct+input)
			feature += ramps
		}
	}
}

// locate splits a row's position on an input into a ramp and the share of it.
func (p *pass) locate(row, input, ramps int) (int, float32) {
	position := p.positions.Data[row*p.positions.Stride+input]
	k := min(int(position), ramps-1)
	return k, position - float32(k)
}

func (p *pass) forwardRamps(batch []int) {
	p.eachRamped(func(input, ramps, feature, sum int) {
		clear(p.sums.Row(sum))
		for k := range ramps {
			f, w := &p.features[feature+k], p.member.weights[0].Row(feature+k)
			height := p.member.scales[feature+k] * float32(f.height)
			copy(p.sums.Row(sum+k+1), p.sums.Row(sum+k))
			kernel.Axpy(height, w, p.sums.Row(sum+k+1))
			kernel.Axpy(-height*float32(f.mean), w, p.shared)
		}
		for i, row := range batch {
			k, share := p.locate(row, input, ramps)
			kernel.Axpy(1-share, p.sums.Row(sum+k), p.values[0].Row(i))
			kernel.Axpy(share, p.sums.Row(sum+k+1), p.values[0].Row(i))
		}
	})
}

// lossSlope is the derivative of half the squared error, or of the hinge loss.
// The hinge takes the score before its clip, which has no slope where a row is badly wrong.
func (p *pass) lossSlope(score float32, row int) float32 {
	switch y := float32(p.standardise(p.data.Y[row])); {
	case !p.data.Classify:
		return score - y
	case y*score < 1:
		return -y
	}
	return 0
}

// backward sets the gradient of the mean loss, after forward.
func (p *pass) backward(batch []int) {
	m, g, last := p.member, p.gradient, len(p.values)-1
	clear(g.all)
	clear(p.delta.Data)
	for i, row := range batch {
		slope := p.lossSlope(p.scores[i], row) * p.scoreSlopes[i] / float32(len(batch))
		g.biases[last+1][0] += slope
		kernel.Axpy(slope, p.values[last].Row(i), g.output)
		kernel.Axpy(slope, m.output, p.delta.Row(i))
	}
	for l := last; l >= 0; l-- {
		delta := p.delta.Data[:len(p.slopes[l].Data)]
		for i, slope := range p.slopes[l].Data {
			delta[i] *= slope
		}
		for i := range batch {
			kernel.Axpy(1, p.delta.Row(i), g.biases[l])
		}
		if l > 0 {
			kernel.MulAT(g.weights[l], p.values[l-1], p.delta)
			kernel.MulBT(p.previous, p.delta, m.weights[l])
			p.delta, p.previous = p.previous, p.delta
		}
	}
	kernel.MulAT(p.effective, p.inputs, p.delta)
	for k, f := range p.features[:p.direct] {
		p.featureGradient(k, p.effective.Row(k), 0.5, float32(1-2*f.mean))
	}
	p.backwardRamps(batch)
}

func (p *pass) backwardRamps(batch []int) {
	clear(p.sums.Data)
	p.eachRamped(func(input, ramps, feature, sum int) {
		for i, row := range batch {
			k, share := p.locate(row, input, ramps)
			kernel.Axpy(1-share, p.delta.Row(i), p.sums.Row(sum+k))
			kernel.Axpy(share, p.delta.Row(i), p.sums.Row(sum+k+1))
		}
		for k := ramps - 1; k >= 0; k-- {
			kernel.Axpy(1, p.sums.Row(sum+k+1), p.sums.Row(sum+k))
			p.featureGradient(feature+k, p.sums.Row(sum+k+1), 1, float32(-p.features[feature+k].mean))
		}
	})
}

// featureGradient finishes a feature that is height·factor·(r + constant), given Σ r·delta, which it overwrites.
func (p *pass) featureGradient(k int, sum []float32, factor, constant float32) {
	kernel.Axpy(constant, p.gradient.biases[0], sum)
	height := factor * float32(p.features[k].height)
	p.gradient.scales[k] = height * kernel.Dot(sum, p.member.weights[0].Row(k))
	kernel.Axpy(height*p.member.scales[k], sum, p.gradient.weights[0].Row(k))
}
