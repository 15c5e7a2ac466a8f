package claim

import (
	"cmp"
	"maps"
	"slices"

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

// IsStrict reports whether a model's conditions have a < or a >, which a proof and a row read as ≤ or ≥.
func IsStrict(m *model.Model) bool {
	p, err := Conditions(m)
	return err == nil && slices.ContainsFunc(p.Comparisons(), func(c formula.Condition) bool { return c.Strict })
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
	box, _ := enclose.Box(p)
	inequalityOf := func(f enclose.Fact) (Inequality, bool) {
		weights, offset := map[int]interval.Interval{}, interval.Interval{}
		for _, monomial := range f.Margin.Monomials() {
			weight, input := interval.FromRat(f.Margin[monomial]), -1
			for _, id := range monomial.Factors() {
				switch {
				case p.Graph.IsConstant(id):
					weight = weight.Mul(constants.Of(id))
				case p.Graph.Nodes[id].Op == formula.Input && input < 0:
					input = int(id)
				default:
					return Inequality{}, false
				}
			}
			if input < 0 {
				offset = offset.Add(weight)
			} else {
				weights[input] = weights[input].Add(weight)
			}
		}
		row, isClose := rounded(weights, offset, box)
		return row, isClose && f.Margin != nil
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

// roundingShare is how far rounding may move a row, as a share of the size of its terms. A solver's tolerance is far above it.
const roundingShare = 0x1p-40

// rounded returns an inequality in floats, and reports whether that is the same one to within rounding all over a box.
// It is not if a number overflows or underflows, or is known only roughly, as exp(40+1e-17) − exp(40) is.
func rounded(weights map[int]interval.Interval, offset interval.Interval, box []interval.Interval) (Inequality, bool) {
	row := Inequality{Weights: map[int]float64{}, Offset: offset.Mid()}
	doubt, size := offset.Width(), offset.Mig()
	for _, i := range slices.Sorted(maps.Keys(weights)) {
		row.Weights[i] = weights[i].Mid()
		doubt = interval.AddUp(doubt, interval.MulUp(weights[i].Width(), box[i].Mag()))
		size = interval.AddDown(size, interval.MulDown(weights[i].Mig(), box[i].Mag()))
	}
	return row, doubt <= roundingShare*size
}
