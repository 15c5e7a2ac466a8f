package statement

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/network"
)

// Text returns the Coq module Problem, which defines domain, network, each output's formula, and claim.
func (c *Claim) Text() (string, error) {
	w := &writer{Claim: c, uses: map[*Term]int{}, taken: map[string]bool{}}
	var activations []*Term
	for _, layer := range c.Layers {
		activation, err := c.Activate(layer, &Term{Kind: Input})
		if err != nil {
			return "", err
		}
		activations = append(activations, activation)
	}
	w.line("Module Problem.")
	w.line("Local Open Scope Q_scope. Local Open Scope term_scope.\n")
	for _, t := range slices.Concat(w.roots(), activations) {
		if err := w.count(t); err != nil {
			return "", err
		}
	}
	w.defineTerms()
	w.line("\nDefinition domain : list condition := [")
	for k, condition := range c.Domain {
		w.line("  %s%s", condition.text(), separator(k, len(c.Domain)))
	}
	w.line("].")
	// The weights would keep a reader from the claim, so they come after it.
	w.line("\nDefinition claim (network : list layer) : Prop := forall point : nat -> R, Forall (holds point) domain ->")
	for o := range c.Outputs {
		w.line("  %s%s", w.claimOf(o), map[bool]string{true: ".", false: " /\\"}[o == len(c.Outputs)-1])
	}
	w.line("\n(* The saved weights, exactly. Most are written in hexadecimal, where 0x1.8p-3 is 1.5/8. *)")
	w.defineNetwork(activations)
	w.line("End Problem.")
	return w.out.String(), nil
}

// FormulaName returns the name that Text has given to an output's formula.
func (c *Claim) FormulaName(o int) string { return c.formulaNames[o] }

type writer struct {
	*Claim
	out   strings.Builder
	uses  map[*Term]int
	order []*Term // each after its arguments
	taken map[string]bool
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.out, format+"\n", args...) }

func separator(k, count int) string {
	if k < count-1 {
		return ";"
	}
	return ""
}

func (w *writer) roots() (roots []*Term) {
	var visit func(c Condition)
	visit = func(c Condition) {
		if c.Join == "" {
			roots = append(roots, c.Less, c.Greater)
		}
		for _, part := range c.Parts {
			visit(part)
		}
	}
	for _, c := range w.Domain {
		visit(c)
	}
	for _, o := range w.Outputs {
		roots = append(roots, o.Formula)
	}
	return roots
}

// count records a use of a term, and defines the functions that it is the first to call.
func (w *writer) count(t *Term) error {
	if w.uses[t]++; w.uses[t] > 1 {
		return nil
	}
	for _, arg := range t.Args {
		if err := w.count(arg); err != nil {
			return err
		}
	}
	w.order = append(w.order, t)
	return w.defineFunctions(t)
}

func (w *writer) defineFunctions(t *Term) error {
	if t.Kind != Call || w.taken[t.Function.Name] {
		return nil
	}
	w.taken[t.Function.Name] = true
	head := t.Function.Name
	var args []*Term
	for _, name := range parameters[:len(t.Args)] {
		args, head = append(args, &Term{Kind: Input, Name: name}), head+" ("+name+" : term)"
	}
	body, err := w.Terms(t.Function.body.Graph, t.Function.body.Outputs, args)
	if err != nil {
		return err
	}
	for pending := slices.Clone(body); len(pending) > 0; pending = pending[1:] {
		if err := w.defineFunctions(pending[0]); err != nil {
			return err
		}
		pending = append(pending, pending[0].Args...)
	}
	w.line("Definition %s : term := %s.", head, body[0].text(sumLevel))
	return nil
}

// defineTerms names the inputs, the long terms that are used more than once, and the outputs' formulas.
func (w *writer) defineTerms() {
	const longestRepeated = 30 // characters
	given := slices.Concat(w.Problem.InputNames(), w.Problem.OutputNames)
	names := w.namesFor(given)
	define := func(name string, t *Term, remark string) string {
		w.line("Definition %s : term := %s.%s", name, t.text(sumLevel), remark)
		return name
	}
	defineGiven := func(k int, t *Term) string {
		if names[k] == given[k] {
			return define(names[k], t, "")
		}
		return define(names[k], t, " (* stands for "+InComment(strconv.QuoteToASCII(given[k]))+" *)")
	}
	for k, input := range w.Inputs {
		input.Name = defineGiven(k, input)
	}
	for _, t := range w.order {
		if w.uses[t] > 1 && t.Kind != Number && len(t.text(sumLevel)) > longestRepeated && t.Name == "" {
			t.Name = define(w.unused("shared"), t, "")
		}
	}
	for o, output := range w.Outputs {
		w.formulaNames = append(w.formulaNames, defineGiven(len(w.Inputs)+o, output.Formula))
	}
}

func (c Condition) text() string {
	if c.Join == "" {
		return c.Less.text(sumLevel) + " <= " + c.Greater.text(sumLevel)
	}
	return fmt.Sprintf("%s (%s) (%s)", c.Join, c.Parts[0].text(), c.Parts[1].text())
}

// Decimal spells a part of a tolerance so that Coq reads it as the same fraction, whether it wants a real or a Q.
func Decimal(text string) string {
	r, _ := new(big.Rat).SetString(text)
	digits, _ := r.FloatPrec()
	return r.FloatString(max(digits, 1))
}

func (w *writer) claimOf(o int) string {
	f, output := w.formulaNames[o], w.Outputs[o]
	var allowed []string
	if output.Eps != "" {
		allowed = append(allowed, Decimal(output.Eps))
	}
	if output.Rel != "" {
		allowed = append(allowed, fmt.Sprintf("%s * Rabs (value point %s)", Decimal(output.Rel), f))
	}
	join := `/\`
	if output.WhereDefined {
		join = "->"
	}
	return fmt.Sprintf("(defined point %s %s Rabs (output network point %d - value point %[1]s) <= %[4]s)%%R", f, join, o, strings.Join(allowed, " + "))
}

// defineNetwork gives each layer a definition of its own, since Coq is slow to read one long term.
func (w *writer) defineNetwork(activations []*Term) {
	var names []string
	for l, layer := range w.Layers {
		names = append(names, w.unused(fmt.Sprint("layer", l+1)))
		w.line("Definition %s := Layer %s [", names[l], activations[l].text(atomLevel))
		for k, neuron := range layer.Neurons {
			w.line("  %s%s", neuronText(neuron), separator(k, len(layer.Neurons)))
		}
		w.line("].")
	}
	w.line("Definition network := [%s].", strings.Join(names, "; "))
}

func neuronText(n network.Neuron) string {
	exact := func(x float64) string { return Fraction(new(big.Rat).SetFloat64(x)) }
	var weights []string
	for _, w := range n.Weights {
		weights = append(weights, fmt.Sprintf("Weight %d %s", w.From, exact(w.Value)))
	}
	return fmt.Sprintf("Neuron %s [%s]", exact(n.Bias), strings.Join(weights, "; "))
}
