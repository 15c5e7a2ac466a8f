package structural

import (
	"math"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A function that is symmetric about two axes is periodic, and has a further axis at each multiple of their distance.
// So the axes of a function with very many periods need not be found one by one. Two are found on a short stretch,
// and their distance is corrected at the far end of the range. All that is then known of the function is one stretch between axes.
//
// With hinges, zigzags fold the range onto that stretch, as for any symmetric function (block_fold.go). Only the proof differs.
// A search over the whole block would visit every knot in every period. Instead, each fold z gets a search of its own, which
// shows that f(z(t)) − f(t) is nearly 0, and a last one holds the block for the stretch against f on that stretch.
// The work is then a few cells for each period, however many knots there are.
//
// A smooth activation cannot make a zigzag, and folds with cosines instead (block_periodic_smooth.go).

// period describes a function that has an axis of symmetry at axis + k·spacing, for each whole k.
type period struct{ axis, spacing float64 }

const (
	// With fewer stretches between axes, a function is not treated as periodic.
	fewestStretches = 24
	// With more, the checker would run out of cells.
	mostStretches = 500_000
	// cellsPerStretch is ample work for proving a fold on one stretch, for each point that it takes to resolve the stretch.
	cellsPerStretch = 50
)

// findPeriod returns the function's period, if it has many.
func (f *function) findPeriod(tolerance float64) (period, bool) {
	const noise = 1e-7 // an asymmetry up to this share of the function's size is taken for the rounding of a large argument
	allowed := noise * f.image.Mag()
	// The first axis is passed over, since one that is near the end is tested on little.
	var axes []float64
	for axis := range axesOf(f.head(tolerance), allowed) {
		axes = append(axes, axis)
		if len(axes) == 3 {
			break
		}
	}
	if len(axes) < 3 {
		return period{}, false
	}
	p := period{axes[1], axes[2] - axes[1]}
	if stretches := f.span.Width() / p.spacing; !(fewestStretches <= stretches && stretches <= mostStretches) {
		return period{}, false
	}
	p = p.corrected(f)
	// The points that resolve the function would show a narrow spike that breaks its period.
	for _, t := range f.points {
		if !(math.Abs(f.at(t)-f.at(p.fold(t))) <= allowed) {
			return period{}, false
		}
	}
	return p, true
}

// probes returns the ends of the function's range, and enough of the points between them to show the rounding of its folds.
func (f *function) probes() (points []float64) {
	const enough = 4096
	for i := 0; i < len(f.points)-1; i += 1 + len(f.points)/enough {
		points = append(points, f.points[i])
	}
	return append(points, f.span.Hi)
}

// head returns the start of the function's curve: enough for a few periods, if it has many.
func (f *function) head(tolerance float64) curve {
	const (
		headPoints = 4096
		// With so many points, resolve may have given up, and they may step over whole periods.
		crowded = 100_000
		// The stretch is then cut to one such part, and resolved again. Two cuts bring mostStretches within reach.
		part, cuts = 64, 2
	)
	c := f.resolve(tolerance)
	for cut := 0; cut < cuts && len(c.points) > crowded; cut++ {
		c = f.restricted(f.span.Lo, c.points[len(c.points)/part]).resolve(tolerance)
	}
	return curve{at: c.at, points: c.points[:min(len(c.points), headPoints)]}
}

// restricted returns the function on a part of its range.
func (f *function) restricted(lo, hi float64) *function {
	return &function{curve: curve{at: f.at}, ctx: f.ctx, span: interval.Interval{Lo: lo, Hi: hi}, image: f.image, program: f.program,
		gaps: f.gaps}
}

// corrected returns the period with its spacing measured from the farthest axis, since each period adds to the error of a near one.
func (p period) corrected(f *function) period {
	const (
		bracket = 1e-3 // in spacings: far more than the axis can have drifted
		reach   = 0.43 // in spacings: off any plateau around the axis
	)
	count := math.Floor((f.span.Hi-p.axis)/p.spacing) - 1
	guess := p.axis + count*p.spacing
	found := levelPoint(f.curve, guess-bracket*p.spacing, guess+bracket*p.spacing, reach*p.spacing)
	if math.Abs(found-guess) < bracket*p.spacing/2 {
		p.spacing = (found - p.axis) / count
	}
	return p
}

// fold returns the point of the stretch after the axis at which the function has the same value as at t.
func (p period) fold(t float64) float64 {
	return p.axis + math.Abs(math.Remainder(t-p.axis, 2*p.spacing))
}

// axesIn returns the axes that lie inside the span.
func (p period) axesIn(span interval.Interval) (axes []float64) {
	const edge = 1e-9 // in spacings: an axis that is nearer to an end is that end
	first := math.Ceil((span.Lo-p.axis)/p.spacing + edge)
	last := math.Floor((span.Hi-p.axis)/p.spacing - edge)
	for k := first; k <= last; k++ {
		axes = append(axes, p.axis+k*p.spacing)
	}
	return axes
}

// periodicSymmetry returns the zigzags that fold a function with many periods onto one stretch, or nil.
func (f *function) periodicSymmetry(tolerance float64) *symmetry {
	// With fewer stretches one search proves the block quickly, and takes none of the tolerance.
	const fewestProvedByFolds = 128
	p, found := f.findPeriod(tolerance)
	if !found {
		return nil
	}
	axes := p.axesIn(f.span)
	if len(axes) < fewestProvedByFolds {
		return nil
	}
	m := foldAt(curve{at: f.at, points: f.probes()}, axes, 0)
	m.half = f.restricted(m.half.ends()).resolve(tolerance)
	m.stretches = len(axes) + 1
	return m
}

// foldSlack returns the part of the tolerance that the searches of the folds may lose. Their cells go as its seventh root,
// so it is small unless they are slow.
func (m *symmetry) foldSlack(tolerance float64) float64 {
	const (
		usualPart, slowPart = 48, 10
		slowStretches       = 5000
		asymmetries         = 4 // the sampled asymmetry is allowed so many times over
	)
	if m.stretches > slowStretches {
		return tolerance/slowPart + asymmetries*m.err
	}
	return tolerance/usualPart + asymmetries*m.err
}

// aroundByFolds puts the folds in front of a block for the half, each with a proof of its own. Together they may lose the slack.
func (m *symmetry) aroundByFolds(parts *circuit.Parts, half *circuit.Block, slack float64) *circuit.Block {
	if half == nil || len(half.Stage.Slopes) == 0 {
		return nil
	}
	const firstShare = 0.7 // each fold takes this share of the slack that is left, since it covers more periods than all later ones
	b := *half
	for _, z := range m.folds {
		proof := circuit.FoldProof{Error: firstShare * slack, Cells: cellsPerStretch * m.stretches * len(m.half.points)}
		b.Folds = append(b.Folds, parts.Polylines(z.xs, z.ys))
		b.FoldProofs = append(b.FoldProofs, proof)
		b.Error += proof.Error
		slack -= proof.Error
	}
	return &b
}
