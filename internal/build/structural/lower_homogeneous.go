package structural

import "github.com/epsnet/epsnet/internal/formula"

// isHomogeneous reports whether a term is to be built as a perspective.
func (r *rewriter) isHomogeneous(id formula.ID) bool { return r.pick(id, "perspective", 1) > 0 }

func (l *lowering) lowerHomogeneous(id formula.ID) *node { return l.lowerJoin(id) }

// homogeneity is what a rewriter remembers of homogeneous terms.
type homogeneity struct{}
