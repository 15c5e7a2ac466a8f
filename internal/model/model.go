// Package model joins a network to its problem, its certificate and its witness: all that a file holds.
package model

import (
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Model is a network with what is known of it.
type Model struct {
	Network *network.Network
	Inputs  []string
	Outputs []string
	Method  string // what made the network: structural, fit, holder, ...

	Formula     string // empty if there is none
	Box         string
	Where       []string         // the conditions that cut the domain out of the box
	Certificate *Certificate     // nil if the model claims nothing
	Witness     *witness.Witness // may be nil
	Slack       []Slack          // for an imported network, one for each layer; else nil

	Fitted *Fitted // set if the network was estimated from a table

	Warnings []string // what other programs will make of the file that the model was read from
}
