package native

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/model"
)

// The limits on all of a file but its layers, which is mostly the witness. A step of two bytes takes hundreds in memory.
const (
	maxSteps  = 1_000_000
	maxString = 8 << 20 // bytes, which hold the longest formula however it is escaped
	maxValues = 5_000_000
)

// maxDepth is more than the format has, and maxKeys more than any of its objects has, so that decoding refuses what passes them.
const maxDepth, maxKeys = 32, 32

// findings is what one pass over JSON shows, before it is decoded.
type findings struct {
	network   model.Extent
	steps     int // with all else that is nested no deeper, such as terms and groups
	longest   int // string
	hasFormat bool
	values    int // outside the layers

	// ambiguous is a key that other programs could read otherwise than encoding/json, which ignores case and merges
	// repeats. A proof must be of the numbers that they would see.
	ambiguous   []byte
	ambiguousAt int
}

// tooLarge is the error of JSON that was not decoded because of its size.
type tooLarge struct{ error }

func (f findings) checkLimits() error {
	if err := f.network.Check(); err != nil {
		return tooLarge{err}
	}
	if f.longest > maxString {
		return tooLarge{fmt.Errorf("a text is longer than %d MiB, which is the limit; shorten the formula or the name", maxString>>20)}
	}
	if f.steps > maxSteps || f.values > maxValues {
		return tooLarge{fmt.Errorf("the witness, with the other fields, has more than %d steps or %d values, which is the limit; "+
			"use a smaller network",
			maxSteps, maxValues)}
	}
	return nil
}

// How deep each kind of item is nested.
const layerDepth, stepDepth, neuronDepth, weightDepth = 2, 3, 4, 6

// survey takes any text. Its findings mean something only if that is valid JSON.
func survey(text []byte) (f findings) {
	var keys [maxDepth][][]byte // so far, of each open object
	var depth, start, end, sourcesAndWeights int
	var inLayers, fresh bool // fresh: an item of a list or an object comes next
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c <= ' ' {
			continue
		}
		if fresh && c != ']' && c != '}' {
			switch {
			case !inLayers:
				f.values++
				if depth <= stepDepth {
					f.steps++
				}
			case depth == layerDepth:
				f.network.Layers++
			case depth == neuronDepth:
				f.network.Neurons++
			case depth == weightDepth:
				sourcesAndWeights++
			}
		}
		fresh = c == ',' || c == '[' || c == '{'
		switch c {
		case '{', '[':
			depth++
			if depth < maxDepth {
				keys[depth] = keys[depth][:0]
			}
		case '}', ']':
			depth = max(depth-1, 0)
		case '"':
			for start, i = i+1, i+1; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			end, f.longest = i, max(f.longest, i-start)
		case ':':
			key := text[start:end]
			if depth == 1 {
				inLayers, f.hasFormat = string(key) == "layers", f.hasFormat || string(key) == "format"
			}
			if depth < maxDepth && len(keys[depth]) < maxKeys && f.ambiguous == nil {
				if !isPlain(key) || slices.ContainsFunc(keys[depth], func(other []byte) bool { return bytes.Equal(key, other) }) {
					f.ambiguous, f.ambiguousAt = key, start
				}
				keys[depth] = append(keys[depth], key)
			}
			start = end
		}
	}
	f.network.Weights = sourcesAndWeights / 2
	return f
}

func isPlain(key []byte) bool {
	return !slices.ContainsFunc(key, func(c byte) bool { return !('a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '_') })
}
