// Package export writes a certified model to a file. It has the checker prove what the format needs beyond the
// model's claim, such as the neurons' ranges, so that package format need only turn values into bytes.
package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build/formulate"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/format/milp"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/network"
)

// Save writes a model atomically. The warnings say what other programs cannot do with the file.
func Save(ctx context.Context, path string, c verify.Certified, program milp.Options) (warnings []string, err error) {
	files, warnings, err := Files(ctx, path, c, program)
	if err == nil {
		err = format.WriteFiles(ctx, files...)
	}
	if err != nil {
		return nil, err
	}
	return warnings, nil
}

// Files returns what Save would write: the file at the path, and then any that go beside it.
func Files(ctx context.Context, path string, c verify.Certified, program milp.Options) ([]format.File, []string, error) {
	options := format.Options{Program: program}
	var remarks, unfolding []string
	if !format.IsWhole(path) {
		c, unfolding = asChain(ctx, c)
	}
	err := cmp.Or(model.ExtentOf(c.Model().Network).Check(), format.CheckPrecision(path, c.Model().Network.Precision()))
	switch use := format.UseOf(path); {
	case err != nil:
	case use == format.Program || use == format.Knots:
		options.Ranges, err = provedRanges(ctx, c)
	case use == format.BigM:
		c, remarks, err = forBigM(ctx, c)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	files, warnings, err := format.Encode(ctx, path, c, options)
	return files, slices.Concat(warnings, unfolding, remarks), err
}

// asChain returns the model without skip connections, which few other programs read, if that can be done and keeps its claim.
func asChain(ctx context.Context, c verify.Certified) (verify.Certified, []string) {
	plain := *c.Model()
	var err error
	if plain.Network, err = plain.Network.WithoutSkips(); err != nil || !c.Model().Network.HasSkips() {
		return c, nil
	}
	if rechecked, _, err := verify.Recheck(ctx, &plain); err == nil {
		return rechecked, []string{fmt.Sprintf("each neuron that skips a ReLU became a pair of ReLUs, so the file has %d hidden neurons",
			plain.Network.Size().Neurons)}
	}
	return c, nil
}

func provedRanges(ctx context.Context, c verify.Certified) (r milp.Ranges, err error) {
	m := c.Model()
	if err := milp.Admit(m.Network.Layers()); err != nil {
		return r, err
	}
	if r.Box, err = claim.Box(m); err != nil {
		return r, err
	}
	r.Direct = c.Program()
	if claim.Bounded(m) {
		r.Cuts = func() []mip.Cut { return c.Cuts(ctx, formulate.Cuts) }
	}
	r.Sums, err = c.Sums(ctx, r.Box)
	return r, err
}

// CheckActivation reports whether the path's format can hold an activation, by writing one such neuron in memory.
func CheckActivation(ctx context.Context, path string, a activation.Activation, precision network.Precision) error {
	if arith.Of(precision).IsInteger() {
		return format.CheckPrecision(path, precision)
	}
	neuron := []network.Neuron{{Weights: []network.Weight{{Value: 1}}}}
	n, err := network.New(1, precision, []network.Layer{{Neurons: neuron, Activation: a}, {Neurons: neuron}})
	if err == nil {
		_, _, err = Files(ctx, path, verify.Unclaimed(&model.Model{Network: n, Box: "x=-1:1"}), milp.Options{})
	}
	return err
}
