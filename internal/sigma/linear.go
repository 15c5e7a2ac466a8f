package sigma

import (
	"fmt"
	"math"
	"sort"
	"strings"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// Hinges is σ(z) = Slope·z + Offset + Σ Jumps[j]·relu(z − Knots[j]). The intervals enclose fixed reals.
type Hinges struct {
	Slope, Offset interval.Interval
	Knots         []float64
	Jumps         []interval.Interval
}

type point struct{ x, y float64 }

const maxPoints = 256

func parsePoints(text string) (*shape, error) {
	const example = "give points x:y from left to right, as in pwl:-1:0,0:0,6:6,7:6; the first and last pieces go on for ever"
	var points []point
	var written []string
	for part := range strings.SplitSeq(text, ",") {
		xText, yText, _ := strings.Cut(part, ":")
		x, xErr := parseParameter(xText)
		y, yErr := parseParameter(yText)
		switch {
		case xErr != nil || yErr != nil || !(math.Abs(x)+math.Abs(y) < 1e30):
			return nil, fmt.Errorf("activation pwl: %q is not a point; %s", part, example)
		case len(points) > 0 && x <= points[len(points)-1].x:
			return nil, fmt.Errorf("activation pwl: the point %q is not to the right of the one before; %s", part, example)
		case len(points) == maxPoints:
			return nil, fmt.Errorf("activation pwl: there are more than %d points; use fewer", maxPoints)
		}
		points, written = append(points, point{x, y}), append(written, formatParameter(x)+":"+formatParameter(y))
	}
	if len(points) >= 3 {
		s := piecewiseLinear("pwl:"+strings.Join(written, ","), points)
		for _, jump := range s.hinges.Jumps {
			if jump.Mig() > 0 {
				return s, nil
			}
		}
	}
	return nil, fmt.Errorf("activation pwl: the slope must change somewhere; %s", example)
}

func leaky(name string, a float64) *shape {
	s := piecewiseLinear(name, []point{{-1, -a}, {0, 0}, {1, 1}})
	s.value = func(z float64) float64 { return max(z, a*z) }
	s.slope = func(z float64) float64 {
		if z > 0 {
			return 1
		}
		return a
	}
	s.graph = func(g *graph, z term) term { return g.add(Step{Op: "LeakyRelu", Args: []term{z}, Value: a}) }
	s.accuracy, s.reach = accuracy{rel: 1}, nil
	if a == 0 {
		s.value, s.graph = func(z float64) float64 { return max(z, 0) }, operator("Relu")
	}
	return s
}

// piecewiseLinear joins the points, and continues the first and last pieces.
func piecewiseLinear(name string, points []point) *shape {
	s := &shape{name: name, hinges: &Hinges{}, points: points, limits: interval.Entire()}
	var slopes []interval.Interval
	var anchors []point // for each piece, a point of it that is a break if there is any
	for k, right := range points[1:] {
		left := points[k]
		slope := interval.Point(right.y).Shift(-left.y).Div(interval.Point(right.x).Shift(-left.x))
		if k == 0 {
			s.hinges.Slope, s.hinges.Offset = slope, slope.Scale(-right.x).Shift(right.y)
			if len(points) > 2 {
				left = right
			}
		} else {
			s.breaks = append(s.breaks, left.x)
			s.hinges.Jumps = append(s.hinges.Jumps, slope.Sub(slopes[k-1]))
		}
		slopes, anchors, s.lipschitz = append(slopes, slope), append(anchors, left), max(s.lipschitz, slope.Mag())
		s.pieces = append(s.pieces, line(slope))
	}
	s.hinges.Knots = s.breaks
	s.slope = func(z float64) float64 { return slopes[sort.SearchFloat64s(s.breaks, z)].Mid() }
	s.value = func(z float64) float64 {
		k := sort.SearchFloat64s(s.breaks, z)
		return anchors[k].y + slopes[k].Mid()*(z-anchors[k].x)
	}
	s.at = func(z interval.Interval) interval.Interval {
		k := sort.SearchFloat64s(s.breaks, z.Lo)
		return z.Shift(-anchors[k].x).Mul(slopes[k]).Shift(anchors[k].y)
	}
	s.graph = func(g *graph, z term) term { return g.pieces(z, points) }
	s.accuracy = piecesAccuracy(points)
	s.reach = func(huge float64) float64 {
		return huge/max(s.lipschitz, 1) - max(1, -points[0].x, points[len(points)-1].x)
	}
	return s
}

// pieces starts from the first break, and adds what σ gains on each piece on the way to z. The graph
// works out each slope from its two points, since a slope need not be a float.
func (g *graph) pieces(z term, points []point) term {
	if p := points; len(p) == 4 && p[0].y == p[1].y && p[1].y == p[1].x && p[2].x == p[2].y && p[2].y == p[3].y {
		return g.clip(z, p[1].x, p[2].x)
	}
	sum := g.number(points[1].y)
	for k, right := range points[1:] {
		left := points[k]
		var run term
		switch {
		case left.y == right.y:
			continue
		case k == 0:
			run = g.with("Sub", g.with("Min", z, right.x), right.x)
		case k == len(points)-2:
			run = g.with("Sub", g.with("Max", z, left.x), left.x)
		default:
			run = g.with("Sub", g.clip(z, left.x, right.x), left.x)
		}
		join, from, to := "Add", left.y, right.y
		if !g.arithmetic.Narrow() && !g.version1 && PassesFor(1, (right.y-left.y)/(right.x-left.x)) {
			// Subtracting the fall is the same sum, and a factor near −1 is left alone.
			join, from, to = "Sub", right.y, left.y
		}
		slope := g.op("Div", g.with("Sub", g.number(to), from), g.with("Sub", g.number(right.x), left.x))
		sum = g.op(join, sum, g.op("Mul", run, slope))
	}
	return sum
}

// PassesFor reports whether onnxruntime takes x for a neutral constant that it is not. Its optimiser drops a factor of 1
// and a summand of 0, and it rounds the constant to float32 before it compares.
func PassesFor(neutral float32, x float64) bool {
	return float32(x) == neutral && x != float64(neutral)
}

// piecesAccuracy bounds the rounding in pieces. A term meets 5 roundings of its own and one for each piece.
// The start and the inner terms total at most some size v; at most one outer term is not 0, and it is at
// most |σ(z)| + v. The roundings to spare cover terms of second order and the evaluator's own slopes.
func piecesAccuracy(points []point) accuracy {
	v := math.Abs(points[1].y)
	for k := 2; k < len(points)-1; k++ {
		underflow := 0x1p-100 * (points[k].x - points[k-1].x) // of the slope
		v += math.Abs(points[k].y-points[k-1].y) + underflow
	}
	roundings := float64(len(points) + 8)
	return accuracy{abs: 2*roundings*v + 0x1p-100*max(-points[0].x, points[len(points)-1].x), rel: roundings}
}

// Clip returns min(max(z, lo), hi) as a pwl activation. The ends must be float32 numbers, with lo < hi.
func Clip(lo, hi float64) (Func, error) {
	if float64(float32(lo)) != lo || float64(float32(hi)) != hi || !(lo < hi) {
		return Func{}, fmt.Errorf("a clip from %v to %v: the ends must be float32 numbers, the lower one first", lo, hi)
	}
	step := max(1, -lo, hi)
	return Parse(fmt.Sprintf("pwl:%v:%v,%[2]v:%[2]v,%[3]v:%[3]v,%v:%[3]v", lo-step, lo, hi, hi+step))
}

func line(slope interval.Interval) expansion {
	return func(x interval.Interval, n int) taylor.Series { return taylor.Variable(x, n).Scale(slope) }
}
