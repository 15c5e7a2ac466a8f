// Package activation names the functions that a network applies between its affine maps.
package activation

import "github.com/epsnet/epsnet/internal/sigma"

// Activation is an activation function with its parameters. The zero value is the identity.
type Activation sigma.Func

// ReLU returns max(z, 0).
func ReLU() Activation { return Activation(sigma.ReLU()) }

// Parse reads a name such as "tanh", with any parameter after a colon: "leaky-relu:0.1".
func Parse(text string) (Activation, error) {
	f, err := sigma.Parse(text)
	return Activation(f), err
}

// String returns the text that Parse reads back exactly.
func (a Activation) String() string { return sigma.Func(a).String() }

// Value returns σ(z).
func (a Activation) Value(z float64) float64 { return sigma.Func(a).Value(z) }
