package structural

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// The block pass turns a function of one value, and a tolerance, into neurons. It tries each kind of block that suits the
// activation, and keeps the cheapest.

// blockKind is a construction. Each has a file block_*.go.
type blockKind struct {
	name  string
	build func(blockRequest) *circuit.Block // nil if it does not apply, or cannot win
	// Of two blocks that cost the same, the one of higher rank wins.
	rank int
	// A block whose stage has fewer neurons than this ends the search.
	finalBelow int
}

// blockMaker makes the blocks of one builder.
type blockMaker struct {
	parts   *circuit.Parts
	seed    uint64
	ceiling float64 // the cost of the best draft so far; no block need cost more
	squares attempts
}

// blockRequest is what a kind of block is asked for.
type blockRequest struct {
	*blockMaker
	*function
	tolerance float64
	limits    circuit.Limits
	toBeat    float64 // the price of the best block so far
}

// cheapest returns the best block of the given kinds, or nil.
func (r blockRequest) cheapest(kinds []blockKind) (best *circuit.Block) {
	r.toBeat = math.Inf(1)
	rank := 0
	for _, kind := range kinds {
		block := kind.build(r)
		price := r.parts.Price(block, r.limits)
		if price < r.toBeat || best != nil && price == r.toBeat && kind.rank > rank {
			block.Kind = strings.TrimSpace(kind.name + " " + block.Kind)
			best, r.toBeat, rank = block, price, kind.rank
			if len(block.Stage.Slopes) < kind.finalBelow {
				break
			}
		}
	}
	return best
}

// mostKnots returns the size of the largest stage that could still win.
func (r blockRequest) mostKnots() float64 { return r.parts.Cost.LargestStage(min(r.ceiling, r.toBeat)) }

// proofCells is ample work for proving a block of so many knots on a function that so many points resolve.
func proofCells(knots, points int) int { return 1000 + 150*knots + 4*points }

// attempt is the block found for a tolerance, or nil. It serves down to the block's own error.
type attempt struct {
	tolerance float64
	limits    circuit.Limits
	block     *circuit.Block
}

type attempts []attempt

func (as attempts) find(tolerance float64, limits circuit.Limits) (*circuit.Block, bool) {
	for _, a := range as {
		if a.limits == limits && tolerance <= a.tolerance && (a.block == nil || a.block.TotalError() <= tolerance) {
			return a.block, true
		}
	}
	return nil, false
}

// block returns the cheapest block that is within the tolerance of f, or nil.
func (m *blockMaker) block(f *function, tolerance float64, limits circuit.Limits) *circuit.Block {
	block, known := f.built.find(tolerance, limits)
	if known {
		return block
	}
	kinds := smoothKinds
	if m.parts.Hinged() {
		kinds = hingedKinds
	}
	block = blockRequest{blockMaker: m, function: f, tolerance: tolerance, limits: limits}.cheapest(kinds)
	// A failure under a ceiling may be only the ceiling's doing.
	if block != nil || math.IsInf(m.ceiling, 1) {
		f.built = append(f.built, attempt{tolerance, limits, block})
	}
	return block
}

// square returns a block for t² on [−1,1], or nil.
func (m *blockMaker) square(tolerance float64, limits circuit.Limits) *circuit.Block {
	const maxRemembered = 256 // the list is searched from end to end
	block, known := m.squares.find(tolerance, limits)
	if known {
		return block
	}
	block = m.parts.Square(interval.Symmetric(1), tolerance, limits)
	if block != nil && len(m.squares) < maxRemembered {
		m.squares = append(m.squares, attempt{tolerance, limits, block})
	}
	return block
}

func printBlocks(d *draft, w io.Writer) {
	for i, c := range d.choices {
		for _, block := range c.blocks {
			fmt.Fprintf(w, "    n%d: %s: %v, error %.3g\n", i, block.Kind, block.Shape(), block.TotalError())
		}
	}
}
