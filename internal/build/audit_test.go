package build_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/build/driver"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

func mustParse(t testing.TB, text, box string) *formula.Problem {
	t.Helper()
	domain := strings.Split(box, whereMark)
	p, err := formula.Parse(text, domain[0], domain[1:]...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// compiled returns what the checker was given for a problem, and the result.
func compiled(p *formula.Problem, options build.Options) (check.Subject, *driver.Result, error) {
	options.Where = p.Where
	result, err := build.Compile(context.Background(), p.Text, p.BoxText, options)
	if err != nil {
		return check.Subject{}, nil, err
	}
	return check.Subject{Problem: p, Network: result.Network, Witness: result.Model().Witness}, result, nil
}

// truth returns the formula's outputs at a point, and the least scale for oracle.Near. Limits come from the text, and not from the checker.
func truth(p *formula.Problem, point []*big.Float) (values []*big.Float, scale float64, err error) {
	if len(p.Limits) > 0 {
		values, err = oracle.Beside(p, point)
		return values, oracle.LimitScale, err
	}
	if p.MayJump() { // the checker may have changed the branches
		p, _ = formula.Parse(p.Text, p.BoxText)
	}
	values, err = oracle.Terms(p.Graph, p.Outputs, point)
	return values, 1, err
}

// run evaluates a network in its own precision.
func run(n *network.Network, points []float64) []float64 {
	values := make([]float64, len(points)/n.Inputs()*n.Outputs())
	var err error
	if n.Precision() == network.Float32 {
		narrow, results := make([]float32, len(points)), make([]float32, len(values))
		for i, x := range points {
			narrow[i] = float32(x)
		}
		err = n.Eval32(results, narrow)
		for i, y := range results {
			values[i] = float64(y)
		}
	} else {
		err = n.Eval(values, points)
	}
	if err != nil {
		panic(err)
	}
	return values
}

// suspects samples the box in floating point, and returns the points where each output's error is least and greatest,
// both as it is and as a share of the formula.
func suspects(r oracle.Random, s check.Subject, box []interval.Interval) (worst [][]float64) {
	var points [][]float64
	projector := enclose.NewProjector(s.Problem)
	for range 500 {
		point := r.Point(box)
		projector.Pull(point)
		for v, x := range point {
			if rounded := s.Network.Precision().Round(x); box[v].Contains(rounded) {
				point[v] = rounded
			}
		}
		points = append(points, point)
	}
	outputs, evaluator := s.Network.Outputs(), s.Problem.Evaluator()
	got, want, gaps := run(s.Network, slices.Concat(points...)), make([]float64, outputs), make([][]float64, outputs)
	shares := make([][]float64, outputs)
	for i, point := range points {
		evaluator.Eval(want, point)
		for o := range outputs {
			gaps[o] = append(gaps[o], got[i*outputs+o]-want[o])
			shares[o] = append(shares[o], gaps[o][i]/max(math.Abs(want[o]), math.SmallestNonzeroFloat64))
		}
	}
	for _, gap := range slices.Concat(gaps, shares) {
		worst = append(worst, points[max(slices.Index(gap, slices.Min(gap)), 0)], points[max(slices.Index(gap, slices.Max(gap)), 0)])
	}
	return append(worst, points[0])
}

// audit holds every figure of a result against the oracle, and returns an error if one is false.
func audit(r oracle.Random, s check.Subject, goal check.Goal, result check.Result) error {
	outer, inner := enclose.Box(s.Problem)
	points := suspects(r, s, inner)
	for o, found := range result.Outputs {
		required := goal.Requirements[o]
		within := func(t spec.Tolerance, bound, weighted float64) bool {
			return bound <= t.Limit() || t.IsRelative() && weighted <= 1
		}
		if found.Verdict == check.Proved &&
			!(within(required.Real, found.Bound(), found.Weighted.Bound) && within(required.Run, found.RunBound(), found.Weighted.RunBound)) {
			return fmt.Errorf("output %d is proved with the bounds %g and %g, and %+v", o, found.Bound(), found.RunBound(), found.Weighted)
		}
		if found.At == nil {
			continue
		}
		for v, x := range found.At {
			if !inner[v].Contains(x) {
				return fmt.Errorf("the point %v is outside the box %v", found.At, outer)
			}
		}
		if !oracle.InDomain(s.Problem, oracle.Numbers(found.At)) {
			return fmt.Errorf("the point %v is outside the domain", found.At)
		}
		points = append(points, found.At)
		want, scale, err := truth(s.Problem, oracle.Numbers(found.At))
		if err != nil {
			continue
		}
		gap := new(big.Float).Abs(oracle.Difference(oracle.Network(s.Network, found.At)[o], want[o]))
		if !oracle.Near(gap, interval.Interval{Lo: found.Attained, Hi: math.Inf(1)}, scale) ||
			found.Verdict == check.Refuted && !required.Run.Given() && required.Real.Given() && !required.Range.Given() &&
				oracle.Float(weighted(gap, want[o], required.Real)) < 1 {
			return fmt.Errorf("output %d is %v with %g attained at %v, where the error is %.17g", o, found.Verdict, found.Attained, found.At, gap)
		}
	}
	for _, point := range points {
		exact := !slices.ContainsFunc(point, func(x float64) bool { return s.Network.Precision().Round(x) != x })
		if err := auditPoint(s, result, oracle.Numbers(point), exact); err != nil {
			return err
		}
	}
	// The run bound also covers a corner of the box once rounded.
	var corner []formula.ID
	for _, side := range s.Problem.Box {
		corner = append(corner, oracle.Pick(r, side.Lo, side.Hi))
	}
	point, err := oracle.Terms(s.Problem.Graph, corner, nil)
	if err != nil {
		return err
	}
	if err := auditPoint(s, result, point, true); !errors.Is(err, oracle.ErrUndefined) { // the oracle's π may lie just outside
		return err
	}
	return nil
}

func auditPoint(s check.Subject, result check.Result, point []*big.Float, running bool) error {
	if !oracle.InDomain(s.Problem, point) {
		return nil
	}
	want, scale, err := truth(s.Problem, point)
	if errors.Is(err, oracle.ErrTooLarge) {
		return nil
	} else if err != nil {
		return err
	}
	var rounded []float64
	for _, x := range point {
		rounded = append(rounded, oracle.Float(x))
	}
	ideal, computed := oracle.Layers(s.Network.Layers(), point), run(s.Network, rounded)
	for o, found := range result.Outputs {
		// A root at the edge of its domain magnifies the oracle's own error, hence the large scale.
		scale := max(scale, 1e30)
		if gap := oracle.Difference(ideal[o], want[o]); !oracle.Near(gap, found.Error, scale) {
			return fmt.Errorf("output %d at %v is off by %.17g, outside %v", o, rounded, gap, found.Error)
		}
		if running && found.RunError.IsFinite() &&
			(math.IsNaN(computed[o]) || !oracle.Near(oracle.Difference(oracle.Number(computed[o]), want[o]), found.RunError, scale)) {
			return fmt.Errorf("output %d at %v runs to %v for %.17g, outside %v", o, rounded, computed[o], want[o], found.RunError)
		}
		if !oracle.Near(ideal[o], found.Values, 1) || running && found.RunValues != interval.Entire() && !found.RunValues.Contains(computed[o]) {
			return fmt.Errorf("output %d at %v is %.17g and runs to %v, outside %v or %v", o, rounded, ideal[o], computed[o], found.Values, found.RunValues)
		}
		proved := found.Weighted
		holds := func(value *big.Float, bound float64) bool {
			return oracle.Near(weighted(oracle.Difference(value, want[o]), want[o], proved.Tolerance), interval.Symmetric(bound), scale)
		}
		if proved.Tolerance.Given() &&
			(!holds(ideal[o], proved.Bound) || running && proved.RunBound <= math.MaxFloat64 && !holds(oracle.Number(computed[o]), proved.RunBound)) {
			return fmt.Errorf("output %d at %v is %.17g and runs to %v for %.17g, outside %+v", o, rounded, ideal[o], computed[o], want[o], proved)
		}
	}
	return nil
}

// weighted returns an error as a multiple of a tolerance, where the formula is f.
func weighted(err, f *big.Float, t spec.Tolerance) *big.Float {
	eps, rel := t.Coefficients()
	return oracle.Weighted(err, f, eps.Hi, rel.Hi)
}

// require returns the requirements of absolute tolerances in real arithmetic and, unless run is nil, for a run.
func require(inReal, run []float64, side spec.Side) []spec.Requirement {
	requirements := make([]spec.Requirement, len(inReal))
	for o := range requirements {
		requirements[o] = spec.Requirement{Real: spec.Absolute(inReal[o]), Side: side}
		if run != nil {
			requirements[o].Run = spec.Absolute(run[o])
		}
	}
	return requirements
}

// epsOf returns the tolerances of some options as floats.
func epsOf(options build.Options) (eps []float64) {
	for _, tolerance := range options.Demand.Tolerances {
		eps = append(eps, tolerance.Limit())
	}
	return eps
}
