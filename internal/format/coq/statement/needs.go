package statement

import (
	"math/big"
	"slices"
)

// Needs returns terms that are positive wherever a term is defined. It mirrors the library's.
func (t *Term) Needs() (needs []*Term) {
	t = t.Expanded()
	switch {
	case t.Kind == Div:
		needs = []*Term{New(Abs, t.Args[1])}
	case t.Kind == WholePower && t.Value.Sign() < 0:
		needs = []*Term{New(Abs, t.Args[0])}
	case t.Kind == Pow:
		needs = []*Term{New(Max, t.Args...)}
	case t.Kind == Ln:
		needs = slices.Clone(t.Args)
	}
	for k, arg := range t.Args {
		for _, need := range arg.Needs() {
			if t.Kind == IfPositive && k > 0 {
				one := NewNumber(big.NewRat(1, 1))
				args := []*Term{t.Args[0], one, one}
				args[k] = need
				need = New(IfPositive, args...)
			}
			needs = append(needs, need)
		}
	}
	return needs
}
