package direct

import (
	"context"
	"math"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// cutCells limits the work on one cut. With less, the cut is looser.
const cutCells = 1500

// ProveCut returns a cut that holds on the whole domain, where the formula must be known to be defined.
// It has the slopes of the one proposed, whose limit only says when the search may stop. The result's limit may be −∞.
func ProveCut(ctx context.Context, p *formula.Problem, cut mip.Cut) (mip.Cut, error) {
	sum := []enclose.Term{{ID: p.Outputs[cut.Output], Weight: interval.Point(cut.Sign)}}
	for _, slope := range cut.Slopes {
		sum = append(sum, enclose.Term{ID: formula.ID(slope.Column), Weight: interval.Point(slope.Weight)})
	}
	ranges := enclose.BoxRanges(p, p.Graph.Clone())
	var over []enclose.Variable
	for _, input := range p.Graph.Inputs(p.Outputs[cut.Output]) {
		over = append(over, enclose.Variable{ID: input, Range: ranges.Of(input)})
	}
	goal := enclose.Goal{Within: &interval.Interval{Lo: cut.Limit, Hi: math.Inf(1)}, MaxCells: cutCells}
	found, err := enclose.Range(ctx, p.Graph, sum, over, goal)
	cut.Limit = found.Enclosure.Lo
	return cut, err
}
