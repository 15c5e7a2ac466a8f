package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
)

// ledger holds what has been proved so far. Verdicts are read from it alone, so no choice
// that a search makes, of where to look or when to stop, can make one false.
type ledger struct {
	*instance
	goal     Goal
	accounts []account

	route     string
	share     float64
	boxes     int
	rejection string // why the witness was of no use
	obstacle  string // what cut the work short
}

// account is what is known of one output's error, N − f.
type account struct {
	bound, runBound interval.Interval
	extremes        [2]extreme // for each of signs, the point at which sign·error is greatest

	noise float64 // bounds how far running the network moves this output
	grain float64 // the width that the checker's own rounding gives to a bound; it proves nothing
	// The widest enclosures, at a single point, of the error and of the formula alone. They only explain a verdict.
	blur, formulaBlur float64
}

var signs = [2]float64{-1, 1}

type extreme struct {
	at    []float64
	err   interval.Interval // contains the error there
	value interval.Interval // contains sign·error
}

func newLedger(in *instance, goal Goal) *ledger {
	if len(goal.Requirements) == 0 {
		goal.Requirements = make([]spec.Requirement, in.outputs)
	}
	all := interval.Entire()
	start := extreme{in.centre(), all, all}
	blank := account{bound: all, runBound: all, extremes: [2]extreme{start, start}, noise: math.Inf(1)}
	return &ledger{instance: in, goal: goal, accounts: slices.Repeat([]account{blank}, in.outputs), route: BySearch}
}

// narrow enters further enclosures. One with a NaN changes nothing.
func (a *account) narrow(bound, runBound interval.Interval) {
	a.bound = a.bound.Intersect(bound)
	a.runBound = a.runBound.Intersect(runBound).Intersect(a.bound.Widen(a.noise))
}

// certify enters the errors at a point.
func (l *ledger) certify(point []float64) {
	if !l.holds(point) {
		return
	}
	point = slices.Clone(point)
	for o, err := range l.errorsAt(point) {
		for k, sign := range signs {
			if best, value := &l.accounts[o].extremes[k], err.Scale(sign); value.Lo > best.value.Lo {
				*best = extreme{point, err, value}
			}
		}
	}
}

func (a *account) worst() extreme {
	if a.extremes[0].value.Lo > a.extremes[1].value.Lo {
		return a.extremes[0]
	}
	return a.extremes[1]
}

func (a *account) attained() float64 { return max(a.worst().value.Lo, 0) }

// bracket returns a bound that is close enough to the attained error. It stays under 1.1 times that when
// printed to three digits, unless the error is so small that the checker's own rounding hides it.
func (a *account) bracket() float64 {
	return max(1.085*a.attained(), a.attained()+float64(4*a.grain), 32*a.grain)
}

// aim returns an output's requirement, with the bracket as its tolerance if it has none.
func (l *ledger) aim(o int) spec.Requirement {
	r := l.goal.Requirements[o]
	if !r.Real.Given() {
		r.Real = spec.Absolute(l.accounts[o].bracket())
	}
	return r
}

// allowed returns the errors that the goal allows in real arithmetic.
func (l *ledger) allowed(o int) interval.Interval { return l.aim(o).Allowed() }

func (l *ledger) meetsBound(o int) bool { return l.aim(o).MetInReal(l.accounts[o].bound) }

func (l *ledger) meetsRunBound(o int) bool {
	return l.goal.Requirements[o].MetInRun(l.accounts[o].runBound)
}

// refutation returns a point at which the goal fails, if one is known. It prefers the point of the largest error.
func (l *ledger) refutation(o int) (extreme, bool) {
	a := &l.accounts[o]
	for _, point := range []extreme{a.worst(), a.extremes[0], a.extremes[1]} {
		if l.goal.Requirements[o].RefutedBy(point.err) {
			return point, true
		}
	}
	return extreme{}, false
}

func (l *ledger) verdictOf(o int) Verdict {
	if _, refuted := l.refutation(o); refuted {
		return Refuted
	}
	if l.meetsBound(o) && l.meetsRunBound(o) {
		return Proved
	}
	return Undecided
}

func (l *ledger) verdict() Verdict {
	verdict := Proved
	for o := range l.accounts {
		switch l.verdictOf(o) {
		case Refuted:
			return Refuted
		case Undecided:
			verdict = Undecided
		}
	}
	return verdict
}

func (l *ledger) result() (Result, error) {
	r := Result{Verdict: l.verdict(), Route: l.route, Share: min(l.share, 1), Boxes: l.boxes}
	for o := range l.accounts {
		a := &l.accounts[o]
		if a.extremes[0].value.Lo > -a.bound.Lo || a.extremes[1].value.Lo > a.bound.Hi {
			return Result{}, fmt.Errorf("the checker contradicts itself: output %d errs by more than its bound at a point; please report this with the network and the formula", o+1)
		}
		point, refuted := l.refutation(o)
		if !refuted {
			point = a.worst()
		}
		if l.vagueSide() >= 0 {
			point.at = nil
		}
		r.Outputs = append(r.Outputs, Output{l.verdictOf(o), a.bound, a.runBound, max(point.value.Lo, 0), slices.Clone(point.at)})
		if r.Verdict == Undecided && r.Reason == "" && l.verdictOf(o) == Undecided {
			r.Reason = l.reason(o)
		}
	}
	if r.Verdict == Proved {
		r.Share = 1
	}
	return r, nil
}

// whyLoose says why a search left a bound past its limit.
func (l *ledger) whyLoose(o int) string {
	a, allowed := &l.accounts[o], l.allowed(o)
	excess := max(allowed.Lo-a.bound.Lo, a.bound.Hi-allowed.Hi)
	const pointRoundings = 8 // a search gives up within a few widths of the enclosure at a point
	negligible := allowed.Mag() / 100
	switch vague := l.vagueSide(); {
	case excess <= negligible+float64(pointRoundings*a.grain):
		return "the error is within rounding of its limit, too close to tell"
	case vague >= 0:
		return fmt.Sprintf("the ends of the range of %s are known only to lie between %.3g and %.3g; write them as decimals",
			l.problem.Box[vague].Name, l.outer[vague].Lo, l.outer[vague].Hi)
	case a.formulaBlur > max(negligible, a.blur/pointRoundings):
		return "the formula cannot be evaluated closely enough in float64, even at a single point; rewrite it with smaller intermediate values"
	case a.blur > negligible:
		return "the network's weights magnify the checker's own rounding, so that the bound is loose even at a single point"
	}
	return "the bound stays loose on cells that are too small to halve, as it does where the formula or the network is very steep"
}

// reason says why an output is undecided.
func (l *ledger) reason(o int) string {
	var reason string
	switch a := &l.accounts[o]; {
	case l.obstacle != "" && a.blur > max(l.allowed(o).Width(), a.grain):
		reason = l.obstacle + ", and " + l.whyLoose(o)
	case l.obstacle != "":
		reason = l.obstacle
	case l.goal.WitnessOnly && l.route != ByWitness:
		reason = "there is no valid witness"
	case l.meetsBound(o) && !a.runBound.IsFinite():
		reason = fmt.Sprintf("the bound holds in real arithmetic, but none is known for running the network in %v", l.net.Precision())
	case l.meetsBound(o):
		reason = fmt.Sprintf("the bound holds in real arithmetic, but the rounding of %v takes it past the tolerance", l.net.Precision())
	case l.goal.WitnessOnly:
		reason = "the witness's bound does not meet the goal"
	case !a.bound.IsFinite():
		reason = "the values overflow"
	default:
		reason = l.whyLoose(o)
	}
	if l.outputs > 1 && l.obstacle == "" {
		reason = fmt.Sprintf("output %d: %s", o+1, reason)
	}
	if l.rejection != "" {
		reason += " (" + l.rejection + ")"
	}
	return reason
}
