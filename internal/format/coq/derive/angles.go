package derive

import (
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// cancelAngles tries to rewrite a sum of arc tangents and right angles to 0, which covers the spellings of atan2.
// Algebra shows that the sum is a multiple of π, and a rough search that it is less than π in size.
func (p *prover) cancelAngles(r *Rewriting) bool {
	const belowPi, maxCells = 3, 500
	turns, found := p.turnsOf(r.Value)
	if !found {
		return false
	}
	rise, zero := p.NodeOf(p.Rise(turns)), p.NodeOf(nil)
	e, level := p.equal(rise, zero)
	sum := p.NodeOf(r.Value)
	aim, inputs := interval.Symmetric(belowPi), p.inputsOf(sum)
	if level && !aim.Encloses(p.refresh(sum)) && len(inputs) > 0 {
		p.search(p.searchOf(sum, inputs, nil), nil, []interval.Interval{aim}, maxCells)
	}
	if !level || !aim.Encloses(p.Range(sum)) {
		return false
	}
	riseIsZero := p.Conclude(kernel.Rewrite(nil).Minus(e).Minus(p.Definition(zero)).Plus(p.Definition(rise)))
	r.Plus(p.Definition(sum)).Minus(p.Angles(sum, turns, riseIsZero))
	return true
}

// turnsOf writes a polynomial as a sum of a few turns.
func (p *prover) turnsOf(sum Polynomial) (turns []kernel.Turn, found bool) {
	const mostRepeats = 4
	for _, m := range sum {
		n, plain := m.Plain()
		count := m.Coefficient
		if plain && p.Nodes[n].Op == kernel.Pi {
			count = m.Polynomial().Scale(kernel.Whole(2))[0].Coefficient
		} else if !plain || p.Nodes[n].Op != kernel.Atan {
			return nil, false
		}
		if !count.IsInt() || size(count) > mostRepeats {
			return nil, false
		}
		turns = append(turns, slices.Repeat([]kernel.Turn{{Node: n, Added: count.Sign() > 0}}, int(size(count)))...)
	}
	return turns, len(sum) > 1
}
