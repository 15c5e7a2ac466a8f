package verify

import (
	"testing"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/spec"
)

func mustRange(t *testing.T, text string) spec.Range {
	t.Helper()
	r, err := spec.ParseRange(text)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// The chord runs from 0 to 1. It errs by 0 at x = 1, and by ¼ at x = ½.
func TestARangeAndPointsAreRechecked(t *testing.T) {
	const end, middle = "x=1,y=0", "x=0.5,y=0"
	for name, c := range map[string]struct {
		stated, asked string
		through       []model.Through
		want          check.Verdict
	}{
		"true":                 {"0:1.01", "", []model.Through{{At: end}, {At: middle, Bound: 0.25}}, check.Proved},
		"a false range":        {"0:0.99", "", nil, check.Refuted},
		"a range that's asked": {"", "0:0.99", nil, check.Refuted},
		"a false point":        {"", "", []model.Through{{At: end}, {At: middle, Bound: 0.2499}}, check.Undecided},
	} {
		m := chord(t, 1)
		m.Certificate.Outputs[0].Range, m.Certificate.Through = mustRange(t, c.stated), c.through
		var request Request
		if c.asked != "" {
			request.Ranges = []spec.Range{mustRange(t, c.asked)}
		}
		r, err := Model(t.Context(), m, request)
		if err != nil || r.Verdict != c.want || (r.Certified.Model() != nil) != (c.want == check.Proved) {
			t.Errorf("%s: got %v (%s), %v, want %v", name, r.Verdict, r.Reason, err, c.want)
		}
	}
}

func TestVersion1StatesNoRangeAndNoPoint(t *testing.T) {
	ranged, through := chord(t, 1), chord(t, 1)
	ranged.Certificate.Outputs[0].Range = mustRange(t, "0:2")
	through.Certificate.Through = []model.Through{{At: "x=1,y=0"}}
	for _, m := range []*model.Model{ranged, through} {
		m.Certificate.Version1 = true
		if _, err := Model(t.Context(), m, Request{}); err == nil {
			t.Errorf("%+v was accepted", m.Certificate)
		}
	}
}

func TestACertificateStatesOnlyARangeThatWasProved(t *testing.T) {
	m := chord(t, 1)
	problem, err := problemOf(m, Request{})
	if err != nil {
		t.Fatal(err)
	}
	required := func(text string) []spec.Requirement {
		return []spec.Requirement{{Real: spec.Absolute(0.3), Range: mustRange(t, text)}}
	}
	goal := check.Goal{Requirements: required("0:1.01"), Through: []string{"x=0.5,y=0"}}
	checked, err := Check(t.Context(), check.Subject{Problem: problem, Network: m.Network}, goal)
	if err != nil {
		t.Fatal(err)
	}
	for text, stated := range map[string]bool{"0:1.01": true, "0:0.99": false} {
		c := checked.Certify(&spec.Spec{Problem: problem, Requirements: required(text)}, "").Model().Certificate
		if c.Outputs[0].Range.Given() != stated || c.Through[0].Bound < 0.25 {
			t.Errorf("for %s, got %+v", text, c)
		}
	}
}
