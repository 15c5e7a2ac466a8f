package structural

import (
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// gain is the factor by which a node's error reaches an output, as a function of the node's value. It adds up the paths there.
type gain struct {
	uniform float64 // of the paths on which it does not depend on the value
	paths   []gainPath
}

// gainPath leads through sums to a block, which has a table of its gain by the value of its argument.
type gainPath struct {
	table  *circuit.Table
	factor float64
	// Where the node has the value t, the block's argument lies in slope·t + rest.
	slope float64
	rest  interval.Interval
}

// gainFrom returns the gain that a table gives.
func gainFrom(table *circuit.Table) gain {
	if slices.Min(table.Values) == slices.Max(table.Values) {
		return gain{uniform: table.Values[0]}
	}
	return gain{paths: []gainPath{{table: table, factor: 1, slope: 1}}}
}

// on returns the largest gain where the node's value lies in x.
func (g gain) on(x interval.Interval) float64 {
	total := g.uniform
	for _, p := range g.paths {
		total += p.factor * p.table.Max(x.Scale(p.slope).Add(p.rest))
	}
	return total
}

// least returns a lower bound on the gain.
func (g gain) least() float64 {
	total := g.uniform
	for _, p := range g.paths {
		total += p.factor * slices.Min(p.table.Values)
	}
	return total
}

// plus returns the gain over the paths of both.
func (g gain) plus(other gain) gain {
	const maxPaths = 8 // a node with so many readers seldom has a value at which all of them are flat
	sum := gain{g.uniform + other.uniform, slices.Concat(g.paths, other.paths)}
	if len(sum.paths) > maxPaths {
		return gain{uniform: sum.on(interval.Entire())}
	}
	return sum
}

// throughSum returns the gain of a term t of the sum weight·t + rest, whose own gain is g.
func (g gain) throughSum(weight float64, rest interval.Interval) gain {
	size := max(weight, -weight)
	through := gain{uniform: size * g.uniform}
	for _, p := range g.paths {
		through.paths = append(through.paths, gainPath{p.table, size * p.factor, p.slope * weight, rest.Scale(p.slope).Add(p.rest)})
	}
	return through
}
