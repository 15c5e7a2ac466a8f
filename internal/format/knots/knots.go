// Package knots writes a piecewise-linear network of one input as a table of its knots, for a modelling language's own
// piecewise construct.
package knots

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/piecewise"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/format/milp"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/learn/table"
	"github.com/epsnet/epsnet/internal/model"
)

// A deep network may have exponentially many knots. The work is about the knots times the square of the parts.
const maxKnots, maxWork = 200_000, 2e9

// Encode returns a CSV file with a row for each knot and each end of the box: the input, and then the outputs.
func Encode(ctx context.Context, m *model.Model, ranges milp.Ranges) (data []byte, warnings []string, err error) {
	if len(m.Inputs) != 1 {
		return nil, nil, fmt.Errorf("a table of knots holds a network of one input, and this has %d; write an .lp or .mps file", len(m.Inputs))
	}
	g, err := piecewise.Of(ctx, piecewise.Subject{Network: m.Network, Box: ranges.Box, Sums: ranges.Sums})
	if err != nil {
		return nil, nil, err
	} else if !g.IsFinite() {
		return nil, nil, fmt.Errorf("the network's values overflow; shrink the box")
	}
	xs, err := find(ctx, g)
	if err != nil {
		return nil, nil, err
	}
	var header []string
	for _, name := range slices.Concat(m.Inputs, m.Outputs) {
		header = append(header, table.TextCell(name))
	}
	rows := [][]string{header}
	for _, x := range xs {
		at, row := placeOf(g, x, len(g.Parts)), []string{table.NumberCell(x)}
		for _, f := range g.Outputs {
			row = append(row, table.NumberCell(at.value(f)))
		}
		rows = append(rows, row)
	}
	var text bytes.Buffer
	err = csv.NewWriter(&text).WriteAll(rows)
	return text.Bytes(), warningsOf(m, g, xs), err
}

// warningsOf says where the broken line through the rows may not be the network.
func warningsOf(m *model.Model, g *piecewise.Graph, xs []float64) (warnings []string) {
	if len(m.Where) > 0 {
		warnings = append(warnings, fmt.Sprintf("the table spans the whole box, but outside the conditions (%.200s) it says nothing "+
			"of the formula, and need not be the network; add them to your model", formula.WhereText(m.Where)))
	}
	for o, gap := range gaps(g, xs) {
		if warning := claim.DriftWarning(m, o, g.Range(g.Outputs[o]), g.Outputs[o].Drift+gap); warning != "" {
			return append(warnings, warning)
		}
	}
	return warnings
}

// gaps estimates how far each output is from the broken line through its values at some inputs.
// A knot is rounded to a float, and beside a very steep piece that takes a row far off the line of the other piece.
// The gap is then a line itself, which two points inside the piece show.
func gaps(g *piecewise.Graph, xs []float64) []float64 {
	most, from := make([]float64, len(g.Outputs)), placeOf(g, xs[0], len(g.Parts))
	for _, x := range xs[1:] {
		to := placeOf(g, x, len(g.Parts))
		for _, share := range []float64{1.0 / 16, 15.0 / 16} {
			at := placeOf(g, from.x+float64(share*(x-from.x)), len(g.Parts))
			share = (at.x - from.x) / (x - from.x)
			for o, f := range g.Outputs {
				chord := float64((1-share)*from.value(f)) + float64(share*to.value(f))
				most[o] = max(most[o], math.Abs(at.value(f)-chord))
			}
		}
		from = to
	}
	return most
}

// find returns the inputs at which a part's argument meets one of its knots.
// Between those of the earlier parts an argument is linear, so each such input is found by interpolation.
func find(ctx context.Context, g *piecewise.Graph) ([]float64, error) {
	xs := slices.Compact([]float64{g.Box[0].Lo, g.Box[0].Hi})
	for p, part := range g.Parts {
		var crossings []float64
		from := placeOf(g, xs[0], p).value(part.Argument)
		for i, x := range xs[1:] {
			to := placeOf(g, x, p).value(part.Argument)
			inner := part.Knots[1:part.Pieces()]
			for k, _ := slices.BinarySearch(inner, min(from, to)); k < len(inner) && inner[k] < max(from, to); k++ {
				crossings = append(crossings, crossing(xs[i], x, from-inner[k], to-inner[k]))
			}
			if count := len(xs) + len(crossings); count > maxKnots || float64(count)*float64(p*len(g.Parts)) > maxWork {
				return nil, fmt.Errorf("the network has too many knots for a table, at least %d; raise Options.Eps, or write an .lp file", count)
			}
			from = to
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		xs = append(xs, crossings...)
		slices.Sort(xs)
		xs = slices.Compact(xs)
	}
	return xs, nil
}

// crossing returns where the line from (a, atA) to (b, atB) is 0. It measures from the nearer end, which loses the fewest digits.
func crossing(a, b, atA, atB float64) float64 {
	if share := atA / (atA - atB); share <= 0.5 {
		return a + float64(share*(b-a))
	}
	return b - float64(atB/(atB-atA)*(b-a))
}

// place is an input, with each part's piece there and the share of that piece that lies to its left.
type place struct {
	x      float64
	pieces []int
	shares []float64
}

// placeOf returns the place of an input in the first so many parts.
func placeOf(g *piecewise.Graph, x float64, parts int) place {
	at := place{x: x}
	for _, part := range g.Parts[:parts] {
		t := at.value(part.Argument)
		k, _ := slices.BinarySearch(part.Knots[1:part.Pieces()], t)
		at.pieces, at.shares = append(at.pieces, k), append(at.shares, (t-part.Knots[k])/(part.Knots[k+1]-part.Knots[k]))
	}
	return at
}

func (at place) value(f piecewise.Form) float64 {
	total := f.Constant
	for _, w := range f.Inputs {
		total += float64(w.Value * at.x)
	}
	for _, t := range f.Terms {
		k, share := at.pieces[t.Part], at.shares[t.Part]
		total += float64((1-share)*t.Values[k]) + float64(share*t.Values[k+1])
	}
	return total
}
