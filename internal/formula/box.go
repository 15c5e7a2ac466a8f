package formula

import (
	"fmt"
	"math"
)

// ParseBox reads a box alone. The problem has no outputs.
func ParseBox(text string) (*Problem, error) {
	p, err := newParser(source{"box", text}, nil)
	if err != nil {
		return nil, err
	}
	inputs := 0
	for _, t := range p.tokens {
		if t.is("=") {
			inputs++
		}
	}
	if inputs > MaxInputs {
		return nil, p.errorAt(0, fmt.Sprintf("there are %d inputs and the limit is %d", inputs, MaxInputs), "split the problem")
	}
	p.graph = NewGraph(inputs)
	problem := &Problem{BoxText: text, Graph: p.graph}
	seen := map[string]bool{}
	for more := true; more; more = p.peek().kind != endToken {
		name := p.peek()
		problem.Box = append(problem.Box, p.side())
		if seen[name.text] {
			p.fail(name, fmt.Sprintf("%s has two ranges", shorten(name.text)), "remove one")
		}
		seen[name.text] = true
	}
	if p.err != nil {
		return nil, p.err
	}
	return problem, nil
}

func (p *parser) side() Side {
	name := p.take()
	switch {
	case name.kind == numberToken && p.next > 1:
		p.fail(name, "an input's name is due", plainNumbers+", and "+boxExample)
	case !name.isPlainName():
		p.fail(name, "an input's name is due", boxExample)
	case !p.accept("="):
		p.fail(p.peek(), fmt.Sprintf("= is due after %s", shorten(name.text)), boxExample)
	}
	first := p.peek()
	side := Side{Name: name.text}
	if p.startsPair() {
		side.Lo, side.Hi = p.pair()
	} else {
		side.Lo, side.Hi = p.ends()
	}
	last := p.tokens[max(p.next-1, 0)]
	if t := p.peek(); !p.accept(",") && !p.accept(";") && t.kind != endToken {
		if t.kind == nameToken && p.tokens[p.next+1].is("=") {
			p.fail(t, "a comma is due before this input", boxExample)
		}
		p.stray()
	}
	if p.err != nil {
		return side
	}

	// The checker compares the ends exactly. This catches the plain slips, while their place is known.
	const roundingShare = 1e-12 // equal ends may differ by this much in plain floating point
	lo, hi := p.graph.Value(side.Lo), p.graph.Value(side.Hi)
	written := shorten(printable(p.text[first.span.Start:last.span.End]))
	switch {
	case !(math.Abs(lo) <= math.MaxFloat64 && math.Abs(hi) <= math.MaxFloat64):
		p.fail(first, fmt.Sprintf("the range %s of %s is not finite", written, shorten(name.text)), "keep both ends within ±1e308")
	case lo-hi > roundingShare*math.Abs(lo):
		p.fail(first, fmt.Sprintf("the range %s of %s runs backwards", written, shorten(name.text)), "put the lower end first")
	}
	return side
}

// ends reads lo:hi.
func (p *parser) ends() (lo, hi ID) {
	lo = p.expression()
	if t := p.peek(); !p.accept(":") {
		if t.kind != symbolToken && t.kind != endToken {
			p.stray()
		}
		p.fail(t, "a colon is due between the two ends", plainNumbers+", and "+boxExample)
	}
	hi = p.expression()
	if p.peek().is(":") {
		p.fail(p.peek(), "a box has no step, since it holds every real number between its ends", "give the two ends alone, as in x=0:1")
	}
	return lo, hi
}

// startsPair tells [0,1] and (0,1) from a range whose first end starts with a bracket, such as (1+2)/4:1.
func (p *parser) startsPair() bool {
	if !p.peek().is("(") {
		return p.peek().is("[")
	}
	depth := 0
	for _, t := range p.tokens[p.next:] {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		}
		if depth == 0 || depth == 1 && (t.is(",") || t.is(":")) {
			return depth == 1
		}
	}
	return false
}

// pair reads [lo,hi] or (lo,hi), with a comma or a colon. The round pair is a tuple, so it too holds its ends.
func (p *parser) pair() (lo, hi ID) {
	closer := ")"
	if p.take().is("[") {
		closer = "]"
	}
	lo = p.expression()
	if t := p.peek(); !p.accept(",") && !p.accept(":") {
		if t.kind != symbolToken && t.kind != endToken {
			p.stray()
		}
		p.fail(t, "a comma is due between the two ends", boxExample)
	}
	hi = p.expression()
	switch t := p.peek(); {
	case p.accept(closer):
	case t.is(")") || t.is("]") || t.is("["):
		p.fail(t, "a box holds both its ends, so a range cannot be half open", "write x=[0,1], and move an end inwards to leave it out")
	case t.is(",") || t.is(":"):
		p.fail(t, "a range has two ends and no step", plainNumbers+", as in x=[0.5,1000]")
	case t.kind == endToken:
		p.fail(t, "the range is never closed", "add a "+closer)
	default:
		p.stray()
	}
	return lo, hi
}

// Ranges returns floats near the ends of each side, for builders and plots. They prove nothing.
func (p *Problem) Ranges() (lo, hi []float64) {
	for _, side := range p.Box {
		lo, hi = append(lo, p.Graph.Value(side.Lo)), append(hi, p.Graph.Value(side.Hi))
	}
	return lo, hi
}
