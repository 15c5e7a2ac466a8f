package milp

import (
	"bytes"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/num/decimal"
)

func number(x float64) string { return decimal.Exact(x + 0) } // adding 0 turns −0 into 0

func (p *Program) objectiveName() string { return p.options.Prefix + "objective.0" }

// LP returns the program in CPLEX's LP format.
func (p *Program) LP() []byte {
	var w bytes.Buffer
	for _, line := range p.comments {
		fmt.Fprintln(&w, `\`, line)
	}
	if p.maximize {
		w.WriteString("Maximize\n")
	} else {
		w.WriteString("Minimize\n")
	}
	p.writeSum(&w, p.objectiveName(), []term{p.objective})
	w.WriteString("\nSubject To\n")
	for _, r := range p.rows {
		p.writeSum(&w, r.name, r.terms)
		fmt.Fprintf(&w, " %s %s\n", r.relation.lp, number(r.limit))
	}
	w.WriteString("Bounds\n")
	for _, v := range p.variables {
		if !v.binary {
			fmt.Fprintf(&w, " %s <= %s <= %s\n", number(v.bounds.Lo), v.name, number(v.bounds.Hi))
		}
	}
	if p.hasIntegers() {
		w.WriteString("Generals\n")
	}
	for _, v := range p.variables {
		if v.integer {
			fmt.Fprintln(&w, "", v.name)
		}
	}
	if p.binaries() > 0 {
		w.WriteString("Binaries\n")
	}
	for _, v := range p.variables {
		if v.binary {
			fmt.Fprintln(&w, "", v.name)
		}
	}
	if len(p.sets) > 0 {
		w.WriteString("SOS\n")
	}
	for _, set := range p.sets {
		fmt.Fprintf(&w, " %s: S2::\n", set.name)
		for k, v := range set.variables {
			fmt.Fprintf(&w, "   %s:%d\n", p.variables[v].name, k+1)
		}
	}
	w.WriteString("End\n")
	return w.Bytes()
}

func (p *Program) writeSum(w *bytes.Buffer, name string, terms []term) {
	const wrap = 100 // some solvers read lines of at most 255 bytes
	start := w.Len()
	fmt.Fprintf(w, " %s:", name)
	for _, t := range terms {
		if w.Len()-start > wrap {
			start = w.Len()
			w.WriteString("\n  ")
		}
		if t.weight < 0 {
			w.WriteString(" - ")
		} else {
			w.WriteString(" + ")
		}
		if size := math.Abs(t.weight); size != 1 {
			w.WriteString(number(size) + " ")
		}
		w.WriteString(p.variables[t.variable].name)
	}
}

// MPS returns the program in the free MPS format.
func (p *Program) MPS() []byte {
	var w bytes.Buffer
	for _, line := range p.comments {
		fmt.Fprintln(&w, "*", line)
	}
	w.WriteString("NAME epsnet\n")
	if p.maximize {
		w.WriteString("OBJSENSE\n    MAX\n")
	}
	fmt.Fprintf(&w, "ROWS\n N  %s\n", p.objectiveName())
	columns := make([][]string, len(p.variables))
	columns[p.objective.variable] = []string{p.objectiveName() + " " + number(p.objective.weight)}
	for _, r := range p.rows {
		fmt.Fprintf(&w, " %s  %s\n", r.relation.mps, r.name)
		for _, t := range r.terms {
			columns[t.variable] = append(columns[t.variable], r.name+" "+number(t.weight))
		}
	}
	w.WriteString("COLUMNS\n")
	p.writeColumns(&w, columns, false)
	if p.binaries() > 0 || p.hasIntegers() {
		w.WriteString("    binaries.0 'MARKER' 'INTORG'\n")
		p.writeColumns(&w, columns, true)
		w.WriteString("    binaries.1 'MARKER' 'INTEND'\n")
	}
	w.WriteString("RHS\n")
	for _, r := range p.rows {
		if r.limit != 0 {
			fmt.Fprintf(&w, "    limits.0 %s %s\n", r.name, number(r.limit))
		}
	}
	w.WriteString("BOUNDS\n")
	for _, v := range p.variables {
		fmt.Fprintf(&w, " LO bounds.0 %s %s\n UP bounds.0 %[1]s %[3]s\n", v.name, number(v.bounds.Lo), number(v.bounds.Hi))
	}
	if len(p.sets) > 0 {
		w.WriteString("SOS\n")
	}
	for _, set := range p.sets {
		fmt.Fprintf(&w, " S2 SOS %s 1\n", set.name)
		for k, v := range set.variables {
			fmt.Fprintf(&w, "    %s %d\n", p.variables[v].name, k+1)
		}
	}
	w.WriteString("ENDATA\n")
	return w.Bytes()
}

func (p *Program) writeColumns(w *bytes.Buffer, columns [][]string, whole bool) {
	for i, entries := range columns {
		if v := p.variables[i]; (v.binary || v.integer) != whole {
			continue
		}
		if len(entries) == 0 {
			entries = []string{p.objectiveName() + " 0"} // a variable exists only through its entries
		}
		for _, entry := range entries {
			fmt.Fprintf(w, "    %s %s\n", p.variables[i].name, entry)
		}
	}
}
