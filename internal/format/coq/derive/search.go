package derive

import (
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
	"github.com/epsnet/epsnet/internal/sigma"
)

// searchOf plans Coq's search for a node's range. It models the conditions that the variables decide too, so as to drop the cells
// where one fails. The first variable is cut at the given points, and where a curve of it bends.
func (d *deriver) searchOf(target ID, variables []ID, cuts []float64) kernel.Search {
	isVariable := func(n ID) bool { return slices.Contains(variables, n) }
	stops := func(n ID) bool { return isVariable(n) || d.IsConstant(n) }
	var guards []ID
	for _, margin := range d.margins[min(2*len(d.claim.Inputs), len(d.margins)):] {
		isFree := func(n ID) bool { return d.Nodes[n].Op == kernel.Input && !isVariable(n) }
		if cone := d.Cone([]ID{margin}, stops); slices.ContainsFunc(cone, isVariable) && (len(variables) == 1 || !slices.ContainsFunc(cone, isFree)) {
			guards = append(guards, margin)
		}
	}
	s := kernel.Search{Target: target, Variables: variables, Cuts: slices.Clone(cuts)}
	for _, n := range slices.Concat(d.Cone(guards, stops), d.Cone([]ID{target}, stops)) {
		node := d.Nodes[n]
		if d.IsConstant(n) {
			d.forward(n)
		}
		if !stops(n) && node.Op != kernel.Input && !slices.Contains(s.Program, n) {
			s.Program = append(s.Program, n)
		}
		if !stops(n) && node.Op == kernel.OnCurve && node.Args[0] == variables[0] {
			s.Cuts = append(s.Cuts, node.Curve.Knots()...)
		}
		if c := d.smooth[n]; c != nil && !stops(n) && c.argument == variables[0] {
			s.Cuts = append(s.Cuts, c.kinks(0)...)
		}
	}
	s.Program = d.Needed(s, append(guards, target))
	slices.Sort(s.Cuts)
	s.Cuts = slices.Compact(s.Cuts)
	s.Degree = degreeFor(len(variables))
	return s
}

// degreeFor falls with the number of variables, since the terms of a Taylor model grow quickly with it.
func degreeFor(variables int) int {
	return max(5-variables, 1)
}

// rehearsal is a search as a formula, so that the checker's branch and bound can find an aim that Coq's will meet.
type rehearsal struct {
	graph  *formula.Graph
	nodes  map[ID]formula.ID
	guards []formula.Condition
	known  kernel.Ranges
	cuts   []float64 // beside those of the search
}

var formulaOps = map[kernel.Op]formula.Op{
	kernel.Pi: formula.Pi, kernel.Exp: formula.Exp, kernel.Ln: formula.Log, kernel.Sin: formula.Sin, kernel.Cos: formula.Cos, kernel.Atan: formula.Atan,
	kernel.Erf: formula.Erf, kernel.Pow: formula.Pow, kernel.Max: formula.Max, kernel.Select: formula.Select,
}

func (d *deriver) rehearse(s kernel.Search) *rehearsal {
	variables := slices.Clone(s.Variables)
	cone := d.Cone(append([]ID{s.Target}, s.Program...), func(n ID) bool { return slices.Contains(s.Variables, n) })
	for _, n := range cone {
		if op := d.Nodes[n].Op; (op == kernel.Input || op == kernel.Ratio) && !slices.Contains(variables, n) {
			variables = append(variables, n) // it may be anywhere in its range
		}
	}
	r := &rehearsal{graph: formula.NewGraph(len(variables)), nodes: map[ID]formula.ID{}, known: d.Range}
	for k, n := range variables {
		r.nodes[n] = formula.ID(k)
	}
	for _, n := range cone {
		switch _, isVariable := r.nodes[n]; {
		case isVariable:
		case d.smooth[n] != nil:
			r.nodes[n] = r.graph.Curve(d.smooth[n].smoothCurve, r.nodes[d.smooth[n].argument])
			r.cuts = append(r.cuts, d.smooth[n].slivers()...)
		case d.Nodes[n].Op == kernel.Ln && d.Modelled(n, s.Variables)[0] != d.Nodes[n].Args[0]: // whose parts may overflow
			r.nodes[n] = r.graph.Activate(must(sigma.Parse("softplus")), r.nodes[d.Modelled(n, s.Variables)[0]])
		default:
			r.nodes[n] = r.add(d.Nodes[n])
		}
		if !slices.Contains(d.margins, n) || !slices.Contains(s.Program, n) {
			continue
		}
		sides := r.graph.Sides(r.nodes[n])
		if d.Range(n).Lo >= 0 {
			r.guards = append(r.guards, sides[0])
		} else {
			r.guards = append(r.guards, sides[1])
		}
	}
	return r
}

func (r *rehearsal) add(node kernel.Node) formula.ID {
	g := r.graph
	var args []formula.ID
	for _, arg := range node.Args {
		args = append(args, r.nodes[arg])
	}
	switch node.Op {
	case kernel.OnCurve:
		return g.Curve(node.Curve, args[0])
	case kernel.TimesLn, kernel.Tail:
		return g.Curve(node.Function, args[len(args)-1])
	case kernel.Ln:
		if r.known(node.Args[0]).Lo <= 0 {
			return g.Curve(offZero{(&formula.Node{Op: formula.Log}).Function()}, args[0])
		}
	case kernel.Algebraic:
		var terms []formula.ID
		var weights []float64
		for _, m := range node.Polynomial {
			weight, isFloat := m.Coefficient.Float64()
			product := g.Integer(1)
			if !isFloat {
				weight, product = 1, g.Number(m.Coefficient)
			}
			for k, f := range m.Factors {
				if k == 0 && isFloat {
					product = r.power(f)
				} else {
					product = g.Apply(formula.Mul, product, r.power(f))
				}
			}
			terms, weights = append(terms, product), append(weights, weight)
		}
		if number := node.Polynomial.Number(); number != nil {
			return g.Number(number)
		}
		return g.Sum(0, weights, terms)
	}
	return g.Apply(formulaOps[node.Op], args...)
}

func (r *rehearsal) power(f Factor) formula.ID {
	g, base := r.graph, r.nodes[f.Node]
	if f.IsRoot() && !(r.known(f.Node).Lo >= 0) {
		base = g.Apply(formula.Abs, base) // the checker would clip it at 0, and Coq does not
	}
	switch {
	case f.Count() == 1:
		return base
	case f.Exponent.Sign() < 0 && r.known(f.Node).Contains(0):
		f.Exponent = new(big.Rat).Neg(f.Exponent)
		return g.Curve(offZero{taylor.IntegerPower(-1)}, r.power(f))
	case f.Odd && !f.Exponent.IsInt():
		return g.Power(g.Apply(formula.Cbrt, base), new(big.Rat).Mul(f.Exponent, kernel.Whole(3)))
	case f.Exponent.Cmp(kernel.Whole(1)) == 0:
		return g.Apply(formula.Abs, base)
	case f.Exponent.Cmp(big.NewRat(1, 2)) == 0:
		return g.Apply(formula.Sqrt, base)
	case f.Odd != kernel.Natural(f.Node, f.Exponent).Odd:
		return g.Power(g.Apply(formula.Abs, base), f.Exponent)
	}
	return g.Power(base, f.Exponent)
}

// offZero is a function with no enclosure on a cell that reaches 0, as in Coq. The checker would leave that point out, and so
// would bound exp(log x) on 0:1.
type offZero struct{ taylor.Function }

func (f offZero) Enclose(x interval.Interval) interval.Interval {
	if x.Contains(0) {
		return interval.Entire()
	}
	return f.Function.Enclose(x)
}

func (f offZero) Series(x interval.Interval, n int) taylor.Series {
	if x.Contains(0) {
		return taylor.Constant(interval.Entire(), 1)
	}
	return f.Function.Series(x, n)
}

// enclose runs the checker's search on the given ranges.
func (d *deriver) enclose(s kernel.Search, r *rehearsal, ranges kernel.Ranges, goal enclose.Goal) enclose.Found {
	problem := &formula.Problem{Graph: r.graph, Conditions: r.guards}
	var over []enclose.Variable
	for _, n := range sortedKeys(r.nodes) {
		if id := r.nodes[n]; r.graph.Nodes[id].Op == formula.Input && (slices.Contains(s.Variables, n) || len(d.Nodes[n].Polynomial) == 0) {
			over = append(over, enclose.Variable{ID: id, Range: ranges(n)})
		}
	}
	slices.SortFunc(over, func(a, b enclose.Variable) int { return int(a.ID - b.ID) })
	for _, v := range over {
		if !v.Range.IsFinite() {
			return enclose.Found{Enclosure: interval.Entire()}
		}
		problem.Box = append(problem.Box, formula.Side{Lo: r.graph.Number(kernel.Exact(v.Range.Lo)), Hi: r.graph.Number(kernel.Exact(v.Range.Hi))})
	}
	over[0].Cuts = slices.Sorted(slices.Values(slices.Concat(s.Cuts, r.cuts)))
	target := []enclose.Term{{ID: r.nodes[s.Target], Weight: interval.One}}
	return must(enclose.RangeIn(d.ctx, enclose.NewRegion(problem, r.graph), r.graph, target, over, goal))
}

// search bounds a node in each cell of a partition, by its aim there or by what the checker finds if that is missed.
func (d *deriver) search(s kernel.Search, on *Partition, aims []interval.Interval, maxCells int) {
	const missedAimMargin = 0.002
	const moreCells, leastCells = 8, 1000 // than the witness allows, since the terms are spelt otherwise here
	for _, v := range s.Variables {
		d.refresh(v)
	}
	r := d.rehearse(s)
	maxCells = max(moreCells*maxCells, leastCells)
	for k, aim := range aims {
		ranges := kernel.Ranges(d.Range)
		if on != nil {
			ranges = d.Cell(on, k)
		}
		if ranges == nil {
			continue
		}
		aim = d.reachable(aim, s.Target, len(r.guards) > 0)
		aims[k] = aim
		goal := enclose.Goal{Within: &aim, Tolerance: missedAimMargin, MaxCells: maxCells}
		found := d.enclose(s, r, ranges, goal).Enclosure
		if !aim.Encloses(found) && len(r.guards) > 0 { // the inputs that only a condition reads may have used up the cells
			bare := kernel.Search{Target: s.Target, Variables: s.Variables, Cuts: s.Cuts}
			if other := d.enclose(bare, d.rehearse(bare), ranges, goal).Enclosure; aim.Encloses(other) {
				found = other
			}
		}
		if room := missedAimMargin * found.Hull(aim).Width(); found.Lo < aim.Lo {
			aims[k].Lo = found.Lo - room
		}
		if room := missedAimMargin * found.Hull(aim).Width(); found.Hi > aim.Hi {
			aims[k].Hi = found.Hi + room
		}
	}
	for _, n := range s.Program {
		if c := d.smooth[n]; c != nil {
			for k := range aims {
				aims[k] = aims[k].Widen(c.rounding())
			}
		}
	}
	if len(s.Variables) == 1 {
		s.Degree = d.degreeInOneVariable(s, aims)
	}
	if on == nil {
		d.Infer(s.Within(aims[0]))
		return
	}
	d.EachCell(on, s, aims)
	d.Join(on, s.Target)
}

// reachable widens an aim that the checker meets exactly, and Coq cannot.
func (d *deriver) reachable(aim interval.Interval, target ID, hasConditions bool) interval.Interval {
	const pastEdge = 1e-9    // The checker cuts a cell at the edge of a condition. In Coq, some cell always reaches past it.
	const rounding = 0x1p-70 // of the terms that cancel in the target
	if hasConditions {
		aim = interval.Interval{Lo: aim.Lo - pastEdge*math.Abs(aim.Lo), Hi: aim.Hi + pastEdge*math.Abs(aim.Hi)}
	}
	if aim.Width() > 0 {
		return aim
	}
	for _, n := range d.Nodes[target].Reads() {
		aim = aim.Widen(rounding * d.refresh(n).Mag())
	}
	return aim
}

// degreeInOneVariable is low where each cell holds one piece of a polyline. It is high where smooth terms must cancel to many digits.
func (d *deriver) degreeInOneVariable(s kernel.Search, aims []interval.Interval) int {
	const low, high, manyDigits = 3, 8, 1e5
	least, largest := math.Inf(1), 0.0
	for _, aim := range aims {
		least = min(least, aim.Width())
	}
	degree := low
	for _, n := range s.Program {
		if c := d.smooth[n]; c != nil {
			degree = max(degree, c.degree(least, len(aims)))
		}
	}
	if degree > low {
		return degree
	}
	for _, n := range d.Nodes[s.Target].Reads() {
		largest = max(largest, d.refresh(n).Mag())
	}
	if _, _, isLimit := d.limitAt(s.Target); largest > manyDigits*least && !isLimit { // its tails have no ranges
		return high
	}
	return low
}

// inputsOf returns the inputs that a node depends on.
func (d *deriver) inputsOf(n ID) []ID {
	return slices.DeleteFunc(d.Cone([]ID{n}, nil), func(a ID) bool { return d.Nodes[a].Op != kernel.Input })
}

// boundBySearch narrows a node's range by a search over the inputs that it reads, far enough to show its sign if it has one.
func (d *deriver) boundBySearch(n ID) {
	const maxInputs, maxCells, tolerance, share = 8, 4000, 0.01, 0.5
	inputs := d.inputsOf(n)
	if len(inputs) == 0 || len(inputs) > maxInputs || slices.ContainsFunc(d.Cone([]ID{n}, nil), d.isOpaque) {
		return
	}
	s := d.searchOf(n, inputs, nil)
	r := d.rehearse(s)
	found := d.enclose(s, r, d.Range, enclose.Goal{Tolerance: tolerance, MaxCells: maxCells})
	if !found.Enclosure.IsFinite() {
		return
	}
	aim := found.Enclosure.Widen(tolerance * found.Enclosure.Width())
	if seen := found.Seen; seen.Mig() > 0 {
		signed := interval.Interval{Lo: share * seen.Lo, Hi: aim.Hi}
		if seen.Hi < 0 {
			signed = interval.Interval{Lo: aim.Lo, Hi: share * seen.Hi}
		}
		if signed.Encloses(d.enclose(s, r, d.Range, enclose.Goal{Within: &signed, MaxCells: maxCells}).Enclosure) {
			aim = aim.Intersect(signed)
		}
	}
	d.Infer(s.Within(aim))
}
