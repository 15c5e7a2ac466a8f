package source

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// maxStraight is the most operations that are written out. Past it, gcc -O3 would take more than a second or two,
	// and the code would outgrow a processor's nearest cache.
	maxStraight = 1500
	// maxCompact is the same for C that is compiled for size. Past it, the tables and their loops take less memory.
	maxCompact = 400
	// termsTogether is the length of the parts of a long sum. Each part is added up alone, so a processor can overlap them.
	termsTogether = 6
)

// operations estimates the length of the straight-line code, as a compiler sees it.
func (p *program) operations() int {
	const (
		perPort           = 4 // an input or an output is copied for each point of a batch
		perRounding       = 8 // to float16, or to a level
		perIntegerProduct = 3 // a compiler turns it into shifts and sums
	)
	perNeuron, perWeight := 1, 1
	if p.Arithmetic.Short() {
		perNeuron = perRounding
	}
	if p.Integer() {
		perWeight = perIntegerProduct
	}
	total := perPort * (p.Inputs + p.Outputs)
	for _, l := range p.layers {
		for _, n := range l.neurons {
			total += perNeuron + perWeight*len(n.weights)
			if l.activation != nil {
				total += len(l.activation.Body)
			}
		}
	}
	return total
}

// valueName names value i of a layer. Layer 0 holds the inputs.
func valueName(layer, i int) string { return fmt.Sprintf("v%d_%d", layer, i) }

// needed says which inputs, and then which neurons of each layer, an output depends on. Compilers refuse unused variables.
func (p *program) needed() [][]bool {
	needed := [][]bool{make([]bool, p.Inputs)}
	for l, layer := range p.layers {
		needed = append(needed, slices.Repeat([]bool{l == len(p.layers)-1}, len(layer.neurons)))
	}
	for l, layer := range slices.Backward(p.layers) {
		for i, n := range layer.neurons {
			for _, w := range n.weights {
				needed[l][w.from] = needed[l][w.from] || needed[l+1][i]
			}
		}
	}
	return needed
}

// writeStraight writes a statement for each neuron. All inputs are read before any output is set, so the two may overlap.
func (p *program) writeStraight() {
	needed := p.needed()
	declare := func(name, value string) {
		p.Statements = append(p.Statements, p.language.declare(p.Private("value"), name, value))
	}
	for i := range p.Inputs {
		if needed[0][i] {
			declare(valueName(0, i), p.Load(p.language.element("x", i)))
		}
	}
	for l, layer := range p.layers {
		for i, n := range layer.neurons {
			if needed[l+1][i] {
				p.use(layer.activation)
				p.useRescaler(n.product)
				declare(valueName(l+1, i), p.Apply(layer.activation, n.finish.of(p.sumOf(l, i))))
			}
		}
	}
	for o := range p.Outputs {
		assignment := p.language.element("y", o) + " = " + p.Store(valueName(len(p.layers), o))
		p.Statements = append(p.Statements, p.language.statement(assignment))
	}
}

// use notes that the code calls an activation, and returns its number, from 1. No activation has the number 0.
func (p *program) use(a *activation) int {
	if a != nil && !slices.Contains(p.Activations, a) {
		p.Activations = append(p.Activations, a)
		p.Tables = append(p.Tables, a.tables...)
	}
	return 1 + slices.Index(p.Activations, a)
}

// sumOf returns the sum of neuron i of layer l.
func (p *program) sumOf(l, i int) string {
	n := p.layers[l].neurons[i]
	if len(n.weights) == 0 {
		return p.language.convert(n.sum, orZero(n.bias))
	}
	var terms []string
	for _, w := range n.weights {
		source := valueName(l, w.from)
		if n.sum != p.value {
			source = p.language.convert(n.sum, source)
		}
		terms = append(terms, product(w.value, source))
	}
	switch {
	case n.bias == "":
	case !p.Half() && p.layers[l].sharesWeights(i):
		terms = append(terms, n.bias) // so that the compiler works out the rest once
	default:
		terms = slices.Insert(terms, 0, n.bias) // where it costs nothing if products are fused
	}
	var parts []string
	for part := range slices.Chunk(terms, termsTogether) {
		if p.Half() || len(terms) <= termsTogether || len(part) == 1 {
			parts = append(parts, add(part...))
		} else {
			parts = append(parts, "("+add(part...)+")")
		}
	}
	return strings.Join(parts, " +\n        ")
}

// sharesWeights reports whether another neuron differs from neuron i only in its bias.
func (l layer) sharesWeights(i int) bool {
	alike := func(other neuron) bool { return slices.Equal(other.weights, l.neurons[i].weights) }
	return slices.ContainsFunc(l.neurons[:i], alike) || slices.ContainsFunc(l.neurons[i+1:], alike)
}

func orZero(literal string) string {
	if literal == "" {
		return "0"
	}
	return literal
}

// product leaves out a factor of 1.
func product(factor, source string) string {
	switch strings.TrimSuffix(strings.TrimSuffix(factor, "f"), ".0") {
	case "1":
		return source
	case "-1":
		return "-" + source
	}
	return factor + " * " + source
}

// add writes a + -b as a - b, which is the same number in every arithmetic.
func add(terms ...string) string {
	return strings.ReplaceAll(strings.Join(terms, " + "), " + -", " - ")
}
