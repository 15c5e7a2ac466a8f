package activation

import (
	"runtime"
	"testing"
)

func TestEqualStringsAreEqualActivations(t *testing.T) {
	seen := map[Activation]string{}
	for _, text := range append(Names(), "identity", "leaky-relu:0.1", "pwl:-1:0,0:0,6:6,7:6") {
		a, err := Parse(text)
		if other, taken := seen[a]; err != nil || taken {
			t.Fatalf("%s: equal to %q, error %v", text, other, err)
		}
		seen[a] = text
		runtime.GC()
		if again, err := Parse(a.String()); err != nil || again != a {
			t.Errorf("%s is read back as %v, error %v", text, again, err)
		}
	}
	if seen[ReLU()] != "relu" || seen[Activation{}] != "identity" {
		t.Errorf("ReLU is %q and the zero value %q", seen[ReLU()], seen[Activation{}])
	}
}
