// Package cost says what is to be made small: what a network costs, and what a block inside one does.
package cost

import "github.com/epsnet/epsnet/network"

// Cost is a measure of size. The zero value is Neurons.
type Cost int

// Neurons counts the hidden neurons, those that only pass a value on included.
const Neurons Cost = iota

// OfNetwork returns what a network costs.
func (c Cost) OfNetwork(net *network.Network) float64 { return float64(net.Size().Neurons) }
