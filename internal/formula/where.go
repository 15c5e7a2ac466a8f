package formula

import (
	"fmt"
	"slices"
	"strings"
)

// This file holds the conditions that cut a problem's domain out of its box.

// parseWhere adds the conditions of one text. They may use the names that the formula knows.
func (p *Problem) parseWhere(text string, names map[string]ID) error {
	r, err := newParser(source{"condition", text}, p.Graph)
	if err != nil {
		return err
	}
	r.names = names
	if r.peek().kind == endToken {
		r.fail(r.peek(), "the condition is empty", "give one such as x+y <= 1")
	}
	for r.peek().kind != endToken {
		p.Conditions = append(p.Conditions, r.condition().Conjuncts()...)
		if !r.accept(",") && !r.accept(";") && r.peek().kind != endToken {
			r.stray()
		}
	}
	if count := len(p.Comparisons()); count > maxComparisons {
		r.fail(r.peek(), fmt.Sprintf("there are %d comparisons and the limit is %d", count, maxComparisons), "leave some out")
	}
	if r.err != nil {
		return r.err
	}
	p.Where = append(p.Where, text)
	return nil
}

// Conjuncts returns the conditions that c joins by "and", or else c alone.
func (c Condition) Conjuncts() []Condition {
	if c.Kind == All {
		return c.Parts
	}
	return []Condition{c}
}

// Comparisons returns those of all the problem's conditions.
func (p *Problem) Comparisons() []Condition {
	return Condition{Kind: All, Parts: p.Conditions}.Comparisons()
}

// Compared returns the two sides of each comparison in some conditions, the lesser first.
func Compared(conditions ...Condition) (terms []ID) {
	for _, c := range (Condition{Kind: All, Parts: conditions}).Comparisons() {
		terms = append(terms, c.Less, c.Greater)
	}
	return terms
}

// Terms returns all that the outputs and the conditions read, in rising order.
func (p *Problem) Terms() []ID {
	return p.Graph.Cone(slices.Concat(p.Outputs, Compared(p.Conditions...)), nil)
}

// Under returns the problem with other conditions in place of its own. Its texts are unchanged.
func (p *Problem) Under(conditions []Condition) *Problem {
	changed := *p
	changed.Conditions = nil
	for _, c := range conditions {
		changed.Conditions = append(changed.Conditions, c.Conjuncts()...)
	}
	return &changed
}

// WhereText joins the texts of some conditions for a message.
func WhereText(where []string) string {
	parts := make([]string, len(where))
	for k, text := range where {
		parts[k] = strings.Join(strings.Fields(printable(text)), " ")
	}
	return strings.Join(parts, "; ")
}
