package structural

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// inputsOf returns the inputs that a term depends on.
func (p *plan) inputsOf(id formula.ID) []formula.ID {
	cone := p.graph.Cone([]formula.ID{id}, nil)
	p.visited += len(cone)
	return slices.DeleteFunc(cone, func(id formula.ID) bool { return p.graph.Nodes[id].Op != formula.Input })
}

// maxVisited is how many terms the searches over inputs may read, beyond a few passes. In a long chain of products each
// reads all before it, so that without a limit the work would be quadratic.
const maxVisited = 500_000

// maxSearchedInputs is the most inputs over which a range is searched. Beyond it, plain intervals must do.
const maxSearchedInputs = 16

// tighten returns a term's range, and has the witness prove it where plain intervals overstate it.
// If enough is set, the search goes on, within limits, until enough accepts the result beside the values met.
func (p *plan) tighten(id formula.ID, enough func(proved, seen interval.Interval) bool) interval.Interval {
	if n := p.graph.Nodes[id]; n.Op == formula.Input || n.Constant || p.ctx.Err() != nil {
		return p.ranges.Of(id)
	}
	over := []formula.ID{p.base(id)}
	if over[0] != id {
		p.tighten(over[0], nil)
	} else if p.visited > maxVisited+4*len(p.problem.Graph.Nodes) {
		return p.ranges.Of(id)
	} else if over = p.inputsOf(id); len(over) > maxSearchedInputs {
		return p.ranges.Of(id)
	}
	if _, searched := p.seen[id]; !searched && len(over) > 3 {
		p.searchByParts(id)
	}
	for round, goal := range []enclose.Goal{{Tolerance: 0.004, MaxCells: 300}, {Tolerance: 1e-4, MaxCells: 4000}, {Tolerance: 1e-8, MaxCells: 40_000}} {
		seen, searched := p.seen[id]
		proved := p.ranges.Of(id)
		plain := proved.IsFinite() && (p.settled[id] || proved.Width() <= 2*seen.Width()+1e-6*p.tolerance)
		if searched && (plain || round == 0 && proved.IsFinite()) && (enough == nil || enough(proved, seen)) {
			break
		}
		if round > 0 || !searched {
			p.search(id, over, goal)
		}
		if round > 0 && enough != nil && p.base(id) != id {
			if inputs := p.inputsOf(id); len(inputs) <= maxSearchedInputs {
				over = inputs
			}
		}
	}
	// A last search aims only to keep the range off 0, which takes far fewer cells than making it tight.
	if seen, proved := p.seen[id], p.ranges.Of(id); enough != nil && seen.Mig() > 0 && proved.Mig() == 0 && !enough(proved, seen) {
		aim := seen.Scale(0.25).Hull(seen.Scale(4))
		p.search(id, over, enclose.Goal{Within: &aim, MaxCells: 60_000})
	}
	return p.ranges.Of(id)
}

// searchByParts searches over a term's shared parts, taken as independent, where they are fewer than its inputs.
// That settles a cancellation such as √(a²+c) − a in two variables, however many inputs a and c have.
func (p *plan) searchByParts(id formula.ID) {
	cone, readers, joins := p.graph.Cone([]formula.ID{id}, nil), map[formula.ID]int{}, map[formula.ID]bool{}
	for _, term := range cone {
		for _, arg := range p.graph.Nodes[term].Args {
			readers[arg]++
		}
	}
	var parts []formula.ID
	for _, term := range cone {
		args := slices.DeleteFunc(slices.Clone(p.graph.Nodes[term].Args), func(arg formula.ID) bool { return p.graph.Nodes[arg].Constant })
		joins[term] = slices.ContainsFunc(args, func(arg formula.ID) bool {
			return joins[arg] || readers[arg] > 1 && p.graph.Nodes[p.base(arg)].Op != formula.Input
		})
		for _, arg := range args {
			if joins[term] && !joins[arg] && !slices.Contains(parts, arg) {
				parts = append(parts, arg)
			}
		}
	}
	if len(parts) == 0 || len(parts) > 3 {
		return
	}
	var variables []enclose.Variable
	for _, part := range parts {
		variables = append(variables, enclose.Variable{ID: part, Range: p.tighten(part, nil)})
	}
	found, err := enclose.Range(p.ctx, p.graph, []enclose.Term{{ID: id, Weight: interval.One}}, variables, enclose.Goal{Tolerance: 1e-4, MaxCells: 2000})
	if err == nil {
		p.claim(id, parts, found.Enclosure, 1000+4*found.Cells)
	}
}

// rangeSearch names a search for the range of one of the formula's own terms, over its inputs.
type rangeSearch struct {
	term formula.ID
	goal enclose.Goal
}

func (p *plan) search(id formula.ID, over []formula.ID, goal enclose.Goal) {
	var variables []enclose.Variable
	for _, v := range over {
		variables = append(variables, enclose.Variable{ID: v, Range: p.ranges.Of(v)})
	}
	if len(over) == 1 {
		goal.MaxCells = min(10*goal.MaxCells, 100_000)
	} else if len(over) > 4 && goal.Within == nil {
		goal.MaxCells = min(goal.MaxCells, 12_000)
	}
	key := rangeSearch{id, goal}
	found, done := p.searches[key]
	if shared := int(id) < len(p.problem.Graph.Nodes) && len(over) > 1; !done || !shared {
		var err error
		if found, err = enclose.Range(p.ctx, p.graph, []enclose.Term{{ID: id, Weight: interval.One}}, variables, goal); err != nil {
			return
		}
		if shared {
			p.searches[key] = found
		}
	}
	p.seen[id] = found.Seen.Hull(interval.Interval{Lo: found.Seen.Hi, Hi: found.Seen.Lo})
	p.settled[id] = found.Cells < goal.MaxCells
	p.claim(id, over, found.Enclosure, 1000+4*found.Cells)
}

func (p *plan) claim(id formula.ID, over []formula.ID, x interval.Interval, cells int) {
	if x.IsFinite() && !x.Encloses(p.ranges.Of(id)) {
		p.facts = append(p.facts, circuit.Fact{Kind: witness.Range, Term: id, Over: over, Aim: x, Cells: cells})
		p.ranges.Narrow(id, x)
	}
}

// tame tightens a term's range if it is so loose that it would magnify the rounding of an identity of the given size.
func (p *plan) tame(id formula.ID, size float64) {
	if !(p.ranges.Of(id).Mag() <= 1e3*max(size, 1)) {
		p.tighten(id, nil)
	}
}

// lowerFunction returns the node for a term that is a function of the base alone.
func (p *plan) lowerFunction(id, base formula.ID) *node {
	if n := p.lowered[id]; n != nil {
		return n
	}
	arg := p.lower(base)
	evaluator := p.graph.Evaluator([]formula.ID{id}, []formula.ID{base})
	program, _ := enclose.NewProgram(p.graph, []formula.ID{id}, []formula.ID{base})
	// The range must not reach towards a pole, or anywhere that the function is much larger than it really gets.
	span := p.tighten(base, func(proved, seen interval.Interval) bool {
		size := math.Abs(evaluator.First(seen.Lo)) + math.Abs(evaluator.First(seen.Mid())) + math.Abs(evaluator.First(seen.Hi))
		for _, margin := range []interval.Interval{{Lo: proved.Lo, Hi: seen.Lo}, {Lo: seen.Hi, Hi: proved.Hi}} {
			image := make([]interval.Interval, 1)
			if margin.Lo < margin.Hi && program.Intervals(image, []interval.Interval{margin}) && !(image[0].Width() <= size/4+margin.Width()) {
				return false
			}
		}
		return true
	})

	key := p.shape(id, base, span)
	f := p.functions[key]
	if f != nil {
		p.seen[id], p.settled[id] = f.image, true
		p.claim(id, []formula.ID{base}, f.image, 20_000)
	} else if span.IsFinite() {
		p.bases[id] = base
		point, calls, ended := []float64{0}, 0, false
		f = &function{ctx: p.ctx, span: span, image: p.tighten(id, nil), program: program, corners: corners(p.graph, id, base, span)}
		f.at = func(t float64) float64 {
			// A long term is slow to sample. Once the context has ended, any value will do.
			if calls++; ended || calls%256 == 0 && p.ctx.Err() != nil {
				ended = true
				return 0
			}
			point[0] = t
			return evaluator.First(point...)
		}
		p.functions[key] = f
	}
	if p.err == nil && (f == nil || !f.image.IsFinite()) {
		p.err = &driver.Unmet{Reason: fmt.Sprintf("%s cannot be bounded on this box: it overflows, or comes too near a pole; shrink the box or rescale the formula", p.problem.WithGraph(p.graph).Describe(id))}
	}
	p.lowered[id] = p.add(&node{kind: functionNode, term: id, args: []*node{arg}, function: f})
	return p.lowered[id]
}

// shape spells out a function and its range, whatever its variable is called.
func (p *plan) shape(id, base formula.ID, span interval.Interval) string {
	var key strings.Builder
	fmt.Fprint(&key, span)
	place := map[formula.ID]int{base: -1}
	for _, term := range p.graph.Cone([]formula.ID{id}, []formula.ID{base}) {
		if n := p.graph.Nodes[term]; term != base {
			place[term] = len(place)
			fmt.Fprint(&key, ";", n.Op, n.Value, n.Weights, n.Offset, n.Activation)
			for _, arg := range n.Args {
				fmt.Fprint(&key, " ", place[arg])
			}
		}
	}
	return key.String()
}
