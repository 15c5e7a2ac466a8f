package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// These operators choose, repeat or reorder entries. They serve constants and values alike, and cost no neuron.

// move returns the tensor whose entry i, for one point, is entry j of source k.
func (t *tracer) move(n *node, sources []*tensor, l layout, from func(i int) (k, j int)) (*tensor, error) {
	y := &tensor{element: sources[0].element, shape: l.dims, filled: len(sources) == 1 && sources[0].isUniform()}
	for _, source := range sources {
		switch {
		case source.fixed:
			return nil, errUnfolded
		case source.element != y.element:
			return nil, fmt.Errorf("it joins %v and %v; all must have one type", source.element, y.element)
		}
		y.fromShape, y.unfolded = y.fromShape || source.fromShape, y.unfolded || source.unfolded
		y.derivations = max(y.derivations, source.derivations+1)
	}
	if slices.ContainsFunc(sources, (*tensor).varies) {
		return t.append(operation{node: n, kind: moveKind, args: sources, from: from}, y.element, l)
	}
	y.at = func(i int) float64 {
		k, j := from(i)
		return sources[k].at(j)
	}
	switch count := l.dims.count(); {
	case count >= 0 && count <= maxShort:
		return y.withEntries(y.entries()), nil
	case y.derivations > maxDerivations:
		return nil, errDerived
	}
	return y, nil
}

// pick is move for one source.
func (t *tracer) pick(n *node, x *tensor, l layout, from func(i int) int) (*tensor, error) {
	return t.move(n, []*tensor{x}, l, func(i int) (int, int) { return 0, from(i) })
}

func (t *tracer) transpose(n *node, args []*tensor) (*tensor, error) {
	order, err := n.ints("perm", nil)
	if err != nil {
		return nil, err
	}
	if _, given := n.attributes["perm"]; !given {
		for axis := range slices.Backward(args[0].shape) {
			order = append(order, int64(axis))
		}
	}
	return t.permute(n, args[0], order...)
}

func (t *tracer) permute(n *node, x *tensor, order ...int64) (*tensor, error) {
	before, err := t.layoutOf(x)
	if err != nil {
		return nil, err
	}
	after := layout{axis: -1, within: before.within}
	var strides []int64
	for k, axis := range order {
		if axis < 0 || axis >= int64(len(x.shape)) || len(order) != len(x.shape) || slices.Index(order, axis) != k {
			break
		}
		if int(axis) == before.axis {
			after.axis = k
		}
		after.dims, strides = append(after.dims, before.dims[axis]), append(strides, before.dims.strides()[axis])
	}
	if len(after.dims) != len(x.shape) {
		return nil, fmt.Errorf("its order %v does not name each of %d axes once", order, len(x.shape))
	}
	return t.pick(n, x, after, after.dims.walk(0, strides))
}

// slice takes its lists as attributes before opset 10, and as inputs from then on.
func (t *tracer) slice(n *node, args []*tensor) (*tensor, error) {
	starts, startsErr := n.ints("starts", args[1])
	ends, endsErr := n.ints("ends", args[2])
	axes, axesErr := n.ints("axes", args[3])
	steps, stepsErr := n.ints("steps", args[4])
	l, err := t.layoutOf(args[0])
	if err := errors.Join(startsErr, endsErr, axesErr, stepsErr, err); err != nil {
		return nil, err
	}
	if steps == nil {
		steps = slices.Repeat([]int64{1}, len(starts))
	}
	if args[3] == nil && !n.has("axes") {
		for axis := range starts {
			axes = append(axes, int64(axis))
		}
	}
	if len(starts) == 0 || len(ends) != len(starts) || len(axes) != len(starts) || len(steps) != len(starts) || slices.Contains(steps, 0) {
		return nil, errors.New("it needs a start, an end and a step other than 0 for each of its axes")
	}
	whole, offset, strides := args[0].shape, int64(0), l.dims.strides()
	var done []int
	for k, named := range axes {
		start, end, step := starts[k], ends[k], steps[k]
		axis, err := t.checkAxis(l, named)
		if errors.Is(err, errMixes) && start == 0 && step == 1 && end >= whole[axisOf(named, len(whole))] {
			continue // it keeps every point
		}
		switch {
		case err != nil:
			return nil, err
		case slices.ContainsFunc([]int64{start, end, step}, t.followsBatch):
			return nil, errMixes
		case slices.Contains(done, axis):
			return nil, errors.New("it names an axis twice")
		}
		size := l.dims[axis]
		start, end = axisOf(start, int(size)), axisOf(end, int(size))
		if step > 0 {
			start, end = min(max(start, 0), size), min(max(end, 0), size)
			l.dims[axis] = max(end-start+step-1, 0) / step
		} else {
			start, end = min(max(start, 0), size-1), min(max(end, -1), size-1)
			if l.dims[axis] = (start - end - step - 1) / -step; start <= end {
				return nil, errEmpty // and runtimes differ on a backward slice that ends at the largest integer
			}
		}
		offset += start * strides[axis]
		strides[axis] *= min(max(step, -size), size) // a longer step is never taken
		done = append(done, axis)
	}
	return t.pick(n, args[0], l, l.dims.walk(offset, strides))
}

// split gives each output its part. With no sizes the parts are equal, but from opset 18 the last may be smaller.
func (t *tracer) split(n *node, args []*tensor) (*tensor, error) {
	sizes, sizesErr := n.ints("split", args[1])
	l, err := t.layoutOf(args[0])
	if err := errors.Join(sizesErr, err); err != nil {
		return nil, err
	}
	axis, err := t.checkAxis(l, n.int("axis", 0))
	if err != nil {
		return nil, err
	}
	size, parts := l.dims[axis], int64(len(n.outputs))
	if part := (size + parts - 1) / parts; sizes == nil && n.int("num_outputs", parts) == parts && (n.has("num_outputs") || size%parts == 0) {
		sizes = append(slices.Repeat([]int64{part}, len(n.outputs)-1), size-part*(parts-1))
	}
	total := int64(0)
	for _, part := range sizes {
		total += part
	}
	if len(sizes) != len(n.outputs) || total != size || slices.Min(sizes) < 0 {
		return nil, fmt.Errorf("it cannot share %d entries among its %d outputs", size, parts)
	}
	offset, strides := int64(0), l.dims.strides()
	for _, part := range sizes {
		l.dims = slices.Clone(l.dims)
		l.dims[axis] = part
		y, err := t.pick(n, args[0], l, l.dims.walk(offset, strides))
		if err != nil {
			return nil, err
		}
		n.results, offset = append(n.results, y), offset+part*strides[axis]
	}
	return n.results[0], nil
}

func (t *tracer) gather(n *node, args []*tensor) (*tensor, error) {
	return t.gatherAlong(n, args[0], args[1], n.int("axis", 0))
}

// gatherND is Gather along the first axis if each index has one coordinate, which is how PyTorch writes x[:, [2, 0]].
func (t *tracer) gatherND(n *node, args []*tensor) (*tensor, error) {
	indices := args[1]
	if n.int("batch_dims", 0) != 0 || last(indices.shape) != 1 {
		return nil, errors.New("it is supported only with no batch_dims, and indices of one coordinate")
	}
	return t.gatherAlong(n, args[0], indices.reshaped(indices.shape[:len(indices.shape)-1]), 0)
}

// extractFeatures is scikit-learn's choice of columns.
func (t *tracer) extractFeatures(n *node, args []*tensor) (*tensor, error) {
	if len(args[0].shape) < 2 {
		return nil, errors.New("it must read a table with a row for each point")
	}
	return t.gatherAlong(n, args[0], args[1].reshaped(shape{args[1].shape.count()}), -1)
}

func (t *tracer) gatherAlong(n *node, x, indices *tensor, named int64) (*tensor, error) {
	picks, picksErr := indices.reshaped(shape{indices.shape.count()}).integers()
	l, err := t.layoutOf(x)
	if err := errors.Join(picksErr, err, t.charge(int64(len(picks)))); err != nil {
		return nil, err
	}
	axis, err := t.checkAxis(l, named)
	if err != nil {
		return nil, err
	}
	size, step := int(l.dims[axis]), int(l.dims[axis+1:].count())
	for k, index := range picks {
		if picks[k] = axisOf(index, size); picks[k] < 0 || picks[k] >= int64(size) || t.followsBatch(index) {
			return nil, errors.New("its index is out of range")
		}
	}
	l.dims = slices.Concat(l.dims[:axis], indices.shape, l.dims[axis+1:])
	if l.axis > axis {
		l.axis += len(indices.shape) - 1
	}
	return t.pick(n, x, l, func(i int) int {
		row := i / step
		return (row/len(picks)*size+int(picks[row%len(picks)]))*step + i%step
	})
}

func (t *tracer) concat(n *node, args []*tensor) (*tensor, error) {
	if len(args) == 1 {
		return args[0], nil
	}
	l, err := t.layoutOf(args[max(slices.IndexFunc(args, (*tensor).varies), 0)])
	if err != nil {
		return nil, err
	}
	axis, err := t.checkAxis(l, n.int("axis", maxRank))
	if err != nil {
		return nil, err
	}
	var sizes []int64
	for k, arg := range args {
		if len(arg.shape) != len(l.dims) {
			return nil, errors.New("it joins tensors with different numbers of axes")
		}
		if arg.isConstant() {
			if args[k], err = t.forOnePoint(arg, l); err != nil || l.axis >= 0 && arg.shape[l.axis] == 1 {
				return nil, errMixes
			}
		}
		part, err := t.layoutOf(args[k])
		if err != nil || arg.varies() && !part.holdsPointsLike(l) || t.followsBatch(part.dims[axis]) {
			return nil, errMixes
		}
		if !slices.Equal(part.dims[:axis], l.dims[:axis]) || !slices.Equal(part.dims[axis+1:], l.dims[axis+1:]) {
			return nil, fmt.Errorf("it joins the shapes %v and %v, which differ off its axis", part.dims, l.dims)
		}
		sizes = append(sizes, part.dims[axis])
	}
	return t.join(n, args, sizes, l, axis)
}

// join lays tensors end to end along an axis, on which they have the given sizes.
func (t *tracer) join(n *node, parts []*tensor, sizes []int64, l layout, axis int) (*tensor, error) {
	starts := []int64{0}
	for _, size := range sizes {
		if starts = append(starts, last(starts)+size); last(starts) > maxCount {
			return nil, errAbsurd
		}
	}
	l.dims[axis] = last(starts)
	total, step := last(starts), l.dims[axis+1:].count()
	return t.move(n, parts, l, func(i int) (int, int) {
		row := int64(i) / step
		after, _ := slices.BinarySearch(starts, row%total+1)
		k := after - 1
		return k, int((row/total*sizes[k]+row%total-starts[k])*step + int64(i)%step)
	})
}

func (t *tracer) expand(n *node, args []*tensor) (*tensor, error) {
	target, err := filled(args[1], scalar(args[0].element, 0))
	if err != nil {
		return nil, err
	}
	aligned, l, err := t.align(n, args[0], target)
	switch {
	case err != nil:
		return nil, err
	case args[0].fixed:
		return nil, errUnfolded
	case args[0].varies():
		return t.pick(n, aligned[0], l, func(i int) int { return i })
	}
	return t.pick(n, args[0], l, l.dims.walk(0, layout{dims: args[0].shape, axis: -1}.padded(len(l.dims)).dims.repeatingStrides()))
}

func (t *tracer) tile(n *node, args []*tensor) (*tensor, error) {
	repeats, repeatsErr := args[1].integers()
	l, err := t.layoutOf(args[0])
	if err := errors.Join(repeatsErr, err); err != nil {
		return nil, err
	}
	if len(repeats) != len(l.dims) {
		return nil, errors.New("it needs a count for each axis")
	}
	// Each axis is walked as two: the repeats, which stay put, and the entries.
	var doubled shape
	var strides []int64
	for axis, stride := range l.dims.strides() {
		if _, err := t.checkAxis(l, int64(axis)); err != nil && repeats[axis] != 1 {
			return nil, err
		}
		doubled, strides = append(doubled, repeats[axis], l.dims[axis]), append(strides, 0, stride)
		if l.dims[axis] = (shape{repeats[axis], l.dims[axis]}).count(); l.dims.count() < 0 {
			return nil, errAbsurd
		}
	}
	return t.pick(n, args[0], l, doubled.walk(0, strides))
}

// pad puts a constant before and after the entries of each axis. Its arguments are attributes before opset 11.
func (t *tracer) pad(n *node, args []*tensor) (*tensor, error) {
	x, filler := args[0], cmp.Or(args[2], scalar(args[0].element, n.float("value", 0)))
	pads, padsErr := n.ints("pads", args[1])
	l, err := t.layoutOf(x)
	rank := len(x.shape)
	switch err := errors.Join(padsErr, err); {
	case err != nil:
		return nil, err
	case n.text("mode", "constant") != "constant" || !filler.isConstant() || filler.shape.count() != 1:
		return nil, errors.New("it is supported only with one constant as its filling")
	case rank == 0 || len(pads) != 2*rank || slices.Min(pads) < 0:
		return nil, errors.New("it needs two counts for each axis, and none below 0")
	}
	before, strides := slices.Clone(l.dims), l.dims.strides()
	for axis := range rank {
		if _, err := t.checkAxis(l, int64(axis)); err != nil && pads[axis]+pads[rank+axis] > 0 {
			return nil, err
		}
		l.dims[axis] += pads[axis] + pads[rank+axis]
	}
	return t.move(n, []*tensor{x, filler}, l, func(i int) (int, int) {
		place, rest := int64(0), int64(i)
		for axis, size := range slices.Backward(l.dims) {
			at := rest%size - pads[axis]
			if at < 0 || at >= before[axis] {
				return 1, 0
			}
			place, rest = place+at*strides[axis], rest/size
		}
		return 0, int(place)
	})
}
