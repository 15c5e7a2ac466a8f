package epsnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/export"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/format/milp"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
)

// Load reads a model from a .json, .onnx or .nnet file. It proves nothing: see [Verify].
func Load(path string) (*Model, error) { return publishRead(format.Load(path)) }

// Read is [Load] for a stream. The extension of the name picks the format, as in "net.onnx". It opens no file.
func Read(r io.Reader, name string) (*Model, error) {
	if r == nil {
		return nil, errors.New("the reader is nil: pass one, or use Load")
	}
	return publishRead(format.Read(r, name))
}

func publishRead(m *model.Model, err error) (*Model, error) {
	if err != nil {
		return nil, err
	}
	return publish(m), nil
}

// Save is [Model.Export] with no options and a deadline of a minute. It drops the warnings.
func (m *Model) Save(path string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, err := m.Export(ctx, path, ExportOptions{})
	return err
}

// ExportOptions says how to write a model.
type ExportOptions struct {
	// Minimize or Maximize names the output that is the objective of an .lp or .mps file.
	Minimize, Maximize string
	// Negate, with Maximize, writes the minimum of the output's negative, so a solver reports minus the maximum.
	// CBC and GLPK need that in an .mps file.
	Negate bool
	// Band writes a relaxation to an .lp or .mps file: each output may be anywhere that the proof allows the formula to be,
	// so no true point is cut off.
	Band bool
	// Prefix goes before every name of such a file but the inputs', so that several terms can go into one model.
	Prefix string
	// SOS2 writes its curves as special ordered sets, for solvers that have them.
	SOS2 bool
	// Summary, if set, receives a description of the mixed-integer model.
	Summary *ProgramSummary
}

// ProgramSummary describes a mixed-integer model as it was written.
type ProgramSummary struct {
	// The columns include the binaries, and the sets are those of [ExportOptions.SOS2].
	Binaries, Columns, Rows, Sets int
	// DirectBounds is nil if the model is the network's. Otherwise the model stands for the formula directly, and these bounds,
	// one for each output, replace those of the network's certificate.
	DirectBounds []float64
	// BandBounds is set with [ExportOptions.Band]. It bounds how far each output can then be from the formula.
	BandBounds []float64
}

// Export writes the model in the format that the extension names: .json, .onnx, .nnet, .lp, .mps, .csv, .safetensors, .c, .go or .v.
// An earlier file is replaced whole or not at all. The warnings say what other programs cannot do with the file.
//
// No file states a claim that was not proved. Unless the model is just as [Compile] or [Verify] returned it,
// its certificate is proved first, and nothing is written if that fails.
func (m *Model) Export(ctx context.Context, path string, o ExportOptions) (warnings []string, err error) {
	if err := format.CheckPath(path); err != nil {
		return nil, err
	}
	files, warnings, err := m.files(ctx, path, o)
	if err == nil {
		err = format.WriteFiles(ctx, files...)
	}
	if err != nil {
		return nil, err
	}
	return warnings, nil
}

// Write is [Model.Export] for a stream. The name is the one that the file would have, as in "net.onnx" or "drag.c".
// It leaves out the file of bounds for OMLT, and the header of a C file.
func (m *Model) Write(ctx context.Context, w io.Writer, name string, o ExportOptions) (warnings []string, err error) {
	if w == nil {
		return nil, errors.New("the writer is nil: pass one, or use Export")
	}
	files, warnings, err := m.files(ctx, name, o)
	if err == nil {
		_, err = w.Write(files[0].Data)
	}
	return warnings, err
}

func (m *Model) files(ctx context.Context, path string, o ExportOptions) (files []format.File, warnings []string, err error) {
	inner, err := m.inner()
	if err != nil {
		return nil, nil, err
	}
	program, err := o.program(path)
	if err := cmp.Or(err, usable(ctx), m.checkProblem()); err != nil {
		return nil, nil, err
	}
	certified := m.certified
	if m.proved == nil || !reflect.DeepEqual(m.proved, contentsOf(m.Network)) || !reflect.DeepEqual(inner, &m.origin) {
		certified, warnings, err = verify.Recheck(ctx, inner)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s was not written: %w (to write the network with no claim, set Certificate to nil)",
			path, classify(err))
	}
	for _, name := range inner.Inputs {
		program.Whole = append(program.Whole, slices.Contains(m.integer, name))
	}
	files, remarks, err := export.Files(ctx, path, certified, program)
	return files, append(warnings, remarks...), err
}

// checkProblem keeps a formula or box that the caller has set, and that no reader could use, out of a file.
func (m *Model) checkProblem() error {
	if m.Box == "" || m.Box == m.origin.Box && m.Formula == m.origin.Formula && m.Network == m.origin.Network &&
		slices.Equal(m.Where, m.origin.Where) {
		return nil
	}
	p, err := formula.Parse(cmp.Or(m.Formula, "0"), m.Box, m.Where...)
	switch {
	case err != nil:
		return classify(err)
	case len(p.Box) != m.Network.Inputs():
		return fmt.Errorf("the number of inputs is %d in the box and %d in the network: give a range for each",
			len(p.Box), m.Network.Inputs())
	case m.Formula != "" && len(p.Outputs) != m.Network.Outputs():
		return fmt.Errorf("the number of outputs is %d in the formula and %d in the network: give an expression for each",
			len(p.Outputs), m.Network.Outputs())
	}
	return nil
}

func (o ExportOptions) program(path string) (milp.Options, error) {
	if (o.Band || o.SOS2 || o.Prefix != "") && format.UseOf(path) != format.Program {
		return milp.Options{}, fmt.Errorf("%s is no mixed-integer model: write an .lp or .mps file, or leave out Band, Prefix and SOS2", path)
	}
	objective, err := o.objective(path)
	return milp.Options{Objective: objective, Band: o.Band, Prefix: o.Prefix, SOS2: o.SOS2, Summary: (*milp.Summary)(o.Summary)}, err
}

func (o ExportOptions) objective(path string) (*milp.Objective, error) {
	switch {
	case o.Negate && o.Maximize == "":
		return nil, errors.New("the option Negate writes a maximum as a minimum: set Maximize too, or leave it out")
	case o.Minimize == "" && o.Maximize == "":
		return nil, nil
	case o.Minimize != "" && o.Maximize != "":
		return nil, errors.New("both Minimize and Maximize are set: keep one")
	case format.UseOf(path) != format.Program:
		return nil, fmt.Errorf("%s cannot hold an objective: write an .lp or .mps file, or leave out Minimize and Maximize", path)
	}
	return &milp.Objective{Maximize: o.Maximize != "", Output: o.Minimize + o.Maximize, Negate: o.Negate}, nil
}
