package onnx

import (
	"errors"
	"fmt"
	"slices"
)

// A value that depends on the input holds the entries of every point of a batch. In row-major order they come in runs: so many
// entries of the first point, as many of the second, and after the last point the first again. No reshaping changes that.
// An operation is traced on the entries of one point, in order, and is checked to treat every point alike and apart.

// errMixes is the error of a graph that has a meaning only for its whole input.
var errMixes = errors.New("it does not treat the rows of a batch alike and apart")

// layout is a tensor's shape for one point.
type layout struct {
	dims   shape
	axis   int   // the one that also counts the points, or −1
	within int64 // the steps along that axis that one run takes
}

func (t *tracer) layoutOf(x *tensor) (layout, error) {
	l := layout{dims: slices.Clone(x.shape), axis: -1}
	if !x.varies() || t.batch == 1 {
		return l, nil
	}
	for axis := range l.dims {
		step := x.shape[axis+1:].count()
		if x.run%step == 0 && x.shape[axis]*step%(x.run*t.batch) == 0 {
			l.axis, l.within = axis, x.run/step
			l.dims[axis] /= t.batch
			return l, nil
		}
	}
	return l, errMixes
}

// padded returns the layout with leading axes of size 1, up to a rank.
func (l layout) padded(rank int) layout {
	extra := max(rank-len(l.dims), 0)
	l.dims = slices.Concat(slices.Repeat(shape{1}, extra), l.dims)
	if l.axis >= 0 {
		l.axis += extra
	}
	return l
}

// holdsPointsLike reports whether two layouts of one rank have the same points in the same places.
func (l layout) holdsPointsLike(other layout) bool {
	return l.axis == other.axis && (l.axis < 0 || l.within == other.within && l.dims[l.axis] == other.dims[l.axis])
}

// followsBatch reports whether a size, or a number that was worked out from sizes, changes with the size of the batch.
func (t *tracer) followsBatch(size int64) bool {
	return t.batch == anyBatch && size != 0 && size%anyBatch == 0
}

// checkAxis counts a negative axis from the end, and makes sure that it does not count the points.
func (t *tracer) checkAxis(l layout, axis int64) (int, error) {
	axis = axisOf(axis, len(l.dims))
	switch {
	case axis < 0 || axis >= int64(len(l.dims)):
		return 0, errors.New("its axis is out of range")
	case int(axis) == l.axis || t.followsBatch(l.dims[axis]):
		return 0, errMixes
	}
	return int(axis), nil
}

// forOnePoint returns a constant of the layout's rank that is to meet its values, as it is for one point.
func (t *tracer) forOnePoint(c *tensor, l layout) (*tensor, error) {
	if l.axis < 0 || c.shape[l.axis] == 1 {
		return c, nil
	}
	if c.shape[l.axis] != l.dims[l.axis]*t.batch || !c.filled && t.charge(c.shape.count()) != nil {
		return nil, errMixes
	}
	if _, uniform := c.uniform(); !uniform {
		return nil, errMixes
	}
	dims := slices.Clone(c.shape)
	dims[l.axis] = l.dims[l.axis]
	return c.reshaped(dims), nil
}

// strides returns the distance between neighbours along each axis.
func (s shape) strides() []int64 {
	strides := make([]int64, len(s))
	for axis := range s {
		strides[axis] = s[axis+1:].count()
	}
	return strides
}

// walk maps the place of an entry in the shape to offset + Σ index[axis]·strides[axis].
func (s shape) walk(offset int64, strides []int64) func(i int) int {
	return func(i int) int {
		place, rest := offset, int64(i)
		for axis := len(s) - 1; axis >= 0; axis-- {
			place += rest % s[axis] * strides[axis]
			rest /= s[axis]
		}
		return int(place)
	}
}

// align broadcasts tensors to one layout. A constant of one entry stays as it is.
func (t *tracer) align(n *node, args ...*tensor) ([]*tensor, layout, error) {
	rank := 0
	for _, arg := range args {
		rank = max(rank, len(arg.shape))
	}
	args, layouts := slices.Clone(args), make([]layout, len(args))
	joint, lead := layout{axis: -1}, slices.IndexFunc(args, (*tensor).varies)
	for k, arg := range args {
		l, err := t.layoutOf(arg)
		if layouts[k] = l.padded(rank); k == lead {
			joint = layouts[k]
		}
		if err != nil || arg.varies() && !joint.holdsPointsLike(layouts[k]) {
			return nil, joint, errMixes
		}
	}
	for k, arg := range args {
		if arg.isConstant() {
			c, err := t.forOnePoint(arg.reshaped(layouts[k].dims), joint)
			if err != nil {
				return nil, joint, err
			}
			args[k], layouts[k].dims = c, c.shape
		}
	}
	joint.dims = slices.Repeat(shape{1}, rank)
	for k, l := range layouts {
		for axis, size := range l.dims {
			if joint.dims[axis] == 1 {
				joint.dims[axis] = size
			} else if size != 1 && size != joint.dims[axis] {
				return nil, joint, fmt.Errorf("its operand of shape %v does not fit the shape %v of the others, for one point", args[k].shape, joint.dims)
			}
		}
	}
	if joint.dims.count() < 0 {
		return nil, joint, errAbsurd
	}
	for k, arg := range args {
		if count := layouts[k].dims.count(); count == joint.dims.count() || count == 1 && !arg.varies() {
			continue
		}
		var err error
		if args[k], err = t.pick(n, arg, joint, joint.dims.walk(0, layouts[k].dims.repeatingStrides())); err != nil {
			return nil, joint, err
		}
	}
	return args, joint, nil
}

// repeatingStrides is strides, but stays put along each axis of size 1.
func (s shape) repeatingStrides() []int64 {
	strides := s.strides()
	for axis, size := range s {
		if size == 1 {
			strides[axis] = 0
		}
	}
	return strides
}
