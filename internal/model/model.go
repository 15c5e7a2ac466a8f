// Package model joins a network to its problem, its certificate and its witness: all that a file holds.
package model

import (
	"github.com/epsnet/epsnet/internal/proof"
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
	Certificate *Certificate     // nil if the model claims nothing
	Witness     *witness.Witness // may be nil
	Slack       []proof.Slack    // for an imported network, one for each layer; else nil

	Fitted *Fitted // set if the network was estimated from a table

	Warnings []string // what other programs will make of the file that the model was read from
}

// Certificate is the claim that a model makes. A file's claim counts for nothing until it is checked.
type Certificate struct {
	Ideal   bool       // eps is met by Bound, and not necessarily by RunBound
	Side    proof.Side // the side of the formula on which the network stays
	Outputs []Claim
	// Version1 says that each RunBound rests on the allowances of format version 1: see sigma.Func.Version1.
	Version1 bool
}

// Claim is a certificate's statement on one output. A bound that is not finite is +Inf.
type Claim struct {
	Eps      float64
	Bound    float64
	RunBound float64
	Attained float64
	At       []float64
}
