package driver

import (
	"errors"
	"fmt"
	"io"

	"github.com/epsnet/epsnet/internal/build/cost"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// Request is all that a builder is told. The spec's formula must be defined on its box.
// If the spec has no tolerance, the least error within the limit on neurons is sought.
type Request struct {
	Spec       *spec.Spec
	Activation sigma.Func
	Precision  network.Precision
	Limits
	Cost     cost.Cost
	Seed     uint64
	Progress func(stage string) // may be nil
	Trace    io.Writer          // if set, it is given the result of each pass of the structural builder
}

// Arithmetic returns the number format of the network.
func (r Request) Arithmetic() arith.Arithmetic { return arith.Of(r.Precision) }

// Report tells the user what the search is doing.
func (r Request) Report(format string, args ...any) {
	if r.Progress != nil {
		r.Progress(fmt.Sprintf(format, args...))
	}
}

// Limits bound a network's size. Each is off when it is 0.
type Limits struct {
	MaxDepth  int     // hidden layers
	MaxWeight float64 // the size of each weight and bias
	Neurons   int     // hidden neurons
}

// Check reports a limit that makes no sense.
func (l Limits) Check() error {
	if l.MaxDepth < 0 || l.Neurons < 0 || !(l.MaxWeight >= 0) {
		return errors.New("a limit on depth, neurons or weight is negative: give a positive one, or leave it out")
	}
	return nil
}

// AllowWeights reports whether a network's weights are within the limit.
func (l Limits) AllowWeights(net *network.Network) bool {
	return l.MaxWeight == 0 || net.Size().Magnitude <= l.MaxWeight
}

// breach says which limit a network is over, or returns "".
func (l Limits) breach(net *network.Network) string {
	switch size := net.Size(); {
	case l.MaxDepth > 0 && size.Depth > l.MaxDepth && l.MaxWeight > 0:
		return fmt.Sprintf("keeping the weights within %g takes %d layers, not %d; raise Options.MaxWeight or Options.MaxDepth",
			l.MaxWeight, size.Depth, l.MaxDepth)
	case l.MaxDepth > 0 && size.Depth > l.MaxDepth:
		return fmt.Sprintf("the network found has depth %d, above %d; raise Options.MaxDepth", size.Depth, l.MaxDepth)
	case l.Neurons > 0 && size.Neurons > l.Neurons:
		return fmt.Sprintf("the smallest network found has %d neurons, not %d; raise Options.Neurons or Options.Eps",
			size.Neurons, l.Neurons)
	case !l.AllowWeights(net):
		return fmt.Sprintf("the network found has a weight of %.3g, above %g; "+
			"raise Options.MaxWeight or Options.Eps, or rescale the formula",
			size.Magnitude, l.MaxWeight)
	}
	return ""
}
