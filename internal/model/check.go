package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/num/arith"
)

// Named returns a copy of the model in which inputs and outputs that have no names have the usual ones.
func (m *Model) Named() *Model {
	named := *m
	if len(m.Inputs) == 0 {
		named.Inputs = numbered("x", m.Network.Inputs())
	}
	if len(m.Outputs) == 0 {
		named.Outputs = numbered("f", m.Network.Outputs())
	}
	return &named
}

func numbered(stem string, count int) []string {
	if count == 1 {
		return []string{stem}
	}
	names := make([]string, count)
	for i := range names {
		names[i] = stem + strconv.Itoa(i+1)
	}
	return names
}

// Consistent reports an error if the parts of the model do not fit one another. It proves nothing.
func (m *Model) Consistent() error {
	if m == nil || m.Network == nil || m.Network.Inputs() == 0 {
		return errors.New("the model has no network")
	}
	inputs, outputs := m.Network.Inputs(), m.Network.Outputs()
	switch {
	case len(m.Inputs) != 0 && len(m.Inputs) != inputs:
		return fmt.Errorf("there are %d input names, but the network has %d inputs", len(m.Inputs), inputs)
	case len(m.Outputs) != 0 && len(m.Outputs) != outputs:
		return fmt.Errorf("there are %d output names, but the network has %d outputs", len(m.Outputs), outputs)
	case m.Slack != nil && arith.Of(m.Network.Precision()).IsInteger():
		return errors.New("an integer network cannot have slack")
	case m.Certificate != nil && m.Certificate.Version1 && arith.Of(m.Network.Precision()).Short():
		return fmt.Errorf("format version 1 lacks the precision %v; compile the network again", m.Network.Precision())
	case m.Slack != nil && len(m.Slack) != m.Network.Size().Depth+1:
		return fmt.Errorf("slack is given for %d layers, but the network has %d", len(m.Slack), m.Network.Size().Depth+1)
	}
	for l, slack := range m.Slack {
		if !(slack.Relative >= 0 && slack.Relative < 1) || slack.Roundings < 0 {
			return fmt.Errorf("the slack of layer %d is out of range", l+1)
		}
	}
	if m.Fitted != nil {
		if err := m.Fitted.Check(inputs, outputs); err != nil {
			return err
		}
	} else if err := checkInputNames(m.Inputs); err != nil {
		return err
	}
	if len(m.Where) > 0 && m.Box == "" {
		return errors.New("there are conditions, but no box for them to cut a domain from")
	}
	if m.Certificate == nil {
		return nil
	}
	switch c := m.Certificate; {
	case m.Formula == "" || m.Box == "":
		return errors.New("there is a certificate, but no formula and box for it to speak of")
	case len(c.Outputs) != outputs:
		return fmt.Errorf("the certificate speaks of %d outputs, but the network has %d", len(c.Outputs), outputs)
	case len(c.Through) > MaxThrough || slices.ContainsFunc(c.Through, func(t Through) bool { return !(t.Bound >= 0 && t.Bound <= math.MaxFloat64) }):
		return fmt.Errorf("the certificate has more than %d points to pass through, or one whose bound is negative or not finite", MaxThrough)
	case !c.Side.Known():
		return errors.New("the certificate's side is unknown")
	}
	for i, c := range m.Certificate.Outputs {
		switch {
		case !(c.Eps.Check() == nil && c.Bound >= 0 && c.RunBound >= 0 && c.Attained >= 0 && c.Attained <= math.MaxFloat64):
			return fmt.Errorf("the certificate of output %d has a tolerance of 0, or a figure that is negative or not a number", i+1)
		case (c.Eps.IsRelative() || c.Range.Given() || m.Certificate.Through != nil) && m.Certificate.Version1:
			return fmt.Errorf("the certificate of output %d has a relative tolerance, a range or a point, "+
				"which format version 1 lacks; compile it again", i+1)
		case len(c.At) != inputs && (len(c.At) != 0 || c.Attained != 0):
			return fmt.Errorf("the certificate of output %d has a point of %d coordinates, but the network has %d inputs",
				i+1, len(c.At), inputs)
		}
	}
	return nil
}

// checkInputNames demands names by which a table's columns can be told apart.
func checkInputNames(names []string) error {
	seen := map[string]bool{}
	for i, name := range names {
		if strings.TrimSpace(name) == "" {
			return fmt.Errorf("input %d has no name; give it one", i+1)
		} else if seen[name] {
			return fmt.Errorf("two inputs are named %.40q; rename one", name)
		}
		seen[name] = true
	}
	return nil
}
