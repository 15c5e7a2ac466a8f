// Package statement words a model's claim in the language of library/Statement.v, which is all that a reader must trust.
package statement

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/decimal"
)

// Kind is a constructor of the Coq type term, or the use of a definition.
type Kind string

// The kinds of term.
const (
	Input      Kind = "Input"
	Number     Kind = "Number"
	Pi         Kind = "Pi"
	Neg        Kind = "Neg"
	Add        Kind = "Add"
	Sub        Kind = "Sub"
	Mul        Kind = "Mul"
	Div        Kind = "Div"
	WholePower Kind = "WholePower"
	Pow        Kind = "Pow"
	Cbrt       Kind = "Cbrt"
	Abs        Kind = "Abs"
	Max        Kind = "Max"
	Exp        Kind = "Exp"
	Ln         Kind = "Ln"
	Sin        Kind = "Sin"
	Cos        Kind = "Cos"
	Atan       Kind = "Atan"
	Erf        Kind = "Erf"
	IfPositive Kind = "IfPositive"

	// Call applies a function that the statement defines by the others.
	Call Kind = "Call"
	// Limit applies a removable function. It stands only in the formulas of a proof, and never in a statement.
	Limit Kind = "Limit"
)

// Term is a formula. Terms may share their arguments.
type Term struct {
	Kind  Kind
	Args  []*Term
	Place int      // Input: its number
	Value *big.Rat // Number: its value. WholePower: the exponent.

	Function  *Function // Call: what is called
	Expansion *Term     // Call: the function's body, on the arguments

	Removable formula.Removable // Limit

	Name string // if set, the statement defines the term under this name
}

// New returns a term of a kind that needs nothing but its arguments.
func New(kind Kind, args ...*Term) *Term { return &Term{Kind: kind, Args: args} }

// NewNumber returns an exact constant.
func NewNumber(value *big.Rat) *Term { return &Term{Kind: Number, Value: value} }

// Expanded returns the term without the calls at its top.
func (t *Term) Expanded() *Term {
	for t.Kind == Call {
		t = t.Expansion
	}
	return t
}

// Coq's levels of precedence. A lower one binds more tightly.
const (
	atomLevel, callLevel, powerLevel, negationLevel, productLevel, sumLevel = 0, 10, 30, 35, 40, 50
)

// text spells a term where a level of precedence is allowed.
func (t *Term) text(allowed int) string {
	if t.Name != "" {
		return t.Name
	}
	text, level := t.spell()
	if level > allowed {
		return "(" + text + ")"
	}
	return text
}

// spell writes out a term's own operation, even if it has a name.
func (t *Term) spell() (text string, level int) {
	infix := func(sign string, level int) (string, int) {
		return t.Args[0].text(level) + sign + t.Args[1].text(level-1), level
	}
	head := string(t.Kind)
	switch t.Kind {
	case Input:
		return fmt.Sprint("Input ", t.Place), callLevel
	case Number:
		return Fraction(t.Value), atomLevel
	case Add:
		return infix(" + ", sumLevel)
	case Sub:
		return infix(" - ", sumLevel)
	case Mul:
		return infix(" * ", productLevel)
	case Div:
		return infix(" / ", productLevel)
	case Neg:
		if t.Args[0].Kind != Number { // Coq would read −2 as one number
			return "- " + t.Args[0].text(negationLevel), negationLevel
		}
	case WholePower:
		return t.Args[0].text(powerLevel-1) + " ^ " + Fraction(t.Value), powerLevel
	case Call:
		head = t.Function.Name
	}
	if len(t.Args) == 0 {
		return head, atomLevel
	}
	for _, arg := range t.Args {
		head += " " + arg.text(atomLevel)
	}
	return head, callLevel
}

// Fraction spells a number of Coq's type Q exactly: as a short decimal, as a hexadecimal float, or as (p # q).
func Fraction(r *big.Rat) string {
	const longestDecimal = 17
	text := r.Num().String() + " # " + r.Denom().String()
	nearest, isFloat := r.Float64()
	if digits, ends := r.FloatPrec(); ends && len(r.FloatString(digits)) <= longestDecimal {
		text = r.FloatString(digits)
	} else if short, ok := new(big.Rat).SetString(fmt.Sprint(nearest)); ok && short.Cmp(r) == 0 {
		text = strings.Replace(fmt.Sprint(nearest), "e+", "e", 1)
	} else if isFloat {
		text = fmt.Sprintf("%x", nearest)
	}
	if strings.ContainsAny(text[:1], "-") || strings.Contains(text, "#") {
		return "(" + text + ")"
	}
	return text
}

// roundedUp returns a bound as the decimal that epsnet prints for it.
func roundedUp(bound float64) string {
	const digits = 4
	return decimal.Up(bound, digits)
}
