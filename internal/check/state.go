package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// state holds what has been proved so far. Verdicts are read from it alone, so no choice
// that a search makes, of where to look or when to stop, can make one false.
type state struct {
	*instance
	goal   Goal
	known  []outputState // for each quantity that is measured
	filter *enclose.Filter

	route        string
	share        float64
	boxes        int
	through      []float64
	sums         [][]interval.Interval
	rejection    string // why the witness was of no use
	interruption string // what cut the work short

	extremesCells int // the boxes to spend on a goal's Extremes
}

// outputState is what is known of one output's error, N − f.
type outputState struct {
	bound, runBound interval.Interval
	extremes        [2]extreme // for each of signs, the point at which sign·error is greatest
	noise           float64    // bounds how far running the network moves this output

	// The rest prove nothing. They set the aim where there is no tolerance, and explain a verdict.
	resolution               float64 // the width that the checker's own rounding gives to a bound
	leeway                   float64 // for an integer network, the largest error that a runtime is allowed at a single point
	pointWidth, formulaWidth float64 // the widest enclosures, at a single point, of the error and of the formula alone
}

var signs = [2]float64{-1, 1}

// extreme is a point of the box, with its proved error.
type extreme struct {
	at    []float64
	err   interval.Interval // contains the error there
	value interval.Interval // contains sign·error
}

func newState(in *instance, goal Goal) *state {
	if len(goal.Requirements) == 0 {
		goal.Requirements = make([]spec.Requirement, in.outputs)
	}
	asked := goal.Requirements
	goal.Requirements, in.weighted = weigh(asked)
	goal.Requirements, in.ranged = confine(goal.Requirements, asked)
	all := interval.Entire()
	start := extreme{in.centre(), all, all}
	if len(in.problem.Conditions) > 0 {
		start.at = nil // the centre may be outside the domain
	}
	blank := outputState{bound: all, runBound: all, extremes: [2]extreme{start, start}, noise: math.Inf(1)}
	return &state{instance: in, goal: goal, known: slices.Repeat([]outputState{blank}, in.measured()), route: BySearch,
		extremesCells: maxExtremesCells, filter: in.region().AsWritten()}
}

// narrow enters further enclosures. One with a NaN changes nothing.
func (out *outputState) narrow(bound, runBound interval.Interval) {
	out.bound = out.bound.Intersect(bound)
	out.runBound = out.runBound.Intersect(runBound).Intersect(out.bound.Widen(out.noise))
}

// certify enters the errors at a point.
func (s *state) certify(point []float64) {
	if !s.inDomain(point, s.filter) {
		return
	}
	point = slices.Clone(point)
	for o, err := range s.errorsAt(point) {
		for k, sign := range signs {
			if best, value := &s.known[o].extremes[k], err.Scale(sign); value.Lo > best.value.Lo {
				*best = extreme{point, err, value}
			}
		}
	}
}

func (out *outputState) worst() extreme {
	if out.extremes[0].value.Lo > out.extremes[1].value.Lo {
		return out.extremes[0]
	}
	return out.extremes[1]
}

func (out *outputState) attained() float64 { return max(out.worst().value.Lo, 0) }

const (
	bracketRatio  = 1.085 // stays under 1.1 when the bound and the attained error are printed to three digits
	bracketMargin = 4     // in resolutions: no bound gets closer than this to the attained error
	roundingLevel = 32    // in resolutions: an error below this is hidden by the checker's own rounding
)

// bracket returns a bound that is close enough to the attained error.
func (out *outputState) bracket() float64 {
	return max(bracketRatio*max(out.attained(), out.leeway), out.attained()+float64(bracketMargin*out.resolution), roundingLevel*out.resolution)
}

// aim returns an output's requirement, with the bracket as its tolerance if it has none.
func (s *state) aim(o int) spec.Requirement {
	r := s.goal.Requirements[o]
	if !r.Real.Given() {
		r.Real = spec.Absolute(s.known[o].bracket())
	}
	return r
}

// allowed returns the errors that the goal allows in real arithmetic.
func (s *state) allowed(o int) interval.Interval {
	if s.wantsExtremes(o) {
		return s.allowedExtremes(o)
	}
	return s.aim(o).Allowed()
}

func (s *state) meetsBound(o int) bool {
	if s.wantsExtremes(o) {
		return s.allowedExtremes(o).Encloses(s.known[o].bound)
	}
	return s.aim(o).MetInReal(s.known[o].bound)
}

func (s *state) meetsRunBound(o int) bool {
	return s.goal.Requirements[o].MetInRun(s.known[o].runBound)
}

// refutation returns a point at which the goal fails, if one is known. It prefers the point of the largest error.
func (s *state) refutation(o int) (extreme, bool) {
	out := &s.known[o]
	for _, point := range []extreme{out.worst(), out.extremes[0], out.extremes[1]} {
		if s.goal.Requirements[o].RefutedBy(point.err) {
			return point, true
		}
	}
	return extreme{}, false
}

func (s *state) verdictOf(o int) Verdict {
	if _, refuted := s.refutation(o); refuted {
		return Refuted
	}
	if s.meetsBound(o) && s.meetsRunBound(o) {
		return Proved
	}
	return Undecided
}

func (s *state) verdict() Verdict {
	verdict := Proved
	for o := range s.known {
		switch s.verdictOf(o) {
		case Refuted:
			return Refuted
		case Undecided:
			verdict = Undecided
		}
	}
	return verdict
}

func (s *state) result() (Result, error) {
	r := Result{Verdict: s.verdict(), Route: s.route, Share: min(s.share, 1), Through: s.through, Boxes: s.boxes, Sums: s.sums}
	for o := range s.known {
		out := &s.known[o]
		if out.extremes[0].value.Lo > -out.bound.Lo || out.extremes[1].value.Lo > out.bound.Hi {
			return Result{}, fmt.Errorf("the checker contradicts itself: output %d errs by more than its bound at a point; "+
				"please report this with the network and the formula", s.outputOf(o)+1)
		}
		point, refuted := s.refutation(o)
		if !refuted {
			point = out.worst()
		}
		if s.impreciseSide() >= 0 {
			point.at = nil
		}
		if s.net.Precision() == network.Float16 { // few numbers may be a run's inputs, but no run bound is below the bound
			out.runBound = out.runBound.Hull(out.bound)
		}
		switch {
		case o < s.outputs:
			r.Outputs = append(r.Outputs, Output{
				Verdict: s.verdictOf(o), Error: out.bound, RunError: out.runBound, Attained: max(point.value.Lo, 0), At: slices.Clone(point.at),
				Values: interval.Entire(), RunValues: interval.Entire(),
			})
			r.Outputs[o].Least, r.Outputs[o].Greatest = s.extremesOf(o)
		case o < s.firstRanged():
			s.addWeighted(&r, o)
		default:
			s.addRanged(&r, o)
		}
		if r.Verdict == Undecided && r.Reason == "" && s.verdictOf(o) == Undecided {
			r.Reason = s.reason(o)
		}
	}
	if r.Verdict == Proved {
		r.Share = 1
	}
	return r, nil
}
