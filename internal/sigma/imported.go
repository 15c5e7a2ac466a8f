package sigma

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// importedRows are functions that networks from elsewhere use as activations. The builders do not, so Names leaves them out.
var importedRows = []row{
	{name: "sin", build: func(float64) *shape { return wave("Sin", math.Sin, math.Cos, span.Sin, taylor.Sin.Series) }},
	{name: "cos", build: func(float64) *shape {
		return wave("Cos", math.Cos, func(z float64) float64 { return -math.Sin(z) }, span.Cos, taylor.Cos.Series)
	}},
	{name: "exp", build: func(float64) *shape {
		return &shape{
			value: math.Exp, slope: math.Exp, lipschitz: unbounded,
			at: span.Exp, limits: span{Lo: 0, Hi: unbounded}, pieces: []expansion{taylor.Exp.Series},
			graph: operator("Exp"), accuracy: measured(0, 12),
			reach: func(huge float64) float64 { return math.Floor(float64(math.Ilogb(huge)) * math.Ln2) },
		}
	}},
}

// waveReach is the largest argument of a sine with a run bound. Vector kernels reduce larger ones with fewer digits of π than they need.
const waveReach = 1 << 12

func wave(op string, value, slope func(float64) float64, over func(span) span, series expansion) *shape {
	return &shape{
		value: value, slope: slope, lipschitz: 1, at: over, oscillates: true, limits: interval.Symmetric(1), pieces: []expansion{series},
		graph: operator(op), accuracy: measured(24, 0), reach: func(float64) float64 { return waveReach },
	}
}

// ImportedNames lists the activations that a network may have, but that none is built with.
func ImportedNames() []string { return namesOf(importedRows) }

// CheckBuildable declines those.
func (f Func) CheckBuildable() error {
	if slices.Contains(ImportedNames(), f.String()) {
		return fmt.Errorf("%v is read in networks from elsewhere, but none is built with it: use one of %s", f, strings.Join(Names(), " "))
	}
	return nil
}
