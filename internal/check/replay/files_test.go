package replay_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/replay"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/witness"
)

// These tests hold the checker to docs/witness.md.

func sample(folder, name string) string {
	return filepath.Join("../../../testdata/witness", folder, name+".json")
}

func needAllSamples(t *testing.T, folder string, tested int) {
	if paths, _ := filepath.Glob(sample(folder, "*")); len(paths) != tested {
		t.Errorf("%s holds %d files, and %d are tested", folder, len(paths), tested)
	}
}

func open(t *testing.T, folder, name string) *model.Model {
	m, err := format.Load(sample(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func provedBy(t *testing.T, name string, m *model.Model, route string) verify.Report {
	t.Helper()
	report, err := verify.Model(t.Context(), m, verify.Request{})
	if err != nil || report.Verdict != check.Proved || report.Route != route {
		t.Fatalf("%s: %v by %s (%s, %v), want proved by %s", name, report.Verdict, report.Route, report.Reason, err, route)
	}
	return report
}

func TestEachAcceptedFileIsProvedByItsKindOfStep(t *testing.T) {
	kinds := []witness.Kind{
		witness.Neurons, witness.Search, witness.Range, witness.Algebra, witness.Identity, witness.Product, witness.Ratio, witness.Homogeneous,
		witness.Cases,
	}
	needAllSamples(t, "accepted", len(kinds)+2) // the others have a profile and a limit
	for _, kind := range kinds {
		m := open(t, "accepted", string(kind))
		provedBy(t, string(kind), m, check.ByWitness)
		m.Witness.Steps = slices.DeleteFunc(m.Witness.Steps, func(s witness.Step) bool { return s.Kind == kind })
		provedBy(t, string(kind)+" without its steps", m, check.BySearch)
	}
}

func TestTheAcceptedProfileIsNeededForItsRelativeTolerance(t *testing.T) {
	m := open(t, "accepted", "profile")
	provedBy(t, "profile", m, check.ByWitness)
	m.Witness.Comparisons = nil
	provedBy(t, "profile without its comparison", m, check.BySearch)
}

func TestTheAcceptedLimitIsProvedOnlyAtItsOwnKnots(t *testing.T) {
	m := open(t, "accepted", "limit")
	provedBy(t, "limit", m, check.ByWitness)
	k := slices.IndexFunc(m.Witness.Terms, func(term witness.Term) bool { return term.Op == "limit" })
	m.Witness.Terms[k].Value = "sin 1pi"
	provedBy(t, "limit at another knot", m, check.BySearch)
}

func TestARejectedWitnessOpensAndIsLeftToBranchAndBound(t *testing.T) {
	reasons := map[string]string{
		"unknown-kind":              "step 4 (trust): this version does not know",
		"product-of-three":          "step 4 is malformed",
		"search-over-nothing":       "step 1 is malformed",
		"span-of-one-end":           "step 1 is malformed",
		"unused-field-out-of-range": "step 2 is malformed",
		"no-such-group":             "step 3 is malformed",
		"false-cases":               "not known to be equal in both cases",
		"false-identity":            "not known to be equal",
		"unknown-operation":         `"floor" is unknown`,
		"term-reads-itself":         "does not come before it",
		"undefined-term":            "logarithm of zero or less",
		"group-in-output-layer":     "group 1 is malformed",
		"group-past-its-layer":      "group 2 is malformed",
		"wire-defined-twice":        "not a new wire",
		"form-of-unequal-lengths":   "outputs are malformed",
		"output-skips-a-layer":      "the layer before has not defined",
		"ratio-outside-its-sector":  "not known to lie between its ends",
		"falling-cuts":              "partition 1 is malformed",
		"partition-of-another-term": "a partition of the wrong term",
		"term-of-degree-two":        "not seen to be homogeneous of degree 1",
	}
	needAllSamples(t, "rejected", len(reasons))
	for name, reason := range reasons {
		m := open(t, "rejected", name)
		report := provedBy(t, name, m, check.BySearch)
		if _, err := replay.Check(t.Context(), report.Problem, m.Network, m.Witness); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want an error with %q", name, err, reason)
		}
	}
}

func TestAFileWithAFieldOutsideTheSchemaDoesNotOpen(t *testing.T) {
	reasons := map[string]string{"unknown-field": `unknown field "trust"`, "fraction-as-index": "cannot hold a number 3.5"}
	needAllSamples(t, "unreadable", len(reasons))
	for name, reason := range reasons {
		if _, err := format.Load(sample("unreadable", name)); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want an error with %q", name, err, reason)
		}
	}
}

func TestTheSchemaHasARowForEveryField(t *testing.T) {
	page, err := os.ReadFile("../../../docs/witness.md")
	if err != nil {
		t.Fatal(err)
	}
	objects := []any{
		witness.Witness{}, witness.Form{}, witness.Term{}, witness.Group{}, witness.Perspective{}, witness.Wire{}, witness.Step{},
		witness.Partition{}, witness.Comparison{},
	}
	for _, object := range objects {
		kind := reflect.TypeOf(object)
		_, section, _ := strings.Cut(string(page), "\n## "+kind.Name()+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		for i := range kind.NumField() {
			if name, _, _ := strings.Cut(kind.Field(i).Tag.Get("json"), ","); !strings.Contains(section, "\n| `"+name+"` |") {
				t.Errorf("the section %s has no row for %q", kind.Name(), name)
			}
		}
	}
}
