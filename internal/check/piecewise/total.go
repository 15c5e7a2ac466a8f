package piecewise

import (
	"maps"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/network"
)

// total is a form being added up. Its intervals enclose the exact coefficients.
type total struct {
	*reader
	constant interval.Interval
	inputs   map[int]*coefficient
	terms    map[int]*termTotal
	drift    float64
}

// coefficient is a sum, with the size of its largest summand.
type coefficient struct {
	sum     interval.Interval
	largest float64
}

func (c *coefficient) add(x interval.Interval) {
	c.sum, c.largest = c.sum.Add(x), max(c.largest, x.Mag())
}

// rounded returns a float for the sum, which is 0 if the summands cancel, and a bound on its distance from the sum.
func (c *coefficient) rounded() (x, distance float64) {
	if c.sum.Mag() > negligible*c.largest {
		x = c.sum.Mid()
	}
	return x, c.sum.Shift(-x).Mag()
}

// termTotal is a term being added up. Its members are kept as slopes until the end, so that each costs only its hinges.
type termTotal struct {
	values                []coefficient
	slope, offset         interval.Interval
	rightwards, leftwards []interval.Interval // the slopes of the hinges at each knot
}

func (r *reader) newTotal() *total {
	return &total{reader: r, inputs: map[int]*coefficient{}, terms: map[int]*termTotal{}}
}

func (t *total) term(part int) *termTotal {
	if t.terms[part] == nil {
		n := len(t.graph.Parts[part].Knots)
		t.spare -= n
		t.terms[part] = &termTotal{values: make([]coefficient, n), rightwards: make([]interval.Interval, n), leftwards: make([]interval.Interval, n)}
	}
	return t.terms[part]
}

func (t *total) addDrift(factor, drift float64) {
	t.drift = interval.AddUp(t.drift, interval.MulUp(factor, drift))
}

func (t *total) addForm(factor interval.Interval, f *Form) {
	t.constant = t.constant.Add(factor.Scale(f.Constant))
	t.addDrift(factor.Mag(), f.Drift)
	for _, w := range f.Inputs {
		if t.inputs[w.From] == nil {
			t.inputs[w.From] = &coefficient{}
		}
		t.inputs[w.From].add(factor.Scale(w.Value))
	}
	for _, term := range f.Terms {
		values := t.term(term.Part).values
		for k, value := range term.Values {
			values[k].add(factor.Scale(value))
		}
	}
}

func (t *total) addMember(factor float64, m member) {
	term := t.term(m.part)
	t.addDrift(math.Abs(factor), m.drift)
	term.slope, term.offset = term.slope.Add(m.slope.Scale(factor)), term.offset.Add(m.offset.Scale(factor))
	for _, h := range m.hinges {
		slopes := term.leftwards
		if h.rightwards {
			slopes = term.rightwards
		}
		slopes[h.knot] = slopes[h.knot].Add(h.slope.Scale(factor))
	}
}

// form rounds the total. A term's weights sum to at most 1, so it moves by no more than the most that a value does.
func (t *total) form() Form {
	var f Form
	for _, i := range slices.Sorted(maps.Keys(t.inputs)) {
		weight, distance := t.inputs[i].rounded()
		t.addDrift(distance, t.Box[i].Mag())
		if weight != 0 {
			f.Inputs = append(f.Inputs, network.Weight{From: i, Value: weight})
		}
	}
	for _, part := range slices.Sorted(maps.Keys(t.terms)) {
		term := t.terms[part]
		t.constant = t.constant.Add(term.settle(&t.graph.Parts[part]))
		values, farthest := make([]float64, len(term.values)), 0.0
		for k := range values {
			value, distance := term.values[k].rounded()
			values[k], farthest = value, max(farthest, distance)
		}
		t.addDrift(1, farthest)
		if !hull(values).IsZero() {
			f.Terms = append(f.Terms, Term{part, values})
		}
	}
	f.Constant = t.constant.Mid()
	f.Drift = interval.AddUp(t.drift, t.constant.Shift(-f.Constant).Mag())
	return f
}

// settle adds the members to the values, and returns a constant that it has kept out of them.
// Each hinge is summed from its knot outwards, so that a steep one does not have to cancel on its flat side.
func (t *termTotal) settle(p *Part) (constant interval.Interval) {
	knots, origin, offset := p.Knots, 0.0, t.offset
	if p.Scale == nil { // the weights sum to 1
		origin = min(max(0, knots[0]), knots[p.Pieces()])
		constant, offset = t.slope.Scale(origin).Add(t.offset), interval.Interval{}
	}
	for k, knot := range knots {
		t.values[k].add(t.slope.Mul(interval.Point(knot).Shift(-origin)))
		t.values[k].add(offset)
	}
	var slope, value interval.Interval
	for k := 1; k < len(knots); k++ {
		slope = slope.Add(t.rightwards[k-1])
		value = value.Add(slope.Mul(interval.Point(knots[k]).Shift(-knots[k-1])))
		t.values[k].add(value)
	}
	slope, value = interval.Interval{}, interval.Interval{}
	for k := len(knots) - 2; k >= 0; k-- {
		slope = slope.Add(t.leftwards[k+1])
		value = value.Add(slope.Mul(interval.Point(knots[k]).Shift(-knots[k+1])))
		t.values[k].add(value)
	}
	return constant
}
