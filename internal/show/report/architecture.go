package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/network"
)

const (
	maxDots   = 16 // in a layer; a wider one shares each dot among a run of neurons
	maxLayers = 100
	dotStep   = 15
	margin    = 24

	// The columns share the page's width, within limits on the space between two.
	pageWidth, leastStep, mostStep = 900, 36, 150
)

// diagram is a network as columns of dots. Its lengths are in pixels.
type diagram struct {
	Width, Height      int
	Columns            []column
	Positive, Negative string // the lines between the dots, as SVG paths
	Note               string
}

type column struct {
	X, Neurons int
	Dots       []int // the height of each
	Hidden     bool
}

func (c column) dotOf(neuron int) int { return neuron * len(c.Dots) / c.Neurons }

func diagramOf(n *network.Network) diagram {
	layers, d := n.Layers(), diagram{}
	depth := len(layers) - 1
	if len(layers) > maxLayers {
		layers = layers[:maxLayers]
		d.Note = fmt.Sprintf(" Only the first %d layers are drawn.", maxLayers)
	}
	widths := n.Widths()[:len(layers)+1]
	widest := slices.Max(widths)
	if widest > maxDots {
		d.Note = fmt.Sprintf(" In a layer of more than %d, a dot stands for a run of neurons.", maxDots) + d.Note
	}
	step := min(max(pageWidth/len(layers), leastStep), mostStep)
	tallest := min(widest, maxDots)
	d.Width, d.Height = 2*margin+step*len(layers), tallest*dotStep+2*margin
	for l, width := range widths {
		c := column{X: margin + l*step, Neurons: width, Hidden: l > 0 && l <= depth}
		dots := min(width, maxDots)
		for k := range dots {
			c.Dots = append(c.Dots, 3*margin/2+(tallest-dots+2*k)*dotStep/2)
		}
		d.Columns = append(d.Columns, c)
	}
	var positive, negative strings.Builder
	for l, layer := range layers {
		from, to := d.Columns[l], d.Columns[l+1]
		var sums [maxDots][maxDots]float64
		var joined [maxDots][maxDots]bool
		for i, neuron := range layer.Neurons {
			for _, w := range neuron.Weights {
				sums[from.dotOf(w.From)][to.dotOf(i)] += w.Value
				joined[from.dotOf(w.From)][to.dotOf(i)] = true
			}
		}
		for a, y0 := range from.Dots {
			for b, y1 := range to.Dots {
				path := &positive
				if sums[a][b] < 0 {
					path = &negative
				}
				if joined[a][b] {
					fmt.Fprintf(path, "M%d %dL%d %d", from.X, y0, to.X, y1)
				}
			}
		}
	}
	d.Positive, d.Negative = positive.String(), negative.String()
	return d
}

// Activations names a network's activations other than the identity, and counts the hidden neurons that have none.
func Activations(n *network.Network) (names []string, identityNeurons int) {
	layers := n.Layers()
	for l, layer := range layers {
		name := layer.Activation.String()
		identityNeurons += layer.Skips
		switch {
		case name == "identity" && l < len(layers)-1:
			identityNeurons += len(layer.Neurons)
		case name != "identity" && !slices.Contains(names, name):
			names = append(names, name)
		}
	}
	return names, identityNeurons
}

func (r Report) sizes() []fact {
	n := r.Model.Network
	activations, identities := Activations(n)
	s := n.Size()
	neurons := strconv.Itoa(s.Neurons)
	if identities > 0 {
		neurons = fmt.Sprintf("%d, and %d with no activation", s.Neurons-identities, identities)
	}
	return []fact{
		{"Activation", cmp.Or(strings.Join(activations, ", "), "none")}, {"Precision", n.Precision().String()},
		{"Hidden neurons", neurons}, {"Hidden layers", strconv.Itoa(s.Depth)}, {"Widest layer", strconv.Itoa(s.Width)},
		{"Non-zero weights", strconv.Itoa(s.Nonzeros)}, {"Largest weight", upper(s.Magnitude)},
		{"Method", cmp.Or(r.Model.Method, "imported")},
	}
}
