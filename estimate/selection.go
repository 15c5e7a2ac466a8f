package estimate

import (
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
}

func newSelection(data train.Data, candidates []candidate, opts Options) *selection {
	n := len(data.Y)
	s := &selection{data: data, candidates: candidates, opts: opts, rows: rand.New(rand.NewPCG(opts.Seed, 0xf01d)).Perm(n)}
	for k := 0; k < foldCount && k*n/foldCount < enoughHeldOut; k++ {
		from := k * n / foldCount
		to := min((k+1)*n/foldCount, from+maxHeldOut)
		s.folds = append(s.folds, fold{slices.Concat(s.rows[:from], s.rows[to:]), s.rows[from:to]})
	}
	for _, c := range candidates {
		s.total += len(s.folds) * c.plan.Steps
	}
	s.total += members * candidates[0].plan.Steps
	return s
}

func (s *selection) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done += train.ProgressSteps
	if s.opts.Progress != nil {
		s.opts.Progress(min(float64(s.done)/float64(s.total), 1))
	}
}

func (s *selection) seed(member int) uint64 { return s.opts.Seed<<8 + uint64(member) }

// validate returns the candidate with the least held-out loss, and its predictions, fold after fold.
func (s *selection) validate(ctx context.Context) (winner candidate, predictions []float64, err error) {
	results := make([][][]float64, len(s.candidates))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for c, candidate := range s.candidates {
		results[c] = make([][]float64, len(s.folds))
		prepare := sync.OnceValue(func() *train.Trainer { return train.New(s.data, candidate.plan) })
		for k, fold := range s.folds {
			group.Go(func() (err error) {
				results[c][k], err = s.predictFold(ctx, prepare(), fold, s.seed(members+k))
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return winner, nil, err
	}
	least := math.Inf(1)
	for c, candidate := range s.candidates {
		if loss := s.loss(slices.Concat(results[c]...)); c == 0 || loss < least {
			winner, predictions, least = candidate, slices.Concat(results[c]...), loss
		}
	}
	return winner, predictions, nil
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
	return floats.Distance(actual, outputs, 2)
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
