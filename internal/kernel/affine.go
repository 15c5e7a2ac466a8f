package kernel

import "math"

// Tiles returns the two numbers of points that an Affine takes at a time. A tile has one row for each neuron,
// with that neuron's value at each point, so the points lie in the vector lanes.
func Tiles[T Float]() (narrow, wide int) {
	lanes := activeRoutines[T]().lanes
	return lanes, tileVectors * lanes
}

// Sparse is an affine map by rows: row i has Bias[i], and the next Counts[i] of Weights, which read Sources.
// No row reads a source twice.
type Sparse[T Float] struct {
	Columns         int
	Bias, Weights   []T
	Sources, Counts []uint32
}

// Affine is an affine map, perhaps followed by ReLU, that is ready to run on tiles.
// Each sum starts from the bias and adds the products in order.
type Affine[T Float] struct {
	sparse Sparse[T]
	dense  []T // the weights, row-major, if that is the faster form
	floor  T
}

// NewAffine prepares a map. It keeps the slices.
func NewAffine[T Float](s Sparse[T], rectify bool) *Affine[T] {
	s.check()
	a := &Affine[T]{sparse: s}
	if !rectify {
		a.floor = T(math.Inf(-1))
	}
	// The dense kernel loads half as much for each product, which pays for a few zeros.
	if rows := len(s.Bias); rows >= blockRows && 4*float64(len(s.Weights)) > 3*float64(rows)*float64(s.Columns) {
		a.dense = make([]T, rows*s.Columns)
		k := 0
		for i, count := range s.Counts {
			for range count {
				a.dense[i*s.Columns+int(s.Sources[k])] = s.Weights[k]
				k++
			}
		}
		a.sparse = Sparse[T]{Columns: s.Columns, Bias: s.Bias}
	}
	return a
}

func (s Sparse[T]) check() {
	total, inside := 0, true
	for _, count := range s.Counts {
		total += int(count)
	}
	for _, source := range s.Sources {
		inside = inside && int(source) < s.Columns
	}
	if !inside || total != len(s.Weights) || total != len(s.Sources) || len(s.Counts) != len(s.Bias) {
		panic("kernel: a sparse map is malformed")
	}
}

// Apply maps the tile src to the tile dst, and returns the part of dst that it set. points is one of Tiles.
func (a *Affine[T]) Apply(dst, src []T, points int) []T {
	r, s := activeRoutines[T](), &a.sparse
	rows := len(s.Bias)
	dst, src = dst[:rows*points], src[:s.Columns*points]
	switch {
	case points != r.lanes && points != tileVectors*r.lanes:
		panic("kernel: a tile has the wrong number of points")
	case a.dense != nil:
		vectors, depth, whole := panelVectors, s.Columns, rows-rows%blockRows
		if points == r.lanes {
			vectors = 1
		}
		r.blockPanels[vectors-1](dst, a.dense, src, s.Bias, whole, points, depth, points, depth, 1, points, a.floor)
		if whole < rows {
			r.rowPanels[vectors-1](dst[whole*points:], a.dense[whole*depth:], src, s.Bias[whole:], rows-whole, points, depth, points, depth, 1, points, a.floor)
		}
	case points == r.lanes:
		r.narrowSparse(dst, src, s.Bias, s.Weights, s.Sources, s.Counts, a.floor)
	default:
		r.wideSparse(dst, src, s.Bias, s.Weights, s.Sources, s.Counts, a.floor)
	}
	return dst
}
