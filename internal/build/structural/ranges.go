package structural

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/cases"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// rangeFinder knows the ranges of terms, and narrows them on demand.
//
// A block must serve the whole of its argument's proved range, so a loose range costs neurons, and one that reaches a pole
// is fatal. Plain intervals overstate a range wherever a variable occurs twice. A search by branch and bound does better.
// It gives two intervals: the proved one, which holds the range, and the seen one, which the range holds. Their gap tells whether
// more work could help. Each narrowing becomes a fact, so that the checker repeats the search and knows the range too.
type rangeFinder struct {
	*terms
	ctx        context.Context
	negligible float64 // an error that is small beside the tolerance
	facts      []circuit.Fact
	hinged     bool // the activation is piecewise linear

	seen              map[formula.ID]interval.Interval
	settled           map[formula.ID]bool // the search ended before its work ran out
	stalled           map[formula.ID]bool // a long search in several variables hardly narrowed the range
	searchedOver      map[formula.ID][]formula.ID
	searches          *searchCache
	sampler           *rangeSampler
	splitter          *cases.Splitter
	mayGuess, guessed bool // see draft and plan
	original          int  // the number of terms in the formula itself
	visited           int  // see maxVisited
}

// searchCache holds the results of searches, which all plans share.
type searchCache struct {
	found map[searchKey]enclose.Found
	work  int // the cells in several variables so far, each times the terms that it read
}

type searchKey struct {
	term      formula.ID
	variables string // with their ranges
	goal      enclose.Goal
	within    interval.Interval // in place of the goal's pointer
}

// The limits on the work of searches. They are empirical, and affect only size and time.
const (
	// The searches over inputs may read so many terms, beyond a few passes over the formula. In a long chain of products
	// each reads all before it, so that without a limit the work would be quadratic.
	maxVisited, freePasses = 500_000, 4
	maxSearchedInputs      = 16 // beyond it, plain intervals must do
	fewVariables           = 3  // a search over so many is quick

	// Cells in one variable are cheap, so a search gets more of them. In many variables it gets fewer.
	oneVariableBonus, maxOneVariableCells = 10, 100_000
	manyVariables, maxManyVariableCells   = 5, 12_000
	stalledShare                          = 0.85 // of the width of a range
	signCells                             = 60_000
)

// searchRounds are the goals of ever more thorough searches.
var searchRounds = []enclose.Goal{{Tolerance: 0.004, MaxCells: 300}, {Tolerance: 1e-4, MaxCells: 4000}, {Tolerance: 1e-8, MaxCells: 40_000}}

var searchByPartsGoal = enclose.Goal{Tolerance: 1e-4, MaxCells: 2000}

func (b *Builder) newRangeFinder(ctx context.Context, eps []float64) *rangeFinder {
	const negligiblePart = 100
	return &rangeFinder{
		terms: newTerms(b.problem), ctx: ctx, hinged: b.parts.Hinged(), negligible: slices.Min(eps) / negligiblePart,
		seen: map[formula.ID]interval.Interval{}, settled: map[formula.ID]bool{},
		stalled: map[formula.ID]bool{}, searchedOver: map[formula.ID][]formula.ID{},
		searches: b.searches, sampler: b.sampler, splitter: b.splitter, original: b.original,
	}
}

// inputsOf returns the inputs that a term depends on.
func (r *rangeFinder) inputsOf(id formula.ID) []formula.ID {
	cone := r.Cone([]formula.ID{id}, nil)
	r.visited += len(cone)
	return slices.DeleteFunc(cone, func(id formula.ID) bool { return !r.isInput(id) })
}

// tighten returns a term's range, and has the witness prove it where plain intervals overstate it.
// If enough is set, the search goes on, within limits, until enough accepts the result beside the values met.
func (r *rangeFinder) tighten(id formula.ID, enough func(proved, seen interval.Interval) bool) interval.Interval {
	const looseFactor, looseFloor = 2, 1e-6 // a proved range within this factor of the seen, plus this share of negligible, will do
	if r.isInput(id) || r.IsConstant(id) || r.ctx.Err() != nil {
		return r.ranges.Of(id)
	}
	over := []formula.ID{r.base(id)}
	switch {
	case over[0] != id:
		r.tighten(over[0], nil)
	case r.visited > maxVisited+freePasses*r.original:
		return r.ranges.Of(id)
	default:
		over = r.inputsOf(id)
	}
	if _, searched := r.seen[id]; !searched && r.base(id) == id {
		r.fromIndependentParts(id)
	}
	if len(over) > maxSearchedInputs {
		return r.ranges.Of(id)
	}
	if _, searched := r.seen[id]; !searched && len(over) > 1 {
		r.fromSamples(id)
	}
	if _, searched := r.seen[id]; !searched && len(over) > fewVariables {
		r.searchByParts(id)
	}
	for round, goal := range searchRounds {
		seen, searched := r.seen[id]
		proved := r.ranges.Of(id)
		tight := round == 0 || r.settled[id] || proved.Width() <= looseFactor*seen.Width()+looseFloor*r.negligible
		overflows := math.IsInf(seen.Lo, 1) || math.IsInf(seen.Hi, -1) || seen.Mag() >= math.MaxFloat64
		if searched && (overflows || proved.IsFinite() && tight && (enough == nil || enough(proved, seen))) {
			break
		}
		if round > 0 || !searched {
			r.search(id, over, goal)
		}
		// The base's own range may be what is loose, so the next round goes back to the inputs.
		if round > 0 && enough != nil && r.base(id) != id && !r.isExact(r.base(id)) {
			if inputs := r.inputsOf(id); len(inputs) <= maxSearchedInputs {
				over = inputs
			}
		}
	}
	r.searchedOver[id] = over
	return r.ranges.Of(id)
}

// keepOffZero makes a last search for a term that seems to have a sign. That takes far fewer cells than making its range tight.
func (r *rangeFinder) keepOffZero(id formula.ID) interval.Interval {
	const signRoom = 4.0
	seen, over := r.seen[id], r.searchedOver[id]
	hasSign := isClearOfZero(seen) || len(over) == 1 && seen.Mig() > 0
	if hasSign && over != nil && r.ranges.Of(id).Mig() == 0 {
		aim := seen.Scale(1 / signRoom).Hull(seen.Scale(signRoom))
		r.search(id, over, enclose.Goal{Within: &aim, Tolerance: searchRounds[0].Tolerance, MaxCells: signCells})
	}
	return r.ranges.Of(id)
}

// tightenIfLoose tightens a term's range if it would magnify the rounding of an identity of the given size.
func (r *rangeFinder) tightenIfLoose(id formula.ID, size float64) {
	const maxMagnification = 1e3
	if !(r.ranges.Of(id).Mag() <= maxMagnification*max(size, 1)) {
		r.tighten(id, nil)
	}
}

func (r *rangeFinder) isPositive(id formula.ID) bool {
	return r.ranges.Of(id).Lo > 0 || r.tighten(id, nil).Lo > 0
}

// isExact reports whether a term is known to take about all the values of its range, so that no search could narrow that.
func (r *rangeFinder) isExact(id formula.ID) bool {
	const rounding = 1e-9 // as a share of each end
	seen, searched := r.seen[id]
	proved := r.ranges.Of(id)
	isNear := func(a, b float64) bool { return math.Abs(a-b) <= rounding*math.Abs(b) }
	return r.isInput(id) || searched && isNear(proved.Lo, seen.Lo) && isNear(proved.Hi, seen.Hi)
}

// fromSamples spares a search where samples show that plain intervals are tight already.
func (r *rangeFinder) fromSamples(id formula.ID) {
	if r.sampler.guess(id).Encloses(r.ranges.Of(id)) && r.ranges.Of(id).IsFinite() {
		r.seen[id] = r.sampler.of(id)
	}
}

// fromIndependentParts finds the range of a sum or product whose parts share no input. Each part then takes all its values whatever
// the others do, so plain intervals on the parts' own ranges are exact, and no search in many variables is needed.
func (r *rangeFinder) fromIndependentParts(id formula.ID) {
	const (
		maxParts = 16
		cells    = 100 // the checker needs one
	)
	parts := r.independentParts(id)
	if len(parts) == 0 || len(parts) > maxParts {
		return
	}
	var proved, seen []interval.Interval
	for _, part := range parts {
		span := r.tighten(part, nil)
		values, searched := r.seen[part]
		if !searched {
			values = span
		}
		proved, seen = append(proved, span), append(seen, values)
	}
	program, _ := enclose.NewProgram(r.Graph, []formula.ID{id}, parts)
	image := make([]interval.Interval, 2)
	if program.Intervals(image[:1], proved) && program.Intervals(image[1:], seen) && image[0].IsFinite() {
		r.seen[id] = image[1]
		r.narrow(id, parts, image[0], cells)
	}
}

// independentParts returns a term's arguments if no two share an input, and otherwise nil.
func (r *rangeFinder) independentParts(id formula.ID) []formula.ID {
	parts := r.varying(id)
	var inputs []formula.ID
	for _, part := range parts {
		inputs = append(inputs, r.inputsOf(part)...)
	}
	slices.Sort(inputs)
	if count := len(inputs); len(slices.Compact(inputs)) < count {
		return nil
	}
	return parts
}

// searchByParts searches over a term's shared parts, taken as independent, where they are fewer than its inputs.
// That settles a cancellation such as √(a²+c) − a in two variables, however many inputs a and c have.
func (r *rangeFinder) searchByParts(id formula.ID) {
	cone := r.Cone([]formula.ID{id}, nil)
	readers := map[formula.ID]int{}
	for _, term := range cone {
		for _, arg := range r.args(term) {
			readers[arg]++
		}
	}
	var parts []formula.ID
	aboveShared := map[formula.ID]bool{}
	for _, term := range cone {
		args := r.varying(term)
		aboveShared[term] = slices.ContainsFunc(args, func(arg formula.ID) bool {
			return aboveShared[arg] || readers[arg] > 1 && !r.ofOneInput(arg)
		})
		for _, arg := range args {
			if aboveShared[term] && !aboveShared[arg] && !slices.Contains(parts, arg) {
				parts = append(parts, arg)
			}
		}
	}
	if len(parts) == 0 || len(parts) > fewVariables || r.mayGuess {
		return
	}
	var variables []enclose.Variable
	for _, part := range parts {
		variables = append(variables, enclose.Variable{ID: part, Range: r.tighten(part, nil)})
	}
	if found, err := r.enclose(id, variables, searchByPartsGoal); err == nil {
		r.narrow(id, parts, found.Enclosure, replayCells(found))
	}
}

func (r *rangeFinder) search(id formula.ID, over []formula.ID, goal enclose.Goal) {
	if r.mayGuess && len(over) > 1 {
		r.guessed = true
		r.seen[id], r.settled[id] = r.sampler.of(id), true
		r.ranges.Narrow(id, r.sampler.guess(id))
		return
	}
	var variables []enclose.Variable
	for _, v := range over {
		variables = append(variables, enclose.Variable{ID: v, Range: r.ranges.Of(v)})
	}
	if len(over) == 1 {
		goal.MaxCells = min(oneVariableBonus*goal.MaxCells, maxOneVariableCells)
	} else if len(over) >= manyVariables && goal.Within == nil {
		goal.MaxCells = min(goal.MaxCells, maxManyVariableCells)
	}
	found, err := r.enclose(id, variables, goal)
	if err != nil {
		return
	}
	r.seen[id] = found.Seen.Hull(interval.Interval{Lo: found.Seen.Hi, Hi: found.Seen.Lo})
	r.settled[id] = found.Cells < goal.MaxCells
	if len(over) > 1 {
		r.seen[id] = r.seen[id].Hull(r.sampler.of(id).Intersect(found.Enclosure))
		r.stalled[id] = found.Cells > searchRounds[0].MaxCells && found.Enclosure.Width() > stalledShare*r.ranges.Of(id).Width()
	}
	r.narrow(id, over, found.Enclosure, replayCells(found))
}

func (r *rangeFinder) enclose(id formula.ID, variables []enclose.Variable, goal enclose.Goal) (enclose.Found, error) {
	key := searchKey{term: id, variables: fmt.Sprint(variables), goal: goal}
	if goal.Within != nil {
		key.goal.Within, key.within = nil, *goal.Within
	}
	if found, done := r.searches.found[key]; done {
		return found, nil
	}
	found, err := enclose.RangeIn(r.ctx, r.ranges.Region(), r.Graph, []enclose.Term{{ID: id, Weight: interval.One}}, variables, goal)
	if err == nil {
		r.searches.found[key] = found
	}
	if len(variables) > 1 {
		r.searches.work += found.Cells * len(r.Cone([]formula.ID{id}, nil))
	}
	return found, err
}

// replayCells is ample work for the checker to repeat a search.
func replayCells(found enclose.Found) int { return 1000 + 4*found.Cells }

// narrow records that a term lies in x, if that is news.
func (r *rangeFinder) narrow(id formula.ID, over []formula.ID, x interval.Interval, cells int) {
	if x.IsFinite() && !x.Encloses(r.ranges.Of(id)) {
		r.facts = append(r.facts, circuit.Fact{Kind: witness.Range, Term: id, Over: over, Aim: x, Cells: cells})
		r.ranges.Narrow(id, x)
	}
}
