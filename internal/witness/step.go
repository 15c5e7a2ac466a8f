package witness

import "github.com/epsnet/epsnet/internal/num/interval"

// Inference is a step with the fields of its kind: a pointer to one of the types below. It says which fact to derive,
// never what is true. An int in it is the number of a term, unless it is said to be something else.
type Inference interface{ inference() }

type sealed struct{}

func (sealed) inference() {}

// NeuronsStep matches a group against the saved weights, and so defines its wires.
type NeuronsStep struct {
	sealed
	Group int // its place in Groups
}

// SearchStep bounds Term − Form by branch and bound.
type SearchStep struct {
	Bisection
	Term int
	Form Form
	Room []float64 // if set, the factor on the aim for each cell of a partition of the first variable
}

// RangeStep bounds Term by branch and bound.
type RangeStep struct {
	Bisection
	Term int
}

// Bisection says how to run the branch and bound of one step.
type Bisection struct {
	sealed
	Variables []int
	Aim       interval.Interval  // a bound that is tight enough
	Span      *interval.Interval // if set, the first variable's range is widened to it
	Cuts      [][]float64        // for each of the first variables, where to cut its range first
	MaxCells  int                // the work to spend
}

// MaxVariables is the most terms that a Bisection may range over.
const MaxVariables = 200

// AlgebraStep bounds Term − Form by expanding it as a polynomial.
type AlgebraStep struct {
	sealed
	Term   int
	Form   Form
	Atoms  []int   // terms that are not expanded
	Splits [][]int // exponentials, each followed by those that it is the product of
}

// IdentityStep shows that Term equals Equal, by a rule for atan2, pow or logarithms.
type IdentityStep struct {
	sealed
	Term, Equal int
	Floor       *int // if set, Equal raises the base of pow to at least this term
}

// CasesStep shows that Term equals Equal, both where Margin is above 0 and where it is not.
type CasesStep struct {
	sealed
	Term, Equal, Margin int
}

// ProductStep bounds the product of the Computed factors less that of the Meant ones.
type ProductStep struct {
	sealed
	Computed, Meant [2]int
}

// RatioStep shows that the ratio Term lies in Sector.
type RatioStep struct {
	sealed
	Term   int
	Sector interval.Interval
}

// HomogeneousStep bounds (Term − Form)/Scale, which depends on its one variable alone, by branch and bound.
type HomogeneousStep struct {
	SearchStep
	Scale int
}

// UnknownStep is of a kind that this version does not know. The checker rejects it.
type UnknownStep struct{ sealed }

// Typed returns the step's inference, or nil if Over has the wrong length for its kind.
// It does not check that the numbers are finite or in range.
func (s *Step) Typed() Inference {
	over := s.Over
	switch s.Kind {
	case Neurons:
		return &NeuronsStep{Group: s.Group}
	case Algebra:
		return &AlgebraStep{Term: s.Term, Form: s.Form, Atoms: over, Splits: s.Splits}
	case Identity:
		switch len(over) {
		case 1:
			return &IdentityStep{Term: s.Term, Equal: over[0]}
		case 2:
			return &IdentityStep{Term: s.Term, Equal: over[0], Floor: &over[1]}
		}
	case Cases:
		if len(over) == 2 {
			return &CasesStep{Term: s.Term, Equal: over[0], Margin: over[1]}
		}
	case Product:
		if len(over) == 4 {
			return &ProductStep{Computed: [2]int(over), Meant: [2]int(over[2:])}
		}
	case Ratio:
		return &RatioStep{Term: s.Term, Sector: interval.Interval{Lo: s.Lo, Hi: s.Hi}}
	case Search, Range, Homogeneous:
		if len(over) == 0 || len(over) > MaxVariables || s.Kind == Homogeneous && len(over) != 2 {
			return nil
		}
		b := Bisection{Variables: over, Aim: interval.Interval{Lo: s.Lo, Hi: s.Hi}, MaxCells: s.Cells}
		b.Cuts = append([][]float64{s.Cuts}, s.Grid...)
		if len(s.Span) == 2 {
			b.Span = &interval.Interval{Lo: s.Span[0], Hi: s.Span[1]}
		}
		switch s.Kind {
		case Range:
			return &RangeStep{b, s.Term}
		case Homogeneous:
			b.Variables = over[:1]
			return &HomogeneousStep{SearchStep{b, s.Term, s.Form, nil}, over[1]}
		}
		return &SearchStep{b, s.Term, s.Form, s.Room}
	default:
		return &UnknownStep{}
	}
	return nil
}
