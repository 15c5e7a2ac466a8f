package oracle

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
)

// Random draws the cases of a property test.
type Random struct{ *rand.Rand }

// NewRandom returns a source that always gives the same cases for a seed.
func NewRandom(seed int) Random { return Random{rand.New(rand.NewPCG(uint64(seed), 1788))} }

// Pick returns one of the choices.
func Pick[T any](r Random, choices ...T) T { return choices[r.IntN(len(choices))] }

// Number returns a finite float: often ordinary, often at or next to a place where an algorithm changes course.
func (r Random) Number() float64 {
	var x float64
	switch r.IntN(8) {
	case 0:
		x = math.Ldexp(r.Float64(), r.IntN(2098)-1074)
	case 1:
		x = Pick(r, 0, 1, 2, 0.5, 0.3, 0.36, 0.7071, 2.5, 28, 709.782712893384, 710, 745.1332191019412, 746,
			0x1p-1074, 0x1p-1022, 0x1p-900, 0x1p-450, 0x1p50, 0x1p512, math.MaxFloat64)
	case 2:
		x = float64(r.IntN(1<<r.IntN(30))) * Pick(r, 1, math.Pi/4, math.Ln2/2)
	case 3, 4:
		x = math.Ldexp(r.Float64(), r.IntN(70)-55)
	default:
		x = r.Float64() * Pick(r, 1.0, 4, 30)
	}
	for range Pick(r, 0, 0, 1, 2) {
		x = math.Nextafter(x, Pick(r, 0, math.MaxFloat64))
	}
	return x * Pick(r, 1.0, -1)
}

// Interval returns a finite interval of any place and width.
func (r Random) Interval() interval.Interval {
	a, b := r.Number(), r.Number()
	switch r.IntN(3) {
	case 0:
		b = a
	case 1:
		b = a - math.Ldexp(a*r.Float64(), -r.IntN(53))
	}
	return interval.Interval{Lo: min(a, b), Hi: max(a, b)}
}

// Cell returns a proper interval of ordinary size, which often ends at a whole number.
func (r Random) Cell() interval.Interval {
	start, width := r.NormFloat64()*Pick(r, 0.3, 1, 5), math.Ldexp(1+r.Float64(), 2-r.IntN(12))
	if r.IntN(4) == 0 {
		start = math.Round(start)
	}
	before := Pick(r, 0, 1, r.Float64())
	return interval.Interval{Lo: start - before*width, Hi: start + (1-before)*width}
}

// In returns a point of a finite interval, often an end.
func (r Random) In(x interval.Interval) float64 {
	share := Pick(r, 0, 1, r.Float64(), r.Float64(), r.Float64(), math.Ldexp(1, -r.IntN(40)))
	return min(max(x.Lo*(1-share)+x.Hi*share, x.Lo), x.Hi)
}

// Distinct returns n different points of a proper interval, often bunched together.
func (r Random) Distinct(x interval.Interval, n int) []float64 {
	if centre := r.In(x); r.IntN(2) == 0 {
		x = x.Intersect(interval.Point(centre).Widen(x.Rad() / 64))
	}
	var points []float64
	for len(points) < n {
		if t := r.In(x); !slices.Contains(points, t) {
			points = append(points, t)
		}
	}
	return points
}

// Point returns a point of a box.
func (r Random) Point(box []interval.Interval) []float64 {
	point := make([]float64, len(box))
	for v, side := range box {
		point[v] = r.In(side)
	}
	return point
}

// Families lists the families of activation: the table's, and pwl.
func Families() []string { return append(sigma.Names(), "pwl") }

// Activation returns a member of a family. Where the family has a parameter, it is the usual one half of the time.
func (r Random) Activation(family string) sigma.Func {
	for {
		text := family
		switch usual, _ := sigma.Parse(family); {
		case family == "pwl":
			text += ":" + Pick(r, "-1:0,0:0,6:6,7:6", r.points(), r.points())
		case usual.String() != family && r.IntN(2) == 0:
			text += ":" + Pick(r, "0.001", "0.1", "0.3", "0.75", "1.7", "3", "4", "5", "8", "40", "1000")
		}
		if f, err := sigma.Parse(text); err == nil {
			return f
		}
	}
}

// points returns the corners of a polyline that may rise and fall.
func (r Random) points() string {
	var points []string
	x := -r.IntN(30)
	for range 3 + r.IntN(4) {
		points = append(points, fmt.Sprintf("%v:%v", float64(x)/10, float64(r.IntN(41)-20)/10))
		x += 1 + r.IntN(15)
	}
	return strings.Join(points, ",")
}

var inputNames = []string{"x", "y", "z", "w"}

// Box returns the text of a box with up to four inputs.
func (r Random) Box(inputs int) string {
	var sides []string
	for _, name := range inputNames[:inputs] {
		sides = append(sides, name+"="+Pick(r, "0:1", "-1:1", "-2:2", "0.1:0.9", "1:3", "-pi:pi", "0:pi/2", "-3:-0.5",
			"-0.3:0.7", "0.5:2", "1/3:2/3", "0:0.001", "10:10.5"))
	}
	return strings.Join(sides, ",")
}

// Formula returns the text of a formula, nested at most depth deep, that may be undefined in places.
func (r Random) Formula(inputs, depth int) string {
	constant := func() string { return Pick(r, "1", "2", "3", "0.5", "0.1", "0.3", "1.7", "pi", "e", "(1/3)") }
	if depth == 0 {
		return Pick(r, inputNames[:inputs]...)
	}
	a, b := r.Formula(inputs, depth-1), r.Formula(inputs, r.IntN(depth))
	switch r.IntN(10) {
	case 0, 1, 2:
		return fmt.Sprintf("%s(%s)", Pick(r, functionNames...), a)
	case 3, 4:
		return fmt.Sprintf(Pick(r, "(%s+%s)", "(%s-%s)", "(%s*%s)", "(%s*%s)"), a, b)
	case 5, 6:
		return fmt.Sprintf(Pick(r, "(%s/%s)", "(%s/(1+%s^2))", "min(%s,%s)", "max(%s,%s)", "hypot(%s,%s)",
			"atan2(%s,%s)", "pow(%s,%s)", "(%[1]s*%[2]s-%[1]s)"), a, b)
	case 7:
		return fmt.Sprintf("(%s^%s)", a, Pick(r, "2", "2", "3", "4", "7", "-1", "-2", "0.5", "1.5", "(1/3)", "-0.5", "2.5", "0", "1"))
	}
	return fmt.Sprintf(Pick(r, "(%s+%s)", "(%s-%s)", "(%[2]s-%[1]s)", "(%s*%s)", "(%s/%s)", "(-%s*%s)", "min(%s,%s)"), a, constant())
}

var functionNames = strings.Fields(`sin cos tan asin acos atan sinh cosh tanh exp expm1 log log1p log2 log10 sqrt cbrt abs erf
	sin cos exp abs sqrt relu leaky_relu sigmoid isru soft_clipping softplus swish repu elu isrlu softsign sqnl gelu`)

// Homogeneous returns the text of a formula that has degree 1 in two terms, nested at most depth deep. It may be undefined in places.
func (r Random) Homogeneous(u, v string, depth int) string {
	if depth == 0 {
		return Pick(r, u, v)
	}
	a, b := r.Homogeneous(u, v, r.IntN(depth)), r.Homogeneous(u, v, depth-1)
	if depth == 1 && r.IntN(8) > 0 {
		a, b = u, v
	}
	shape := Pick(r, "A+B", "A-0.3*B", "max(A,B)", "min(A,-B)", "abs(A-B)", "A^2/B", "A*B/(A+2*B)", "A^3/(A^2+B^2)", "A^-1*B^2",
		"sqrt(A*B)", "sqrt(A^2+3*B^2)", "sqrt(A^2+A*B+B^2)", "hypot(A,B)", "cbrt(A*B^2)", "A^0.3*B^0.7", "(A^4+B^4)^0.25",
		"A*log(A/B)", "B*sin(A/B)", "B*atan2(A,B)")
	return "(" + strings.NewReplacer("A", a, "B", b).Replace(shape) + ")"
}
