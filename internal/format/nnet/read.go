// Package nnet reads and writes the .nnet files of ReLU verifiers.
package nnet

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/format/chain"
	"github.com/epsnet/epsnet/internal/format/native"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

// Decode reads a file from UTF-8 text. The network includes the file's clamping and scaling, as layers of their own.
func Decode(text []byte) (*model.Model, error) {
	r := &reader{rest: text}
	head := r.counts("the numbers of layers, inputs and outputs, and the largest size", 4)
	if r.err != nil {
		return nil, r.err
	}
	sizes := r.counts("the layer sizes", head[0]+1)
	if r.err != nil {
		return nil, r.err
	}
	inputs, outputs := head[1], head[2]
	if sizes[0] != inputs || sizes[head[0]] != outputs {
		return nil, fmt.Errorf("line %d: the layer sizes must begin with the %d inputs and end with the %d outputs", r.line, inputs, outputs)
	}
	r.numbers("a flag", 1)
	lo, hi := r.numbers("the inputs' minima", inputs), r.numbers("the inputs' maxima", inputs)
	means, ranges := r.numbers("the means", inputs+1), r.numbers("the ranges", inputs+1)
	if r.err != nil {
		return nil, r.err
	}

	c := chain.New(inputs, network.Float64)
	if !all(lo, math.Inf(-1)) || !all(hi, math.Inf(1)) {
		c.Clip(vector(lo), vector(hi))
	}
	if !all(means[:inputs], 0) {
		c.Shift(func(i int) float64 { return -means[i] })
	}
	if !all(ranges[:inputs], 1) {
		c.Divide(vector(ranges))
	}
	if c.Err() != nil {
		return nil, fmt.Errorf("the inputs' limits and ranges: %w", c.Err())
	}
	for l, size := range sizes[1:] {
		var rows [][]float64
		var biases []float64
		for len(rows) < size && r.err == nil {
			rows = append(rows, r.numbers(fmt.Sprint("a neuron's weights in layer ", l+1), sizes[l]))
		}
		for len(biases) < size && r.err == nil {
			biases = append(biases, r.numbers(fmt.Sprint("a bias of layer ", l+1), 1)...)
		}
		if r.err != nil {
			return nil, r.err
		}
		c.Matrix(size, func(i, j int) float64 { return rows[i][j] })
		if c.Shift(vector(biases)); l < head[0]-1 {
			c.Activate(activation.ReLU())
		}
	}
	if r.next() != "" {
		return nil, fmt.Errorf("line %d: more numbers follow the last layer; check the layer sizes", r.line)
	}
	if ranges[inputs] != 1 || means[inputs] != 0 {
		c.Scale(chain.All(ranges[inputs]))
		c.Shift(chain.All(means[inputs]))
	}
	n, slack, err := c.Finish()
	if err != nil {
		return nil, err
	}
	m, err := native.FromProperties(n, r.properties)
	if err != nil {
		return nil, fmt.Errorf("comments: %w", err)
	}
	m.Slack = slack
	return m, nil
}

func all(values []float64, x float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return value != x })
}

func vector(values []float64) chain.Vector { return func(i int) float64 { return values[i] } }

// reader gives the lines of numbers, and keeps the first error.
type reader struct {
	rest       []byte
	line       int
	commas     bool // the line before ended with a comma
	properties []native.Property
	err        error
}

// next returns the next line that is neither blank nor a comment, or "" at the end.
func (r *reader) next() string {
	for len(r.rest) > 0 {
		var raw []byte
		raw, r.rest, _ = bytes.Cut(r.rest, []byte("\n"))
		r.line++
		line := strings.TrimSpace(string(raw))
		comment, isComment := strings.CutPrefix(line, "//")
		if !isComment && line != "" {
			return line
		}
		key, quoted, _ := strings.Cut(strings.TrimSpace(comment), " = ")
		if value, err := strconv.Unquote(quoted); err == nil {
			r.properties = append(r.properties, native.Property{Key: key, Value: value})
		}
	}
	return ""
}

func (r *reader) numbers(what string, count int) []float64 {
	if r.err != nil {
		return nil
	}
	line := r.next()
	if line == "" {
		r.err = fmt.Errorf("the file ends before %s, so it is truncated; copy or make it again", what)
		return nil
	}
	line, closed := strings.CutSuffix(line, ",")
	if found := strings.Count(line, ",") + 1; found != count {
		r.err = fmt.Errorf("line %d: %s must be %d numbers with commas between them, but there are %d", r.line, what, count, found)
		return nil
	}
	values := make([]float64, count)
	for i, text := range strings.Split(line, ",") {
		var err error
		if values[i], err = strconv.ParseFloat(strings.TrimSpace(text), 64); err != nil || math.IsNaN(values[i]) {
			r.err = fmt.Errorf("line %d: %.40q in %s is not a number", r.line, text, what)
			return nil
		}
	}
	if !closed && len(r.rest) == 0 && r.commas {
		r.err = errors.New("the last line lacks the comma that ends the others, so the file may be truncated; add it if the number is whole")
	}
	r.commas = closed
	return values
}

func (r *reader) counts(what string, count int) []int {
	var counts []int
	for _, x := range r.numbers(what, count) {
		if !(x >= 1 && x <= 1<<24 && x == math.Trunc(x)) {
			r.err = fmt.Errorf("line %d: %s must be whole numbers from 1 to %d, not %v", r.line, what, 1<<24, x)
			return nil
		}
		counts = append(counts, int(x))
	}
	return counts
}
