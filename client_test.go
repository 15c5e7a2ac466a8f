package epsnet_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/epsnet/epsnet"
)

func TestAMissGivesTheNearestNetwork(t *testing.T) {
	_, err := epsnet.Compile(t.Context(), "x^2", "x=0:1", epsnet.Options{Eps: 1e-6, Neurons: 3, Method: "structural"})
	unmet, ok := errors.AsType[*epsnet.UnmetError](err)
	if !ok || !errors.Is(err, epsnet.ErrUnmet) || unmet.Nearest == nil {
		t.Fatalf("got %v", err)
	}
	report, err := epsnet.Verify(t.Context(), unmet.Nearest, epsnet.VerifyOptions{})
	if err != nil || report.Verdict != epsnet.Proved || unmet.Nearest.Network.Size().Neurons <= 3 {
		t.Errorf("the nearest network gives %+v, %v", report, err)
	}
}

func TestErrorsSayWhere(t *testing.T) {
	compile := func(formula, box string) error {
		_, err := epsnet.Compile(t.Context(), formula, box, epsnet.Options{Eps: 0.1})
		return err
	}
	if e, ok := errors.AsType[*epsnet.SyntaxError](compile("x+\n  2*$", "x=0:1")); !ok || e.In != "formula" || e.Line != 2 || e.Column != 5 {
		t.Errorf("a stray sign gives %+v", e)
	}
	if e, ok := errors.AsType[*epsnet.DomainError](compile("1+log(x)", "x=-1:1")); !ok || e.Term != "log(x) (formula, column 3)" || errors.Is(e, epsnet.ErrUndecided) {
		t.Errorf("a logarithm below 0 gives %+v", e)
	}
	if e, ok := errors.AsType[*epsnet.DomainError](compile("sqrt(1-log(x))", "x=1:e")); !ok || !errors.Is(e, epsnet.ErrUndecided) {
		t.Errorf("an edge that cannot be settled gives %+v", e)
	}
}

func TestCompileSaysHowTheSearchWent(t *testing.T) {
	m := must(epsnet.Compile(t.Context(), "x^2", "x=0:1", epsnet.Options{Eps: 1e-4, MaxDepth: 1}))
	if m.CutShort || len(m.Notes) != 1 || m.Report.Route != "witness" || m.Report.Outputs[0].Bound > m.Certificate.Outputs[0].Bound {
		t.Errorf("got %+v with %+v", m, m.Report)
	}
	ctx := &lateContext{Context: t.Context()}
	expire := func(stage string) { ctx.late = ctx.late || strings.HasPrefix(stage, "pruning") }
	if m := must(epsnet.Compile(ctx, "x*sin(y)", "x=1:4,y=0:3", epsnet.Options{Eps: 0.1, Progress: expire})); !m.CutShort {
		t.Error("a search that met its deadline is not cut short")
	}
}

// lateContext has a deadline that passes when a test says so.
type lateContext struct {
	context.Context
	late bool
}

func (c *lateContext) Err() error {
	if c.late {
		return context.DeadlineExceeded
	}
	return nil
}

func TestStreamsHoldWhatFilesDo(t *testing.T) {
	m := must(epsnet.Compile(t.Context(), "x*y", "x=0:1,y=0:1", epsnet.Options{Eps: 0.05, Method: "structural"}))
	for name, readable := range map[string]bool{"net.json": true, "net.onnx": true, "net.nnet": true, "net.lp": false, "net.c": false} {
		var stream bytes.Buffer
		must(m.Write(t.Context(), &stream, name, epsnet.ExportOptions{}))
		path := filepath.Join(t.TempDir(), name)
		if err := m.Save(path); err != nil || !bytes.Equal(stream.Bytes(), must(os.ReadFile(path))) {
			t.Errorf("%s: the stream differs from the file, or %v", name, err)
		}
		if back, err := epsnet.Read(&stream, name); (err == nil) != readable || readable && back.Formula != "x*y" {
			t.Errorf("%s reads back as %v, %v", name, back, err)
		}
	}
	m.Certificate.Outputs[0].Bound /= 10
	var stream bytes.Buffer
	if _, err := m.Write(t.Context(), &stream, "net.json", epsnet.ExportOptions{}); err == nil || stream.Len() > 0 {
		t.Error("a false claim was written")
	}
}

func TestACallerLearnsThatAnOldClaimChanged(t *testing.T) {
	m := must(epsnet.Load("testdata/version1/tanh-floor.json"))
	report := must(epsnet.Verify(t.Context(), m, epsnet.VerifyOptions{}))
	restated := report.Model.Certificate
	if !report.Ideal || len(report.Warnings) != 1 || !restated.Ideal || restated.Outputs[0].RunBound <= m.Certificate.Outputs[0].RunBound {
		t.Errorf("got %+v with %+v", report, restated)
	}
	if warnings := must(m.Write(t.Context(), new(bytes.Buffer), "net.json", epsnet.ExportOptions{})); len(warnings) != 1 {
		t.Errorf("writing it warns of %q", warnings)
	}
}
