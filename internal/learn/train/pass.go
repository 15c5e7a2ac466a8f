package train

import (
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

type matrix = kernel.Matrix[float32]

// pass computes a member's scores on a batch, and the gradient of its loss.
type pass struct {
	*Trainer
	member, gradient *Member
	first            *firstLayer

	values, slopes  []matrix // of each dense layer
	delta, previous matrix   // the loss's derivative by a layer's sums
	scores          []float32
	scoreSlopes     []float32

	spread, collect []kernel.RowTerm // add one row to each of the batch's, and the reverse
	byScore         []kernel.RowTerm
}

func (t *Trainer) newPass(m *Member) *pass {
	batch := t.plan.Batch
	dense := func() matrix { return kernel.NewMatrix[float32](batch, t.plan.Width) }
	p := &pass{
		Trainer: t, member: m, gradient: t.newMember(), first: t.newFirstLayer(), delta: dense(), previous: dense(),
		scores: make([]float32, batch), scoreSlopes: slices.Repeat([]float32{1}, batch), byScore: make([]kernel.RowTerm, batch),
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
	kernel.MulBT(kernel.View(len(batch), 1, p.scores), p.values[last], row(m.output))
	for i := range p.scores {
		p.scores[i] += m.biases[last+1][0]
	}
	if centre, reach, ok := p.softClip(); ok {
		for i := range p.scores {
			p.scores[i] /= float32(reach)
		}
		p.unit.apply(p.scores, p.scoreSlopes)
		for i, s := range p.scores {
			p.scores[i] = float32(centre) + float32(reach)*s
		}
	}
}

// lossSlope is the derivative of half the squared error, or of the hinge loss.
// The hinge takes the score before its clip, which has no slope where a row is badly wrong.
func (p *pass) lossSlope(score float32, row int) float32 {
	y := float32(p.standardise(p.data.Y[row]))
	switch {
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
	for i, row := range batch {
		slope := p.lossSlope(p.scores[i], row) * p.scoreSlopes[i] / float32(len(batch))
		g.biases[last+1][0] += slope
		p.byScore[i] = term(0, uint32(i), slope)
	}
	kernel.AddRows(row(g.output), p.values[last], p.byScore)
	transpose(p.byScore)
	clear(p.delta.Data)
	kernel.AddRows(p.delta, row(m.output), p.byScore)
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
