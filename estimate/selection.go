package estimate

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"github.com/epsnet/epsnet/internal/learn/calibrate"
	"github.com/epsnet/epsnet/internal/learn/train"
	"github.com/epsnet/epsnet/network"
)

const (
	foldCount = 5
	// Folds are used until they hold enoughHeldOut rows, and none holds over maxHeldOut.
	enoughHeldOut = 1500
	maxHeldOut    = 50_000
)

type fold struct{ training, heldOut []int }

// selection validates the candidates and refits the best. Each member has its own seed, so scheduling changes nothing.
type selection struct {
	data       train.Data
	candidates []candidate
	opts       Options
	rows       []int
	folds      []fold

	mu          sync.Mutex
	done, total int // steps
	share       float64
}

func newSelection(data train.Data, candidates []candidate, opts Options) *selection {
	n := len(data.Y)
	s := &selection{data: data, candidates: candidates, opts: opts, rows: rand.New(rand.NewPCG(opts.Seed, 0xf01d)).Perm(n)}
	for k := 0; k < foldCount && k*n/foldCount < enoughHeldOut; k++ {
		from := k * n / foldCount
		to := min((k+1)*n/foldCount, from+maxHeldOut)
		s.folds = append(s.folds, fold{slices.Concat(s.rows[:from], s.rows[to:]), s.rows[from:to]})
	}
	return s
}

func (s *selection) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done += train.ProgressSteps
	if s.opts.Progress != nil {
		s.share = max(s.share, min(float64(s.done)/float64(s.total), 1)) // a second round adds to the total
		s.opts.Progress(s.share)
	}
}

func (s *selection) seed(member int) uint64 { return s.opts.Seed<<8 + uint64(member) }

// trial is what validation found of a candidate.
type trial struct {
	candidate
	outputs []float64 // on the held-out rows, fold after fold
	loss    float64
}

// contention is the most by which a candidate's loss may exceed the least, as a factor, for averaging still to make it the best.
const contention = 1.3

// validate returns the candidate with the least held-out loss, and its held-out outputs.
//
// The saved network averages several members. That helps a flexible candidate, whose members differ, far more than a stiff one,
// so the loss of one member can rank them wrongly, or by chance. So the leader, and each more flexible one that is close, get a second member.
// The average of m members has about the loss B + V/m, and its values at 1 and 2 give that of the saved network.
// The hinge loss is left to one member, since it is linear in the clipped output and shows no gain from averaging.
func (s *selection) validate(ctx context.Context) (winner candidate, outputs []float64, err error) {
	trials, err := s.try(ctx, s.candidates, 0)
	if err != nil {
		return winner, nil, err
	}
	byLoss := func(a, b trial) int { return cmp.Compare(a.loss, b.loss) }
	best := slices.MinFunc(trials, byLoss)
	trials = trials[:1+slices.IndexFunc(trials, func(t trial) bool { return byLoss(t, best) == 0 })] // the later ones are stiffer
	trials = slices.DeleteFunc(trials, func(t trial) bool { return t.loss > contention*best.loss })
	if len(trials) < 2 || s.data.Loss == train.Hinge || best.plan.Members == 1 {
		return best.candidate, best.outputs, nil
	}
	var contenders []candidate
	for _, t := range trials {
		contenders = append(contenders, t.candidate)
	}
	seconds, err := s.try(ctx, contenders, 1)
	if err != nil {
		return winner, nil, err
	}
	for c, second := range seconds {
		t := &trials[c]
		floats.Add(t.outputs, second.outputs)
		floats.Scale(0.5, t.outputs)
		one, two := (t.loss+second.loss)/2, s.loss(t.outputs)
		t.loss = two - (one-two)*(1-2/float64(t.plan.Members))
	}
	best = slices.MinFunc(trials, byLoss)
	return best.candidate, best.outputs, nil
}

// try trains one member of each candidate on each fold. Each round has its own seeds.
func (s *selection) try(ctx context.Context, candidates []candidate, round int) ([]trial, error) {
	s.total = s.done + members*s.candidates[0].plan.Steps
	for _, c := range candidates {
		s.total += len(s.folds) * c.plan.Steps
	}
	results := make([][][]float64, len(candidates))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for c, candidate := range candidates {
		results[c] = make([][]float64, len(s.folds))
		prepare := sync.OnceValue(func() *train.Trainer { return train.New(s.data, candidate.plan) })
		for k, fold := range s.folds {
			group.Go(func() (err error) {
				results[c][k], err = s.predictFold(ctx, prepare(), fold, s.seed(members+round*foldCount+k))
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var trials []trial
	for c, candidate := range candidates {
		outputs := slices.Concat(results[c]...)
		trials = append(trials, trial{candidate, outputs, s.loss(outputs)})
	}
	return trials, nil
}

// predictFold scores the merged network, which for a smooth activation differs slightly from the member that was trained.
func (s *selection) predictFold(ctx context.Context, t *train.Trainer, f fold, seed uint64) ([]float64, error) {
	member, err := t.Train(ctx, f.training, seed, s.tick)
	if err != nil {
		return nil, err
	}
	net, err := t.Merge(member)
	if err != nil {
		return nil, err
	}
	var points []float64
	for _, row := range f.heldOut {
		points = append(points, s.data.Row(row)...)
	}
	predictions := make([]float64, len(f.heldOut)*net.Outputs())
	return predictions, net.Eval(predictions, points)
}

// heldOut returns the held-out rows and their targets, fold after fold.
func (s *selection) heldOut() (rows []int, y []float64) {
	for _, fold := range s.folds {
		for _, row := range fold.heldOut {
			rows, y = append(rows, row), append(y, s.data.Y[row])
		}
	}
	return rows, y
}

// loss is the squared error, the hinge loss of the clipped output, or the log loss after calibration.
func (s *selection) loss(outputs []float64) float64 {
	_, actual := s.heldOut()
	switch s.data.Loss {
	case train.Hinge:
		return float64(len(actual)) - floats.Dot(actual, outputs)
	case train.Logistic:
		sample := labelled(slices.Clone(outputs), actual)
		floats.Scale(calibrate.FitScale(sample), sample.Outputs)
		logLoss, _ := calibrate.Slopes{}.Measure(sample)
		return logLoss
	}
	return math.Pow(floats.Distance(actual, outputs, 2), 2)
}

// refit trains the winner's members on all rows, and merges them.
func (s *selection) refit(ctx context.Context, winner candidate) (*network.Network, error) {
	s.total = s.done + winner.plan.Members*winner.plan.Steps
	t := train.New(s.data, winner.plan)
	trained := make([]*train.Member, winner.plan.Members)
	var group errgroup.Group
	for i := range trained {
		group.Go(func() (err error) {
			trained[i], err = t.Train(ctx, s.rows, s.seed(i), s.tick)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return t.Merge(trained...)
}
