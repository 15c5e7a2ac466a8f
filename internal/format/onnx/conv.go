package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/format/chain"
	"github.com/epsnet/epsnet/internal/model"
)

// window is how a convolution's kernel moves along one axis. At place p, its entry k reads place p·stride + k·dilation − before.
type window struct{ size, kernel, stride, dilation, before, places int64 }

// conv reads x of shape [N, channels, ...] with weights of shape [filters, channels/groups, ...]. Padding is zero.
func (t *tracer) conv(n *node, args []*tensor) (*tensor, error) {
	x, w, bias := args[0], args[1], args[2]
	l, err := t.layoutOf(x)
	groups := n.int("group", 1)
	switch {
	case !x.varies() || !w.isConstant() || bias != nil && !bias.isConstant():
		return nil, errors.New("it must apply constant weights to the network's values")
	case err != nil || l.axis > 0:
		return nil, errMixes
	case len(x.shape) < 3 || len(w.shape) != len(x.shape) || w.shape.count() == 0 || groups < 1 || w.shape[0]%groups != 0 ||
		l.dims[1]%groups != 0 || w.shape[1] != l.dims[1]/groups:
		return nil, fmt.Errorf("its weights of shape %v, in %d groups, do not fit the shape %v that it receives", w.shape, groups, l.dims)
	case bias != nil && !slices.Equal(bias.shape, w.shape[:1]):
		return nil, fmt.Errorf("its bias must have the shape %v", w.shape[:1])
	}
	windows, err := windowsOf(n, l.dims[2:], w.shape[2:])
	if err != nil {
		return nil, err
	}
	strides, filters, terms := l.dims.strides(), w.shape[0], w.shape[1:].count()
	l.dims = shape{l.dims[0], filters}
	for _, window := range windows {
		l.dims = append(l.dims, window.places)
	}
	places, kernel := l.dims[2:].count(), w.shape[2:].count()
	y, err := t.recordLinear(n, linearMap{int(terms), func(i int) chain.Row {
		image, filter := int64(i)/places/filters, int64(i)/places%filters
		return func(k int) (int, float64) {
			channel := filter/(filters/groups)*w.shape[1] + int64(k)/kernel
			from, place, entry := image*strides[0]+channel*strides[1], int64(i), int64(k)
			for axis, window := range slices.Backward(windows) {
				at := place%window.places*window.stride + entry%window.kernel*window.dilation - window.before
				if at < 0 || at >= window.size {
					return 0, 0
				}
				from, place, entry = from+at*strides[2+axis], place/window.places, entry/window.kernel
			}
			return int(from), w.at(int(filter*terms) + k)
		}
	}}, l, x, w)
	if err != nil || bias == nil {
		return y, err
	}
	spread := bias.reshaped(l.dims)
	spread.at = func(i int) float64 { return bias.at(int(int64(i) / places % filters)) }
	return y, t.addBias(y, spread)
}

func windowsOf(n *node, sizes, kernel shape) ([]window, error) {
	var errs []error
	attribute := func(name string, count int, least int64) []int64 {
		values, err := n.ints(name, nil)
		if !n.has(name) {
			return slices.Repeat([]int64{least}, count)
		}
		if err != nil || len(values) != count || slices.Min(values) < least || slices.Max(values) > model.MaxNeurons {
			errs = append(errs, fmt.Errorf("its attribute %s must list %d numbers from %d to %d", name, count, least, model.MaxNeurons))
		}
		return values
	}
	rank := len(sizes)
	strides, dilations, pads := attribute("strides", rank, 1), attribute("dilations", rank, 1), attribute("pads", 2*rank, 0)
	stated := attribute("kernel_shape", rank, 1)
	switch {
	case errs != nil:
		return nil, errs[0]
	case n.has("kernel_shape") && !slices.Equal(stated, kernel) || slices.Max(kernel) > model.MaxNeurons:
		return nil, fmt.Errorf("its weights have a kernel of shape %v, which is too large or is not its kernel_shape", kernel)
	}
	var windows []window
	for axis, size := range sizes {
		w := window{size: size, kernel: kernel[axis], stride: strides[axis], dilation: dilations[axis], before: pads[axis]}
		span, padding := (w.kernel-1)*w.dilation+1, pads[axis]+pads[rank+axis]
		needed := (size-1)/w.stride*w.stride + span - size // for ⌈size/stride⌉ places
		switch mode := n.text("auto_pad", "NOTSET"); {
		case mode == "NOTSET", mode == "VALID" && padding == 0:
		case mode == "SAME_UPPER" && padding == 0 && needed >= 0:
			w.before, padding = needed/2, needed
		case mode == "SAME_LOWER" && padding == 0 && needed >= 0:
			w.before, padding = needed-needed/2, needed
		default:
			return nil, fmt.Errorf("its auto_pad, %.40q, is not supported with these pads and strides; export it with plain pads", mode)
		}
		if size+padding < span {
			return nil, errEmpty
		}
		w.places = (size+padding-span)/w.stride + 1
		windows = append(windows, w)
	}
	return windows, nil
}
