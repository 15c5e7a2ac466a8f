package circuit

import (
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// Folding is the part of a block that maps its argument onto a shorter range, on which the function repeats.
// No fold has a slope above 1 in size, so none magnifies an error.
type Folding struct {
	Folds []Stage
	// FoldProofs is empty if one search proves the whole block. Otherwise it has an entry for each fold, and the block has no tilt.
	FoldProofs []FoldProof
}

// FoldProof is a search which shows that a fold z leaves the block's function f as it is.
type FoldProof struct {
	Error float64 // bounds f(z(t)) − f(t); it is a part of the block's Error
	Cells int     // the work that the search may take
}

// applyFolded is apply for a block with folds.
func (c *Circuit) applyFolded(b *Block, arg Value, target formula.ID, before []int) Value {
	if len(b.FoldProofs) > 0 {
		return c.applyFoldByFold(b, arg, target, before)
	}
	folded := arg
	for _, fold := range b.Folds {
		from := folded.Term
		folded = c.stage(fold, folded)[0]
		if !c.parts.Hinged() {
			c.stateRange(folded.Term, from, fold)
		}
	}
	return c.applyStage(b, arg, folded, target, before)
}

// stateRange has the checker find the range of the smooth fold that was added last, before the next stage reads it.
// Plain intervals would overstate it, since the fold's neurons cancel.
func (c *Circuit) stateRange(folded, from formula.ID, fold Stage) {
	const cellsPerNeuron = 1000 // ample
	f := Fact{
		Kind: witness.Range, Term: folded, Over: []formula.ID{from}, Aim: fold.Curves[0].Range, Cells: cellsPerNeuron * len(fold.Slopes),
	}
	c.facts = append(c.facts, fact{f, []int{len(c.groups) - 1}})
}

// applyFoldByFold states f(z(t)) = f(t) for each fold z in turn. The rest of the block then computes f at the folded argument.
func (c *Circuit) applyFoldByFold(b *Block, arg Value, target formula.ID, before []int) Value {
	rest := *b
	rest.Folding = Folding{}
	unfolded := target
	for k, proof := range b.FoldProofs {
		folded := c.stage(b.Folds[k], arg)[0]
		same := c.substituted(unfolded, arg.Term, folded.Term)
		f := Fact{
			Kind: witness.Search, Term: same, Terms: []formula.ID{unfolded}, Weights: []float64{1},
			Over: []formula.ID{arg.Term}, Aim: interval.Symmetric(proof.Error), Cells: proof.Cells,
		}
		c.facts = append(c.facts, fact{f, []int{len(c.groups) - 1}})
		arg, unfolded = folded, same
		rest.Error -= proof.Error
	}
	result := c.applyStage(&rest, arg, arg, unfolded, before)
	result.Term = target
	result.Error += b.Error - rest.Error
	return result
}

// substituted returns a term with another in place of its variable.
func (c *Circuit) substituted(term, variable, replacement formula.ID) formula.ID {
	g := c.Graph
	replaced := map[formula.ID]formula.ID{variable: replacement}
	for _, id := range g.Cone([]formula.ID{term}, []formula.ID{variable}) {
		node := g.Nodes[id]
		if id == variable || node.Constant {
			continue
		}
		args := slices.Clone(node.Args)
		for k, arg := range args {
			if other, ok := replaced[arg]; ok {
				args[k] = other
			}
		}
		replaced[id] = g.Rebuild(node, args...)
	}
	return replaced[term]
}
