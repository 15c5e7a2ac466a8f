package build

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/epsnet/epsnet/internal/build/driver"
)

// structural searches under the request's limit on depth and, if that fails, under ever tighter ones. A shallow block
// takes more neurons than a deep one, but it rounds less and needs smaller weights.
func (s *search) structural(ctx context.Context) error {
	depth, err := s.buildStructural(ctx, s.MaxDepth)
	unmet, missed := errors.AsType[*driver.Unmet](err)
	if !missed || !s.Spec.HasTolerance() {
		return err
	}
	tooLarge := unmet.Nearest != nil && s.Neurons > 0 && unmet.Nearest.Network.Size().Neurons > s.Neurons
	if tooLarge || !s.Arithmetic().Narrow() && s.anyBelowRoundingFloor() {
		return unmet
	}
	advice := s.float64Advice(ctx, unmet) // first, so that a deadline does not lose it
	for limit, last := s.MaxDepth, unmet; limit != 1 && depth != 1; {
		limit = nextDepth(limit, depth, last.Nearest)
		depth, err = s.buildStructural(ctx, limit)
		last, missed = errors.AsType[*driver.Unmet](err)
		switch {
		case err == nil:
			s.wentShallow = true
			return nil
		case !missed:
			return fmt.Errorf("%w, while shallower networks were tried after this: %v%s", err, unmet, advice)
		case last.Nearest != nil && unmet.Nearest != nil && last.Nearest.MissFactor() < unmet.Nearest.MissFactor():
			unmet = last
		}
	}
	if !strings.Contains(unmet.Reason, useFloat64) {
		unmet.Reason += advice
	}
	return unmet
}

// nextDepth returns the limit to try after a search under another, which built up to so many layers and whose nearest miss may be nil.
// It is one layer less, except that a deep network which is far from the tolerance is halved, to keep a refusal quick.
func nextDepth(limit, built int, miss *driver.Result) int {
	const fewLayers, farMiss = 6, 100
	if limit > 0 {
		built = min(built, limit)
	}
	switch {
	case built == 0:
		return 1 // a single layer may have more knots than any other block
	case built > fewLayers && (miss == nil || miss.MissFactor() > farMiss):
		return built / 2
	}
	return built - 1
}
