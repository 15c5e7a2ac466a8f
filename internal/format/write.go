package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/format/milp"
	"github.com/epsnet/epsnet/internal/format/omlt"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
)

// Options holds what a mixed-integer model needs beside the model.
type Options struct {
	Program milp.Options
	Ranges  milp.Ranges
}

// job is a named model on its way to a file.
type job struct {
	Options
	ctx     context.Context
	path    string
	model   *model.Model
	checked *formula.Problem // see verify.Certified.Problem
}

func (j job) stem() string { return stemOf(j.path) }

func stemOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Encode returns the files of a model: the one at the path first, and then any that go beside it.
// The warnings say what other programs cannot do with them.
func Encode(ctx context.Context, path string, c verify.Certified, options Options) (files []File, warnings []string, err error) {
	return job{options, ctx, path, c.Model(), c.Problem()}.files()
}

func (j job) files() ([]File, []string, error) {
	k, err := kindOf(j.path, false)
	if err != nil {
		return nil, nil, err
	}
	data, warnings, err := k.checkAndEncode(j)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", j.path, err)
	}
	if !k.whole {
		warnings = append(warnings, tableWarnings(j.model.Fitted)...)
	}
	if !k.whole && j.model.HasRoundedFactors() {
		warnings = append(warnings, "some factors of the imported network had to be rounded, "+
			"so the new file differs from it by that rounding")
	}
	files := []File{{j.path, data}}
	if k.withHeader {
		header, remarks, err := j.headerFile()
		return append(files, header...), append(warnings, remarks...), err
	}
	if !k.withBounds {
		return files, warnings, nil
	}
	bounds, remarks := boundsFile(j.path+omlt.Suffix, j.model)
	return append(files, bounds...), append(warnings, remarks...), nil
}

func (k kind) checkAndEncode(j job) (data []byte, warnings []string, err error) {
	if err := j.model.Consistent(); err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(model.ExtentOf(j.model.Network).Check(), CheckPrecision(j.path, j.model.Network.Precision())); err != nil {
		return nil, nil, err
	}
	if !k.skips && j.model.Network.HasSkips() {
		return nil, nil, errors.New("the format holds skip connections only if all the layers that they skip are ReLU; save to .onnx or .json")
	}
	j.model = j.model.Named()
	data, warnings, err = k.encode(j)
	if err == nil && k.decode != nil {
		err = checkFileSize(int64(len(data))) // or it could not be read back
	}
	return data, warnings, err
}

// CheckPath reports what would stop a model from being written to the path, so that long work is not lost.
func CheckPath(path string) error {
	k, err := kindOf(path, false)
	if err == nil {
		err = CheckWritable(path)
	}
	if err == nil && k.withBounds {
		err = CheckWritable(path + omlt.Suffix)
	}
	if err == nil && k.withHeader && headerObstacle(path) == "" {
		err = CheckWritable(headerPath(path))
	}
	return err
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
	if len(m.Where) > 0 {
		warnings = []string{fmt.Sprintf("OMLT's bounds give only the box; in a solver's model, add the conditions (%.200s) yourself",
			formula.WhereText(m.Where))}
	}
	return []File{{path, data}}, warnings
}
