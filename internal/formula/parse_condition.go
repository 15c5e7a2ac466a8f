package formula

import (
	"fmt"
	"slices"
	"strings"
)

// This file reads conditions. From the loosest to the tightest, they are made with or, and, not, and comparisons.

// The spellings of the logical operators. The words may have any letter case.
var (
	orSpellings  = []string{"or", "||", "|"}
	andSpellings = []string{"and", "&&", "&"}
	notSpellings = []string{"not", "!", "~"}
)

func (t token) spells(spellings []string) bool {
	return t.library == "" && slices.Contains(spellings, strings.ToLower(t.text))
}

func (t token) isLogical() bool {
	return t.spells(orSpellings) || t.spells(andSpellings) || t.spells(notSpellings)
}

func (t token) isInequality() bool { return t.is("<") || t.is("<=") || t.is(">") || t.is(">=") }

func (t token) isEquation() bool { return t.is("=") || t.is("==") || t.is("!=") }

// condition reads a condition, up to the first token that cannot continue it.
func (p *parser) condition() Condition { return p.joined(Any, orSpellings, p.conjunction) }

func (p *parser) conjunction() Condition { return p.joined(All, andSpellings, p.negation) }

func (p *parser) joined(kind ConditionKind, spellings []string, operand func() Condition) Condition {
	parts := []Condition{operand()}
	for p.peek().spells(spellings) {
		p.take()
		parts = append(parts, operand())
	}
	return join(kind, parts)
}

// negation reads a comparison or a condition in brackets, with any "not" before it.
func (p *parser) negation() Condition {
	first := p.peek()
	p.conditionDepth++
	defer func() { p.conditionDepth-- }()
	switch {
	case p.conditionDepth > maxConditionNesting:
		p.fail(first, fmt.Sprintf("conditions are nested more than %d deep", maxConditionNesting), "write them with fewer brackets")
	case first.spells(notSpellings) && !p.isTerm(first):
		p.take()
		return p.negation().Not()
	case p.opensCondition():
		p.take()
		inner := p.condition()
		p.close(first)
		return inner
	}
	return p.comparison()
}

// opensCondition tells the bracket of (x<1) from that of (x+y)<1. A comparison among a function's arguments does not count.
func (p *parser) opensCondition() bool {
	if !p.peek().is("(") {
		return false
	}
	depth, callDepth := 0, 0 // callDepth is that of the outermost call that is open, or 0
	for k := p.next; k < len(p.tokens); k++ {
		switch t := p.tokens[k]; {
		case t.is("("):
			depth++
			if callDepth == 0 && depth > 1 && p.tokens[k-1].kind == nameToken && !p.tokens[k-1].isLogical() {
				callDepth = depth
			}
		case t.is(")") && depth == 1:
			return false
		case t.is(")"):
			if depth == callDepth {
				callDepth = 0
			}
			depth--
		case callDepth == 0 && (t.isInequality() || t.isEquation()):
			return true
		}
	}
	return false
}

// comparison reads a < b, or a chain such as a < b <= c, which says that each link holds.
func (p *parser) comparison() Condition {
	var links []Condition
	left, first := p.expression(), p.peek()
	for p.peek().isInequality() {
		sign := p.take()
		if sign.text[0] != first.text[0] {
			p.fail(sign, "a chain of comparisons must point one way", "write it as 0 <= x <= 1, or join its parts with and")
		}
		right := p.expression()
		link := Condition{Less: left, Greater: right, Strict: !strings.HasSuffix(sign.text, "=")}
		if sign.text[0] == '>' {
			link.Less, link.Greater = right, left
		}
		links, left = append(links, link), right
	}
	if len(links) == 0 || p.peek().isEquation() {
		p.missingComparison()
		return Condition{Less: left, Greater: left}
	}
	return join(All, links)
}
