package formula

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// Removable is a function of one term whose formula is 0/0 or 0·∞ at some points, and which has its limit there.
// It is continuous on its domain. Package check/limit writes a formula's limits with these. There are two kinds.
type Removable interface {
	taylor.Function
	Value(t float64) float64
	String() string // its name in a witness: equal names mean equal functions
	domain() Domain
}

// Limit returns f(arg).
func (g *Graph) Limit(f Removable, arg ID) ID {
	return g.intern(Node{Op: Limit, Args: []ID{arg}, Removable: f})
}

// Knot is a fraction, or a fraction of π.
type Knot struct {
	Fraction *big.Rat
	OfPi     bool
}

func (k Knot) String() string {
	if k.OfPi && k.Fraction.Sign() != 0 {
		return k.Fraction.RatString() + "pi"
	}
	return k.Fraction.RatString()
}

// Enclose encloses the knot.
func (k Knot) Enclose() interval.Interval {
	if k.OfPi {
		return interval.FromRat(k.Fraction).Mul(interval.Pi)
	}
	return interval.FromRat(k.Fraction)
}

// Knot returns the node of a knot.
func (g *Graph) Knot(k Knot) ID {
	if k.OfPi && k.Fraction.Sign() != 0 {
		return g.Apply(Mul, g.Number(k.Fraction), g.Apply(Pi))
	}
	return g.Number(k.Fraction)
}

// SortKnots returns the knots in a fixed order, in which equal ones are neighbours.
func SortKnots(knots []Knot) []Knot {
	return slices.SortedFunc(slices.Values(knots), func(a, b Knot) int { return strings.Compare(a.String(), b.String()) })
}

// The limits on a Removable. A series has few terms left after a knot that is repeated more often.
const (
	maxKnots   = 32
	maxRepeats = 6
	maxLogs    = 8
)

// Difference is a divided difference of an operation, as package taylor defines it. That of sin at 0 is sin(t)/t.
type Difference struct {
	*taylor.Divided
	Of    Node   // the operation, with no argument
	Knots []Knot // equal ones are neighbours
	value onFloats
}

// NewDifference returns nil unless the operation is a power or has a row with a function, and is smooth at the knots.
func NewDifference(of Node, knots []Knot) *Difference {
	if of.Op != Power && ops[of.Op].function == nil || of.Op == Abs || len(knots) == 0 || len(knots) > maxKnots {
		return nil
	}
	d := &Difference{Of: Node{Op: of.Op, Value: of.Value}, Knots: SortKnots(knots)}
	var grouped []taylor.Knot
	for i, knot := range d.Knots {
		if i == 0 || knot.String() != d.Knots[i-1].String() {
			grouped = append(grouped, taylor.Knot{At: knot.Enclose()})
		}
		grouped[len(grouped)-1].Times++
	}
	if slices.ContainsFunc(grouped, func(k taylor.Knot) bool { return k.Times > maxRepeats }) {
		return nil
	}
	d.Divided, d.value = taylor.NewDivided(d.Of.Function(), grouped), d.Of.inFloats()
	if d.Divided == nil {
		return nil
	}
	return d
}

// Value implements Removable.
func (d *Difference) Value(t float64) float64 { return d.Divided.Value(t, d.value(t, t)) }

func (d *Difference) domain() Domain { return d.Of.Domain() }

func (d *Difference) String() string {
	words := []string{d.Of.Op.String()}
	if d.Of.Op == Power {
		words = append(words, d.Of.Value.RatString())
	}
	for _, knot := range d.Knots {
		words = append(words, knot.String())
	}
	return strings.Join(words, " ")
}

// PowerLog is tᵖ·(log|t|)ᵐ, which is 0 at 0. Its domain is that of tᵖ.
type PowerLog struct {
	taylor.PowerLog
	Power *big.Rat
}

const powerLogName = "powerlog"

// NewPowerLog returns nil unless p and m are positive, and not huge.
func NewPowerLog(p *big.Rat, m int) *PowerLog {
	const maxPower = 1 << 20 // so that a whole p is a float, and so is p less a small whole number
	exponent := interval.FromRat(p)
	if !(exponent.Lo > 0 && exponent.Hi <= maxPower) || m < 1 || m > maxLogs {
		return nil
	}
	return &PowerLog{taylor.PowerLog{Exponent: exponent, Logs: m}, p}
}

// Value implements Removable.
func (f *PowerLog) Value(t float64) float64 {
	if t == 0 || t < 0 && !f.Power.IsInt() {
		return 0
	}
	return math.Pow(t, f.Exponent.Lo) * math.Pow(math.Log(math.Abs(t)), float64(f.Logs))
}

func (f *PowerLog) domain() Domain { return (&Node{Op: Power, Value: f.Power}).Domain() }

func (f *PowerLog) String() string {
	return powerLogName + " " + f.Power.RatString() + " " + strconv.Itoa(f.Logs)
}

// ParseRemovable is the inverse of String, given a reader of fractions that returns nil for other text.
func ParseRemovable(name string, fraction func(string) *big.Rat) (Removable, bool) {
	words := strings.SplitN(name, " ", maxKnots+3)
	var numbers []Knot
	for _, word := range words[1:] {
		digits, ofPi := strings.CutSuffix(word, "pi")
		if fraction(digits) == nil {
			return nil, false
		}
		numbers = append(numbers, Knot{fraction(digits), ofPi})
	}
	var f Removable
	switch op, known := OpNamed(words[0]); {
	case len(numbers) == 2 && words[0] == powerLogName:
		m, _ := SmallInteger(numbers[1].Fraction)
		if made := NewPowerLog(numbers[0].Fraction, m); made != nil {
			f = made
		}
	case known && len(numbers) > 0:
		of := Node{Op: op}
		if op == Power {
			of.Value, numbers = numbers[0].Fraction, numbers[1:]
		}
		if made := NewDifference(of, numbers); made != nil {
			f = made
		}
	}
	return f, f != nil && f.String() == name
}
