// Package milp writes a piecewise-linear network as a mixed-integer linear program, in the LP or the MPS format.
package milp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/decimal"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/internal/proof/neurons"
	"github.com/epsnet/epsnet/internal/proof/replay"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Objective is the output that a solver should optimise.
type Objective struct {
	Maximize bool
	Output   string // its name; empty if the network has only one
}

// Find returns the objective's place among the outputs.
func (o Objective) Find(outputs []string) (int, error) {
	if i := slices.Index(outputs, o.Output); i >= 0 || o.Output == "" && len(outputs) == 1 {
		return max(i, 0), nil
	}
	flag, names := "--minimize", strings.Join(outputs[:min(len(outputs), 20)], ", ")
	if o.Maximize {
		flag = "--maximize"
	}
	if o.Output == "" {
		return 0, fmt.Errorf("the network has %d outputs (%s); name one, as in %s=%s", len(outputs), names, flag, outputs[0])
	}
	return 0, fmt.Errorf("%s: the network has no output %q; use one of %s", flag, o.Output, names)
}

// maxKnots limits the knots of all neurons together, each of which may cost a binary variable and two rows.
const maxKnots = 200_000

func admit(layers []network.Layer) error {
	knots := 0
	for _, layer := range layers {
		hinges := sigma.Func(layer.Activation).Hinges()
		if hinges == nil {
			return fmt.Errorf("a mixed-integer model holds only piecewise-linear activations, not %v; compile with --activation relu", layer.Activation)
		}
		knots += len(layer.Neurons) * len(hinges.Knots)
	}
	if knots > maxKnots {
		return fmt.Errorf("the neurons have %d knots in all, and the limit for a mixed-integer model is %d; use a smaller network", knots, maxKnots)
	}
	return nil
}

// solverTolerance is the violation of a constraint that solvers usually allow.
const solverTolerance = 1e-6

// New returns the program of a named model, whose claim has been rechecked. The objective may be nil.
func New(ctx context.Context, m *model.Model, objective *Objective) (p *Program, warnings []string, err error) {
	layers := m.Network.Layers()
	if err := admit(layers); err != nil {
		return nil, nil, err
	}
	chosen := 0
	if objective != nil {
		if chosen, err = objective.Find(m.Outputs); err != nil {
			return nil, nil, err
		}
	}
	box, err := claim.Box(m)
	if err != nil {
		return nil, nil, err
	}
	sums, err := neurons.Sums(ctx, m.Network, box, witnessedSums(ctx, m))
	if err != nil {
		return nil, nil, err
	}

	p = &Program{}
	names := variableNames(slices.Concat(m.Inputs, m.Outputs))
	inputs, outputs := names[:len(box)], names[len(box):]
	firstOutput := p.addNetwork(layers, box, sums, inputs, outputs)
	if objective != nil {
		p.maximize, p.objective = objective.Maximize, term{firstOutput + chosen, 1}
	}
	p.comments = slices.Concat(
		[]string{fmt.Sprintf("A network written by epsnet. Hidden neurons: %d. Binary variables: %d.", m.Network.Size().Neurons, p.binaries())},
		claim.Problem(m), legend("Input", inputs, m.Inputs), legend("Output", outputs, m.Outputs), band(m, outputs, objective, chosen),
		[]string{"Names with a dot are the network's own: a letter, then the layer and the neuron."})

	tooLarge, tooSmall := p.scaling()
	if tooLarge {
		return nil, nil, errors.New("a weight or a neuron's range is too large for solvers, which stop at 1e15; use units in which the inputs and outputs are nearer 1")
	}
	if tooSmall || m.Certificate != nil && slices.ContainsFunc(m.Certificate.Outputs, func(c model.Claim) bool { return c.Eps < 10*solverTolerance }) {
		warnings = append(warnings, "the model is finer than a solver's usual tolerance of 1e-6; tighten that, or change the units of the inputs and outputs")
	}
	return p, warnings, nil
}

// witnessedSums returns the ranges that the witness proves, or nil. Only a rechecked claim says that the
// formula is defined on the box, which a replay needs.
func witnessedSums(ctx context.Context, m *model.Model) [][]interval.Interval {
	if m.Certificate == nil || m.Witness == nil {
		return nil
	}
	problem, err := formula.Parse(m.Formula, m.Box)
	if err != nil {
		return nil
	}
	bounds, err := replay.Check(ctx, problem, m.Network, m.Witness)
	if err != nil {
		return nil
	}
	return bounds.Sums
}

func legend(role string, variables, names []string) []string {
	var lines []string
	for i, name := range names {
		if variables[i] == name {
			lines = append(lines, role+": "+name)
		} else {
			lines = append(lines, claim.Quoted(role+": "+variables[i]+" stands for", name)...)
		}
	}
	return lines
}

func band(m *model.Model, outputs []string, objective *Objective, chosen int) []string {
	if !claim.Bounded(m) {
		return []string{claim.None}
	}
	around := func(centre string, o int) string {
		bound := decimal.Up(m.Certificate.Outputs[o].Bound, 4)
		lo, hi := centre+" - "+bound, centre+" + "+bound
		switch m.Certificate.Side {
		case proof.Over:
			hi = centre
		case proof.Under:
			lo = centre
		}
		return "[" + lo + ", " + hi + "]"
	}
	lines := []string{"Error band, proved at every point of the box:"}
	for o, name := range outputs {
		lines = append(lines, "  the formula lies in "+around(name, o))
	}
	if objective != nil {
		extreme := "minimum"
		if objective.Maximize {
			extreme = "maximum"
		}
		lines = append(lines, fmt.Sprintf("So the formula's global %s lies in %s,", extreme, around("optimum", chosen)),
			"taken over the inputs' bounds below: those are the box's ends, rounded inwards.")
	}
	return append(lines, "The solver's tolerances and its optimality gap add to the band.")
}
