package main

func init() { faults = append(faults, shortFaults...) }

// Each of these drops a part of the rounding of float16, int16 or int8.
var shortFaults = []fault{
	{"quant/run.go", "short: a tie is rounded down", "1<<(shift-1) - 1 + odd", "1<<(shift-1) - 1 + 0*odd"},
	{"quant/seal.go", "short: a sum may overflow", " || neuron.Reach(span) >= limit", ""},
	{"check/rounding/integer.go", "short: an input is received exactly", "const toFloat32, toLevel = 2, 4", "const toFloat32, toLevel = 0, 4"},
	{"check/rounding/integer.go", "short: a sum has no leeway", "floatError(a, products+10, size)", "floatError(a, 0*products, size)"},
	{"check/rounding/integer.go", "short: a file's own leeway is dropped", "inLevels), layer.Leeway)", "inLevels), 0)"},
	{"check/rounding/integer.go", "short: a pair of products never saturates upwards", "return max(fall, rise)", "return max(fall, 0*rise)"},
	{"check/rounding/integer.go", "short: paired codes have no zero point", "int64(layer.PairedZero)", "int64(0)"},
	{"check/rounding/integer.go", "short: an activation is exact", "return value, interval.AddUp(off, floatError(a, 2, interval.AddUp(value.Mag(), off)))", "return value, 0 * off"},
	{"check/rounding/integer.go", "short: a curve near a tie is a line", "Widen(leeway).Mag() < 0.5", "Widen(leeway).Mag() < 0.6"},
	{"check/rounding/integer.go", "short: a level is never rounded far", "z = z.Widen(0.5)", "z = z.Widen(0.45)"},
	{"check/rounding/integer.go", "short: an output is exact", "return exact.Hull(fused).Hull(", "return exact.Hull(exact.Intersect(fused)).Intersect("},
	{"check/rounding/rectified.go", "short: a witness has no rounding", "interval.MulUp(unit, interval.AddUp(0.5, leeway))", "interval.MulUp(unit, leeway)"},
	{"check/rounding/rectified.go", "short: a witness has exact inputs", "max(interval.AddUp(0.5, InputLeeway(", "max(interval.AddUp(0, InputLeeway("},
	{"check/rounding/rectified.go", "short: a witness's inputs never saturate", "interval.AddUp(z.Hi, -span.Hi), interval.AddUp(span.Lo, -z.Lo))", "min(0, z.Hi, span.Hi))"},
	{"check/rounding/rectified.go", "short: a witness's neurons never saturate", "max(r.errs[l][i], saturation)", "max(r.errs[l][i], min(0, saturation))"},
	{"check/rounding/rectified.go", "short: a witness's outputs never saturate", ".Min(end(span.Hi))", ""},
	{"check/rounding/rectified.go", "short: a witness's ReLU is always at 0", "unit, origin := 1.0, -least", "unit, origin := 1.0, 0.0"},
	{"check/rounding/half.go", "short: a float16 is stored finely", "interval.NextDown(size)) / 2", "interval.NextDown(size)) / 4"},
	{"check/rounding/half.go", "short: a float16 is always stored", "return z.Hull(interval.Interval{Lo: arith", "return (interval.Interval{Lo: arith"},
	{"check/rounding/half.go", "short: a bias that is added apart is free", "if further > 0 {", "if false {"},
	{"check/rounding/half.go", "short: a pwl stores nothing on its way", "values[arg].stored()", "values[arg]"},
	{"check/rounding/run.go", "short: a witness's float16 output is not stored", "return err.Widen(storeError(value.Add(err).Mag()))", "return err"},
	{"check/half.go", "short: the ends are not enumerated", "enter(end, rounding.Rounded(s.net.Precision(), end))", "_ = end"},
	{"check/integer.go", "short: every neuron is whole", "bits&(1<<shift-1) == 0", "bits&(1<<shift-1) >= 0"},
	{"check/integer.go", "short: halves do not overlap", "0.5).Widen(leeway).Scale(", "0.5).Widen(0 * leeway).Scale("},
	{"check/integer.go", "short: a cut skips a level", "= last, last+1", "= last, min(last+2, levels[v].Hi)"},
	{"check/integer.go", "short: an input is not rounded", "a.round(&sources[i], interval.AddUp(0.5, leeway)", "a.round(&sources[i], leeway"},
	{"check/integer.go", "short: nothing saturates from above", "case span.Lo == 0 && x.Hi <= float64(span.Hi):", "case span.Lo == 0:"},
	{"check/integer.go", "short: a curve is not rounded", "a.round(z, interval.AddUp(0.5, leeway), levels, curve.Span", "a.round(z, leeway, levels, curve.Span"},
}
