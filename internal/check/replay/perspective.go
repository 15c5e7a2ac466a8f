package replay

import (
	"errors"
	"math"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
)

// The perspective of a function φ of one value is Φ(s, w) = w·φ(s/w). A hinge is homogeneous: w·relu(α·s/w + β) = relu(α·s + β·w)
// for w > 0. So neurons that compute φ also compute Φ, once each bias is multiplied by a second value w. Three rules prove that.
//
//   - A ratio step brings in τ = s/w as a term, with its range.
//   - A perspective group has wires that follow w·φ(t), where an ordinary group's follow φ(t).
//   - A homogeneous step bounds a sum of terms that are homogeneous in s and w, by a search in τ alone.

// ratio derives s = w·τ, and the range of τ.
//
// Let lo < hi, s − lo·w ≥ 0 and hi·w − s ≥ 0. The sum of the two shows that w ≥ 0. Where w > 0, τ is s/w, and lies in [lo, hi].
// Where w = 0, s is 0 too, and τ is taken as lo. That fixes τ at every point of the box, so only one step may do it.
// If w > 0 throughout, the range of the quotient s/w serves as well.
func (s *pass) ratio(step *witness.RatioStep) error {
	tau, sector := s.terms[step.Term], step.Sector
	of, isRatio := s.ratios[tau]
	if !isRatio || s.bounded[tau] || !(sector.Lo < sector.Hi) {
		return errors.New("it needs a new ratio, and two ends in rising order")
	}
	below, above := s.graph.SectorSides(of.s, of.w, sector)
	bySides := s.ranges.Of(below).Lo >= 0 && s.ranges.Of(above).Lo >= 0
	if !bySides && !(s.ranges.Of(of.w).Lo > 0 && sector.Encloses(s.ranges.Of(s.graph.Apply(formula.Div, of.s, of.w)))) {
		return errors.New("the ratio is not known to lie between its ends")
	}
	s.bounded[tau] = true
	s.ranges.Narrow(tau, sector)
	s.ranges.Narrow(of.w, interval.Interval{Hi: math.Inf(1)})
	s.learn(s.graph.Apply(formula.Mul, of.w, tau), single(of.s))
	return nil
}

// homogeneous derives term = form + w·r, where w ≥ 0 and each of their terms is w times a function of a variable t.
// If t is the ratio of s and w, that covers all that is homogeneous of degree 1 in those two.
//
// Where w > 0, term − form is w·g(t), and a search encloses g by r. Where w = 0 it is 0: see formula/homogeneous.go.
// With an empty form and r > 0, w is term/r, which may narrow its range. On each cell of a partition, w has its range there.
func (s *pass) homogeneous(step *witness.HomogeneousStep, on *partition) error {
	t, w := s.terms[step.Variables[0]], s.terms[step.Scale]
	if !(s.ranges.Of(w).Lo >= 0) || step.Form.Offset != 0 {
		return errors.New("it needs a scale that is known to be at least 0, and a form with no constant")
	}
	view := formula.NewRatioView(s.graph, t, w)
	if of := s.ratios[t]; s.bounded[t] && of.w == w {
		view.SetNumerator(of.s)
	}
	id, f := s.terms[step.Term], s.form(step.Form)
	sum, ok := view.OverScale(f.minus(id).scaled(-1).terms)
	if !ok {
		return errors.New("a term is not seen to be homogeneous of degree 1")
	}
	found, err := s.bound(view.Reduced, []enclose.Variable{{Range: s.ranges.Of(t)}}, &step.Bisection, sum, uniform(undivided, step.Aim))
	r := found.hull()
	if len(f.terms) == 0 && r.Lo > 0 {
		s.ranges.Narrow(w, s.ranges.Of(id).Div(r))
		s.proportions[w] = form{terms: []enclose.Term{{ID: id, Weight: interval.One.Div(r)}}}
	}
	rest := profile{on, s.rangesOn(on, w)}
	for i, scale := range rest.bounds {
		rest.bounds[i] = r.Mul(scale)
	}
	s.learnOn(id, f, rest)
	return err
}

// atBreak returns σ(a), and σ(a + z) − σ(a) as one hinge, for a break a of a piecewise-linear σ. That holds for a + z in room.
func atBreak(f sigma.Func, a float64) (value interval.Interval, hinge *sigma.Hinges, room interval.Interval) {
	all := f.Hinges()
	hinge, room = &sigma.Hinges{Slope: all.Slope, Knots: []float64{0}, Jumps: make([]interval.Interval, 1)}, interval.Entire()
	for j, knot := range all.Knots {
		switch {
		case all.Jumps[j].IsZero():
		case knot < a:
			hinge.Slope = hinge.Slope.Add(all.Jumps[j])
			room.Lo = max(room.Lo, knot)
		case knot > a:
			room.Hi = min(room.Hi, knot)
		default:
			hinge.Jumps[0] = hinge.Jumps[0].Add(all.Jumps[j])
		}
	}
	return f.Enclose(interval.Point(a)), hinge, room
}

// perspectiveGroup is group for neurons σ(a + slope·s + bias·w), which stay near the break a.
//
// Let h be the hinge of σ at a. A wire is Φ(s, w) = linear·s + offset·w + Σ weight·h(slope·s + bias·w), to within its
// neurons' noise. Its curve is φ(t) = Φ(t, 1). For the meant w̄ ≥ 0 and any t, Φ(w̄·t, w̄) = w̄·φ(t). Moving the knots of φ to floats
// changes Φ by at most its slack times |w|. The gaps s − w̄·t and w − w̄ are passed on by Φ's slopes: see polyline.gradient.
func (s *pass) perspectiveGroup(index int, on *partition) error {
	g := &s.witness.Groups[index]
	sPorts, sRow, err := s.read(g.Reads, g.Layer)
	if err != nil {
		return err
	}
	wPorts, wRow, err := s.read(g.Perspective.Reads, g.Layer)
	if err != nil {
		return err
	}
	t, w := s.terms[g.Perspective.Ratio], s.terms[g.Perspective.Scale]
	meant := s.ranges.Of(w)
	if !(meant.Lo >= 0) {
		return errors.New("its scale is not known to be at least 0")
	}
	sGaps := s.reduceOn(on, sPorts.minus(s.graph.Apply(formula.Mul, w, t)))
	wGaps := s.reduceOn(on, wPorts.minus(w))
	sGap, wGap := sGaps.hull(), wGaps.hull()
	ratios, scales := s.rangesOn(on, t), s.rangesOn(on, w)
	computed := meant.Add(wGap)

	a := g.Perspective.Break
	valueAtBreak, _, room := atBreak(sigma.Func(s.layers[g.Layer].Activation), a)
	var noise []float64
	for k, slope := range g.Slopes {
		bias := g.Biases[k]
		z := s.ranges.Of(t).Scale(slope).Shift(bias).Mul(meant).Add(sGap.Scale(slope)).Add(wGap.Scale(bias)).Shift(a)
		if !room.Encloses(z) {
			return errors.New("a neuron may meet another break of its activation")
		}
		noise = append(noise, s.match(g, k, sRow.combined(slope, wRow, bias), 1, a, z))
	}

	for j := range g.Wires {
		wire := &g.Wires[j]
		curveID, err := s.curveTerm(index, j)
		if err != nil || s.graph.Nodes[curveID].Args[0] != t {
			return errors.New("a wire names a term that is not its curve at the ratio")
		}
		id, wireNoise, err := s.define(g, wire, 0, noise)
		if err != nil {
			return err
		}
		curve := s.graph.Nodes[curveID].Curve.(*polyline)
		moved := interval.Symmetric(curve.slack()).Mul(computed)
		rest := uniform(on, moved.Widen(wireNoise))
		for i := range rest.bounds {
			if err := s.ctx.Err(); err != nil {
				return err
			}
			sGap, wGap := sGaps.bounds[i], wGaps.bounds[i]
			alongS, alongW := curve.gradient(ratiosBetween(ratios[i], scales[i], sGap, wGap), !(scales[i].Add(wGap).Lo >= 0))
			rest.bounds[i] = rest.bounds[i].Add(sGap.Mul(alongS)).Add(wGap.Mul(alongW))
		}
		s.learnOn(id, single(s.graph.Apply(formula.Mul, w, curveID)), rest)

		// port = wire − linear·s − offset·w + σ(a)·Σ weight
		rule := single(id).add(sPorts.scaled(-wire.Linear)).add(wPorts.scaled(-wire.Offset))
		for _, weight := range wire.Weights {
			rule = rule.plus(valueAtBreak.Scale(weight))
		}
		s.learn(s.portIDs[id], rule)
	}
	return nil
}

// ratiosBetween encloses the ratio on the segment from the meant point (w·t, w) to the computed one. At a share θ of the way it is
// t + θ·(sGap − t·wGap)/(w + θ·wGap). If the divisor may fail to be positive there, the result is all reals.
func ratiosBetween(t, w, sGap, wGap interval.Interval) interval.Interval {
	divisor := w.Hull(w.Add(wGap))
	if !(divisor.Lo > 0) {
		return interval.Entire()
	}
	return t.Hull(t.Add(sGap.Sub(t.Mul(wGap)).Div(divisor)))
}

// gradient encloses the slopes along s and along w of the polyline's perspective, where w ≥ 0 and s/w is among the ratios.
// If w may be negative, the ratios must be all reals.
//
// For w > 0 the perspective is slope·s + offset·w on each piece. That extends to w = 0, since it is continuous.
// Each hinge is on at just one of (s, w) and (−s, −w), and at just one of the first piece and the last. So for w < 0
// the gradient is that of the first piece, plus that of the last, less that of some piece.
func (p *polyline) gradient(ratios interval.Interval, negative bool) (alongS, alongW interval.Interval) {
	first, last := (&partition{cuts: p.knots}).met(ratios)
	hull := func(pieces []interval.Interval) interval.Interval {
		all := interval.EmptyHull
		for _, piece := range pieces[first : last+1] {
			all = all.Hull(piece)
		}
		if negative {
			all = all.Hull(pieces[0].Add(pieces[len(pieces)-1]).Sub(all))
		}
		return all
	}
	return hull(p.slopes), hull(p.offsets)
}
