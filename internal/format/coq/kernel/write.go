package kernel

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// List writes a Coq list.
func List(items []string) string { return "[" + strings.Join(items, "; ") + "]" }

func listOf[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for k, item := range items {
		texts[k] = text(item)
	}
	return List(texts)
}

func nodeList(nodes []ID) string { return listOf(nodes, ID.text) + "%positive" }

// text counts nodes from 1, as the library does.
func (n ID) text() string { return strconv.Itoa(int(n) + 1) }

func (n ID) String() string { return n.text() }

func number(r *big.Rat) string {
	const shortBits = 10
	switch x, isFloat := r.Float64(); {
	case r.IsInt() && r.Sign() >= 0 && r.Num().BitLen() <= shortBits:
		return r.Num().String()
	case isFloat && r.Num().BitLen()+r.Denom().BitLen() > shortBits:
		return fmt.Sprintf("(exactly (%x))", x)
	}
	return fmt.Sprintf("(%v # %v)", r.Num(), r.Denom())
}

func (p Polynomial) text() string {
	factor := func(f Factor) string {
		if f.Count() == 1 {
			return "plain " + f.Node.text()
		}
		return fmt.Sprintf("Factor %s %v %s", f.Node.text(), f.Odd, number(f.Exponent))
	}
	return listOf(p, func(m Monomial) string {
		if n, plain := m.Plain(); plain {
			return fmt.Sprintf("multiple %s %s", number(m.Coefficient), n.text())
		}
		return fmt.Sprintf("monomial_of %s %s", number(m.Coefficient), listOf(m.Factors, factor))
	})
}

func (e Equation) text() string {
	switch {
	case len(e.Polynomial) == 0:
		return fmt.Sprintf("(Eqn %d)", unusedNumber)
	case e.number == 0:
		return "(Def " + e.node.text() + ")"
	}
	return fmt.Sprintf("(Eqn %d)", e.number)
}

func aimText(aim interval.Interval) string {
	end := func(x float64) string {
		if math.IsInf(x, 0) {
			return "None"
		}
		return "(Some " + number(Exact(x)) + ")"
	}
	return fmt.Sprintf("(Aim %s %s)", end(aim.Lo), end(aim.Hi))
}

func (n Node) text() string {
	fields := []string{string(n.Op)}
	if n.Curve != nil {
		fields = append(fields, fmt.Sprint("curve", n.Curve.number))
	}
	if n.Op == Tail {
		fields = append(fields, n.Series.text())
	}
	for _, arg := range n.Args {
		fields = append(fields, arg.text())
	}
	if n.Op == Algebraic || n.Op == OnCurve {
		fields = append(fields, n.Polynomial.text())
	}
	if n.Apex != nil {
		fields = append(fields, number(n.Apex))
	}
	return strings.Join(fields, " ")
}

// step is one of the library's, as text.
type step struct {
	text     string
	stores   int // the number of an equation, if that is all that it gives
	reads    []Equation
	branches []Branch
}

// Writer writes a certificate. It must be given the parts that read equations before the steps that store them.
type Writer struct {
	needed map[int]bool
	out    strings.Builder
}

// Reference writes an equation's name, and keeps the step that stores it.
func (w *Writer) Reference(e Equation) string {
	if w.needed == nil {
		w.needed = map[int]bool{}
	}
	w.needed[e.number] = true
	return e.text()
}

// Branch writes some steps as one.
func (w *Writer) Branch(b Branch) string { return "(steps " + List(w.steps(b.steps)) + ")" }

// steps leaves out those that store an equation which nothing reads.
func (w *Writer) steps(all []step) (texts []string) {
	for _, s := range slices.Backward(all) {
		if s.stores != 0 && !w.needed[s.stores] {
			continue
		}
		for _, e := range s.reads {
			w.Reference(e)
		}
		for _, b := range s.branches {
			s.text += " " + w.Branch(b)
		}
		texts = append(texts, s.text)
	}
	slices.Reverse(texts)
	return texts
}

// Define writes a list in parts, since Coq is slow to read one long term.
func (w *Writer) Define(name, kind string, items []string) {
	const partLength = 50
	var parts []string
	for part := range slices.Chunk(items, partLength) {
		parts = append(parts, fmt.Sprint(name, len(parts)))
		fmt.Fprintf(&w.out, "Definition %s : list %s := [\n  %s].\n", parts[len(parts)-1], kind, strings.Join(part, ";\n  "))
	}
	fmt.Fprintf(&w.out, "Definition %s : list %s := concat %s.\n", name, kind, List(parts))
}

// Finish defines all_nodes and all_steps, and returns all the definitions.
func (w *Writer) Finish(p *Proof) string {
	hinge := func(h Hinge) string {
		return fmt.Sprintf("Hinge %s %s %s", number(h.Weight), number(Exact(h.Slope)), number(Exact(h.Knot)))
	}
	for _, c := range p.curves {
		fmt.Fprintf(&w.out, "Definition curve%d := Polyline %s %s %s.\n", c.number, number(c.Linear), number(c.Offset), listOf(c.Hinges, hinge))
	}
	var nodes []string
	for k, n := range p.Nodes {
		if nodes = append(nodes, n.text()); n.Op == Input {
			nodes[k] += fmt.Sprint(" ", k)
		}
	}
	w.Define("all_nodes", "node", nodes)
	w.Define("all_steps", "step", w.steps(p.steps))
	return w.out.String()
}
