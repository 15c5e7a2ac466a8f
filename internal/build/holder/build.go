package holder

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/jet"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// The search that ties the sum to the formula may split each cell of the grid many times, and has some cells to spare
// for kinks. Each of its cells reads every node, so tieWork limits their product.
const tieWork, tieSplits, tieSpare = 60_000_000, 100, 20_000

// Build returns a network for the formula, with a witness, on a grid whose sampled Error is below eps.
// Of what is left of eps, half goes to the blocks, a quarter to the proof that the sum is near the formula, and the rest to rounding.
func (g *Grid) Build(parts *circuit.Parts, eps []float64) (driver.Candidate, error) {
	room := math.Inf(1)
	for o := range eps {
		room = min(room, eps[o]-g.Error[o])
	}
	b, err := g.assemble(parts, room/2)
	if err != nil {
		return driver.Candidate{}, err
	}
	var inputs []formula.ID
	var knots [][]float64
	for j := range g.target.box {
		inputs, knots = append(inputs, formula.ID(j)), append(knots, nil)
		for i := range g.Cells + 1 {
			knots[j] = append(knots[j], g.knot(j, i))
		}
	}
	for o, sum := range b.sums {
		if _, plain := b.plain(o); plain {
			continue
		}
		b.State(circuit.Fact{
			Kind: witness.Search, Term: g.target.problem.Outputs[o], Terms: []formula.ID{sum.Term}, Weights: []float64{1}, Over: inputs,
			Aim: interval.Symmetric(g.Error[o] + (eps[o]-g.Error[o])/4), Cuts: knots[0], Grid: knots[1:],
			Cells: min(tieWork/g.count(g.Cells+1), tieSpare+tieSplits*g.count(g.Cells)),
		})
	}
	return b.emit()
}

// BuildSum returns a network that is about tolerance from the local Taylor sum, and that sum as
// a formula, with its coefficients rounded. It also bounds how far that rounding moves the sum.
func (g *Grid) BuildSum(parts *circuit.Parts, tolerance float64) (c driver.Candidate, sum *formula.Problem, moved float64, err error) {
	b, err := g.assemble(parts, tolerance)
	if err != nil {
		return c, nil, 0, err
	}
	p := *g.target.problem
	p.Graph, p.OutputNames = p.Graph.Clone(), []string{"y"}
	copies := map[formula.ID]formula.ID{}
	for _, id := range b.Graph.Cone([]formula.ID{b.sums[0].Term}, nil) {
		node := b.Graph.Nodes[id]
		var args []formula.ID
		for _, arg := range node.Args {
			args = append(args, copies[arg])
		}
		switch node.Op {
		case formula.Input:
			copies[id] = id
		case formula.Sum:
			copies[id] = p.Graph.Sum(node.Offset, node.Weights, args)
		case formula.Power:
			copies[id] = p.Graph.Power(args[0], node.Value)
		default:
			copies[id] = p.Graph.Apply(node.Op, args...)
		}
	}
	p.Outputs = []formula.ID{copies[b.sums[0].Term]}
	c, err = b.emit()
	return c, &p, b.rounding, err
}

// builder makes the circuit of a grid's sum.
type builder struct {
	*circuit.Circuit
	grid      *Grid
	ranges    *enclose.Ranges
	scales    []float64 // the power of 2 that brings each side's length to at most 1
	magnitude *circuit.Magnitude
	square    *circuit.Block // for the products of distances and of inputs
	made      map[string]circuit.Value

	sums     []circuit.Value
	rounding float64
}

func (g *Grid) assemble(parts *circuit.Parts, tolerance float64) (*builder, error) {
	t := g.target
	outer, _ := enclose.Box(t.problem)
	b := &builder{Circuit: circuit.New(t.problem.Graph, outer, parts), grid: g, made: map[string]circuit.Value{}}
	b.ranges = enclose.BoxRanges(t.problem, b.Graph)
	for _, side := range t.box {
		b.scales = append(b.scales, math.Exp2(-math.Ceil(math.Log2(side.Hi-side.Lo))))
	}
	weights, err := g.distanceWeights(b.scales)
	if err != nil {
		return nil, err
	}

	// Every distance and monomial is at most 1, so an error in one costs at most the sum of all weights.
	total := 0x1p-900 // never 0
	for _, output := range weights {
		own := 0.0
		for _, c := range slices.Concat(output...) {
			own += c.Mag()
		}
		total = max(total, own)
	}
	if !(total < 1e100) {
		return nil, fmt.Errorf("the Taylor coefficients on a grid of %d cells overflow: lower alpha, or scale the formula down", g.Cells)
	}
	// A term has d distances, which get half of its share. It has under d + degree products, which get a quarter, and
	// their carriers get a sixteenth. Errors add like this only while they are small.
	const largestShare = 1e-3
	share := min(tolerance/total, largestShare)
	d := float64(len(t.box))
	products := d + float64(t.degree())
	b.magnitude = parts.Magnitude(share/(2*d), g.Cells)
	b.square = parts.RegularSquare(share / (4 * products))
	if b.square == nil {
		return nil, fmt.Errorf("no square could be made of %v: change its parameter", parts.Activation)
	}
	parts.CarrierError = share / (16 * products)

	for o, output := range weights {
		if v, ok := b.plain(o); ok {
			b.sums = append(b.sums, v)
			continue
		}
		var terms []circuit.Value
		for m, c := range output {
			level, constant := b.level(o, m)
			switch {
			case constant && level == 0:
			case constant && m == 0:
				terms = append(terms, b.Combine(level, nil, nil))
			case constant:
				terms = append(terms, b.Combine(0, []float64{level}, []circuit.Value{b.monomial(t.indices[m])}))
			case m == 0:
				terms = append(terms, b.interpolant(c))
			default:
				terms = append(terms, b.times(b.interpolant(c), b.monomial(t.indices[m])))
			}
		}
		b.sums = append(b.sums, b.Combine(0, slices.Repeat([]float64{1}, len(terms)), terms))
	}
	return b, nil
}

// plain returns an output that is just an input or a constant. The checker takes no rule for those, and they need none.
func (b *builder) plain(o int) (circuit.Value, bool) {
	if outputs := b.grid.target.problem.Outputs; len(outputs) > 0 {
		switch node := b.Graph.Nodes[outputs[o]]; {
		case node.Op == formula.Input:
			return b.Input(node.Input), true
		case node.Constant && b.ranges.Of(outputs[o]).IsFinite():
			return b.Combine(b.ranges.Of(outputs[o]).Mid(), nil, nil), true
		}
	}
	return circuit.Value{}, false
}

// level returns the value of an output's gₘ, if that is the same at every node but for rounding, as in a polynomial.
func (b *builder) level(o, m int) (level float64, constant bool) {
	hull, noise := b.grid.nodes[0][o][m], 0.0
	for _, polynomials := range b.grid.nodes {
		hull = hull.Hull(polynomials[o][m])
		noise = max(noise, polynomials[o][m].Width())
	}
	const noiseFactor = 4 // enclosures of one number, reached in different ways, lie within a few widths
	if hull.Width() > noiseFactor*noise {
		return 0, false
	}
	if !hull.Contains(0) {
		level = hull.Mid()
	}
	b.rounding = interval.AddUp(b.rounding, hull.Shift(-level).Mag())
	return level, true
}

// interpolant returns gₘ. A weight that may be 0 is taken to be.
func (b *builder) interpolant(weights []interval.Interval) circuit.Value {
	var kept []float64
	var products []circuit.Value
	for number, c := range weights {
		if c.Contains(0) {
			b.rounding = interval.AddUp(b.rounding, c.Mag())
			continue
		}
		b.rounding = interval.AddUp(b.rounding, c.Rad())
		kept, products = append(kept, c.Mid()), append(products, b.distances(0, b.grid.digits(number, b.grid.Cells+1)))
	}
	return b.Combine(0, kept, products)
}

// distances returns the product of the distances to the given knots of the axes from first on.
func (b *builder) distances(first int, knots []int) circuit.Value {
	return b.once(fmt.Sprint("distances", first, knots), func() circuit.Value {
		if half := len(knots) / 2; half > 0 {
			return b.times(b.distances(first, knots[:half]), b.distances(first+half, knots[half:]))
		}
		scale := b.scales[first]
		if knots[0] == b.grid.Cells {
			scale = -scale
		}
		t := b.Combine(-scale*b.grid.knot(first, knots[0]), []float64{scale}, []circuit.Value{b.Input(first)})
		if knots[0] == 0 || knots[0] == b.grid.Cells {
			return t
		}
		return b.Abs(b.magnitude, t, b.ranges.Of(t.Term))
	})
}

// monomial returns yᵐ, as the product of its two halves.
func (b *builder) monomial(m []int) circuit.Value {
	return b.once(fmt.Sprint("monomial", m), func() circuit.Value {
		if jet.Degree(m) == 1 {
			axis := slices.Index(m, 1)
			slope, offset := b.grid.target.centred(axis)
			return b.Combine(offset, []float64{slope}, []circuit.Value{b.Input(axis)})
		}
		low, high := make([]int, len(m)), make([]int, len(m))
		left := jet.Degree(m) / 2
		for j, power := range m {
			low[j] = min(power, left)
			high[j] = power - low[j]
			left -= low[j]
		}
		half := b.monomial(low)
		if slices.Equal(low, high) {
			return b.Apply(b.square, half, b.Graph.Apply(formula.Mul, half.Term, half.Term))
		}
		return b.times(half, b.monomial(high))
	})
}

func (b *builder) once(key string, build func() circuit.Value) circuit.Value {
	if _, ok := b.made[key]; !ok {
		b.made[key] = build()
	}
	return b.made[key]
}

// times scales each factor by the range that the checker will find for it, with a margin for its error.
func (b *builder) times(x, y circuit.Value) circuit.Value {
	const rangeMargin = 1.03 // the checker's enclosure may be a little wider
	factor := func(v circuit.Value) circuit.Factor {
		return circuit.Factor{Value: v, Radius: rangeMargin*b.ranges.Of(v.Term).Mag() + 2*v.Error}
	}
	return b.Product(factor(x), factor(y), b.square, b.square, nil)
}

func (b *builder) emit() (driver.Candidate, error) {
	net, w, err := b.Lay(b.sums, 0).Emit()
	if err != nil {
		err = fmt.Errorf("the weights do not fit the precision (%w): raise eps, or scale the formula down", err)
	}
	return driver.Candidate{Method: "holder", Network: net, Witness: w}, err
}
