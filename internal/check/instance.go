package check

import (
	"errors"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// instance is a subject whose shapes agree. It never changes, so goroutines share it.
type instance struct {
	problem         *formula.Problem
	net             *network.Network
	layers          []layer
	integers        *integers // nil for a network of floats
	size            network.Size
	inputs, outputs int
	terms           []formula.ID // all that the outputs and the conditions read
	weighted        []weighted   // set once, from the goal
	ranged          []int        // likewise: the outputs that have a range

	outer   []interval.Interval // contains the box
	around  []interval.Interval // contains the domain, and lies in outer
	inner   []interval.Interval // the floats that may stand for a point of the box
	noFloat []bool              // the side is not known to hold a float, so inner is outer
}

type layer struct {
	neurons    []network.Neuron
	activation sigma.Func
	skips      int
	slack      model.Slack
}

// activationOf returns that of neuron i. The last neurons may skip the layer's.
func (l *layer) activationOf(i int) sigma.Func {
	if i >= len(l.neurons)-l.skips {
		return sigma.Func{}
	}
	return l.activation
}

// maxSlack is far above any folding error, and keeps a true weight's sign and its overflow margin.
const maxSlack = 0.25

func newInstance(s Subject) (*instance, error) {
	if s.Problem == nil || s.Network == nil || s.Network.Inputs() == 0 {
		return nil, errors.New("a check needs a formula, a box and a network")
	}
	in := &instance{problem: s.Problem, net: s.Network, size: s.Network.Size(), inputs: s.Network.Inputs(), outputs: s.Network.Outputs()}
	layers, integer := s.Network.Layers(), quant.Of(s.Network.Quantisation())
	switch {
	case len(s.Slack) != 0 && integer != nil:
		return nil, errors.New("an integer network cannot have slack")
	case len(s.Problem.Box) != in.inputs:
		return nil, fmt.Errorf("the box has %d ranges and the network has %d inputs: "+
			"give one range for each input, in the network's order", len(s.Problem.Box), in.inputs)
	case len(s.Problem.Outputs) != in.outputs:
		return nil, fmt.Errorf("the formula has %d outputs and the network has %d: "+
			"give one formula for each, with ; between them", len(s.Problem.Outputs), in.outputs)
	case len(s.Slack) != 0 && len(s.Slack) != len(layers):
		return nil, fmt.Errorf("there is slack for %d layers and the network has %d: import the network again", len(s.Slack), len(layers))
	}
	for _, l := range layers {
		in.layers = append(in.layers, layer{neurons: l.Neurons, activation: sigma.Func(l.Activation), skips: l.Skips})
	}
	for l, slack := range s.Slack {
		if !(slack.Relative >= 0 && slack.Relative <= maxSlack) || slack.Roundings < 0 {
			return nil, fmt.Errorf("the slack of layer %d is out of range: import the network again", l+1)
		}
		in.layers[l].slack = slack
	}
	if integer != nil {
		in.takeIntegers(integer)
	}
	in.terms = s.Problem.Terms()
	if _, err := enclose.NewProgram(s.Problem.Graph, s.Problem.Outputs, in.problem.InputIDs()); err != nil {
		return nil, err
	}
	in.outer, in.inner = enclose.Box(s.Problem)
	in.around = enclose.DomainBox(s.Problem)
	in.noFloat = make([]bool, in.inputs)
	for i, side := range in.inner {
		if !in.outer[i].IsFinite() || !(side.Lo <= side.Hi) {
			in.noFloat[i] = true
			in.inner[i] = in.outer[i]
		}
	}
	return in, nil
}

// program returns the formula's program, for one goroutine.
func (in *instance) program() *enclose.Program {
	p, _ := enclose.NewProgram(in.problem.Graph, in.problem.Outputs, in.problem.InputIDs()) // newInstance saw it succeed
	return p
}

// region returns that of the problem's conditions, for one goroutine.
func (in *instance) region() *enclose.Region { return enclose.NewRegion(in.problem, in.problem.Graph) }

// inDomain reports whether a point is proved to stand for a point of the domain, given the region's filter AsWritten.
func (in *instance) inDomain(point []float64, filter *enclose.Filter) bool {
	return in.holds(point) && filter.Place(in.cellAt(point)) == enclose.Inside
}

// holds reports whether a point stands for a point of the box.
func (in *instance) holds(point []float64) bool {
	if len(point) != in.inputs {
		return false
	}
	for i, x := range point {
		if !in.inner[i].Contains(x) || !interval.Point(x).IsFinite() {
			return false
		}
	}
	return true
}

// impreciseShare is the widest that the enclosure of a side with no float may be, as a share of its size, for a float in it to stand
// for the side. It allows for the roundings of an end such as sin(1)/3.
const impreciseShare = 0x1p-46

// impreciseSide returns an input of which no value is known even to within rounding, such as x=sin(1e20):sin(1e20), or −1.
func (in *instance) impreciseSide() int {
	for i, side := range in.outer {
		if in.noFloat[i] && !(side.IsFinite() && side.Width() <= impreciseShare*side.Mag()) {
			return i
		}
	}
	return -1
}

// clamp returns the coordinate nearest to x that side i holds.
func (in *instance) clamp(i int, x float64) float64 {
	if side := in.inner[i]; in.noFloat[i] || math.IsNaN(x) {
		return side.Mid()
	}
	return min(max(x, in.inner[i].Lo), in.inner[i].Hi)
}

func (in *instance) centre() []float64 {
	point := make([]float64, in.inputs)
	for i, side := range in.inner {
		point[i] = side.Mid()
	}
	return point
}

// cellAt returns the least cell that contains what a point stands for.
func (in *instance) cellAt(point []float64) []interval.Interval {
	cell := make([]interval.Interval, len(point))
	for i, x := range point {
		cell[i] = interval.Point(x)
		if in.noFloat[i] {
			cell[i] = in.outer[i]
		}
	}
	return cell
}

// work is about the number of operations that the network and the formula take at one point.
func (in *instance) work() int {
	const perTerm, perSmoothNeuron = 10, 20 // against one multiply-add
	work := in.size.Nonzeros + perTerm*(len(in.terms)+in.inputs)
	for _, l := range in.layers {
		if l.activation.Hinges() == nil {
			work += perSmoothNeuron * len(l.neurons)
		}
	}
	return work
}

// widest returns the most values that any layer reads or gives.
func (in *instance) widest() int { return max(in.size.Width, in.inputs, in.outputs) }
