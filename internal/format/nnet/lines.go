package nnet

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/epsnet/epsnet/internal/format/chain"
	"github.com/epsnet/epsnet/internal/format/native"
)

// reader gives the lines of numbers, and keeps the first error.
type reader struct {
	rest       []byte
	lineEnd    []byte
	line       int
	commas     bool // the line before ended with a comma
	properties []native.Property
	err        error
}

func newReader(text []byte) *reader {
	if !bytes.Contains(text, []byte("\n")) {
		return &reader{rest: text, lineEnd: []byte("\r")}
	}
	return &reader{rest: text, lineEnd: []byte("\n")}
}

var comma = []byte(",")

// next returns the next line that is neither blank nor a comment, or nil at the end.
func (r *reader) next() []byte {
	for len(r.rest) > 0 {
		var line []byte
		line, r.rest, _ = bytes.Cut(r.rest, r.lineEnd)
		line, r.line = bytes.TrimSpace(line), r.line+1
		if comment, isComment := bytes.CutPrefix(line, []byte("//")); isComment {
			r.comment(bytes.TrimSpace(comment))
		} else if len(line) > 0 {
			return line
		}
	}
	return nil
}

// maxProperties is more than a model has, so that the ones kept are refused as unknown or repeated.
const maxProperties = 100

func (r *reader) comment(text []byte) {
	key, quoted, _ := bytes.Cut(text, []byte(" = "))
	if !bytes.HasPrefix(key, []byte(native.PropertyPrefix)) || len(r.properties) == maxProperties {
		return
	}
	if value, err := strconv.Unquote(string(quoted)); err == nil {
		r.properties = append(r.properties, native.Property{Key: string(key), Value: value})
	}
}

// skipFlag passes the line after the layer sizes, which the format no longer uses. It may hold anything, or nothing.
//
// Blank lines and comments are allowed between lines too. So where the line looks like one, count the lines that follow:
// the means are the first with more numbers than there are inputs, and only the minima and maxima come between.
func (r *reader) skipFlag(inputs int) {
	ahead := *r
	ahead.next()
	ahead.next()
	if third := bytes.TrimSuffix(ahead.next(), comma); bytes.Count(third, comma) == inputs {
		if line, _, _ := bytes.Cut(r.rest, r.lineEnd); !isContent(bytes.TrimSpace(line)) {
			return
		}
	}
	r.next()
}

func isContent(line []byte) bool { return len(line) > 0 && !bytes.HasPrefix(line, []byte("//")) }

// numbers reads a line of that many numbers. After an error it returns nil.
func (r *reader) numbers(what string, count int) []float64 {
	if r.err != nil {
		return nil
	}
	line := r.next()
	if line == nil {
		r.err = fmt.Errorf("the file ends before %s, so it is truncated; copy or make it again", what)
		return nil
	}
	line, closed := bytes.CutSuffix(line, comma)
	if found := bytes.Count(line, comma) + 1; found != count {
		r.err = fmt.Errorf("line %d: %s must be %d numbers with commas between them, but there are %d", r.line, what, count, found)
		return nil
	}
	values := make([]float64, 0, count)
	for text := range bytes.SplitSeq(line, comma) {
		x, err := strconv.ParseFloat(string(bytes.TrimSpace(text)), 64)
		if err != nil || math.IsNaN(x) {
			r.err = fmt.Errorf("line %d: %.40q in %s is not a number", r.line, text, what)
			return nil
		}
		values = append(values, x)
	}
	if !closed && len(r.rest) == 0 && r.commas {
		r.err = errors.New("the last line lacks the comma that ends the others, so the file may be truncated; " +
			"add it if the number is whole")
	}
	r.commas = closed
	return values
}

// vector is numbers, but gives zeros after an error.
func (r *reader) vector(what string, count int) chain.Vector {
	if values := r.numbers(what, count); values != nil {
		return vector(values)
	}
	return chain.All(0)
}

func (r *reader) counts(what string, count int) []int {
	var counts []int
	for _, x := range r.numbers(what, count) {
		if !(x >= 1 && x == math.Trunc(x)) {
			r.err = fmt.Errorf("line %d: %s must be positive whole numbers, not %v", r.line, what, x)
			return nil
		}
		counts = append(counts, int(min(x, 1<<30))) // far past every limit
	}
	return counts
}
