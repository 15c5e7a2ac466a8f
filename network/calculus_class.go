package network

// Class is Ohn and Kim's Θ(L, N, S, B): the networks that exceed none of four measures.
type Class struct {
	Depth     int
	Width     int
	Nonzeros  int
	Magnitude float64
}

// Contains reports whether the network lies in the class.
func (c Class) Contains(n *Network) bool {
	s := n.Size()
	return s.Depth <= c.Depth && s.Width <= c.Width && s.Nonzeros <= c.Nonzeros && s.Magnitude <= c.Magnitude
}

// Widths returns the number of inputs, of neurons in each hidden layer, and of outputs.
// A text that counts affine maps as the depth has one less than its length; one that counts all neurons has its sum.
func (n *Network) Widths() []int {
	widths := []int{n.inputs}
	for _, layer := range n.layers {
		widths = append(widths, len(layer.Neurons))
	}
	return widths
}

// Edge joins a neuron or an input to a neuron of the next layer.
type Edge struct{ From, To int }

// Support returns, for each affine map, the edges whose weight is not zero, ordered by To and then by From.
func (n *Network) Support() [][]Edge {
	support := make([][]Edge, len(n.layers))
	for l, layer := range n.layers {
		for to, neuron := range layer.Neurons {
			for _, w := range neuron.Weights {
				support[l] = append(support[l], Edge{w.From, to})
			}
		}
	}
	return support
}
