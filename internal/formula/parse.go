package formula

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// parser reads expressions by precedence climbing. After the first error it sees only the end of the text.
type parser struct {
	source
	tokens []token
	next   int
	err    *Error

	depth, conditionDepth int

	graph *Graph
	names map[string]ID
	used  map[string]bool
}

func newParser(s source, g *Graph) (*parser, error) {
	if len(s.text) > MaxLength {
		return nil, &Error{In: s.name, Line: 1, Column: 1, Mend: "name repeated terms, as in t = x*y; sin(t)+t",
			Cause: fmt.Sprintf("the text has %d bytes and the limit is %d", len(s.text), MaxLength)}
	}
	tokens, err := s.scan()
	return &parser{source: s, tokens: tokens, graph: g, names: map[string]ID{}, used: map[string]bool{}}, err
}

func (p *parser) peek() token { return p.tokens[p.next] }

func (p *parser) take() token {
	t := p.peek()
	if t.kind != endToken {
		p.next++
	}
	return t
}

func (p *parser) accept(symbol string) bool {
	found := p.peek().is(symbol)
	if found {
		p.next++
	}
	return found
}

// fail records the first error, and returns a term so that the callers can unwind without checks.
func (p *parser) fail(t token, cause, mend string) ID {
	if p.err == nil {
		p.err = p.errorAt(t.span.Start, cause, mend)
	}
	p.next = len(p.tokens) - 1
	return p.graph.Integer(0)
}

// mark gives the text read since start to the term, and to those of its parts that have none.
// Every new term passes here, so here the graph is held to its limits.
func (p *parser) mark(id ID, start int) ID {
	if p.err != nil {
		return id
	}
	last := p.tokens[p.next-1]
	if cause, mend := p.graph.excess(); cause != "" {
		return p.fail(last, cause, mend)
	}
	if node := &p.graph.Nodes[id]; p.name == "formula" && node.Span == (Span{}) {
		node.Span = Span{start, last.span.End}
		for _, arg := range node.Args {
			p.mark(arg, start)
		}
	}
	return id
}

func (p *parser) expression() ID { return p.chain(p.product, "+", Add, "-", Sub) }

func (p *parser) product() ID { return p.chain(p.signed, "*", Mul, "/", Div) }

func (p *parser) chain(operand func() ID, symbol string, op Op, inverseSymbol string, inverse Op) ID {
	start := p.peek().span.Start
	left := operand()
	for {
		switch {
		case p.accept(symbol):
			left = p.mark(p.graph.Apply(op, left, operand()), start)
		case p.accept(inverseSymbol):
			left = p.mark(p.graph.Apply(inverse, left, operand()), start)
		default:
			return left
		}
	}
}

func (p *parser) signed() ID {
	first := p.peek()
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxNesting:
		return p.fail(first, fmt.Sprintf("terms are nested more than %d deep", maxNesting), "name an inner term, as in t = x*y; sin(t)")
	case p.accept("+"):
		return p.signed()
	case p.accept("-"):
		return p.mark(p.graph.Apply(Neg, p.signed()), first.span.Start)
	}
	base := p.mark(p.primary(), first.span.Start)
	if p.accept("^") {
		return p.mark(power(p.graph, base, p.signed()), first.span.Start)
	}
	return base
}

func (p *parser) primary() ID {
	t := p.take()
	switch {
	case t.kind == numberToken:
		value, err := ParseNumber(t.text)
		if err != nil {
			return p.fail(t, err.Error(), "write a shorter or less extreme number")
		}
		return p.graph.Number(value)
	case t.kind == nameToken && p.peek().is("("):
		return p.call(t)
	case t.kind == nameToken:
		return p.lookUp(t)
	case t.is("("):
		inner := p.expression()
		p.close(t)
		return inner
	case t.kind == endToken:
		return p.fail(t, "the text ends where a term is due", "add a number or a name, or remove the last operator")
	}
	return p.missingTerm(t)
}

var literal = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?$`)

// ParseNumber returns the exact value of a decimal literal.
func ParseNumber(text string) (*big.Rat, error) {
	typed := text
	text = strings.ReplaceAll(strings.ToLower(text), "−", "-")
	if !literal.MatchString(text) {
		return nil, fmt.Errorf("%q is not a number", shorten(typed))
	}
	digits, exponent, scaled := strings.Cut(text, "e")
	if len(digits) > maxDigits {
		return nil, fmt.Errorf("a number has more than %d digits", maxDigits)
	}
	if n, err := strconv.Atoi(exponent); scaled && (err != nil || n > maxExponent || n < -maxExponent) {
		return nil, fmt.Errorf("the exponent of %s is beyond ±%d", shorten(text), maxExponent)
	}
	value, _ := new(big.Rat).SetString(text) // it reads every literal within these limits
	return value, nil
}

func (p *parser) close(open token) {
	switch t := p.peek(); {
	case p.accept(")"):
	case t.kind == endToken || t.is(";") || t.is(":"):
		_, column, _ := p.position(open.span.Start)
		p.fail(t, fmt.Sprintf("the ( at column %d is never closed", column), "add a )")
	default:
		p.stray()
	}
}

// isTerm reports whether a name is that of an input or of a shared term. These hide pi and e, but not np.pi and np.e.
func (p *parser) isTerm(t token) bool {
	_, named := p.names[t.text]
	return named && t.isPlainName()
}

func (p *parser) lookUp(t token) ID {
	switch {
	case p.isTerm(t):
		p.used[t.text] = true
		return p.names[t.text]
	case t.isPi():
		return p.graph.Apply(Pi)
	case t.text == "e" || t.text == "E" && t.library != "":
		return p.graph.Apply(E)
	}
	return p.unknownName(t)
}

func (p *parser) call(name token) ID {
	if name.isPi() && !p.isTerm(name) && p.tokens[p.next+1].is(")") { // a spreadsheet's PI()
		p.next += 2
		return p.graph.Apply(Pi)
	}
	if slices.Contains(ifSpellings, strings.ToLower(name.text)) {
		return p.conditional(name)
	}
	f, ok := p.function(name)
	if !ok {
		return p.unknownFunction(name)
	}
	open := p.take()
	var args []ID
	for more := !p.peek().is(")"); more; more = p.accept(",") {
		args = append(args, p.expression())
	}
	p.close(open)
	if p.err != nil || len(args) < f.least || len(args) > f.most {
		return p.wrongArguments(name, f, len(args))
	}
	if cause, mend := p.ambiguity(name, args); cause != "" {
		return p.fail(name, cause, mend)
	}
	if strings.EqualFold(name.text, "pwl") && !isPolyline(p.graph, args) {
		return p.fail(name, "pwl needs constant points, from left to right", "write pwl("+f.usage+")")
	}
	return f.build(p.graph, args)
}
