package onnx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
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

var elementSizes = map[element]int64{float32s: 4, int32s: 4, int64s: 8, bools: 1, float64s: 8}

func (e element) isFloat() bool { return e == float32s || e == float64s }

func (e element) String() string {
	names := map[element]string{
		float32s: "float32", 2: "uint8", 3: "int8", int32s: "int32", int64s: "int64", bools: "bool", 10: "float16", float64s: "float64", 16: "bfloat16",
	}
	if name, known := names[e]; known {
		return name
	}
	return fmt.Sprintf("type %d", int64(e))
}

const (
	maxRank     = 8
	maxCount    = 1 << 50 // entries of a tensor, the batch included
	maxExternal = 1 << 30 // bytes read from data files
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

// tensor is a value in the graph: a constant, or a value that depends on the input.
type tensor struct {
	element element
	shape   shape
	// at returns a constant's entries, in row-major order. It is nil for a value that depends on the input.
	at func(i int) float64
	// origin tells such values apart: 0 is the input, and k is the result of the k-th operation.
	origin int
	// fixed marks a scalar that operations work out from constants. It can only be part of an activation.
	fixed bool
	// fromShape marks a constant that may depend on the size of the batch.
	fromShape bool
	// derivations counts the nodes through which at reads.
	derivations int
}

func (t *tensor) isConstant() bool { return t.at != nil }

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

// integers returns the entries of a short constant that describes a shape.
func (t *tensor) integers() ([]int64, error) {
	if t == nil || !t.isConstant() || t.element.isFloat() || len(t.shape) > 1 || t.shape.count() > maxRank {
		return nil, errors.New("it is supported only on short constant lists of integers")
	}
	values := make([]int64, t.shape.count())
	for i := range values {
		values[i] = int64(min(max(t.at(i), -maxCount), maxCount))
	}
	return values, nil
}

// uniform returns the value that all entries of a constant share.
func (t *tensor) uniform() (float64, bool) {
	for i := range int(t.shape.count()) {
		if t.at(i) != t.at(0) {
			return 0, false
		}
	}
	return t.at(0), true
}

// store reads tensors, from the file or from data files in its folder.
type store struct {
	folder   string
	external int64 // bytes read so far
}

func (s *store) tensor(m message) (*tensor, error) {
	t := &tensor{element: element(m.int(tensorType)), shape: m.ints(tensorDims)}
	size, count := elementSizes[t.element], t.shape.count()
	switch {
	case size == 0:
		return nil, fmt.Errorf("its entries are %v; export the network in float32 or float64", t.element)
	case count < 0:
		return nil, errors.New("its dimensions are absurd")
	}
	var data []byte
	switch {
	case m.int(tensorStored) == 1:
		var err error
		if data, err = s.read(m.children(tensorExternal), count*size); err != nil {
			return nil, err
		}
	case m.has(tensorRaw):
		data = m.bytes(tensorRaw)
	case t.element == float32s:
		data = m.joined(tensorFloats, protowire.Fixed32Type)
	case t.element == float64s:
		data = m.joined(tensorDoubles, protowire.Fixed64Type)
	default:
		for _, value := range append(m.ints(tensorInt32s), m.ints(tensorInt64s)...) {
			data = binary.LittleEndian.AppendUint64(data, uint64(value))[:len(data)+int(size)]
		}
	}
	if int64(len(data)) != count*size {
		return nil, fmt.Errorf("its dimensions %v need %d bytes, but it has %d", t.shape, count*size, len(data))
	}
	t.at = entries(t.element, data)
	return t, m.parser.err
}

func entries(e element, data []byte) func(i int) float64 {
	order := binary.LittleEndian
	switch e {
	case float32s:
		return func(i int) float64 { return float64(math.Float32frombits(order.Uint32(data[4*i:]))) }
	case float64s:
		return func(i int) float64 { return math.Float64frombits(order.Uint64(data[8*i:])) }
	case int32s:
		return func(i int) float64 { return float64(int32(order.Uint32(data[4*i:]))) }
	case int64s:
		return func(i int) float64 { return float64(int64(order.Uint64(data[8*i:]))) }
	}
	return func(i int) float64 { return float64(data[i]) }
}

// read returns a tensor's bytes from a data file. os.Root keeps both paths and links inside the folder.
func (s *store) read(description []message, size int64) ([]byte, error) {
	place := map[string]string{"offset": "0", "length": strconv.FormatInt(size, 10)}
	for _, entry := range description {
		place[entry.text(entryKey)] = entry.text(entryValue)
	}
	name := filepath.FromSlash(place["location"])
	offset, offsetErr := strconv.ParseInt(place["offset"], 10, 64)
	length, lengthErr := strconv.ParseInt(place["length"], 10, 64)
	switch s.external += size; {
	case !filepath.IsLocal(name):
		return nil, fmt.Errorf("its data file %q is outside the model's folder, and is not read", name)
	case offsetErr != nil || lengthErr != nil || offset < 0 || length != size:
		return nil, fmt.Errorf("its dimensions need %d bytes, but it names %q bytes at offset %q", size, place["length"], place["offset"])
	case s.external > maxExternal:
		return nil, fmt.Errorf("the weights take more than %d MiB, which is the limit", maxExternal>>20)
	}
	root, err := os.OpenRoot(s.folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	switch info, err := root.Stat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("its data file %q is missing; keep that file beside the model", name)
	case err != nil:
		return nil, fmt.Errorf("its data file must be in the model's folder: %w", err)
	case !info.Mode().IsRegular() || offset > info.Size()-size:
		return nil, fmt.Errorf("its data file %q is truncated or is not a file; copy or export it again", name)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	_, err = file.ReadAt(data, offset)
	return data, err
}
