package optimize

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// Minimax runs up to the given number of Lawson's rounds, and returns the fit with the least worst error.
// It stops once that is within the goal. A positive goal also ends the rounds when it is out of reach: the cost is a
// lower bound on the worst error, and the rounds that are left would not bring it to the goal at this round's pace.
func (s *Solver) Minimax(rounds int, goal float64) Fit {
	const warmUp = 3 // rounds whose pace says little
	best := s.Fit()
	for k := 0; k < rounds && best.Worst > goal && !best.Failed() && !s.budget.Spent(); k++ {
		s.reweigh()
		before := s.current.Cost
		s.step()
		if s.current.Worst < best.Worst {
			best = s.Fit()
		}
		finalCost := s.current.Cost * math.Pow(s.current.Cost/before, float64(rounds-k))
		if goal > 0 && k >= warmUp && finalCost > goal {
			break
		}
	}
	return best
}

// reweigh multiplies each point's weight by its error. No weight may fall to nothing, since the error's peaks move.
func (s *Solver) reweigh() {
	const (
		errorFloor = 0.1  // of the worst error: added to each, so that a point where the error crosses 0 survives the round
		evenShare  = 0.01 // of the weight: spread over all points
	)
	weights := make([]float64, len(s.rootWeights))
	kernel.Times(weights, s.rootWeights, s.rootWeights)
	for i := range weights {
		worst := 0.0
		for o := range s.targets.Rows {
			worst = max(worst, math.Abs(s.current.Residuals.Row(o)[i]))
		}
		weights[i] *= errorFloor + worst/s.current.Worst
	}
	total := sum(weights)
	for i, weight := range weights {
		s.rootWeights[i] = math.Sqrt((1-evenShare)*weight/total + evenShare/float64(len(weights)))
	}
	s.project(s.current)
}

func sum(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}
