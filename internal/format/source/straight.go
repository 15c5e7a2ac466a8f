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
	termsTogether = 4
	// mostKept is the most values that a stage passes to the next. More would cost more in stores than the stages gain.
	mostKept = 8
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
	p.Stages = [][]string{nil}
	for i := range p.Inputs {
		if needed[0][i] {
			p.declare(p.value, valueName(0, i), p.Load(p.language.element("x", i)))
		}
	}
	for l := range p.layers {
		p.writeLayer(l, needed[l+1])
	}
	for o := range p.Outputs {
		p.assign(o, p.Store(valueName(len(p.layers), o)))
	}
}

// writeLayer writes the needed neurons of layer l. Those with the same products, or their negatives, share the sum of those, and
// then each adds its bias. That is one of the orders in which a neuron may be added up, since a change of sign is exact.
func (p *program) writeLayer(l int, needed []bool) {
	layer := p.layers[l]
	finish := func(i int, sum string) {
		p.use(layer.activation)
		p.useRescaler(layer.neurons[i].product)
		p.declare(p.value, valueName(l+1, i), p.Apply(layer.activation, layer.neurons[i].finish.of(sum)))
	}
	var live []string // all that is read from here on
	sums := make([]string, len(needed))
	for i, n := range layer.neurons {
		first, sign := layer.sharer(i)
		switch {
		case !needed[i]:
		case first < 0 || p.Half(): // float16 fixes the order
			finish(i, p.sumOf(l, i, n.bias))
			live = append(live, valueName(l+1, i))
		default:
			shared := fmt.Sprintf("s%d_%d", l+1, first)
			if !slices.Contains(live, shared) {
				p.declare(n.sum, shared, p.sumOf(l, first, ""))
				live = append(live, shared)
			}
			sums[i] = sign + shared
			if n.bias != "" {
				sums[i] = add(n.bias, sums[i])
			}
		}
	}
	if l > 0 && l < len(p.layers)-1 {
		p.endStage(live)
	}
	for i, sum := range sums {
		if sum != "" {
			finish(i, sum)
		}
	}
}

// endStage starts a new stage, if few values need to be passed to it. A batch takes all its points through one stage before the
// next. Each point's chain of operations is then short enough for a processor to overlap it with those of the following points.
func (p *program) endStage(live []string) {
	if !p.language.hasStages() || p.Arithmetic.Short() || len(live) == 0 || len(live) > mostKept {
		return
	}
	for k, name := range live {
		p.assign(k, name)
	}
	p.Stages, p.Kept = append(p.Stages, nil), max(p.Kept, len(live))
	for k, name := range live {
		p.declare(p.value, name, p.language.element("x", k))
	}
}

func (p *program) write(statement string) {
	last := &p.Stages[len(p.Stages)-1]
	*last = append(*last, statement)
}

func (p *program) declare(t numberType, name, value string) {
	typeName := p.language.typeName(t)
	if t == p.value {
		typeName = p.Private("value")
	}
	p.write(p.language.declare(typeName, name, value))
}

// assign sets an output of the present stage.
func (p *program) assign(output int, value string) {
	p.write(p.language.statement(p.language.element("y", output) + " = " + value))
}

// use notes that the code calls an activation, and returns its number, from 1. No activation has the number 0.
func (p *program) use(a *activation) int {
	if a != nil && !slices.Contains(p.Activations, a) {
		p.Activations = append(p.Activations, a)
		p.Tables = append(p.Tables, a.tables...)
	}
	return 1 + slices.Index(p.Activations, a)
}

// sumOf returns the sum of a bias, which may be empty, and the products of neuron i of layer l.
func (p *program) sumOf(l, i int, bias string) string {
	n := p.layers[l].neurons[i]
	if len(n.weights) == 0 {
		return p.language.convert(n.sum, orZero(bias))
	}
	var terms []string
	if bias != "" { // it goes first, where it costs nothing if products are fused
		terms = append(terms, bias)
	}
	for _, w := range n.weights {
		source := valueName(l, w.from)
		if n.sum != p.value {
			source = p.language.convert(n.sum, source)
		}
		terms = append(terms, product(w.value, source))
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

// sharer returns the first of the neurons that have the weights of neuron i, or their negatives, and "-" in the latter case.
// It returns −1 if no other has them, or if there is no sum to share.
func (l layer) sharer(i int) (first int, sign string) {
	n := l.neurons[i]
	opposite := func(a, b weight) bool { return a.from == b.from && (a.value == "-"+b.value || b.value == "-"+a.value) }
	for k, other := range l.neurons {
		same := slices.Equal(other.weights, n.weights)
		switch {
		case k == i || len(n.weights) < 2 || other.sum != n.sum || !same && !slices.EqualFunc(other.weights, n.weights, opposite):
		case k > i:
			return i, ""
		case same:
			return k, ""
		default:
			return k, "-"
		}
	}
	return -1, ""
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
