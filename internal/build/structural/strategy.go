package structural

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
)

// Wherever a term can be spelt or built in several ways, the passes ask a question. A strategy answers them all, and so decides a plan.

// question is a choice to be made for one term.
type question struct {
	term formula.ID
	name string
}

// everyTerm stands in a question for all the terms that have no answer of their own.
const everyTerm formula.ID = -1

// The questions that the search knows by name. For each, answer 1 is yes.
const (
	asWritten      = "keep as written"
	stepwise       = "build step by step" // each operation is a block of its own, instead of being fused with its neighbours
	separate       = "separate the inputs"
	asRidges       = "write as ridges"
	splitLogarithm = "split a logarithm"
	splitLogOfASum = "split the logarithm of a sum" // log(a+b) = log a + softplus(log b − log a)
	withFloor      = "put a floor under a power"
	apart          = "compute apart"
	noPerspective  = "do without a perspective"
	intoCases      = "split into cases" // its answers are the spellings
	inOrder        = "multiply without a plan"
	yes, yesOrNo   = 1, 2
)

// strategy gives answers. A question that it leaves out gets answer 0, which is most often the best.
type strategy map[question]int

// everywhere returns the strategy that says yes to some questions, for every term.
func everywhere(names ...string) strategy {
	s := strategy{}
	for _, name := range names {
		s[question{everyTerm, name}] = yes
	}
	return s
}

// nowhere returns the strategy that says no to some questions, for every term.
func nowhere(names ...string) strategy {
	s := everywhere(names...)
	for q := range s {
		s[q] = 0
	}
	return s
}

// answer returns one of so many answers to a question.
func (s strategy) answer(q question, answers int) int {
	answer, own := s[q]
	if !own {
		answer = s[question{everyTerm, q.name}]
	}
	return min(answer, answers-1)
}

// with returns a copy of s in which the answers of another strategy prevail.
func (s strategy) with(change strategy) strategy {
	changed := strategy{}
	for q, answer := range s {
		if _, overruled := change[question{everyTerm, q.name}]; !overruled {
			changed[q] = answer
		}
	}
	maps.Copy(changed, change)
	return changed
}

// decision is a question that was asked, with the answer that it got.
type decision struct {
	question
	answer, answers int
}

// decisions lists those that led to a plan, in the order of asking.
type decisions []decision

// follow reports whether a strategy gives all these answers, and hence the same plan.
func (ds decisions) follow(s strategy) bool {
	for _, d := range ds {
		if s.answer(d.question, d.answers) != d.answer {
			return false
		}
	}
	return true
}

// picker answers by a strategy, and records the questions.
type picker struct {
	strategy  strategy
	decisions decisions
	asked     map[question]bool
}

// pick settles a question on how to build a term, which has so many answers.
func (p *picker) pick(term formula.ID, name string, answers int) int {
	if answers < yesOrNo {
		return 0
	}
	q := question{term, name}
	answer := p.strategy.answer(q, answers)
	if !p.asked[q] {
		p.asked[q] = true
		p.decisions = append(p.decisions, decision{q, answer, answers})
	}
	return answer
}

// agrees asks a question whose answers are no and yes.
func (p *picker) agrees(term formula.ID, name string) bool { return p.pick(term, name, yesOrNo) == yes }

// describe spells out a strategy for a reader.
func (p *plan) describe(s strategy) string {
	var answers []string
	for q, answer := range s {
		text := fmt.Sprintf("%s = %d", q.name, answer)
		if q.term != everyTerm {
			text += " for " + p.spell(q.term, spelledDepth)
		}
		answers = append(answers, text)
	}
	slices.Sort(answers)
	return "{" + strings.Join(answers, "; ") + "}"
}
