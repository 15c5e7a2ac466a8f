package epsnet

import (
	"errors"
	"slices"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// Model is a network with what is known of it. Any field may be changed, and a Model literal with only a Network can be saved.
type Model struct {
	Network *network.Network
	// Inputs and Outputs name the columns of the network's points and results.
	Inputs, Outputs []string
	// Formula and Box are empty for a network from elsewhere.
	Formula, Box string
	// Where holds the conditions that cut the domain out of the box. Nothing is claimed where one fails.
	Where []string
	// Method is what made the network, such as "structural".
	Method string
	// Certificate is nil if the model claims nothing. That of a loaded model is only the file's word, until [Verify] proves it.
	Certificate *Certificate

	// The fields below tell how the model came about, and are not saved.

	// Report is what the checker found when [Compile] made the model, and otherwise nil. The certificate rounds its bounds up.
	Report *Report
	// CutShort says that the deadline ended Compile's search, so that a smaller network may exist.
	CutShort bool
	// Notes are remarks for the user: Compile's, such as a lower bound on the size, or what [Load] found amiss in the file.
	Notes []string

	origin    model.Model      // as it was made or read, with the witness and what else a file holds
	certified verify.Certified // origin, if the checker has proved its certificate
	integer   []string         // Options.Integer
	proved    *contents        // the network as it then was
}

// Assumptions returns, as sentences, what a RunBound of the model's network takes for granted of a runtime.
func (m *Model) Assumptions() []string {
	if m == nil || m.Network.Inputs() == 0 {
		return nil
	}
	return rounding.Assumptions(m.Network)
}

// contents is a copy of all that a network is. A pointer would not show that the network was overwritten in place.
type contents struct {
	inputs    int
	precision network.Precision
	layers    []network.Layer
	integer   network.Quantisation
}

func contentsOf(n *network.Network) *contents {
	return &contents{n.Inputs(), n.Precision(), n.Layers(), n.Quantisation()}
}

// Certificate is what a model claims.
type Certificate struct {
	// Ideal says that Bound meets Eps. Otherwise RunBound does too.
	Ideal   bool
	Side    Side
	Outputs []Bounds
	Through []Through
}

// Through says that at the point At, such as "x=0,y=0", no output errs by more than Bound in real arithmetic.
type Through struct {
	At    string
	Bound float64
}

func publishThrough(points []model.Through) (published []Through) {
	for _, point := range points {
		published = append(published, Through(point))
	}
	return published
}

// Bounds brackets the error of one output. A tolerance or bound that is absent is +Inf.
type Bounds struct {
	// Eps is the tolerance.
	Eps float64
	// Bound holds at every real point of the box that meets the conditions, for the network in real arithmetic.
	Bound float64
	// RunBound holds for the network run in its own precision, in any order of summation.
	RunBound float64
	// The error is at least Attained at the point At.
	Attained float64
	At       []float64
	// Rel, unless it is 0, makes the tolerance Eps + Rel·|f| where the formula has the value f. The other figures stay absolute.
	Rel float64
	// Range, unless it is empty, holds the output itself, also as the network runs. It is written as in [Options].
	Range string
}

// publish shares no slice with the model that it keeps, so a caller's changes show as a difference.
func publish(inner *model.Model) *Model {
	m := &Model{
		Network: inner.Network, Inputs: slices.Clone(inner.Inputs), Outputs: slices.Clone(inner.Outputs),
		Formula: inner.Formula, Box: inner.Box, Where: slices.Clone(inner.Where),
		Method: inner.Method, Notes: slices.Clone(inner.Warnings), origin: *inner,
	}
	if c := inner.Certificate; c != nil {
		m.Certificate = &Certificate{Ideal: c.Ideal, Side: Side(c.Side), Through: publishThrough(c.Through)}
		for _, claim := range c.Outputs {
			m.Certificate.Outputs = append(m.Certificate.Outputs, publishClaim(claim))
		}
	}
	return m
}

func publishCertified(c verify.Certified) *Model {
	m := publish(c.Model().Named())
	m.certified, m.proved = c, contentsOf(m.Network)
	return m
}

// publishClaim gives the tolerance as the caller wrote it. The checker's is that decimal rounded down.
func publishClaim(c model.Claim) Bounds {
	eps, rel := c.Eps.Floats()
	return Bounds{
		Eps: eps, Rel: rel, Bound: c.Bound, RunBound: c.RunBound, Attained: c.Attained, At: slices.Clone(c.At), Range: c.Range.String(),
	}
}

// inner returns the model as the other packages take it, with whatever the caller has changed.
// It shares no slice with the caller, whose later changes must not reach a model that has been proved.
func (m *Model) inner() (*model.Model, error) {
	if m == nil || m.Network.Inputs() == 0 {
		return nil, errors.New("the model has no network: get one from Compile or Load, or set its Network")
	}
	inner := &model.Model{
		Network: m.Network, Inputs: slices.Clone(m.Inputs), Outputs: slices.Clone(m.Outputs),
		Formula: m.Formula, Box: m.Box, Where: slices.Clone(m.Where), Method: m.Method,
	}
	if m.Network == m.origin.Network {
		inner.Witness, inner.Slack, inner.Fitted = m.origin.Witness, m.origin.Slack, m.origin.Fitted
		inner.Warnings = m.origin.Warnings
	}
	if c := m.Certificate; c != nil {
		inner.Certificate = &model.Certificate{Ideal: c.Ideal, Side: spec.Side(c.Side)}
		inner.Certificate.Version1 = m.Network == m.origin.Network && m.origin.Certificate != nil && m.origin.Certificate.Version1 &&
			len(m.Where) == 0
		if old := m.origin.Certificate; old != nil {
			inner.Certificate.Limits = old.Limits // a model that has changed is proved again, which sets them anew
		}
		for _, point := range c.Through {
			inner.Certificate.Through = append(inner.Certificate.Through, model.Through(point))
		}
		for k, bounds := range c.Outputs {
			within, err := spec.ParseRange(bounds.Range)
			if err != nil {
				return nil, err
			}
			eps := spec.Absolute(decimal.Written(bounds.Eps).Lo)
			if bounds.Rel != 0 {
				eps = eps.Plus(spec.Absolute(decimal.Written(bounds.Rel).Lo))
			}
			claim := model.Claim{Eps: eps, Bound: bounds.Bound, RunBound: bounds.RunBound, Attained: bounds.Attained}
			claim.At, claim.Range = slices.Clone(bounds.At), within
			if old := m.origin.Certificate; old != nil && k < len(old.Outputs) {
				if was := publishClaim(old.Outputs[k]); was.Eps == bounds.Eps && was.Rel == bounds.Rel {
					claim.Eps = old.Outputs[k].Eps
				}
			}
			inner.Certificate.Outputs = append(inner.Certificate.Outputs, claim)
		}
	}
	if err := inner.Consistent(); err != nil {
		return nil, err
	}
	return inner.Named(), nil
}
