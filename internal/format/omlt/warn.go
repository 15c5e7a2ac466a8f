package omlt

import (
	"fmt"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Most .onnx files never meet a solver, so these limits are close to where big-M models were seen to fail.
// .ci/checks/exports/check_scales.py tests them.
const (
	leastInputWidth = 1e-3
	smallOutput     = 1e-2 // a narrower output is at risk if its eps is under the solvers' gaps too
	mostSize        = 1e8  // of an input or an output
	mostWeight      = 1e6  // in a network that could not be balanced
)

// ScaleWarning says why a big-M model of the network may mislead a solver, or is empty. It names the first cause only.
func ScaleWarning(m *model.Model, box, outputs []interval.Interval, balanced bool) string {
	const risk = "a solver that is given this file through OMLT or the like may return a wrong optimum"
	for i, side := range box {
		narrow := !claim.IsPoint(side) && side.Hi-side.Lo < leastInputWidth
		if side.IsFinite() && (narrow || side.Mag() > mostSize || claim.TooFlat(m, box, outputs, i)) {
			return fmt.Sprintf("%s, because of an input's units; for that use, %s", risk, claim.RescaleInput(m.Inputs[i], side))
		}
	}
	for o, span := range outputs {
		eps := claim.Accuracy(m, o, span)
		inAbsoluteGap := span.Hi-span.Lo < smallOutput && eps < claim.LeastEps
		inRelativeGap := claim.IsOffset(span) && eps < claim.RelativeGap*span.Mag()
		if span.IsFinite() && (span.Mag() > mostSize || !claim.IsPoint(span) && (inAbsoluteGap || inRelativeGap)) {
			return fmt.Sprintf("%s, because of an output's units; for that use, %s", risk, claim.RescaleOutput(m.Outputs[o], span))
		}
	}
	if !balanced && m.Network.Size().Magnitude > mostWeight {
		return risk + ", because the neurons' sizes are uneven and could not be balanced; for that use, write an .lp file"
	}
	return ""
}
