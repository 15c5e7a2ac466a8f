package build

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/fit"
	"github.com/epsnet/epsnet/internal/build/short"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// A network of floats errs less the larger it is, but then it has more to round, and depth multiplies that. So the search goes from
// deep designs, which are small, to shallow ones. For each it builds in float32 for a target, rounds the result, sees how much
// the rounding took, and moves the target.

// design is a way to build the network of floats.
type design struct {
	method string
	depth  int // 0 for no limit
}

// The constants of that search. They are empirical, and affect only size and time.
const (
	firstRoundedShare = 0.8 // of what the floor leaves of the tolerance
	roundedRounds     = 4
	// With no tolerance, the target starts at a share of the outputs' range, and falls by a factor while the error falls by a share.
	coarsestShare, targetDescent, leastProgress = 1.0 / 16, 2.5, 0.9
	roundedFitWork                              = fit.FullWork / 20
	// Past so many inputs branch and bound is slow, and a witness that misses by less than this factor gets a finer network first.
	quickSearchInputs, nearMissFactor = 2, 1.5
	// Branch and bound is given up once it has run to its limit so often.
	mostOpenSearches   = 2
	mostRoundedNeurons = 20_000
)

func (s *shortSearch) designs() (designs []design) {
	add := func(method string, depths ...int) {
		for _, depth := range depths {
			if s.MaxDepth > 0 && (depth == 0 || depth > s.MaxDepth) {
				depth = s.MaxDepth
			}
			if d := (design{method, depth}); !slices.Contains(designs, d) && (s.method == "auto" || s.method == method) {
				designs = append(designs, d)
			}
		}
	}
	if len(s.Spec.Problem.Box) == 1 && s.overLimit == nil { // one layer is then small enough, and rounds least
		add("structural", 1)
	}
	add("structural", 0, 6, 4, 3, 2, 1)
	if used := len(fit.UsedInputs(s.Spec.Problem)); used > 0 && (used <= maxTrainedInputs || s.method == "fit") {
		add("fit", 2, 1)
	}
	return designs
}

// rounded tries the designs in turn.
func (s *shortSearch) rounded(ctx context.Context) error {
	shallowest := math.MaxInt // of the structural networks so far: a limit that they all meet would build them again
	for _, d := range s.designs() {
		if d.method == "structural" && d.depth >= shallowest || d.method == "fit" && s.openSearches >= mostOpenSearches {
			continue
		}
		try := s.roundToLeast
		if s.Spec.HasTolerance() {
			try = s.roundToTolerance
		}
		depth, err := try(ctx, d)
		if ctx.Err() != nil && !s.Spec.HasTolerance() {
			break
		}
		if err != nil || s.Spec.HasTolerance() && s.Best() != nil {
			return err
		}
		if depth > 0 && d.depth != 1 {
			shallowest = depth
		}
	}
	if s.closest == nil || !s.maySearch() || s.openSearches >= mostOpenSearches {
		return ctx.Err()
	}
	last, stop := driver.Overtime(ctx)
	defer stop()
	return s.proveAsItIs(last, *s.closest)
}

// maySearch reports whether branch and bound can be expected to end.
func (s *shortSearch) maySearch() bool {
	return len(fit.UsedInputs(s.Spec.Problem)) <= maxTrainedInputs || s.method == "fit"
}

// roundToTolerance returns the most layers of any network that it built.
func (s *shortSearch) roundToTolerance(ctx context.Context, d design) (depth int, err error) {
	room, floor := 1.0, 0.0 // as shares of the tolerance
	if s.Spec.Side() != spec.Either {
		room = halfShare
	}
	for o, limit := range s.Spec.Limits() {
		floor = max(floor, s.floors[o].Error/limit)
	}
	share := firstRoundedShare * (room - floor/2) // the floor's worst point is seldom the network's
	for range roundedRounds {
		built, err := s.buildFloats(ctx, d, func(o int) spec.Tolerance { return s.Spec.Tolerance(o).Times(share) })
		if built == nil {
			return depth, err
		}
		depth = max(depth, built.Network.Size().Depth)
		reached, err := s.roundAndPropose(ctx, built)
		if err != nil || s.Best() != nil {
			return depth, err
		}
		rounding := reached - (1 - room) - share
		if !(rounding < room) {
			break
		}
		share = firstRoundedShare * min(share, room-rounding)
	}
	return depth, nil
}

func (s *shortSearch) roundToLeast(ctx context.Context, d design) (depth int, err error) {
	share, least := coarsestShare, math.Inf(1)
	for ; ctx.Err() == nil; share /= targetDescent {
		built, err := s.buildFloats(ctx, d, func(o int) spec.Tolerance {
			return spec.Absolute(max(share*s.sampled[o].Width(), s.floors[o].Error/4, s.Arithmetic().LeastNormal()/4))
		})
		if built == nil || s.Neurons > 0 && built.Network.Size().Neurons > s.Neurons {
			return depth, err
		}
		depth = max(depth, built.Network.Size().Depth)
		reached, err := s.roundAndPropose(ctx, built)
		if err != nil || !(reached < leastProgress*least) {
			return depth, err
		}
		least = reached
	}
	return depth, nil
}

// buildFloats returns a network in float32 that meets some tolerances, or nil. An integer network is designed with ReLUs.
func (s *shortSearch) buildFloats(ctx context.Context, d design, tolerance func(output int) spec.Tolerance) (*driver.Result, error) {
	request := s.Request
	request.Spec = s.Spec.With(spec.Either, func(o int, _ spec.Tolerance) spec.Tolerance { return tolerance(o) })
	request.Precision, request.MaxDepth, request.Progress, request.Neurons = network.Float32, d.depth, nil, mostRoundedNeurons
	if s.Arithmetic().IsInteger() {
		request.Activation, request.Spec.Later = sigma.ReLU(), s.Spec.Ranges()
	} else if err := s.drawRangesIn(request.Spec); err != nil {
		return nil, err
	}
	s.Report("building for an error of %.2g", request.Spec.Limits()[0])
	run := func(inner *search, ctx context.Context) (err error) {
		if d.method == "structural" {
			_, err = inner.buildStructural(ctx, d.depth)
			return err
		}
		training := fit.NewRequest(inner.Driver)
		training.Neurons = s.Neurons
		if s.method != "fit" {
			training.Work = roundedFitWork
		}
		_, err = fit.Network(ctx, training)
		return err
	}
	inner := s.under(driver.New(request))
	var err error
	if request.Spec.IsConstrained() {
		err = inner.constrained(ctx, run)
	} else {
		err = run(inner, ctx)
	}
	built, err := inner.Outcome(ctx, err)
	if _, missed := errors.AsType[*driver.Unmet](err); missed {
		return nil, nil
	}
	return built, err
}

// drawRangesIn gives a spec the request's ranges, less a few roundings of float16 at each end.
func (s *shortSearch) drawRangesIn(inner *spec.Spec) (err error) {
	const roundings = 6
	for o, r := range s.Spec.Requirements {
		if ends := r.Range.Inner(); r.Range.Given() && err == nil {
			drawn := func(end, inwards float64) string {
				if math.IsInf(end, 0) {
					return ""
				}
				if end != 0 {
					end += inwards * roundings * (s.Arithmetic().Unit()*math.Abs(end) + s.Arithmetic().LeastNormal())
				}
				return fmt.Sprint(end)
			}
			inner.Requirements[o].Range, err = spec.ParseRange(drawn(ends.Lo, 1) + ":" + drawn(ends.Hi, -1))
		}
	}
	return err
}

// roundAndPropose rounds a network in two ways, and proposes each that may do. It returns the least error that it saw or proved,
// as a multiple of the tolerance if there is one.
func (s *shortSearch) roundAndPropose(ctx context.Context, built *driver.Result) (reached float64, err error) {
	source := short.Source{Layers: built.Network.Layers(), Witness: built.Witness, Sums: built.Proof.Sums}
	if side := s.Spec.Side(); side != spec.Either {
		for o, limit := range s.Spec.Limits() {
			if side == spec.Under {
				limit = -limit
			}
			source.Layers[len(source.Layers)-1].Neurons[o].Bias += limit / 2
		}
	}
	reached = math.Inf(1)
	c := driver.Candidate{Method: built.Method, ProveOverLimits: s.Spec.HasTolerance()}
	if c.Network, c.Witness, err = s.task.Round(source); err != nil {
		return reached, nil // the format does not hold its weights
	}
	seen := s.sampledError(c.Network)
	if c.Witness != nil && (seen < 1 || !s.Spec.HasTolerance() || !s.maySearch()) {
		if !s.Spec.HasTolerance() {
			c.Aim = slices.Clone(s.Spec.Requirements)
			for o := range c.Aim {
				c.Aim[o].Real, c.Aim[o].Run = spec.Finite(), spec.Finite()
			}
		}
		result, err := s.propose(ctx, c)
		if err != nil || result != nil && result.Proved() && s.Spec.HasTolerance() {
			return reached, err
		}
		if result != nil {
			reached = result.Worst()
			if s.Spec.HasTolerance() {
				reached = result.MissFactor()
			}
		}
	}
	nearMiss := s.Spec.HasTolerance() && reached < nearMissFactor && len(s.Spec.Problem.Box) > quickSearchInputs
	if !s.maySearch() || nearMiss {
		return reached, nil
	}

	c.Witness, c.Aim = nil, nil
	if tuned, err := s.task.Tune(source); err == nil && s.sampledError(tuned) < seen {
		c.Network, seen = tuned, s.sampledError(tuned)
	}
	if seen < s.closestError && (s.Neurons == 0 || c.Network.Size().Neurons <= s.Neurons) {
		s.closest, s.closestError = &c, seen
	}
	if !s.Spec.HasTolerance() || seen >= 1 || s.openSearches >= mostOpenSearches {
		return min(reached, seen), nil
	}
	c.MaxBoxes = s.boxesFor(c.Network)
	result, err := s.propose(ctx, c)
	if result != nil {
		if result.Proof.Boxes >= c.MaxBoxes {
			s.openSearches++
		}
		const missedPeak = 1.05 // a refuted network errs by somewhat more than the point that refutes it
		worst := 1.0
		for o, found := range result.Proof.Outputs {
			worst = max(worst, found.Attained/s.Spec.Limits()[o])
		}
		if s.Spec.IsRelative() {
			worst = 1
		}
		reached = min(reached, missedPeak*worst)
	}
	return reached, err
}

// sampledError returns a network's largest error on the samples, as a multiple of the tolerance if there is one.
func (s *shortSearch) sampledError(net *network.Network) (worst float64) {
	for o, err := range s.task.Errors(net) {
		if s.Spec.HasTolerance() {
			err /= s.Spec.Limits()[o]
		}
		worst = max(worst, err)
	}
	return worst
}
