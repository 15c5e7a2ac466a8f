package compile

import (
	"context"
	"fmt"
	"strings"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/network"
)

// useFloat64 is the advice for a miss that float64 would mend.
const useFloat64 = "use --precision float64"

// float64Advice returns what to add to a structural refusal in float32, if a trial shows that float64 meets the request.
func (r *request) float64Advice(ctx context.Context, unmet *UnmetError) string {
	if !arith.Of(r.Precision).Narrow() || strings.Contains(unmet.Reason, useFloat64) {
		return ""
	}
	r.Progress("trying float64")
	double := *r
	double.Precision, double.Progress = network.Float64, func(string) {}
	result, _, err := searchStructural(ctx, &double)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("; or %s, in which %d neurons meet it", useFloat64, result.Model.Network.Size().Neurons)
}

// worseThanConstant reports whether an output misses its tolerance by clearly more than a constant would, to judge by samples.
func (r *request) worseThanConstant(miss *Result, o int) bool {
	const room = 1.1 // for extremes that the samples missed
	output, values := miss.Proof.Outputs[o], r.sampled[o]
	if output.At != nil {
		atWorst := make([]float64, len(r.sampled))
		r.problem.Evaluator().Eval(atWorst, output.At)
		values = including(values, atWorst[o])
	}
	limit := room*values.Rad() + floorRoundings*arith.Of(r.Precision).Unit()*values.Mag()
	return r.Eps != nil && !(r.judged(output) <= max(limit, r.Eps[o]))
}

// nearest returns a miss if it is worth showing, and otherwise nil.
func (r *request) nearest(miss *Result) *Result {
	for o := range r.sampled {
		if miss == nil || r.worseThanConstant(miss, o) {
			return nil
		}
	}
	return miss
}
