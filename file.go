package epsnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/format/milp"
	"github.com/epsnet/epsnet/internal/formula"
)

// Load reads a model from a .json, .onnx or .nnet file. It proves nothing: see [Verify].
func Load(path string) (*Model, error) {
	m, err := format.Load(path)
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
}

// Export writes the model in the format that the extension names: .json, .onnx, .nnet, .lp, .mps, .safetensors, .c or .go.
// An earlier file is replaced whole or not at all. The warnings say what other programs cannot do with the file.
//
// No file states a claim that was not proved. Unless the model is just as [Compile] returned it, its certificate is
// proved first, and nothing is written if that fails.
func (m *Model) Export(ctx context.Context, path string, o ExportOptions) (warnings []string, err error) {
	inner, err := m.inner()
	if err != nil {
		return nil, err
	}
	objective, err := o.objective(path)
	if err := cmp.Or(err, usable(ctx), format.CheckPath(path), m.checkProblem()); err != nil {
		return nil, err
	}
	if m.proved == nil || m.Network != m.origin.Network || !reflect.DeepEqual(m.proved, contentsOf(m.Network)) || !reflect.DeepEqual(inner, m.origin.Named()) {
		if err := claim.Recheck(ctx, inner); err != nil {
			return nil, fmt.Errorf("%s was not written: %w (to write the network with no claim, set Certificate to nil)", path, classify(err))
		}
	}
	return format.Export(ctx, path, inner, format.Options{Objective: objective, Proved: true})
}

// checkProblem keeps a formula or box that the caller has set, and that no reader could use, out of a file.
func (m *Model) checkProblem() error {
	if m.Box == "" || m.Box == m.origin.Box && m.Formula == m.origin.Formula && m.Network == m.origin.Network {
		return nil
	}
	p, err := formula.ParseBox(m.Box)
	if m.Formula != "" {
		p, err = formula.Parse(m.Formula, m.Box)
	}
	switch {
	case err != nil:
		return err
	case len(p.Box) != m.Network.Inputs():
		return fmt.Errorf("the number of inputs is %d in the box and %d in the network: give a range for each", len(p.Box), m.Network.Inputs())
	case m.Formula != "" && len(p.Outputs) != m.Network.Outputs():
		return fmt.Errorf("the number of outputs is %d in the formula and %d in the network: give an expression for each", len(p.Outputs), m.Network.Outputs())
	}
	return nil
}

func (o ExportOptions) objective(path string) (*milp.Objective, error) {
	switch {
	case o.Negate && o.Maximize == "":
		return nil, errors.New("the option Negate writes a maximum as a minimum: set Maximize too, or leave it out")
	case o.Minimize == "" && o.Maximize == "":
		return nil, nil
	case o.Minimize != "" && o.Maximize != "":
		return nil, errors.New("both Minimize and Maximize are set: keep one")
	case !format.IsProgram(path):
		return nil, fmt.Errorf("%s cannot hold an objective: write an .lp or .mps file, or leave out Minimize and Maximize", path)
	}
	return &milp.Objective{Maximize: o.Maximize != "", Output: o.Minimize + o.Maximize, Negate: o.Negate}, nil
}
