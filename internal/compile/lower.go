package compile

import (
	"context"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/theory"
)

// maxCurvatureTerms keeps the lower bound to milliseconds.
const maxCurvatureTerms = 300

// lowerBoundNotes says how few neurons any one-input ReLU network of the result's depth could have, where that is proved to be some.
func lowerBoundNotes(ctx context.Context, p *formula.Problem, f sigma.Func, r *Result) []string {
	depth, eps := r.Model.Network.Size().Depth, r.Model.Certificate.Outputs[0].Eps
	if !f.IsReLU() || depth == 0 || !(eps > 0 && eps <= math.MaxFloat64) || len(p.Graph.Nodes) > maxCurvatureTerms {
		return nil
	}
	curvature, err := theory.NewCurvature(ctx, p.Text, p.BoxText)
	if err != nil {
		return nil // it takes one input and one output
	}
	least := curvature.LeastNeurons(depth, interval.NextUp(eps)) // the decimal may be above its float
	if least < 2 {
		return nil
	}
	return []string{fmt.Sprintf("any ReLU network of depth %d needs at least %d neurons to meet this eps (proved from the formula's curvature)", depth, least)}
}
