package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/decimal"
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
}

func sizesOf(n *network.Network) sizes {
	var names []string
	for _, layer := range n.Layers() {
		if name := layer.Activation.String(); name != "identity" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	s := n.Size()
	return sizes{cmp.Or(strings.Join(names, " "), "identity"), n.Precision().String(), s.Depth, s.Width, s.Neurons, s.Nonzeros, s.Magnitude}
}

func (s sizes) String() string {
	shape := "affine, with no hidden layer"
	if s.Depth > 0 {
		neurons := counted(s.Neurons, s.Activation+" neuron")
		if strings.ContainsAny(s.Activation, " ,") {
			neurons = fmt.Sprintf("%s (%s)", counted(s.Neurons, "neuron"), shortened(s.Activation))
		}
		shape = fmt.Sprintf("%s in %s, width %d", neurons, counted(s.Depth, "hidden layer"), s.Width)
	}
	return fmt.Sprintf("%s; %s up to %s; %s", shape, counted(s.Nonzeros, "non-zero weight"), decimal.Up(s.Magnitude, 3), s.Precision)
}
