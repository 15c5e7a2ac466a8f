package witness

import "slices"

// Clone returns a copy whose outputs and comparisons may be changed, and whose lists may grow. It returns nil for nil.
func (w *Witness) Clone() *Witness {
	if w == nil {
		return nil
	}
	copied := *w
	copied.Terms, copied.Groups, copied.Steps = slices.Clone(w.Terms), slices.Clone(w.Groups), slices.Clone(w.Steps)
	copied.Outputs, copied.Comparisons = slices.Clone(w.Outputs), slices.Clone(w.Comparisons)
	for o, form := range w.Outputs {
		copied.Outputs[o].Weights = slices.Clone(form.Weights)
	}
	return &copied
}

// Scaled returns the witness of a network in which neuron i of layer l has been multiplied by scales[l][i], and its
// readers' weights divided by that. Every wire keeps its value. It reports false if a group does not fit the scales.
func (w *Witness) Scaled(scales [][]float64) (*Witness, bool) {
	copied := w.Clone()
	copied.Groups = nil
	var widths []int
	for _, layer := range scales {
		widths = append(widths, len(layer))
	}
	for _, g := range w.Groups {
		if !g.Fits(widths) {
			return nil, false
		}
		g.Slopes, g.Biases, g.Wires = slices.Clone(g.Slopes), slices.Clone(g.Biases), slices.Clone(g.Wires)
		for j := range g.Wires {
			g.Wires[j].Weights = slices.Clone(g.Wires[j].Weights)
		}
		for k, scale := range scales[g.Layer][g.First:][:len(g.Slopes)] {
			g.Slopes[k], g.Biases[k] = g.Slopes[k]*scale, g.Biases[k]*scale
			for _, wire := range g.Wires {
				wire.Weights[k] /= scale
			}
		}
		copied.Groups = append(copied.Groups, g)
	}
	return copied, true
}

// Fits reports whether a group lies within one of the layers, whose widths are given, and has its numbers for each neuron.
func (g Group) Fits(widths []int) bool {
	neurons := len(g.Slopes)
	if g.Layer < 0 || g.Layer >= len(widths) || g.First < 0 || g.First > widths[g.Layer]-neurons {
		return false
	}
	return len(g.Biases) == neurons && !slices.ContainsFunc(g.Wires, func(w Wire) bool { return len(w.Weights) != neurons })
}
