// Package optimize fits sums of nonlinear terms to data.
//
// The problem is to choose parameters θ and coefficients c so that Σ cₖ·φₖ(θ) is near a target y at some fixed points.
// For a network, the φₖ are the neurons of the last hidden layer, θ is the hidden weights, and c the output weights.
// Three methods are nested.
//
// # Variable projection
//
// For a given θ the best c solves a linear least-squares problem, so c is never searched for. Let Φ hold the terms as
// columns, and Φ = Q·R. Then R·c is the first n entries of Qᵀy, and the other entries are the residual r(θ), which
// depends on θ alone. Minimising |r(θ)|² takes far fewer steps than moving θ and c together, because terms that
// nearly cancel make the joint problem a long, curved valley.
//
// The Jacobian is Kaufman's: take the derivative of Φ(θ)·c with c held fixed, and remove the part that the terms
// themselves can express. What this leaves out is proportional to the residual, and does not change the gradient.
//
// Each coefficient has a penalty, which stands for the rounding error that a large coefficient brings. It enters as
// a ridge: an extra row of Φ for each term, with a target of 0. That also keeps R invertible.
//
// # Levenberg-Marquardt
//
// With the Jacobian J, a step δ solves (JᵀJ + λ·I)·δ = Jᵀr. A small damping λ gives the Gauss-Newton step, which converges
// fast near a good fit. A large one gives a short step down the gradient. The linear model predicts that |r|² falls by
// δ·Jᵀr + λ·|δ|². A step that lowers the cost is kept, and λ shrinks the more, the better that prediction was.
// A step that does not is tried again with a larger λ.
//
// # Lawson's reweighting
//
// A tolerance limits the largest error, which least squares leaves about twice as large as it need be. Lawson's
// algorithm gives each point a weight, fits by weighted least squares, multiplies each weight by the point's error, and
// repeats. The weight gathers on the peaks of the error until they are equally high, which marks the minimax fit.
// The weights total 1, so the least weighted root mean square is a lower bound on any fit's largest error.
// Here each round takes one Levenberg-Marquardt step, and does not wait for convergence.
// That suits a function of one variable. A network of several inputs does better by [Levelling].
package optimize

import (
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// Model is a set of terms, known at fixed points, that depend on some parameters.
// The parameters should be scaled so that a change of 1 in any of them is a large one.
type Model interface {
	// Terms writes term k's value at point i to values (k, i), and to penalties[k] the error that is
	// counted for each unit of its coefficient. The penalties must be positive.
	Terms(params []float64, values Matrix, penalties []float64)
	// Derivative writes to dst (j, i) the derivative by parameter j of Σ coefficients[k]·term k at point i.
	Derivative(params, coefficients []float64, dst Matrix)
	// Work returns the cost of a call of either method.
	Work() float64
}

// Factored is a Model whose derivative by each parameter is a product of two rows, of which there are few in all.
// A network is one: the derivative by a weight is the rate by its neuron's sum, times the value that the weight reads.
type Factored interface {
	Model
	// Factors returns what Derivative would, in factors. They last until the model's next call.
	Factors(params, coefficients []float64) Factors
}

// Factors is a derivative in factors. Only the rates may depend on the coefficients.
type Factors struct {
	Rates, Sources [][]float64 // each has an entry for each point
	Pairs          []Pair      // by parameter
}

// Pair names the two factors of one parameter's derivative.
type Pair struct{ Rate, Source int }

// Budget counts work, in units of about one floating-point operation of the vector kernels.
type Budget struct {
	Context     context.Context
	Used, Limit float64

	workspace workspace // shared by the solvers that draw on the budget, which take turns
}

// Spent reports whether the work is used up or the context has ended.
func (b *Budget) Spent() bool { return b.Used >= b.Limit || b.Context.Err() != nil }

// Fit is a value of the parameters, with the best coefficients for it.
type Fit struct {
	Params       []float64
	Coefficients Matrix  // a row for each target
	Residuals    Matrix  // target less sum: a row for each target
	Worst        float64 // over the targets, the largest residual plus the penalty of the coefficients
	Cost         float64 // the weighted root mean square, penalties included
}

// Failed reports whether a term was not finite. Worst and Cost are then +Inf.
func (f Fit) Failed() bool { return math.IsInf(f.Worst, 1) }

// state is a Fit with its factorisation.
type state struct {
	Fit
	terms     Matrix
	penalties []float64
	factors   qr
	rotated   Matrix // the weighted targets, times Qᵀ
}

// Solver improves one fit of several targets, which share the terms.
type Solver struct {
	// LowPrecision forms a Factored model's steps in float32, twice as fast. It suits one that is not to be fitted to many digits.
	LowPrecision bool

	model          Model
	targets        Matrix
	budget         *Budget
	rootWeights    []float64 // the square roots of the points' weights, which total 1
	current, trial *state
	damping        float64
	ridgeShare     float64 // scales the squared penalties in the cost
	careful        bool    // the quick way to form a step has proved too coarse

	*workspace
}

// NewSolver starts at the given parameters. The targets have a row each, and a column for each point.
func NewSolver(model Model, terms int, params []float64, targets Matrix, budget *Budget) *Solver {
	s := &Solver{
		model: model, targets: targets, budget: budget, workspace: &budget.workspace, ridgeShare: 1,
		rootWeights: slices.Repeat([]float64{1 / math.Sqrt(float64(targets.Cols))}, targets.Cols),
	}
	s.current, s.trial = s.newState(terms), s.newState(terms)
	s.evaluate(s.current, slices.Clone(params))
	return s
}

// newState returns a state for so many terms, with the storage of a released one if there is any.
func (w *workspace) newState(terms int) *state {
	at := &state{}
	if last := len(w.spare) - 1; last >= 0 {
		at, w.spare = w.spare[last], w.spare[:last]
	}
	at.penalties = make([]float64, terms)
	return at
}

// Release hands the solver's storage to later ones on the same budget. It must not be used again, but its fits may.
func (s *Solver) Release() {
	s.spare = append(s.spare, s.trial, s.current)
	s.current, s.trial = nil, nil
}

// Fit returns the present fit, which later steps do not change.
func (s *Solver) Fit() Fit { return s.current.Fit }

func (s *Solver) evaluate(at *state, params []float64) {
	at.Params = params
	Resize(&at.terms, len(at.penalties), s.targets.Cols)
	s.model.Terms(params, at.terms, at.penalties)
	s.budget.Used += s.model.Work()
	s.project(at)
}

// weigh writes the weighted values to dst, and zeros after them.
func (s *Solver) weigh(dst, values []float64) {
	kernel.Times(dst, s.rootWeights, values)
	clear(dst[len(s.rootWeights):])
}

// project solves for the coefficients. The penalty Σ|c·penalty| is not a sum of squares, but its square is at most
// n·Σ(c·penalty)², and the ridge is half of that.
func (s *Solver) project(at *state) {
	n, m, targets := len(at.penalties), s.targets.Cols, s.targets.Rows
	Resize(&at.factors.columns, n, m+n)
	Resize(&at.rotated, targets, m+n)
	for k, penalty := range at.penalties {
		column := at.factors.columns.Row(k)
		s.weigh(column, at.terms.Row(k))
		column[m+k] = penalty * math.Sqrt(s.ridgeShare*float64(n)/2)
	}
	at.factors.factorise()
	s.budget.Used += float64(n*(m+callWork)) * float64(2*n+6*targets+20)

	at.Coefficients, at.Residuals = NewMatrix(targets, n), NewMatrix(targets, m)
	at.Cost = 0
	for o := range targets {
		y, coefficients, residuals := at.rotated.Row(o), at.Coefficients.Row(o), at.Residuals.Row(o)
		s.weigh(y, s.targets.Row(o))
		at.factors.rotate(y)
		at.Cost += kernel.Dot(y[n:], y[n:])
		copy(coefficients, y)
		at.factors.backSubstitute(coefficients)
		copy(residuals, s.targets.Row(o))
		for k, c := range coefficients {
			kernel.Axpy(-c, at.terms.Row(k), residuals)
		}
	}
	at.Worst = worstOf(at.Fit, at.penalties)
	at.Cost = math.Sqrt(at.Cost)
	if math.IsNaN(at.Cost + at.Worst) {
		at.Cost, at.Worst = math.Inf(1), math.Inf(1)
	}
}

// worstOf returns what a fit's Worst should be.
func worstOf(fit Fit, penalties []float64) (worst float64) {
	for o := range fit.Residuals.Rows {
		penalty := 0.0
		for k, c := range fit.Coefficients.Row(o) {
			penalty += math.Abs(c) * penalties[k]
		}
		worst = max(worst, penalty+largest(fit.Residuals.Row(o)))
	}
	return worst
}

// ridgeOf returns what the penalties add to a fit's squared cost.
func ridgeOf(fit Fit, penalties []float64) (total float64) {
	n := len(penalties)
	for k, c := range fit.Coefficients.Data {
		total += power(c*penalties[k%n], 2)
	}
	return total * float64(n) / 2
}

// callWork is the overhead of a kernel call, as a length of vector.
const callWork = 60

func largest(x []float64) (size float64) {
	for _, v := range x {
		if math.Abs(v) > size || math.IsNaN(v) {
			size = math.Abs(v)
		}
	}
	return size
}

// step takes one Levenberg-Marquardt step, and reports whether it found a lower cost.
func (s *Solver) step() bool {
	const (
		tries = 8
		// The damping grows by one factor if there was no usable step, and by another if the step raised the cost.
		afterNoStep, afterBadStep = 8, 4
		fastestDecay              = 0.2 // of the damping, after a step that went as predicted
	)
	if len(s.current.Params) == 0 || math.IsInf(s.current.Cost, 1) {
		return false
	}
	if s.damping == 0 {
		s.damping = s.current.Cost * s.current.Cost
	}
	gradient := s.linearise()
	for range tries {
		predicted, moved := s.tryMove(gradient)
		if !moved {
			s.damping *= afterNoStep
			continue
		}
		if gain := (s.current.Cost*s.current.Cost - s.trial.Cost*s.trial.Cost) / predicted; gain > 0 {
			s.current, s.trial = s.trial, s.current
			s.damping *= max(fastestDecay, 1-math.Pow(2*gain-1, 3)) // Nielsen's rule
			return true
		}
		s.damping *= afterBadStep
	}
	s.damping = 0
	return false
}

// tryMove solves for the damped step and, if that is usable, evaluates the trial there.
// It returns the fall in the squared cost that the linear model predicts.
func (s *Solver) tryMove(gradient []float64) (predicted float64, moved bool) {
	const longestMove = 2 // in any parameter: the linear model says nothing about a longer one
	move, p := slices.Clone(gradient), len(gradient)
	s.budget.Used += float64(p*p) * float64(p/3+callWork)
	if !s.solveDamped(s.damping, move) || !(largest(move) <= longestMove) {
		return 0, false
	}
	predicted = kernel.Dot(move, gradient) + s.damping*kernel.Dot(move, move)
	kernel.Axpy(1, s.current.Params, move)
	s.evaluate(s.trial, move)
	return predicted, true
}

// Descend takes up to the given number of least-squares steps. It stops once the worst error is within
// the goal, or when progress is too slow to matter.
func (s *Solver) Descend(steps int, goal float64) Fit {
	// Progress is too slow if all the steps, at the pace of the last few, would lower the cost by less than this share.
	const window, leastGain = 6, 0.1
	var costs []float64
	for k := range steps {
		if s.current.Worst <= goal || s.budget.Spent() || !s.step() {
			break
		}
		costs = append(costs, s.current.Cost)
		if k >= window && math.Log(costs[k-window]/costs[k])*float64(steps) < leastGain*window {
			break
		}
	}
	return s.Fit()
}
