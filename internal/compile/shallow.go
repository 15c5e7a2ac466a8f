package compile

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/epsnet/epsnet/internal/num/arith"
)

// buildStructural searches under the request's limit on depth and, if that fails, under ever tighter ones. A shallow block
// takes more neurons than a deep one, but it rounds less and needs smaller weights.
func buildStructural(ctx context.Context, r *request) (*Result, error) {
	result, depth, err := searchStructural(ctx, r)
	unmet, missed := errors.AsType[*UnmetError](err)
	if !missed || r.Eps == nil {
		return result, err
	}
	tooLarge := unmet.Best != nil && r.Neurons > 0 && unmet.Best.Model.Network.Size().Neurons > r.Neurons
	if tooLarge || !arith.Of(r.Precision).Narrow() && r.drownsInRounding() {
		return nil, unmet
	}
	advice := r.float64Advice(ctx, unmet) // first, so that a deadline does not lose it
	shallow, last := *r, unmet
	for shallow.MaxDepth != 1 && depth != 1 {
		shallow.MaxDepth = shallow.nextDepth(depth, last.Best)
		result, depth, err = searchStructural(ctx, &shallow)
		last, missed = errors.AsType[*UnmetError](err)
		switch {
		case err == nil:
			result.lastResort = true
			return result, nil
		case !missed:
			return nil, fmt.Errorf("%w, while shallower networks were tried after this: %v%s", err, unmet, advice)
		case last.Best != nil && unmet.Best != nil && r.missFactor(last.Best) < r.missFactor(unmet.Best):
			unmet = last
		}
	}
	if !strings.Contains(unmet.Reason, useFloat64) {
		unmet.Reason += advice
	}
	return nil, unmet
}

// nextDepth returns the limit to try after a search that built up to so many layers, and whose nearest miss may be nil.
// It is one layer less, except that a deep network which is far from the tolerance is halved, to keep a refusal quick.
func (r *request) nextDepth(built int, miss *Result) int {
	const fewLayers, farMiss = 6, 100
	if r.MaxDepth > 0 {
		built = min(built, r.MaxDepth)
	}
	switch {
	case built == 0:
		return 1 // a single layer may have more knots than any other block
	case built > fewLayers && (miss == nil || r.missFactor(miss) > farMiss):
		return built / 2
	}
	return built - 1
}

// missFactor returns the largest ratio of a bound to its tolerance.
func (r *request) missFactor(result *Result) float64 {
	factor := 0.0
	for o, output := range result.Proof.Outputs {
		factor = max(factor, r.judged(output)/r.Eps[o])
	}
	return factor
}
