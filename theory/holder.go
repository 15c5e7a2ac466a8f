// Package theory computes the sizes, rates and limits that approximation theory gives for networks.
//
// Its sources are Ohn and Kim, "Smooth Function Approximation by Deep Neural Networks with General Activation
// Functions" (2019), whose numbering it uses, and the lecture chapter "Starter on neural networks" (numbers 1.x).
// docs/theory.md says where it corrects them. Depth counts hidden layers, and logarithms are natural.
// Formulas are evaluated in plain floating point, except where a result is called proved or exact.
package theory

import (
	"cmp"
	"fmt"
	"math"
)

// Ball is the set of functions on the unit cube whose Hölder norm of order Alpha is at most Radius.
//
// With q = ⌈α⌉−1 and s = α−q, the norm sums the largest sizes of all partial derivatives up to order q,
// and the Hölder constants, for the exponent s and the ℓ¹ distance, of those of order q.
type Ball struct {
	Inputs int
	Alpha  float64
	Radius float64
}

func positive(name string, x float64) error {
	if !(x > 0 && x <= math.MaxFloat64) {
		return fmt.Errorf("%s is %v: give a positive number", name, x)
	}
	return nil
}

func smoothness(inputs int, alpha float64) error {
	if inputs < 1 {
		return fmt.Errorf("the number of inputs is %d: give at least 1", inputs)
	}
	return positive("alpha", alpha)
}

// Orders holds the powers of 1/eps in Theorem 1. The depth grows as log(1/eps), and the non-zeros as the width times that.
type Orders struct {
	Width     float64
	Magnitude float64
}

// ApproximationOrders returns the orders of Theorem 1, which hold for every activation of its two classes.
func ApproximationOrders(inputs int, alpha float64) (Orders, error) {
	if err := smoothness(inputs, alpha); err != nil {
		return Orders{}, err
	}
	ratio := float64(inputs) / alpha
	return Orders{Width: ratio, Magnitude: 4 * (ratio + 1)}, nil
}

// Sufficient holds sizes that are enough for every function of a ball. They are whole numbers, but may be far beyond an int.
type Sufficient struct {
	// Grid is the number of cells along each axis at which the local Taylor sum is within eps/2.
	Grid float64

	// The rest is Lemma A2's ReLU network, whose weights are at most 1 in size.
	Nodes    float64 // its M, the grid points in all
	Bits     float64 // its m, the accuracy of its products
	Depth    float64
	Width    float64
	Nonzeros float64
	Error    float64 // the lemma's bound, at most eps
}

// Sufficient returns the sizes that reach eps on the whole ball.
func (b Ball) Sufficient(eps float64) (Sufficient, error) {
	if err := cmp.Or(smoothness(b.Inputs, b.Alpha), positive("the radius", b.Radius), positive("eps", eps)); err != nil {
		return Sufficient{}, err
	}
	d, alpha, r := float64(b.Inputs), b.Alpha, b.Radius
	var s Sufficient
	// The local Taylor sum errs by at most R·dˢ·M^(−α).
	s.Grid = max(1, math.Ceil(math.Pow(2*r*math.Pow(d, alpha-math.Ceil(alpha)+1)/eps, 1/alpha)))

	// Each of the lemma's two terms gets eps/2, and M meets the lemma's own lower limit.
	s.Nodes = math.Ceil(max(math.Pow(3, d)*math.Pow(2*r/eps, d/alpha), math.Pow(alpha+1, d), (r+1)*math.Exp(d)))
	products := (2*r + 1) * (1 + d*d + alpha*alpha) * math.Pow(6, d) * s.Nodes
	s.Bits = max(1, math.Ceil(math.Log2(2*products/eps)))
	s.Depth = 8 + (s.Bits+5)*(1+math.Ceil(math.Log2(max(d, alpha))))
	s.Width = 6 * (d + math.Ceil(alpha)) * s.Nodes
	s.Nonzeros = math.Floor(141 * math.Pow(d+alpha+1, 3+d) * s.Nodes * (s.Bits + 6))
	s.Error = products*math.Exp2(-s.Bits) + r*math.Pow(3/math.Pow(s.Nodes, 1/d), alpha)
	if !(s.Nonzeros+s.Error+s.Grid <= math.MaxFloat64) {
		return Sufficient{}, fmt.Errorf("the sizes for %d inputs, alpha %v and eps %v pass 1e308: raise eps or alpha, or take fewer inputs",
			b.Inputs, alpha, eps)
	}
	return s, nil
}
