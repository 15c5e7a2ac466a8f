// Package onnx reads and writes ONNX files that hold a feed-forward network. docs/files.md lists what it reads.
package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The field numbers of onnx.proto that are used.
const (
	modelIRVersion, modelProducer, modelGraph, modelOpset, modelMetadata = 1, 2, 7, 8, 14

	opsetDomain, opsetVersion = 1, 2
	entryKey, entryValue      = 1, 2

	graphNode, graphName, graphInitializer, graphInput, graphOutput, graphSparse = 1, 2, 5, 11, 12, 15

	nodeInput, nodeOutput, nodeName, nodeOp, nodeAttribute, nodeDomain = 1, 2, 3, 4, 5, 7

	attributeName, attributeFloat, attributeInt, attributeString, attributeTensor = 1, 2, 3, 4, 5
	attributeFloats, attributeInts, attributeType                                 = 7, 8, 20

	tensorDims, tensorType, tensorFloats, tensorInt32s, tensorInt64s   = 1, 2, 4, 5, 7
	tensorName, tensorRaw, tensorDoubles, tensorExternal, tensorStored = 8, 9, 10, 13, 14

	valueName, valueType, typeTensor, typeElement, typeShape, shapeDim, dimValue, dimName = 1, 2, 1, 1, 2, 1, 1, 2
)

// The values of an attribute's type.
const holdsFloat, holdsInt, holdsString, holdsTensor, holdsFloats, holdsInts = 1, 2, 3, 4, 6, 7

var errDamaged = errors.New("this is not a whole ONNX file: it is truncated, damaged or of another kind; copy or export it again")

// maxFields keeps a file of tiny fields from costing many times its size.
const maxFields = 2_000_000

var errFields = fmt.Errorf("the file has more than %d protobuf fields, which is the limit; "+
	"export a smaller graph, with its weights as raw data", maxFields)

// parser splits protobuf messages into their fields, and keeps the first error.
type parser struct {
	fields int
	err    error
}

type field struct {
	number protowire.Number
	wire   protowire.Type
	data   []byte // without its tag and any length
}

// message is a protobuf message. A field that is absent reads as zero.
type message struct {
	parser *parser
	fields []field
}

// admit counts a field or a list's entry whose size is negative if it is damaged, and reports whether to go on.
func (p *parser) admit(size int) bool {
	p.fields++
	switch {
	case p.err != nil:
	case size < 0:
		p.err = errDamaged
	case p.fields > maxFields:
		p.err = errFields
	}
	return p.err == nil
}

func (p *parser) parse(data []byte) message {
	count := 0
	for rest := data; len(rest) > 0; count++ {
		_, wire, size := protowire.ConsumeField(rest)
		if wire == protowire.StartGroupType {
			size = -1
		}
		if !p.admit(size) {
			return message{parser: p}
		}
		rest = rest[size:]
	}
	m := message{p, make([]field, count)}
	for k := range m.fields {
		number, wire, size := protowire.ConsumeField(data)
		_, _, tag := protowire.ConsumeTag(data)
		value := data[tag:size]
		if wire == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		m.fields[k], data = field{number, wire, value}, data[size:]
	}
	return m
}

// all returns the data of each occurrence of a field, which must have one of the wire types.
func (m message) all(number protowire.Number, wires ...protowire.Type) [][]byte {
	var values [][]byte
	for _, f := range m.fields {
		switch {
		case f.number != number:
		case slices.Contains(wires, f.wire):
			values = append(values, f.data)
		default:
			m.parser.err = errDamaged
		}
	}
	return values
}

func (m message) has(number protowire.Number) bool {
	return slices.ContainsFunc(m.fields, func(f field) bool { return f.number == number })
}

// joined returns a packed list or a message, of which protobuf joins the occurrences.
func (m message) joined(number protowire.Number, wire protowire.Type) []byte {
	parts := m.all(number, protowire.BytesType, wire)
	if len(parts) == 1 {
		return parts[0]
	}
	return slices.Concat(parts...)
}

func last[T any](values []T) (value T) {
	if len(values) > 0 {
		value = values[len(values)-1]
	}
	return value
}

func (m message) bytes(number protowire.Number) []byte {
	return last(m.all(number, protowire.BytesType))
}

func (m message) text(number protowire.Number) string { return string(m.bytes(number)) }

func (m message) texts(number protowire.Number) []string {
	var texts []string
	for _, data := range m.all(number, protowire.BytesType) {
		texts = append(texts, string(data))
	}
	return texts
}

func (m message) child(number protowire.Number) message {
	return m.parser.parse(m.joined(number, protowire.BytesType))
}

func (m message) children(number protowire.Number) []message {
	var children []message
	for _, data := range m.all(number, protowire.BytesType) {
		children = append(children, m.parser.parse(data))
	}
	return children
}

func (m message) int(number protowire.Number) int64 { return last(m.ints(number)) }

func (m message) ints(number protowire.Number) []int64 {
	var values []int64
	for data := m.joined(number, protowire.VarintType); len(data) > 0; {
		value, size := protowire.ConsumeVarint(data)
		if !m.parser.admit(size) {
			return nil
		}
		values, data = append(values, int64(value)), data[size:]
	}
	return values
}

func (m message) float(number protowire.Number) float64 {
	bits, _ := protowire.ConsumeFixed32(last(m.all(number, protowire.Fixed32Type)))
	return float64(math.Float32frombits(bits))
}

// encoded is a protobuf message being written.
type encoded []byte

func (e encoded) int(number protowire.Number, value int) encoded {
	return protowire.AppendVarint(protowire.AppendTag(e, number, protowire.VarintType), uint64(value))
}

func (e encoded) float(number protowire.Number, value float64) encoded {
	return protowire.AppendFixed32(protowire.AppendTag(e, number, protowire.Fixed32Type), math.Float32bits(float32(value)))
}

// begin starts a field whose size bytes the caller appends.
func (e encoded) begin(number protowire.Number, size int) encoded {
	return protowire.AppendVarint(protowire.AppendTag(e, number, protowire.BytesType), uint64(size))
}

func (e encoded) text(number protowire.Number, text string) encoded {
	return append(e.begin(number, len(text)), text...)
}

func (e encoded) child(number protowire.Number, child encoded) encoded {
	return append(e.begin(number, len(child)), child...)
}
