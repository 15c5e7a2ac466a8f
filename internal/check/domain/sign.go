package domain

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

type verdict int

const (
	open verdict = iota
	holds
	fails
)

type finding struct {
	verdict verdict
	place   string
	point   []coordinate      // where it fails, or is in doubt
	value   interval.Interval // the term's value there
}

// The effort of one search. Work is counted in terms evaluated: a cell takes each once for the slope in each input.
const (
	maxWork     = 400_000
	cellWork    = 20           // what a cell costs besides its terms
	maxOrder    = 3            // of a Taylor model: the sign on most cells is plain, and on the rest no order shows it
	manyInputs  = 4            // from here on the work allows too few cells, and plain branch and bound is tried too
	plainWork   = 30 * maxWork // its cells are about so much cheaper,
	plainInputs = 7            // if they are counted as having at least so many inputs, since with fewer their models have a higher order
)

// prove shows that u > 0 on the domain if strict, and otherwise that u ≥ 0.
func (c *checker) prove(u formula.ID, strict bool) finding {
	if r := c.ranges.Of(u); r.Lo > 0 || !strict && r.Lo == 0 || c.graph.Nodes[u].Op == formula.Exp {
		return finding{verdict: holds}
	}
	if !strict && c.isSumOfSquares(u) {
		return finding{verdict: holds}
	}
	if c.graph.Nodes[u].MayJump {
		inCase := func(in *checker, term formula.ID) finding { return in.prove(term, strict) }
		return c.byCases(u, inCase, func() *search { return c.newSearch(u, strict) })
	}
	if len(c.linked(u)) > 0 && (!strict && c.isImplied(u) || c.holdsOnBox(u, strict)) {
		return finding{verdict: holds}
	}
	if s := c.newSearch(u, strict); s != nil {
		return s.run()
	}
	return finding{}
}

// cell is a box whose ends are known exactly. A side with both ends the same pointer is fixed.
type cell struct{ lo, hi []coordinate }

type coordinate = *number

func (b cell) sides() []interval.Interval {
	sides := make([]interval.Interval, len(b.lo))
	for v := range sides {
		sides[v] = b.lo[v].near.Hull(b.hi[v].near)
	}
	return sides
}

// centre returns a point of the cell with short decimals, since that is where users' edges lie.
func (b cell) centre() []coordinate {
	point := slices.Clone(b.lo)
	for v := range point {
		if middle := between(b.lo[v], b.hi[v]); middle != nil {
			point[v] = middle
		}
	}
	return point
}

// between returns the shortest decimal in the middle half of the range from lo to hi, or nil.
func between(lo, hi coordinate) coordinate {
	const float64Digits = 17
	a, b := lo.near.Hi, hi.near.Lo
	low, high := a+(b/4-a/4), b-(b/4-a/4)
	if low <= 0 && 0 <= high && a < 0 && 0 < b {
		return rational(new(big.Rat))
	}
	for digits := 0; digits < float64Digits && a < b && b-a < math.Inf(1); digits++ {
		value, _ := new(big.Rat).SetString(strconv.FormatFloat(a/2+b/2, 'e', digits, 64))
		if n := rational(value); low <= n.near.Lo && n.near.Hi <= high && a < n.near.Lo && n.near.Hi < b {
			return n
		}
	}
	return nil
}

// search tries to show the sign of one term, in the inputs that it and some conditions read.
type search struct {
	*checker
	term    formula.ID
	strict  bool
	cone    []formula.ID
	inputs  []formula.ID
	root    cell
	program *enclose.Program
	arena   *taylor.Arena

	conditions []formula.Condition
	filter     *enclose.Filter
}

// newSearch returns nil if u reads a quantity that has no formula.
func (c *checker) newSearch(u formula.ID, strict bool) *search {
	return c.searchUnder(c.linked(u), u, strict)
}

func (c *checker) searchUnder(conditions []formula.Condition, u formula.ID, strict bool) *search {
	roots := append(c.inputsOf(formula.Compared(conditions...)...), u)
	s := &search{checker: c, term: u, strict: strict, conditions: conditions, cone: c.graph.Cone(roots, nil)}
	for _, id := range s.cone {
		if c.graph.Nodes[id].Op == formula.Input {
			side := c.problem.Box[id]
			s.inputs = append(s.inputs, id)
			s.root.lo, s.root.hi = append(s.root.lo, c.exactEnd(side.Lo)), append(s.root.hi, c.exactEnd(side.Hi))
		}
	}
	var err error
	s.program, err = enclose.NewProgram(c.graph, []formula.ID{u}, s.inputs)
	if err != nil {
		return nil
	}
	if conditions != nil {
		s.filter = c.ranges.Region().Filter(conditions, s.inputs)
		s.program.Confine(c.ranges.Region())
	}
	s.arena = taylor.NewArena(taylor.SpaceOf(len(s.inputs), min(enclose.Order(len(s.inputs)), maxOrder)))
	return s
}

// enough reports whether a lower bound shows the sign.
func (s *search) enough(lo float64) bool { return lo > 0 || !s.strict && lo == 0 }

// run covers the box with cells on which the sign is shown. Where the term is monotone in a variable
// on a cell, its least value lies on one face, which replaces the cell; a corner is evaluated exactly.
// That takes a cell which is wholly in the domain.
func (s *search) run() finding {
	if len(s.inputs) > 1 && s.positiveOverInnerTerm() {
		return finding{verdict: holds}
	}
	whole := s.root.sides()
	var doubt []coordinate
	queue := []cell{s.root}
	workPerCell := (len(s.cone)+len(s.graph.Cone(formula.Compared(s.conditions...), nil)))*max(len(s.inputs), 1) + cellWork
	for work := 0; len(queue) > 0; work += workPerCell {
		b := queue[0]
		queue = queue[1:]
		sides := b.sides()
		if s.enough(s.bound(sides).Lo) || s.signOn(b) {
			continue
		}
		centre := b.centre()
		for _, point := range [][]coordinate{centre, b.lo, b.hi} {
			if found := s.try(point); found.verdict == fails {
				return found
			}
		}
		if work > maxWork || s.ctx.Err() != nil {
			if len(s.inputs) >= manyInputs && s.clearOfZero() {
				return finding{verdict: holds}
			}
			return s.giveUp(centre)
		}
		if face, moved := s.lowestFace(b, sides); moved && s.filter.Place(sides) == enclose.Inside {
			queue = append(queue, face)
			continue
		}
		for v := range sides {
			if centre[v] == b.lo[v] {
				sides[v] = interval.Interval{} // no decimal fits inside, so this side cannot be split
			}
		}
		if v, _ := enclose.Split(sides, whole, -1); v >= 0 {
			below, above := cell{b.lo, slices.Clone(b.hi)}, cell{slices.Clone(b.lo), b.hi}
			below.hi[v], above.lo[v] = centre[v], centre[v]
			queue = append(queue, below, above)
		} else if !slices.Equal(b.lo, b.hi) || !s.enough(s.at(b.lo).Lo) && s.placeOf(b.lo) != enclose.Outside {
			doubt = centre
		}
	}
	if doubt != nil || len(s.inputs) == 0 && !s.enough(s.at(nil).Lo) && s.placeOf(nil) != enclose.Outside {
		return s.giveUp(doubt)
	}
	return finding{verdict: holds}
}

// clearOfZero tries plain branch and bound, whose cells are far cheaper, for a term in many inputs that does not touch 0.
func (s *search) clearOfZero() bool {
	var over []enclose.Variable
	for v, side := range s.root.sides() {
		over = append(over, enclose.Variable{ID: s.inputs[v], Range: side})
	}
	return s.positiveOver(over, plainWork/(len(s.cone)*max(len(s.inputs), plainInputs)))
}

// positiveOverInnerTerm tries a term that reads the inputs only through one other, as √(t²+1) − t does through t.
// That one is defined and stays in its range, so a search over the range covers the box.
func (s *search) positiveOverInnerTerm() bool {
	const maxCells = 500
	// Going down the cone, pending holds the varying terms that have been read but not yet visited.
	inner, pending := s.term, map[formula.ID]bool{s.term: true}
	for _, id := range slices.Backward(s.cone) {
		if s.graph.Nodes[id].Op == formula.Input {
			break
		}
		if len(pending) == 1 && pending[id] {
			inner = id
		}
		delete(pending, id)
		for _, arg := range s.graph.Nodes[id].Args {
			if !s.graph.IsConstant(arg) {
				pending[arg] = true
			}
		}
	}
	over := enclose.Variable{ID: inner, Range: s.ranges.Of(inner)}
	return inner != s.term && over.Range.IsFinite() && s.positiveOver([]enclose.Variable{over}, min(maxCells, maxWork/len(s.cone)))
}

// positiveOver reports whether branch and bound shows the term to be positive. It fails if the term reads more than the variables.
func (s *search) positiveOver(over []enclose.Variable, cells int) bool {
	positive := interval.Interval{Lo: math.SmallestNonzeroFloat64, Hi: math.Inf(1)}
	goal := enclose.Goal{Within: &positive, MaxCells: cells}
	found, err := enclose.RangeIn(s.ctx, s.ranges.Region(), s.graph, []enclose.Term{{ID: s.term, Weight: interval.One}}, over, goal)
	return err == nil && found.Enclosure.Lo > 0
}

// bound encloses the term on a cell's points of the domain. It may be empty if there are none.
func (s *search) bound(sides []interval.Interval) interval.Interval {
	root := make([]taylor.Model, 1)
	defined := s.program.ModelsOn(s.arena, root, sides)
	if !defined && s.filter == nil {
		return interval.Entire()
	}
	boundary, meets := s.filter.Boundary(s.arena, s.program.Variables(len(sides)))
	if !defined || !meets {
		return interval.EmptyHull
	}
	return boundary.Narrow(s.arena, root[0]).Range
}

// lowestFace fixes each variable in which the term is monotone at the end where the term is least.
func (s *search) lowestFace(b cell, sides []interval.Interval) (face cell, moved bool) {
	face = cell{slices.Clone(b.lo), slices.Clone(b.hi)}
	for v := range sides {
		if b.lo[v] == b.hi[v] {
			continue
		}
		switch slope := s.slope(sides, v); {
		case slope.Lo >= 0:
			face.hi[v], moved = b.lo[v], true
		case slope.Hi <= 0:
			face.lo[v], moved = b.hi[v], true
		}
	}
	return face, moved
}

// slope encloses the term's derivative in one variable, on a cell. It is unbounded through an operation with no rule here,
// such as a Select, which may jump.
func (s *search) slope(sides []interval.Interval, variable int) interval.Interval {
	values, slopes := map[formula.ID]interval.Interval{}, map[formula.ID]interval.Interval{s.inputs[variable]: interval.One}
	for v, id := range s.inputs {
		values[id] = sides[v]
	}
	for _, id := range s.cone[len(s.inputs):] {
		node := &s.graph.Nodes[id]
		var args []interval.Interval
		moves := false
		for _, arg := range node.Args {
			args = append(args, values[arg])
			moves = moves || !slopes[arg].IsZero()
		}
		values[id] = node.Enclose(args)
		if !moves {
			continue
		}
		x, y := node.Args[0], node.Args[len(node.Args)-1]
		slope := interval.Entire()
		switch f := node.Function(); {
		case s.graph.IsLinear(id):
			_, terms := s.ranges.Linear(id)
			slope = interval.Interval{}
			for _, term := range terms {
				slope = slope.Add(term.Weight.Mul(slopes[term.ID]))
			}
		case f != nil:
			if series := f.Series(values[x], 2); series.N == 2 {
				slope = series.C[1].Mul(slopes[x])
			}
		case node.Op == formula.Mul:
			slope = slopes[x].Mul(values[y]).Add(slopes[y].Mul(values[x]))
		case node.Op == formula.Div:
			slope = slopes[x].Sub(values[id].Mul(slopes[y])).Div(values[y])
		case node.Op == formula.Min || node.Op == formula.Max:
			slope = slopes[x].Hull(slopes[y])
		}
		slopes[id] = slope
	}
	return slopes[s.term]
}
