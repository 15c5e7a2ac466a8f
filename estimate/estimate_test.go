package estimate

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/learn/train"
)

// draw returns rows of two inputs in [−1, 1].
func draw(n int, seed uint64, target func(a, b, noise float64) float64) (x, y []float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range n {
		a, b := 2*random.Float64()-1, 2*random.Float64()-1
		x, y = append(x, a, b), append(y, target(a, b, random.NormFloat64()))
	}
	return x, y
}

func TestRegressionNearsTheNoiseAndCoversItsLevel(t *testing.T) {
	target := func(a, b, noise float64) float64 { return 100 + 5*math.Abs(a)*b + 0.2*noise }
	x, y := draw(4000, 1, target)
	share := 0.0
	fit, err := Regression(t.Context(), x, y, Options{Level: 0.8, Progress: func(s float64) { share = s }})
	if err != nil {
		t.Fatal(err)
	}
	score, coverage, err := fit.Test(draw(4000, 2, target))
	if err != nil || score.Error > 0.22 || math.Abs(fit.Validated.Error-score.Error) > 0.02 || fit.Baseline.Error < 0.7 {
		t.Errorf("test %v, validated %v, baseline %v, %v", score, fit.Validated, fit.Baseline, err)
	}
	// For normal errors, the root mean square has the standard error σ/√(2n).
	if want := score.Error / math.Sqrt(2*4000); math.Abs(score.StandardError/want-1) > 0.1 {
		t.Errorf("the standard error is %v, want %v", score.StandardError, want)
	}
	if math.Abs(coverage-0.8) > 0.04 || math.Abs(fit.Interval.Coverage-0.8) > 0.04 || share != 1 {
		t.Errorf("coverage %v, interval %+v, progress %v", coverage, fit.Interval, share)
	}
}

func TestClassifierIsTheSameOnAnyCoresAndInAnyOrderOfColumns(t *testing.T) {
	disc := func(a, b, _ float64) float64 { return math.Copysign(1, 0.6-a*a-b*b) }
	x, y := draw(8000, 1, disc)
	var fits []*Fit
	var probabilities [][]float64
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		fit, err := Classification(t.Context(), x, y, Options{MaxNonzeros: 200, Activation: activation.ReLU(), Seed: 3})
		if err != nil {
			t.Fatal(err)
		}
		p, err := fit.Probabilities(x)
		if err != nil {
			t.Fatal(err)
		}
		fits, probabilities = append(fits, fit), append(probabilities, p)
		for row := range slices.Chunk(x, 2) {
			slices.Reverse(row)
		}
	}
	fit := fits[0]
	if !reflect.DeepEqual(fit.Network.Layers()[1:], fits[1].Network.Layers()[1:]) || !slices.Equal(probabilities[0], probabilities[1]) ||
		!reflect.DeepEqual(fit.HeldOut, fits[1].HeldOut) {
		t.Error("the fits differ")
	}
	score, _, err := fit.Test(draw(2000, 2, disc))
	if err != nil || score.Error > 0.04 || fit.Baseline.Error < 0.3 || fit.Network.Size().Nonzeros > 200 {
		t.Errorf("test %v, baseline %v, size %+v, %v", score, fit.Baseline, fit.Network.Size(), err)
	}
}

func TestMulticlassFindsTheTrueProbabilities(t *testing.T) {
	// The class is the third of the line in which a noisy value falls.
	const deviation = 0.15
	target := func(a, b, noise float64) float64 {
		return min(max(math.Floor(3*(math.Abs(a+b)/2+deviation*noise)), 0), 2)
	}
	x, y := draw(8000, 1, target)
	fit, err := Multiclass(t.Context(), x, y, Options{MaxNonzeros: 200})
	if err != nil {
		t.Fatal(err)
	}
	x, y = draw(2000, 2, target)
	p, err := fit.Probabilities(x)
	if err != nil {
		t.Fatal(err)
	}
	distance := 0.0
	for i := range y {
		below := func(edge float64) float64 {
			return math.Erfc((math.Abs(x[2*i]+x[2*i+1])/2-edge)/deviation/math.Sqrt2) / 2
		}
		distance += (math.Abs(p[3*i]-below(1.0/3)) + math.Abs(1-p[3*i+2]-below(2.0/3))) / 2 / float64(len(y))
	}
	score, _, _ := fit.Test(x, y)
	calibration, err := fit.TestCalibration(x, y)
	if err != nil || distance > 0.025 || calibration.Error > 0.04 || score.Error > fit.Baseline.Error-0.1 || fit.Network.Size().Nonzeros > 200 {
		t.Errorf("off by %v; %+v, test %v, baseline %v, %v", distance, calibration, score, fit.Baseline, err)
	}
	if _, _, err := fit.Test([]float64{0, 0}, []float64{3}); err == nil {
		t.Error("a class that training did not have was accepted")
	}
}

func TestBaselineRecoversALinearTruth(t *testing.T) {
	rows := rand.New(rand.NewPCG(1, 1)).Perm(5000)
	x, y := draw(len(rows), 1, func(a, b, _ float64) float64 { return 3 + 2*a - b })
	l, err := fitLinear(t.Context(), train.Data{X: x, Y: y}, rows)
	if got := l.appendOutputs(nil, []float64{1, -1})[0]; err != nil || math.Abs(got-6) > 1e-4 {
		t.Errorf("least squares gave %v, %v", got, err)
	}
	x, y = draw(len(rows), 1, func(a, b, noise float64) float64 {
		uniform := math.Erfc(noise/math.Sqrt2) / 2
		return math.Copysign(1, 1/(1+math.Exp(-(0.5+2*a-b)))-uniform)
	})
	l, err = fitLinear(t.Context(), train.Data{X: x, Y: y, Loss: train.Hinge}, rows)
	if got := l.appendOutputs(nil, []float64{1, -1})[0]; err != nil || math.Abs(got-3.5) > 0.3 {
		t.Errorf("logistic regression gave %v, %v", got, err)
	}
	for i := range y {
		y[i] = max(y[i], 0)
	}
	l, err = fitLinear(t.Context(), train.Data{X: x, Y: y, Loss: train.Logistic}, rows)
	if got := l.appendOutputs(nil, []float64{1, -1}); err != nil || math.Abs(got[1]-got[0]-3.5) > 0.3 {
		t.Errorf("a score for each class gave %v, %v", got, err)
	}
}

func TestBadInputIsDeclined(t *testing.T) {
	x, y := draw(10, 1, func(a, _, _ float64) float64 { return a })
	repu, _ := activation.Parse("repu")
	for want, c := range map[string]struct {
		x, y []float64
		opts Options
	}{
		"not Lipschitz":    {x, y, Options{Activation: repu}},
		"alpha is NaN":     {x, y, Options{Alpha: math.NaN()}},
		"too few":          {x, y, Options{MaxNonzeros: 10}},
		"the level":        {x, y, Options{Level: 95}},
		"do not make":      {x[1:], y, Options{}},
		"at least 5 rows":  {x[:4], y[:2], Options{}},
		"nothing to learn": {x, make([]float64, 10), Options{}},
		"input 1 is +Inf":  {append([]float64{math.Inf(1)}, x[1:]...), y, Options{}},
	} {
		if _, err := Regression(t.Context(), c.x, c.y, c.opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Classification(t.Context(), x, y, Options{}); err == nil {
		t.Error("labels other than −1 and 1 were accepted")
	}
	for want, y := range map[string][]float64{"whole number": y, "no row has class 1": {0, 2, 0, 2, 0, 2, 0, 2, 0, 2}} {
		if _, err := Multiclass(t.Context(), x, y, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Regression(ctx, x, y, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gave %v", err)
	}
}
