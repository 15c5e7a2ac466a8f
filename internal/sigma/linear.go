package sigma

import (
	"fmt"
	"math"
	"sort"
	"strings"

	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/taylor"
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
	if a == 0 {
		s.value = func(z float64) float64 { return max(z, 0) }
	}
	return s
}

// piecewiseLinear joins the points, and continues the first and last pieces.
func piecewiseLinear(name string, points []point) *shape {
	s := &shape{name: name, hinges: &Hinges{}, limits: interval.Entire()}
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
	return s
}

func line(slope interval.Interval) expansion {
	return func(x interval.Interval, n int) taylor.Series { return taylor.Variable(x, n).Scale(slope) }
}
