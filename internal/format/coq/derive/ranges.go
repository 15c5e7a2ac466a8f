package derive

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// assumeDomain derives the inputs' ranges from the statement's conditions, of which the first two for each input are its ends.
func (d *deriver) assumeDomain() {
	var margins []ID
	for _, c := range d.claim.Domain {
		margins = append(margins, d.lower(c.Margin()))
		d.Assume(margins[len(margins)-1])
	}
	for _, margin := range margins {
		d.margins = append(d.margins, margin)
		d.narrowArguments(margin)
	}
	for _, margin := range margins[2*len(d.claim.Inputs):] {
		d.squareMargin(margin)
	}
}

// assumeSide follows up an assumption on a margin's sign. It returns what undoes that.
func (d *deriver) assumeSide(margin ID) (undo func()) {
	outer := d.margins
	d.margins = append(slices.Clip(d.margins), margin)
	d.branches++
	d.refresh(margin)
	d.narrowArguments(margin)
	return func() { d.margins, d.branches = outer, d.branches-1 }
}

// narrowArguments passes a node's range back to those that it is linear in, or a power of.
func (d *deriver) narrowArguments(n ID) {
	definition := d.Definition(n)
	if d.Nodes[n].Op != kernel.Algebraic {
		return
	}
	for _, arg := range d.Nodes[n].Reads() {
		d.forward(arg)
	}
	for _, arg := range d.Nodes[n].Reads() {
		if !d.IsConstant(arg) && (d.Infer(kernel.Solve(arg, definition)) || d.narrowBase(n, arg)) {
			d.narrowArguments(arg)
		}
	}
}

// narrowBase bounds a node by the inverse power of n, if n is a power of it.
func (d *deriver) narrowBase(n, base ID) bool {
	p := d.Nodes[n].Polynomial
	if len(p) != 1 || len(p[0].Factors) != 1 || p[0].Factors[0].Exponent.Sign() == 0 {
		return false
	}
	f := p[0].Factors[0]
	e, raised := d.Raise(d.Definition(n), n.Var()[0], f.Odd, new(big.Rat).Inv(f.Exponent))
	if !raised {
		return false
	}
	if f.Odd {
		return d.Infer(kernel.Solve(base, e))
	}
	// That gives the base's size, which its sign turns into the base.
	r := kernel.Rewrite(e.Polynomial)
	if d.orderSignsOf(r, base); r.Value.Coefficient(base).Sign() != 0 {
		return d.Infer(kernel.Solve(base, d.Conclude(kernel.Rewrite(nil).Minus(e).Plus(d.Conclude(r)))))
	}
	return d.Infer(kernel.Solve(base, d.Multiple(Factor{Node: base, Odd: true, Exponent: kernel.Whole(0)}.Polynomial(), e)))
}

func (d *deriver) isOpaque(n ID) bool { return d.opaque[n] }

// forward encloses a node and all that it reads from their arguments.
func (d *deriver) forward(root ID) {
	for _, n := range d.Cone([]ID{root}, d.isOpaque) {
		if !d.opaque[n] {
			d.Infer(d.Forward(n))
		}
	}
}

// refresh is forward, with all else that the checker's ranges take account of. It returns the node's range.
func (d *deriver) refresh(root ID) interval.Interval {
	if d.ctx.Err() != nil {
		fail("the certificate was not finished")
	}
	for _, n := range d.Cone([]ID{root}, d.isOpaque) {
		d.narrowLimit(n, nil)
		if !d.opaque[n] && d.Infer(d.Forward(n)) {
			d.narrowCall(n)
			d.narrowByMargins(n)
		}
	}
	return d.Range(root)
}

// solve bounds a node by an equation, once the other nodes there have their ranges.
func (d *deriver) solve(n ID, e Equation) {
	for _, other := range e.Variables() {
		d.refresh(other)
	}
	d.Infer(kernel.Solve(n, e))
}

// searchable is how far, for its size, an aim must lie outside a range for a search to reach it.
const searchable = 1e-13

// narrowCall gives a function such as asin its exact range, where the enclosure of its body is wider.
func (d *deriver) narrowCall(n ID) {
	c, isCall := d.calls[n]
	if !isCall || c.of.Op == formula.Limit || len(c.args) != 1 || !d.Range(c.args[0]).IsFinite() {
		return
	}
	exact := c.of.Enclose([]interval.Interval{d.Range(c.args[0])})
	exact = exact.Widen(searchable * exact.Mag())
	if exact.IsFinite() && !exact.Widen(searchable*exact.Mag()).Encloses(d.Range(n)) {
		d.Infer(d.searchOf(n, c.args, nil).Within(exact))
	}
}

// narrowCallIn is narrowCall in each cell of a partition. It is rougher, since it takes a search for each.
func (d *deriver) narrowCallIn(on *Partition, n ID) {
	const margin = 0.01 // of a cell's range
	c, isCall := d.calls[n]
	if !isCall || len(c.args) != 1 {
		return
	}
	aims, gains := slices.Repeat([]interval.Interval{interval.Entire()}, len(on.Cuts)+1), false
	for k := range aims {
		ranges := d.Cell(on, k)
		if ranges == nil || !ranges(c.args[0]).IsFinite() {
			continue
		}
		exact := c.of.Enclose([]interval.Interval{ranges(c.args[0])})
		room := max(margin*exact.Width(), searchable*exact.Mag())
		if exact.IsFinite() && !exact.Widen(2*room).Encloses(ranges(n)) {
			aims[k], gains = exact.Widen(room), true
		}
	}
	if gains {
		d.EachCell(on, d.searchOf(n, c.args, nil), aims)
	}
}

// narrowByMargins bounds a node by the conditions that speak of it, or of a multiple of it.
func (d *deriver) narrowByMargins(n ID) {
	if d.IsConstant(n) || len(d.margins) <= 2*len(d.claim.Inputs) {
		return
	}
	own := d.expandLinear(n)
	for _, margin := range d.margins[2*len(d.claim.Inputs):] {
		other := d.expandLinear(margin)
		if ratio := withoutConstant(own.Value).Ratio(withoutConstant(other.Value)); ratio != nil && margin != n {
			r := kernel.Rewrite(nil).Minus(d.Conclude(own)).Subtract(kernel.Constant(ratio).Neg(), d.Conclude(other))
			d.Infer(kernel.Solve(n, d.Conclude(r)))
		}
		d.narrowQuotient(n, d.Conclude(other))
	}
	if !d.Range(n).IsFinite() { // a pole may lie in a gap
		d.boundBySearch(n)
	}
}

// narrowQuotient bounds a/b by a linear condition on both, given as an equation: where the margin is m = a − b, it is 1 + m/b.
func (d *deriver) narrowQuotient(n ID, margin Equation) {
	p := d.Nodes[n].Polynomial
	inMargin := func(f Factor) bool { return margin.Coefficient(f.Node).Sign() != 0 }
	if len(p) != 1 || len(p[0].Factors) != 2 || !inMargin(p[0].Factors[0]) || !inMargin(p[0].Factors[1]) {
		return
	}
	for _, f := range p[0].Factors {
		if f.Count() == 1 {
			r := kernel.Rewrite(n.Var()).Minus(d.Definition(n)).Eliminate(f.Node, margin)
			d.dropIndicators(r)
			d.Infer(kernel.Solve(n, d.Conclude(r)))
		}
	}
}

// restateMargins writes each condition that reads only linear functions of a node in that node, so that a search over it can use them.
func (d *deriver) restateMargins(variable ID) {
	own := d.expandLinear(variable).Value
	var restated func(n ID) (ID, bool)
	restated = func(n ID) (ID, bool) {
		node := d.Nodes[n]
		if d.IsConstant(n) || n == variable {
			return n, true
		}
		value := d.expandLinear(n).Value
		if ratio := withoutConstant(value).Ratio(withoutConstant(own)); ratio != nil {
			return d.NodeOf(value.Plus(variable.Var().Minus(own).Scale(ratio))), true
		}
		copies := map[ID]ID{}
		for _, arg := range node.Reads() {
			var found bool
			if copies[arg], found = restated(arg); !found {
				return 0, false
			}
		}
		return d.Copy(n, copies), node.Op != kernel.Input
	}
	for _, margin := range d.margins[2*len(d.claim.Inputs) : len(d.claim.Domain)] {
		if other, found := restated(margin); found && !slices.Contains(d.margins, other) {
			if e, equal := d.newProver().equal(other, margin); equal {
				d.solve(other, e)
				d.margins = append(d.margins, other)
			}
		}
	}
}

func withoutConstant(p Polynomial) Polynomial {
	return slices.DeleteFunc(slices.Clone(p), func(m Monomial) bool { return len(m.Factors) == 0 })
}

// way is an inference that may narrow a node in a cell, if one of some others is narrower there.
type way struct {
	kernel.Inference
	through []ID
}

func (d *deriver) addWay(n ID, e Equation, through ...ID) {
	d.ways[n] = append(d.ways[n], way{kernel.Solve(n, e), through})
}

// rangesOn narrows some nodes in each cell of a partition, as check/replay/conditional.go does.
func (d *deriver) rangesOn(on *Partition, roots ...ID) {
	const maxNarrowed = 500 // on one walk
	for _, root := range roots {
		d.refresh(root)
		if on == nil {
			continue
		}
		depends, narrowed := map[ID]bool{on.Node: true}, 0
		var visit func(n ID) bool
		visit = func(n ID) bool {
			if found, seen := depends[n]; seen {
				return found
			}
			depends[n] = d.cellsOf[n] == on
			if d.cutUp[n] && n != root {
				return false
			}
			if _, t, isLimit := d.limitAt(n); isLimit && visit(t) {
				d.narrowLimit(n, on)
				depends[n] = true
			}
			for _, w := range d.waysOf(n) {
				useful := false
				for _, other := range w.through {
					useful = visit(other) || useful
				}
				if useful && narrowed < maxNarrowed {
					d.InCells(on, w.Inference)
					depends[n] = true
					narrowed++
				}
			}
			if depends[n] {
				d.narrowCallIn(on, n)
			}
			return depends[n]
		}
		visit(root)
	}
}

func (d *deriver) waysOf(n ID) (ways []way) {
	r, hasRule := d.rules[n]
	if hasRule && d.Nodes[n].Op != kernel.OnCurve {
		ways = append(ways, way{kernel.Solve(n, r.equation), r.equation.Variables()})
	}
	if !d.opaque[n] && !d.IsConstant(n) {
		ways = append(ways, way{d.Forward(n), d.Nodes[n].Reads()})
	}
	return append(ways, d.ways[n]...)
}

// restate carries a node's ranges from the cells of one partition to those of another, or with none to the whole domain.
func (d *deriver) restate(n ID, from, to *Partition) {
	d.Join(from, n)
	if to != nil && from != nil && from != to {
		d.rangesOn(from, to.Node)
		d.Across(from, to, n)
	}
}
