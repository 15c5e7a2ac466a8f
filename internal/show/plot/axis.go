package plot

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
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
	// The margin is a fiftieth of the span, but enough for the ticks to differ.
	size := max(math.Abs(axis.Min), math.Abs(axis.Max))
	margin := max((axis.Max-axis.Min)/50, size*1e-13, 1e-300)
	if axis.Min == axis.Max {
		margin = size / 10
		if size < 1e-290 {
			margin = 1
		}
	}
	axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
	axis.Tick.Marker = plot.TickerFunc(linearTicks)
}

// padded ends each label with a space, so that it clears its tick even in a viewer whose font is wider than ours.
func padded(ticker plot.Ticker) plot.Ticker {
	return plot.TickerFunc(func(lo, hi float64) []plot.Tick {
		ticks := ticker.Ticks(lo, hi)
		for i := range ticks {
			if !ticks[i].IsMinor() {
				ticks[i].Label += "\u00a0"
			}
		}
		return ticks
	})
}

// thinned returns the ticks of a level axis of that length, with only every second or third label where they would touch.
func thinned(axis plot.Axis, length vg.Length) plot.Ticker {
	const gap = 6 // points between two labels
	ticks := axis.Tick.Marker.Ticks(axis.Min, axis.Max)
	var major []*plot.Tick
	var widest vg.Length
	nearest := length
	for i := range ticks {
		if tick := &ticks[i]; !tick.IsMinor() {
			if len(major) > 0 {
				nearest = min(nearest, length*vg.Length(axis.Norm(tick.Value)-axis.Norm(major[len(major)-1].Value)))
			}
			major = append(major, tick)
			widest = max(widest, axis.Tick.Label.Width(tick.Label))
		}
	}
	stride := 1
	for stride < len(major) && vg.Length(stride)*nearest < widest+gap {
		stride++
	}
	for i, tick := range major {
		if i%stride != 0 {
			tick.Label = ""
		}
	}
	return plot.ConstantTicks(ticks)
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
		ticks = append(ticks, plot.Tick{Value: k*step + 0})
	}
	return labelled(ticks)
}

// logTicks labels powers of ten: not all where there are many, and with 2 and 5 where there are few.
func logTicks(lo, hi float64) []plot.Tick {
	const mostLabels, minorDecades, fineDecades = 9, 7, 3 // under these spans there is room for minor ticks, and to label 2 and 5
	decades := math.Log10(hi) - math.Log10(lo)
	if decades < 1 {
		return linearTicks(lo, hi)
	}
	stride := int(decades/mostLabels) + 1
	var major, minor []plot.Tick
	for e := int(math.Floor(math.Log10(lo))); math.Pow10(e) <= hi; e++ {
		for m := 1; m <= 9 && (m == 1 || decades < minorDecades); m++ {
			tick := plot.Tick{Value: float64(m) * math.Pow10(e)}
			switch {
			case tick.Value < lo || tick.Value > hi:
			case m == 1 && e%stride == 0 || decades < fineDecades && (m == 2 || m == 5):
				major = append(major, tick)
			default:
				minor = append(minor, tick)
			}
		}
	}
	return append(labelled(major), minor...)
}

var tidyExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")

// labelled labels an axis's ticks in one notation: with exponents, if any of them would otherwise have many zeros.
func labelled(ticks []plot.Tick) []plot.Tick {
	notation := byte('f')
	values := make([]float64, len(ticks))
	for i, tick := range ticks {
		values[i], _ = strconv.ParseFloat(strconv.FormatFloat(tick.Value, 'e', 14, 64), 64) // without the noise of binary fractions
		if size := math.Abs(values[i]); size != 0 && (size < 1e-4 || size >= 1e6) {
			notation = 'e'
		}
	}
	for i, value := range values {
		ticks[i].Label = "0"
		if value != 0 {
			ticks[i].Label = tidyExponent.Replace(strconv.FormatFloat(value, notation, -1, 64))
		}
	}
	return ticks
}
