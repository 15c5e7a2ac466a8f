// Package sigma holds the table of activations, with their values and their rigorous enclosures.
package sigma

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// Func is an activation with its parameters. The zero value is the identity.
type Func struct{ shape *shape }

// shape is all that is known of one activation.
type shape struct {
	name         string
	value, slope func(z float64) float64
	lipschitz    float64 // an upper bound; +Inf if there is none

	at         func(z interval.Interval) interval.Interval // encloses σ; tight only at a point
	oscillates bool                                        // at is tight on any interval, and the ends alone say nothing
	limits     interval.Interval                           // contains every value
	dip        interval.Interval                           // if set, σ falls until a point in it; otherwise σ never falls
	tail       float64                                     // if set, |σ′| never falls until this point, so its far left need not be enclosed
	pieces     []expansion                                 // σ's series between the breaks; the value term is ignored
	breaks     []float64
	smooth     int // the highest derivative that is continuous at the breaks

	hinges *Hinges // set for piecewise-linear ones
	points []point // the same, exactly

	square, carrier float64 // see Expansion

	graph    func(g *graph, z term) term
	accuracy accuracy
	reach    func(huge float64) float64 // set if a step can pass huge sooner than 1000·z² does
}

type expansion func(x interval.Interval, n int) taylor.Series

var relu, identity = leaky("relu", 0), piecewiseLinear("identity", []point{{0, 0}, {1, 1}})

// ReLU returns max(z, 0).
func ReLU() Func { return Func{relu} }

func (f Func) get() *shape {
	if f.shape == nil {
		return identity
	}
	return f.shape
}

// Parse reads a name such as "tanh" or "leaky-relu:0.1". A parameter is rounded to the nearest
// float32, so that a file in either precision holds exactly the function that was proved.
func Parse(text string) (Func, error) {
	name, parameter, given := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	name = strings.ReplaceAll(name, "_", "-")
	switch {
	case name == "identity" && !given:
		return Func{}, nil
	case name == "pwl":
		s, err := parsePoints(parameter)
		if err != nil {
			return Func{}, err
		}
		return intern(s), nil
	}
	for _, row := range slices.Concat(rows, importedRows) {
		if row.name != name {
			continue
		}
		a := float64(float32(row.usual))
		if given {
			if row.allows == nil {
				return Func{}, fmt.Errorf("activation %q: %s takes no parameter; remove the colon and what follows", text, name)
			}
			var err error
			a, err = parseParameter(parameter)
			if err != nil || !row.allows(a) {
				return Func{}, fmt.Errorf("activation %q: the parameter must be %s, as in %s:%v", text, row.needs, name, row.usual)
			}
		}
		s := row.build(a)
		if s == relu {
			return ReLU(), nil
		}
		s.name = name
		if row.allows != nil {
			s.name += ":" + formatParameter(a)
		}
		return intern(s), nil
	}
	return Func{}, fmt.Errorf("unknown activation %q: use one of %s, or pwl:POINTS", text, strings.Join(Names(), " "))
}

func parseParameter(text string) (float64, error) {
	return strconv.ParseFloat(strings.TrimSpace(text), 32)
}

func formatParameter(a float64) string { return strconv.FormatFloat(a, 'g', -1, 32) }

// Names lists the table's activations.
func Names() []string { return namesOf(rows) }

func namesOf(rows []row) []string {
	var names []string
	for _, row := range rows {
		names = append(names, row.name)
	}
	return names
}

// String returns the text that Parse reads back exactly.
func (f Func) String() string { return f.get().name }

// IsIdentity reports whether f leaves its argument as it is.
func (f Func) IsIdentity() bool { return f.shape == nil }

// IsReLU reports whether f is max(z, 0).
func (f Func) IsReLU() bool { return f.shape == relu }

// Rescalable reports whether σ(c·z) = c·σ(z) for c > 0, with slopes that add up to at least 1: ReLU and leaky ReLU.
func (f Func) Rescalable() bool {
	return f.Hinges() != nil && slices.Equal(f.Breaks(), []float64{0}) && f.Value(0) == 0 && f.Value(1)-f.Value(-1) >= 1
}

// Class is one of the two kinds of activation for which Ohn and Kim prove their theorem.
type Class int

// The classes.
const (
	PiecewiseLinear Class = iota
	LocallyQuadratic
)

func (c Class) String() string { return [...]string{"piecewise linear", "locally quadratic"}[c] }

// Class returns the activation's class.
func (f Func) Class() Class {
	if f.Hinges() != nil {
		return PiecewiseLinear
	}
	return LocallyQuadratic
}

// Expansion returns the points about which a second difference of σ best gives a square, and a central
// difference the identity. At square σ′ and σ″ are not 0, and σ⁗ is 0 where that can be had; at carrier σ′ is
// not 0. A piecewise-linear activation has no such points, and gives zeros.
func (f Func) Expansion() (square, carrier float64) { return f.get().square, f.get().carrier }

// Value returns σ(z).
func (f Func) Value(z float64) float64 { return f.get().value(z) }

// Slope returns σ′(z), from either side at a kink.
func (f Func) Slope(z float64) float64 { return f.get().slope(z) }

// Lipschitz bounds |σ′| on all reals. It is +Inf for RePU.
func (f Func) Lipschitz() float64 { return f.get().lipschitz }

// LipschitzOn bounds |σ′| on x.
func (f Func) LipschitzOn(x interval.Interval) float64 {
	if tail := f.get().tail; tail != 0 && x.Lo < tail {
		x.Lo = min(tail, x.Hi)
	}
	if s := f.Series(x, 2); s.N == 2 {
		return min(s.C[1].Mag(), f.Lipschitz())
	}
	return f.Lipschitz()
}

// Breaks returns the points at which σ or one of its derivatives has a kink. The caller must not change them.
func (f Func) Breaks() []float64 { return f.get().breaks }

// Smoothness returns the order of the highest derivative that is continuous at the Breaks, if there are any.
func (f Func) Smoothness() int { return f.get().smooth }

// Hinges returns a piecewise-linear activation as a sum of hinges, and nil for any other.
func (f Func) Hinges() *Hinges { return f.get().hinges }

// Enclose contains σ(z) for every z of x.
func (f Func) Enclose(x interval.Interval) interval.Interval {
	s := f.get()
	switch {
	case !(x.Lo <= x.Hi):
		return interval.Entire()
	case f.IsIdentity():
		return x
	case f.IsReLU():
		return x.Max(interval.Interval{})
	case !x.IsFinite():
		return s.limits
	case s.oscillates:
		return s.at(x).Intersect(s.limits)
	}
	y := s.at(interval.Point(x.Lo))
	if x.Lo < x.Hi {
		y = y.Hull(s.at(interval.Point(x.Hi)))
	}
	if s.hinges != nil {
		for _, knot := range s.breaks {
			if x.Contains(knot) {
				y = y.Hull(s.at(interval.Point(knot)))
			}
		}
	}
	if !s.dip.IsZero() && x.Lo < x.Hi && x.Lo <= s.dip.Hi && s.dip.Lo <= x.Hi {
		y.Lo = s.limits.Lo
	}
	return y.Intersect(s.limits)
}

// Series makes f a taylor.Function.
func (f Func) Series(x interval.Interval, n int) taylor.Series {
	s := f.get()
	series := taylor.Series{}
	for k, piece := range s.pieces {
		part := x
		if k > 0 {
			part.Lo = max(part.Lo, s.breaks[k-1])
		}
		if k < len(s.breaks) {
			part.Hi = min(part.Hi, s.breaks[k])
		}
		switch {
		case !(part.Lo <= part.Hi) || part.Lo == part.Hi && x.Lo < x.Hi:
		case series.N == 0:
			series = piece(part, n)
		default:
			other := piece(part, n)
			series.N = min(series.N, other.N, s.smooth+2)
			for j := range series.N {
				series.C[j] = series.C[j].Hull(other.C[j])
			}
		}
	}
	series.C[0], series.N = f.Enclose(x), max(series.N, 1)
	return series
}

var unbounded = math.Inf(1)
