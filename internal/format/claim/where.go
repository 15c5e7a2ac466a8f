package claim

import (
	"cmp"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Domain returns the word for the set on which a model's claim holds. Problem defines it.
func Domain(m *model.Model) string {
	if len(m.Where) > 0 {
		return "domain"
	}
	return "box"
}

// Conditions returns the problem of a model that has a box, for the sake of its conditions. The model need have no formula.
func Conditions(m *model.Model) (*formula.Problem, error) {
	return formula.Parse(cmp.Or(m.Formula, "0"), m.Box, m.Where...)
}

// Inequality is Σ Weights[i]·(input i) + Offset ≥ 0, with its numbers rounded to floats.
type Inequality struct {
	Weights map[int]float64
	Offset  float64
}

// Inequalities returns linear ones that hold on a model's domain. It reports whether every condition is among them.
func Inequalities(m *model.Model) (linear []Inequality, complete bool, err error) {
	if len(m.Where) == 0 {
		return nil, true, nil
	}
	p, err := Conditions(m)
	if err != nil {
		return nil, false, err
	}
	region, constants := enclose.NewRegion(p, p.Graph), enclose.NewRanges(p.Graph)
	inequalityOf := func(f enclose.Fact) (Inequality, bool) {
		row := Inequality{Weights: map[int]float64{}}
		for _, monomial := range f.Margin.Monomials() {
			weight, input := interval.FromRat(f.Margin[monomial]), -1
			for _, id := range monomial.Factors() {
				switch {
				case p.Graph.IsConstant(id):
					weight = weight.Mul(constants.Of(id))
				case p.Graph.Nodes[id].Op == formula.Input && input < 0:
					input = int(id)
				default:
					return row, false
				}
			}
			if input < 0 {
				row.Offset += weight.Mid()
			} else {
				row.Weights[input] += weight.Mid()
			}
		}
		return row, f.Margin != nil
	}
	for _, f := range region.Facts {
		if row, ok := inequalityOf(f); ok {
			linear = append(linear, row)
		}
	}
	for _, c := range p.Conditions {
		if c.Kind != formula.Comparison {
			return linear, false, nil
		}
		if _, ok := inequalityOf(enclose.Fact{Margin: region.Expander.Of(c.Greater).Minus(region.Expander.Of(c.Less))}); !ok {
			return linear, false, nil
		}
	}
	return linear, true, nil
}
