package formula

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Domain says where an operation is defined and continuous. Package check/domain proves that its arguments stay there.
type Domain struct {
	Rule Rule
	// Ends contains the first argument x. It is set for the rules Closed, Open and PowBase.
	Ends interval.Interval
	// Cause says what a term outside the domain does, and Mend how to fix that.
	Cause, Mend string
}

// Rule is a kind of condition on an operation's first argument x and its last argument y.
type Rule uint8

// The rules. The zero value is none of them, and can never be proved.
const (
	Everywhere     Rule = iota + 1
	Closed              // Ends.Lo ≤ x ≤ Ends.Hi
	Open                // Ends.Lo < x < Ends.Hi
	NonzeroDivisor      // y ≠ 0
	NonzeroCosine       // cos x ≠ 0
	PowBase             // x > 0, or else x ≥ 0 and y > 0
	OffBranchCut        // atan2's point is not the origin, and does not cross the negative axis
)

const (
	leaveOut     = "change the box so that it leaves that point out"
	badLogarithm = "takes the logarithm of zero or less"
)

var (
	fromZero = span{Hi: math.Inf(1)}

	allReals     = Domain{Rule: Everywhere}
	divisor      = Domain{Rule: NonzeroDivisor, Cause: "divides by zero", Mend: leaveOut}
	offBranchCut = Domain{Rule: OffBranchCut, Cause: "is undefined or jumps", Mend: "keep the box off the origin and the negative x axis"}
	withinOne    = Domain{Closed, interval.Symmetric(1), "has an argument beyond ±1", "shrink the box"}
	radicand     = Domain{Closed, fromZero, "takes the root of a negative number", "shrink the box, or use abs(...) or max(..., 0) inside"}
	powBase      = Domain{PowBase, fromZero, "has a base of zero or less", leaveOut}
)

// HalfLine returns the reals from lo up.
func HalfLine(lo float64) interval.Interval { return span{Lo: lo, Hi: math.Inf(1)} }

func above(lo float64, cause string) Domain { return Domain{Open, HalfLine(lo), cause, leaveOut} }

// Domain returns the domain of a node's operation. That of a Power depends on its exponent; 0⁰ is 1.
func (n *Node) Domain() Domain {
	if n.Op == Limit {
		return n.Removable.domain()
	}
	if n.Op != Power {
		return ops[n.Op].domain
	}
	switch p, whole := SmallInteger(n.Value); {
	case whole && p >= 0:
		return allReals
	case whole:
		return divisor
	case n.Value.Sign() < 0:
		return above(0, "takes a negative power of zero or less")
	}
	return Domain{Closed, fromZero, "takes a fractional or huge power of a negative number", "shrink the box, or use abs(...) or cbrt(...)"}
}

// Closure returns a closed interval in which the first argument lies wherever the operation is defined.
func (d Domain) Closure() interval.Interval {
	if d.Ends.IsZero() {
		return interval.Entire()
	}
	return d.Ends
}
