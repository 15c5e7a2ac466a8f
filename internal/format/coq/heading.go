package coq

import (
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/limit"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/format/coq/statement"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
)

// This file words the comment at the top of a file. Coq does not check it, so it must promise no more than the theorem gives.

// quotedProblem returns the user's own text.
func quotedProblem(m *model.Model) string {
	lines := slices.Concat(claim.Quoted("formula", m.Formula), claim.Quoted("box", m.Box))
	for _, condition := range m.Where {
		lines = append(lines, claim.Quoted("where", condition)...)
	}
	return statement.InComment(strings.Join(lines, "\n     "))
}

// These are the things that a heading may say.
const (
	everywhere = `The theorem error_bound says: at every real point of the domain the formula is defined,
   and the network is within the stated error of it.`
	whereDefined = `The theorem error_bound says: at every real point of the domain at which the formula is defined,
   the network is within the stated error of it.
   As written, an output whose claim starts with "defined ... ->" may have no value at some points, as sin(x)/x has none at 0.
   There epsnet takes its limit.`
	passesToLimit = `
   The network is continuous, so the bound passes to the limit, but that last step is not part of the theorem.`
	silentAtLimit = `
   The theorem says nothing of those points. Nor need the bound follow there, since a condition or a branch may cut them off
   from the others.`
	savedWeights   = "The network has exactly its saved weights."
	roundedWeights = `The network was imported, and some of its factors were rounded to floats. The theorem is about the rounded ones,
   and not about the file that they came from.`
)

// meaning says in words what a claim's theorem gives. It refuses one that may be true only because it speaks of no point.
func meaning(ctx context.Context, c *statement.Claim) (text string, warnings []string, err error) {
	p, text := c.Problem, everywhere
	for o, output := range c.Outputs {
		if !output.WhereDefined {
			continue
		}
		// The points with no value are thin. So each is a limit of others in a convex domain with an inside, if the formula cannot jump.
		solid := limit.IsSolid(p)
		if !solid && !hasValue(ctx, p, p.Outputs[o]) {
			return "", nil, fmt.Errorf("no point of the domain was found at which %.40q has a value without a limit, "+
				"so the theorem might say nothing; loosen the conditions, or write the limit itself as the formula", p.OutputNames[o])
		}
		if !solid || p.Graph.Nodes[p.Outputs[o]].MayJump {
			warnings = append(warnings, fmt.Sprintf("the theorem says nothing of the points at which %.40q means its limit; "+
				"there the bound rests on epsnet's checker alone", p.OutputNames[o]))
		}
		text = whereDefined + passesToLimit
	}
	if len(warnings) > 0 {
		text = whereDefined + silentAtLimit
	}
	return text, warnings, nil
}

// hasValue reports whether a point of the domain is found at which a term is defined as it is written.
func hasValue(ctx context.Context, p *formula.Problem, term formula.ID) bool {
	const tries = 32 // a random point of a domain with an inside will do, so few are needed
	random, projector := rand.New(rand.NewPCG(1, 1)), enclose.NewProjector(p)
	outer, inner := enclose.Box(p)
	for k := range tries {
		point := make([]float64, len(outer))
		for i, side := range outer {
			share := random.Float64()
			point[i] = side.Lo*(1-share) + side.Hi*share
		}
		if !projector.Scatter(point, k) {
			continue
		}
		at := p.Under(nil).WithGraph(p.Graph.Clone())
		at.Outputs, at.Box = []formula.ID{term}, slices.Clone(p.Box)
		for i, x := range point {
			if inner[i].Contains(x) { // a side such as pi:pi holds no float
				end := at.Graph.Number(new(big.Rat).SetFloat64(x))
				at.Box[i].Lo, at.Box[i].Hi = end, end
			}
		}
		if taken, err := limit.Take(ctx, at); err == nil && len(taken.Limits) == 0 {
			return true
		}
	}
	return false
}

// whichWeights says whose weights the theorem has.
func whichWeights(m *model.Model) string {
	if m.HasRoundedFactors() {
		return roundedWeights
	}
	return savedWeights
}
