package derive

import (
	"fmt"
	"math/big"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/format/coq/statement"
	"github.com/epsnet/epsnet/internal/formula"
)

// call is a use of one of the statement's functions.
type call struct {
	of   formula.Node
	args []ID
}

var operations = map[statement.Kind]kernel.Op{
	statement.Pi: kernel.Pi, statement.Pow: kernel.Pow, statement.Max: kernel.Max, statement.IfPositive: kernel.Select,
	statement.Exp: kernel.Exp, statement.Ln: kernel.Ln, statement.Sin: kernel.Sin, statement.Cos: kernel.Cos, statement.Atan: kernel.Atan,
	statement.Erf: kernel.Erf,
}

// lower returns a term's node. It has the form that matches, in library/Certificate.v, expects.
func (d *deriver) lower(t *statement.Term) ID {
	if _, done := d.lowered[t]; !done {
		d.lowered[t] = d.lowerNew(t)
	}
	return d.lowered[t]
}

func (d *deriver) lowerNew(t *statement.Term) ID {
	var args []ID
	for _, arg := range t.Args {
		args = append(args, d.lower(arg))
	}
	switch t.Kind {
	case statement.Input:
		return ID(t.Place)
	case statement.Limit:
		return d.removable(t.Removable, args[0])
	case statement.Call:
		n := d.lower(t.Expansion)
		if _, known := d.calls[n]; !known && len(args) > 0 && t.Function.Of.Op != formula.Sqrt && n != args[0] {
			d.calls[n] = call{t.Function.Of, args}
		}
		return n
	}
	if p, algebraic := polynomialOf(t, args); algebraic {
		return d.NodeOf(p)
	}
	return d.Apply(operations[t.Kind], args...)
}

func polynomialOf(t *statement.Term, args []ID) (p Polynomial, algebraic bool) {
	switch t.Kind {
	case statement.Number:
		return kernel.Constant(t.Value), true
	case statement.Neg:
		return args[0].Var().Neg(), true
	case statement.Add:
		return args[0].Var().Plus(args[1].Var()), true
	case statement.Sub:
		return args[0].Var().Minus(args[1].Var()), true
	case statement.Mul:
		return args[0].Var().Times(args[1].Var()), true
	case statement.Div:
		return args[0].Var().Times(kernel.Reciprocal(args[1])), true
	case statement.WholePower:
		if t.Value.Sign() == 0 {
			return kernel.One, true
		}
		return kernel.Natural(args[0], t.Value).Polynomial(), true
	case statement.Pow:
		if exponent := t.Args[1].Expanded(); exponent.Kind == statement.Number {
			return Factor{Node: args[0], Exponent: exponent.Value}.Polynomial(), true
		}
	case statement.Cbrt:
		return Factor{Node: args[0], Odd: true, Exponent: big.NewRat(1, 3)}.Polynomial(), true
	case statement.Abs:
		return kernel.Abs(args[0]), true
	}
	return nil, false
}

// termAt returns a term that lowers to a node.
func (d *deriver) termAt(n ID) *statement.Term {
	t := &statement.Term{Kind: statement.Input}
	d.lowered[t] = n
	return t
}

// apply returns the node of one of the formula language's operations.
func (d *deriver) apply(n formula.Node, args ...ID) ID {
	var terms []*statement.Term
	for _, arg := range args {
		terms = append(terms, d.termAt(arg))
	}
	return d.lower(must(d.claim.Apply(n, terms...)))
}

// neuron is the nodes of one of the network's.
type neuron struct {
	sum, value ID
	term       *statement.Term // its activation of the sum
}

func (d *deriver) lowerNetwork() {
	var sources []ID
	for k := range d.claim.Inputs {
		sources = append(sources, ID(k))
	}
	for _, layer := range d.claim.Layers {
		var neurons []neuron
		var values []ID
		// With its constants first, every copy of a smooth activation has its parts in the same order.
		if isSmooth(layer) {
			d.lower(must(d.claim.Activate(layer, d.termAt(0))))
		}
		for _, saved := range layer.Neurons {
			row := []Polynomial{kernel.Constant(kernel.Exact(saved.Bias))}
			for _, w := range saved.Weights {
				row = append(row, sources[w.From].Var().Scale(kernel.Exact(w.Value)))
			}
			n := neuron{sum: d.quantity(kernel.Sum(row...))}
			n.term = must(d.claim.Activate(layer, d.termAt(n.sum)))
			n.value = d.lower(n.term)
			neurons, values = append(neurons, n), append(values, n.value)
		}
		d.neurons, sources = append(d.neurons, neurons), values
	}
}

// placeOf writes where a term lies in the graph. Given a writer, it also shows that the term is defined.
func (d *deriver) placeOf(t *statement.Term, w *kernel.Writer) string {
	t = t.Expanded()
	var places []string
	for k, arg := range t.Args {
		if t.Kind != statement.IfPositive || k == 0 || w == nil {
			places = append(places, d.placeOf(arg, w))
		} else {
			places = append(places, d.placeOfBranch(arg, d.lower(t.Args[0]), k == 1, w))
		}
	}
	place := fmt.Sprintf("(At %v %s)", d.lower(t), kernel.List(places))
	if w == nil || d.IsImpossible() {
		return place
	}
	if strict, needed := d.showDefined(t); needed {
		return fmt.Sprintf("(Given %s %s)", w.Reference(strict), place)
	}
	return place
}

func (d *deriver) placeOfBranch(t *statement.Term, margin ID, positive bool, w *kernel.Writer) (place string) {
	steps := d.InBranch(margin, positive, func() {
		defer d.assumeSide(margin)()
		place = d.placeOf(t, w)
	})
	return fmt.Sprintf("(Branch %s %s)", w.Branch(steps), place)
}
