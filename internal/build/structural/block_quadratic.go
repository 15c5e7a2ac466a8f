package structural

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A piecewise quadratic needs only tolerance^(−1/3) pieces, where a polyline needs tolerance^(−1/2). A network can compute one
// with two squares, however many pieces it has.
//
// On a piece where a polyline p has slope m, p² is a parabola with leading coefficient m². So let p have slope ±√bend on the pieces
// that bend upwards, and be flat on the rest, and let q do the same for those that bend downwards. Then the spline less p² − q² is
// linear on every piece: a third polyline l. All three have the same knots, so one stage of neurons gives them all.
// The squares are saw-teeth, whose neurons grow only as the logarithm of the tolerance.

// spline is continuous, and between knots a and b it is its chord plus bend·(t−a)·(t−b).
type spline struct {
	xs, ys, bends []float64
	err           float64
}

const (
	maxSplineKnots = 20_000
	probes         = 32
	probeMargin    = 1.02 // the probes miss the peak of a cubic error by about 1%
)

// probeShares are Chebyshev's points, as shares of a piece.
var probeShares = func() (shares [probes - 1]float64) {
	for k := range shares {
		shares[k] = (1 - math.Cos(math.Pi*float64(k+1)/probes)) / 2
	}
	return shares
}()

// bendWithin returns a bend that keeps a piece within the tolerance, and its error.
// Each probe allows an interval of bends, and the result is the middle of what they all allow.
func bendWithin(c curve, a, b, tolerance float64) (bend, err float64, ok bool) {
	ya, yb := c.at(a), c.at(b)
	var buffer [2 * probes]point // the parabola's depth at a probe, and the function's, both over the room
	seen := buffer[:0]
	lo, hi := math.Inf(-1), math.Inf(1)
	fits := func(t float64) bool {
		if a < t && t < b {
			room := c.roomAt(t)
			p := point{(t - a) * (b - t) / room, (ya + (yb-ya)*((t-a)/(b-a)) - c.at(t)) / room}
			seen = append(seen, p)
			lo, hi = max(lo, (p.y-tolerance)/p.x), min(hi, (p.y+tolerance)/p.x)
		}
		return lo <= hi
	}
	for k := range probeShares {
		// The stride spreads the first probes out, so that a misfit shows early.
		if !fits(a + (b-a)*probeShares[(7+k*16)%len(probeShares)]) {
			return 0, 0, false
		}
	}
	if slices.ContainsFunc(c.inside(a, b), func(t float64) bool { return !fits(t) }) {
		return 0, 0, false
	}
	bend = lo/2 + hi/2
	if math.IsNaN(bend) || math.IsInf(bend, 0) {
		bend = 0
	}
	for _, p := range seen {
		err = max(err, math.Abs(p.y-bend*p.x))
	}
	return bend, err, true
}

// fitSpline makes each piece as long as the tolerance allows. It returns nil if that takes too many.
// The search for a piece's end starts from the last width, strides until it has a fit and a misfit, and then bisects.
func fitSpline(c curve, tolerance float64, most int) *spline {
	const (
		firstStride, strideGrowth, maxShrink = 0.02, 3, 7 // as shares of the width; neighbours are mostly alike
		resolution                           = 0.004
	)
	a, end := c.ends()
	s := &spline{xs: []float64{a}, ys: []float64{c.at(a)}}
	for width := end - a; a < end; {
		if len(s.xs) > most {
			return nil
		}
		good, bad := a, math.Inf(1)
		var bend, err float64
		for stride := firstStride; good < end && bad-good > resolution*(good-a); stride *= strideGrowth {
			b := max(min(a+width, end), interval.NextUp(good))
			if b >= bad {
				break
			}
			if k, e, ok := bendWithin(c, a, b, tolerance/probeMargin); ok {
				good, bend, err = b, k, e
			} else {
				bad = b
			}
			switch {
			case math.IsInf(bad, 1):
				width *= 1 + stride
			case good == a:
				width /= 1 + min(stride, maxShrink)
			default:
				width = good/2 + bad/2 - a
			}
		}
		if good == a {
			return nil
		}
		s.xs, s.ys = append(s.xs, good), append(s.ys, c.at(good))
		s.bends = append(s.bends, bend)
		s.err = max(s.err, err*probeMargin)
		width = min(good-a, end-good)
		a = good
	}
	return s
}

// root returns the values at the knots of a polyline whose square has the spline's bends of one sign, and
// none elsewhere. Its slopes turn towards 0, from the longest step outwards, to keep that square cheap.
func (s *spline) root(sign float64) []float64 {
	steps := make([]float64, len(s.bends))
	for i, bend := range s.bends {
		steps[i] = math.Sqrt(max(sign*bend, 0)) * (s.xs[i+1] - s.xs[i])
	}
	longest := slices.Index(steps, slices.Max(steps))
	p := make([]float64, len(s.xs))
	p[longest], p[longest+1] = -steps[longest]/2, steps[longest]/2
	for i := longest + 1; i < len(steps); i++ {
		p[i+1] = p[i] - math.Copysign(steps[i], p[i])
	}
	for i := longest - 1; i >= 0; i-- {
		p[i] = p[i+1] - math.Copysign(steps[i], p[i+1])
	}
	middle := slices.Min(p)/2 + slices.Max(p)/2
	for i := range p {
		p[i] -= middle
	}
	return p
}

// splineShares are the shares of the tolerance that the spline is tried with. The squares get the rest.
var splineShares = []float64{0.95, 0.85, 0.72, 0.55}

// quadratic returns the cheapest block of the form l + p² − q².
func quadratic(r blockRequest) (best *circuit.Block) {
	const manyKnots = 200 // beside so many the squares are cheap, so the largest share is best
	c := r.resolve(r.tolerance).within(r.room)
	most := min(r.mostKnots(), 2*c.chordPieces(r.tolerance)+estimateSlack, maxSplineKnots)
	if r.limits.Depth == 1 {
		most = 1 // the one layer goes to the square
	}
	for _, share := range splineShares {
		s := fitSpline(c, share*r.tolerance, int(most))
		if s == nil {
			break
		}
		if b := s.block(r.parts, r.tolerance, r.limits, len(c.points)); r.parts.Price(b, r.limits) < r.parts.Price(best, r.limits) {
			best, b.Room = b, r.room
		}
		if len(s.xs) == 2 || len(s.xs) > manyKnots {
			break
		}
	}
	return best
}

// block builds the spline, with squares that use up the tolerance. It returns nil if they cannot.
func (s *spline) block(parts *circuit.Parts, tolerance float64, limits circuit.Limits, points int) *circuit.Block {
	const proofShare = 0.002 // of the tolerance, which the proof may lose
	b := &circuit.Block{Error: s.err + proofShare*tolerance, Cells: proofCells(len(s.xs), points)}
	rest := slices.Clone(s.ys)
	curves := [][]float64{rest}
	for _, sign := range []float64{1, -1} {
		p := s.root(sign)
		// A square this small is left out, and its mean put in its place.
		if height := slices.Max(p) * slices.Max(p); height/2 < (tolerance-b.Error)/4 {
			b.Error += height / 2
			for i := range rest {
				rest[i] += sign * (height/2 - p[i]*p[i])
			}
			continue
		}
		for i := range rest {
			rest[i] -= sign * p[i] * p[i]
		}
		curves = append(curves, p)
		b.Squares = append(b.Squares, circuit.Square{Sign: sign})
	}
	b.Stage = parts.Polylines(s.xs, curves...)
	limits.Depth -= min(len(b.Stage.Slopes), 1)
	left := tolerance - b.Error
	for k := range b.Squares {
		square := parts.Square(b.Stage.Curves[k+1].Range, left/float64(len(b.Squares)-k), limits)
		if square == nil {
			return nil
		}
		b.Squares[k].Block = square
		left -= square.TotalError()
	}
	return b
}
