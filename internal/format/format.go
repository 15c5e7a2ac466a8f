// Package format turns models into bytes and back, in the format that a file's extension names. It runs no proof:
// it writes only a verify.Certified, and whatever it reads is unchecked. Each format has a package below this one.
package format

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/epsnet/epsnet/internal/format/coq"
	"github.com/epsnet/epsnet/internal/format/knots"
	"github.com/epsnet/epsnet/internal/format/milp"
	"github.com/epsnet/epsnet/internal/format/native"
	"github.com/epsnet/epsnet/internal/format/nnet"
	"github.com/epsnet/epsnet/internal/format/onnx"
	"github.com/epsnet/epsnet/internal/format/safetensors"
	"github.com/epsnet/epsnet/internal/format/source"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/network"
)

// Use says what other programs do with a format, where that takes more than the model.
type Use int

// The uses.
const (
	Plain   Use = iota
	Program     // the file is a mixed-integer model, so it needs the neurons' ranges and may have an objective
	Knots       // the file lists the knots of a network of one input, so it needs the neurons' ranges
	BigM        // other programs build such a model from the weights, so those should be well scaled
	Theorem     // the file holds a proof, so the network needs a witness or must have one input
)

// kind is one file format.
type kind struct {
	extension string
	// decode is nil for a format that is only written. Files that the data names are in the folder.
	decode func(data []byte, folder string) (*model.Model, error)
	encode func(job) (data []byte, warnings []string, err error)
	use    Use
	binary bool
	// whole says that only epsnet reads the format, and that it holds all of a model.
	whole bool
	// skips says that it can hold neurons that skip their layer's activation.
	skips bool
	// withBounds says that OMLT's file of input bounds goes beside it.
	withBounds bool
	// integers says that it can hold an int8 or int16 network. The others would hold only its outline.
	integers bool
	// withHeader says that a C header goes beside it.
	withHeader bool
}

var kinds = []kind{
	{extension: ".json", decode: selfContained(native.Decode), encode: encodeJSON, whole: true, skips: true, integers: true},
	{extension: ".onnx", decode: onnx.Decode, encode: ofModel(onnx.Encode), use: BigM, binary: true, withBounds: true, skips: true, integers: true},
	{extension: ".nnet", decode: selfContained(nnet.Decode), encode: ofModel(nnet.Encode), use: BigM},
	{extension: ".lp", encode: encodeLP, use: Program},
	{extension: ".mps", encode: encodeMPS, use: Program},
	{extension: ".csv", encode: encodeKnots, use: Knots},
	{extension: ".safetensors", encode: ofModel(safetensors.Encode), binary: true},
	{extension: ".c", encode: encodeC, withHeader: true, integers: true},
	{extension: ".go", encode: encodeGo, integers: true},
	{extension: ".v", encode: encodeCoq, use: Theorem},
}

func selfContained(decode func(text []byte) (*model.Model, error)) func([]byte, string) (*model.Model, error) {
	return func(text []byte, _ string) (*model.Model, error) { return decode(text) }
}

func ofModel(encode func(*model.Model) ([]byte, []string, error)) func(job) ([]byte, []string, error) {
	return func(j job) ([]byte, []string, error) { return encode(j.model) }
}

func encodeJSON(j job) ([]byte, []string, error) {
	data, err := native.Encode(j.model)
	return data, nil, err
}

func encodeLP(j job) ([]byte, []string, error) {
	program, warnings, err := milp.New(j.ctx, j.model, j.Ranges, j.Program)
	if err != nil {
		return nil, nil, err
	}
	return program.LP(), warnings, nil
}

func encodeMPS(j job) ([]byte, []string, error) {
	program, warnings, err := milp.New(j.ctx, j.model, j.Ranges, j.Program)
	if err != nil {
		return nil, nil, err
	}
	return program.MPS(), append(warnings, program.MPSWarnings()...), nil
}

func encodeKnots(j job) ([]byte, []string, error) {
	return knots.Encode(j.ctx, j.model, j.Ranges)
}

func encodeC(j job) ([]byte, []string, error) { return source.C(j.model, j.stem()) }

func encodeGo(j job) ([]byte, []string, error) {
	return source.Go(j.model, filepath.Dir(j.path), j.stem())
}

func encodeCoq(j job) ([]byte, []string, error) {
	data, warnings, err := coq.Encode(j.ctx, j.model, j.checked)
	return data, append(warnings, coq.NameWarnings(j.stem())...), err
}

// Extensions lists the formats that are read, or those that are written.
func Extensions(reading bool) []string {
	var extensions []string
	for _, k := range kinds {
		if k.decode != nil || !reading {
			extensions = append(extensions, k.extension)
		}
	}
	return extensions
}

// UseOf returns the use of the format that a path names.
func UseOf(path string) Use {
	k, _ := kindOf(path, false) // an unknown one is Plain, and is refused when it is written
	return k.use
}

// CheckPrecision reports an error if the format that a path names cannot hold a network of that precision.
func CheckPrecision(path string, p network.Precision) error {
	k, err := kindOf(path, false)
	if err != nil || k.integers || !arith.Of(p).IsInteger() {
		return nil // an unknown extension is refused when it is written
	}
	var able []string
	for _, other := range kinds {
		if other.integers {
			able = append(able, other.extension)
		}
	}
	return fmt.Errorf("%s cannot hold the rounding of an %v network; write one of %s, or use a float precision",
		k.extension, p, strings.Join(able, " "))
}

// IsWhole reports whether the path names epsnet's own format.
func IsWhole(path string) bool {
	k, _ := kindOf(path, false)
	return k.whole
}

func kindOf(path string, reading bool) (kind, error) {
	for _, k := range kinds {
		if strings.EqualFold(filepath.Ext(path), k.extension) && (k.decode != nil || !reading) {
			return k, nil
		}
	}
	verb := "writes"
	if reading {
		verb = "reads"
	}
	return kind{}, fmt.Errorf("%s: the extension picks the format, and epsnet %s %s", path, verb, strings.Join(Extensions(reading), " "))
}
