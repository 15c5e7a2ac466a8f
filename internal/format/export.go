package format

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/format/milp"
	"github.com/epsnet/epsnet/internal/format/omlt"
	"github.com/epsnet/epsnet/internal/format/safetensors"
	"github.com/epsnet/epsnet/internal/format/source"
	"github.com/epsnet/epsnet/internal/model"
)

// Options says how to export a model.
type Options struct {
	Objective *milp.Objective // for .lp and .mps; may be nil
	Proved    bool            // the checker has just proved the model's claim, so it need not do so again
}

// job is a named model on its way to a file.
type job struct {
	Options
	ctx   context.Context
	path  string
	model *model.Model
}

type encoder func(job) (data []byte, warnings []string, err error)

func ofModel(encode func(*model.Model) ([]byte, []string, error)) encoder {
	return func(j job) ([]byte, []string, error) { return encode(j.model) }
}

func encodeLP(j job) ([]byte, []string, error) {
	program, warnings, err := milp.New(j.ctx, j.model, j.Objective)
	if err != nil {
		return nil, nil, err
	}
	return program.LP(), warnings, nil
}

func encodeMPS(j job) ([]byte, []string, error) {
	program, warnings, err := milp.New(j.ctx, j.model, j.Objective)
	if err != nil {
		return nil, nil, err
	}
	return program.MPS(), append(warnings, program.MPSWarnings()...), nil
}

// forSolvers is for a format from whose weights other programs build a mixed-integer model.
func forSolvers(encode encoder) encoder {
	return func(j job) (data []byte, warnings []string, err error) {
		var remarks []string
		if j.model, remarks, err = omlt.Prepare(j.ctx, j.model); err != nil {
			return nil, nil, err
		}
		data, warnings, err = encode(j)
		return data, append(warnings, remarks...), err
	}
}

var exports = []kind{
	{extension: ".lp", encode: encodeLP},
	{extension: ".mps", encode: encodeMPS},
	{extension: ".safetensors", encode: ofModel(safetensors.Encode)},
	{extension: ".c", encode: func(j job) ([]byte, []string, error) { return source.C(j.model, j.stem()) }},
	{extension: ".go", encode: func(j job) ([]byte, []string, error) { return source.Go(j.model, filepath.Dir(j.path), j.stem()) }},
}

func (j job) stem() string { return strings.TrimSuffix(filepath.Base(j.path), filepath.Ext(j.path)) }

// IsProgram reports whether a path names a mixed-integer model, which alone can hold an objective.
func IsProgram(path string) bool {
	return strings.EqualFold(filepath.Ext(path), ".lp") || strings.EqualFold(filepath.Ext(path), ".mps")
}

// recheckTime limits the proof that Save runs before it states a claim.
const recheckTime = time.Minute

// Save is Export with no options.
func Save(path string, m *model.Model) (warnings []string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), recheckTime)
	defer cancel()
	return Export(ctx, path, m, Options{})
}

// Export writes a model, atomically. The warnings say what other programs cannot do with the file.
// Where the file cannot be read back and verified, the model's claim is proved first.
func Export(ctx context.Context, path string, m *model.Model, options Options) (warnings []string, err error) {
	k, err := kindOf(path, false)
	if err != nil {
		return nil, err
	}
	data, warnings, err := k.run(job{options, ctx, path, m})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if k.extension != ".json" && slices.ContainsFunc(m.Slack, func(s model.Slack) bool { return s.Relative > 0 }) {
		warnings = append(warnings, "some factors of the imported network had to be rounded, so the new file differs from it by that rounding")
	}
	files := []File{{path, data}}
	if k.extension == ".onnx" {
		bounds, remarks := boundsFile(path+omlt.Suffix, m)
		files, warnings = append(files, bounds...), append(warnings, remarks...)
	}
	if err := WriteFiles(ctx, files...); err != nil {
		return nil, err
	}
	return warnings, nil
}

func (k kind) run(j job) (data []byte, warnings []string, err error) {
	if err := j.model.Consistent(); err != nil {
		return nil, nil, err
	}
	if err := model.ExtentOf(j.model.Network).Check(); err != nil {
		return nil, nil, err
	}
	if k.decode == nil && !j.Proved {
		if err := claim.Recheck(j.ctx, j.model); err != nil {
			return nil, nil, err
		}
	}
	j.model = j.model.Named()
	if data, warnings, err = k.encode(j); err == nil && k.decode != nil {
		err = checkFileSize(int64(len(data))) // or it could not be read back
	}
	return data, warnings, err
}

// boundsFile returns OMLT's file, if the model has a box. The network is whole without it, so its lack is at most a warning.
func boundsFile(path string, m *model.Model) (files []File, warnings []string) {
	box, err := claim.Box(m)
	if errors.Is(err, claim.ErrNoBox) {
		if _, err := os.Stat(path); err != nil {
			return nil, nil
		}
		return nil, []string{fmt.Sprintf("the network has no box, so %s is from another network; remove it before using OMLT", path)}
	}
	var data []byte
	if err == nil {
		data, err = omlt.Encode(box)
	}
	if err != nil {
		return nil, []string{fmt.Sprint("OMLT's bounds were not written: ", err)}
	}
	return []File{{path, data}}, nil
}
