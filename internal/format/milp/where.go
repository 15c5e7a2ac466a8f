package milp

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
)

// addConditions adds a row for each linear condition of the model's domain, and returns what to say of them.
// The rows are on the inputs as the neurons read them, and their largest weight is near 1, since a solver's tolerance is absolute.
func (p *Program) addConditions(m *model.Model, inputs []value) (comments, warnings []string, err error) {
	linear, complete, err := claim.Inequalities(m)
	if len(m.Where) == 0 || err != nil {
		return nil, nil, err
	}
	rows := 0
	for _, inequality := range linear {
		var terms []term
		limit, largest := -inequality.Offset, 0.0
		for _, i := range slices.Sorted(maps.Keys(inequality.Weights)) {
			weight := inequality.Weights[i]
			limit -= float64(weight * inputs[i].origin)
			terms = append(terms, term{inputs[i].variable, weight * inputs[i].weight})
			largest = max(largest, math.Abs(weight*inputs[i].weight))
		}
		if largest == 0 {
			continue // it reads no input, and the domain is not empty
		}
		for k := range terms {
			terms[k].weight = math.Ldexp(terms[k].weight, -math.Ilogb(largest))
		}
		rows++
		p.require(fmt.Sprint("where.", rows), atLeast, math.Ldexp(limit, -math.Ilogb(largest)), terms...)
	}
	if p.hasIntegers() && claim.IsStrict(m) {
		warnings = []string{"a condition's < is read as <=, so an integer input may take the value that it rules out; write n<=2 for n<3"}
	}
	if complete {
		return []string{"The rows named where.* keep the inputs in the domain."}, warnings, nil
	}
	comments = []string{
		"WARNING: a condition is not one linear inequality in float64, so these rows may let the inputs leave the domain.",
		"There the outputs say nothing of the formula, and need not be the network's. Add the condition to your model.",
	}
	return comments, append(warnings, fmt.Sprintf("the conditions (%.200s) are not all linear inequalities in float64, so a solver may leave the domain, "+
		"where no bound holds; add the others to your model", formula.WhereText(m.Where))), nil
}
