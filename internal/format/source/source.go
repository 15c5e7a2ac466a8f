// Package source writes a network as one function in C or in Go.
//
// The function loops over tables of the non-zero weights, so it compiles quickly at any size. It sums products in the
// network's precision and follows each activation's ONNX graph, which is what run_bound assumes.
package source

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// maxWidth limits a layer, since the function keeps two on the stack.
const maxWidth = 1 << 16

// tables is a network as the generated function reads it.
type tables struct {
	arithmetic             arith.Arithmetic
	inputs, outputs, width int
	activations            []sigma.Func // each one that is used, but for the identity
	sizes, kinds           []int        // by layer; kind k > 0 is activations[k-1]
	counts, sources        []int        // by neuron, and by weight
	biases, weights        []float64
}

func newTables(net *network.Network) (*tables, error) {
	t := &tables{arithmetic: arith.Of(net.Precision()), inputs: net.Inputs(), outputs: net.Outputs()}
	if t.arithmetic.Short() {
		return nil, fmt.Errorf("generated code cannot hold a network in %v; save to .json or .onnx", t.arithmetic)
	}
	t.width = max(t.inputs, t.outputs, net.Size().Width)
	if t.width >= maxWidth {
		return nil, fmt.Errorf("a layer has %d values, and generated code holds fewer than %d; save to .json", t.width, maxWidth)
	}
	for _, layer := range net.Layers() {
		f, kind := sigma.Func(layer.Activation), 0
		if !f.IsIdentity() {
			kind = 1 + slices.IndexFunc(t.activations, func(g sigma.Func) bool { return g.String() == f.String() })
			if kind == 0 {
				t.activations = append(t.activations, f)
				kind = len(t.activations)
			}
		}
		t.sizes, t.kinds = append(t.sizes, len(layer.Neurons)), append(t.kinds, kind)
		for _, neuron := range layer.Neurons {
			t.counts, t.biases = append(t.counts, len(neuron.Weights)), append(t.biases, neuron.Bias)
			for _, w := range neuron.Weights {
				t.sources, t.weights = append(t.sources, w.From), append(t.weights, w.Value)
			}
		}
	}
	if len(t.weights) == 0 {
		t.sources, t.weights = []int{0}, []float64{0} // C has no empty array
	}
	return t, nil
}

// curved reports whether an activation needs more than arithmetic.
func (t *tables) curved() bool {
	return slices.ContainsFunc(t.activations, func(f sigma.Func) bool { return f.Hinges() == nil })
}

// writeComment writes what the function reads and gives, the claim, and what the claim assumes.
func (t *tables) writeComment(w *bytes.Buffer, m *model.Model, function string) {
	size := m.Network.Size()
	lines := []string{fmt.Sprintf("%s evaluates a network. Hidden layers: %d. Hidden neurons: %d. Numbers on the stack: %d.",
		function, size.Depth, size.Neurons, 2*t.width), ""}
	lines = append(lines, claim.Problem(m)...)
	for i, name := range m.Inputs {
		lines = append(lines, claim.Quoted(fmt.Sprintf("x[%d] is", i), name)...)
	}
	for o, name := range m.Outputs {
		lines = append(lines, claim.Quoted(fmt.Sprintf("y[%d] is", o), name)...)
	}
	lines = append(append(lines, ""), claim.Running(m, func(o int) string { return fmt.Sprintf("y[%d]", o) })...)
	for _, line := range lines {
		fmt.Fprintln(w, strings.TrimSpace("// "+line))
	}
}

// list returns the lines of a table's entries, each after an indent.
func list[T int | float64](indent string, entries []T, text func(T) string) string {
	const wrap = 100
	var lines strings.Builder
	start := -wrap - 1
	for _, x := range entries {
		if lines.Len()-start > wrap {
			start = lines.Len()
			lines.WriteString("\n" + indent)
		} else {
			lines.WriteString(" ")
		}
		lines.WriteString(text(x) + ",")
	}
	return lines.String()
}

// dialect says how a language spells an activation's graph.
type dialect struct {
	// operators has a pattern for each ONNX operator, in which $0, $1 and $2 are its arguments and $a its attribute.
	operators map[string]string
	constant  func(x float64) string
	declare   string // the format of a statement that names a step
	assign    string // the format of the statement that sets z
}

// statements returns code that replaces z by f(z).
func (d dialect) statements(f sigma.Func, a arith.Arithmetic) ([]string, error) {
	steps := f.Graph(a)
	names := []string{"z"}
	var code []string
	for k, step := range steps[1:] {
		if step.Op == sigma.Constant {
			names = append(names, d.constant(step.Value))
			continue
		}
		pattern, ok := d.operators[step.Op]
		if !ok {
			return nil, fmt.Errorf("generated code has no form for %v; save to .onnx", f)
		}
		pairs := []string{"$a", d.constant(step.Value)}
		for i, arg := range step.Args {
			pairs = append(pairs, fmt.Sprint("$", i), names[arg])
		}
		value, name := strings.NewReplacer(pairs...).Replace(pattern), fmt.Sprint("t", len(code)+1)
		names = append(names, name)
		if k == len(steps)-2 {
			code = append(code, fmt.Sprintf(d.assign, value))
		} else {
			code = append(code, fmt.Sprintf(d.declare, name, value))
		}
	}
	return code, nil
}

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

// words splits a file's stem into the parts of an identifier. The first starts with a letter.
func words(stem string) []string {
	parts := word.FindAllString(stem, 8)
	if len(parts) == 0 || parts[0][0] <= '9' {
		return append([]string{"net"}, parts...)
	}
	return parts
}
