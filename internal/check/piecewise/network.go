package piecewise

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// These affect how large the graph is, and never whether its drifts hold.
const (
	// negligible is the share of a quantity that is taken for rounding: some hundreds of roundings.
	negligible = 0x1p-44
	// harmlessDrift is a share of an output's range, far below any solver's tolerance.
	harmlessDrift = 0x1p-26
	// harmfulDrift is a share of an output's range that a solver would notice.
	harmfulDrift = 0x1p-14
	// One graph is as good as another whose drift is this many times less, since the bound on a deep network's is large either way.
	comparable = 16
	// A neuron that is short of a knot only on this share of its range is most likely a carrier whose proved range is a little loose.
	carrierSliver = 0x1p-40
	// A neuron of fixed sign whose sum has more terms than this gets a part of one piece, so that its readers stay short.
	maxInlined = 8
	// Shared parts may take this many values, and so many more for each weight of the network.
	baseValues, valuesPerWeight = 1 << 20, 32
)

// Subject is a network whose activations all have Hinges, with a proved range for each neuron's sum.
type Subject struct {
	Network *network.Network
	Box     []interval.Interval
	Sums    [][]interval.Interval
	Witness *witness.Witness // may be nil; it only hints where the fans are
}

// Of returns the graph of a network. It leaves out the knots that seem to be carriers', unless they prove to matter.
func Of(ctx context.Context, s Subject) (*Graph, error) {
	lean, err := sharedOrApart(ctx, s, carrierSliver)
	if err != nil || !slices.ContainsFunc(lean.Outputs, lean.driftsFar) {
		return lean, err
	}
	full, err := sharedOrApart(ctx, s, 0)
	if err != nil {
		return nil, err
	}
	for o, output := range lean.Outputs {
		if lean.driftsFar(output) && comparable*full.Outputs[o].Drift < output.Drift {
			return full, nil
		}
	}
	return lean, nil
}

func (g *Graph) driftsFar(f Form) bool { return f.Drift > harmfulDrift*g.Range(f).Width() }

// sharedOrApart lets neurons share parts unless that would be too large, or would drift too far.
func sharedOrApart(ctx context.Context, s Subject, sliver float64) (*Graph, error) {
	shared, err := read(ctx, s, true, sliver)
	if err == nil && shared.isFaithful(s.Sums[len(s.Sums)-1]) || err != nil && !errors.Is(err, errTooLarge) {
		return shared, err
	}
	apart, err := read(ctx, s, false, sliver)
	if err != nil || shared == nil {
		return apart, err
	}
	for o, output := range shared.Outputs {
		if !(output.Drift <= comparable*apart.Outputs[o].Drift) {
			return apart, nil
		}
	}
	return shared, nil
}

// isFaithful reports whether the drift of each output, which lies in its span, is harmless.
func (g *Graph) isFaithful(spans []interval.Interval) bool {
	for o, span := range spans {
		if !(g.Outputs[o].Drift <= float64(harmlessDrift*span.Width())+float64(negligible*span.Mag())) {
			return false
		}
	}
	return true
}

var errTooLarge = errors.New("the shared parts are too large")

// reader goes through a network a layer at a time.
type reader struct {
	Subject
	graph  *Graph
	shares bool
	values []value // of the layer before
	spare  int     // the values that terms may still take
}

// value is an input or a neuron's value: a form, or else a member of a part.
type value struct {
	form   *Form
	member member
	size   float64 // bounds the size of the network's own value
}

// layer is the one being read.
type layer struct {
	number     int
	neurons    []network.Neuron
	activation sigma.Func
	sums       []interval.Interval
	values     []value
	placed     []bool  // whether a neuron has its value
	sliver     float64 // a neuron gets no knot that cuts less than this share off its range
}

func read(ctx context.Context, s Subject, shares bool, sliver float64) (*Graph, error) {
	r := &reader{Subject: s, graph: &Graph{Box: s.Box}, shares: shares, spare: math.MaxInt}
	if shares {
		r.spare = baseValues + valuesPerWeight*s.Network.Size().Nonzeros
	}
	for i, side := range s.Box {
		r.values = append(r.values, value{form: &Form{Inputs: []network.Weight{{From: i, Value: 1}}}, size: side.Mag()})
	}
	layers := s.Network.Layers()
	last := len(layers) - 1
	for number, hidden := range layers[:last] {
		n := len(hidden.Neurons)
		l := &layer{number, hidden.Neurons, sigma.Func(hidden.Activation), s.Sums[number], make([]value, n), make([]bool, n), sliver}
		if err := r.readLayer(ctx, l); err != nil {
			return nil, err
		}
	}
	for _, neuron := range layers[last].Neurons {
		r.graph.Outputs = append(r.graph.Outputs, r.sum(neuron))
		if err := r.stopped(ctx); err != nil {
			return nil, err
		}
	}
	return r.graph, nil
}

func (r *reader) stopped(ctx context.Context) error {
	if r.spare < 0 {
		return errTooLarge
	}
	return ctx.Err()
}

func (r *reader) readLayer(ctx context.Context, l *layer) error {
	for i, span := range l.sums {
		image := l.activation.Enclose(span)
		l.values[i].size = image.Mag()
		if image.IsZero() {
			l.values[i].form, l.placed[i] = &Form{}, true
		}
	}
	r.addFans(l)
	for _, group := range r.groups(l) {
		r.addCurve(l, group)
		if err := r.stopped(ctx); err != nil {
			return err
		}
	}
	r.values = l.values
	return r.stopped(ctx)
}

// addCurve gives values to neurons that read one value t.
func (r *reader) addCurve(l *layer, group []reading) {
	t := r.sum(combine(multiple{group[0].slope, network.Neuron{Weights: l.neurons[group[0].neuron].Weights}})) // exact, as the slope is ±1
	// The network's t is where each member's sum allows, and the form is within its drift of that.
	span := r.graph.Range(t)
	for _, g := range group {
		allowed := l.sums[g.neuron].Shift(-g.offset).Widen(g.residual).Div(interval.Point(g.slope))
		span = span.Intersect(allowed.Widen(t.Drift))
	}
	if !(span.Lo < span.Hi) {
		span = interval.Interval{Lo: min(span.Lo, span.Hi), Hi: interval.NextUp(max(span.Lo, span.Hi))}
	}
	part := Part{Layer: l.number, Neuron: group[0].neuron, Argument: t, Knots: l.knots(group, span), total: interval.Point(1)}
	inlined := part.Pieces() == 1 && (len(t.Inputs)+len(t.Terms) <= maxInlined || span.Width() <= negligible*span.Mag())
	for _, g := range group {
		m := l.member(g, &part)
		m.part = len(r.graph.Parts)
		if inlined {
			l.values[g.neuron].form = new(r.line(m, part))
		} else {
			l.values[g.neuron].member = m
		}
	}
	if !inlined {
		r.graph.Parts = append(r.graph.Parts, part)
	}
}

// line returns the form of a member of a curve that has one piece. Each of its hinges is then a line or 0.
func (r *reader) line(m member, curve Part) Form {
	for _, h := range m.hinges {
		if h.rightwards == (h.knot == 0) {
			m.slope, m.offset = m.slope.Add(h.slope), m.offset.Sub(h.slope.Scale(curve.Knots[h.knot]))
		}
	}
	exact := curve.Argument
	exact.Drift = 0 // the member's drift holds it
	total := r.newTotal()
	total.addForm(m.slope, &exact)
	total.constant, total.drift = total.constant.Add(m.offset), m.drift
	return total.form()
}

// sum returns the form of a neuron's sum.
func (r *reader) sum(neuron network.Neuron) Form {
	total := r.newTotal()
	total.constant = interval.Point(neuron.Bias)
	for _, w := range neuron.Weights {
		if v := r.values[w.From]; v.form != nil {
			total.addForm(interval.Point(w.Value), v.form)
		} else {
			total.addMember(w.Value, v.member)
		}
	}
	return total.form()
}

// nearest returns the knot that is nearest to t.
func nearest(knots []float64, t float64) int {
	k, _ := slices.BinarySearch(knots, t)
	if k == len(knots) || k > 0 && t-knots[k-1] < knots[k]-t {
		return k - 1
	}
	return k
}
