package build

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/network"
)

// floorRoundings is how many roundings of an output's size a network can be expected to err by, at the least.
const floorRoundings = 16

// useFloat64 is the advice for a miss that float64 would mend.
const useFloat64 = "use Options.Precision float64"

func (s *search) roundingFloor(values interval.Interval) float64 {
	return floorRoundings * s.Arithmetic().Unit() * values.Mag()
}

// belowRoundingFloor reports whether an output's tolerance is only a few roundings of its size.
func (s *search) belowRoundingFloor(o int) bool {
	largest := interval.Point(s.sampled[o].Mag())
	return s.Spec.Tolerance(o).Given() && s.Spec.Tolerance(o).At(largest).Lo < s.roundingFloor(s.sampled[o])
}

// anyBelowRoundingFloor reports whether some tolerance is, so that no fit can reach it.
func (s *search) anyBelowRoundingFloor() bool {
	for o := range s.sampled {
		if s.belowRoundingFloor(o) {
			return true
		}
	}
	return false
}

// explainMiss says why the structural network that came nearest does not meet its tolerance, and what to do about it.
func (s *search) explainMiss(nearest *driver.Result) *driver.Unmet {
	for o, name := range s.Spec.Problem.OutputNames {
		bound, eps := nearest.Judged(o), s.Spec.Tolerance(o)
		unmet := &driver.Unmet{Nearest: nearest}
		switch {
		case bound <= s.Spec.Limits()[o]:
			continue
		case math.IsInf(bound, 1):
			unmet.Nearest = nil
			unmet.Reason = fmt.Sprintf("no finite bound was proved for %s in %v (%s); rescale the formula or shrink the box",
				name, s.Precision, nearest.Proof.Reason)
		case eps.IsRelative():
			unmet.Reason = s.explainRelativeMiss(nearest, o)
		case s.worseThanConstant(nearest, o) && !s.belowRoundingFloor(o):
			unmet.Nearest = nil
			unmet.Reason = fmt.Sprintf("no network was proved in %v to be nearer to %s than a constant is; "+
				"shrink the box, or rewrite the formula so that its parts vary less", s.Precision, name)
		case s.notByRounding(nearest, o):
			unmet.Reason = fmt.Sprintf("the best bound proved for %s is %s; "+
				"raise Options.Eps, shrink the box, or rewrite the formula so that its parts vary less", name, decimal.Up(bound, 3))
		default:
			unmet.Reason = fmt.Sprintf("eps %v for %s is under the rounding floor of the networks found in %v: "+
				"the best bound reached is %s; %s",
				eps, name, s.Precision, decimal.Up(bound, 3), s.roundingAdvice())
		}
		return unmet
	}
	return &driver.Unmet{Nearest: nearest, Reason: "the checker did not accept the network: " + nearest.Proof.Reason}
}

func (s *search) explainRelativeMiss(nearest *driver.Result, o int) string {
	advice := "raise Options.Rel, or shrink the box"
	if values := s.sampled[o]; s.Spec.Limits()[o] < s.Spec.Tolerance(o).At(values).Hi/2 {
		advice = fmt.Sprintf("its size runs from about %.2g to %.2g, and rounding follows the largest; "+
			"allow an absolute part with Options.Eps, %s", values.Mig(), values.Mag(), advice)
	}
	return fmt.Sprintf("the best bound proved for %s in %v is %s times its tolerance of %v; %s", s.Spec.Problem.OutputNames[o],
		s.Precision, decimal.Up(nearest.Judged(o)/s.Spec.Limits()[o], 3), s.Spec.Tolerance(o), advice)
}

// nearZeroAdvice returns the reason for a miss. It blames a relative tolerance with no absolute part where that is the likely cause:
// the output changes sign across a gap, so that its range holds 0, or it spans more powers of ten than a network can follow.
func (s *search) nearZeroAdvice(unmet *driver.Unmet) string {
	const (
		widestSpan = 1e100 // at 1%, that takes about 600 neurons in one layer
		mend       = "add an absolute part with Options.Eps"
	)
	for o, values := range s.sampled {
		name := s.Spec.Problem.OutputNames[o]
		switch {
		case !s.Spec.Tolerance(o).IsOnlyRelative() || unmet.OverLimit:
		case values.Lo < 0 && values.Hi > 0:
			return fmt.Sprintf("no network was proved to follow %s to a relative error alone while it changes sign across a gap; "+
				"%s, or compile each side of the gap by itself", name, mend)
		case values.Mag() > widestSpan*values.Mig():
			return fmt.Sprintf("no network was proved to follow %s to a relative error alone, since its size runs from about %.2g to %.2g; "+
				"%s, or shrink the box", name, values.Mig(), values.Mag(), mend)
		}
	}
	return unmet.Reason
}

// notByRounding reports whether rounding is clearly not the cause of a miss: it adds little to the bound, which is far above the floor.
// With a smooth activation it may always be, since the weights are large.
func (s *search) notByRounding(miss *driver.Result, o int) bool {
	const addsLittle, farAbove = 1.5, 1e10
	output := miss.Proof.Outputs[o]
	return s.piecewiseLinear() && output.RunBound() < addsLittle*output.Bound() &&
		miss.Judged(o) > farAbove*s.Arithmetic().Unit()*s.sampled[o].Mag()
}

func (s *search) roundingAdvice() string {
	advice := "raise Options.Eps to that"
	if s.Arithmetic().Narrow() {
		advice += ", " + useFloat64
	}
	if !s.Spec.Ideal {
		advice += ", or use Options.Ideal to leave the rounding of a run out of the claim"
	}
	return advice
}

// float64Advice returns what to add to a structural refusal in a narrow format, if a trial shows that float64 meets the request.
func (s *search) float64Advice(ctx context.Context, unmet *driver.Unmet) string {
	if !s.Arithmetic().Narrow() || strings.Contains(unmet.Reason, useFloat64) {
		return ""
	}
	s.Report("trying float64")
	request := s.Request
	request.Precision, request.Progress = network.Float64, nil
	trial := s.under(driver.New(request))
	if _, err := trial.buildStructural(ctx, s.MaxDepth); err != nil {
		return ""
	}
	return fmt.Sprintf("; or %s, in which %d neurons meet it", useFloat64, trial.Best().Network.Size().Neurons)
}

// worseThanConstant reports whether an output misses its tolerance by clearly more than a constant would, to judge by samples.
func (s *search) worseThanConstant(miss *driver.Result, o int) bool {
	const room = 1.1 // for extremes that the samples missed
	values := s.sampled[o]
	if at := miss.Proof.Outputs[o].At; at != nil {
		atWorst := make([]float64, len(s.sampled))
		s.Spec.Problem.Evaluator().Eval(atWorst, at)
		values = sample.Including(values, atWorst[o])
	}
	constantsError := room*values.Rad() + s.roundingFloor(values)
	return !(miss.Judged(o) <= max(constantsError, s.Spec.Limits()[o]))
}

// worthShowing reports whether there is a nearest miss that says anything.
func (s *search) worthShowing(miss *driver.Result) bool {
	for o := range s.sampled {
		if miss == nil || s.worseThanConstant(miss, o) {
			return false
		}
	}
	return true
}
