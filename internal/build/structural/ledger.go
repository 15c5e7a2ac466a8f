package structural

import (
	"maps"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// ledger keeps the accounts of the budget. It knows nothing of blocks.
type ledger struct {
	left    []float64      // by output, the error still to give out
	spent   []float64      // by output
	waiting []float64      // by output, the elasticity of the nodes still to come
	gains   []map[int]gain // by node and output
	above   []int          // by node, the layers between it and the outputs
}

func newLedger(p *plan, eps []float64, elasticity func(*node) float64) *ledger {
	l := &ledger{
		left: slices.Clone(eps), spent: make([]float64, len(eps)), waiting: make([]float64, len(eps)), above: make([]int, len(p.nodes)),
	}
	for range p.nodes {
		l.gains = append(l.gains, map[int]gain{})
	}
	for o, n := range p.outputs {
		l.gains[n.index][o] = gain{uniform: 1}
		if p.gains != nil {
			l.gains[n.index][o] = gainFrom(p.gains[o])
		}
	}
	for _, n := range slices.Backward(p.nodes) {
		for o := range l.gains[n.index] {
			l.waiting[o] += elasticity(n)
		}
		for _, arg := range n.args {
			l.passOn(n, arg, 0, func(gain) gain { return gain{} }) // this only marks the outputs that arg feeds
		}
	}
	return l
}

// allowance returns the error that a node may make with so much of the elasticity, where its value lies in x.
// It is +Inf for an unused node.
func (l *ledger) allowance(n *node, elasticity float64, x interval.Interval) float64 {
	least := math.Inf(1)
	for o, g := range l.gains[n.index] {
		if gain := g.on(x); gain > 0 {
			least = min(least, max(l.left[o], 0)*min(elasticity/l.waiting[o], 1)/gain)
		}
	}
	return least
}

// headroom returns the most that a node may be off where its value lies in x, by its own error and those of the nodes before it.
func (l *ledger) headroom(n *node, x interval.Interval) float64 {
	return l.allowance(n, math.Inf(1), x)
}

// mostHeadroom bounds headroom at every value. It is +Inf if that does not depend on the value.
func (l *ledger) mostHeadroom(n *node) float64 {
	most := math.Inf(1)
	for o, g := range l.gains[n.index] {
		if g.paths != nil {
			most = min(most, l.left[o]/g.least())
		}
	}
	return most
}

// isProfiled reports whether a node's gain depends on its value.
func (l *ledger) isProfiled(n *node) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(l.gains[n.index])), func(g gain) bool { return g.paths != nil })
}

// spend books a node's error, and takes its elasticity off what is waiting. Where its value lies in values[i], it errs by errs[i].
func (l *ledger) spend(n *node, elasticity float64, values []interval.Interval, errs []float64) {
	const (
		leastLeft    = 1e-3 // a block that overspends must not starve the rest; the checker's bound will tell
		leastWaiting = 1e-9 // it is a divisor
	)
	for o, g := range l.gains[n.index] {
		worst := 0.0
		for i, x := range values {
			worst = max(worst, g.on(x)*errs[i])
		}
		l.spent[o] += worst
		l.left[o] = max(l.left[o]-worst, l.left[o]*leastLeft)
		l.waiting[o] = max(l.waiting[o]-elasticity, leastWaiting)
	}
}

// spendEverywhere is spend, for an error that does not depend on the value.
func (l *ledger) spendEverywhere(n *node, elasticity float64, span interval.Interval, err float64) {
	l.spend(n, elasticity, []interval.Interval{span}, []float64{err})
}

// passOn adds to an argument's gain what comes of the node's own. The node takes so many layers.
func (l *ledger) passOn(n, arg *node, layers int, through func(gain) gain) {
	for o, g := range l.gains[n.index] {
		l.gains[arg.index][o] = l.gains[arg.index][o].plus(through(g))
	}
	l.above[arg.index] = max(l.above[arg.index], l.above[n.index]+layers)
}

// passOnByCell is passOn, for a node that on cell i of its argument has a value in values[i], and multiplies an error by slopes[i].
func (l *ledger) passOnByCell(n, arg *node, layers int, cuts circuit.Cuts, values []interval.Interval, slopes []float64) {
	l.passOn(n, arg, layers, func(g gain) gain {
		table := &circuit.Table{Cuts: cuts}
		for i, x := range values {
			table.Values = append(table.Values, g.on(x)*slopes[i])
		}
		return gainFrom(table)
	})
}
