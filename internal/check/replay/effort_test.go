package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check/replay"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// expandSines has the checker expand (x^power·Σ sin(x+k))^outer, with the sum written as a chain.
func expandSines(t *testing.T, sines, power, outer int) error {
	t.Helper()
	w := witness.Witness{Outputs: []witness.Form{{}}}
	add := func(term witness.Term) int {
		w.Terms = append(w.Terms, term)
		return 1 + len(w.Terms)
	}
	sum := 0
	for k := range sines {
		shifted := add(witness.Term{Op: "sum", Args: []int{0}, Weights: []float64{1}, Offset: float64(k + 1)})
		sum = add(witness.Term{Op: "add", Args: []int{sum, add(witness.Term{Op: "sin", Args: []int{shifted}})}})
	}
	product := add(witness.Term{Op: "mul", Args: []int{add(witness.Term{Op: formula.Power.String(), Args: []int{0}, Value: fmt.Sprint(power)}), sum}})
	w.Steps = []witness.Step{{Kind: witness.Algebra, Term: add(witness.Term{Op: formula.Power.String(), Args: []int{product}, Value: fmt.Sprint(outer)})}}
	p, err := formula.Parse("x", "x=0:1")
	net, otherErr := network.New(1, network.Float64, []network.Layer{{Neurons: make([]network.Neuron, 1)}})
	if err != nil || otherErr != nil {
		t.Fatal(err, otherErr)
	}
	_, err = replay.Check(t.Context(), p, net, &w)
	return err
}

func TestALongSumIsExpandedOnce(t *testing.T) {
	// Its partial sums would have 4.5 million terms in all.
	if err := expandSines(t, 3000, 1, 1); err != nil {
		t.Error(err)
	}
}

func TestLongMonomialsCountByTheirLength(t *testing.T) {
	// There are only 90,000 products, but each has a thousand factors.
	if err := expandSines(t, 300, 500, 2); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v, want a refusal", err)
	}
}
