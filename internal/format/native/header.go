package native

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

const formatName = "epsnet"

// header is all of a model but its network.
type header struct {
	Format      string           `json:"format"`
	Version     int              `json:"version"`
	Inputs      []string         `json:"inputs"`
	Outputs     []string         `json:"outputs"`
	Method      string           `json:"method,omitempty"`
	Formula     string           `json:"formula,omitempty"`
	Box         string           `json:"box,omitempty"`
	Where       []string         `json:"where,omitempty"`
	Certificate *certificate     `json:"certificate,omitempty"`
	Slack       []model.Slack    `json:"slack,omitempty"`
	Fitted      *model.Fitted    `json:"fitted,omitempty"`
	Witness     *witness.Witness `json:"witness,omitempty"`
}

type certificate struct {
	Ideal   bool            `json:"ideal"`
	Side    string          `json:"side,omitempty"`
	Outputs []claim         `json:"outputs"`
	Through []model.Through `json:"through,omitempty"`
	// Assumes is for people. The checker takes the assumptions from the version and the network.
	Assumes []string `json:"assumes,omitempty"`
	// Limits is for people too. The checker finds them again in the formula.
	Limits []string `json:"limits,omitempty"`
}

// claim has nil for a figure that is not stated.
type claim struct {
	Eps      *tolerance `json:"eps"`
	Rel      *tolerance `json:"rel,omitempty"`
	Bound    *float64   `json:"bound"`
	RunBound *float64   `json:"run_bound"`
	Attained float64    `json:"attained"`
	At       []number   `json:"at"`
	Range    string     `json:"range,omitempty"`
}

func headerOf(m *model.Model) header {
	h := header{
		Format: formatName, Version: 1, Inputs: m.Inputs, Outputs: m.Outputs, Method: m.Method,
		Formula: m.Formula, Box: m.Box, Where: m.Where, Slack: m.Slack, Fitted: m.Fitted, Witness: m.Witness,
	}
	if len(m.Where) > 0 { // a reader of version 1 would take the whole box for the domain
		h.Version = version
	}
	if m.Fitted != nil && m.Fitted.Loss != "" || m.Network.HasSkips() { // version 1 has no probabilities, and no skips
		h.Version = version
	}
	if arith.Of(m.Network.Precision()).Short() {
		h.Version = version
	}
	if m.Certificate == nil {
		return h
	}
	stated := func(x float64) *float64 {
		if math.IsInf(x, 1) {
			return nil
		}
		return &x
	}
	h.Certificate = &certificate{Ideal: m.Certificate.Ideal, Side: m.Certificate.Side.String(), Limits: m.Certificate.Limits}
	h.Certificate.Through = m.Certificate.Through
	if !m.Certificate.Version1 {
		h.Version, h.Certificate.Assumes = version, rounding.Assumptions(m.Network)
	}
	for _, c := range m.Certificate.Outputs {
		eps, rel := c.Eps.Parts()
		h.Certificate.Outputs = append(h.Certificate.Outputs, claim{
			Eps: (*tolerance)(stated(eps.Limit())), Rel: (*tolerance)(stated(rel.Limit())),
			Bound: stated(c.Bound), RunBound: stated(c.RunBound), Attained: c.Attained, At: convert[number](c.At), Range: c.Range.String(),
		})
	}
	return h
}

// admit takes the error of reading h. Another format or version explains it best, so these come first.
func (h *header) admit(err error) error {
	switch _, large := errors.AsType[tooLarge](err); {
	case large || errors.Is(err, errSyntax):
		return err
	case h.Format != formatName:
		return errForeign
	case h.Version > version:
		return fmt.Errorf("the file has format version %d, and this epsnet reads up to version %d; update epsnet", h.Version, version)
	case err == nil && h.Version < 1:
		return fmt.Errorf(`the file lacks a "version" from 1 to %d`, version)
	case err == nil && h.Version == 1 && len(h.Where) > 0:
		return errors.New(`the file has "where", which format version 1 lacks; compile it again`)
	}
	return err
}

func (h *header) model(n *network.Network) (*model.Model, error) {
	m := &model.Model{
		Network: n, Inputs: h.Inputs, Outputs: h.Outputs, Method: h.Method,
		Formula: h.Formula, Box: h.Box, Where: h.Where, Slack: h.Slack, Fitted: h.Fitted, Witness: h.Witness,
	}
	if c := h.Certificate; c != nil {
		stated := func(x *float64) float64 {
			if x == nil {
				return math.Inf(1)
			}
			return *x
		}
		side, err := spec.ParseSide(c.Side)
		if err != nil {
			return nil, fmt.Errorf("the certificate has an %w", err)
		}
		m.Certificate = &model.Certificate{Ideal: c.Ideal, Side: side, Through: c.Through, Version1: h.Version == 1}
		if h.Version > 1 && !slices.Equal(c.Assumes, rounding.Assumptions(n)) {
			m.Warnings = []string{"the file's words on what run_bound assumes are not those of the proof; export it to set them right"}
		}
		for _, o := range c.Outputs {
			within, err := spec.ParseRange(o.Range)
			if err != nil {
				return nil, fmt.Errorf("in the certificate, %w", err)
			}
			eps, rel := spec.Absolute(stated((*float64)(o.Eps))), spec.Absolute(stated((*float64)(o.Rel)))
			m.Certificate.Outputs = append(m.Certificate.Outputs, model.Claim{
				Eps: eps.Plus(rel), Bound: stated(o.Bound), RunBound: stated(o.RunBound), Attained: o.Attained,
				At: convert[float64](o.At), Range: within,
			})
		}
	}
	return m, m.Consistent()
}

type field struct {
	key   string
	value json.RawMessage
}

// fields returns the header's fields as JSON, in order.
func (h header) fields() ([]field, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(h); err != nil {
		return nil, fmt.Errorf("the model cannot be written: %w", err)
	}
	if err := survey(text.Bytes()).checkLimits(); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(&text)
	_, err := decoder.Token()
	var fields []field
	for err == nil && decoder.More() {
		var key json.Token
		if key, err = decoder.Token(); err == nil {
			f := field{key: fmt.Sprint(key)}
			err = decoder.Decode(&f.value)
			fields = append(fields, f)
		}
	}
	return fields, err
}

// Property is one field of a model, for a format that keeps pairs of strings beside its network.
// The value is JSON, but for the fields that are plain text.
type Property struct{ Key, Value string }

// PropertyPrefix begins the key of each.
const PropertyPrefix = "epsnet."

var plainText = []string{"format", "method", "formula", "box"}

// Properties returns all of a named model but its network.
func Properties(m *model.Model) ([]Property, error) {
	fields, err := headerOf(m).fields()
	properties := make([]Property, len(fields))
	for i, f := range fields {
		properties[i] = Property{PropertyPrefix + f.key, string(f.value)}
		if slices.Contains(plainText, f.key) {
			err = errors.Join(err, json.Unmarshal(f.value, &properties[i].Value))
		}
	}
	return properties, err
}

// FromProperties joins a network to what Properties returned. It ignores the properties of other programs.
func FromProperties(n *network.Network, properties []Property) (*model.Model, error) {
	object := map[string]json.RawMessage{}
	for _, p := range properties {
		key, ours := strings.CutPrefix(p.Key, PropertyPrefix)
		switch {
		case !ours:
		case object[key] != nil:
			return nil, fmt.Errorf("%q is given twice", p.Key)
		case slices.Contains(plainText, key):
			object[key], _ = json.Marshal(p.Value) // a string always has a JSON form
		default:
			object[key] = json.RawMessage(p.Value)
		}
	}
	if len(object) == 0 {
		return &model.Model{Network: n}, nil
	}
	text, err := json.Marshal(object)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errSyntax, errors.Unwrap(err))
	}
	var h header
	if err := h.admit(unmarshal(text, &h)); err != nil {
		return nil, err
	}
	return h.model(n)
}

// number is a float64 that refuses null, which other programs write for NaN and encoding/json would read as 0.
type number float64

func (x number) append(out []byte) []byte { return strconv.AppendFloat(out, float64(x), 'g', -1, 64) }

func (x *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return fmt.Errorf("%.40s stands where a finite number is due", text)
	}
	*x = number(value)
	return nil
}

// tolerance is read rounded down, as on the command line, and is written so that it reads back.
type tolerance float64

func (x tolerance) MarshalJSON() ([]byte, error) { return []byte(decimal.Above(float64(x))), nil }

func (x *tolerance) UnmarshalJSON(text []byte) error {
	eps, err := spec.ParseTolerance(string(text))
	if err != nil {
		return fmt.Errorf("the certificate's eps or rel: %w", err)
	}
	*x = tolerance(eps.Limit())
	return nil
}

func convert[To, From ~float64](values []From) []To {
	var converted []To
	for _, x := range values {
		converted = append(converted, To(x))
	}
	return converted
}
