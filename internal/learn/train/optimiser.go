package train

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// optimiser is AdamW on a member, with a mask that holds pruned weights at zero.
type optimiser struct {
	member              *Member
	first, second, mask []float32
}

func newOptimiser(m *Member) *optimiser {
	n := len(m.all)
	return &optimiser{m, make([]float32, n), make([]float32, n), slices.Repeat([]float32{1}, n)}
}

// step takes step number count, from 1. Biases do not decay.
func (o *optimiser) step(gradient *Member, count int, rate, decay float64) {
	m := o.member
	correction := math.Sqrt(1-math.Pow(beta2, float64(count))) / (1 - math.Pow(beta1, float64(count)))
	s := kernel.AdamStep{Gain1: 1 - beta1, Gain2: 1 - beta2, Rate: float32(rate * correction),
		Epsilon: 1e-8, Limit: weightLimit, Nudge: 1e-15}
	update := func(from, to int, decay float64) {
		s.Shrink = float32(1 - rate*decay)
		kernel.Adam(m.all[from:to], gradient.all[from:to], o.first[from:to], o.second[from:to], o.mask[from:to], &s)
	}
	biases, scales := len(m.prunable)+len(m.output.Data), len(m.all)-len(m.scales)
	update(0, biases, decay)
	update(biases, scales, 0)
	update(scales, len(m.all), scaleDecay)
	for i, scale := range m.scales {
		m.scales[i] = max(scale, 0)
	}
}

// prune keeps at most keep weights: those whose removal would cost most, by their size times their usual gradient.
func (o *optimiser) prune(keep int) {
	weights := o.member.prunable
	if keep >= len(weights) {
		return
	}
	saliency := func(i int) float64 { return float64(weights[i]) * float64(weights[i]) * float64(o.second[i]) }
	var live []float64
	for i, w := range weights {
		if w != 0 {
			live = append(live, saliency(i))
		}
	}
	threshold := 0.0
	if len(live) > keep {
		slices.Sort(live)
		threshold = live[len(live)-keep-1]
	}
	for i := range weights {
		if saliency(i) <= threshold {
			weights[i], o.mask[i] = 0, 0
		}
	}
}
