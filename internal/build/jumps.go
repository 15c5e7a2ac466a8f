package build

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
)

// refuseJump returns an error if an output is seen to jump by more than any continuous function can follow.
// At a jump such a function has one value, which must be within the tolerance of the formula on both sides.
func (s *search) refuseJump(ctx context.Context) error {
	p := s.Spec.Problem
	var worst sample.Jump
	most := 1.0 // of a jump's size over what the tolerance covers
	for jump := range sample.Jumps(ctx, p) {
		tolerance := s.Spec.Tolerance(jump.Output)
		if !tolerance.Given() {
			continue
		}
		below, above := tolerance.At(interval.Point(jump.Values.Lo)).Hi, tolerance.At(interval.Point(jump.Values.Hi)).Hi
		covered := map[spec.Side]float64{spec.Either: below + above, spec.Over: below, spec.Under: above}[s.Spec.Side()]
		if share := jump.Values.Width() / covered; share > most {
			worst, most = jump, share
		}
	}
	if worst.At == nil {
		return ctx.Err()
	}
	var place []string
	for _, id := range p.Graph.Inputs(p.Outputs[worst.Output]) {
		if len(place) < maxNamedInputs || int(id) == worst.Along {
			place = append(place, fmt.Sprintf("%s = %.7g", p.Box[id].Name, worst.At[id]+0)) // +0 turns −0 into 0
		}
	}
	least := worst.Values.Width() / 2
	if s.Spec.Side() != spec.Either {
		least *= 2
	}
	return &domain.Violation{
		Term: p.OutputNames[worst.Output], Cause: fmt.Sprintf("jumps by %.3g", worst.Values.Width()),
		Place: fmt.Sprintf(" at %s, where %s switches (formula, column %d)",
			strings.Join(place, ", "), p.Describe(worst.Select), p.Column(worst.Select)),
		Mend: fmt.Sprintf("a network is continuous, so it errs by %.3g or more there: "+
			"cut a gap around the switch with Options.Where, as in '%s', or raise the tolerance", least, s.gapAround(worst)),
	}
}

// maxNamedInputs keeps the place of a jump to a line.
const maxNamedInputs = 8

// gapAround returns a condition that leaves out a jump, to serve as an example.
func (s *search) gapAround(jump sample.Jump) string {
	const share, nearShare = 0.005, 0.05 // on each side: of the input's range, and at most of its value
	p := s.Spec.Problem
	margin := p.Graph.Nodes[jump.Select].Args[0]
	lo, hi := p.Ranges()
	at, width := jump.At[jump.Along], share*(hi[jump.Along]-lo[jump.Along])
	if len(p.Graph.Inputs(margin)) > 1 {
		moved := slices.Clone(jump.At)
		moved[jump.Along] += math.Copysign(width, lo[jump.Along]/2+hi[jump.Along]/2-at)
		beside := p.Graph.Evaluator([]formula.ID{margin}, p.InputIDs()).First(moved...)
		return fmt.Sprintf("abs(%s) >= %g", p.DescribeMargin(margin), oneDigit(beside))
	}
	if at == 0 {
		return fmt.Sprintf("abs(%s) >= %g", p.Box[jump.Along].Name, oneDigit(width))
	}
	return fmt.Sprintf("abs(%s%+.7g) >= %g", p.Box[jump.Along].Name, -at, oneDigit(min(width, nearShare*math.Abs(at))))
}

// oneDigit returns the size of x, rounded to one digit.
func oneDigit(x float64) float64 {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.1g", math.Abs(x)), 64) // it reads whatever is printed
	return rounded
}
