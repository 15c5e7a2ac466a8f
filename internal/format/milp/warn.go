package milp

import (
	"context"
	"fmt"
	"strings"

	"github.com/epsnet/epsnet/internal/check/piecewise"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// The loosest default settings among HiGHS, CBC and GLPK.
const (
	solverTolerance  = 1e-6 // the violation of a constraint
	integerTolerance = 1e-5 // a binary's distance from a whole number, in GLPK
)

// Inputs and outputs keep their units, so scaling cannot help past these. .ci/checks/exports/check_scales.py tests them.
const (
	leastInputWidth = 1e-4 // solvers lost constraints on inputs up to 2e-5 wide
	leastInputShare = 1e-6 // the width, as a share of the input's size
	mostSize        = 1e11
)

// mostStray is how many times eps the estimated effect of a binary may be. The errors seen were under half of the estimate.
const mostStray = 2

// maxWarnings limits the warnings on inputs, and those on outputs.
const maxWarnings = 5

// subject is a model with the ranges of its inputs and its neurons' sums.
type subject struct {
	*model.Model
	box     []interval.Interval
	sums    [][]interval.Interval
	graph   *piecewise.Graph
	banded  bool
	outputs []interval.Interval // the ranges of the graph's outputs, or of the network's until there is a graph
	direct  *mip.Program        // set if that is written, and not the network
}

// tooLarge is the refusal of a model with a number that solvers do not take.
func (s subject) tooLarge() error {
	var mends []string
	awkward := func(span interval.Interval) bool {
		return span.IsFinite() && (span.Mag() > mostSize || !claim.IsPoint(span) && span.Hi-span.Lo < 1/mostSize)
	}
	for i, side := range s.box {
		if awkward(side) {
			mends = append(mends, claim.RescaleInput(s.Inputs[i], side))
		}
	}
	for o, span := range s.outputs {
		if awkward(span) {
			mends = append(mends, claim.RescaleOutput(s.Outputs[o], span))
		}
	}
	if len(mends) == 0 {
		mends = []string{"shrink the box, or use units in which the inputs and outputs are nearer 1"}
	}
	return fmt.Errorf("a number is too large for solvers, which stop at 1e15 in a row and 1e20 in a bound; %s",
		strings.Join(mends[:min(len(mends), maxWarnings)], "; "))
}

func (s subject) inputWarnings() []string {
	var warnings []string
	for i, side := range s.box {
		if len(warnings) == maxWarnings {
			break
		}
		var fault string
		switch width := side.Hi - side.Lo; {
		case side.Mag() > mostSize || claim.TooFlat(s.Model, s.box, s.outputs, i):
			fault = "wide"
		case !claim.IsPoint(side) && width < max(leastInputWidth, leastInputShare*side.Mag()):
			fault = "narrow"
		}
		if fault != "" {
			warnings = append(warnings, fmt.Sprintf("the range of %.40q is too %s for solvers' tolerances, "+
				"so an optimum may be wrong, above all with a constraint on it; %s",
				s.Inputs[i], fault, claim.RescaleInput(s.Inputs[i], side)))
		}
	}
	return warnings
}

// outputWarning says why a solver's default settings may move an output by more than its eps, or is empty.
func (s subject) outputWarning(ctx context.Context, o int, isObjective, hasBinaries bool) string {
	name, span := s.Outputs[o], s.outputs[o]
	if warning := claim.DriftWarning(s.Model, o, span, s.graph.Outputs[o].Drift); warning != "" && !s.banded {
		return warning
	}
	if claim.IsPoint(span) {
		return ""
	}
	eps := claim.Accuracy(s.Model, o, span)
	const risk = "so an optimum may be wrong"
	rescale := claim.RescaleOutput(name, span)
	finer := fmt.Sprintf("%.40q is accurate to %s, which is finer than", name, decimal.Up(eps, 2))
	switch {
	case span.Mag() > mostSize:
		return fmt.Sprintf("%.40q is too large for solvers' tolerances, %s; %s", name, risk, rescale)
	case eps < 2*claim.LeastEps && span.Hi-span.Lo < leastWidth:
		return fmt.Sprintf("%s solvers' usual tolerances, %s; %s", finer, risk, rescale)
	case eps < claim.LeastEps:
		return finer + " solvers' usual tolerances of 1e-6 to 1e-5; tighten those and the optimality gaps, or raise Options.Eps"
	case !hasBinaries:
		return ""
	case eps < claim.RelativeGap*span.Mag() && claim.IsOffset(span):
		return fmt.Sprintf("%s solvers' relative gaps (1e-4 in HiGHS), %s; %s", finer, risk, rescale)
	}
	if stray := integerTolerance * s.reach(ctx, o); stray > mostStray*eps {
		return fmt.Sprintf("%s what a binary that is off by 1e-5 can change (about %s), %s, "+
			"above all with a constraint where it is steep; "+
			"tighten the solver's integer tolerance and gap, raise Options.Eps, or keep the box away from there",
			finer, decimal.Up(stray, 1), risk)
	}
	if isObjective && eps < claim.RelativeGap*span.Mag() {
		return finer + " the relative gap of 1e-4 at which HiGHS stops; set its mip_rel_gap to 0"
	}
	return ""
}

// warnings says where a solver with default settings may be misled. objective is an output, or −1.
func (s subject) warnings(ctx context.Context, p *Program, objective int) []string {
	var warnings []string
	hasBinaries := p.binaries()+len(p.sets) > 0
	for o := range s.Outputs {
		if len(warnings) >= maxWarnings && o != objective {
			continue
		}
		if warning := s.outputWarning(ctx, o, o == objective, hasBinaries); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	if p.hasIntegers() && s.direct == nil && len(s.Inputs) > 1 {
		warnings = append(warnings, "the model is the network's, so any products with an integer input are not exact, "+
			"but only within the bound; docs/formulations.md says when that is")
	}
	if p.dropsATerm() {
		warnings = append(warnings, "a coefficient that matters is under 1e-9, so solvers will drop it; shrink the box")
	}
	return append(s.inputWarnings(), warnings...)
}

// MPSWarnings says what solvers cannot do with the program's MPS file.
func (p *Program) MPSWarnings() []string {
	if !p.maximize {
		return nil
	}
	return []string{"an .mps file maximises through OBJSENSE, which CBC ignores, so that it minimises, and which GLPK refuses; " +
		"for those, write an .lp file, or add ExportOptions.Negate to write the minimum of the output's negative"}
}
