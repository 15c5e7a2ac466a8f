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
	for i := range w {
		slope := g[i] + s.Nudge
		m[i] += s.Gain1 * (slope - m[i])
		v[i] += s.Gain2 * (slope*slope - v[i])
		next := s.Shrink*w[i] - s.Rate*m[i]/(float32(math.Sqrt(float64(v[i])))+s.Epsilon)
		w[i] = mask[i] * min(max(next, -s.Limit), s.Limit)
	}
}
