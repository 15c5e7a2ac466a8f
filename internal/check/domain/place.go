package domain

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// This file finds and names the place of a violation. Nothing in it can make a formula pass.

const (
	maxDenominator = 360     // of a simple fraction: enough for whole degrees
	maxSimple      = 1e9     // past this, floats are too far apart for simpleGap
	simpleGap      = 1e-7    // how near a simple fraction must be: the digits that a place is printed with
	segmentShare   = 0x1p-10 // of a side, in which to look for a jump
	halvings       = 60      // enough to reach neighbouring floats
	printedZero    = 1e-15   // a coordinate below this share of its side is printed as 0
)

// try returns a failure if the term has the wrong sign at a point of the box that is in the domain.
func (s *search) try(point []coordinate) finding {
	if s.filter.Place(cell{point, point}.sides()) == enclose.Outside { // this spares exact arithmetic
		return finding{}
	}
	if value := s.at(point); (value.Hi < 0 || s.strict && value.Hi == 0) && s.placeOf(point) == enclose.Inside {
		return finding{fails, s.describe(point, "at"), point, value}
	}
	return finding{}
}

// giveUp ends a search that is stuck near a point. Halving never meets a place such as 1/3 or π, so it tries those.
func (s *search) giveUp(point []coordinate) finding {
	simple := slices.Clone(point)
	for v, x := range point {
		if n := simpleNear(x.near.Mid()); n != nil && s.inside(v, n) {
			simple[v] = n
		}
	}
	if found := s.try(simple); found.verdict == fails {
		return found
	}
	return finding{place: s.describe(point, "near"), point: point}
}

// simpleNear returns a fraction, or a fraction of π, with a small denominator that is very near x, or nil.
func simpleNear(x float64) coordinate {
	for q := 1.0; q <= maxDenominator && math.Abs(x) < maxSimple; q++ {
		if p := math.Round(x * q); math.Abs(p/q-x) < simpleGap {
			return rational(big.NewRat(int64(p), int64(q)))
		}
		if p := math.Round(x * q / math.Pi); math.Abs(p*math.Pi/q-x) < simpleGap {
			return exact(new(big.Rat), big.NewRat(int64(p), int64(q)))
		}
	}
	return nil
}

func (s *search) inside(v int, x coordinate) bool {
	return s.root.lo[v].near.Hi <= x.near.Lo && x.near.Hi <= s.root.hi[v].near.Lo
}

// crossesCut looks for a short segment through a point, along which x < 0 and y changes sign.
func (s *search) crossesCut(y, x formula.ID, point []coordinate) bool {
	program, err := enclose.NewProgram(s.graph, []formula.ID{y, x}, s.inputs)
	if err != nil {
		return false
	}
	for v, side := range s.root.sides() {
		step := interval.Point(point[v].near.Mid()).Widen(side.Rad() * segmentShare)
		if !step.IsFinite() || !s.inside(v, &number{near: step}) {
			continue
		}
		on := func(part interval.Interval) (y, x interval.Interval) {
			sides, values := cell{point, point}.sides(), []interval.Interval{interval.Entire(), interval.Entire()}
			sides[v] = part
			program.Intervals(values, sides)
			return values[0], values[1]
		}
		before, _ := on(interval.Point(step.Lo))
		after, _ := on(interval.Point(step.Hi))
		segment := cell{point, point}.sides()
		segment[v] = step
		if _, along := on(step); along.Hi < 0 && before.Mul(after).Hi < 0 && s.filter.Place(segment) == enclose.Inside {
			return true
		}
	}
	return false
}

// crossing names the place between two points at which the term changes sign.
func (s *search) crossing(positive, negative []coordinate) string {
	return s.describe(s.crossingPoint(positive, negative), "near")
}

func (s *search) crossingPoint(positive, negative []coordinate) []coordinate {
	for range halvings {
		middle := slices.Clone(positive)
		for v := range middle {
			middle[v] = rational(new(big.Rat).SetFloat64(positive[v].near.Hull(negative[v].near).Mid()))
		}
		if s.at(middle).Mid() > 0 {
			positive = middle
		} else {
			negative = middle
		}
	}
	return positive
}

func (s *search) describe(point []coordinate, word string) string {
	var parts []string
	for v, x := range point {
		value := x.near.Mid()
		if word == "near" && math.Abs(value) < printedZero*s.root.sides()[v].Width() {
			value = 0
		}
		parts = append(parts, fmt.Sprintf("%s = %.7g", s.problem.Box[s.inputs[v]].Name, value))
	}
	if len(parts) == 0 {
		return ""
	}
	return " " + word + " " + strings.Join(parts, ", ")
}
