package calibrate

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// draw gives each row a class with the probabilities that the truth gives its outputs.
func draw(width int, truth func(outputs []float64) []float64) (s Sample) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 4000 {
		outputs := make([]float64, width)
		for k := range outputs {
			outputs[k] = 2*random.Float64() - 1
		}
		p, class := truth(outputs), 0
		for u := random.Float64(); u > p[class] && class < len(p)-1; class++ {
			u -= p[class]
		}
		s.Outputs, s.Classes = append(s.Outputs, outputs...), append(s.Classes, class)
	}
	return s
}

func TestTheTrueFactorsAreFound(t *testing.T) {
	several := draw(4, func(outputs []float64) []float64 {
		p := make([]float64, len(outputs))
		for k, score := range outputs {
			p[k] = math.Exp(3 * score)
		}
		return floats.ScaleTo(p, 1/floats.Sum(p), p)
	})
	if scale := FitScale(several); math.Abs(scale-3) > 0.2 {
		t.Errorf("the scale is %v, want 3", scale)
	}
	one := draw(1, func(outputs []float64) []float64 {
		p := 1 / (1 + math.Exp(-max(2*outputs[0], 5*outputs[0])))
		return []float64{1 - p, p}
	})
	slopes := FitSlopes(one)
	if math.Abs(slopes[0]-2) > 0.3 || math.Abs(slopes[1]-5) > 0.6 {
		t.Errorf("the slopes are %v, want 2 and 5", slopes)
	}
	loss, gap := slopes.Measure(one)
	if rawLoss, rawGap := (Slopes{1, 1}).Measure(one); gap > 0.03 || rawGap < 0.1 || loss >= rawLoss {
		t.Errorf("calibration took the loss from %v to %v, and the error from %v to %v", rawLoss, loss, rawGap, gap)
	}
}

func TestFewRightLabelsDoNotGiveCertainty(t *testing.T) {
	slopes := FitSlopes(Sample{[]float64{1, 1, 1}, []int{1, 1, 1}})
	if p := slopes.AppendProbabilities(nil, []float64{1}); math.Abs(p[1]-0.8) > 1e-5 {
		t.Errorf("three right labels give %v, want Laplace's 4/5", p)
	}
}
