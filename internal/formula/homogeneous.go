package formula

import (
	"maps"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// A term is homogeneous of degree d in two others, s and w, if scaling both by λ > 0 scales it by λᵈ. Where w > 0 it then equals
// wᵈ·g(s/w), and g is the term with s/w in place of s and 1 in place of w. Finding g is called dehomogenising.
//
// The degree shows in the term's structure. Let the arguments be wᵃ·p and wᵇ·q. Then:
//
//   - a product is wᵃ⁺ᵇ·pq, a quotient is wᵃ⁻ᵇ·p/q, and an r-th power or root is wᵃʳ·pʳ;
//   - if a = b, a sum, a difference, min, max, abs and negation are wᵃ times the same operation on p and q, and atan2 has degree 0;
//   - any operation on arguments of degree 0 has degree 0. That covers the constants.
//
// Each operation is defined on p and q wherever it is on its own arguments, since a positive factor changes no sign.
//
// At the apex s = w = 0, a term that is defined has a degree d ≥ 0, and is 0 if d > 0. This follows by induction, as it holds
// of s and w: a divisor or the base of a negative power is not 0, so it has degree 0, and every other rule keeps both properties.

// RatioView dehomogenises terms of a graph, in a scale w ≥ 0 and a term t that stands for s/w.
type RatioView struct {
	// Reduced holds the functions g. Its one input is t.
	Reduced *Graph

	graph *Graph
	w     ID
	known map[ID]homogeneous
}

// homogeneous says that a term is w^degree times a term of the reduced graph.
type homogeneous struct {
	reduced ID
	degree  *big.Rat
}

// maxDegreeBits keeps a tower of powers from growing an enormous degree.
const maxDegreeBits = 256

var degreeOne = big.NewRat(1, 1)

// NewRatioView returns a view that knows w, which has degree 1, and t, which has degree 0.
func NewRatioView(g *Graph, t, w ID) *RatioView {
	v := &RatioView{Reduced: NewGraph(1), graph: g, w: w, known: map[ID]homogeneous{}}
	v.known[t] = homogeneous{0, new(big.Rat)}
	v.known[w] = homogeneous{v.Reduced.Integer(1), degreeOne}
	return v
}

// SetNumerator records that s = w·t. If w is the sum k·s + u, then u = w·(1 − k·t) too.
func (v *RatioView) SetNumerator(s ID) {
	v.known[s] = homogeneous{0, degreeOne}
	if n := &v.graph.Nodes[v.w]; n.Op == Sum && n.Offset == 0 && len(n.Args) == 2 && n.Args[0] == s && n.Weights[1] == 1 {
		v.known[n.Args[1]] = homogeneous{v.Reduced.Sum(1, []float64{-n.Weights[0]}, []ID{0}), degreeOne}
	}
}

// OverScale returns a sum divided by w, in the reduced graph. It reports false if some term is not seen to have degree 1.
func (v *RatioView) OverScale(sum []Term) (reduced []Term, ok bool) {
	var roots []ID
	for _, term := range sum {
		roots = append(roots, term.ID)
	}
	for _, id := range v.graph.Cone(roots, slices.Collect(maps.Keys(v.known))) {
		if _, done := v.known[id]; !done && !v.add(id) {
			return nil, false
		}
	}
	for _, term := range sum {
		found := v.known[term.ID]
		if found.degree.Cmp(degreeOne) != 0 {
			return nil, false
		}
		reduced = append(reduced, Term{found.reduced, term.Weight})
	}
	return reduced, true
}

// add dehomogenises a term whose arguments are known, and reports whether it could.
func (v *RatioView) add(id ID) bool {
	node := v.graph.Nodes[id]
	var args []ID
	var degrees []*big.Rat
	for _, arg := range node.Args {
		args, degrees = append(args, v.known[arg].reduced), append(degrees, v.known[arg].degree)
	}
	degree := node.degree(degrees)
	if degree != nil {
		v.known[id] = homogeneous{v.Reduced.withArgs(node, args), degree}
	}
	return degree != nil
}

// degree returns a node's degree of homogeneity, given those of its arguments, or nil if it has none.
func (n *Node) degree(args []*big.Rat) *big.Rat {
	first, last := firstAndLast(args)
	alike := true
	for _, degree := range args {
		alike = alike && degree.Cmp(first) == 0
	}
	degree := new(big.Rat)
	switch op := n.Op; {
	case op == Input || op == Unknown:
		return nil
	case len(args) == 0 || alike && (first.Sign() == 0 || op == Atan2):
	case op == Mul:
		degree.Add(first, last)
	case op == Div:
		degree.Sub(first, last)
	case op == Power:
		degree.Mul(first, n.Value)
	case op == Sqrt:
		degree.Mul(first, big.NewRat(1, 2))
	case op == Cbrt:
		degree.Mul(first, big.NewRat(1, 3))
	case alike && (op == Neg || op == Add || op == Sub || op == Min || op == Max || op == Abs || op == Sum && n.Offset == 0):
		degree = first
	default:
		return nil
	}
	if BitLen(degree) > maxDegreeBits {
		return nil
	}
	return degree
}

// withArgs returns a node like one of another graph, on arguments of this one.
func (g *Graph) withArgs(n Node, args []ID) ID {
	if n.Op == Curve {
		return g.Curve(n.Curve, args[0])
	}
	n.Args, n.Span = args, Span{}
	return g.intern(n)
}

// SectorSides returns s − lo·w and hi·w − s. Where neither is negative, s/w lies in the sector.
func (g *Graph) SectorSides(s, w ID, sector interval.Interval) (below, above ID) {
	return g.Sum(0, []float64{1, -sector.Lo}, []ID{s, w}), g.Sum(0, []float64{-1, sector.Hi}, []ID{s, w})
}
