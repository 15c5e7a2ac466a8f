package compile_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/epsnet/epsnet/internal/compile"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/oracle"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/internal/verify"
)

// overstepped returns an error if a result breaks a limit of its request, or its certificate says more than was proved.
func overstepped(options compile.Options, result *compile.Result) error {
	size := result.Model.Network.Size()
	if options.MaxDepth > 0 && size.Depth > options.MaxDepth || options.Neurons > 0 && size.Neurons > options.Neurons ||
		options.MaxWeight > 0 && size.Magnitude > options.MaxWeight || result.Model.Network.Precision() != options.Precision {
		return fmt.Errorf("the network is %+v in %v", size, result.Model.Network.Precision())
	}
	for o, found := range result.Proof.Outputs {
		stated := result.Model.Certificate.Outputs[o]
		if stated.Bound < found.Bound() || stated.RunBound < found.RunBound() || stated.Attained > found.Attained {
			return fmt.Errorf("%+v is stated, but %+v was proved", stated, found)
		}
		if options.Side == proof.Over && found.Error.Lo < 0 || options.Side == proof.Under && found.Error.Hi > 0 {
			return fmt.Errorf("the error lies in %v", found.Error)
		}
	}
	return nil
}

func verifyFile(path string, m *model.Model) error {
	if _, err := format.Save(path, m); err != nil {
		return err
	}
	loaded, err := format.Load(path)
	if err != nil {
		return err
	}
	report, err := verify.Model(context.Background(), loaded, verify.Request{})
	if err == nil && report.Verdict != proof.Proved {
		err = fmt.Errorf("%s is %v: %s", filepath.Base(path), report.Verdict, report.Reason)
	}
	return err
}

func TestLimitsAreKeptOrDeclinedAndFilesVerify(t *testing.T) {
	cases, built, folder := oracle.Cases(12), 0, t.TempDir()
	for seed := range cases {
		r := oracle.NewRandom(-1 - seed)
		p, options := randomRequest(t, r, seed)
		options.Ideal, options.Side = r.IntN(3) == 0, oracle.Pick(r, proof.Either, proof.Either, proof.Over, proof.Under)
		options.Method = oracle.Pick(r, "structural", "structural", "structural", "auto")
		switch r.IntN(4) {
		case 0:
			options.MaxDepth = 1 + r.IntN(5)
		case 1:
			options.MaxWeight = oracle.Pick(r, 1.0, 4, 100)
		case 2:
			options.Neurons = 5 + r.IntN(60)
		}
		name := fmt.Sprintf("seed %d: '%s' on %s with %+v", seed, p.Text, p.BoxText, options)
		subject, result, err := compiled(p, options)
		if _, declined := errors.AsType[*compile.UnmetError](err); declined {
			t.Logf("%s was declined: %v", name, err)
			continue
		} else if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		built++
		goal := proof.Goal{Eps: options.Eps}
		if !options.Ideal {
			goal.RunEps = options.Eps
		}
		err = errors.Join(audit(r, subject, goal, result.Proof), overstepped(options, result),
			verifyFile(filepath.Join(folder, oracle.Pick(r, "net.json", "net.onnx")), result.Model))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if built < cases/2 {
		t.Errorf("only %d of %d were built", built, cases)
	}
}
