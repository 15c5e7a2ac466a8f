package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
)

func addWhere(cmd *cobra.Command, where *[]string) {
	cmd.Flags().StringArrayVar(where, "where", nil, "a `condition` that cuts the domain out of the box: 'x+y<=1'; may be repeated")
}

// describeWhere returns the words that follow "the box" in a sentence on a domain.
func describeWhere(where []string) string {
	if len(where) == 0 {
		return ""
	}
	return " where " + shortened(formula.WhereText(where))
}

// strayRows counts the rows of a table that are in a model's box but break one of its conditions.
type strayRows struct {
	where            []string
	filter           *enclose.Filter
	cell             []interval.Interval
	count, firstLine int
}

// newStrayRows returns nil for a model with no conditions.
func newStrayRows(m *model.Model) (*strayRows, error) {
	if len(m.Where) == 0 {
		return nil, nil
	}
	problem, err := claim.Conditions(m)
	if err != nil {
		return nil, err
	}
	return &strayRows{where: m.Where, filter: enclose.NewRegion(problem, problem.Graph).Whole()}, nil
}

// add looks at one row. It allows for the rounding of a decimal, so that 0.1, 0.9 meets x+y <= 1.
func (s *strayRows) add(line int, point []float64) {
	s.cell = s.cell[:0]
	for _, x := range point {
		s.cell = append(s.cell, interval.Interval{Lo: interval.NextDown(x), Hi: interval.NextUp(x)})
	}
	if s.filter.Place(s.cell) != enclose.Outside {
		return
	}
	if s.count == 0 {
		s.firstLine = line
	}
	s.count++
}

func (s *strayRows) warning() string {
	return fmt.Sprintf("%s (first on line %d)", s.description(), s.firstLine)
}

func (s *strayRows) description() string {
	return fmt.Sprintf("%s outside the part of the box%s, so no bound holds there", counted(s.count, "row"), describeWhere(s.where))
}
