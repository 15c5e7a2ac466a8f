package check

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
	"github.com/epsnet/epsnet/internal/quant"
)

// cell is a part of the box.
type cell struct {
	sides  []interval.Interval
	levels []quant.Span        // for an integer network, those of the inputs that the cell speaks of; nil for all
	bounds []interval.Interval // for each output, contains N − f on the cell's points of the domain
	share  float64             // of the box's volume
	excess float64             // how far the bounds miss their targets, which orders the work
}

// worker encloses the error on cells. It serves one goroutine, and keeps nothing from one cell to the next.
type worker struct {
	*instance
	plan    *plan
	program *enclose.Program
	filter  *enclose.Filter
	arena   *taylor.Arena
	affine  *affine
	lines   *taylor.Arena   // of order 1, for the network up to its first activation
	tables  []*taylor.Table // for each layer's activation

	inputModels, formulaModels, operands []taylor.Model
	layerModels                          [2][]taylor.Model
	forms                                []form
}

func newWorker(in *instance, p *plan) *worker {
	w := &worker{
		instance: in, plan: p, program: in.program(), affine: newAffine(in, p.variables),
		arena:       taylor.NewArena(taylor.SpaceOf(len(p.variables), p.order)),
		inputModels: make([]taylor.Model, in.inputs), formulaModels: make([]taylor.Model, in.outputs),
	}
	region := in.region()
	w.filter = region.Whole()
	w.program.Confine(region)
	if p.weights != nil {
		w.lines = taylor.NewArena(taylor.SpaceOf(len(p.variables), 1))
		byName := map[string]*taylor.Table{}
		for _, l := range in.layers {
			name := l.activation.String()
			if byName[name] == nil {
				byName[name] = w.arena.NewTable(l.activation)
			}
			w.tables = append(w.tables, byName[name])
		}
	}
	return w
}

// start empties an arena, and returns models of the inputs in it.
func (w *worker) start(arena *taylor.Arena, sides []interval.Interval) []taylor.Model {
	arena.Reset()
	for i, side := range sides {
		if v, followed := slices.BinarySearch(w.plan.variables, i); followed {
			w.inputModels[i] = arena.Variable(v, side)
		} else {
			w.inputModels[i] = arena.Constant(side)
		}
	}
	return w.inputModels
}

// errorsOn returns a model of each quantity that is measured. The models last until the next call.
// It returns nil if the conditions leave the cell no point. The formula is defined wherever they hold.
func (w *worker) errorsOn(sides []interval.Interval) []taylor.Model {
	inputs := w.start(w.arena, sides)
	boundary, meets := w.filter.Boundary(w.arena, inputs)
	if !meets {
		return nil
	}
	if !w.program.Models(w.arena, w.formulaModels, inputs) {
		if w.filter != nil {
			return nil
		}
		// Only a sliver just outside the true box gets here, where the formula may be undefined.
		for o := range w.formulaModels {
			w.formulaModels[o] = w.arena.Constant(interval.Entire())
		}
	}
	var errs []taylor.Model
	if w.plan.weights != nil {
		errs = w.networkModels(sides)
	} else {
		errs = w.networkForms(sides)
	}
	values := appendRanged(w.instance, nil, errs)
	for o, f := range w.formulaModels {
		errs[o] = w.arena.Sub(errs[o], f)
	}
	errs = append(w.appendWeightedModels(w.arena, errs, w.formulaModels), values...)
	for k, err := range errs {
		errs[k] = boundary.Narrow(w.arena, err)
	}
	return errs
}

// errorsOnLevels is errorsOn for only some levels of an integer network's inputs. With nil, it is for all.
func (w *worker) errorsOnLevels(sides []interval.Interval, levels []quant.Span) []taylor.Model {
	w.affine.levels = levels
	defer func() { w.affine.levels = nil }()
	return w.errorsOn(sides)
}

// networkModels runs the network on Taylor models. They are of order 1 until the first activation, which is far cheaper.
func (w *worker) networkModels(sides []interval.Interval) []taylor.Model {
	arena, sources := w.lines, w.start(w.lines, sides)
	for l, layer := range w.layers {
		results := w.layerModels[l%2][:0]
		for i, neuron := range layer.neurons {
			w.operands = w.operands[:0]
			for _, weight := range neuron.Weights {
				w.operands = append(w.operands, sources[weight.From])
			}
			z := arena.Combine(layer.slack.Around(neuron.Bias), w.plan.weights[l][i], w.operands)
			if !layer.activationOf(i).IsIdentity() {
				z = w.arena.Interpolate(w.tables[l], z)
			}
			results = append(results, z)
		}
		w.layerModels[l%2] = results
		sources = results
		if !layer.activation.IsIdentity() {
			arena = w.arena
		}
	}
	return sources
}

// networkForms runs the network on affine forms, and puts the neurons' symbols in each output's remainder.
func (w *worker) networkForms(sides []interval.Interval) []taylor.Model {
	w.forms = w.affine.run(sides)
	models, linear := w.layerModels[0][:0], 1+len(w.plan.variables)
	for _, f := range w.forms {
		m := w.arena.Constant(f.bound())
		if m.Range.IsFinite() {
			m.Err = f.err
			copied := copy(m.C, f.c[:linear])
			for _, c := range f.c[copied:] {
				m.Err += math.Abs(c)
			}
			m.Err = interval.Inflate(m.Err)
		}
		models = append(models, m)
	}
	w.layerModels[0] = models
	return models
}

// visit is what came of looking at a cell.
type visit struct {
	cell
	halves []cell    // none if the cell meets its targets or cannot be halved
	points []float64 // where the error may be large, row by row
}

func meets(bounds, targets []interval.Interval) bool {
	for o, bound := range bounds {
		if !targets[o].Encloses(bound) {
			return false
		}
	}
	return true
}

// visit tightens a cell's bounds, and halves it if they still miss the targets.
func (w *worker) visit(c cell, targets []interval.Interval) visit {
	c.bounds = slices.Clone(c.bounds)
	c.excess = 0
	errs := w.errorsOnLevels(c.sides, c.levels)
	if errs == nil {
		c.bounds = slices.Repeat([]interval.Interval{interval.EmptyHull}, len(c.bounds))
		return visit{cell: c}
	}
	worst := -1      // the output that misses its target most
	var sign float64 // the side on which it does
	var peak taylor.Extreme
	for o, target := range targets {
		bound, lowest, highest := w.arena.Refine(errs[o].Within(c.bounds[o]), target, w.plan.parts)
		c.bounds[o] = c.bounds[o].Intersect(bound)
		if target.Encloses(c.bounds[o]) {
			continue
		}
		below, above := target.Lo-c.bounds[o].Lo, c.bounds[o].Hi-target.Hi
		excess := max(below, above) / target.Width()
		if math.IsNaN(excess) {
			excess = math.Inf(1)
		}
		if worst < 0 || excess > c.excess {
			worst, c.excess = o, excess
			sign, peak = 1, highest
			if below > above {
				sign, peak = -1, lowest
			}
		}
	}
	result := visit{cell: c}
	if worst < 0 {
		return result
	}
	result.points = w.appendPoint(nil, c.sides, func(v int) float64 { return peak.At[v] })
	result.points = w.appendPoint(result.points, c.sides, func(v int) float64 { return math.Copysign(1, sign*errs[worst].C[1+v]) })
	if v, at := enclose.Split(c.sides, w.plan.whole, w.hint(w.outputOf(worst), errs[w.outputOf(worst)])); v >= 0 {
		below, above := w.integers.cut(c, v, at)
		below.share, above.share = c.share/2, c.share/2
		result.halves = []cell{below, above}
	}
	return result
}

// appendPoint appends the point of a cell that has the given scaled variables.
func (w *worker) appendPoint(points []float64, sides []interval.Interval, scaled func(v int) float64) []float64 {
	for i, side := range sides {
		x := side.Mid()
		if v, followed := slices.BinarySearch(w.plan.variables, i); followed {
			x += float64(scaled(v) * side.Rad())
		}
		points = append(points, w.clamp(i, x))
	}
	return points
}

// hint returns the input whose halving should help an output most, or −1 to take the widest.
func (w *worker) hint(output int, err taylor.Model) int {
	const farSmaller = 1000
	v := -1
	switch {
	case !(err.Err < math.MaxFloat64):
	case err.Err < err.Range.Width()/farSmaller: // the polynomial is accurate, and its curvature is what is loose
		v = err.Heaviest(2)
	case w.plan.weights == nil && 2*w.formulaModels[output].Err < err.Err: // the remainder is mostly the network's
		v = w.affine.mostInfluential(&w.forms[output])
	case err.Err < err.Range.Rad()/2: // the highest terms show where the remainder comes from
		v = err.Heaviest(w.plan.order)
	}
	if v < 0 {
		return -1
	}
	return w.plan.variables[v]
}

// mostInfluential returns the variable that does most to widen the neurons whose symbols weigh on f, or −1.
func (a *affine) mostInfluential(f *form) int {
	best, most, n := -1, 0.0, len(a.variables)
	for v := range n {
		var weight float64
		for k := 1 + n; k < len(f.c); k++ {
			weight += float64(math.Abs(f.c[k]) * a.influence[k*n+v])
		}
		if weight > most {
			best, most = v, weight
		}
	}
	return best
}
