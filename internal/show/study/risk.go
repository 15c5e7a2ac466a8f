package study

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/epsnet/epsnet/internal/learn/train"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/theory"
)

// Simulation measures how an estimator's excess risk falls with the number of rows, when the smoothness is known.
type Simulation struct {
	Classify   bool
	Alpha      float64
	Noise      float64 // Tsybakov's exponent q, for classification
	Inputs     int
	Activation sigma.Func
	Repeats    int // if 0, enough for a standard error near 0.03
	MaxRows    int // if 0, 2¹⁴ for one input and 2¹³ for two
	Seed       uint64
	NoControl  bool // leave out the network that is frozen in size
}

const (
	minRows        = 256
	testPoints     = 1 << 13
	noiseDeviation = 0.5
)

func (s *Simulation) complete() error {
	repeats, rows := 12, 1<<14
	if s.Inputs == 2 {
		repeats, rows = 4, 1<<13
	}
	if s.Classify {
		repeats *= 8
	}
	s.Repeats, s.MaxRows = cmp.Or(s.Repeats, repeats), cmp.Or(s.MaxRows, rows)
	switch {
	case !(s.Alpha >= 0.25 && s.Alpha <= 8):
		return fmt.Errorf("alpha is %v: give a smoothness from 0.25 to 8", s.Alpha)
	case s.Classify && !(s.Noise >= 0.1 && s.Noise <= 8):
		return fmt.Errorf("the noise exponent q is %v: give one from 0.1 to 8", s.Noise)
	case s.Inputs != 1 && s.Inputs != 2:
		return fmt.Errorf("the simulation has 1 or 2 inputs, not %d", s.Inputs)
	case s.Repeats < 2 || s.Repeats > 10_000:
		return fmt.Errorf("the number of repeats is %d: give one from 2 to 10000", s.Repeats)
	case s.MaxRows < 4*minRows || s.MaxRows > 1<<17:
		return fmt.Errorf("the largest sample is %d rows: give from %d to %d", s.MaxRows, 4*minRows, 1<<17)
	}
	return train.CheckActivation(s.Activation)
}

// Rate returns the theorem's exponent of n, without its logarithms.
func (s Simulation) Rate() float64 {
	rate, _ := theory.RegressionRate(s.Inputs, s.Alpha, minRows) // Run refuses what theory would
	if s.Classify {
		rate, _ = theory.ClassificationRate(s.Inputs, s.Alpha, s.Noise, minRows)
	}
	return -rate.RiskExponent
}

// plan has the theorem's sizes for a sample of sizedFor rows, with no ceilings, and trains on n.
// The constants are empirical. The batch grows with n, or the optimiser's own noise would set the slope.
func (s Simulation) plan(sizedFor, n int) train.Plan {
	units := train.RegressionUnits(sizedFor, s.Inputs, s.Alpha)
	if s.Classify {
		units = train.ClassificationUnits(sizedFor, s.Inputs, s.Alpha, s.Noise)
	}
	const (
		width, leastBatch, batchesPerPass = 16, 16, 64
		rampsPerUnit                      = 3.0 // for one input; a rough regression takes 1, since more would fit its noise
		weightsPerUnit                    = 12  // for two inputs, times log n
	)
	p := train.Plan{Activation: s.Activation, Members: 1, Depth: s.Inputs, Width: width,
		RampGain: 0.5, Decay: 0.02, Steps: 1000, Batch: max(leastBatch, n/batchesPerPass)}
	if s.Inputs == 1 {
		if s.Alpha >= 1 || s.Classify {
			units *= rampsPerUnit
		}
		p.Ramps = int(math.Ceil(units))
		p.Sparsity = (p.Ramps + 1) * p.Width
		return p
	}
	factor := min(s.Alpha, 2) / 2
	p.Ramps = int(math.Ceil(factor * units))
	p.Width = max(width, int(math.Ceil(factor*factor*units)))
	p.Sparsity = int(math.Ceil(weightsPerUnit * factor * units * math.Log(float64(sizedFor))))
	return p
}

// Risks holds a simulation's measurements.
type Risks struct {
	Simulation
	Rows              []int
	Scheduled, Frozen Curve // Frozen, the control, keeps the size that suits the smallest sample
}

// Curve holds an excess risk for each repeat and each sample size.
type Curve [][]float64

// Run runs the simulation. Progress is told the number of fits that are done, from many goroutines.
func (s Simulation) Run(ctx context.Context, progress func(done, total int)) (*Risks, error) {
	if err := s.complete(); err != nil {
		return nil, err
	}
	r := &Risks{Simulation: s, Scheduled: make(Curve, s.Repeats)}
	for n := minRows; n <= s.MaxRows; n *= 2 {
		r.Rows = append(r.Rows, n)
	}
	if !s.NoControl {
		r.Frozen = make(Curve, s.Repeats)
	}
	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for repeat := range s.Repeats {
		group.Go(func() error {
			return r.repeat(ctx, repeat, func() { progress(int(done.Add(1)), s.Repeats*len(r.Rows)) })
		})
	}
	return r, group.Wait()
}

// repeat draws one truth, and fits a fresh sample of each size.
func (r *Risks) repeat(ctx context.Context, repeat int, tick func()) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(r.Seed, uint64(repeat)))
	smoothness := r.Alpha
	if r.Classify {
		smoothness *= max(r.Noise, 1) // the power 1/q in mean takes that much away
	}
	truth := newField(r.Inputs, smoothness, random)
	points, values := truth.draw(testPoints, random)
	for _, n := range r.Rows {
		data := r.sample(truth, n, random)
		seed := random.Uint64()
		measure := func(curve Curve, sizedFor int) error {
			predictions, err := fitAndPredict(ctx, data, r.plan(sizedFor, n), seed, points)
			curve[repeat] = append(curve[repeat], r.excessRisk(values, predictions))
			return err
		}
		err := measure(r.Scheduled, n)
		if err == nil && r.Frozen != nil {
			err = measure(r.Frozen, minRows)
		}
		if err != nil {
			return err
		}
		tick()
	}
	return nil
}

// mean is E[y | x] where the field is f. For labels, |2η − 1| ≤ u then has probability O(u^q): Tsybakov's condition.
func (s Simulation) mean(f float64) float64 {
	if s.Classify {
		return math.Copysign(math.Pow(min(math.Abs(f), 1), 1/s.Noise), f)
	}
	return f
}

func (s Simulation) sample(truth field, n int, random *rand.Rand) train.Data {
	x, y := truth.draw(n, random)
	for i, f := range y {
		if s.Classify {
			y[i] = math.Copysign(1, s.mean(f)-(2*random.Float64()-1))
		} else {
			y[i] = f + noiseDeviation*random.NormFloat64()
		}
	}
	if s.Classify {
		return train.Data{X: x, Y: y, Loss: train.Hinge}
	}
	return train.Data{X: x, Y: y}
}

// excessRisk is the mean of (prediction − f)², or of |2η − 1| where the label is not Bayes's.
func (s Simulation) excessRisk(values, predictions []float64) (risk float64) {
	for i, p := range predictions {
		if f := values[i]; !s.Classify {
			risk += (p - f) * (p - f)
		} else if (p > 0) != (f > 0) {
			risk += math.Abs(s.mean(f))
		}
	}
	return risk / float64(len(values))
}

func fitAndPredict(ctx context.Context, data train.Data, plan train.Plan, seed uint64, points []float64) ([]float64, error) {
	rows := make([]int, len(data.Y))
	for i := range rows {
		rows[i] = i
	}
	t := train.New(data, plan)
	member, err := t.Train(ctx, rows, seed, func() {})
	if err != nil {
		return nil, err
	}
	net, err := t.Merge(member)
	if err != nil {
		return nil, err
	}
	predictions := make([]float64, len(points)/data.Inputs())
	return predictions, net.Eval(predictions, points)
}
