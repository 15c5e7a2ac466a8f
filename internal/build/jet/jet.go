// Package jet encloses the partial derivatives of a formula, on a cell or at a point.
//
// It runs the formula on truncated power series with interval coefficients. The rules of sums, products and
// composition hold at each point of the cell, so they hold for enclosures over it.
package jet

import (
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// MaxOrder is the highest order of derivative.
const MaxOrder = taylor.MaxTerms - 1

// Jet encloses a function's Taylor coefficients ∂ᵐf/m!, one for each multi-index m of its space.
//
// Only those with |m| ≤ Order are known. Derivatives below that order are then continuous on the cell, and
// those of that order are enclosed wherever they exist, which is enough to bound the change of the ones below.
type Jet struct {
	C     []interval.Interval
	Order int
}

// Space is the set of multi-indices up to an order.
type Space struct {
	Indices  [][]int // lowest degree first; those of degree 1 follow the order of the variables
	order    int
	products [][3]int // i, j and the place of Indices[i] + Indices[j]
}

// Degree returns |m|.
func Degree(m []int) (degree int) {
	for _, power := range m {
		degree += power
	}
	return degree
}

// Indices lists the multi-indices up to an order, lowest degree first.
func Indices(variables, order int) [][]int {
	indices := [][]int{make([]int, variables)}
	for k := 0; k < len(indices) && Degree(indices[k]) < order; k++ {
		last := variables - 1
		for last > 0 && indices[k][last] == 0 {
			last--
		}
		for v := last; v < variables; v++ {
			m := slices.Clone(indices[k])
			m[v]++
			indices = append(indices, m)
		}
	}
	return indices
}

// NewSpace returns the space of so many variables, up to an order of at most MaxOrder.
func NewSpace(variables, order int) *Space {
	s := &Space{Indices: Indices(variables, order), order: order}
	key := func(a, b []int) string {
		sum := make([]byte, variables)
		for v := range sum {
			sum[v] = byte(a[v] + b[v])
		}
		return string(sum)
	}
	place := map[string]int{}
	for k, m := range s.Indices {
		place[key(m, s.Indices[0])] = k
	}
	for i, a := range s.Indices {
		for j, b := range s.Indices {
			if Degree(a)+Degree(b) > order {
				break
			}
			s.products = append(s.products, [3]int{i, j, place[key(a, b)]})
		}
	}
	return s
}

// Of returns the jet of each of a problem's outputs on a cell, where the formula must be defined.
func (s *Space) Of(p *formula.Problem, cell []interval.Interval) []Jet {
	jets := make([]Jet, len(p.Graph.Nodes))
	for _, id := range p.Graph.Cone(p.Outputs, nil) {
		node := &p.Graph.Nodes[id]
		if node.Op == formula.Input {
			jets[id] = s.constant(cell[node.Input])
			if s.order > 0 {
				jets[id].C[1+node.Input] = interval.One
			}
			continue
		}
		args, values := make([]Jet, len(node.Args)), make([]interval.Interval, len(node.Args))
		for k, arg := range node.Args {
			args[k], values[k] = jets[arg], jets[arg].C[0]
		}
		jets[id] = s.constant(interval.Interval{})
		if !node.Constant {
			jets[id] = s.apply(node, args)
		}
		jets[id].C[0] = node.Enclose(values)
		if k := slices.IndexFunc(jets[id].C, func(c interval.Interval) bool { return !c.IsFinite() }); k >= 0 {
			jets[id].Order = min(jets[id].Order, Degree(s.Indices[k])-1)
		}
	}
	outputs := make([]Jet, len(p.Outputs))
	for o, id := range p.Outputs {
		outputs[o] = jets[id]
	}
	return outputs
}

// apply returns a new jet of a node. The caller sets its value.
func (s *Space) apply(node *formula.Node, args []Jet) Jet {
	x, y := args[0], args[len(args)-1]
	switch node.Op {
	case formula.Neg:
		return s.blend(-1, x, 0, x)
	case formula.Add:
		return s.blend(1, x, 1, y)
	case formula.Sub:
		return s.blend(1, x, -1, y)
	case formula.Mul:
		return s.mul(x, y)
	case formula.Div:
		return s.mul(x, s.compose(taylor.Recip, y))
	case formula.Pow:
		return s.compose(taylor.Exp, s.mul(y, s.compose(taylor.Log, x)))
	case formula.Max:
		return s.blend(0.5, s.blend(1, x, 1, y), 0.5, s.compose(taylor.Abs, s.blend(1, x, -1, y)))
	case formula.Min:
		return s.blend(0.5, s.blend(1, x, 1, y), -0.5, s.compose(taylor.Abs, s.blend(1, x, -1, y)))
	case formula.Select:
		switch {
		case x.C[0].Lo > 0:
			return s.blend(1, args[1], 0, args[1])
		case x.C[0].Hi <= 0:
			return s.blend(1, y, 0, y)
		}
		return Jet{C: make([]interval.Interval, len(x.C))} // it may jump, so only its value is known
	case formula.Atan2: // but for a constant, atan2(a, b) is atan(a/b) and −atan(b/a)
		if y.C[0].Mig() >= x.C[0].Mig() {
			return s.compose(taylor.Atan, s.mul(x, s.compose(taylor.Recip, y)))
		}
		return s.compose(taylor.Atan, s.mul(s.blend(-1, y, 0, y), s.compose(taylor.Recip, x)))
	}
	return s.compose(node.Function(), x)
}

func (s *Space) constant(c interval.Interval) Jet {
	j := Jet{make([]interval.Interval, len(s.Indices)), s.order}
	j.C[0] = c
	return j
}

// blend returns a·x + b·y.
func (s *Space) blend(a float64, x Jet, b float64, y Jet) Jet {
	sum := Jet{make([]interval.Interval, len(x.C)), min(x.Order, y.Order)}
	for k := range sum.C {
		sum.C[k] = x.C[k].Scale(a).Add(y.C[k].Scale(b))
	}
	return sum
}

func (s *Space) mul(x, y Jet) Jet {
	product := Jet{make([]interval.Interval, len(x.C)), min(x.Order, y.Order)}
	for _, p := range s.products {
		if !x.C[p[0]].IsZero() && !y.C[p[1]].IsZero() {
			product.C[p[2]] = product.C[p[2]].Add(x.C[p[0]].Mul(y.C[p[1]]))
		}
	}
	return product
}

// compose sums f's series in x − x(0) by Horner's rule.
func (s *Space) compose(f taylor.Function, x Jet) Jet {
	series := f.Series(x.C[0], max(s.order+1, 2))
	rise := Jet{slices.Clone(x.C), min(x.Order, series.N-1)}
	rise.C[0] = interval.Interval{}
	sum := s.constant(interval.Interval{})
	for k := max(series.N, 1) - 1; k >= 0; k-- {
		sum = s.mul(sum, rise)
		sum.C[0] = series.C[k]
	}
	return sum
}
