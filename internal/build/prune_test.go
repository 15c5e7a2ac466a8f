package build_test

import (
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
)

func TestAutoPrunesTheStructuralNetwork(t *testing.T) {
	p := mustParse(t, "x*sin(x)*sin(y)", "x=0.05:3.1,y=0.05:3.1")
	for name, options := range map[string]build.Options{"within a size": {Demand: spec.Within(0.05), Limits: driver.Limits{Neurons: 19}}, "to a size": {Limits: driver.Limits{Neurons: 19}}} {
		subject, result, err := compiled(p, options)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		// The structural network takes 23 neurons for 0.05.
		if size, bound := subject.Network.Size(), result.Proof.Outputs[0].RunBound(); size.Neurons > 19 || bound > 0.06 {
			t.Errorf("%s: %d neurons within %v", name, size.Neurons, bound)
		}
		if err := audit(oracle.NewRandom(0), subject, check.Goal{Requirements: require([]float64{0.06}, nil, spec.Either)}, result.Proof); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
