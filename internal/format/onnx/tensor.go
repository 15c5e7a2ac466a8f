package onnx

import (
	"errors"
	"fmt"
)

// element is the type of a tensor's entries.
type element int64

const (
	float32s element = 1
	int32s   element = 6
	int64s   element = 7
	bools    element = 9
	float64s element = 11
)

var elementSizes = map[element]int64{float32s: 4, int32s: 4, int64s: 8, bools: 1, float64s: 8,
	uint8s: 1, int8s: 1, uint16s: 2, int16s: 2, float16s: 2}

func (e element) isFloat() bool { return e == float32s || e == float64s || e == float16s }

func (e element) String() string {
	names := map[element]string{
		float32s: "float32", 2: "uint8", 3: "int8", 4: "uint16", 5: "int16",
		int32s: "int32", int64s: "int64", bools: "bool", 10: "float16", float64s: "float64",
		16: "bfloat16",
	}
	if name, known := names[e]; known {
		return name
	}
	return fmt.Sprintf("type %d", int64(e))
}

const (
	maxRank    = 8
	maxIndices = 1 << 12 // entries of a list of sizes or places
	maxShort   = 64      // entries of a constant that is worked out at once
	maxCount   = 1 << 50 // entries of a tensor, the batch included
)

// shape is a tensor's dimensions.
type shape []int64

// count returns the number of entries, or −1 if the dimensions are absurd.
func (s shape) count() int64 {
	count := int64(1)
	for _, dim := range s {
		if len(s) > maxRank || dim < 0 || dim > 0 && count > maxCount/dim {
			return -1
		}
		count *= dim
	}
	return count
}

// without returns the dimensions that are not marked.
func (s shape) without(dropped []bool) (kept shape) {
	for axis, size := range s {
		if !dropped[axis] {
			kept = append(kept, size)
		}
	}
	return kept
}

// tensor is a value in the graph: a constant, or a value that depends on the input.
type tensor struct {
	element element
	shape   shape
	// at returns a constant's entries, in row-major order. It is nil for a value that depends on the input.
	at func(i int) float64
	// origin tells such values apart: 0 is the input, and k is the result of the k-th operation.
	origin int
	// run is the number of a point's entries that lie side by side in such a value: see layout.go.
	run int64
	// filled marks a constant that has one number everywhere.
	filled bool
	// fixed marks a scalar that operations work out from constants. It can only be part of an activation.
	fixed bool
	// fromShape marks a constant that may depend on the size of the batch.
	fromShape bool
	// unfolded marks a constant that a runtime does not work out ahead of a run: it may be overridden, or a node that made it
	// reads the input.
	unfolded bool
	// rankVaries marks a tensor that has fewer axes for a batch of one. A node that read it could then mean something else.
	rankVaries bool
	// derivations counts the nodes through which at reads.
	derivations int
}

func (t *tensor) isConstant() bool { return t.at != nil }

// varies reports whether the value depends on the input.
func (t *tensor) varies() bool { return !t.isConstant() && !t.fixed }

func (t *tensor) isUniform() bool { return t.isConstant() && (t.filled || t.shape.count() == 1) }

func (t *tensor) entries() []float64 {
	values := make([]float64, t.shape.count())
	for i := range values {
		values[i] = t.at(i)
	}
	return values
}

// withEntries makes t a constant that reads no other.
func (t *tensor) withEntries(values []float64) *tensor {
	t.at, t.derivations = func(i int) float64 { return values[i] }, 0
	return t
}

// folds reports whether a runtime knows the value ahead of a run.
func (t *tensor) folds() bool { return (t.isConstant() || t.fixed) && !t.unfolded }

func (t *tensor) reshaped(s shape) *tensor {
	copied := *t
	copied.shape = s
	return &copied
}

func scalar(e element, x float64) *tensor {
	return &tensor{element: e, at: func(int) float64 { return x }}
}

func list(values []int64) *tensor {
	return &tensor{element: int64s, shape: shape{int64(len(values))}, at: func(i int) float64 { return float64(values[i]) }}
}

// integers returns the entries of a short constant that gives sizes or places.
func (t *tensor) integers() ([]int64, error) {
	if t == nil || !t.isConstant() || t.element.isFloat() || len(t.shape) > 1 || t.shape.count() > maxIndices {
		return nil, errors.New("its sizes or places must be a short constant list of integers")
	}
	values := make([]int64, t.shape.count())
	for i := range values {
		values[i] = int64(min(max(t.at(i), -maxCount), maxCount))
	}
	return values, nil
}

// uniform returns the value that all entries of a constant share.
func (t *tensor) uniform() (float64, bool) {
	if t.shape.count() == 0 {
		return 0, false
	}
	for i := 0; !t.filled && i < int(t.shape.count()); i++ {
		if t.at(i) != t.at(0) {
			return 0, false
		}
	}
	return t.at(0), true
}
