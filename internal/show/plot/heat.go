package plot

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Heat is a grid of values over a rectangle, drawn as colours. Values that are not finite are left blank.
type Heat struct {
	X, Y    [2]float64 // the rectangle's sides
	Columns int
	Values  []float64 // row by row, from the bottom
	Lo, Hi  float64   // the values at the ends of the colour bar
	Signed  bool      // the colours diverge from the middle
}

var (
	rising    = []color.NRGBA{{68, 1, 84, 255}, {59, 82, 139, 255}, {33, 145, 140, 255}, {94, 201, 98, 255}, {253, 231, 37, 255}}
	diverging = []color.NRGBA{{0, 84, 148, 255}, {110, 172, 214, 255}, {250, 250, 250, 255}, {240, 160, 100, 255}, {178, 58, 0, 255}}
)

// ends returns the ends of the colour bar, which differ even if the values do not.
func (h *Heat) ends() (lo, hi float64) {
	lo, hi = max(h.Lo, -1e300), min(h.Hi, 1e300)
	size := max(math.Abs(lo), math.Abs(hi))
	if !(lo <= hi) || size < 1e-290 {
		return -1, 1
	}
	if hi-lo < 1e-12*size {
		return lo - size/10, hi + size/10
	}
	return lo, hi
}

func (h *Heat) colour(share float64) color.NRGBA {
	stops := rising
	if h.Signed {
		stops = diverging
	}
	place := min(max(share, 0), 1) * float64(len(stops)-1)
	k := min(int(place), len(stops)-2)
	mix := func(a, b uint8) uint8 {
		return uint8(math.Round(float64(a) + (place-float64(k))*(float64(b)-float64(a))))
	}
	return color.NRGBA{mix(stops[k].R, stops[k+1].R), mix(stops[k].G, stops[k+1].G), mix(stops[k].B, stops[k+1].B), 255}
}

func (h *Heat) picture() *plotter.Image {
	rows := len(h.Values) / h.Columns
	picture := image.NewNRGBA(image.Rect(0, 0, h.Columns, rows))
	lo, hi := h.ends()
	for i, value := range h.Values {
		if math.Abs(value) <= math.MaxFloat64 {
			picture.SetNRGBA(i%h.Columns, rows-1-i/h.Columns, h.colour((value-lo)/(hi-lo)))
		}
	}
	return plotter.NewImage(picture, h.X[0], h.Y[0], h.X[1], h.Y[1])
}

func barStyle() text.Style {
	return text.Style{Color: color.Black, Font: sans(9), YAlign: draw.YCenter, Handler: plot.DefaultTextHandler}
}

// barWidth is the room for the colour bar and its labels. Most bars take the same, so that maps side by side are alike.
func (h *Heat) barWidth() vg.Length {
	const usual, besideLabels = 54, 18
	width := vg.Length(usual)
	for _, tick := range linearTicks(h.ends()) {
		width = max(width, besideLabels+barStyle().Width(tick.Label))
	}
	return width
}

// drawBar draws the colour bar to the right of the data.
func (h *Heat) drawBar(data draw.Canvas) {
	const steps = 128
	strip := image.NewNRGBA(image.Rect(0, 0, 1, steps))
	for k := range steps {
		strip.SetNRGBA(0, steps-1-k, h.colour(float64(k)/(steps-1)))
	}
	left := data.Max.X + 8
	data.DrawImage(vg.Rectangle{Min: vg.Point{X: left, Y: data.Min.Y}, Max: vg.Point{X: left + 9, Y: data.Max.Y}}, strip)
	lo, hi := h.ends()
	for _, tick := range linearTicks(lo, hi) {
		data.FillText(barStyle(), vg.Point{X: left + 13, Y: data.Y((tick.Value - lo) / (hi - lo))}, tick.Label)
	}
}
