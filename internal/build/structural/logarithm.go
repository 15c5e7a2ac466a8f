package structural

import (
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// By logarithms, a product of positive factors takes one block for each and one exponential. Its errors
// are then relative, which is far cheaper than squares where the factors span several powers of ten.

func (s strategy) takesLogs() bool { return s == logarithmic || s == logSums }

// splitsUnderLog reports whether the logarithm of a term of several variables can be taken apart.
func (p *plan) splitsUnderLog(u formula.ID) bool {
	n := p.graph.Nodes[u]
	positive := n.Args
	switch n.Op {
	case formula.Add, formula.Mul, formula.Div, formula.Sqrt, formula.Power:
	case formula.Pow:
		positive = n.Args[:1]
	case formula.Exp:
		positive = nil
	default:
		return false
	}
	base := p.graph.Nodes[p.base(u)].Op
	sum := n.Op == formula.Add || base == formula.Add
	if n.Constant || sum && p.strategy != logSums || !slices.Contains([]formula.Op{formula.Add, formula.Mul, formula.Div, formula.Pow, formula.Sqrt, formula.Power}, base) {
		return false
	}
	return !slices.ContainsFunc(positive, func(arg formula.ID) bool { return !p.positive(arg) })
}

// readsLogOnly reports whether a logarithm, root or power needs only the logarithm of its argument, and not the argument itself.
func (p *plan) readsLogOnly(id formula.ID) bool {
	switch n := p.graph.Nodes[id]; {
	case !p.strategy.takesLogs():
	case n.Op == formula.Log:
		return p.splitsUnderLog(n.Args[0])
	case n.Op == formula.Sqrt || n.Op == formula.Power:
		return p.graph.Nodes[p.base(n.Args[0])].Op != formula.Add && p.splitsUnderLog(n.Args[0]) && p.positive(n.Args[0])
	}
	return false
}

func (p *plan) positive(id formula.ID) bool {
	return p.ranges.Of(id).Lo > 0 || p.tighten(id, nil).Lo > 0
}

// byLogs reports whether a product, or a power of one, is to be computed as the exponential of its logarithm.
func (p *plan) byLogs(id formula.ID) bool {
	op := p.graph.Nodes[id].Op
	return p.strategy.takesLogs() && (op == formula.Mul || op == formula.Div) && p.base(id) == id && p.splitsUnderLog(id) || op != formula.Log && p.readsLogOnly(id)
}

// lowerByLogs returns nil for a term that is neither such a product nor a logarithm that can be taken apart.
func (p *plan) lowerByLogs(id formula.ID) *node {
	n := p.graph.Nodes[id]
	switch {
	case n.Op == formula.Log && p.splitsUnderLog(n.Args[0]):
		other, _ := p.graph.SplitLog(n.Args[0])
		p.changed = p.changed || p.strategy != logSums || p.graph.Nodes[n.Args[0]].Op == formula.Add
		return p.identical(id, other)
	case p.byLogs(id):
		other := p.graph.ExpOfLog(id)
		p.lowerFunction(other, p.graph.Nodes[other].Args[0])
		return p.identical(id, other)
	}
	return nil
}
