package formula

import (
	"math/big"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// ParseConstant reads an expression with no inputs, such as 0.1 or -pi/2, and encloses it. If it is a plain number, exact is that.
// It reports false unless plain intervals show the expression to be defined and finite.
func ParseConstant(text string) (value interval.Interval, exact *big.Rat, ok bool) {
	p, err := ParseBox("c=" + text + ":" + text)
	if err != nil || len(p.Box) != 1 {
		return value, nil, false
	}
	root := p.Box[0].Lo
	values := map[ID]interval.Interval{}
	for _, id := range p.Graph.Cone([]ID{root}, nil) {
		node := &p.Graph.Nodes[id]
		var args []interval.Interval
		for _, arg := range node.Args {
			args = append(args, values[arg])
		}
		values[id] = node.Enclose(args)
		if !values[id].IsFinite() || len(args) > 0 && !node.Domain().Closure().Encloses(args[0]) {
			return value, nil, false
		}
	}
	if node := &p.Graph.Nodes[root]; node.Op == Number {
		exact = node.Value
	}
	return values[root], exact, true
}
