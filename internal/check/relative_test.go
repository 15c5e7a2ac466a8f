package check

import (
	"errors"
	"math"
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

func relative(eps, rel float64) spec.Tolerance { return spec.Absolute(eps).Plus(spec.Absolute(rel)) }

// weightedError divides an error by eps + rel·|f|, where eps and rel are the floats that the tolerance holds.
func weightedError(err, f *big.Float, t spec.Tolerance) *big.Float {
	eps, rel := t.Coefficients()
	return oracle.Weighted(err, f, eps.Lo, rel.Lo)
}

// auditWeighted holds what a result says of its relative tolerances against the oracle.
func auditWeighted(t *testing.T, r oracle.Random, seed int, s Subject, goal Goal, result Result) {
	in, _ := newInstance(s)
	for o, out := range result.Outputs {
		required := goal.Requirements[o]
		if out.Verdict == Proved && !(out.Weighted.Bound <= 1 && (!required.Run.Given() || out.Weighted.RunBound <= 1)) {
			t.Errorf("seed %d: %+v is proved", seed, out)
		}
		for k := range 6 {
			point := out.At
			if k > 0 {
				point = r.Point(in.inner)
				for i, x := range point {
					point[i] = in.clamp(i, s.Network.Precision().Round(x))
				}
			}
			errs, f, ok := trueErrors(t, s, s.Network.Layers(), point)
			if !ok {
				continue
			}
			used := weightedError(errs[o], f[o], required.Real)
			if !oracle.Near(used, interval.Symmetric(out.Weighted.Bound), 1e20) {
				t.Errorf("seed %d: at %v the error is %.17g times the tolerance: %+v", seed, point, used, out)
			}
			if k == 0 && out.Verdict == Refuted && (math.Abs(oracle.Float(used)) < 1 || math.Abs(oracle.Float(errs[o])) < out.Attained) {
				t.Errorf("seed %d: at %v the error is only %.17g, or %.17g times the tolerance: %+v", seed, point, errs[o], used, out)
			}
			if y := running(t, s.Network, point); y != nil && out.Weighted.RunBound < math.MaxFloat64 {
				used := weightedError(oracle.Difference(oracle.Number(y[o]), f[o]), f[o], required.Real)
				if !oracle.Near(used, interval.Symmetric(out.Weighted.RunBound), 1e20) {
					t.Errorf("seed %d: a run at %v is off by %.17g times the tolerance: %+v", seed, point, used, out)
				}
			}
		}
	}
}

// A seed gives a network, and tolerances that are close to its error at some point. Some have no absolute part.
func TestNoFalseProofOfARelativeTolerance(t *testing.T) {
	var tally oracle.Tally
	seeds := oracle.Seeds(t, 40, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		s := randomSubject(t, r)
		goal := Goal{MaxBoxes: oracle.Pick(r, 1, 20, 50)}
		for _, out := range check(t, s, Goal{WitnessOnly: true}).Outputs {
			size := max(out.Attained, 1e-9) * oracle.Pick(r, 0.1, 0.5, 1, 2, 10)
			required := spec.Requirement{Real: relative(size*oracle.Pick(r, 0, 0.01, 1), min(size, 0.9))}
			if r.IntN(2) == 0 {
				required.Run = required.Real
			}
			goal.Requirements = append(goal.Requirements, required)
		}
		result, err := Check(t.Context(), s, goal)
		if errors.As(err, new(*domain.Violation)) {
			tally.Add("a formula that may be 0")
			return
		} else if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		auditWeighted(t, r, seed, s, goal, result)
		tally.Add("cases", "verdict "+result.Verdict.String())
	})
	t.Log(&tally)
	if min(tally.Count("verdict proved"), tally.Count("verdict refuted")) < seeds/10 {
		t.Error("the cases are too one-sided")
	}
}

// line holds slope·x + bias against a formula. Its witness compares the two on the cells of x.
func line(t *testing.T, text, box string, precision network.Precision, slope, bias float64, cuts ...float64) Subject {
	s := subjectOf(t, text, box, precision, dense("identity", row{bias, slope}))
	s.Witness = &witness.Witness{
		Outputs:    []witness.Form{{Terms: []int{1}, Weights: []float64{precision.Round(slope)}, Offset: precision.Round(bias)}},
		Partitions: []witness.Partition{{Cuts: cuts}}, Comparisons: []witness.Comparison{{}},
	}
	return s
}

// The error is 1 everywhere, so it is largest beside the formula where that is nearest to 0.
func TestARelativeToleranceIsDecidedByBothRoutes(t *testing.T) {
	for _, c := range []struct {
		box       string
		tolerance spec.Tolerance
		used      float64
	}{
		{"x=4:64", relative(0, 0.5), 0.5}, {"x=-64:-4", relative(0, 0.5), 0.5}, {"x=4:64", relative(0, 0.125), 2},
		{"x=-64:-4", relative(0, 0.125), 2}, {"x=4:64", relative(0.75, 0.125), 0.8}, {"x=-3:64", relative(0.5, 0.5), 2},
		{"x=-3:64", relative(1.25, 0.5), 0.8},
	} {
		for _, byWitness := range []bool{true, false} {
			s := line(t, "x", c.box, network.Float64, 1, 1, -32, -8, 8, 32)
			if !byWitness {
				s.Witness = nil
			}
			goal := Goal{Requirements: []spec.Requirement{{Real: c.tolerance, Run: c.tolerance}}, WitnessOnly: byWitness}
			result, err := Check(t.Context(), s, goal)
			if err != nil {
				t.Fatal(err)
			}
			out, want := result.Outputs[0], map[bool]Verdict{true: Proved, false: Refuted}[c.used < 1]
			if result.Verdict != want || out.Verdict != want || out.Meets(goal.Requirements[0]) != (want == Proved) ||
				!(out.Weighted.Bound >= c.used && out.Weighted.RunBound > out.Weighted.Bound && out.Attained == 1) {
				t.Errorf("%v on %s is used %v times; got %+v", c.tolerance, c.box, c.used, result)
			}
		}
	}
}

// A float32 near 2 is off by up to 6e-8 of itself, though the network is exact.
func TestARunMustMeetARelativeToleranceToo(t *testing.T) {
	tolerance := relative(0, 1e-8)
	inReal, inRun := spec.Requirement{Real: tolerance}, spec.Requirement{Real: tolerance, Run: tolerance}
	for _, byWitness := range []bool{true, false} {
		for required, want := range map[spec.Requirement]Verdict{inReal: Proved, inRun: Undecided} {
			// The formula is small, so that the rounding is within the tolerance unless it is weighted.
			s := line(t, "x+2^-20", "x=2^-20:2^-19", network.Float32, 1, 0x1p-20)
			if !byWitness {
				s.Witness = nil
			}
			result := check(t, s, Goal{Requirements: []spec.Requirement{required}, WitnessOnly: byWitness})
			if out := result.Outputs[0]; result.Verdict != want || out.Verdict != want || !out.Meets(inReal) || out.Meets(inRun) {
				t.Errorf("got %+v, want %v", result, want)
			}
		}
	}
}

func TestBoundsMeetOnlyARelativeToleranceThatCoversTheirs(t *testing.T) {
	proved := relative(0.5, 0.25)
	out := check(t, line(t, "x", "x=4:8", network.Float64, 1, 1), Goal{Requirements: []spec.Requirement{{Real: proved}}}).Outputs[0]
	absolute := check(t, line(t, "x", "x=4:8", network.Float64, 1, 1), Goal{}).Outputs[0]
	for tolerance, want := range map[spec.Tolerance]bool{
		proved: true, relative(0.6, 0.3): true, relative(0.01, 0.25): false, relative(0.5, 0.01): false, proved.AtMost(0.9): false,
	} {
		if required := (spec.Requirement{Real: tolerance}); out.Meets(required) != want || absolute.Meets(required) {
			t.Errorf("%+v meets %v: %v", out, tolerance, !want)
		}
	}
}

func TestARelativeToleranceKeepsItsSideAndItsCeiling(t *testing.T) {
	loose := relative(0, 0.5)
	for _, required := range []spec.Requirement{{Real: loose, Side: spec.Under}, {Real: loose.AtMost(0.9)}} {
		if result := check(t, line(t, "x", "x=4:8", network.Float64, 1, 1), Goal{Requirements: []spec.Requirement{required}}); result.Verdict != Refuted {
			t.Errorf("an error of 1 is %v for %+v", result.Verdict, required)
		}
	}
	mixed := Goal{Requirements: []spec.Requirement{{Real: loose, Run: relative(0, 0.001)}}}
	if _, err := Check(t.Context(), line(t, "x", "x=4:8", network.Float64, 1, 1), mixed); err == nil {
		t.Error("a run may have a relative tolerance of its own, which nothing checks")
	}
}

func TestEachOutputHasItsOwnWeightedError(t *testing.T) {
	s := subjectOf(t, "x;x/64", "x=64:128", network.Float64, dense("identity", row{0, 1}, row{1, 1.0 / 64}))
	goal := Goal{Requirements: []spec.Requirement{{Real: spec.Absolute(1)}, {Real: relative(0, 0.5)}}}
	result, err := Check(t.Context(), s, goal)
	if err != nil || result.Outputs[0].Verdict != Proved || result.Outputs[1].Verdict != Refuted || !(result.Outputs[1].Weighted.Bound >= 2) {
		t.Errorf("got %+v, %v; the second output is off by twice its tolerance", result, err)
	}
}

func TestARelativeToleranceAloneNeedsAFormulaThatIsNotZero(t *testing.T) {
	for text, refused := range map[string]bool{"x": true, "x^2": true, "exp(x)-2*x-2+2*log(2)": true, "x+2": false, "exp(x-800)": false} {
		s := line(t, text, "x=-1:1", network.Float64, 1, 0)
		_, err := Check(t.Context(), s, Goal{Requirements: []spec.Requirement{{Real: relative(0, 0.5)}}, MaxBoxes: 10})
		if errors.As(err, new(*domain.Violation)) != refused {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
