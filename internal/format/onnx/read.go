package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/format/native"
	"github.com/epsnet/epsnet/internal/model"
)

// Decode reads a file. The network always comes from the graph, and never from the metadata.
// Weights that are stored apart must be in the folder.
func Decode(data []byte, folder string) (*model.Model, error) {
	p := &parser{}
	m, err := decode(p.parse(data), folder)
	if p.err != nil {
		return nil, p.err
	}
	return m, err
}

func decode(file message, folder string) (*model.Model, error) {
	version := int64(0)
	for _, set := range file.children(modelOpset) {
		if isStandard(set.text(opsetDomain)) {
			version = set.int(opsetVersion)
		}
	}
	switch {
	case !file.has(modelGraph) || !file.has(modelOpset):
		return nil, errDamaged
	case version < oldestOpset:
		return nil, fmt.Errorf("the file has opset %d, and the oldest that is read is %d; export it again", version, oldestOpset)
	}

	var properties []native.Property
	var hints []string
	for _, entry := range file.children(modelMetadata) {
		if p := (native.Property{Key: entry.text(entryKey), Value: entry.text(entryValue)}); p.Key == activationsKey {
			hints = strings.SplitN(p.Value, " ", maxHints+1)
		} else {
			properties = append(properties, p)
		}
	}
	if graph := file.child(modelGraph); isQuantised(graph) {
		return decodeQuantised(graph, folder, properties, hints)
	}
	t, err := trace(file.child(modelGraph), folder, version)
	if err != nil {
		return nil, err
	}
	n, slack, err := t.layers(newSpellings(hints))
	if err != nil {
		return nil, err
	}
	m, err := native.FromProperties(n, properties)
	if err != nil {
		return nil, fmt.Errorf("metadata: %w", err)
	}
	m.Slack, m.Warnings = slack, slices.Concat(m.Warnings, opsetWarnings(t.nodes, version), t.warnings)
	return m, nil
}

func isStandard(domain string) bool { return domain == "" || domain == "ai.onnx" }

// node is one operator of the graph.
type node struct {
	op, name        string
	inputs, outputs []string
	attributes      map[string]message
	results         []*tensor // set by an operator that has several
}

const maxNodes = 100_000

func checkNodes(count int) error {
	if count > maxNodes {
		return fmt.Errorf("the graph has more than %d nodes, which is the limit; use a shallower network, or save to .json", maxNodes)
	}
	return nil
}

func (n *node) fault(err error) error { return fmt.Errorf("node %.80q (%.40s): %w", n.name, n.op, err) }

// attribute returns an attribute if it is present. One of another type damages the file.
func (n *node) attribute(name string, holds int64) (message, bool) {
	a, present := n.attributes[name]
	if present && a.int(attributeType) != holds {
		a.parser.err = n.fault(fmt.Errorf("its attribute %s has the wrong type", name))
	}
	return a, present
}

func (n *node) float(name string, usual float64) float64 {
	if a, present := n.attribute(name, holdsFloat); present {
		return a.float(attributeFloat)
	}
	return usual
}

func (n *node) int(name string, usual int64) int64 {
	if a, present := n.attribute(name, holdsInt); present {
		return a.int(attributeInt)
	}
	return usual
}

func (n *node) has(name string) bool {
	_, present := n.attributes[name]
	return present
}

func (n *node) text(name, usual string) string {
	if a, present := n.attribute(name, holdsString); present {
		return a.text(attributeString)
	}
	return usual
}

// ints returns a list that older opsets give as an attribute, and newer ones as an input. It is nil if there is neither.
func (n *node) ints(name string, input *tensor) ([]int64, error) {
	a, present := n.attribute(name, holdsInts)
	switch {
	case present && input != nil:
		return nil, fmt.Errorf("it has %s both as an attribute and as an input", name)
	case present:
		return list(a.ints(attributeInts)).integers()
	case input != nil:
		return input.integers()
	}
	return nil, nil
}

// neededNodes returns the nodes on which the outputs depend. They keep the file's order, but that a node comes before any that reads it.
// ONNX demands that of a file, yet onnxruntime does not, and its float16 converter writes some nodes late.
func neededNodes(graph message, outputs []message) ([]*node, error) {
	written := graph.children(graphNode)
	if err := checkNodes(len(written)); err != nil {
		return nil, err
	}
	var ends []string
	for _, output := range outputs {
		ends = append(ends, output.text(valueName))
	}
	needed := withSources(written, nil, ends)
	slices.Sort(needed)
	var nodes []*node
	for _, k := range withSources(written, needed, nil) {
		n, err := readNode(written[k])
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, n)
	}
	return nodes, nil
}

// withSources lists some nodes, and those that give some names, each after all that it depends on.
// A cycle, or a name that two nodes give, is left for the reader to refuse.
func withSources(written []message, nodes []int, names []string) (order []int) {
	makers := map[string][]int{}
	for k, m := range written {
		for _, name := range m.texts(nodeOutput) {
			makers[name] = append(makers[name], k)
		}
	}
	delete(makers, "")
	seen := make([]bool, len(written))
	var add func(nodes []int, names []string)
	add = func(nodes []int, names []string) {
		for _, k := range nodes {
			if !seen[k] {
				seen[k] = true
				add(nil, written[k].texts(nodeInput))
				order = append(order, k)
			}
		}
		for _, name := range names {
			from := makers[name]
			delete(makers, name)
			add(from, nil)
		}
	}
	add(nodes, names)
	return order
}

func readNode(m message) (*node, error) {
	n := &node{op: m.text(nodeOp), name: m.text(nodeName), inputs: m.texts(nodeInput), outputs: m.texts(nodeOutput)}
	if domain := m.text(nodeDomain); !isStandard(domain) {
		n.op = domain + "." + n.op
	}
	if n.name == "" {
		n.name = n.outputs[0]
	}
	n.attributes = map[string]message{}
	for _, a := range m.children(nodeAttribute) {
		name := a.text(attributeName)
		if _, twice := n.attributes[name]; twice {
			return nil, n.fault(errors.New("it has an attribute twice"))
		}
		n.attributes[name] = a
	}
	return n, nil
}
