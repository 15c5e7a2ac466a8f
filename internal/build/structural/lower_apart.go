package structural

import (
	"math"

	"github.com/epsnet/epsnet/internal/formula"
)

// All that is a function of one term is fused into one block. That is wasteful for two kinds of part, which may be computed apart:
//
//   - a sine of many periods, which can be folded when it is alone, but not in x² + cos(20x);
//   - a function that is needed anyway, as cos t is in a·cos t + b·cos² t. The square of its value is cheaper than a second curve.

// isApart reports whether a function of one term is to have a node of its own.
func (r *rewriter) isApart(id formula.ID) bool {
	const manyPeriods = 1.5
	if len(r.args(id)) != 1 || r.IsConstant(id) || r.IsLinear(id) || r.readers[id] == 0 {
		return false
	}
	isWave := r.op(id) == formula.Sin || r.op(id) == formula.Cos
	isFoldable := isWave && r.hinged && r.ranges.Of(r.args(id)[0]).Width() > manyPeriods*2*math.Pi
	isShared := r.readers[id] > 1 && r.joined[id]
	return (isFoldable || isShared) && r.agrees(id, apart)
}

// survey counts the readers of each term below some roots, and notes those that are joined with another input.
func (r *rewriter) survey(roots []formula.ID) {
	const several formula.ID = -1
	r.readers, r.joined = map[formula.ID]int{}, map[formula.ID]bool{}
	inputOf := map[formula.ID]formula.ID{}
	for _, id := range r.Cone(roots, nil) {
		args := r.varying(id)
		inputOf[id] = id
		for k, arg := range args {
			r.readers[arg]++
			if k == 0 {
				inputOf[id] = inputOf[arg]
			} else if inputOf[arg] != inputOf[id] {
				inputOf[id] = several
			}
		}
		for _, arg := range args {
			r.joined[arg] = r.joined[arg] || len(args) > 1 && inputOf[id] == several
		}
	}
}

// lowerApart returns the node of a term that isApart. To the terms that read it, it stays a base.
func (l *lowering) lowerApart(id formula.ID) *node {
	n := l.lowerFunction(id, l.base(l.args(id)[0]))
	l.bases[id] = id
	return n
}
