package limit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
)

// This file says where limits were taken, and gives new terms a place in the text for later messages.

type noter struct {
	notes  []string
	madeUp map[formula.ID]bool   // the terms that stand for no operation of the text
	noted  map[formula.Span]bool // the operations that have a note
}

// maxNotes keeps the output short. One more note counts the rest.
const maxNotes = 8

// inherit gives a term the text of the one that it was rebuilt from.
func (t *taker) inherit(term, from formula.ID) {
	if t.Nodes[term].Span == (formula.Span{}) {
		t.Nodes[term].Span, t.madeUp[term] = t.Nodes[from].Span, t.madeUp[from]
	}
}

// attribute gives the new parts of a term the text of the term that it replaces.
func (t *taker) attribute(term, replaced formula.ID) {
	for _, id := range t.Cone([]formula.ID{term}, nil) {
		if node := &t.Nodes[id]; node.Span == (formula.Span{}) && len(node.Args) > 0 {
			node.Span, t.madeUp[id] = t.Nodes[replaced].Span, true
		}
	}
}

// note adds a line for each operation of the text that was undefined somewhere within a replaced term.
func (t *taker) note(replaced []formula.ID) {
	for _, term := range replaced {
		for _, id := range t.Cone([]formula.ID{term}, nil) {
			span := t.Nodes[id].Span
			if t.prover.Defined(id) || t.madeUp[id] || t.noted[span] || t.Nodes[id].Domain().Rule == formula.Closed {
				continue
			}
			edge, hasEdge := t.edgeOf(id)
			if !hasEdge || t.prover.Ranges.Of(edge).Mig() > 0 || t.prover.Nonzero(edge) {
				continue
			}
			t.noted[span] = true
			t.addNote(fmt.Sprintf("%s means its limit %s", t.problem.Describe(term), t.place(id, edge)))
		}
	}
}

func (t *taker) addNote(note string) {
	switch {
	case slices.Contains(t.notes, note):
	case len(t.notes) < maxNotes:
		t.notes = append(t.notes, note)
	default:
		t.notes = append(t.notes[:maxNotes], "further terms mean their limits too")
	}
}

// place says where an operation is undefined: at some values of its one input, or else where a term is 0.
func (t *taker) place(id, edge formula.ID) string {
	inputs := t.inputsOf(edge)
	var values []float64
	for _, at := range t.zerosOf(id) {
		if len(inputs) == 1 && at.pivot == inputs[0] && t.IsConstant(at.value) {
			values = append(values, t.prover.Ranges.Of(at.value).Mid()+0) // +0 turns −0 into 0
		}
	}
	if len(values) == 0 {
		return fmt.Sprintf("where %s = 0", t.problem.Describe(edge))
	}
	slices.Sort(values)
	var words []string
	for _, value := range values {
		words = append(words, fmt.Sprintf("%.7g", value))
	}
	return fmt.Sprintf("at %s = %s", t.problem.Describe(inputs[0]), strings.Join(slices.Compact(words), ", "))
}
