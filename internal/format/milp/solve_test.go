package milp

import (
	"maps"
	"math"
	"math/big"
	"slices"
)

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// point holds a value for each variable, or nil where there is none yet.
type point []*big.Rat

func (x point) at(variable int) float64 {
	value, _ := x[variable].Float64()
	return value
}

// feasiblePoints returns every point of a small program that has some variables pinned. It tries each value of the binaries.
// It reports false if those and the pins do not fix the other variables.
func feasiblePoints(p *Program, pins map[string]float64) (points []point, fixed bool) {
	for code := range 1 << p.binaries() {
		x := make(point, len(p.variables))
		for i, v := range p.variables {
			if value, pinned := pins[v.name]; pinned {
				x[i] = rat(value)
			} else if v.binary {
				x[i], code = rat(float64(code%2)), code/2
			}
		}
		x.squeeze(p)
		x.eliminate(p)
		switch {
		case !x.mayBeFeasible(p):
		case slices.Contains(x, nil):
			return nil, false
		default:
			points = append(points, x)
		}
	}
	return points, true
}

// rest returns a row's limit less its known terms, and the weights of the others.
func (x point) rest(r row) (*big.Rat, map[int]*big.Rat) {
	limit, unknown := rat(r.limit), map[int]*big.Rat{}
	for _, t := range r.terms {
		if x[t.variable] == nil {
			unknown[t.variable] = rat(t.weight)
		} else {
			limit.Sub(limit, new(big.Rat).Mul(rat(t.weight), x[t.variable]))
		}
	}
	return limit, unknown
}

// squeeze fixes the variables of each inequality that holds only when they are all at their bounds, but for its slack.
func (x point) squeeze(p *Program) {
	for _, r := range p.rows {
		limit, unknown := x.rest(r)
		room, _ := limit.Float64()
		ends := map[int]float64{}
		for v, weight := range unknown {
			ends[v] = p.variables[v].bounds.Hi
			if weight.Sign() > 0 == (r.relation == atMost) {
				ends[v] = p.variables[v].bounds.Lo
			}
			w, _ := weight.Float64()
			room -= w * ends[v]
		}
		for v, end := range ends {
			if r.relation != equal && math.Abs(room) < 1e-9 {
				x[v] = rat(end)
			}
		}
	}
}

// eliminate solves the equations by Gauss and Jordan's method. A pair of inequalities that ties an input counts as one.
func (x point) eliminate(p *Program) {
	const limit = -1
	pivots := map[int]map[int]*big.Rat{}
	subtract := func(from, other map[int]*big.Rat, v int) {
		factor := from[v]
		for u, weight := range other {
			if factor == nil {
				return
			}
			rest := new(big.Rat).Mul(factor, weight)
			if rest.Neg(rest); from[u] != nil {
				rest.Add(rest, from[u])
			}
			if from[u] = rest; rest.Sign() == 0 && u != limit {
				delete(from, u)
			}
		}
	}
	for i, r := range p.rows {
		if r.relation != equal && (i == 0 || !slices.Equal(r.terms, p.rows[i-1].terms)) {
			continue
		}
		constant, equation := x.rest(r)
		equation[limit] = constant
		for v, pivot := range pivots {
			subtract(equation, pivot, v)
		}
		v := slices.Max(slices.Collect(maps.Keys(equation)))
		if v == limit {
			continue
		}
		lead := equation[v]
		for u, weight := range equation {
			equation[u] = new(big.Rat).Quo(weight, lead)
		}
		for _, pivot := range pivots {
			subtract(pivot, equation, v)
		}
		pivots[v] = equation
	}
	for v, pivot := range pivots {
		if len(pivot) == 2 {
			x[v] = pivot[limit]
		}
	}
}

// mayBeFeasible reports whether the values so far keep the bounds and the rows, to within a tolerance far under any solver's.
func (x point) mayBeFeasible(p *Program) bool {
	const tolerance = 1e-10
	for i, v := range p.variables {
		if x[i] != nil && !v.bounds.Widen(tolerance).Contains(x.at(i)) {
			return false
		}
	}
	for _, r := range p.rows {
		limit, unknown := x.rest(r)
		room, _ := limit.Float64()
		if len(unknown) == 0 && (room < -tolerance && r.relation != atLeast || room > tolerance && r.relation != atMost) {
			return false
		}
	}
	return true
}
