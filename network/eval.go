package network

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
)

// Eval evaluates the network in float64 at any number of points, on all cores if there are many.
// Both slices are row-major: each point takes Inputs numbers of points, and gives Outputs numbers of dst.
// A point's outputs do not depend on the rest of the batch. They are NaN if an input that they read is NaN.
func (n *Network) Eval(dst, points []float64) error { return n.orEmpty().plan64.eval(n, dst, points) }

// Eval32 is Eval in float32. A proved run bound covers only the one that matches the network's precision.
// For a Float16 network, Eval32 is that one: it rounds the inputs, each sum and each activation to float16.
// For an integer network, both run its own arithmetic.
func (n *Network) Eval32(dst, points []float32) error { return n.orEmpty().plan32.eval(n, dst, points) }

// plan is a network in the form that the kernels run. It is made on first use.
type plan[T kernel.Float] struct {
	once            sync.Once
	steps           []step[T]
	inputs, outputs int
	width           int  // the most rows in a tile
	work            int  // products and neurons, for each point
	half            bool // values are rounded to float16
}

type step[T kernel.Float] struct {
	affine     *kernel.Affine[T]
	activation sigma.Batch[T]
	skips      int
}

const (
	shareWork   = 1 << 21 // what a core takes at a time: about 0.1 ms, which repays waking it
	widestTiles = 1 << 15 // wider layers take narrow tiles, to spare memory
	narrowTiles = 3       // this many narrow tiles cost about as much as one wide one
)

func (p *plan[T]) prepare(n *Network) {
	p.inputs, p.outputs, p.width = n.inputs, n.Outputs(), n.inputs
	p.half = reflect.TypeFor[T]().Bits() == 32 && n.precision == Float16
	columns := n.inputs
	for _, layer := range n.layers {
		s := kernel.Sparse[T]{Columns: columns}
		for _, neuron := range layer.Neurons {
			s.Bias, s.Counts = append(s.Bias, T(neuron.Bias)), append(s.Counts, uint32(len(neuron.Weights)))
			for _, w := range neuron.Weights {
				s.Weights, s.Sources = append(s.Weights, T(w.Value)), append(s.Sources, uint32(w.From))
			}
		}
		f := sigma.Func(layer.Activation)
		rectified := f.IsReLU() && layer.Skips == 0 // by the affine kernel
		affine := kernel.NewAffine(s, rectified)
		if rectified {
			f = sigma.Func{}
		}
		p.steps = append(p.steps, step[T]{affine, sigma.NewBatch[T](f), layer.Skips})
		columns = len(layer.Neurons)
		p.width = max(p.width, columns)
		p.work += columns + len(s.Weights)
	}
}

func (p *plan[T]) eval(n *Network, dst, points []T) error {
	if n.Inputs() == 0 {
		return errEmpty
	}
	count, err := countPoints(len(dst), len(points), n.inputs, n.Outputs())
	if err != nil {
		return err
	}
	if integer := quant.Of(n.quantisation); integer != nil {
		runInteger(integer, dst, points)
		return nil
	}
	p.once.Do(func() { p.prepare(n) })
	_, wide := kernel.Tiles[T]()
	if share := (shareWork/p.work/wide + 1) * wide; count >= 2*share {
		p.runShared(dst, points, share)
	} else {
		p.run(dst, points)
	}
	return nil
}

// runShared hands the points to all cores, share at a time.
func (p *plan[T]) runShared(dst, points []T, share int) {
	count := len(points) / p.inputs
	var taken atomic.Int64
	work := func() {
		for {
			from := int(taken.Add(1)-1) * share
			if from >= count {
				return
			}
			to := min(from+share, count)
			p.run(dst[from*p.outputs:to*p.outputs], points[from*p.inputs:to*p.inputs])
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count/share) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// run takes one tile of points at a time through every layer, so that the neurons' values stay in the cache.
func (p *plan[T]) run(dst, points []T) {
	narrow, tile := kernel.Tiles[T]()
	left := len(points) / p.inputs
	if left <= narrowTiles*narrow || p.width > widestTiles {
		tile = narrow
	}
	scratch := kernel.Borrow[T](2 * p.width * tile)
	x, y := scratch.Data[:p.width*tile], scratch.Data[p.width*tile:]
	for left > 0 {
		if left <= narrowTiles*narrow {
			tile = narrow
		}
		count := min(left, tile)
		for i := range p.inputs {
			row := x[i*tile:][:tile]
			kernel.Gather(row[:count], points[i:], p.inputs)
			clear(row[count:])
			p.store(row)
		}
		for _, step := range p.steps {
			values := p.store(step.affine.Apply(y, x, tile))
			step.activation.Apply(values[:len(values)-step.skips*tile])
			p.store(values)
			x, y = y, x
		}
		for i := range p.outputs {
			scatter(dst[i:], x[i*tile:][:count], p.outputs)
		}
		dst, points = dst[count*p.outputs:], points[count*p.inputs:]
		left -= count
	}
	scratch.Return()
}

// store rounds values as the network's precision stores them, and returns them.
func (p *plan[T]) store(values []T) []T {
	if p.half {
		for k, x := range values {
			values[k] = T(Float16.Round(float64(x)))
		}
	}
	return values
}

func scatter[T kernel.Float](dst, row []T, stride int) {
	if stride == 1 {
		copy(dst, row)
		return
	}
	for j, x := range row {
		dst[j*stride] = x
	}
}
