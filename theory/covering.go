package theory

import (
	"fmt"
	"math"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Sieve is a class of networks with one output, as functions on the unit cube.
type Sieve struct {
	Inputs     int
	Class      network.Class
	Activation activation.Activation
}

// LogSensitivity returns log Λ, where moving every parameter by at most η within the class moves the output by at most Λ·η.
//
// Let W = max(N, d)+1 and c = max(1, C+|σ(0)|) for the Lipschitz constant C. Each layer multiplies the size of the
// values, and any change in them, by at most G = c·W·max(B, 1). Moving one of the L+1 maps adds W·η times the size
// of what it reads, so Λ = (L+1)·W·Gᴸ.
func (s Sieve) LogSensitivity() (float64, error) {
	f, c := sigma.Func(s.Activation), s.Class
	switch {
	case math.IsInf(f.Lipschitz(), 1):
		return 0, fmt.Errorf("%v is not Lipschitz, so Proposition 1 gives it no covering number: choose another activation", f)
	case s.Inputs < 1 || c.Depth < 1 || c.Width < 1 || c.Nonzeros < 1:
		return 0, fmt.Errorf("the class has %d inputs, depth %d, width %d and %d non-zeros: each must be at least 1",
			s.Inputs, c.Depth, c.Width, c.Nonzeros)
	}
	if err := positive("the magnitude", c.Magnitude); err != nil {
		return 0, err
	}
	depth := float64(c.Depth)
	growth := math.Log(max(1, f.Lipschitz()+math.Abs(f.Value(0)))) + s.logFanIn() + math.Log(max(c.Magnitude, 1))
	return math.Log(depth+1) + s.logFanIn() + depth*growth, nil
}

func (s Sieve) logFanIn() float64 { return math.Log(float64(max(s.Class.Width, s.Inputs)) + 1) }

// LogCovering bounds the logarithm of the number of sup-norm balls of radius delta that cover the class: Proposition 1, corrected.
//
// A depth is one of L. Each of the S non-zeros is absent, or has one of (L+1)·W² places and one of ⌈B·Λ/δ⌉ values.
func (s Sieve) LogCovering(delta float64) (float64, error) {
	sensitivity, err := s.LogSensitivity()
	if err != nil {
		return 0, err
	}
	if err := positive("delta", delta); err != nil {
		return 0, err
	}
	values := math.Log(s.Class.Magnitude) + sensitivity - math.Log(delta)
	if values < 40 { // above that, rounding up changes no digit
		values = math.Log(max(1, math.Ceil(math.Exp(values))))
	}
	choices := math.Log(float64(s.Class.Depth)+1) + 2*s.logFanIn() + values
	return math.Log(float64(s.Class.Depth)) + float64(s.Class.Nonzeros)*(choices+math.Log1p(math.Exp(-choices))), nil
}
