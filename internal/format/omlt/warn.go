package omlt

import (
	"fmt"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Balancing cannot change the units of inputs and outputs. .ci/checks/exports/check_scales.py tests these limits on them.
const leastWidth, mostSize = 1e-2, 1e6

func awkward(span interval.Interval) bool {
	return span.IsFinite() && (span.Mag() > mostSize || !claim.IsPoint(span) && span.Hi-span.Lo < leastWidth)
}

// ScaleWarning says why a big-M model of the network may mislead a solver, or is empty. It names the first cause only.
func ScaleWarning(m *model.Model, box, outputs []interval.Interval, balanced bool) string {
	const risk = "a solver that is given this file through OMLT or the like may return a wrong optimum"
	for i, side := range box {
		if awkward(side) {
			return fmt.Sprintf("%s, because of an input's units; for that use, %s", risk, claim.RescaleInput(m.Inputs[i], side))
		}
	}
	for o, span := range outputs {
		withinGap := claim.IsOffset(span) && !claim.IsPoint(span) && claim.Accuracy(m, o, span) < claim.RelativeGap*span.Mag()
		if awkward(span) || withinGap {
			return fmt.Sprintf("%s, because of an output's units; for that use, %s", risk, claim.RescaleOutput(m.Outputs[o], span))
		}
	}
	if !balanced {
		return risk + ", because the neurons' sizes are uneven and could not be balanced; for that use, write an .lp file"
	}
	return ""
}
