package milp

import (
	"context"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/check/piecewise"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// prefersDirect reports whether a direct program should solve sooner than the network's, which p holds.
// Its relaxation is tighter, so it is worth a few more binaries. Only it is exact for integer inputs.
// Its columns lie between 0 and 1, which is too narrow beside a very wide input: see widthFloor. It has no ordered sets.
func (p *Program) prefersDirect(direct *mip.Program) bool {
	const worth = 1.5
	if direct == nil || p.hasIntegers() {
		return direct != nil
	}
	return !p.options.SOS2 && p.widthFloor <= 1 && float64(direct.Binaries()) < worth*float64(p.binaries())
}

// directly returns the subject with the bounds of a direct program in the place of the network's.
func (s subject) directly(direct *mip.Program) subject {
	m := *s.Model
	m.Certificate = m.Certificate.Clone()
	s.Model, s.direct, s.graph, s.outputs = &m, direct, &piecewise.Graph{}, nil
	for o, output := range direct.Outputs {
		claim := &m.Certificate.Outputs[o]
		claim.Bound = model.Stated(output.Error.Mag(), claim.Eps)
		// The constant of an output's row is rounded if the output is counted from an origin of its own.
		drift := 0.0
		if (&Program{}).scaleFor(output.Range, 0).origin != 0 {
			drift = 0x1p-52 * (math.Abs(output.Origin) + output.Range.Mag() + claim.Bound)
		}
		s.graph.Outputs = append(s.graph.Outputs, piecewise.Form{Drift: drift})
		s.outputs = append(s.outputs, output.Range.Widen(drift))
	}
	return s
}

// addDirect adds a direct program, and returns the inputs' values and the outputs' variables.
// It changes units only by powers of two, so its rows mean just what the checker proved.
func (p *Program) addDirect(s subject, inputs, outputs []string) (received []value, variables []int) {
	var columns []term // each is a multiple of a variable
	for c, column := range s.direct.Columns {
		switch {
		case c < len(inputs):
			origin := s.direct.Origins[c]
			side := column.Bounds.Shift(origin)
			x := p.addScaledInput(inputs[c], side, scale{origin, p.scaleFor(side, 0).unit}, c+1, column.Whole)
			received, columns = append(received, x), append(columns, x.term)
		case column.Whole:
			columns = append(columns, term{p.binary(column.Name), 1})
		default:
			columns = append(columns, term{p.continuous(column.Name, column.Bounds.Lo, column.Bounds.Hi), 1})
		}
	}
	spell := func(terms []mip.Term) (sum linear) {
		for _, t := range terms {
			sum.addTerm(columns[t.Column].variable, t.Weight*columns[t.Column].weight)
		}
		return sum
	}
	for _, r := range s.direct.Rows {
		p.addDirectRow(r, spell(r.Terms))
	}
	for o, output := range s.direct.Outputs {
		sum, drift := spell(output.Terms), s.graph.Outputs[o].Drift
		sum.constant = exact(output.Origin)
		named, _ := p.addOutput(o+1, outputs[o], sum, s.outputs[o], s.band(o, drift))
		variables = append(variables, named)
	}
	return received, variables
}

// addDirectRow adds a row in a unit that suits the size of its terms.
func (p *Program) addDirectRow(r mip.Row, sum linear) {
	unit := 1.0
	if r.Equal { // the others have only ones in them
		unit = p.scaleFor(interval.Interval{Hi: p.largestTerm(sum)}, 0).unit
	}
	for k := range sum.terms {
		sum.terms[k].weight /= unit
	}
	relation := atMost
	if r.Equal {
		relation = equal
	}
	p.require(r.Name, relation, r.Limit/unit, sum.terms...)
}

// reach estimates how far an output moves for each unit by which a binary is off.
// In a direct program a binary moves a weight or a digit, and so at most the whole range.
func (s subject) reach(ctx context.Context, o int) float64 {
	if s.direct != nil {
		return s.direct.Outputs[o].Range.Width()
	}
	return sensitivity(ctx, s.Network, s.box, s.sums, o)
}

// describe returns the first and the last lines of a file's comments.
func (s subject) describe(p *Program) (title, naming string) {
	if s.direct != nil {
		return fmt.Sprintf("A formula written by epsnet as grids and products. Binary variables: %d.", p.binaries()),
			"Names with a dot are the model's own: a role, then the part and the place in it."
	}
	return fmt.Sprintf("A network written by epsnet. Hidden neurons: %d. Binary variables: %d.", s.Network.Size().Neurons, p.binaries()),
		"Names with a dot are the network's own: a letter, then the layer and the neuron."
}
