package formula

import (
	"fmt"
	"strconv"
	"strings"
)

// Problem is a formula on a domain: the part of a box where some conditions hold, or all of it.
type Problem struct {
	Text    string   // the formula, as given
	BoxText string   // the box, as given
	Where   []string // the conditions, as given

	Graph       *Graph
	Outputs     []ID
	OutputNames []string
	Box         []Side // node i of the graph is the input on Box[i]

	// Limits says, for people, where the outputs stand for limits of the text. Package check/limit sets it.
	Limits []string
	// Conditions all hold on the domain, with each < read as ≤. None is of the kind All.
	// Each need be defined only where those before it hold.
	Conditions []Condition
}

// Side is one input's range. Its ends are constant terms of the graph, with Lo ≤ Hi.
type Side struct {
	Name   string
	Lo, Hi ID
}

// InputNames returns the inputs' names, in box order.
func (p *Problem) InputNames() []string {
	names := make([]string, len(p.Box))
	for i, side := range p.Box {
		names[i] = side.Name
	}
	return names
}

// WithGraph returns the same problem on a graph that extends its own.
func (p *Problem) WithGraph(g *Graph) *Problem {
	extended := *p
	extended.Graph = g
	return &extended
}

// Describe returns a term's text, shortened for a message.
func (p *Problem) Describe(id ID) string {
	node := p.Graph.Nodes[id]
	switch {
	case node.Op == Input:
		return shorten(p.Box[node.Input].Name)
	case node.Span != Span{}:
		return shorten(strings.Join(strings.Fields(printable(p.Text[node.Span.Start:node.Span.End])), " "))
	case node.Op == Number:
		return shorten(node.Value.RatString())
	case len(node.Args) == 0:
		return node.Op.String()
	case node.Op == Power:
		return "(" + p.Describe(node.Args[0]) + ")^" + shorten(node.Value.RatString())
	case len(node.Args) == 1 && p.Graph.Nodes[node.Args[0]].Span != Span{}:
		return node.Op.String() + "(" + p.Describe(node.Args[0]) + ")"
	}
	return node.Op.String() + "(...)"
}

// Column returns the column at which a term starts in its line of the formula, or 0 if it is not in the text.
func (p *Problem) Column(id ID) int {
	span := p.Graph.Nodes[id].Span
	if span == (Span{}) {
		return 0
	}
	_, column, _ := source{text: p.Text}.position(span.Start)
	return column
}

// Parse reads a formula, its box and any conditions. It does not check that the formula is defined on the domain.
func Parse(text, box string, where ...string) (*Problem, error) {
	problem, err := ParseBox(box)
	if err != nil {
		return nil, err
	}
	problem.Text = text
	p, err := newParser(source{"formula", text}, problem.Graph)
	if err != nil {
		return nil, err
	}
	for i, side := range problem.Box {
		p.names[side.Name] = ID(i)
	}
	p.statements(problem)
	if p.err != nil {
		return nil, p.err
	}
	problem.nameOutputs()
	if len(where) > maxComparisons {
		return nil, fmt.Errorf("there are %d conditions and the limit is %d; leave some out", len(where), maxComparisons)
	}
	for _, condition := range where {
		if err := problem.parseWhere(condition, p.names); err != nil {
			return nil, err
		}
	}
	return problem, nil
}

func (p *parser) statements(problem *Problem) {
	var defined []string
	for p.peek().kind != endToken {
		first, start := p.peek(), p.next
		switch {
		case p.accept(";"):
			continue
		case first.isPlainName() && p.tokens[p.next+1].is("="):
			p.next += 2
			if _, taken := p.names[first.text]; taken {
				p.fail(first, fmt.Sprintf("%s is already an input or a named term", shorten(first.text)), "give this term another name")
			}
			p.names[first.text] = p.expression()
			defined = append(defined, first.text)
		default:
			id, name := p.expression(), ""
			if p.isTerm(first) && p.next == start+1 {
				name = first.text
			}
			problem.Outputs, problem.OutputNames = append(problem.Outputs, id), append(problem.OutputNames, name)
		}
		if p.peek().kind != endToken && !p.peek().is(";") {
			p.stray()
		}
	}
	if len(problem.Outputs) == 0 {
		// In "f = sin(x); g = cos(x)" the terms that nothing reads are the outputs.
		for _, name := range defined {
			if !p.used[name] {
				problem.Outputs, problem.OutputNames = append(problem.Outputs, p.names[name]), append(problem.OutputNames, name)
			}
		}
	}
	switch n := len(problem.Outputs); {
	case n == 0:
		p.fail(p.peek(), "the formula is empty", "give one such as sin(x)*y")
	case n > MaxOutputs:
		p.fail(p.peek(), fmt.Sprintf("there are %d outputs and the limit is %d", n, MaxOutputs), "split the formula")
	case n*len(problem.Box) > maxPairs:
		p.fail(p.peek(), fmt.Sprintf("there are %d inputs and %d outputs, and the limit on their product is %d",
			len(problem.Box), n, maxPairs), "split the formula")
	}
}

// nameOutputs gives each output a name that no input and no other output has, whatever the letter case.
func (p *Problem) nameOutputs() {
	taken := map[string]bool{}
	for _, side := range p.Box {
		taken[strings.ToLower(side.Name)] = true
	}
	for i, name := range p.OutputNames {
		if name == "" || taken[strings.ToLower(name)] {
			name = "f"
			if len(p.Outputs) > 1 {
				name += strconv.Itoa(i + 1)
			}
			for taken[name] {
				name += "_"
			}
		}
		p.OutputNames[i], taken[strings.ToLower(name)] = name, true
	}
}
