// Package optimize fits sums of nonlinear terms to data.
//
// The coefficients of the terms are never searched for: at each value of the other parameters they are solved
// by least squares (variable projection, with Kaufman's Jacobian). Levenberg-Marquardt moves those other
// parameters, and Lawson's reweighting turns the least-squares fit toward the least worst error.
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
	// Terms writes term k's value at point i to values (k, i), and to prices[k] the error that is
	// charged for each unit of its coefficient. The prices must be positive.
	Terms(params []float64, values Matrix, prices []float64)
	// Derivative writes to dst (j, i) the derivative by parameter j of Σ coefficients[k]·term k at point i.
	Derivative(params, coefficients []float64, dst Matrix)
	// Work returns the cost of a call of either method.
	Work() float64
}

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
	Worst        float64 // over the targets, the largest residual plus the price of the coefficients
	Cost         float64 // the weighted root mean square, prices included
}

// state is a Fit with its factorisation.
type state struct {
	Fit
	terms   Matrix
	prices  []float64
	factors qr
	rotated Matrix // the weighted targets, times Qᵀ
}

// Solver improves one fit of several targets, which share the terms.
type Solver struct {
	// Coarse forms the steps in float32, twice as fast. It suits a model that is not to be fitted to many digits.
	Coarse bool

	model      Model
	targets    Matrix
	budget     *Budget
	roots      []float64 // the square roots of the points' weights, which total 1
	now, trial *state
	damping    float64

	*workspace
}

// NewSolver starts at the given parameters. The targets have a row each, and a column for each point.
func NewSolver(model Model, terms int, params []float64, targets Matrix, budget *Budget) *Solver {
	s := &Solver{model: model, targets: targets, budget: budget, now: &state{prices: make([]float64, terms)},
		trial: &state{prices: make([]float64, terms)}, roots: slices.Repeat([]float64{1 / math.Sqrt(float64(targets.Cols))}, targets.Cols)}
	s.workspace = &budget.workspace
	s.evaluate(s.now, slices.Clone(params))
	return s
}

// Fit returns the present fit, which later steps do not change. If a term is not finite, its Worst and Cost are +Inf.
func (s *Solver) Fit() Fit { return s.now.Fit }

func (s *Solver) evaluate(at *state, params []float64) {
	at.Params, at.terms = params, resize(at.terms, len(at.prices), s.targets.Cols)
	s.model.Terms(params, at.terms, at.prices)
	s.budget.Used += s.model.Work()
	s.project(at)
}

// weigh writes the weighted values to dst, and zeros after them.
func (s *Solver) weigh(dst, values []float64) {
	for i, root := range s.roots {
		dst[i] = root * values[i]
	}
	clear(dst[len(s.roots):])
}

// project solves for the coefficients. The prices act as a ridge: (Σ|c·price|)² ≤ n·Σ(c·price)².
func (s *Solver) project(at *state) {
	n, m, targets := len(at.prices), s.targets.Cols, s.targets.Rows
	at.factors.columns, at.rotated = resize(at.factors.columns, n, m+n), resize(at.rotated, targets, m+n)
	for k, price := range at.prices {
		column := at.factors.columns.Row(k)
		s.weigh(column, at.terms.Row(k))
		column[m+k] = price * math.Sqrt(float64(n)/2)
	}
	at.factors.factorise()
	s.budget.Used += float64(n*(m+callWork)) * float64(2*n+6*targets+20)

	at.Coefficients, at.Residuals = kernel.NewMatrix[float64](targets, n), kernel.NewMatrix[float64](targets, m)
	at.Worst, at.Cost = 0, 0
	for o := range targets {
		y, coefficients, residuals := at.rotated.Row(o), at.Coefficients.Row(o), at.Residuals.Row(o)
		s.weigh(y, s.targets.Row(o))
		at.factors.rotate(y)
		at.Cost += kernel.Dot(y[n:], y[n:])
		copy(coefficients, y)
		at.factors.backSubstitute(coefficients)
		copy(residuals, s.targets.Row(o))
		price := 0.0
		for k, c := range coefficients {
			kernel.Axpy(-c, at.terms.Row(k), residuals)
			price += math.Abs(c) * at.prices[k]
		}
		at.Worst = max(at.Worst, price+largest(residuals))
	}
	if at.Cost = math.Sqrt(at.Cost); math.IsNaN(at.Cost + at.Worst) {
		at.Cost, at.Worst = math.Inf(1), math.Inf(1)
	}
}

// callWork is the overhead of a kernel call, as a length of vector.
const callWork = 60

func largest(x []float64) (size float64) {
	for _, v := range x {
		if v = math.Abs(v); v > size || math.IsNaN(v) {
			size = v
		}
	}
	return size
}

// step takes one Levenberg-Marquardt step, and reports whether it found a lower cost.
func (s *Solver) step() bool {
	const longestMove, tries = 2, 8
	p := len(s.now.Params)
	if p == 0 || math.IsInf(s.now.Cost, 1) {
		return false
	}
	gradient := s.linearise()
	if s.damping == 0 {
		s.damping = s.now.Cost * s.now.Cost
	}
	for range tries {
		move := slices.Clone(gradient)
		s.budget.Used += float64(p*p) * float64(p/3+callWork)
		if !s.solveDamped(s.damping, move) || !(largest(move) <= longestMove) {
			s.damping *= 8
			continue
		}
		foreseen := kernel.Dot(move, gradient) + s.damping*kernel.Dot(move, move)
		kernel.Axpy(1, s.now.Params, move)
		s.evaluate(s.trial, move)
		if gain := (s.now.Cost*s.now.Cost - s.trial.Cost*s.trial.Cost) / foreseen; gain > 0 {
			s.now, s.trial = s.trial, s.now
			s.damping *= max(0.2, 1-math.Pow(2*gain-1, 3)) // Nielsen's rule
			return true
		}
		s.damping *= 4
	}
	s.damping = 0
	return false
}

// Descend takes up to the given number of least-squares steps. It stops once the worst error is within
// the goal, or when so many steps at the recent pace would gain under a tenth.
func (s *Solver) Descend(steps int, goal float64) Fit {
	const window = 6
	var costs []float64
	for k := 0; k < steps && s.now.Worst > goal && !s.budget.Spent() && s.step(); k++ {
		if costs = append(costs, s.now.Cost); k >= window && math.Log(costs[k-window]/costs[k])*float64(steps) < 0.1*window {
			break
		}
	}
	return s.Fit()
}

// Level runs up to the given number of Lawson's rounds, each with one step, and returns the fit with the least
// worst error. It stops once that is within the goal. A positive goal also ends the rounds when it is out
// of reach: no error can be below the least weighted mean.
func (s *Solver) Level(rounds int, goal float64) Fit {
	best := s.Fit()
	for k := 0; k < rounds && best.Worst > goal && !math.IsInf(best.Worst, 1) && !s.budget.Spent(); k++ {
		s.reweigh()
		before := s.now.Cost
		s.step()
		if s.now.Worst < best.Worst {
			best = s.Fit()
		}
		if hope := math.Pow(s.now.Cost/before, float64(rounds-k)); goal > 0 && k > 2 && s.now.Cost*hope > goal {
			break
		}
	}
	return best
}

// reweigh multiplies each point's weight by its error. No weight falls to nothing, since the errors' peaks move.
func (s *Solver) reweigh() {
	const floor = 0.01
	total := 0.0
	for i, root := range s.roots {
		worst := 0.0
		for o := range s.targets.Rows {
			worst = max(worst, math.Abs(s.now.Residuals.Row(o)[i]))
		}
		s.roots[i] = root * root * (0.1 + worst/s.now.Worst)
		total += s.roots[i]
	}
	for i, weight := range s.roots {
		s.roots[i] = math.Sqrt((1-floor)*weight/total + floor/float64(len(s.roots)))
	}
	s.project(s.now)
}

// Gain returns the fall in the squared cost if a term with these values and this price were added.
func (s *Solver) Gain(values []float64, price float64) (gain float64) {
	n := len(s.now.prices)
	column := make([]float64, len(values)+n)
	s.weigh(column, values)
	s.now.factors.rotate(column)
	s.budget.Used += float64(4 * n * (len(values) + callWork))
	for o := range s.targets.Rows {
		overlap := kernel.Dot(column[n:], s.now.rotated.Row(o)[n:])
		gain += overlap * overlap
	}
	return gain / (kernel.Dot(column[n:], column[n:]) + price*price*float64(n)/2)
}

// Losses returns, for each term, the rise in the squared cost if it alone were removed: c²/(R⁻¹R⁻ᵀ)ₖₖ.
func (s *Solver) Losses() []float64 {
	n := len(s.now.prices)
	losses, column := make([]float64, n), make([]float64, n)
	for j := range n {
		clear(column)
		column[j] = 1
		s.now.factors.backSubstitute(column[:j+1])
		for k, v := range column {
			losses[k] += v * v
		}
	}
	for k, spread := range losses {
		losses[k] = 0
		for o := range s.targets.Rows {
			c := s.now.Coefficients.Row(o)[k]
			losses[k] += c * c / spread
		}
	}
	return losses
}

// Weights returns the points' present weights, which total 1.
func (s *Solver) Weights() []float64 {
	weights := make([]float64, len(s.roots))
	for i, root := range s.roots {
		weights[i] = root * root
	}
	return weights
}

// Resume gives the first points the weights that an earlier solver reached, and shares what is left among the rest.
func (s *Solver) Resume(weights []float64) {
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	rest := max(1-total, 0.1)
	for i := range s.roots {
		if i < len(weights) {
			s.roots[i] = math.Sqrt(weights[i] / total * (1 - rest))
		} else {
			s.roots[i] = math.Sqrt(rest / float64(len(s.roots)-len(weights)))
		}
	}
	s.project(s.now)
}
