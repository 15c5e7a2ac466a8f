package check

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// counterexampleSearch looks for large errors in plain floating point. It proves nothing: state.certify checks what it finds.
type counterexampleSearch struct {
	*state
	formula   *formula.Evaluator
	random    *rand.Rand
	projector *enclose.Projector
}

// The effort of the search. A sweep is one trial step each way along every input, and a step is a share of half a side.
const (
	samplingWork   = 1.5e8 // the operations that the first look at the box may take
	pointsPerInput = 3000  // and the most points that it may evaluate; a third are samples, and the rest go to climbs
	minSamples     = 8
	maxClimbs      = 4   // for each output and sign, each from its own part of the samples
	sweepsPerClimb = 24  // about enough to reach a smooth peak
	stepPerInput   = 0.1 // a climb's first step: samples lie further apart in more inputs

	// Branch and bound suggests points in every round. They are near a peak already, and get little work.
	suggestionWork = samplingWork / 100
	suggestionStep = 1e-3

	// In so few inputs the samples soon meet every corner many times over, and the later ones keep more to the inside.
	fewInputs        = 10
	samplesPerCorner = 16
)

func newCounterexampleSearch(s *state) *counterexampleSearch {
	return &counterexampleSearch{s, s.problem.Evaluator(), rand.New(rand.NewPCG(1, 2)), enclose.NewProjector(s.problem)}
}

// errors returns, row by row, the quantities that are measured at each point. It first moves the points into the domain.
func (s *counterexampleSearch) errors(points []float64) []float64 {
	count := len(points) / s.inputs
	for p := range count {
		s.projector.Pull(s.row(points, p))
	}
	values, f := make([]float64, count*s.outputs), make([]float64, s.outputs)
	_ = s.net.Eval(values, points) // it fails only on wrong lengths
	errs := make([]float64, 0, count*s.measured())
	for p := range count {
		s.formula.Eval(f, s.row(points, p))
		for o, value := range f {
			errs = append(errs, values[p*s.outputs+o]-value)
		}
		for _, w := range s.weighted {
			errs = append(errs, errs[p*s.measured()+w.output]/w.tolerance.At(interval.Point(f[w.output])).Hi)
		}
		errs = appendRanged(s.instance, errs, values[p*s.outputs:])
	}
	return errs
}

func (s *counterexampleSearch) row(points []float64, p int) []float64 {
	return points[p*s.inputs : (p+1)*s.inputs]
}

// best returns the row, among rows from to end, at which sign·error is greatest for an output.
func (s *counterexampleSearch) best(errs []float64, from, end, output int, sign float64) (row int, value float64) {
	row, value = from, math.Inf(-1)
	for p := from; p < end; p++ {
		if e := sign * errs[p*s.measured()+output]; e > value {
			row, value = p, e
		}
	}
	return row, value
}

// sample samples the box, and climbs from the best samples of each output in each direction.
func (s *counterexampleSearch) sample(ctx context.Context) error {
	budget := min(samplingWork/s.work(), pointsPerInput*s.inputs)
	samples := max(budget/3, minSamples)
	points := s.centre()
	for p := 1; p < samples; p++ {
		// A quarter of the points are corners, and a quarter lie on faces.
		onEnd := []float64{0, 1, 0, 0.5}[p%4]
		if s.inputs < fewInputs && p > samplesPerCorner<<s.inputs {
			onEnd = min(onEnd, 1-1/float64(s.inputs)) / 2
		}
		for i, side := range s.inner {
			t := 2*s.random.Float64() - 1
			if s.random.Float64() < onEnd {
				t = math.Copysign(2, t)
			}
			points = append(points, s.clamp(i, side.Mid()+float64(t*side.Rad())))
		}
		s.projector.Scatter(s.row(points, p), p)
	}
	errs := s.errors(points)

	sweeps := (budget - samples) / (len(signs) * s.measured() * (2*s.inputs + 1))
	starts := min(max(sweeps/sweepsPerClimb, 1), maxClimbs)
	step := min(stepPerInput*float64(s.inputs), 1)
	for o := range s.measured() {
		for k, sign := range signs {
			if err := ctx.Err(); err != nil {
				return err
			}
			top, topValue := s.row(points, 0), math.Inf(-1)
			for part := range starts {
				row, value := s.best(errs, part*samples/starts, (part+1)*samples/starts, o, sign)
				point, value := s.climb(s.row(points, row), value, sign, step, o, min(sweeps/starts, 2*sweepsPerClimb))
				if value > topValue {
					top, topValue = point, value
				}
			}
			if known := s.known[o].extremes[k].value; topValue > known.Hi || !known.IsFinite() {
				s.certify(top)
			}
		}
	}
	return nil
}

// climbFrom climbs from any of the points that seems to beat the errors known, and has the result certified.
func (s *counterexampleSearch) climbFrom(ctx context.Context, points []float64) {
	if len(points) == 0 {
		return
	}
	errs := s.errors(points)
	sweeps := min(suggestionWork/(s.work()*(2*s.inputs+1)), sweepsPerClimb)
	for o := 0; o < s.measured() && ctx.Err() == nil; o++ {
		for k, sign := range signs {
			known := s.known[o].extremes[k].value
			row, value := s.best(errs, 0, len(points)/s.inputs, o, sign)
			if value > known.Hi || !known.IsFinite() && value > known.Lo {
				point, _ := s.climb(s.row(points, row), value, sign, suggestionStep, o, sweeps)
				s.certify(point)
			}
		}
	}
}

// climb tries a step each way along every input. It takes the best one, or all the good ones together,
// which suits a sum of many terms. The step, a share of each side, shrinks when none is good.
func (s *counterexampleSearch) climb(start []float64, value, sign, step float64, output, sweeps int) ([]float64, float64) {
	point := slices.Clone(start)
	for range sweeps {
		trials := slices.Repeat(point, 2*s.inputs)
		for i, side := range s.inner {
			for k, way := range signs {
				s.row(trials, 2*i+k)[i] = s.clamp(i, point[i]+float64(way*step*(0.5+s.random.Float64())*side.Rad()))
			}
		}
		errs := s.errors(trials)
		row, reached := s.best(errs, 0, 2*s.inputs, output, sign)
		if !(reached > value) {
			step /= 3
			continue
		}
		for i := range point {
			if better, e := s.best(errs, 2*i, 2*i+2, output, sign); e > value {
				point[i] = s.row(trials, better)[i]
			}
		}
		value = sign * s.errors(point)[output]
		if !(value > reached) {
			point, value = slices.Clone(s.row(trials, row)), reached
		}
	}
	return point, value
}
