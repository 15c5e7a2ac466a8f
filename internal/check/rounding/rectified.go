package rounding

import (
	"errors"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/network"
)

// rectified is the Run of an integer network, seen as one of ReLUs. It is what a witness of an integer network speaks of.
//
// The first layer receives the numbers that the inputs' levels stand for. A hidden neuron's value is its level less the least of
// its span, so that saturation from below is a ReLU; saturation from above is charged as an error. An output is the number that
// its level stands for. Each sum is then off by half a level and its leeway.
type rectified struct {
	*quant.Network
	layers []network.Layer
	errs   [][]float64 // of each sum
}

func rectify(n *quant.Network) (Run, error) {
	r := &rectified{Network: n}
	// Each level that a layer reads is gain·value + shift, and each value is at most reach in size.
	type source struct {
		gain, shift interval.Interval
		reach       float64
	}
	var sources []source
	for _, c := range n.Inputs {
		gain := interval.Point(float64(c.Scale)).Recip()
		sources = append(sources, source{gain, gain.Scale(-float64(c.Offset)), Outputs(c, n.InputSpan).Mag()})
	}
	for l := range n.Layers {
		layer, isLast := &n.Layers[l], l == len(n.Layers)-1
		slope, offset, straight := Line(n.Arithmetic, layer)
		if !straight || isLast && layer.Curve != nil {
			return nil, errors.New("a witness does not cover an integer network whose activations bend")
		}
		least := float64(layer.Span.Lo)
		rows, errs := network.Layer{Activation: activation.ReLU()}, []float64{}
		for i, neuron := range layer.Neurons {
			unit, origin := 1.0, -least // the value is unit·level + origin
			if isLast {
				unit, origin, rows.Activation = float64(n.Outputs[i].Scale), float64(n.Outputs[i].Offset), activation.Activation{}
			}
			leeway := SumLeeway(n.Arithmetic, layer, neuron, func(int) quant.Span { return n.Sources(l) })
			err := interval.MulUp(unit, interval.AddUp(0.5, leeway))
			factor := interval.Point(float64(neuron.Multiplier)).Scale(unit)
			bias, row := factor.Scale(float64(neuron.Bias)).Shift(origin), network.Neuron{}
			for _, w := range neuron.Weights {
				from, weight := sources[w.From], factor.Scale(float64(w.Value))
				bias, weight = bias.Add(weight.Mul(from.shift)), weight.Mul(from.gain)
				row.Weights = append(row.Weights, network.Weight{From: w.From, Value: weight.Mid()})
				err = interval.AddUp(err, interval.MulUp(weight.Rad(), from.reach))
			}
			row.Bias = bias.Mid()
			rows.Neurons, errs = append(rows.Neurons, row), append(errs, interval.AddUp(err, bias.Rad()))
		}
		r.layers, r.errs, sources = append(r.layers, rows), append(r.errs, errs), nil
		for range layer.Neurons {
			shift := interval.Point(least).Scale(float64(slope)).Shift(float64(offset))
			sources = append(sources, source{interval.Point(float64(slope)), shift, Levels(layer.Span).Width()})
		}
	}
	return r, nil
}

func (r *rectified) Layers() []network.Layer { return r.layers }

// Gaps is half a level and the leeway, or the distance by which the box passes the span.
func (r *rectified) Gaps(problem *formula.Problem) (gaps []float64) {
	box, _ := enclose.Box(problem)
	for i, c := range r.Inputs {
		z, span := InLevels(c, box[i]), Levels(r.InputSpan)
		gap := max(interval.AddUp(0.5, InputLeeway(r.Arithmetic, c, box[i])), interval.AddUp(z.Hi, -span.Hi), interval.AddUp(span.Lo, -z.Lo))
		gaps = append(gaps, interval.MulUp(gap, float64(c.Scale)))
	}
	return gaps
}

func (r *rectified) Hidden(l, i int, _ []interval.Interval, z interval.Interval) (sum, rectified float64) {
	saturation := interval.AddUp(z.Hi, -Levels(r.Network.Layers[l].Span).Width())
	return r.errs[l][i], max(r.errs[l][i], saturation)
}

func (r *rectified) Activation(int, interval.Interval) float64 { return 0 }

func (r *rectified) Output(o int, _ []interval.Interval) float64 { return r.errs[len(r.errs)-1][o] }

// Deliver saturates the output y between a and b: min(max(y, a), b) − f is min(max(y − f, a − f), b − f).
func (r *rectified) Deliver(o int, value, err interval.Interval) interval.Interval {
	c, span := r.Outputs[o], r.OutputSpan()
	end := func(level int32) interval.Interval {
		return interval.Point(float64(level)).Scale(float64(c.Scale)).Shift(float64(c.Offset)).Sub(value)
	}
	return err.Max(end(span.Lo)).Min(end(span.Hi)).Widen(OutputError(c, span))
}
