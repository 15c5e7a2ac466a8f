package structural

import (
	"context"
	"fmt"
	"io"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/witness"
)

// layOut is the pass that joins the chosen blocks into a circuit, and places that in layers. It never fails.
func (b *Builder) layOut(_ context.Context, d *draft) error {
	box := enclose.DomainBox(b.problem)
	c := circuit.New(d.plan.problem.Graph, box, b.parts)
	for _, f := range d.plan.facts {
		c.State(f)
	}
	values := make([]circuit.Value, len(d.plan.nodes))
	valuesOf := func(nodes []*node) (found []circuit.Value) {
		for _, n := range nodes {
			found = append(found, values[n.index])
		}
		return found
	}
	for i, n := range d.plan.nodes {
		switch args, choice := valuesOf(n.args), d.choices[i]; {
		case n.kind == inputNode:
			values[i] = c.Input(int(n.term))
		case n.kind == sumNode:
			values[i] = c.Combine(n.offset, n.weights, args)
		case choice.blocks == nil:
			span := d.plan.ranges.Of(n.term)
			values[i] = c.Combine(span.Mid(), nil, nil)
			values[i].Error = span.Rad()
			if choice.used {
				c.State(circuit.Fact{Kind: witness.Search, Term: n.term, Offset: span.Mid(), Over: []formula.ID{n.term}})
			}
		case n.kind == functionNode:
			values[i] = c.Apply(choice.blocks[0], c.Partitioned(args[0], choice.cuts), n.term)
		case n.kind == perspectiveNode:
			sector := circuit.Sector{Ratio: n.function.span, Scale: d.plan.scaleOf(n)}
			if len(choice.cuts) > 0 && !n.isSquare {
				sector.Values = n.function.proved()
			}
			values[i] = c.Perspective(choice.blocks[0], args[0], c.Partitioned(args[1], choice.cuts), sector, n.term)
		default:
			choice.factors[0].Value, choice.factors[1].Value = args[0], args[1]
			values[i] = c.Product(choice.factors[0], choice.factors[1], choice.blocks[0], choice.blocks[1], choice.cuts)
		}
		values[i].Term, values[i].Error = n.term, min(values[i].Error, d.choices[i].headroom)
	}
	for o, table := range d.plan.gains {
		c.Compare(d.plan.outputs[o].term, table.Cuts)
	}
	d.circuit, d.outputs = c, valuesOf(d.plan.outputs)
	d.layout = c.Lay(d.outputs, 0)
	return nil
}

// emit lays the winning draft out with more care, and writes its network and its witness.
func (b *Builder) emit(d *draft) (*Candidate, error) {
	const work, maxPlacements = 400_000, 400 // trying one placement takes about neurons × depth of the work
	layout := d.circuit.Lay(d.outputs, min(work/(d.layout.Neurons()+1)/(d.layout.Depth()+1), maxPlacements))
	b.trace("it costs %g once it is laid out with care\n", layout.Cost())
	if weights := layout.Weights(); weights > model.MaxWeights {
		return nil, unmet("the network would have about %d weights, and the limit is %d; raise Options.Eps or shrink the box",
			weights, model.MaxWeights)
	}
	c := &Candidate{plan: d.plan, Expected: d.expected}
	var err error
	if c.Network, c.Witness, err = layout.Emit(); err != nil {
		return nil, unmet("the weights do not fit %v (%v); rescale the formula or its inputs", b.parts.Precision, err)
	}
	return c, nil
}

func printLayout(d *draft, w io.Writer) {
	for at, layer := range d.layout.Layers() {
		fmt.Fprintf(w, "    layer %d: %v\n", at+1, layer)
	}
	fmt.Fprintf(w, "    cost %g\n", d.layout.Cost())
}
