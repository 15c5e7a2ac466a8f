// Package combine runs the network calculus and Lemma A1's conversion on models. It keeps the inputs' names and their box where
// those still apply. Merging two affine maps rounds their product, so no certificate is kept.
package combine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/construct"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Result is a model with no claim, and remarks on how it was made.
type Result struct {
	Model *model.Model
	Notes []string
}

func newResult(n *network.Network, method string, inputsOf *model.Model) Result {
	return Result{Model: &model.Model{Network: n, Method: method, Inputs: inputsOf.Inputs, Box: inputsOf.Box, Where: inputsOf.Where}}
}

// Concatenate returns x ↦ outer(inner(x)). If sparse, a layer of ReLUs stands between the two, and no weight changes.
func Concatenate(outer, inner *model.Model, sparse bool) (Result, error) {
	concatenate := network.Concatenate
	if sparse {
		concatenate = network.SparseConcatenate
	}
	n, err := concatenate(outer.Network, inner.Network)
	return newResult(n, "concatenate", inner), err
}

// Parallel sets a and b side by side, on inputs of their own or on shared ones.
func Parallel(ctx context.Context, a, b *model.Model, shared bool) (Result, error) {
	if shared {
		return sideBySide(ctx, a, b, "parallel", network.ParallelShared)
	}
	r, err := sideBySide(ctx, a, b, "parallel", network.Parallel)
	if err != nil {
		return r, err
	}
	m, names := r.Model, slices.Concat(a.Named().Inputs, b.Named().Inputs)
	m.Inputs, m.Box, m.Where = nil, "", nil
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		r.Notes = append(r.Notes, "the two have an input of one name, so the inputs are numbered and there is no box")
		return r, nil
	}
	m.Inputs = names
	if _, err := formula.ParseBox(a.Box + "," + b.Box); err == nil && a.Box != "" && b.Box != "" {
		m.Box, m.Where = a.Box+","+b.Box, slices.Concat(a.Where, b.Where)
	}
	return r, nil
}

// Sum returns x ↦ a(x) + b(x).
func Sum(ctx context.Context, a, b *model.Model) (Result, error) {
	return sideBySide(ctx, a, b, "sum", network.Sum)
}

// sideBySide brings two networks to one depth, and joins them. The result has the first box that either has.
func sideBySide(ctx context.Context, a, b *model.Model, method string, join func(...*network.Network) (*network.Network, error)) (Result, error) {
	first, firstErr := a.Network.WithoutSkips()
	second, secondErr := b.Network.WithoutSkips()
	err := cmp.Or(firstErr, secondErr)
	if err != nil {
		return Result{}, err
	}
	var notes []string
	if first.Size().Depth < second.Size().Depth {
		first, notes, err = pad(ctx, first, a, second)
	} else if second.Size().Depth < first.Size().Depth {
		second, notes, err = pad(ctx, second, b, first)
	}
	if err != nil {
		return Result{}, err
	}
	n, err := join(first, second)
	if a.Box == "" {
		a = b
	}
	r := newResult(n, method, a)
	r.Notes = notes
	return r, err
}

// pad adds identity layers to n, which is m's function, until it is as deep as another network.
func pad(ctx context.Context, n *network.Network, m *model.Model, deeper *network.Network) (*network.Network, []string, error) {
	own, depth := n.Size().Depth, deeper.Size().Depth
	a, radius := deeper.Layers()[own].Activation, 0.0
	note := fmt.Sprintf("the shallower network was padded from depth %d to %d, with identities of %v", own, depth, a)
	if f := sigma.Func(a); !f.IsReLU() && !f.IsIdentity() {
		sums, err := provedSums(ctx, m)
		if err != nil {
			return nil, nil, fmt.Errorf("padding with %v needs a bound on the shallower network's outputs: %w", a, err)
		}
		radius = max(largest(sums[len(sums)-1]), 1)
		note += fmt.Sprintf(", which are close but not exact, and serve outputs up to %s", decimal.Up(radius, 3))
	}
	padded, err := n.Pad(depth, a, radius)
	return padded, []string{note}, err
}

// Convert is Lemma A1: it returns the function of a ReLU network with another piecewise-linear activation.
// Unless that is ReLU or leaky ReLU, the function is the same only on the model's box.
func Convert(ctx context.Context, m *model.Model, a activation.Activation) (Result, error) {
	var radius float64
	var notes []string
	if f := sigma.Func(a); f.Hinges() != nil && !f.Rescalable() {
		sums, err := provedSums(ctx, m)
		if err != nil {
			return Result{}, fmt.Errorf("converting to %v needs a bound on the ReLUs' arguments: %w", a, err)
		}
		radius = max(largest(slices.Concat(sums[:len(sums)-1]...)), 1)
		notes = append(notes, fmt.Sprintf("the function is kept where no ReLU's argument exceeds %s in size, which is proved on the box",
			decimal.Up(radius, 3)))
	}
	n, err := construct.FromReLU(m.Network, a, radius)
	r := newResult(n, "convert", m)
	r.Model.Outputs, r.Model.Formula, r.Model.Fitted, r.Notes = m.Outputs, m.Formula, m.Fitted, notes
	return r, err
}

// provedSums encloses each neuron's sum on the model's box. A claim that holds lends its witness, which makes them tighter.
func provedSums(ctx context.Context, m *model.Model) ([][]interval.Interval, error) {
	if m.Box == "" {
		return nil, errors.New("it has no box; give it one with epsnet export --box")
	}
	problem, err := formula.ParseBox(m.Box)
	if err != nil {
		return nil, err
	}
	if len(problem.Box) != m.Network.Inputs() {
		return nil, fmt.Errorf("its box has %d ranges for %d inputs; make the file again", len(problem.Box), m.Network.Inputs())
	}
	c := verify.Unclaimed(m)
	if m.Witness != nil {
		if certified, _, err := verify.Recheck(ctx, m); err == nil {
			c = certified
		}
	}
	box, _ := enclose.Box(problem)
	return c.Sums(ctx, box)
}

func largest(ranges []interval.Interval) (size float64) {
	for _, r := range ranges {
		size = max(size, r.Mag())
	}
	return size
}
