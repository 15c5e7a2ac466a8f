package build_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/export"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/format/milp"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
)

// overstepped returns an error if a result breaks a limit of its request, or its certificate says more than was proved.
func overstepped(options build.Options, result *driver.Result) error {
	size := result.Network.Size()
	if options.Limits.MaxDepth > 0 && size.Depth > options.Limits.MaxDepth || options.Limits.Neurons > 0 && size.Neurons > options.Limits.Neurons ||
		options.Limits.MaxWeight > 0 && size.Magnitude > options.Limits.MaxWeight || result.Network.Precision() != options.Precision {
		return fmt.Errorf("the network is %+v in %v", size, result.Network.Precision())
	}
	for o, found := range result.Proof.Outputs {
		stated := result.Model().Certificate.Outputs[o]
		if stated.Bound < found.Bound() || stated.RunBound < found.RunBound() || stated.Attained > found.Attained {
			return fmt.Errorf("%+v is stated, but %+v was proved", stated, found)
		}
		if options.Demand.Side == spec.Over && found.Error.Lo < 0 || options.Demand.Side == spec.Under && found.Error.Hi > 0 {
			return fmt.Errorf("the error lies in %v", found.Error)
		}
	}
	return nil
}

func verifyFile(path string, c verify.Certified) error {
	if _, err := export.Save(context.Background(), path, c, milp.Options{}); err != nil {
		return err
	}
	loaded, err := format.Load(path)
	if err != nil {
		return err
	}
	report, err := verify.Model(context.Background(), loaded, verify.Request{})
	if err == nil && report.Verdict != check.Proved {
		err = fmt.Errorf("%s is %v: %s", filepath.Base(path), report.Verdict, report.Reason)
	}
	return err
}

func TestLimitsAreKeptOrDeclinedAndFilesVerify(t *testing.T) {
	cases, built, folder := oracle.Cases(12), 0, t.TempDir()
	for seed := range cases {
		r := oracle.NewRandom(-1 - seed)
		p, options := randomRequest(t, r, seed)
		options.Demand.Ideal, options.Demand.Side = r.IntN(3) == 0, oracle.Pick(r, spec.Either, spec.Either, spec.Over, spec.Under)
		options.Method = oracle.Pick(r, "structural", "structural", "structural", "auto")
		switch r.IntN(4) {
		case 0:
			options.Limits.MaxDepth = 1 + r.IntN(5)
		case 1:
			options.Limits.MaxWeight = oracle.Pick(r, 1.0, 4, 100)
		case 2:
			options.Limits.Neurons = 5 + r.IntN(60)
		}
		name := fmt.Sprintf("seed %d: '%s' on %s with %+v", seed, p.Text, p.BoxText, options)
		subject, result, err := compiled(p, options)
		if _, declined := errors.AsType[*driver.Unmet](err); declined {
			t.Logf("%s was declined: %v", name, err)
			continue
		} else if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		built++
		goal := check.Goal{Requirements: require(epsOf(options), nil, spec.Either)}
		if !options.Demand.Ideal {
			goal.Requirements = require(epsOf(options), epsOf(options), spec.Either)
		}
		err = errors.Join(audit(r, subject, goal, result.Proof), overstepped(options, result),
			verifyFile(filepath.Join(folder, oracle.Pick(r, "net.json", "net.onnx")), result.Certified()))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if built < cases/2 {
		t.Errorf("only %d of %d were built", built, cases)
	}
}
