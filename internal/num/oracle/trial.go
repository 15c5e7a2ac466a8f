package oracle

import (
	"fmt"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Cases returns how many cases a property test should try: the usual number, times $EPSNET_CASES if that is set.
func Cases(usual int) int { return int(math.Ceil(float64(usual) * setting("EPSNET_CASES", 1))) }

func setting(name string, usual float64) float64 {
	text := os.Getenv(name)
	if text == "" {
		return usual
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(value >= 0) {
		panic(fmt.Sprintf("%s is %q: give a number that is not negative", name, text))
	}
	return value
}

// Seeds tries Cases(usual) seeds on all cores, counting up from $EPSNET_FIRST_SEED or 0. It returns how many there were.
func Seeds(t *testing.T, usual int, try func(t *testing.T, seed int)) int {
	first, count := int(setting("EPSNET_FIRST_SEED", 0)), Cases(usual)
	var taken atomic.Int64
	t.Run("seeds", func(t *testing.T) {
		for range runtime.GOMAXPROCS(0) {
			t.Run("core", func(t *testing.T) {
				t.Parallel()
				for k := int(taken.Add(1)); k <= count; k = int(taken.Add(1)) {
					try(t, first+k-1)
				}
			})
		}
	})
	return count
}

// Tally counts a property test's cases under labels. It is safe for many goroutines.
type Tally struct {
	lock   sync.Mutex
	counts map[string]int
}

// Add counts one case under each label.
func (t *Tally) Add(labels ...string) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	for _, label := range labels {
		t.counts[label]++
	}
}

// Count returns the cases under a label.
func (t *Tally) Count(label string) int {
	t.lock.Lock()
	defer t.lock.Unlock()
	return t.counts[label]
}

func (t *Tally) String() string {
	t.lock.Lock()
	defer t.lock.Unlock()
	var table strings.Builder
	for _, label := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&table, "\n%8d %s", t.counts[label], label)
	}
	return table.String()
}

// Labels names a network's precision, and each family of activation in it, for a Tally.
func Labels(n *network.Network) []string {
	labels := []string{"precision " + n.Precision().String()}
	for _, layer := range n.Layers() {
		f := sigma.Func(layer.Activation)
		family, _, _ := strings.Cut(f.String(), ":")
		if f.IsIdentity() {
			continue
		}
		labels = append(labels, fmt.Sprintf("activation %s in %v", family, n.Precision()))
		if usual, err := sigma.Parse(family); err == nil && usual.String() != f.String() {
			labels = append(labels, "activation with an unusual parameter")
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}
