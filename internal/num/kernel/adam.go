package kernel

import "math"

// AdamStep holds the constants of one step of Adam.
type AdamStep struct {
	Gain1, Gain2 float32 // 1 − β for each moment
	Shrink       float32 // the weight decay's factor
	Rate         float32 // with the correction for the moments' bias
	Epsilon      float32
	Limit        float32 // on each weight's size
	Nudge        float32 // added to each gradient, so that idle moments do not sink to slow subnormal numbers
}

// Adam updates the weights w and the moments m and v from the gradient g, and multiplies w by mask.
func Adam(w, g, m, v, mask []float32, s *AdamStep) {
	g, m, v, mask = g[:len(w)], m[:len(w)], v[:len(w)], mask[:len(w)]
	n := wholeRuns(w, g)
	active.adam(w[:n], g, m, v, mask, s.Gain1, s.Gain2, s.Shrink, s.Rate, s.Epsilon, s.Limit, s.Nudge)
	plainAdam(w[n:], g[n:], m[n:], v[n:], mask[n:], s.Gain1, s.Gain2, s.Shrink, s.Rate, s.Epsilon, s.Limit, s.Nudge)
}

// plainAdam rounds each product, so that it gives the same bits as the vector sets.
func plainAdam(w, g, m, v, mask []float32, gain1, gain2, shrink, rate, epsilon, limit, nudge float32) {
	for i := range w {
		slope := g[i] + nudge
		m[i] += float32(gain1 * (slope - m[i]))
		v[i] += float32(gain2 * (float32(slope*slope) - v[i]))
		next := float32(shrink*w[i]) - rate*m[i]/(float32(math.Sqrt(float64(v[i])))+epsilon)
		w[i] = mask[i] * min(max(next, -limit), limit)
	}
}
