package check

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Point is a point of the domain as a user writes it, such as x=0,y=pi. Its coordinates need not be floats.
type Point struct {
	Cell  []interval.Interval // contains it
	exact []*big.Rat          // each coordinate that is a plain number, and else nil
}

// ParsePoint reads a point, and proves that it lies in the domain. The problem must have passed domain.Check.
func ParsePoint(p *formula.Problem, text string) (Point, error) {
	fail := func(format string, args ...any) (Point, error) {
		return Point{}, fmt.Errorf("the point %.100q %s", text, fmt.Sprintf(format, args...))
	}
	names, values := p.InputNames(), make([]string, len(p.Box))
	example := "give each input one value, as in " + strings.Join(names[:min(len(names), 3)], "=0,") + "=0"
	for part := range strings.SplitSeq(strings.ReplaceAll(text, ";", ","), ",") {
		name, value, _ := strings.Cut(part, "=")
		switch i := slices.Index(names, strings.TrimSpace(name)); {
		case strings.TrimSpace(part) == "":
		case i < 0:
			return fail("has %.40q where an input's name is due; %s", strings.TrimSpace(name), example)
		case values[i] != "":
			return fail("gives %s twice; %s", names[i], example)
		default:
			values[i] = strings.TrimSpace(value)
		}
	}
	outer, inner := enclose.Box(p)
	g := p.Graph.Clone() // in which a constant that is written as an end of the box is that end's node
	var point Point
	for i, side := range p.Box {
		x, ok := g.ParseConstant(values[i])
		switch {
		case !ok:
			return fail("has no finite number for %s; %s", side.Name, example)
		case !inner[i].Encloses(x.Value) && x.ID != side.Lo && x.ID != side.Hi:
			return fail("is not shown to lie in the box, where %s runs from %v to %v", side.Name, outer[i].Lo, outer[i].Hi)
		}
		point.Cell, point.exact = append(point.Cell, x.Value), append(point.exact, x.Exact)
	}
	if !domain.Contains(p, point.Cell, point.exact) {
		return fail("is not shown to meet the conditions")
	}
	return point, nil
}

// errorsThrough bounds, for each point that the goal names, the largest error of an output there.
func (s *state) errorsThrough() (bounds []float64, err error) {
	for _, text := range s.goal.Through {
		point, err := ParsePoint(s.problem, text)
		if err != nil {
			return nil, err
		}
		worst := 0.0
		for _, err := range s.errorsWithin(point.Cell, point.exact)[:s.outputs] {
			worst = max(worst, err.Mag())
		}
		bounds = append(bounds, worst)
	}
	return bounds, nil
}
