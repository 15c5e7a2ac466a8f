package domain

import (
	"math/big"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// number is a real with an enclosure. If rational is set, the real is exactly rational + ofPi·π.
type number struct {
	rational, ofPi *big.Rat
	near           interval.Interval
}

// maxBits keeps exact numbers small; a longer one is known only by its enclosure.
const maxBits = 1 << 14

// maxPower is the highest power that is taken exactly, since it multiplies the bits.
const maxPower = 64

func exact(r, ofPi *big.Rat) *number {
	near := interval.FromRat(r).Add(interval.FromRat(ofPi).Mul(interval.Pi))
	if formula.BitLen(r, ofPi) > maxBits {
		return &number{near: near}
	}
	return &number{r, ofPi, near}
}

func rational(r *big.Rat) *number { return exact(r, new(big.Rat)) }

func (n *number) isRational() bool { return n.rational != nil && n.ofPi.Sign() == 0 }

func (n *number) equals(m *number) bool {
	return n.rational != nil && m.rational != nil && n.rational.Cmp(m.rational) == 0 && n.ofPi.Cmp(m.ofPi) == 0
}

func (n *number) times(r *big.Rat) *number {
	return exact(new(big.Rat).Mul(n.rational, r), new(big.Rat).Mul(n.ofPi, r))
}

func (c *checker) exactEnd(id formula.ID) *number {
	return c.evaluate(c.graph.Cone([]formula.ID{id}, nil), map[formula.ID]*number{})
}

// at encloses the term at a point. An exact 0 gives [0, 0].
func (s *search) at(point []coordinate) interval.Interval {
	values := s.valuesAt(point)
	s.evaluate(s.cone, values)
	return values[s.term].near
}

func (s *search) valuesAt(point []coordinate) map[formula.ID]*number {
	values := map[formula.ID]*number{}
	for v, id := range s.inputs {
		values[id] = point[v]
	}
	return values
}

// evaluate returns the last node of a cone, given the values of its inputs.
func (c *checker) evaluate(cone []formula.ID, values map[formula.ID]*number) *number {
	for _, id := range cone {
		if values[id] != nil {
			continue
		}
		node := &c.graph.Nodes[id]
		var args []*number
		var near []interval.Interval
		for _, arg := range node.Args {
			args, near = append(args, values[arg]), append(near, values[arg].near)
		}
		value := exactly(node, args)
		if value == nil {
			value = &number{near: node.Enclose(near)}
			if value.near.Width() == 0 {
				value = rational(new(big.Rat).SetFloat64(value.near.Lo))
			}
		}
		values[id] = value
	}
	return values[cone[len(cone)-1]]
}

// exactly returns a node's exact value, or nil.
func exactly(node *formula.Node, args []*number) *number {
	switch node.Op {
	case formula.Number:
		return rational(node.Value)
	case formula.Pi:
		return exact(new(big.Rat), big.NewRat(1, 1))
	}
	if len(args) == 0 || args[0].rational == nil || args[len(args)-1].rational == nil {
		return nil
	}
	x, y, minusOne := args[0], args[len(args)-1], big.NewRat(-1, 1)
	switch op := node.Op; {
	case op == formula.Neg:
		return x.times(minusOne)
	case op == formula.Add:
		return exact(new(big.Rat).Add(x.rational, y.rational), new(big.Rat).Add(x.ofPi, y.ofPi))
	case op == formula.Sub:
		return exact(new(big.Rat).Sub(x.rational, y.rational), new(big.Rat).Sub(x.ofPi, y.ofPi))
	case op == formula.Mul && x.isRational():
		return y.times(x.rational)
	case op == formula.Mul && y.isRational():
		return x.times(y.rational)
	case op == formula.Div && y.isRational() && y.rational.Sign() != 0:
		return x.times(new(big.Rat).Inv(y.rational))
	case op == formula.Div && x.rational.Sign() == 0 && y.rational.Sign() == 0 && y.ofPi.Sign() != 0:
		return rational(new(big.Rat).Quo(x.ofPi, y.ofPi))
	case (op == formula.Sin || op == formula.Cos) && x.rational.Sign() == 0:
		if quarters, ok := formula.SmallInteger(new(big.Rat).Add(x.ofPi, x.ofPi)); ok {
			if op == formula.Cos {
				quarters++
			}
			return rational(big.NewRat([]int64{0, 1, 0, -1}[quarters&3], 1))
		}
	case x.isRational() && y.isRational():
		if r := rationally(node, span{x.rational, x.rational}, span{y.rational, y.rational}); r.lo != nil && r.lo.Cmp(r.hi) == 0 {
			return rational(r.lo)
		}
	}
	return nil
}

// span is an interval with rational ends. Its zero value is all reals.
type span struct{ lo, hi *big.Rat }

func spanOf(x interval.Interval) span {
	if !x.IsFinite() {
		return span{}
	}
	return span{new(big.Rat).SetFloat64(x.Lo), new(big.Rat).SetFloat64(x.Hi)}
}

func (x span) near() interval.Interval {
	if x.lo == nil {
		return interval.Entire()
	}
	return interval.FromRat(x.lo).Hull(interval.FromRat(x.hi))
}

func hull(values ...*big.Rat) span {
	x := span{values[0], values[0]}
	for _, v := range values {
		if v.Cmp(x.lo) < 0 {
			x.lo = v
		} else if v.Cmp(x.hi) > 0 {
			x.hi = v
		}
	}
	return x
}

// signOn reports whether interval arithmetic in rationals shows the sign on a cell.
func (s *search) signOn(b cell) bool {
	spans := map[formula.ID]span{}
	for v, side := range b.sides() {
		x := spanOf(side)
		if x.lo != nil && b.lo[v].isRational() {
			x.lo = b.lo[v].rational
		}
		if x.lo != nil && b.hi[v].isRational() {
			x.hi = b.hi[v].rational
		}
		spans[s.inputs[v]] = x
	}
	for _, id := range s.cone[len(s.inputs):] {
		node := &s.graph.Nodes[id]
		if node.Op == formula.Number {
			spans[id] = span{node.Value, node.Value}
		} else if len(node.Args) > 0 {
			spans[id] = rationally(node, spans[node.Args[0]], spans[node.Args[len(node.Args)-1]])
		}
		if spans[id].lo == nil {
			var args []interval.Interval
			for _, arg := range node.Args {
				args = append(args, spans[arg].near())
			}
			spans[id] = spanOf(node.Enclose(args))
		}
	}
	return spans[s.term].lo != nil && s.enough(float64(spans[s.term].lo.Sign()))
}

// rationally returns the exact range of an arithmetic node, or all reals.
func rationally(node *formula.Node, x, y span) span {
	if x.lo == nil || y.lo == nil || formula.BitLen(x.lo, x.hi, y.lo, y.hi) > maxBits {
		return span{}
	}
	r := func() *big.Rat { return new(big.Rat) }
	straddles := func(x span) bool { return x.lo.Sign() <= 0 && x.hi.Sign() >= 0 }
	corners := func(op func(z, a, b *big.Rat) *big.Rat) span {
		return hull(op(r(), x.lo, y.lo), op(r(), x.lo, y.hi), op(r(), x.hi, y.lo), op(r(), x.hi, y.hi))
	}
	// For a function that is monotone on each side of 0, where it is 0.
	ends := func(f func(*big.Rat) *big.Rat) span {
		if straddles(x) {
			return hull(f(x.lo), f(x.hi), r())
		}
		return hull(f(x.lo), f(x.hi))
	}
	switch op := node.Op; {
	case op == formula.Neg:
		return ends(func(t *big.Rat) *big.Rat { return r().Neg(t) })
	case op == formula.Abs:
		return ends(func(t *big.Rat) *big.Rat { return r().Abs(t) })
	case op == formula.Add:
		return corners((*big.Rat).Add)
	case op == formula.Sub:
		return corners((*big.Rat).Sub)
	case op == formula.Mul:
		return corners((*big.Rat).Mul)
	case op == formula.Div && !straddles(y):
		return corners((*big.Rat).Quo)
	case op == formula.Min:
		return span{hull(x.lo, y.lo).lo, hull(x.hi, y.hi).lo}
	case op == formula.Max:
		return span{hull(x.lo, y.lo).hi, hull(x.hi, y.hi).hi}
	case op == formula.Sqrt && x.lo.Sign() >= 0:
		if lo, hi := exactRoot(x.lo), exactRoot(x.hi); lo != nil && hi != nil {
			return span{lo, hi}
		}
	case op == formula.Power:
		if p, whole := formula.SmallInteger(node.Value); whole && p != 0 && max(p, -p) <= maxPower && (p > 0 || !straddles(x)) {
			return ends(func(t *big.Rat) *big.Rat {
				if p < 0 {
					t = r().Inv(t)
				}
				n := big.NewInt(int64(max(p, -p)))
				return r().SetFrac(new(big.Int).Exp(t.Num(), n, nil), new(big.Int).Exp(t.Denom(), n, nil))
			})
		}
	}
	return span{}
}

func exactRoot(t *big.Rat) *big.Rat {
	root := new(big.Rat).SetFrac(new(big.Int).Sqrt(t.Num()), new(big.Int).Sqrt(t.Denom()))
	if new(big.Rat).Mul(root, root).Cmp(t) != 0 {
		return nil
	}
	return root
}
