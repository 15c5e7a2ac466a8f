// Package milp writes a piecewise-linear network as a mixed-integer linear program, in the LP or the MPS format.
package milp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check/piecewise"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// Objective is the output that a solver should optimise.
type Objective struct {
	Maximize bool
	Output   string // its name; empty if the network has only one
	Negate   bool   // with Maximize: write the minimum of the output's negative, which needs no OBJSENSE in MPS
}

// Find returns the objective's place among the outputs.
func (o Objective) Find(outputs []string) (int, error) {
	if i := slices.Index(outputs, o.Output); i >= 0 || o.Output == "" && len(outputs) == 1 {
		return max(i, 0), nil
	}
	flag, names := "ExportOptions.Minimize", strings.Join(outputs[:min(len(outputs), 20)], ", ")
	if o.Maximize {
		flag = "ExportOptions.Maximize"
	}
	if o.Output == "" {
		return 0, fmt.Errorf("the network has %d outputs (%s); name one, as in %s=%s", len(outputs), names, flag, outputs[0])
	}
	return 0, fmt.Errorf("%s: the network has no output %q; use one of %s", flag, o.Output, names)
}

// maxKnots limits the knots of all neurons together, each of which may cost a binary variable and two rows.
const maxKnots = 200_000

// Admit reports layers that a mixed-integer model cannot hold.
func Admit(layers []network.Layer) error {
	knots := 0
	for _, layer := range layers {
		hinges := sigma.Func(layer.Activation).Hinges()
		if hinges == nil {
			return fmt.Errorf("a mixed-integer model or a table of knots holds only piecewise-linear activations, not %v; "+
				"compile with Options.Activation relu", layer.Activation)
		}
		knots += len(layer.Neurons) * len(hinges.Knots)
	}
	if knots > maxKnots {
		return fmt.Errorf("the neurons have %d knots in all, and the limit for a mixed-integer model is %d; "+
			"use a smaller network", knots, maxKnots)
	}
	return nil
}

// overflows is a size of range past which building the program could overflow.
const overflows = 1e150

// Ranges holds proved ranges: of the inputs, and of each neuron's sum.
type Ranges struct {
	Box  []interval.Interval
	Sums [][]interval.Interval
	// Direct, if set, is a proved program for the same formula, which may be written in the network's place.
	Direct *mip.Program
	// Cuts, if set, returns proved cuts of the formula. It is called only if they are wanted.
	Cuts func() []mip.Cut
}

// Options says how to write a program.
type Options struct {
	Objective *Objective // may be nil
	Band      bool       // let each output be wherever the proof allows the formula to be
	Prefix    string     // for every name but the inputs'
	SOS2      bool       // use special ordered sets in place of a curve's binaries
	Whole     []bool     // which inputs take only whole values; it may be nil
	Summary   *Summary   // if set, it receives a description of the program
}

// Summary is epsnet.ProgramSummary.
type Summary struct {
	Binaries, Columns, Rows, Sets int
	DirectBounds, BandBounds      []float64
}

func (s subject) summary(p *Program) Summary {
	summary := Summary{Binaries: p.binaries(), Columns: len(p.variables), Rows: len(p.rows), Sets: len(p.sets)}
	for o := range s.Outputs {
		if s.direct != nil {
			summary.DirectBounds = append(summary.DirectBounds, s.Certificate.Outputs[o].Bound)
		}
		if s.banded {
			summary.BandBounds = append(summary.BandBounds, s.bandReach(o))
		}
	}
	return summary
}

// New returns the program of a named model, whose layers are admitted and whose claim is proved.
func New(ctx context.Context, m *model.Model, ranges Ranges, options Options) (p *Program, warnings []string, err error) {
	if err := CheckPrefix(options.Prefix); err != nil {
		return nil, nil, err
	}
	if options.Band && !claim.Bounded(m) {
		return nil, nil, errors.New("the network has no proved bound, so it has no band; " +
			"verify it against its formula and save the result, or leave out ExportOptions.Band")
	}
	objective, chosen := options.Objective, -1
	if objective != nil {
		if chosen, err = objective.Find(m.Outputs); err != nil {
			return nil, nil, err
		}
	}
	box, sums := ranges.Box, ranges.Sums
	s := subject{Model: m, box: box, sums: sums, banded: options.Band, outputs: slices.Clone(sums[len(sums)-1])}
	vast := func(span interval.Interval) bool { return !(span.Mag() < overflows) }
	if slices.ContainsFunc(box, vast) || slices.ContainsFunc(slices.Concat(sums...), vast) {
		return nil, nil, s.tooLarge()
	}
	if s.graph, err = piecewise.Of(ctx, piecewise.Subject{Network: m.Network, Box: box, Sums: sums, Witness: m.Witness}); err != nil {
		return nil, nil, err
	} else if !s.graph.IsFinite() {
		return nil, nil, s.tooLarge()
	}
	for o, f := range s.graph.Outputs {
		s.outputs[o] = s.outputs[o].Widen(f.Drift).Intersect(s.graph.Range(f))
	}

	p = &Program{options: options, widthFloor: widthFloor(box)}
	if s.needsOverhang(ctx) {
		p.overhang = overhang
	}
	inputs, outputs := options.names(m.Inputs, m.Outputs)
	received, given, variables := p.addNetwork(s, inputs, outputs)
	if p.prefersDirect(ranges.Direct) {
		s, p = s.directly(ranges.Direct), &Program{options: options, widthFloor: p.widthFloor}
		received, variables = p.addDirect(s, inputs, outputs)
	} else if ranges.Cuts != nil && isDeep(s.graph) {
		p.addCuts(s, ranges.Cuts(), received, given)
	}
	onConditions, warnings, err := p.addConditions(m, received)
	if err != nil {
		return nil, nil, err
	}
	if objective != nil {
		p.maximize, p.objective = objective.Maximize, term{variables[chosen], 1}
		if objective.Negate {
			p.maximize, p.objective.weight = false, -1
		}
	}
	title, naming := s.describe(p)
	p.comments = slices.Concat(
		[]string{title},
		claim.Problem(m), onConditions, p.onIntegers(),
		legend("Input", inputs, m.Inputs), legend("Output", outputs, m.Outputs), s.promise(outputs, objective, chosen),
		[]string{
			naming,
			"Where there is an x.1 or y.1, it is input or output 1 in other units, and its bounds hold that to its range.",
		})
	p.applyPrefix()
	if options.Summary != nil {
		*options.Summary = s.summary(p)
	}
	if p.hasHugeNumber() {
		return nil, nil, s.tooLarge()
	}
	warnings = append(warnings, s.warnings(ctx, p, chosen)...)
	return p, warnings, ctx.Err()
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

// promise says what the program's solutions tell of the formula.
func (s subject) promise(outputs []string, objective *Objective, chosen int) []string {
	var lines []string
	m := s.Model
	optimum := "optimum"
	if objective != nil && objective.Negate {
		name := outputs[chosen]
		lines = []string{"The objective is the minimum of -" + name + ",", "so the maximum of " + name + " is -optimum."}
		optimum = "-optimum"
	}
	if !claim.Bounded(m) {
		return append(lines, claim.None, "The rounding of the knots moves an output by at most "+decimal.Up(s.drift(), 2)+".")
	}
	if s.banded {
		return append(lines, s.relaxation(outputs, objective, optimum)...)
	}
	around := func(centre string, o int) string {
		bound := decimal.Up(m.Certificate.Outputs[o].Bound, 4)
		lo, hi := centre+" - "+bound, centre+" + "+bound
		switch m.Certificate.Side {
		case spec.Over:
			hi = centre
		case spec.Under:
			lo = centre
		}
		return "[" + lo + ", " + hi + "]"
	}
	lines = append(lines, "Error band, proved at every point of the "+claim.Domain(m)+":")
	for o, name := range outputs {
		lines = append(lines, "  the formula lies in "+around(name, o))
		if tolerance := m.Certificate.Outputs[o].Eps; tolerance.IsRelative() {
			lines = append(lines, fmt.Sprintf("  and %s is within %v of the formula's value f", name, tolerance))
		}
	}
	lines = append(lines, claim.Constraints(m, func(o int) string { return outputs[o] })...)
	if objective != nil {
		extreme := "minimum"
		if objective.Maximize {
			extreme = "maximum"
		}
		over := "taken over the box, with its ends rounded inwards."
		if len(m.Where) > 0 {
			over = "taken over the domain, with the box's ends rounded inwards, if the solution meets every condition."
		}
		lines = append(lines, fmt.Sprintf("So the formula's global %s lies in %s,", extreme, around(optimum, chosen)), over)
	}
	return append(lines, fmt.Sprintf("The rounding of the knots (at most %s), the solver's tolerances and its optimality gap add to the band.",
		decimal.Up(s.drift(), 2)))
}

// drift bounds how far the rounding of the knots moves any output.
func (s subject) drift() (most float64) {
	for _, f := range s.graph.Outputs {
		most = max(most, f.Drift)
	}
	return most
}

// onIntegers returns the lines that keep every claim of the file to whole values of the integer inputs.
func (p *Program) onIntegers() []string {
	var lines []string
	for _, v := range p.variables {
		if v.integer {
			lines = append(lines, "Integer: "+v.name)
		}
	}
	if lines == nil {
		return nil
	}
	return append(lines, "All that follows is said only of the points where each such input is a whole number.")
}

// relaxation is the promise of a program with bands.
func (s subject) relaxation(outputs []string, objective *Objective, optimum string) []string {
	lines := []string{"This is a relaxation: at every point where the claim is proved, each output can take the formula's value."}
	for o, name := range outputs {
		lines = append(lines, fmt.Sprintf("  %s is within %s of the formula", name, decimal.Up(s.bandReach(o), 4)))
	}
	switch {
	case objective == nil:
	case objective.Maximize:
		lines = append(lines, "So the formula's global maximum is at most "+optimum+".")
	default:
		lines = append(lines, "So the formula's global minimum is at least "+optimum+".")
	}
	return append(lines, "The solver's tolerances apply, and the bound to quote is its dual bound.")
}
