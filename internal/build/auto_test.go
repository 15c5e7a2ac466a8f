package build_test

import (
	"fmt"
	"reflect"
	"runtime"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

func TestAutoIsTheSameOnAnyNumberOfCores(t *testing.T) {
	on := func(cores int) []network.Layer {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		result, err := build.Compile(t.Context(), "x*sin(y)", "x=1:4,y=0:3", build.Options{Demand: spec.Within(0.06)})
		if err != nil || result.Method != "fit" {
			t.Fatalf("on %d cores: got %+v, %v", cores, result, err)
		}
		return result.Network.Layers()
	}
	one, three := on(1), on(3)
	if len(one) != len(three) {
		t.Fatalf("%d layers on one core, and %d on three", len(one), len(three))
	}
	for l := range one {
		if !reflect.DeepEqual(one[l].Neurons, three[l].Neurons) {
			t.Errorf("layer %d differs", l)
		}
	}
}

// A fit would need hundreds of neurons here, and its first few show that.
func TestAutoGivesUpAHopelessFitEarly(t *testing.T) {
	largest := 0
	options := build.Options{Demand: spec.Within(1e-4)}
	options.Progress = func(stage string) {
		var neurons int
		if _, err := fmt.Sscanf(stage, "fitting %d neurons", &neurons); err == nil {
			largest = max(largest, neurons)
		}
	}
	result, err := build.Compile(t.Context(), "x*y*z", "x=-1:1,y=-1:1,z=-1:1", options)
	if err != nil || result.Method != "structural" || largest == 0 || largest > 5 {
		t.Errorf("a fit grew to %d neurons, and the result is %+v, %v", largest, result, err)
	}
}
