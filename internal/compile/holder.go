package compile

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/decimal"
	"github.com/epsnet/epsnet/internal/fit"
	"github.com/epsnet/epsnet/internal/holder"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/internal/sample"
	"github.com/epsnet/epsnet/internal/structural/circuit"
	"github.com/epsnet/epsnet/network"
	"github.com/epsnet/epsnet/theory"
)

const (
	// gridShare is the most of eps that the local Taylor sum may take.
	gridShare = 0.995
	// holderRounds limits the grids that are built and checked.
	holderRounds = 8
)

func (r *request) holderParts() *circuit.Parts {
	return &circuit.Parts{Activation: r.Activation, Precision: r.Precision, Ideal: r.Ideal}
}

// buildHolder builds Theorem 1's network on the coarsest grid that leaves its gadgets enough of the tolerance.
// How much they need is learnt from the checker.
func buildHolder(ctx context.Context, r *request) (*Result, error) {
	if r.Eps == nil {
		return nil, errors.New("the holder method builds to a tolerance, not to a size: give --eps")
	}
	target, err := holder.FromFormula(r.problem, r.Alpha)
	if err != nil {
		return nil, err
	}
	allowed := slices.Clone(r.Eps)
	for o := range allowed {
		allowed[o] *= gridShare
	}
	var best *Result
	hopeless := false
	for round, from := 0, 1; round < holderRounds && !hopeless; round++ {
		r.Progress("choosing the grid")
		grid, err := target.Coarsest(ctx, from, allowed, nil)
		if err != nil {
			return nil, err
		} else if grid == nil && best == nil {
			return nil, fmt.Errorf("the network is too large to build: at alpha %v, eps needs more than %d cells along each axis, which is the limit for %d inputs; "+
				"raise --eps, raise --alpha if the formula is smoother, or use the structural method", r.Alpha, target.MaxCells(), len(r.problem.Box))
		} else if grid == nil {
			break
		}
		r.Progress(fmt.Sprintf("building and proving a grid of %d cells a side", grid.Cells))
		subject, err := grid.Build(r.holderParts(), r.Eps)
		if err != nil {
			return nil, &UnmetError{Reason: err.Error(), Best: best}
		}
		if err := r.underFloor(subject); err != nil {
			return nil, err
		}
		subject, proved, err := r.proveWithinLimits(ctx, subject, r.goal())
		if err != nil {
			return nil, err
		}
		result := r.certify("holder", subject, proved)
		if proved.Verdict == proof.Proved {
			result.Notes = r.theoremNotes(ctx, target, grid.Cells, subject.Network)
			return result, nil
		}
		if from = grid.Cells + 1; best == nil || r.worst(result) < r.worst(best) {
			best = result
		}
		for o, output := range proved.Outputs {
			// A gadget that is pressed too hard rounds badly, so even a wide miss earns a try with more room.
			left := r.Eps[o] - 0.9*(r.judged(output)-grid.Error[o])
			hopeless = hopeless || left <= 0 && allowed[o] < r.Eps[o]/2
			allowed[o] = min(allowed[o], max(left, allowed[o]/3))
		}
	}
	if bound := r.worst(best); bound <= math.MaxFloat64 {
		return nil, r.holderUnmet(best, "the best bound proved is "+decimal.Up(bound, 3))
	}
	return nil, r.holderUnmet(nil, "no finite bound was proved")
}

func (r *request) holderUnmet(best *Result, finding string) *UnmetError {
	mend := "raise --eps, or use the structural method, which rounds less"
	if arith.Of(r.Precision).Narrow() {
		mend = "use --precision float64, " + mend
	}
	if !r.Ideal {
		mend = "leave the rounding of a run out with --ideal, " + mend
	}
	return &UnmetError{Best: best, Reason: fmt.Sprintf("eps is out of reach of the holder network of %v in %v: %s; %s", r.Activation, r.Precision, finding, mend)}
}

// underFloor spares the checker a network that a run shows to be far from the tolerance.
func (r *request) underFloor(s proof.Subject) error {
	if r.Ideal && arith.Of(r.Precision).Narrow() {
		return nil // a run says little about real arithmetic
	}
	if seen := sample.Error(s.Problem, s.Network); seen > 3*slices.Max(r.Eps) {
		return r.holderUnmet(nil, fmt.Sprintf("its rounding floor, as sampled, is %.2g", seen))
	}
	return nil
}

// proveWithinLimits rescales a network to the weight limit, holds it against the other limits, and has its witness checked.
func (r *request) proveWithinLimits(ctx context.Context, s proof.Subject, goal proof.Goal) (_ proof.Subject, proved proof.Result, err error) {
	if r.MaxWeight > 0 {
		if s.Network, s.Witness, err = circuit.LimitWeights(s.Network, s.Witness, r.Activation, r.MaxWeight); err != nil {
			return s, proved, &UnmetError{Reason: err.Error()}
		}
	}
	switch size := s.Network.Size(); {
	case r.MaxDepth > 0 && size.Depth > r.MaxDepth:
		return s, proved, &UnmetError{Reason: fmt.Sprintf("the holder network has depth %d, above %d; raise --max-depth, or lower --alpha", size.Depth, r.MaxDepth)}
	case r.Neurons > 0 && size.Neurons > r.Neurons:
		return s, proved, &UnmetError{Reason: fmt.Sprintf("the holder network has %d neurons, above %d; raise --neurons or --eps", size.Neurons, r.Neurons)}
	}
	goal.WitnessOnly = true
	proved, err = prove(ctx, s, goal)
	return s, proved, err
}

// theoremNotes sets the network's size beside what the theory allows for every function of the same Hölder norm.
func (r *request) theoremNotes(ctx context.Context, target *holder.Target, cells int, net *network.Network) []string {
	size, inputs := net.Size(), len(r.problem.Box)
	orders, _ := theory.ApproximationOrders(inputs, r.Alpha) // the target has checked both
	notes := []string{
		fmt.Sprintf("Taylor polynomials of degree %g on a grid of %d cells a side: depth %d, width %d, %d non-zeros", math.Ceil(r.Alpha)-1, cells, size.Depth, size.Width, size.Nonzeros),
		fmt.Sprintf("Theorem 1's orders: depth log(1/eps), width eps^-%.3g, non-zeros eps^-%.3[1]g log(1/eps)", orders.Width),
	}
	last, stop := fit.Overtime(ctx)
	defer stop()
	norm := target.Norm(last)
	if math.IsInf(norm, 1) {
		return append(notes, "no bound on the Hölder norm was proved, so the theorem gives no sizes; the error bound does not rest on one")
	}
	notes = append(notes, fmt.Sprintf("the Hölder norm, with the box scaled to the unit cube, is at most %s (proved)", decimal.Up(norm, 4)))
	if s, err := (theory.Ball{Inputs: inputs, Alpha: r.Alpha, Radius: norm}).Sufficient(slices.Min(r.Eps)); err == nil {
		notes = append(notes, fmt.Sprintf("for every function of that norm, the theorem takes %.15g cells a side, and Lemma A2 (ReLU, weights up to 1) depth %g, width %.15g and %.3g non-zeros",
			s.Grid, s.Depth, s.Width, s.Nonzeros))
	}
	return notes
}

// Conditional is a network whose bounds hold if the function's derivatives and Hölder radius are as given.
type Conditional struct {
	Network         *network.Network
	Cells           int
	Bound, RunBound float64
}

// CompileFunction builds Theorem 1's network for a function on the unit cube that has no formula. Half of eps goes to
// the theorem's bound on the local Taylor sum, which is assumed. The checker proves the network's distance from that sum.
func CompileFunction(ctx context.Context, inputs int, derivative func(x []float64, m []int) float64, radius float64, options Options) (*Conditional, error) {
	target, err := holder.FromFunction(inputs, options.Alpha, derivative)
	if err != nil {
		return nil, err
	}
	r := &request{Options: options, problem: target.Problem()}
	if err := r.normalise(); err != nil {
		return nil, err
	} else if len(options.Eps) != 1 || options.Side != proof.Either || r.Method != "auto" && r.Method != "holder" {
		return nil, errors.New("a function without a formula takes the holder method, one tolerance and no side")
	}
	eps := options.Eps[0]
	sufficient, err := theory.Ball{Inputs: inputs, Alpha: r.Alpha, Radius: radius}.Sufficient(eps)
	if err != nil {
		return nil, err
	} else if sufficient.Grid > float64(target.MaxCells()) {
		return nil, fmt.Errorf("the network is too large to build: that radius and eps need %.4g cells along each axis, and the limit for %d inputs is %d; raise eps", sufficient.Grid, inputs, target.MaxCells())
	}
	grid := target.Grid(int(sufficient.Grid))
	assumed := grid.Assumed(radius)
	if ok, err := grid.Within(ctx, []float64{assumed + eps/1e6}); err != nil {
		return nil, err
	} else if !ok {
		return nil, fmt.Errorf("the function is %.3g from its local Taylor sum, where a radius of %v allows %.3g: the radius is too small, or a derivative is wrong", grid.Error[0], radius, assumed)
	}

	subject, rounded, err := grid.BuildSum(r.holderParts(), eps/4)
	if err != nil {
		return nil, &UnmetError{Reason: err.Error()}
	}
	assumed = interval.AddUp(assumed, rounded)
	r.Eps = []float64{max(interval.AddDown(eps, -assumed), 0)}
	subject, proved, err := r.proveWithinLimits(ctx, subject, r.goal())
	if err != nil {
		return nil, err
	}
	output := proved.Outputs[0]
	if proved.Verdict != proof.Proved {
		return nil, &UnmetError{Reason: fmt.Sprintf("the best bound reached in %v is %.3g; raise eps", r.Precision, assumed+r.judged(output))}
	}
	return &Conditional{subject.Network, grid.Cells, interval.AddUp(assumed, output.Bound()), interval.AddUp(assumed, output.RunBound())}, nil
}
