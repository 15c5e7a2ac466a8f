package derive

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/format/coq/statement"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
)

// follower takes the steps of a witness that the checker has accepted, so it does not test the witness's shape again.
type follower struct {
	*deriver
	witness    *witness.Witness
	terms      map[int]ID
	groups     []*group
	wires      map[int]*wire // by term number
	partitions []*Partition  // nil for one with no cuts
	ratios     map[ID]Equation
	room       allowance
	views      map[[2]ID]*view
}

func (d *deriver) followWitness(w *witness.Witness, checked *formula.Problem, goals []goal, room allowance) {
	f := &follower{deriver: d, witness: w, terms: map[int]ID{}, wires: map[int]*wire{}, ratios: map[ID]Equation{}, views: map[[2]ID]*view{}}
	f.room = room.of(w)
	f.addGroups()
	for _, p := range w.Partitions {
		f.cutUp[f.term(p.Term)] = true
		if f.partitions = append(f.partitions, nil); len(p.Cuts) > 0 {
			f.partitions[len(f.partitions)-1] = f.NewPartition(f.term(p.Term), p.Cuts)
		}
	}
	meant := must(d.claim.Terms(checked.Graph, checked.Outputs, d.claim.Inputs))
	for _, step := range w.Steps {
		f.take(step)
	}
	for o, g := range goals {
		f.boundOutput(o, g, meant[o])
	}
}

// term returns the node of one of the witness's terms.
func (f *follower) term(number int) ID {
	inputs := len(f.claim.Inputs)
	if number < 2*inputs {
		return ID(number % inputs)
	}
	if _, done := f.terms[number]; !done {
		f.terms[number] = f.newTerm(number, f.witness.Terms[number-2*inputs])
	}
	return f.terms[number]
}

func (f *follower) nodes(numbers []int) (nodes []ID) {
	for _, number := range numbers {
		nodes = append(nodes, f.term(number))
	}
	return nodes
}

func (f *follower) newTerm(number int, t witness.Term) ID {
	args := f.nodes(t.Args)
	op, _ := formula.OpNamed(t.Op)
	node := formula.Node{Op: op}
	switch {
	case t.Op == "wire" && f.wires[number] != nil:
		return f.wires[number].node
	case t.Op == "wire":
		fail("the witness names a wire of no group")
	case t.Op == "ratio":
		at := slices.IndexFunc(f.witness.Steps, func(s witness.Step) bool { return s.Kind == witness.Ratio && s.Term == number })
		if at < 0 {
			fail("the witness names a ratio that no step bounds")
		}
		return f.Fresh(kernel.Node{Op: kernel.Ratio, Args: args, Apex: kernel.Exact(f.witness.Steps[at].Lo)})
	case op == formula.Sum:
		return f.Term(f.form(witness.Form{Terms: t.Args, Weights: t.Weights, Offset: t.Offset}))
	case op == formula.Curve && f.groups[t.Group].copies != nil:
		return f.curveAt(f.groups[t.Group].wires[t.Wire], args[0])
	case op == formula.Curve:
		return f.Add(kernel.Node{Op: kernel.OnCurve, Args: args, Polynomial: kernel.One, Curve: f.groups[t.Group].wires[t.Wire].curve})
	case op == formula.Number || op == formula.Power:
		node.Value = fraction(t.Value)
	case op == formula.Limit:
		node.Removable, _ = formula.ParseRemovable(t.Value, fraction)
	case op == formula.Activation:
		node.Activation = must(sigma.Parse(t.Value))
	}
	return f.apply(node, args...)
}

func fraction(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func (f *follower) form(form witness.Form) Polynomial {
	parts := []Polynomial{kernel.Constant(kernel.Exact(form.Offset))}
	for k, n := range f.nodes(form.Terms) {
		parts = append(parts, n.Var().Scale(kernel.Exact(form.Weights[k])))
	}
	return kernel.Sum(parts...)
}

func (f *follower) product(a, b ID) ID { return f.NodeOf(a.Var().Times(b.Var())) }

func (f *follower) take(saved witness.Step) {
	by := make([]*Partition, 3)
	for k, place := range saved.By[:min(len(saved.By), len(by))] {
		by[k] = f.partitions[place]
	}
	switch step := saved.Typed().(type) {
	case *witness.NeuronsStep:
		f.matchGroup(f.groups[step.Group], by[0])
	case *witness.SearchStep:
		f.searchStep(step, by[0])
	case *witness.RangeStep:
		if n := f.term(step.Term); !step.Aim.Encloses(f.refresh(n)) {
			plan := f.planned(n, &step.Bisection)
			if slices.ContainsFunc(plan.Program, func(a ID) bool { return f.Nodes[a].Op == kernel.Tail }) {
				plan.Degree = 1 // a range has a loose aim, and a tail's model is dear in several variables
			}
			f.search(plan, nil, []interval.Interval{step.Aim}, step.MaxCells)
		}
	case *witness.AlgebraStep:
		f.algebra(step)
	case *witness.IdentityStep:
		f.identity(step)
	case *witness.CasesStep:
		f.equate(f.term(step.Term), f.term(step.Equal), f.term(step.Margin))
	case *witness.RatioStep:
		f.ratio(step)
	case *witness.HomogeneousStep:
		f.homogeneous(step, by[0])
	case *witness.ProductStep:
		f.productStep(step, by)
	}
}

func (f *follower) planned(target ID, b *witness.Bisection) kernel.Search {
	variables := f.nodes(b.Variables)
	f.showRoots(target)
	if len(variables) == 1 {
		f.restateMargins(variables[0])
	}
	return f.searchOf(target, variables, b.Cuts[0])
}

func (f *follower) searchStep(step *witness.SearchStep, on *Partition) {
	n := f.term(step.Term)
	r := f.remainder(n, f.form(step.Form), on)
	aims := []interval.Interval{step.Aim}
	if on != nil {
		aims = slices.Repeat(aims, len(on.Cuts)+1)
	}
	for k, room := range step.Room[:min(len(step.Room), len(aims))] {
		aims[k] = step.Aim.Scale(room)
	}
	f.search(f.planned(r, &step.Bisection), on, aims, step.MaxCells)
	f.learn(n, rule{equation: f.Definition(r)})
}

// equate learns that two nodes are equal, by cases on some margins if need be.
func (d *deriver) equate(n, other ID, margins ...ID) {
	if n == other {
		return
	}
	e, equal := d.equalByCases(n, other, margins)
	if !equal {
		fail("no certificate was found for one of the witness's identities")
	}
	d.learn(n, rule{equation: e})
}

// identity also covers a base a that is raised to a floor η. Then the two sides differ by min(a, η)ᵇ − ηᵇ, whichever is larger.
func (f *follower) identity(step *witness.IdentityStep) {
	n, other := f.term(step.Term), f.term(step.Equal)
	if step.Floor == nil {
		f.equate(n, other)
		return
	}
	a, b, floor := f.Nodes[n].Args[0], f.Nodes[n].Args[1], f.term(*step.Floor)
	clipped := f.Apply(kernel.Pow, f.apply(formula.Node{Op: formula.Min}, a, floor), b)
	excess := f.Difference(clipped, f.Apply(kernel.Pow, floor, b))
	f.refresh(excess)
	r := f.remainder(n, other.Var(), nil)
	e, equal := f.equalByCases(r, excess, []ID{f.Difference(a, floor)})
	if !equal {
		fail("no certificate was found for a power whose base reaches 0")
	}
	f.settle(r, e)
	f.learn(n, rule{equation: f.Definition(r)})
}

// productStep follows check/replay/product.go.
func (f *follower) productStep(step *witness.ProductStep, by []*Partition) {
	computed, meant, on := f.nodes(step.Computed[:]), f.nodes(step.Meant[:]), by[0]
	whole, n := f.product(meant[0], meant[1]), f.product(computed[0], computed[1])
	var gaps, parts [2]ID
	for k := range gaps {
		gaps[k] = f.quantity(computed[k].Var().Minus(meant[k].Var()))
		f.reduce(gaps[k], by[k+1])
		f.solve(computed[k], f.Definition(gaps[k]))
	}
	f.rangesOn(on, whole)
	for k, gap := range gaps {
		own, other, from := meant[k], meant[1-k], by[k+1]
		parts[k] = f.quantity(other.Var().Times(gap.Var()))
		cofactor := kernel.Solve(other, f.Definition(whole))
		f.rangesOn(from, own, whole)
		f.restate(gap, from, on)
		if from != nil && on != nil {
			f.Across(from, on, parts[k], cofactor, f.Forward(parts[k]))
		} else if cells := cmp.Or(from, on); cells != nil {
			f.InCells(cells, cofactor)
			f.InCells(cells, f.Forward(parts[k]))
			f.Join(cells, parts[k])
		}
		f.Infer(f.Forward(parts[k]))
	}
	r := f.remainder(n, whole.Var(), on)
	sum := kernel.Rewrite(r.Var()).Minus(f.Definition(r)).Eliminate(n, f.Definition(n)).Eliminate(whole, f.Definition(whole))
	sum.Plus(f.Definition(parts[0])).Plus(f.Definition(parts[1]))
	// With A − a = α and B − b = β, A·B is (a + α)·B, and then (a + α)·(b + β).
	sum.Subtract(computed[1].Var().Neg(), f.Definition(gaps[0]))
	sum.Subtract(meant[0].Var().Plus(gaps[0].Var()).Neg(), f.Definition(gaps[1]))
	f.settle(r, f.Conclude(sum))
	f.learn(n, rule{equation: f.Definition(r)})
}

// boundOutput follows check/replay/output.go. The formula that the witness means may be the claim's with its branches extended.
func (f *follower) boundOutput(o int, g goal, meant *statement.Term) {
	f.equate(g.formula, f.lower(meant))
	var on, fine *Partition
	excess := new(big.Rat)
	if len(f.witness.Comparisons) > 0 {
		c := f.witness.Comparisons[o]
		on, excess = f.partitions[c.By], kernel.Exact(c.Excess)
		fine = cmp.Or(f.largestPartition(f.witness.Outputs[o]), on)
	}
	claimed := f.read(f.witness.Outputs[o])
	gap := f.quantity(kernel.Sum(g.network.Var(), g.formula.Var().Neg(), g.formula.Var().Scale(excess).Neg()))
	r := kernel.Rewrite(gap.Var()).Minus(f.Definition(gap)).Minus(f.Definition(g.network)).Plus(claimed.row)
	f.substitute(r, false)
	f.boundOn(gap, r, on, fine)
	f.rangesOn(on, g.formula)
	f.cellsOf[g.err] = on
	f.settle(g.err, f.Conclude(kernel.Rewrite(nil).Minus(f.Definition(g.err)).Plus(f.Definition(gap))))
	f.InCells(on, f.Forward(g.slack))
	f.Join(on, g.slack)
}
