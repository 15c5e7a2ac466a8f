package short

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Floor is the error of an output that the format causes by itself, with the exact formula between its input and its output.
// It is found from samples.
type Floor struct {
	// Error is that at the point At, where it is the largest share of the tolerance. It is scaled as Spec.Limits is.
	Error float64
	At    []float64
	// Input is the part of it that comes from rounding the inputs, which are given the same code over a whole cell.
	// Steepest is the input that adds most to that. The rest comes from rounding the output.
	Input    float64
	Steepest int
}

// Floors returns each output's floor.
func (t *Task) Floors() []Floor {
	floors, limits := make([]Floor, len(t.ranges)), t.Spec.Limits()
	codings, span := t.inputs, t.inputSpan
	if t.Arithmetic().IsInteger() {
		codings, span = t.outputCodings(t.ranges)
	}
	const evaluations = 1 << 16
	points := t.points[:min(len(t.points), evaluations/len(t.box)*len(t.box))]
	probe := t.newProbe()
	for point := range slices.Chunk(points, len(t.box)) {
		for o := range floors {
			values, steepest := probe.cellValues(point, o)
			nearest := t.Arithmetic().Round(values.Mid())
			if t.Arithmetic().IsInteger() {
				nearest = float64(codings[o].Value(codings[o].Level(float32(values.Mid()), span)))
			}
			weight := 1.0
			if tolerance := t.Spec.Tolerance(o); tolerance.IsRelative() {
				weight = limits[o] / tolerance.At(values).Hi
			}
			if err := weight * values.Shift(-nearest).Mag(); err > floors[o].Error {
				floors[o] = Floor{Error: err, At: point, Input: weight * values.Rad(), Steepest: steepest}
			}
		}
	}
	return floors
}

// probe evaluates the formula at points that may be outside its domain.
type probe struct {
	*Task
	eval      func(dst, point []float64)
	projector *enclose.Projector
	value     []float64
}

func (t *Task) newProbe() *probe {
	return &probe{t, t.Spec.Problem.Evaluator().Eval, enclose.NewProjector(t.Spec.Problem), make([]float64, len(t.ranges))}
}

// at returns an output at a point, or NaN if that is not in the domain.
func (p *probe) at(point []float64, output int) float64 {
	if p.projector != nil && !p.projector.Holds(point) {
		return math.NaN()
	}
	p.eval(p.value, point)
	return p.value[output]
}

// cellValues returns some of an output's values at the points that have the same codes as one, and the input that moves it most.
// It looks at the two corners of that cell towards which the output rises and falls.
func (p *probe) cellValues(point []float64, output int) (values interval.Interval, steepest int) {
	const mostInputs = 16 // past this, the work would grow as the cube of the inputs, and the rest are left where they are
	if p.Arithmetic() == arith.Float16 {
		rounded := slices.Clone(point)
		for i, x := range point {
			rounded[i] = min(max(p.Arithmetic().Round(x), p.box[i].Lo), p.box[i].Hi)
		}
		return interval.Point(p.at(rounded, output)), 0
	}
	values = interval.Point(p.at(point, output))
	low, high, moved, most := slices.Clone(point), slices.Clone(point), slices.Clone(point), 0.0
	for i, c := range p.inputs[:min(len(point), mostInputs)] {
		side := p.cellOf(i, c.Level(float32(point[i]), p.inputSpan), 0)
		moved[i] = side.Lo
		change := -p.at(moved, output)
		moved[i] = side.Hi
		change += p.at(moved, output)
		moved[i] = point[i]
		if change > 0 {
			low[i], high[i] = side.Lo, side.Hi
		} else if change < 0 {
			low[i], high[i] = side.Hi, side.Lo
		}
		if math.Abs(change) > most {
			most, steepest = math.Abs(change), i
		}
	}
	for _, corner := range [][]float64{low, high} {
		if y := p.at(corner, output); !math.IsNaN(y) {
			values = values.Hull(interval.Point(y))
		}
	}
	return values, steepest
}

// cellOf returns the part of the box's side on which input i may have a level, given its leeway. Lo is above Hi if there is none.
func (t *Task) cellOf(i int, level int32, leeway float64) interval.Interval {
	c, cell := t.inputs[i], t.box[i]
	if level > t.inputSpan.Lo {
		cell.Lo = max(cell.Lo, float64(c.Offset)+float64(c.Scale)*(float64(level)-0.5-leeway))
	}
	if level < t.inputSpan.Hi {
		cell.Hi = min(cell.Hi, float64(c.Offset)+float64(c.Scale)*(float64(level)+0.5+leeway))
	}
	return cell
}
