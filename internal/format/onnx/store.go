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

	"github.com/epsnet/epsnet/internal/model"
)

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
		return nil, fmt.Errorf("its entries are %v; export the network in float16, float32 or float64", t.element)
	case count < 0:
		return nil, errors.New("its dimensions are absurd; export it again")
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
	return shortEntries(e, data)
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
	s.external += size
	switch {
	case !filepath.IsLocal(name):
		return nil, fmt.Errorf("its data file %q is outside the model's folder, and is not read", name)
	case offsetErr != nil || lengthErr != nil || offset < 0 || length != size:
		return nil, fmt.Errorf("its dimensions need %d bytes, but it names %q bytes at offset %q", size, place["length"], place["offset"])
	case s.external > model.MaxFileSize:
		return nil, fmt.Errorf("the weights in data files take more than %d MiB, which is the limit; use a smaller network",
			model.MaxFileSize>>20)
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
