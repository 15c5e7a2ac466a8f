package structural

import "github.com/epsnet/epsnet/internal/structural/circuit"

type fitter struct{}

func (b *Builder) fitted(f *function, tolerance float64) *circuit.Block { _ = f.fitter; return nil }
