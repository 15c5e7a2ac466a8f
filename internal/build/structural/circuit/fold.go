package circuit

import "github.com/epsnet/epsnet/internal/formula"

// Folding is the part of a block that maps its argument onto a shorter range, on which the function repeats.
type Folding struct {
	Folds []Stage
}

// applyFolded is apply for a block with folds.
func (c *Circuit) applyFolded(b *Block, arg Value, target formula.ID, before []int) Value {
	folded := arg
	for _, fold := range b.Folds {
		folded = c.stage(fold, folded)[0]
	}
	return c.applyStage(b, arg, folded, target, before)
}
