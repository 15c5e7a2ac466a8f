package formula

import (
	"math/big"
	"strings"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Constant is a term with no inputs that is defined and finite.
type Constant struct {
	ID    ID
	Value interval.Interval // contains it
	Exact *big.Rat          // nil unless it is a plain number
}

// ParseConstant adds an expression with no inputs, such as 0.1 or -pi/2, to the graph.
// It reports false unless plain intervals show the expression to be defined and finite.
//
// It refuses a comment. Constants are cut out of lists such as x=0,y=1, and a reader would take the rest of the list for a part of it.
func (g *Graph) ParseConstant(text string) (Constant, bool) {
	p, err := newParser(source{"constant", text}, g)
	if err != nil || strings.Contains(text, "#") {
		return Constant{}, false
	}
	root := p.expression()
	if p.err != nil || p.peek().kind != endToken {
		return Constant{}, false
	}
	values := map[ID]interval.Interval{}
	for _, id := range g.Cone([]ID{root}, nil) {
		node := &g.Nodes[id]
		var args []interval.Interval
		for _, arg := range node.Args {
			args = append(args, values[arg])
		}
		values[id] = node.Enclose(args)
		if !values[id].IsFinite() || len(args) > 0 && !node.Domain().holdsOn(args[0], args[len(args)-1]) {
			return Constant{}, false
		}
	}
	c := Constant{ID: root, Value: values[root]}
	if node := &g.Nodes[root]; node.Op == Number {
		c.Exact = node.Value
	}
	return c, true
}

// holdsOn reports whether an operation is defined at every first argument in x and last argument in y.
func (d Domain) holdsOn(x, y interval.Interval) bool {
	switch d.Rule {
	case Everywhere:
		return true
	case Closed:
		return d.Ends.Encloses(x)
	case Open:
		return d.Ends.Lo < x.Lo && x.Hi < d.Ends.Hi
	case NonzeroDivisor:
		return y.Mig() > 0
	case NonzeroCosine:
		return x.Cos().Mig() > 0
	case PowBase:
		return x.Lo > 0 || x.Lo >= 0 && y.Lo > 0
	case OffBranchCut:
		return x.Mig() > 0 || y.Lo > 0
	}
	return false
}
