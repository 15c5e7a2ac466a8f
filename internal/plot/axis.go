package plot

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// Axis describes one axis.
type Axis struct {
	Label string
	Log   bool
}

// shows leaves out sizes at which the span of an axis could overflow or vanish.
func (a Axis) shows(v float64) bool { return math.Abs(v) <= 1e300 && (!a.Log || v >= 1e-300) }

// apply styles an axis whose range already covers the data.
func (a Axis) apply(axis *plot.Axis) {
	axis.Label.Text, axis.Label.Padding = a.Label, 4
	axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(10), sans(9)
	if axis.Min > axis.Max {
		axis.Min, axis.Max = 1, 1
	}
	if a.Log {
		axis.Min, axis.Max = axis.Min/1.1, axis.Max*1.1
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
		return
	}
	size := max(math.Abs(axis.Min), math.Abs(axis.Max))
	margin := max((axis.Max-axis.Min)/50, size*1e-13, 1e-300)
	if axis.Min == axis.Max {
		if margin = size / 10; size < 1e-290 {
			margin = 1
		}
	}
	axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
	axis.Tick.Marker = plot.TickerFunc(linearTicks)
}

// linearTicks marks the multiples of 1, 2 or 5 times a power of ten, three to eight of them.
func linearTicks(lo, hi float64) []plot.Tick {
	rough := (hi - lo) / 8
	exponent := int(math.Floor(math.Log10(rough)))
	factor := 1.0
	for _, factor = range []float64{1, 2, 5, 10} {
		if factor*math.Pow10(exponent) >= rough {
			break
		}
	}
	step := factor * math.Pow10(exponent)
	var ticks []plot.Tick
	for k := math.Ceil(lo / step); k*step <= hi; k++ {
		ticks = append(ticks, plot.Tick{Value: k * step, Label: label(k*step + 0)})
	}
	return ticks
}

// logTicks labels powers of ten: not all where there are many, and with 2 and 5 where there are few.
func logTicks(lo, hi float64) []plot.Tick {
	decades := math.Log10(hi) - math.Log10(lo)
	if decades < 1 {
		return linearTicks(lo, hi)
	}
	stride := int(decades/9) + 1
	var ticks []plot.Tick
	for e := int(math.Floor(math.Log10(lo))); math.Pow10(e) <= hi; e++ {
		for m := 1; m <= 9 && (m == 1 || decades < 7); m++ {
			tick := plot.Tick{Value: float64(m) * math.Pow10(e)}
			if m == 1 && e%stride == 0 || decades < 3 && (m == 2 || m == 5) {
				tick.Label = label(tick.Value)
			}
			if lo <= tick.Value && tick.Value <= hi {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

var tidyExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")

// label prints a tick without the noise of binary fractions.
func label(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', 14, 64), 64)
	if size := math.Abs(v); v == 0 || size >= 1e-3 && size < 1e6 {
		return tidyExponent.Replace(strconv.FormatFloat(v, 'f', -1, 64))
	}
	return tidyExponent.Replace(strconv.FormatFloat(v, 'e', -1, 64))
}
