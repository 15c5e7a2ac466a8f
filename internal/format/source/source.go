// Package source writes a network as code in C or in Go: a function for one point, and one for a batch.
//
// A small network becomes straight-line code, with a statement for each neuron and no branch. A large one becomes loops over
// tables of its non-zero weights, which compile quickly at any size.
//
// A program holds either form, in the words of one language. float.go or integer.go fills it in, and says why the
// code keeps to what run_bound assumes. A template of the language then lays it out.
package source

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/quant"
)

// maxWidth limits a layer, since the code keeps two on the stack.
const maxWidth = 1 << 16

// numberType is a type of the generated code, as Go spells it.
type numberType string

const (
	float32Type numberType = "float32"
	float64Type numberType = "float64"
	int8Type    numberType = "int8"
	uint8Type   numberType = "uint8"
	int16Type   numberType = "int16"
	uint16Type  numberType = "uint16"
	int32Type   numberType = "int32"
	int64Type   numberType = "int64"
)

// language is what differs between C and Go within a statement.
type language interface {
	// private names a part of the file that its users do not call. Several files may share a scope.
	private(name, part string) string
	// public names a function that goes with the one of that name.
	public(name, part string) string
	typeName(t numberType) string
	literal(x float64, a arith.Arithmetic) string
	convert(t numberType, operand string) string
	// least is the smaller of two integers.
	least(a, b string) string
	declare(typeName, name, value string) string
	statement(text string) string
	// element is an input or an output in straight-line code.
	element(array string, i int) string
	// rounded is a value that may end in a product, written so that no compiler fuses that product with a later sum.
	rounded(t numberType, value string) string
	// zero names the further argument that a floating-point activation takes, or is empty.
	zero() string
	dialect(t numberType, a arith.Arithmetic) dialect
	// hasStages reports whether straight-line code may have more than one stage.
	hasStages() bool
}

// program is a network on its way to a template, which reads the exported fields and methods.
type program struct {
	language language
	layers   []layer
	integer  *quant.Network // nil for a floating-point network

	Name            string // of the function for one point
	Comment         string
	Claims          bool
	Arithmetic      arith.Arithmetic
	Inputs, Outputs int
	Width           int // the most values in a layer, or inputs

	// The types of the inputs and outputs, of the neurons, and of the loops' sums and weights.
	port, value, sum, weight numberType
	// Zero is the further argument of each activation, if it has one.
	Zero string
	// load and store turn an input into a value and a value into an output. finish turns the sum of the loops' neuron into a value.
	load, store, finish pattern

	Activations []*activation // those that the code calls
	Rescalers   []rescaler    // the same, for an integer network
	Stages      [][]string    // the statements of the straight-line code, or nil if the code has loops
	Kept        int           // the most values that a stage passes to the next
	Tables      []table
}

// layer is a layer of the network, with each number as a literal.
type layer struct {
	neurons    []neuron
	activation *activation // nil for none
}

type neuron struct {
	bias    string // empty for 0
	weights []weight
	sum     numberType // the type that its sum needs
	product numberType // the same for the sum times its factor, in an integer network
	finish  pattern    // turns its sum into the argument of the activation
}

type weight struct {
	from  int
	value string
}

// activation is a function of the generated code, from a value z to a value.
type activation struct {
	Name, Comment string
	Body          []string
	tables        []table // that it reads
}

// pattern is an expression in which $0 stands for another.
type pattern string

const unchanged pattern = "$0"

func (p pattern) of(argument string) string { return strings.ReplaceAll(string(p), "$0", argument) }

// newProgram writes a network out if that takes at most so many operations, and otherwise as loops.
func newProgram(m *model.Model, l language, name string, mostOperations int) (*program, error) {
	net := m.Network
	p := &program{
		language: l, Name: name, Claims: m.Certificate != nil, Arithmetic: arith.Of(net.Precision()),
		Inputs: net.Inputs(), Outputs: net.Outputs(), Width: max(net.Inputs(), net.Outputs(), net.Size().Width),
	}
	if p.Width >= maxWidth {
		return nil, fmt.Errorf("a layer has %d values, and generated code holds fewer than %d; save to .json", p.Width, maxWidth)
	}
	if p.integer = quant.Of(net.Quantisation()); p.integer != nil {
		p.setIntegers()
	} else if err := p.setFloats(net); err != nil {
		return nil, err
	}
	if p.operations() <= mostOperations {
		p.writeStraight()
	} else {
		p.writeTables()
	}
	if len(p.Activations) == 0 {
		p.Zero = "" // clang would warn that it is unused
	}
	p.Comment = p.comment(m)
	return p, nil
}

// Private names a part of the file that its users do not call.
func (p *program) Private(part string) string { return p.language.private(p.Name, part) }

// Public names a further function for the file's users.
func (p *program) Public(part string) string { return p.language.public(p.Name, part) }

// Port returns the type of the inputs and outputs.
func (p *program) Port() string { return p.language.typeName(p.port) }

// Value returns the type of a neuron.
func (p *program) Value() string { return p.language.typeName(p.value) }

// Sum returns the type in which the loops add.
func (p *program) Sum() string { return p.language.typeName(p.sum) }

// Load returns the value that the first layer reads for an input.
func (p *program) Load(input string) string { return p.load.of(input) }

// Store returns the output for a value of the last layer.
func (p *program) Store(value string) string { return p.store.of(value) }

// Finish returns the argument of the activation, given the sum of the loops' present neuron.
func (p *program) Finish(sum string) string { return p.finish.of(sum) }

// Apply returns a call of an activation.
func (p *program) Apply(a *activation, argument string) string {
	switch {
	case a == nil:
		return argument
	case p.Zero == "":
		return a.Name + "(" + argument + ")"
	}
	return a.Name + "(" + argument + ", " + p.Zero + ")"
}

// comment says what the function reads and gives, the claim, and what the claim assumes.
func (p *program) comment(m *model.Model) string {
	size := m.Network.Size()
	lines := []string{fmt.Sprintf("%s evaluates a network. Hidden layers: %d. Hidden neurons: %d.", p.Name, size.Depth, size.Neurons), ""}
	if p.Stages == nil {
		lines[0] += fmt.Sprintf(" Numbers on the stack: %d.", 2*p.Width)
	}
	lines = append(lines, claim.Problem(m)...)
	for i, name := range m.Inputs {
		lines = append(lines, claim.Quoted(fmt.Sprintf("x[%d] is", i), name)...)
	}
	for o, name := range m.Outputs {
		lines = append(lines, claim.Quoted(fmt.Sprintf("y[%d] is", o), name)...)
	}
	switch {
	case p.Integer():
		lines = append(lines, p.describeCodes()...)
	case p.Half():
		lines = append(lines, "The inputs are rounded to float16. The outputs are float16 numbers, in a wider type.")
	}
	lines = append(append(lines, ""), claim.Running(m, func(o int) string { return fmt.Sprintf("y[%d]", o) })...)
	for i, line := range lines {
		lines[i] = strings.TrimSpace("// " + line)
	}
	return strings.Join(lines, "\n")
}

// render fills in a template. Users' text is only ever data to it.
func render[T any](t *template.Template, data T) ([]byte, error) {
	var w bytes.Buffer
	err := t.Execute(&w, data)
	return w.Bytes(), err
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
