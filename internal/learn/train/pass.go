package train

import (
	"slices"

	"github.com/epsnet/epsnet/internal/learn/calibrate"
	"github.com/epsnet/epsnet/internal/num/kernel"
)

type matrix = kernel.Matrix[float32]

// pass computes a member's scores on a batch, and the gradient of its loss.
type pass struct {
	*Trainer
	member, gradient *Member
	first            *firstLayer

	values, slopes  []matrix  // of each dense layer
	delta, previous matrix    // the loss's derivative by a layer's sums
	scores          matrix    // a row for each of the batch's
	scoreSlopes     []float32 // of the soft clip
	lossSlopes      []float32 // by one row's scores

	spread, collect []kernel.RowTerm // add one row to each of the batch's, and the reverse
	byScore         []kernel.RowTerm
}

func (t *Trainer) newPass(m *Member) *pass {
	batch, outputs := t.plan.Batch, t.plan.Outputs()
	dense := func() matrix { return kernel.NewMatrix[float32](batch, t.plan.Width) }
	p := &pass{
		Trainer: t, member: m, gradient: t.newMember(), first: t.newFirstLayer(), delta: dense(), previous: dense(),
		scores: kernel.NewMatrix[float32](batch, outputs), scoreSlopes: slices.Repeat([]float32{1}, batch),
		lossSlopes: make([]float32, outputs), byScore: make([]kernel.RowTerm, batch*outputs),
	}
	for range t.plan.Depth {
		p.values, p.slopes = append(p.values, dense()), append(p.slopes, dense())
	}
	for i := range uint32(batch) {
		p.spread, p.collect = append(p.spread, term(i, 0, 1)), append(p.collect, term(0, i, 1))
	}
	return p
}

func term(to, from uint32, factor float32) kernel.RowTerm {
	return kernel.RowTerm{To: to, From: from, Factor: factor}
}

func row(values []float32) matrix { return kernel.View(1, len(values), values) }

// forward sets the scores, in units of the standardised target.
func (p *pass) forward(batch []int) {
	m, last := p.member, len(p.values)-1
	for l, z := range p.values {
		if l == 0 {
			kernel.AddRows(z, p.first.forward(z, m, batch), p.spread)
		} else {
			kernel.Mul(z, p.values[l-1], m.weights[l])
			kernel.AddRows(z, row(m.biases[l]), p.spread)
		}
		p.unit.apply(z.Data, p.slopes[l].Data)
	}
	kernel.MulBT(p.scores, p.values[last], m.output)
	scores := p.scores.Data
	for i := range scores {
		scores[i] += m.biases[last+1][i%m.output.Rows]
	}
	if centre, reach, ok := p.softClip(); ok {
		for i := range scores {
			scores[i] /= float32(reach)
		}
		p.unit.apply(scores, p.scoreSlopes)
		for i, s := range scores {
			scores[i] = float32(centre) + float32(reach)*s
		}
	}
}

// setLossSlopes differentiates a row's loss by its scores. The squared error is halved.
// The hinge takes the score before its clip, which has no slope where a row is badly wrong.
func (p *pass) setLossSlopes(scores []float32, row int) {
	y := float32(p.standardise(p.data.Y[row]))
	switch {
	case p.data.Loss == Squared:
		p.lossSlopes[0] = scores[0] - y
	case p.data.Loss == Logistic:
		copy(p.lossSlopes, scores)
		calibrate.Softmax(p.lossSlopes)
		p.lossSlopes[int(y)]--
		for k, slope := range p.lossSlopes {
			p.lossSlopes[k] = flush(float64(slope))
		}
	case y*scores[0] < 1:
		p.lossSlopes[0] = -y
	default:
		p.lossSlopes[0] = 0
	}
}

// backward sets the gradient of the mean loss, after forward.
func (p *pass) backward(batch []int) {
	m, g, last := p.member, p.gradient, len(p.values)-1
	clear(g.all)
	for i, row := range batch {
		p.setLossSlopes(p.scores.Row(i), row)
		for k, slope := range p.lossSlopes {
			slope = slope * p.scoreSlopes[i] / float32(len(batch))
			g.biases[last+1][k] += slope
			p.byScore[i*len(p.lossSlopes)+k] = term(uint32(k), uint32(i), slope)
		}
	}
	kernel.AddRows(g.output, p.values[last], p.byScore)
	transpose(p.byScore)
	clear(p.delta.Data)
	kernel.AddRows(p.delta, m.output, p.byScore)
	for l := last; l >= 0; l-- {
		kernel.Scale(p.slopes[l].Data, p.delta.Data)
		kernel.AddRows(row(g.biases[l]), p.delta, p.collect)
		if l > 0 {
			kernel.MulAT(g.weights[l], p.values[l-1], p.delta)
			kernel.MulBT(p.previous, p.delta, m.weights[l])
			p.delta, p.previous = p.previous, p.delta
		}
	}
	p.first.backward(g, m, p.delta)
}

func transpose(terms []kernel.RowTerm) {
	for i := range terms {
		t := &terms[i]
		t.To, t.From = t.From, t.To
	}
}
