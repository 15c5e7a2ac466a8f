package kernel

import (
	"math"
	"slices"
)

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
	columns         int
	dense           bool // the weights are a row-major matrix, and not the bundles of a sparseFunc
	bias, weights   []T
	sources, shapes []uint32
	floor           T
}

// NewAffine prepares a map. It keeps the bias.
func NewAffine[T Float](s Sparse[T], rectify bool) *Affine[T] {
	s.check()
	a := &Affine[T]{columns: s.Columns, bias: s.Bias}
	if !rectify {
		a.floor = T(math.Inf(-1))
	}
	// The dense kernels keep a part of the tile in the cache for all rows, which pays for a few zeros in a large map.
	const denseShare = 0.75
	rows := len(s.Bias)
	a.dense = min(rows, s.Columns) >= tallRows && float64(len(s.Weights)) > denseShare*float64(rows)*float64(s.Columns)
	if a.dense {
		a.fillMatrix(s)
	} else {
		a.fillBundles(s)
	}
	return a
}

func (a *Affine[T]) fillMatrix(s Sparse[T]) {
	a.weights = make([]T, len(s.Bias)*s.Columns)
	k := 0
	for i, count := range s.Counts {
		for range count {
			a.weights[i*s.Columns+int(s.Sources[k])] = s.Weights[k]
			k++
		}
	}
}

// fillBundles joins neighbouring rows that read the same sources, so that each source is loaded once for all of them.
func (a *Affine[T]) fillBundles(s Sparse[T]) {
	a.weights = make([]T, 0, len(s.Weights))
	for len(s.Counts) > 0 {
		rows, count := 1, int(s.Counts[0])
		for rows < min(len(s.Counts), bundleRows+2) && s.Counts[rows] == s.Counts[0] &&
			slices.Equal(s.Sources[rows*count:][:count], s.Sources[:count]) {
			rows++
		}
		if rows > bundleRows {
			rows -= 2 // so that no row is left alone
		}
		a.shapes = append(a.shapes, uint32(rows), uint32(count))
		a.sources = append(a.sources, s.Sources[:count]...)
		for k := range count {
			for i := range rows {
				a.weights = append(a.weights, s.Weights[i*count+k])
			}
		}
		s.Counts, s.Sources, s.Weights = s.Counts[rows:], s.Sources[rows*count:], s.Weights[rows*count:]
	}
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
	r := activeRoutines[T]()
	dst, src = dst[:len(a.bias)*points], src[:a.columns*points]
	switch {
	case points != r.lanes && points != tileVectors*r.lanes:
		panic("kernel: a tile has the wrong number of points")
	case a.dense:
		a.applyMatrix(r, dst, src, points)
	case points == r.lanes:
		r.narrowSparse(dst, src, a.bias, a.weights, a.sources, a.shapes, a.floor)
	default:
		r.wideSparse(dst, src, a.bias, a.weights, a.sources, a.shapes, a.floor)
	}
	return dst
}

func (a *Affine[T]) applyMatrix(r *routines[T], dst, src []T, points int) {
	rows, depth := len(a.bias), a.columns
	done, vectors := 0, panelVectors
	take := func(panel panelFunc[T], count int) {
		if count > 0 {
			panel(dst[done*points:], a.weights[done*depth:], src, a.bias[done:], count, points, depth, points, depth, 1, points, a.floor)
			done += count
		}
	}
	if points == r.lanes {
		vectors = 1
		take(r.tallPanel, rows-rows%tallRows)
	}
	take(r.blockPanels[vectors-1], rows-rows%blockRows-done)
	take(r.rowPanels[vectors-1], rows-done)
}
