package verify

import (
	"context"

	"github.com/epsnet/epsnet/internal/check/neurons"
	"github.com/epsnet/epsnet/internal/check/replay"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Sums returns a proved range for each neuron's sum, in a piecewise-linear network, on a box within the model's own.
// If the model has conditions, the ranges hold only where those do.
func (c Certified) Sums(ctx context.Context, box []interval.Interval) ([][]interval.Interval, error) {
	return neurons.Sums(ctx, c.model.Network, box, c.witnessedSums(ctx))
}

// witnessedSums returns the ranges that the witness proves, or nil. Only a proved claim says that the
// formula is defined on the box, which a replay needs.
func (c Certified) witnessedSums(ctx context.Context) [][]interval.Interval {
	m := c.model
	if m.Certificate == nil || m.Witness == nil {
		return nil
	}
	bounds, err := replay.Check(ctx, c.problem, m.Network, m.Witness)
	if err != nil {
		return nil
	}
	return bounds.Sums
}
