package direct_test

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// This file is a small mixed-integer solver. It reads only a program's rows and bounds, and knows nothing of its parts.

const solverSlack = 1e-9

// least returns the minimum of sign·Σ terms within some bounds on the columns, or +Inf if no point is feasible.
func least(p *mip.Program, bounds []interval.Interval, terms []mip.Term, sign float64) float64 {
	point := relaxed(p, bounds, terms, sign)
	if point == nil {
		return math.Inf(1)
	}
	for c, column := range p.Columns {
		if column.Whole && math.Abs(point[c]-math.Round(point[c])) > solverSlack {
			below, above := slices.Clone(bounds), slices.Clone(bounds)
			below[c].Hi, above[c].Lo = math.Floor(point[c]), math.Ceil(point[c])
			return min(least(p, below, terms, sign), least(p, above, terms, sign))
		}
	}
	value := 0.0
	for _, t := range terms {
		value += sign * t.Weight * point[t.Column]
	}
	return value
}

// relaxed solves the linear relaxation by the dual simplex method, or returns nil if it is infeasible.
// Each column is counted from the bound that the objective prefers, so the first dictionary is dual feasible.
func relaxed(p *mip.Program, bounds []interval.Interval, terms []mip.Term, sign float64) []float64 {
	n := len(bounds)
	costs, start, way := make([]float64, n+1), make([]float64, n), make([]float64, n)
	for _, t := range terms {
		costs[t.Column] = sign * t.Weight
	}
	var rows [][]float64 // each says that row[n] + Σ row[j]·(free variable j) ≥ 0; the first n are the columns
	for c, side := range bounds {
		start[c], way[c] = side.Lo, 1
		if costs[c] < 0 {
			start[c], way[c], costs[c] = side.Hi, -1, -costs[c]
		}
		costs[c] += 1e-12 * float64(1+c*c%97) // against cycling
		rows = append(rows, make([]float64, n+1))
		rows[c][c] = 1
	}
	atMost := func(terms []mip.Term, sign, limit float64) {
		row := make([]float64, n+1)
		row[n] = sign * limit
		for _, t := range terms {
			row[t.Column] = -sign * t.Weight * way[t.Column]
			row[n] -= sign * t.Weight * start[t.Column]
		}
		rows = append(rows, row)
	}
	for c, side := range bounds {
		atMost([]mip.Term{{Column: c, Weight: way[c]}}, 1, max(way[c]*side.Lo, way[c]*side.Hi))
	}
	for _, r := range p.Rows {
		atMost(r.Terms, 1, r.Limit)
		if r.Equal {
			atMost(r.Terms, -1, r.Limit)
		}
	}
	for {
		worst := slices.MinFunc(rows, func(a, b []float64) int { return int(math.Copysign(1, a[n]-b[n])) })
		if worst[n] > -solverSlack {
			break
		}
		if !pivot(rows, costs, slices.Clone(worst)) {
			return nil
		}
	}
	for c := range start {
		start[c] += way[c] * rows[c][n]
	}
	return start
}

// pivot makes a violated row a free variable. It reports false if no variable can mend the row.
func pivot(rows [][]float64, costs, violated []float64) bool {
	entering := -1
	for j, rate := range violated[:len(violated)-1] {
		if rate > solverSlack && (entering < 0 || costs[j]/rate < costs[entering]/violated[entering]) {
			entering = j
		}
	}
	if entering < 0 {
		return false
	}
	for _, row := range append(rows[:len(rows):len(rows)], costs) {
		if factor := row[entering] / violated[entering]; factor != 0 {
			for j, rate := range violated {
				row[j] -= factor * rate
			}
			row[entering] = factor
		}
	}
	return true
}
