package model

import (
	"math"
	"slices"
	"strconv"

	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/spec"
)

// Certificate is the claim that a model makes. A file's claim counts for nothing until it is checked.
type Certificate struct {
	Ideal   bool      // eps is met by Bound, and not necessarily by RunBound
	Side    spec.Side // the side of the formula on which the network stays
	Outputs []Claim
	Through []Through
	// Version1 says that each RunBound rests on the allowances of format version 1: see sigma.Func.Version1.
	Version1 bool
	// Limits says where the formula stands for a limit. Only the checker sets it, and a file's is not read.
	Limits []string
}

// MaxThrough limits the points of a certificate, each of which takes a weight of the last layer and some of the tolerance.
const MaxThrough = 64

// Through states that at a point, in real arithmetic, no output errs by more than Bound.
type Through struct {
	At    string  `json:"at"`
	Bound float64 `json:"bound"`
}

// Claim is a certificate's statement on one output. A bound that is not finite is +Inf.
type Claim struct {
	Eps      spec.Tolerance
	Bound    float64
	RunBound float64
	Attained float64
	At       []float64
	Range    spec.Range // holds the output itself, in real arithmetic and in a run
}

// Clone returns a copy whose claims can be changed, or nil for nil.
func (c *Certificate) Clone() *Certificate {
	if c == nil {
		return nil
	}
	clone := *c
	clone.Outputs, clone.Through = slices.Clone(c.Outputs), slices.Clone(c.Through)
	return &clone
}

// Tolerances returns each output's, or nil if no output has one.
func (c *Certificate) Tolerances() []spec.Tolerance {
	if c == nil || !slices.ContainsFunc(c.Outputs, func(claim Claim) bool { return claim.Eps.Given() }) {
		return nil
	}
	var tolerances []spec.Tolerance
	for _, claim := range c.Outputs {
		tolerances = append(tolerances, claim.Eps)
	}
	return tolerances
}

// Requirements returns what must be proved for the certificate's tolerances, bounds, side and ranges to hold.
func (c *Certificate) Requirements() []spec.Requirement {
	var requirements []spec.Requirement
	for _, claim := range c.Outputs {
		run := spec.Absolute(claim.RunBound)
		if !c.Ideal {
			run = claim.Eps.AtMost(claim.RunBound)
		}
		// The checker's run bound is never below its bound, so aiming at it here too ends a hopeless search early.
		inReal := claim.Eps.AtMost(min(claim.Bound, run.Ceiling().Limit(), math.MaxFloat64))
		requirements = append(requirements, spec.Requirement{Real: inReal, Run: run, Side: c.Side, Range: claim.Range})
	}
	return requirements
}

// Points returns those of Through.
func (c *Certificate) Points() (points []string) {
	for _, through := range c.Through {
		points = append(points, through.At)
	}
	return points
}

// Stated rounds a bound up to four digits, so that a later checker can prove it again even if its last bits differ.
// It does not round past a tolerance that the bound meets.
func Stated(bound float64, eps spec.Tolerance) float64 {
	if !(bound <= math.MaxFloat64/2) {
		return math.Inf(1)
	}
	rounded, _ := strconv.ParseFloat(decimal.Up(bound*(1+1e-9), 4), 64)
	if eps.MetBy(bound) {
		rounded = min(rounded, eps.Limit())
	}
	return max(rounded, bound)
}
