package onnx

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/format/chain"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
)

// An activation is recognised as a whole expression in its argument z. Equal expressions get equal numbers,
// whatever the order of the nodes or of the operands of Add, Mul, Min and Max, so a match is one look-up.

// term is the number of an expression. Zero is z.
type term int

type expression struct {
	op    string
	args  [3]term
	value float64
}

// spelling is what an expression computes.
type spelling struct {
	f      sigma.Func
	slack  model.Slack // for the layer that has the activation
	onward model.Slack // for the layer that reads it
}

func (s spelling) apply(c *chain.Chain) {
	c.Activate(activation.Activation(s.f))
	c.Loosen(s.slack)
	c.LoosenNext(s.onward)
}

type spelt struct {
	term       term
	arithmetic arith.Arithmetic
}

type spellings struct {
	terms   map[expression]term
	known   map[spelt]spelling
	learned map[string]bool
}

// These limit the activations that are tried on one file: those that it names, and all.
const maxHints, maxLearned = 64, 4096

// newSpellings starts with the usual activations and those that a file names. A name is only a hint: the graph must match it.
func newSpellings(hints []string) *spellings {
	s := &spellings{terms: map[expression]term{}, known: map[spelt]spelling{}, learned: map[string]bool{}}
	for _, name := range slices.Concat(hints[:min(len(hints), maxHints)], sigma.Names(), sigma.ImportedNames()) {
		s.learn(name)
	}
	s.learnOthers()
	return s
}

func newExpression(op string, value float64, args ...term) expression {
	e := expression{op: op, value: value}
	copy(e.args[:], args)
	if op == "Add" || op == "Mul" || op == "Min" || op == "Max" {
		slices.Sort(e.args[:2])
	}
	return e
}

func (s *spellings) term(op string, value float64, args ...term) term {
	e := newExpression(op, value, args...)
	t, seen := s.terms[e]
	if !seen {
		t = term(len(s.terms) + 1)
		s.terms[e] = t
	}
	return t
}

func (s *spellings) op(name string, args ...term) term { return s.term(name, 0, args...) }

func (s *spellings) number(x float64) term { return s.term(sigma.Constant, x) }

// learn adds the graphs that epsnet writes for an activation. The run-time assumptions cover only the one for each precision.
func (s *spellings) learn(name string) {
	if s.learned[name] || len(s.learned) == maxLearned {
		return
	}
	s.learned[name] = true
	f, err := sigma.Parse(name)
	if err != nil || f.IsIdentity() {
		return
	}
	for _, a := range arith.Floats() {
		if !f.FitsIn(a) {
			continue
		}
		graph := s.termOf(f.Graph(a))
		// Two names may share a graph. The first stays, so that a file keeps the name that it gives.
		if this := (spelt{graph, a}); s.known[this].f.IsIdentity() || s.known[this].slack.Uncovered {
			s.known[this] = spelling{f: f}
		}
		others := []spelt{{s.termOf(f.Version1Graph(a)), a}}
		for _, b := range arith.Floats() {
			others = append(others, spelt{graph, b})
		}
		for _, other := range others {
			if s.known[other].f.IsIdentity() {
				s.known[other] = spelling{f: f, slack: uncovered}
			}
		}
	}
}

func (s *spellings) termOf(graph []sigma.Step) term {
	terms := []term{0}
	for _, step := range graph[1:] {
		var args []term
		for _, arg := range step.Args {
			args = append(args, terms[arg])
		}
		terms = append(terms, s.term(step.Op, step.Value, args...))
	}
	return last(terms)
}

// learnOthers adds the spellings of other exporters.
func (s *spellings) learnOthers() {
	const z term = 0
	add := func(name string, t term, slack, onward model.Slack) {
		f, _ := sigma.Parse(name) // the names below are all in the table
		for _, a := range arith.Floats() {
			s.known[spelt{t, a}] = spelling{f, slack, onward}
		}
	}
	var none model.Slack
	add("relu", s.op("Max", z, s.number(0)), none, none)
	add("relu", s.op("Clip", z, s.number(0), s.number(math.Inf(1))), none, none)
	add("swish", s.op("Mul", z, s.op("Sigmoid", z)), uncovered, none)
	add("gelu", s.op("Gelu", z), uncovered, none)
	for k := 3; k <= 8; k++ {
		add(fmt.Sprint("repu:", k), s.op("Pow", s.op("Relu", z), s.number(float64(k))), uncovered, none)
	}

	// PyTorch gives z itself above 20. That is softplus(z)·(1 − ρ) with 0 ≤ ρ < e⁻²⁰/20, which the next layer's weights absorb.
	add("softplus", s.op("Where", s.op("Greater", z, s.number(20)), z, s.op("Softplus", z)), uncovered, model.Slack{Relative: 1.04e-10})
	// Our own .safetensors files set that threshold to 50, for which ρ < e⁻⁵⁰/50.
	add("softplus", s.op("Where", s.op("Greater", z, s.number(50)), z, s.op("Softplus", z)), uncovered, model.Slack{Relative: 3.86e-24})

	// With its √2 rounded, the graph is z·Φ(k·z) = gelu(k·z)/k for a k near 1: the layers on both sides absorb k and 1/k.
	root := interval.Point(2).Sqrt()
	for _, c := range []float64{math.Sqrt2, float64(float32(math.Sqrt2)), math.Sqrt2 / 2, float64(float32(math.Sqrt2 / 2))} {
		argument, k := s.op("Div", z, s.number(c)), root.Div(interval.Point(c))
		if c < 1 {
			argument, k = s.op("Mul", z, s.number(c)), root.Scale(c)
		}
		relative := k.Hull(k.Recip()).Shift(-1).Mag()
		rise, half := s.op("Add", s.op("Erf", argument), s.number(1)), s.number(0.5)
		for _, order := range [][3]term{{z, rise, half}, {z, half, rise}, {rise, half, z}} {
			add("gelu", s.op("Mul", s.op("Mul", order[0], order[1]), order[2]), model.Slack{Relative: relative, Uncovered: true},
				model.Slack{Relative: relative})
		}
	}
}

// guess learns the activations that could have a constant of the graph as their parameter.
func (s *spellings) guess(op operation, constants []float64) {
	switch op.kind {
	case "LeakyRelu":
		s.learn(fmt.Sprint("leaky-relu:", op.alpha))
	case "Elu":
		s.learn(fmt.Sprint("elu:", op.alpha))
	case "Clip":
		if len(constants) == 2 {
			if f, err := sigma.Clip(constants[0], constants[1]); err == nil {
				s.learn(f.String())
			}
		}
	case "Mul":
		for k := range 6 {
			s.learn(fmt.Sprint("repu:", k+3))
		}
		for _, a := range constants {
			for _, family := range []string{"isru:", "isrlu:", "elu:", "soft-clipping:"} {
				s.learn(fmt.Sprint(family, a))
			}
		}
	}
}

// match is a value as an activation of an earlier one.
type match struct {
	spelling
	argument int // its origin
}

// matches returns, by the origin of each value, the longest run of operations up to it that is an activation.
func (s *spellings) matches(operations []operation) map[int]match {
	// A reading is a value as an expression in an earlier one, or in none if it is fixed. Only parts of known activations are kept.
	const none = -1
	readings := make([]map[int]term, 1+len(operations))
	constants := s.guessAll(operations)
	found := map[int]match{}
	for k, op := range operations {
		numbers, entrywise := constants[k]
		if !entrywise {
			continue
		}
		arguments := []int{none}
		if lead := slices.IndexFunc(op.args, (*tensor).varies); lead >= 0 {
			origin := op.args[lead].origin
			arguments = append(slices.Sorted(maps.Keys(readings[origin])), origin)
		}
		readings[k+1] = map[int]term{}
		for _, z := range slices.Backward(arguments) {
			args, readable := make([]term, len(op.args)), true
			for a, arg := range op.args {
				ok := true
				switch {
				case arg.isConstant():
					args[a] = s.number(numbers[a])
				case arg.fixed:
					args[a], ok = readings[arg.origin][none]
				case arg.origin != z:
					args[a], ok = readings[arg.origin][z]
				}
				readable = readable && ok
			}
			t, partOfKnown := s.terms[newExpression(op.kind, op.alpha, args...)]
			if !readable || !partOfKnown {
				continue
			}
			readings[k+1][z] = t
			if known, ok := s.known[spelt{t, last(op.args).element.arithmetic()}]; ok && z != none {
				found[k+1] = match{known, z}
			}
		}
	}
	return found
}

// guessAll guesses from each operation that could be part of an activation, and returns the number in each of its constants.
func (s *spellings) guessAll(operations []operation) map[int][]float64 {
	numbers := map[int][]float64{}
next:
	for k, op := range operations {
		if op.kind == linearKind || op.kind == moveKind || len(op.args) > len(expression{}.args) {
			continue
		}
		all, constants := make([]float64, len(op.args)), []float64{}
		for a, arg := range op.args {
			if arg.isConstant() {
				x, uniform := arg.uniform()
				if !uniform {
					continue next
				}
				all[a], constants = x, append(constants, x)
			}
		}
		s.guess(op, constants)
		numbers[k] = all
	}
	return numbers
}
