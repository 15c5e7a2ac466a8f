package claim

import (
	"context"

	"github.com/epsnet/epsnet/internal/check/neurons"
	"github.com/epsnet/epsnet/internal/check/replay"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Sums returns a range on the box for each neuron's sum, in a piecewise-linear network.
// The ranges are proved if the model has no claim, or its claim has been rechecked.
func Sums(ctx context.Context, m *model.Model, box []interval.Interval) ([][]interval.Interval, error) {
	return neurons.Sums(ctx, m.Network, box, witnessedSums(ctx, m))
}

// witnessedSums returns the ranges that the witness proves, or nil. Only a rechecked claim says that the
// formula is defined on the box, which a replay needs.
func witnessedSums(ctx context.Context, m *model.Model) [][]interval.Interval {
	if m.Certificate == nil || m.Witness == nil {
		return nil
	}
	problem, err := formula.Parse(m.Formula, m.Box)
	if err != nil {
		return nil
	}
	bounds, err := replay.Check(ctx, problem, m.Network, m.Witness)
	if err != nil {
		return nil
	}
	return bounds.Sums
}
