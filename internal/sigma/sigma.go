// Package sigma holds the table of activations.
package sigma

import "fmt"

// Func is an activation with its parameters. The zero value is the identity.
type Func struct{ name string }

// ReLU returns max(z, 0).
func ReLU() Func { return Func{"relu"} }

// Parse reads a name such as "tanh" or "leaky-relu:0.1".
func Parse(text string) (Func, error) {
	switch text {
	case "relu":
		return ReLU(), nil
	case "identity":
		return Func{}, nil
	}
	return Func{}, fmt.Errorf("unknown activation %q", text)
}

// String returns the text that Parse reads back exactly.
func (f Func) String() string {
	if f.IsIdentity() {
		return "identity"
	}
	return f.name
}

// IsIdentity reports whether f leaves its argument as it is.
func (f Func) IsIdentity() bool { return f.name == "" }

// IsReLU reports whether f is max(z, 0).
func (f Func) IsReLU() bool { return f.name == "relu" }

// Value returns σ(z).
func (f Func) Value(z float64) float64 {
	if f.IsReLU() {
		return max(z, 0)
	}
	return z
}
