package formula

// Problem is a formula on a box.
type Problem struct {
	Text    string // the formula, as given
	BoxText string // the box, as given

	Graph       *Graph
	Outputs     []ID
	OutputNames []string
	Box         []Side // node i of the graph is the input on Box[i]
}

// Side is one input's range. Its ends are constant terms of the graph, with Lo ≤ Hi.
type Side struct {
	Name   string
	Lo, Hi ID
}

// InputNames returns the inputs' names, in box order.
func (p *Problem) InputNames() []string {
	names := make([]string, len(p.Box))
	for i, side := range p.Box {
		names[i] = side.Name
	}
	return names
}
