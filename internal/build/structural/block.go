package structural

import (
	"fmt"
	"io"
	"math"
	"slices"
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
	room      *circuit.Table // if set, the tolerance on each cell is so many times larger; a kind need not use that
	limits    circuit.Limits
	toBeat    float64 // the price of the best block so far
}

// overRoom returns the most that a size reaches on a cell, over the room there. Without room, it is the size on the whole span.
func (r blockRequest) overRoom(whole float64, size func(cell interval.Interval) float64) float64 {
	if r.room == nil {
		return whole
	}
	most := 0.0
	for i, room := range r.room.Values {
		most = max(most, size(r.room.Cuts.Cell(i, r.span))/room)
	}
	return min(most, whole)
}

// cheapest returns the best block of the given kinds, or nil.
func (r blockRequest) cheapest(kinds []blockKind) (best *circuit.Block) {
	r.toBeat = math.Inf(1)
	rank := 0
	for _, kind := range kinds {
		block := kind.build(r)
		if block != nil && !r.follows(block) {
			continue
		}
		price := r.parts.Price(block, r.limits)
		if block != nil && r.room != nil && r.parts.Hinged() && !r.roundsLocally(block) {
			price *= max(r.blockRounding()*r.image.Mag()/r.tolerance, 1) // its rounding may be more than the least tolerance
		}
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
	room      *circuit.Table
	limits    circuit.Limits
	block     *circuit.Block
}

// serves reports whether an attempt meets a request, and is about as good as a new one would be.
func (a attempt) serves(tolerance float64, room *circuit.Table, limits circuit.Limits) bool {
	const moreRoom = 1.25 // on one cell; it seldom saves a neuron
	switch {
	case a.limits != limits || tolerance > a.tolerance || (a.room == nil) != (room == nil):
		return false
	case room == nil:
		return a.block == nil || a.block.TotalError() <= tolerance
	case !slices.Equal(a.room.Cuts, room.Cuts):
		return false
	}
	for i, asked := range room.Values {
		if asked > moreRoom*a.room.Values[i] || a.block != nil && a.block.TotalError()*a.block.Room.RoomOn(i) > tolerance*asked {
			return false
		}
	}
	return true
}

type attempts []attempt

func (as attempts) find(tolerance float64, room *circuit.Table, limits circuit.Limits) (*circuit.Block, bool) {
	for _, a := range as {
		if a.serves(tolerance, room, limits) {
			return a.block, true
		}
	}
	return nil, false
}

// block returns the cheapest block that is within the tolerance of f, or nil.
func (m *blockMaker) block(f *function, tolerance float64, room *circuit.Table, limits circuit.Limits) *circuit.Block {
	block, known := f.built.find(tolerance, room, limits)
	if known {
		return block
	}
	kinds := smoothKinds
	if m.parts.Hinged() {
		kinds = hingedKinds
	}
	block = blockRequest{blockMaker: m, function: f, tolerance: tolerance, room: room, limits: limits}.cheapest(kinds)
	// A failure under a ceiling may be only the ceiling's doing.
	if block != nil || math.IsInf(m.ceiling, 1) {
		f.built = append(f.built, attempt{tolerance, room, limits, block})
	}
	return block
}

// square returns a block for t² on [−1,1], or nil.
func (m *blockMaker) square(tolerance float64, limits circuit.Limits) *circuit.Block {
	const maxRemembered = 256 // the list is searched from end to end
	block, known := m.squares.find(tolerance, nil, limits)
	if known {
		return block
	}
	block = m.parts.Square(interval.Symmetric(1), tolerance, limits)
	if block != nil && len(m.squares) < maxRemembered {
		m.squares = append(m.squares, attempt{tolerance, nil, limits, block})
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
