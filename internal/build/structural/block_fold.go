package structural

import (
	"iter"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
)

// A function that is symmetric about an axis a needs a block for only one side: f(t) = f(a + |t − a|), and the absolute value
// is one neuron. With many axes, as a periodic function has, the fold is a zigzag that maps each stretch between axes onto
// the longest. Folds can follow each other, and the stretches that they cover multiply while their neurons add.
//
// A function may also be symmetric once a line is taken off, as softplus(t) − t/2 is. The line's slope is called the tilt.
// A fold has slopes ±1, so it does not magnify an error in t.

// symmetry folds a function onto one of the stretches that it repeats: f(t) = tilt·t + half(fold(t)), to within err.
type symmetry struct {
	folds []zigzag
	tilt  float64
	half  curve
	err   float64
	// stretches is their number, for a periodic function whose folds are proved one by one; else 0.
	stretches int
}

// folded returns folds followed by a block for the stretch that they map onto.
func folded(r blockRequest) *circuit.Block {
	const asymmetryPart = 8 // the asymmetry may take at most one such part of the tolerance
	c := r.resolve(r.tolerance)
	if r.symmetry == nil {
		r.symmetry = r.periodicSymmetry(r.tolerance)
	}
	if r.symmetry == nil {
		r.symmetry = findSymmetry(c, r.image.Mag())
	}
	m := r.symmetry
	if len(m.folds) == 0 || len(m.folds) >= r.limits.Depth || !(m.err < r.tolerance/asymmetryPart) {
		return nil
	}
	r.function, r.room = &function{curve: m.half}, nil
	r.limits.Depth -= len(m.folds)
	if m.stretches > 0 {
		slack := m.foldSlack(r.tolerance)
		r.tolerance -= slack
		return m.aroundByFolds(r.parts, r.cheapest(foldableKinds), slack)
	}
	r.tolerance -= 2 * m.err // it was only sampled
	return m.around(r.parts, r.cheapest(foldableKinds), len(c.points))
}

// zigzag is a polyline with slopes ±1.
type zigzag struct{ xs, ys []float64 }

func (z zigzag) at(x float64) float64 {
	i, _ := slices.BinarySearch(z.xs[1:len(z.xs)-1], x)
	return z.ys[i] + math.Copysign(1, z.ys[i+1]-z.ys[i])*(x-z.xs[i])
}

// preimages returns the points that the zigzag sends to the given ones, and its own kinks.
func (z zigzag) preimages(ys []float64) []float64 {
	xs := slices.Clone(z.xs[1 : len(z.xs)-1])
	for i := range len(z.xs) - 1 {
		for _, y := range ys {
			if (y-z.ys[i])*(y-z.ys[i+1]) < 0 {
				xs = append(xs, z.xs[i]+math.Abs(y-z.ys[i]))
			}
		}
	}
	return xs
}

// foldOnto returns the zigzag with the given ends and kinks that leaves its longest piece in place, and that piece.
func foldOnto(xs []float64) (z zigzag, lo, hi float64) {
	const tie = 1e-9 // of pieces that differ by no more, the first is kept
	kept := 0
	for i := range len(xs) - 1 {
		if xs[i+1]-xs[i] > (xs[kept+1]-xs[kept])*(1+tie) {
			kept = i
		}
	}
	ys := slices.Clone(xs)
	for i, sign := kept+1, -1.0; i+1 < len(xs); i, sign = i+1, -sign {
		ys[i+1] = ys[i] + sign*(xs[i+1]-xs[i])
	}
	for i, sign := kept, 1.0; i > 0; i, sign = i-1, -sign {
		ys[i-1] = ys[i] + sign*(xs[i]-xs[i-1])
	}
	return zigzag{xs, ys}, xs[kept], xs[kept+1]
}

// findSymmetry looks for axes of symmetry among the turning points, and then, with a tilt, at 0 and in the middle.
// It returns a symmetry without folds if there is none.
func findSymmetry(c curve, size float64) *symmetry {
	const noise = 1e-11 // as a share of the function's size
	lo, hi := c.ends()
	tolerance := noise * size
	if m := foldAt(c, slices.Collect(axesOf(c, tolerance)), 0); m.err <= tolerance {
		return m
	}
	for _, axis := range []float64{0, lo/2 + hi/2} {
		reach := min(axis-lo, hi-axis)
		if tilt := (c.at(axis+reach) - c.at(axis-reach)) / (2 * reach); reach > 0 && c.isSymmetric(axis, tilt, tolerance) {
			if m := foldAt(c, []float64{axis}, tilt); m.err <= tolerance {
				return m
			}
		}
	}
	return &symmetry{}
}

// isSymmetric reports whether the curve, less the tilt, is the same on both sides of the axis.
func (c curve) isSymmetric(axis, tilt, tolerance float64) bool {
	lo, hi := c.ends()
	reach := min(axis-lo, hi-axis)
	// The probes are irregular, so that no period hides an asymmetry from them all.
	for _, share := range []float64{0.97, 0.71, 0.43, 0.19, 0.037} {
		if t := share * reach; !(math.Abs(c.at(axis+t)-c.at(axis-t)-2*tilt*t) <= tolerance) {
			return false
		}
	}
	return reach > 0
}

// axesOf yields, in rising order, the turning points about which the curve is symmetric.
func axesOf(c curve, tolerance float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		before, last := c.points[0], c.at(c.points[0])
		rising, previous := 0.0, math.Inf(-1)
		for i, x := range c.points[1:] {
			y := c.at(x)
			if y == last {
				continue
			}
			if (y-last)*rising < 0 {
				if axis := turningPoint(c, before, x); axis > previous && c.isSymmetric(axis, 0, tolerance) {
					previous = axis
					if !yield(axis) {
						return
					}
				}
			}
			rising = math.Copysign(1, y-last)
			before, last = c.points[i], y
		}
	}
}

// turningPoint finds the point between a and b at equal distances from which the curve is level.
func turningPoint(c curve, a, b float64) float64 {
	const edgePart = 16 // at an end of the range, the distance is one such part of the bracket
	lo, hi := c.ends()
	reach := min(b-a, a-lo, hi-b)
	if reach <= 0 {
		reach = (b - a) / edgePart
		a, b = a+reach, b-reach
	}
	return levelPoint(c, a, b, reach)
}

// levelPoint bisects for a point between a and b where the curve has the same value at that reach on either side.
func levelPoint(c curve, a, b, reach float64) float64 {
	const resolution, zero = 1e-16, 1e-13 // as shares of the bracket
	lean := func(t float64) bool { return c.at(t+reach) > c.at(t-reach) }
	width := b - a
	for start := lean(a); b-a > resolution*width && a < a/2+b/2 && a/2+b/2 < b; {
		if lean(a/2+b/2) == start {
			a = a/2 + b/2
		} else {
			b = a/2 + b/2
		}
	}
	if math.Abs(a) < zero*width {
		return 0
	}
	return a
}

// foldAt folds at the axes. Many axes are folded a few at a time, since levels multiply where neurons add.
func foldAt(c curve, axes []float64, tilt float64) *symmetry {
	const maxAxesAtOnce, radix = 6, 4 // with more axes, each fold takes the range down to about a quarter
	if len(axes) == 0 {
		return &symmetry{err: math.Inf(1)}
	}
	m := &symmetry{tilt: tilt}
	lo, hi := c.ends()
	for len(axes) > 0 {
		stride := 1
		if len(axes) > maxAxesAtOnce {
			stride = (len(axes) + radix) / radix
		}
		xs := []float64{lo}
		for i := stride - 1; i < len(axes); i += stride {
			xs = append(xs, axes[i])
		}
		var z zigzag
		z, lo, hi = foldOnto(append(xs, hi))
		m.folds = append(m.folds, z)
		axes = curve{points: axes}.inside(lo, hi)
	}
	m.half.at = func(u float64) float64 { return c.at(u) - tilt*u }
	m.half.points = slices.Concat([]float64{lo}, c.inside(lo, hi), []float64{hi})
	for _, t := range c.points {
		u := t
		for _, z := range m.folds {
			u = z.at(u)
		}
		m.err = max(m.err, math.Abs(c.at(t)-tilt*t-m.half.at(min(max(u, lo), hi))))
	}
	return m
}

// around puts the folds in front of a block for the half.
func (m *symmetry) around(parts *circuit.Parts, half *circuit.Block, points int) *circuit.Block {
	const (
		maxKinks    = 4 * circuit.MaxKnots // the proof visits each kink of the unfolded function
		sliverShare = 0x1p-47              // of the range's size: more than the folds' rounding moves a kink
	)
	if half == nil || len(half.Stage.Slopes) == 0 {
		return nil
	}
	b := *half
	b.Tilt = m.tilt
	b.Error += 2 * m.err
	var kinks []float64
	for k, slope := range b.Stage.Slopes {
		kinks = append(kinks, (parts.Break()-b.Stage.Biases[k])/slope)
	}
	for _, z := range slices.Backward(m.folds) {
		if len(kinks)*len(z.xs) > maxKinks {
			return nil
		}
		kinks = z.preimages(kinks)
		b.Folds = slices.Insert(b.Folds, 0, parts.Polylines(z.xs, z.ys))
	}
	// A kink's place is not a float, so the proof gives each a sliver of its own.
	ends := m.folds[0].xs
	sliver := sliverShare * max(-ends[0], ends[len(ends)-1])
	for _, t := range kinks {
		b.Cuts = append(b.Cuts, t-sliver, t+sliver)
	}
	slices.Sort(b.Cuts)
	b.Cells = proofCells(len(kinks), points)
	return &b
}
