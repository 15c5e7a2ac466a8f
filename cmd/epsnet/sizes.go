package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/show/report"
	"github.com/epsnet/epsnet/network"
)

// sizes is the part of a result that describes a network. Its String is one line.
type sizes struct {
	Activation string  `json:"activation"`
	Precision  string  `json:"precision"`
	Depth      int     `json:"depth"`
	Width      int     `json:"width"`
	Neurons    int     `json:"neurons"`
	Nonzeros   int     `json:"nonzeros"`
	Magnitude  float64 `json:"magnitude"`
	// IdentityNeurons counts those of Neurons that have no activation, as an imported scaling or normalisation has none.
	IdentityNeurons int `json:"identity_neurons,omitempty"`
}

func sizesOf(n *network.Network) sizes {
	names, identities := report.Activations(n)
	s := n.Size()
	return sizes{
		Activation: cmp.Or(strings.Join(names, " "), "identity"), Precision: n.Precision().String(),
		Depth: s.Depth, Width: s.Width, Neurons: s.Neurons, Nonzeros: s.Nonzeros, Magnitude: s.Magnitude, IdentityNeurons: identities,
	}
}

func (s sizes) String() string {
	shape := "affine, with no hidden layer"
	if s.Depth > 0 {
		active := s.Neurons - s.IdentityNeurons
		neurons := counted(active, s.Activation+" neuron")
		if strings.ContainsAny(s.Activation, " ,") {
			neurons = fmt.Sprintf("%s (%s)", counted(active, "neuron"), shortened(s.Activation))
		}
		if identities := counted(s.IdentityNeurons, "identity neuron"); active == 0 {
			neurons = identities
		} else if s.IdentityNeurons > 0 {
			neurons += " and " + identities
		}
		shape = fmt.Sprintf("%s in %s, width %d", neurons, counted(s.Depth, "hidden layer"), s.Width)
	}
	largest := decimal.Up(s.Magnitude, 3)
	if arithmeticOf(s.Precision).IsInteger() { // rounded up, it could seem too large for its format
		largest = fmt.Sprint(int(s.Magnitude))
	}
	return fmt.Sprintf("%s; %s up to %s; %s", shape, counted(s.Nonzeros, "non-zero weight"), largest, s.Precision)
}
