package source

import (
	"strconv"
	"strings"
)

// table is a constant array of the generated code.
type table struct {
	Comment, Name, Element string
	entries                []string
}

func (p *program) newTable(part, comment string, element numberType, entries []string) table {
	if len(entries) == 0 {
		entries = []string{"0"} // C has no empty array
	}
	return table{comment, p.Private(part), p.language.typeName(element), entries}
}

func (p *program) addTable(part, comment string, element numberType, entries []string) {
	p.Tables = append(p.Tables, p.newTable(part, comment, element, entries))
}

// writeTables lists the layers, the neurons and the non-zero weights, in the order in which the loops read them.
func (p *program) writeTables() {
	var sizes, kinds, biases, counts, weights, sources []string
	for _, l := range p.layers {
		sizes = append(sizes, strconv.Itoa(len(l.neurons)))
		kinds = append(kinds, strconv.Itoa(p.use(l.activation)))
		for _, n := range l.neurons {
			biases = append(biases, orZero(n.bias))
			counts = append(counts, strconv.Itoa(len(n.weights)))
			for _, w := range n.weights {
				weights = append(weights, w.value)
				sources = append(sources, strconv.Itoa(w.from))
			}
		}
	}
	p.addTable("sizes", "The number of neurons in each layer.", uint16Type, sizes)
	if len(p.Activations) > 0 {
		p.addTable("kinds", "Each layer's activation; 0 is none.", uint16Type, kinds)
	}
	p.addTable("biases", "Each neuron's bias.", p.sum, biases)
	p.addTable("counts", "How many weights each neuron has.", uint16Type, counts)
	p.addTable("weights", "Those weights.", p.weight, weights)
	p.addTable("sources", "The value of the layer before that each weight reads.", uint16Type, sources)
	if p.Integer() {
		p.writeRescaling()
	}
}

// Layers returns the number of layers, with that of the outputs.
func (p *program) Layers() int { return len(p.layers) }

// Kind returns the number by which the tables name an activation.
func (p *program) Kind(a *activation) int { return p.use(a) }

// List returns the lines of a table's entries, each after an indent.
func (t table) List(indent string) string {
	const wrap = 100
	var lines strings.Builder
	start := -wrap - 1
	for _, entry := range t.entries {
		if lines.Len()-start > wrap {
			start = lines.Len()
			lines.WriteString("\n" + indent)
		} else {
			lines.WriteString(" ")
		}
		lines.WriteString(entry + ",")
	}
	return lines.String()
}
