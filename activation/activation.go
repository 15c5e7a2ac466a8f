// Package activation names the functions that a network applies between its affine maps.
// docs/activations.md defines each one.
package activation

import "github.com/epsnet/epsnet/internal/sigma"

// Activation is an activation function with its parameters. Two that have the same String are equal under ==.
//
// The zero value is the identity, as in a network's output layer. In a struct of options it asks for the default.
type Activation sigma.Func

// ReLU returns max(z, 0).
func ReLU() Activation { return Activation(sigma.ReLU()) }

// Parse reads a name such as "tanh", with any parameter after a colon: "leaky-relu:0.1". It also reads a
// piecewise-linear function through points x:y, such as "pwl:-1:0,0:0,6:6,7:6", whose end pieces go on for ever.
// Parameters and points are rounded to float32, so that a file in either precision holds the same function.
func Parse(text string) (Activation, error) {
	f, err := sigma.Parse(text)
	return Activation(f), err
}

// Names lists the names that [Parse] knows, except pwl and identity.
func Names() []string { return sigma.Names() }

// String returns the text that [Parse] reads back exactly.
func (a Activation) String() string { return sigma.Func(a).String() }

// Value returns σ(z).
func (a Activation) Value(z float64) float64 { return sigma.Func(a).Value(z) }

// Lipschitz returns an upper bound on |σ′| over all reals. It is +Inf for RePU.
func (a Activation) Lipschitz() float64 { return sigma.Func(a).Lipschitz() }
