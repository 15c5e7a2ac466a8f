package estimate

import (
	"cmp"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/learn/train"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/sigma"
)

// recipe turns the theorems' number of units u into sizes. The orders of growth are theirs; the constants are empirical.
type recipe struct {
	alpha      float64
	activation string
	depth      int     // dense layers, up to e^10 rows
	width      growth  // per unit
	ramps      growth  // per unit and input
	sparsity   float64 // per u·log n
	rampGain   float64
	decay      float64
	effort     float64 // the share of the full number of steps
}

// growth is a size that is proportional to the number of units, up to a ceiling.
type growth struct {
	factor  float64
	ceiling int
}

func (g growth) at(units float64) int { return min(int(math.Ceil(g.factor*units)), g.ceiling) }

// recipes suit a rough function, a smooth one, and a simple one under some noise and under much. So the flexible ones come first.
var recipes = []recipe{
	{1, "relu", 2, growth{2, 64}, growth{2, 128}, 3, 0.5, 0.2, 1},
	{4, "swish", 3, growth{4, 32}, growth{16, 32}, 12, 0.1, 0.05, 1},
	{8, "swish", 2, growth{8, 32}, growth{8, 8}, 12, 0.3, 1, 0.25},
	{8, "swish", 2, growth{8, 32}, growth{8, 8}, 12, 0.3, 6, 0.25},
}

const (
	members     = 4    // averaged in the final network
	minSparsity = 2500 // the theorems' order would prune a small table's network to almost nothing
	maxRamps    = 1024 // over all inputs
)

type candidate struct {
	alpha float64
	plan  train.Plan
}

func candidatesFor(data train.Data, opts Options) ([]candidate, error) {
	n, d := len(data.Y), data.Inputs()
	var candidates []candidate
	for _, r := range recipes {
		r.alpha = cmp.Or(opts.Alpha, r.alpha)
		units := train.RegressionUnits(n, d, r.alpha)
		if data.Loss != train.Squared {
			units = train.ClassificationUnits(n, d, r.alpha, 0)
		}
		plan, ok := r.plan(n, d, units), true
		plan.Classes = classCount(data)
		plan.Activation = sigma.Func(opts.Activation)
		if plan.Activation.IsIdentity() {
			var err error
			if plan.Activation, err = sigma.Parse(r.activation); err != nil {
				return nil, err
			}
		}
		if opts.MaxNonzeros > 0 {
			plan, ok = plan.Within(opts.MaxNonzeros, n, d)
		}
		if ok {
			candidates = append(candidates, candidate{r.alpha, plan})
		}
	}
	if candidates == nil {
		return nil, fmt.Errorf("%d non-zeros are too few for a network that scales its inputs and clips its output: allow %d or more",
			opts.MaxNonzeros, 100+4*classCount(data))
	}
	return candidates, nil
}

func (r recipe) plan(n, d int, units float64) train.Plan {
	log := math.Log(float64(n))
	const (
		// A member sees about so many passes over the rows, within limits on the rows that it sees in all.
		passes, leastSeen, mostSeen = 30, 256e3, 4e6
		// The least training takes these steps and batches, and they grow alike. A batch is a whole number of vectors.
		leastSteps, leastBatch, lanes = 4000, 64, 8
		logPerLayer                   = 5 // the depth grows as log n
	)
	scale := math.Sqrt(min(max(passes*float64(n), leastSeen), mostSeen) / leastSeen)
	return train.Plan{
		Members:  members,
		Depth:    r.depth + max(int(log/logPerLayer)-1, 0),
		Width:    (r.width.at(units) + kernel.RowQuantum - 1) / kernel.RowQuantum * kernel.RowQuantum,
		Ramps:    min(r.ramps.at(units/float64(d)), maxRamps/d),
		Sparsity: max(minSparsity, int(math.Ceil(r.sparsity*units*log))),
		RampGain: r.rampGain,
		Decay:    r.decay / scale / scale,
		Steps:    int(leastSteps/train.ProgressSteps*scale*r.effort) * train.ProgressSteps,
		Batch:    min(int(leastBatch/lanes*scale)*lanes, n),
	}
}
