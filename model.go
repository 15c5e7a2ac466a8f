package epsnet

import (
	"errors"

	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/network"
)

// Model is a network with what is known of it.
type Model struct {
	Network *network.Network
	// Inputs and Outputs name the columns of the network's points and results.
	Inputs, Outputs []string
	// Formula and Box are empty for a network from elsewhere.
	Formula, Box string
	// Method is what made the network, such as "structural".
	Method string
	// Certificate is nil if the model claims nothing. That of a loaded model is only the file's word, until [Verify] proves it.
	Certificate *Certificate

	rest model.Model // the witness, and what else a file holds
}

// Certificate is what a model claims.
type Certificate struct {
	// Ideal says that Bound meets Eps. Otherwise RunBound does too.
	Ideal   bool
	Side    Side
	Outputs []Bounds
}

// Bounds brackets the error of one output. A tolerance or bound that is absent is +Inf.
type Bounds struct {
	Eps float64
	// Bound holds at every real point of the box, for the network in real arithmetic.
	Bound float64
	// RunBound holds for the network run in its own precision, in any order of summation.
	RunBound float64
	// The error is at least Attained at the point At.
	Attained float64
	At       []float64
}

// Load reads a model, in the format that the file's extension names. It proves nothing.
func Load(path string) (*Model, error) {
	m, err := format.Load(path)
	if err != nil {
		return nil, err
	}
	return publish(m), nil
}

// Save writes the model, in the format that the extension names. An earlier file is replaced whole or not at all.
func (m *Model) Save(path string) error {
	inner, err := m.inner()
	if err == nil {
		_, err = format.Save(path, inner)
	}
	return err
}

func publish(inner *model.Model) *Model {
	m := &Model{
		Network: inner.Network, Inputs: inner.Inputs, Outputs: inner.Outputs,
		Formula: inner.Formula, Box: inner.Box, Method: inner.Method, rest: *inner,
	}
	if c := inner.Certificate; c != nil {
		m.Certificate = &Certificate{Ideal: c.Ideal, Side: Side(c.Side)}
		for _, claim := range c.Outputs {
			m.Certificate.Outputs = append(m.Certificate.Outputs, Bounds(claim))
		}
	}
	return m
}

// inner returns the model as the other packages take it, with whatever the caller has changed.
func (m *Model) inner() (*model.Model, error) {
	if m == nil || m.Network == nil {
		return nil, errors.New("the model has no network: get one from Compile or Load, or set its Network")
	}
	inner := &model.Model{
		Network: m.Network, Inputs: m.Inputs, Outputs: m.Outputs, Formula: m.Formula, Box: m.Box, Method: m.Method,
	}
	if m.Network == m.rest.Network {
		inner.Witness, inner.Slack, inner.Fitted = m.rest.Witness, m.rest.Slack, m.rest.Fitted
	}
	if c := m.Certificate; c != nil {
		inner.Certificate = &model.Certificate{Ideal: c.Ideal, Side: proof.Side(c.Side)}
		for _, bounds := range c.Outputs {
			inner.Certificate.Outputs = append(inner.Certificate.Outputs, model.Claim(bounds))
		}
	}
	if err := inner.Consistent(); err != nil {
		return nil, err
	}
	return inner.Named(), nil
}
