package check

import "fmt"

// This file words an undecided verdict, and decides nothing.

// whyLoose says why a search left a bound past its limit.
func (s *state) whyLoose(o int) string {
	out, allowed := &s.known[o], s.allowed(o)
	excess := max(allowed.Lo-out.bound.Lo, out.bound.Hi-allowed.Hi)
	const pointRoundings = 8          // a search gives up within a few widths of the enclosure at a point
	negligible := allowed.Mag() / 100 // a width below this is not what decides the verdict
	switch side := s.impreciseSide(); {
	case excess <= negligible+float64(pointRoundings*out.resolution):
		return "the error is within rounding of its limit, too close to tell"
	case side >= 0:
		return fmt.Sprintf("the ends of the range of %s are known only to lie between %.3g and %.3g; write them as decimals",
			s.problem.Box[side].Name, s.outer[side].Lo, s.outer[side].Hi)
	case out.formulaWidth > max(negligible, out.pointWidth/pointRoundings):
		return "the formula cannot be evaluated closely enough in float64, even at a single point; " +
			"rewrite it with smaller intermediate values"
	case s.integers != nil && out.leeway > allowed.Mag():
		return "the exact arithmetic may meet the goal, but a runtime that rounds a near tie the other way, or saturates a product, may not"
	case out.pointWidth > negligible:
		return "the network's weights magnify the checker's own rounding, so that the bound is loose even at a single point"
	}
	return "the bound stays loose on cells that are too small to halve, as it does where the formula or the network is very steep"
}

// reason says why an output is undecided.
func (s *state) reason(o int) string {
	var reason string
	switch out := &s.known[o]; {
	case s.interruption != "" && out.pointWidth > max(s.allowed(o).Width(), out.resolution):
		reason = s.interruption + ", and " + s.whyLoose(o)
	case s.interruption != "":
		reason = s.interruption
	case o >= s.firstRanged():
		reached := out.bound.Hull(out.runBound)
		reason = fmt.Sprintf("the output is known only to lie between %.6g and %.6g, and its range is %v",
			reached.Lo, reached.Hi, s.goal.Requirements[o].Range)
	case s.goal.WitnessOnly && s.route != ByWitness:
		reason = "there is no valid witness"
	case s.meetsBound(o) && !out.runBound.IsFinite():
		reason = fmt.Sprintf("the bound holds in real arithmetic, but none is known for running the network in %v", s.net.Precision())
	case s.meetsBound(o):
		reason = fmt.Sprintf("the bound holds in real arithmetic, but the rounding of %v takes it past the tolerance", s.net.Precision())
	case s.goal.WitnessOnly:
		reason = "the witness's bound does not meet the goal"
	case !out.bound.IsFinite():
		reason = "the values overflow"
	default:
		reason = s.whyLoose(o)
	}
	if s.outputs > 1 && s.interruption == "" {
		reason = fmt.Sprintf("output %d: %s", s.outputOf(o)+1, reason)
	}
	if s.rejection != "" {
		reason += " (" + s.rejection + ")"
	}
	return reason
}
