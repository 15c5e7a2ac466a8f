package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// check proposes a network, with as many boxes as the network's size leaves affordable.
func (s *sizeSearch) check(layers []network.Layer, aim []spec.Requirement) *driver.Result {
	const (
		// On one box, each weight costs so much for each input. A neuron or a node of the formula costs as much as several weights.
		weightWork, weightsPerNode = 100, 20
		penaltyGrowth              = 3 // after a weight was over the limit
	)
	built, err := network.New(len(s.centre), s.Precision, layers)
	if err != nil {
		s.obstacle = err.Error()
		return nil
	}
	size := built.Size()
	boxWork := float64(size.Nonzeros+weightsPerNode*(size.Neurons+len(s.problem.Graph.Nodes))) * weightWork * float64(len(s.used))
	maxBoxes := int(s.proofWork(size.Neurons)/boxWork) + 1
	result, err := s.driver.Propose(s.budget.Context, driver.Candidate{Method: "fit", Network: built, Aim: aim, MaxBoxes: maxBoxes})
	if _, overLimit := errors.AsType[*driver.Unmet](err); overLimit {
		s.obstacle = fmt.Sprintf("the fit needs a weight of %.3g", size.Magnitude)
		s.weightPenalty *= penaltyGrowth
		return nil
	}
	if err != nil {
		s.err = err
		return nil
	}
	s.budget.Used += boxWork * float64(result.Proof.Boxes)
	return result
}

// proofWork returns the work that the proof of so many neurons may have. Where the tolerance is met already, that is in
// proportion to what the network would save, and shrinks after each proof that came to nothing.
func (s *sizeSearch) proofWork(neurons int) float64 {
	const mostWork, afterUndecided = 5e10, 0.25
	work := min(2*s.Work+4*probeWork, mostWork)
	if s.optional() {
		saving := 1 - float64(neurons)/float64(s.driver.Best().Network.Size().Neurons)
		return worthOf(saving, work) * math.Pow(afterUndecided, float64(s.undecided))
	}
	return work
}

// accept reports whether a network is the smallest so far to meet the tolerances.
//
// Most such networks are soon beaten by a smaller one, so their sampled error is believed, and proveSmallest proves the last.
// But while the driver has no network at all, the proof comes at once: a deadline must find an answer, and growth must
// not end on a network that has missed a spike.
func (s *sizeSearch) accept(net *trained) bool {
	if !s.Spec.HasTolerance() || !(net.worst <= s.goal) || net.neurons() >= s.sizeToBeat() {
		return false
	}
	if s.driver.Best() == nil {
		return s.prove(net)
	}
	s.unproved = append(s.unproved, *net)
	return true
}

// proveSmallest proves the smallest of the accepted networks that it can, of those that beat the driver's best.
//
// If the checker refutes them, the samples have flattered the fit. Then the search that found them is run again, with more
// room under the tolerance, since a slightly larger network may still be far smaller than the best.
func (s *sizeSearch) proveSmallest(search func()) {
	const (
		attempts   = 3
		tightening = 0.92 // of the goal, for each further attempt
		workShare  = 0.5  // of the whole search's work, likewise
	)
	for attempt := 1; s.refutesAccepted() && attempt < attempts; attempt++ {
		s.goal *= tightening
		s.budget.Limit = s.budget.Used + workShare*s.Work
		search()
	}
}

// refutesAccepted tries to prove the accepted networks, the smallest first, and forgets them.
// It reports whether some were tried, and all of those were refuted.
func (s *sizeSearch) refutesAccepted() (refuted bool) {
	const mostNetworks = 2 // if so many fail, the next would too
	nets := s.unproved[max(len(s.unproved)-mostNetworks, 0):]
	s.unproved = nil
	for _, net := range slices.Backward(nets) {
		if s.halted() || net.neurons() >= s.driver.Best().Network.Size().Neurons {
			break
		}
		if s.prove(&net) {
			return false
		}
		refuted = s.undecided == 0 && !s.halted()
	}
	return refuted
}

// prove reports whether the checker agrees that a network meets the tolerances.
// A point that refutes it is trained on, and the network changes.
func (s *sizeSearch) prove(net *trained) bool {
	const (
		tries      = 4
		repairWork = 8 * probeWork // for training after each try, even if the search has used all its own
		tightening = 0.8           // of the goal: more room under the tolerance makes a proof cheaper, and leaves room for rounding
	)
	for try := 0; try < tries && net.worst <= s.goal; try++ {
		result := s.check(s.export(*net), nil)
		switch {
		case result == nil:
			return false
		case result.Proved():
			s.proved = result
			return true
		case result.Refuted():
			s.obstacle = ""
			for _, point := range result.Counterexamples() {
				s.addCounterexample(point)
			}
		default:
			s.obstacle = result.Proof.Reason
			s.goal *= tightening
			s.undecided++
		}
		if s.halted() {
			break
		}
		limit := s.budget.Limit
		s.budget.Limit = max(limit, s.budget.Used+repairWork)
		*net = s.repair(*net, s.goal)
		s.budget.Limit = limit
	}
	return false
}

// addCounterexample adds a point of the box to the hard ones, with neighbours at many distances, since it may lie on a spike.
func (s *sizeSearch) addCounterexample(point []float64) {
	const points, farthest, decay = 16, 0.1, 0.7 // the distances fall from a tenth of the radius to a two-thousandth
	for k := range points {
		inputs := make([]float64, len(s.used))
		for j, i := range s.used {
			inputs[j] = (point[i] - s.centre[i]) / s.radius[i]
			if k > 0 {
				inputs[j] += farthest * math.Pow(decay, float64(k)) * s.random.NormFloat64()
			}
		}
		s.hard = append(s.hard, s.sampleAt(inputs))
	}
}

// bracket has the checker bound a network's error, with no tolerance to meet. It returns nil if it cannot.
func (s *sizeSearch) bracket(net trained) *driver.Result {
	if net.hidden == nil || s.Rival && net.worst >= s.ToBeat {
		return nil
	}
	aim := make([]spec.Requirement, len(s.scale))
	result := s.check(s.export(net), aim)
	if result != nil && !result.Proved() && s.budget.Context.Err() == nil {
		// The bracket is wide, as it must be for an error at the level of rounding, but its upper end stands.
		for o, output := range result.Proof.Outputs {
			aim[o].Real = spec.Finite().AtMost(2 * output.Bound())
		}
		result = s.check(s.export(net), aim)
	}
	if result != nil && !result.Proved() {
		s.obstacle = result.Proof.Reason
		return nil
	}
	return result
}

// unmet explains why nothing was proved.
func (s *sizeSearch) unmet() error {
	if s.closest.hidden == nil {
		return &driver.Unmet{Reason: "fitting found no network"}
	}
	n, worst := s.closest.neurons(), s.closest.worst
	unmet := &driver.Unmet{Reason: fmt.Sprintf("the best fit, of %d neurons, has a sampled error of %.3g times eps", n, worst)}
	if !s.Spec.HasTolerance() || worst <= 1 {
		unmet.Reason = fmt.Sprintf("a fit of %d neurons was not proved", n)
		if s.obstacle != "" {
			unmet.Reason += ": " + s.obstacle
		}
	} else if !s.Rival {
		unmet.Nearest = s.bracket(s.closest)
	}
	if unmet.Nearest != nil {
		unmet.Reason += " (the best bound reached is " + decimal.Up(unmet.Nearest.Worst(), 3) + ")"
	}
	return unmet
}

// fitCurve hands a function of one variable to Curve, which copes with singular ends, and reports whether that was proved.
func (s *sizeSearch) fitCurve() bool {
	if len(s.used) > 1 || len(s.scale) > 1 || s.piecewiseLinear {
		return false
	}
	i := s.used[0]
	lo, hi := enclose.Sides(s.problem)
	point := slices.Clone(s.centre)
	f := func(t float64) float64 {
		point[i] = t
		return s.formula.First(point...)
	}
	if span := (interval.Interval{Lo: lo[i], Hi: hi[i]}); enclose.NewRegion(s.problem, s.problem.Graph).Gaps(formula.ID(i), span) != nil {
		return false
	}
	request := CurveRequest{F: f, Lo: lo[i], Hi: hi[i],
		Activation: s.Activation, Precision: s.Precision, MaxWeight: s.MaxWeight, Seed: s.Seed}
	if s.Spec.Ideal {
		request.Precision = network.Float64
	}
	const tries, aim = 3, 0.97 // the aim is a share of the goal, since Curve only estimates the checker's rounding
	for range tries {
		sum, met := NewCurve(request).Within(s.budget.Context, aim*s.goal*s.scale[0])
		if !met || len(sum.Weights) > s.Neurons || len(sum.Weights) == 0 {
			return false
		}
		layer := network.Layer{Activation: activation.Activation(s.Activation)}
		output := network.Neuron{Bias: sum.Offset}
		for k, slope := range sum.Slopes {
			layer.Neurons = append(layer.Neurons, network.Neuron{Weights: []network.Weight{{From: i, Value: slope}}, Bias: sum.Biases[k]})
			output.Weights = append(output.Weights, network.Weight{From: k, Value: sum.Weights[k]})
		}
		result := s.check([]network.Layer{layer, {Neurons: []network.Neuron{output}}}, nil)
		if result == nil || !result.Proved() && !result.Refuted() {
			return false
		}
		if result.Proved() {
			s.proved = result
			return true
		}
		at := result.Proof.Outputs[0].At
		if at == nil {
			return false
		}
		request.Points = append(request.Points, at[i])
	}
	return false
}
