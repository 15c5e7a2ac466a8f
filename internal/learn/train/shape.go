package train

import (
	"math"

	"github.com/epsnet/epsnet/internal/sigma"
)

// shape says how the ramps and the clip are made of an activation σ. There are three kinds.
//
// If σ has slopes a and b far to the left and right, with |a| ≠ |b|, then σ(Cz)/C tends to a hinge as C grows, and
// relu(z) ≈ (b·σ(Cz) + a·σ(−Cz)) / (C·(b² − a²)). That is exact for ReLU and leaky ReLU.
//
// If σ rises from one limit to another, it is rescaled to resemble tanh. One neuron is then a soft ramp or clip,
// and training goes through those very neurons.
//
// What is left is the odd piecewise-linear σ, such as |z|. Its ramps and clip stay ReLU.
type shape struct {
	sigma sigma.Func

	outer sigma.Func // the activation of the ramps and the clip
	relu  []stretch  // relu(z) ≈ Σ out·outer(in·z)

	saturates bool
	unit      unit    // the neuron that training uses
	gain      float64 // bounds the factor by which these rescalings enlarge a weight
}

type stretch struct{ in, out float64 }

// unit is the neuron z ↦ (σ(shift + scale·z) − centre) / height.
type unit struct{ shift, scale, centre, height float64 }

var plainUnit = unit{scale: 1, height: 1}

const (
	far       = 1 << 50 // where an activation has reached its asymptotes
	sharpness = 1024    // C: the hinge's error is then about 1/4000 of a ramp

	leastAsymmetry  = 0.01 // of b² − a² to a² + b²: with less, the hinge would be a difference of large numbers
	offsetSharpness = 16   // times more, for each unit by which an asymptote misses the origin
	negligible      = 1e-9 // beside the unit's scale of 1
)

func shapeOf(f sigma.Func) shape {
	s := shape{sigma: f, outer: sigma.ReLU(), relu: []stretch{{1, 1}}, unit: plainUnit, gain: 1}
	a, b := asymptoticSlope(f, -far), asymptoticSlope(f, far)
	switch {
	case a == 0 && b == 0 && rises(f):
		u := unit{centre: (f.Value(far) + f.Value(-far)) / 2, height: (f.Value(far) - f.Value(-far)) / 2}
		lo, hi := solve(f, u.centre-u.height/2), solve(f, u.centre+u.height/2)
		u.shift, u.scale = (lo+hi)/2, (hi-lo)/(2*math.Atanh(0.5))
		if math.Abs(u.shift) < negligible*u.scale {
			u.shift = 0
		}
		s.outer, s.saturates, s.unit = f, true, u
		s.gain = max(1, u.scale, math.Abs(u.shift)) * max(1, 1/u.height) * max(1, math.Abs(u.centre))
	case math.Abs(b*b-a*a) > leastAsymmetry*(a*a+b*b):
		// An asymptote that misses the origin, as ELU's does, errs on every ramp at once, so it needs a larger C.
		const near = 1 << 30
		offset := max(math.Abs(f.Value(-near)+a*near), math.Abs(f.Value(near)-b*near))
		c := sharpness * max(1, offsetSharpness*offset/math.Abs(b-a))
		if h := f.Hinges(); h != nil && len(h.Knots) == 1 && h.Knots[0] == 0 && f.Value(0) == 0 {
			c = 1
		}
		s.outer, s.relu = f, nil
		for _, part := range []stretch{{c, b / (b*b - a*a) / c}, {-c, a / (b*b - a*a) / c}} {
			if part.out != 0 {
				s.relu = append(s.relu, part)
				s.gain = max(s.gain, c*max(1, math.Abs(part.out)))
			}
		}
	}
	return s
}

func asymptoticSlope(f sigma.Func, z float64) float64 {
	if slope := f.Slope(z); math.Abs(slope) > 1e-20 { // softsign and arctan keep a slope of about 1/far²
		return slope
	}
	return 0
}

// rises reports whether a bounded activation never falls. Only a piecewise-linear one can.
func rises(f sigma.Func) bool {
	previous := f.Value(-far)
	for _, z := range f.Breaks() {
		if f.Value(z) < previous {
			return false
		}
		previous = f.Value(z)
	}
	return f.Value(far) > f.Value(-far)
}

// solve finds where a rising activation takes the value y.
func solve(f sigma.Func, y float64) float64 {
	lo, hi := float64(-far), float64(far)
	for range 120 { // halvings from far to below any rounding
		if mid := (lo + hi) / 2; f.Value(mid) < y {
			lo = mid
		} else {
			hi = mid
		}
	}
	return hi
}

func (s shape) value(z float64) float64 {
	return (s.sigma.Value(s.unit.shift+s.unit.scale*z) - s.unit.centre) / s.unit.height
}

// The lookup table covers ±tableReach. Its spacing is a power of two, so that kinks at simple points are exact.
const (
	tableReach   = 32
	tableDensity = 64
	tableSize    = 2 * tableReach * tableDensity
)

// lookup interpolates a shape's unit linearly, which makes every activation as cheap to train as any other.
type lookup struct {
	shape
	lines [tableSize]struct{ intercept, slope float32 }
	tails [2]float32 // for a saturating unit, z·(limit − value) at each end of the table
}

func newLookup(s shape) *lookup {
	t := &lookup{shape: s}
	for i := range t.lines {
		z := float64(i)/tableDensity - tableReach
		slope := (s.value(z+1.0/tableDensity) - s.value(z)) * tableDensity
		t.lines[i].intercept, t.lines[i].slope = flush(s.value(z)-slope*z), flush(slope)
	}
	t.tails = [2]float32{float32(tableReach * (1 + s.value(-tableReach))), float32(tableReach * (1 - s.value(tableReach)))}
	return t
}

// apply replaces each z by the unit's value, and stores its slope.
func (t *lookup) apply(z, slopes []float32) {
	slopes, lines := slopes[:len(z)], &t.lines
	for i, x := range z {
		if k := uint(int(x*tableDensity + tableSize/2)); k < tableSize {
			line := lines[k]
			z[i], slopes[i] = line.intercept+line.slope*x, line.slope
		} else {
			z[i], slopes[i] = t.beyond(x)
		}
	}
}

// beyond continues the table. A saturating unit nears its limit no slower than 1/z.
func (t *lookup) beyond(z float32) (value, slope float32) {
	switch {
	case !t.saturates:
		return flush(t.sigma.Value(float64(z))), flush(t.sigma.Slope(float64(z)))
	case z < 0:
		return -1 - t.tails[0]/z, 0
	}
	return 1 - t.tails[1]/z, 0
}

// flush drops sizes whose products would be subnormal, and slow.
func flush(x float64) float32 {
	if math.Abs(x) < negligible {
		return 0
	}
	return float32(x)
}
