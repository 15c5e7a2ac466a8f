package optimize

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// Levelling lowers a fit's largest error by descending on the q-norm of its residuals, (Σ|r|^q)^(1/q), which nears the
// largest as q grows. Unlike Lawson's rounds it has a measure that every step must lower. That matters for a network, whose
// linear model is poor: a step for the few points that carry Lawson's weights can spoil all the others.
//
// Newton's step for Σ|r|^q is a weighted least-squares step. A point's weight is |r|^(q−2), and its target is not y, but the
// present value moved by r/(q−1) towards y. So the solver can take it, with its own weights and targets replaced.
//
// Points with a small error would have almost no weight, and their error could grow freely. So each also has an anchor: a
// small weight on staying where it is. The anchor damps the coefficients, which the solver's damping does not reach,
// and like that damping it grows when a step fails.
//
// No weights pass from one step to the next, so the points may change between steps.
type Levelling struct {
	Fit // its Cost has no meaning

	solver  *Solver
	targets Matrix  // the true ones
	ridge   float64 // the fit's squared penalty
	anchor  float64 // as a share of the mean weight
}

// leastAnchor was the best on formulas of two to four inputs. With less, the error grows between the points.
const leastAnchor = 0.1

// Level takes the solver over, and starts from its parameters with the given coefficients.
func (s *Solver) Level(coefficients Matrix) *Levelling {
	const firstDamping = 0.01 // of the largest error, squared
	l := &Levelling{Fit: Fit{Params: s.current.Params, Coefficients: coefficients}, anchor: leastAnchor}
	l.takeOver(s)
	s.damping = firstDamping * l.Worst * l.Worst
	return l
}

// MoveTo goes on at other points, with a new solver for them that starts at the fit's parameters. It releases the old one.
func (l *Levelling) MoveTo(s *Solver) {
	s.damping, s.careful = l.solver.damping, l.solver.careful
	l.solver.Release()
	l.takeOver(s)
}

// takeOver keeps the solver's targets, and measures the fit at its points.
func (l *Levelling) takeOver(s *Solver) {
	l.solver, l.targets = s, s.targets
	s.targets = NewMatrix(l.targets.Rows, l.targets.Cols)
	l.Residuals = NewMatrix(l.targets.Rows, l.targets.Cols)
	kernel.Mul(l.Residuals, l.Coefficients, s.current.terms)
	for i, y := range l.targets.Data {
		l.Residuals.Data[i] = y - l.Residuals.Data[i]
	}
	l.Worst = worstOf(l.Fit, s.current.penalties)
	l.ridge = ridgeOf(l.Fit, s.current.penalties)
}

// Step tries to lower the q-norm, for an even q. It moves the coefficients alone, and then the parameters with them.
func (l *Levelling) Step(q int) {
	const (
		anchorTries, dampingTries = 4, 6
		afterFailure              = 4         // the growth of either
		anchorDecay, dampingDecay = 0.7, 0.33 // after a step that succeeds at once
	)
	s, start := l.solver, l.Residuals
	least := l.merit(start, l.ridge, q)
	accept := func(at *state) bool {
		fit := l.trueFit(at)
		ridge := ridgeOf(fit, at.penalties)
		merit := l.merit(fit.Residuals, ridge, q)
		if !(merit < least) {
			return false
		}
		l.Fit, l.ridge, least = fit, ridge, merit
		return true
	}
	for range anchorTries {
		l.aim(start, q)
		if accept(s.current) {
			break
		}
		l.anchor *= afterFailure
	}
	if s.current.Failed() {
		return
	}
	gradient := s.linearise()
	for try := range dampingTries {
		if _, moved := s.tryMove(gradient); !moved || !accept(s.trial) {
			s.damping *= afterFailure
			continue
		}
		s.current, s.trial = s.trial, s.current
		if try == 0 {
			s.damping *= dampingDecay
			l.anchor = max(l.anchor*anchorDecay, leastAnchor)
		}
		return
	}
}

// aim gives the solver the weights and targets of Newton's step from the residuals, and solves for the coefficients.
// The targets of one point share a weight, which is the largest that any of them asks for.
func (l *Levelling) aim(residuals Matrix, q int) {
	s, scale := l.solver, 1/largest(residuals.Data)
	weights := make([]float64, residuals.Cols)
	for o := range residuals.Rows {
		for i, r := range residuals.Row(o) {
			weights[i] = max(weights[i], power(scale*r, q-2))
		}
	}
	total := sum(weights)
	anchor := l.anchor * total / float64(len(weights))
	for i := range weights {
		weights[i] += anchor
		s.rootWeights[i] = math.Sqrt(weights[i] / (total * (1 + l.anchor)))
	}
	for o := range residuals.Rows {
		aims, targets := s.targets.Row(o), l.targets.Row(o)
		for i, r := range residuals.Row(o) {
			aims[i] = targets[i] - r + r*power(scale*r, q-2)/(weights[i]*float64(q-1))
		}
	}
	// The pull of the errors has shrunk by these factors, so that of the penalties must too.
	s.ridgeShare = 1 / (float64(q-1) * (1 + l.anchor))
	s.project(s.current)
}

// trueFit returns a state's fit, with its residuals taken from the true targets.
func (l *Levelling) trueFit(at *state) Fit {
	fit := at.Fit
	fit.Residuals = NewMatrix(l.targets.Rows, l.targets.Cols)
	for i, r := range at.Residuals.Data {
		fit.Residuals.Data[i] = r + (l.targets.Data[i] - l.solver.targets.Data[i])
	}
	fit.Worst = worstOf(fit, at.penalties)
	return fit
}

// merit returns the square of the q-norm, plus the squared penalty.
func (l *Levelling) merit(residuals Matrix, ridge float64, q int) float64 {
	const pointWork = 150 // with the point's share of aim and trueFit
	l.solver.budget.Used += pointWork * float64(len(residuals.Data))
	top, total := largest(residuals.Data), 0.0
	for _, r := range residuals.Data {
		total += power(r/top, q)
	}
	return top*top*math.Pow(total, 2/float64(q)) + ridge
}

// power returns xⁿ by squaring, many times as fast as math.Pow.
func power(x float64, n int) float64 {
	result := 1.0
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			result *= x
		}
		x *= x
	}
	return result
}
