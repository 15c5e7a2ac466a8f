package taylor

import "github.com/epsnet/epsnet/internal/num/interval"

// Select returns the function that is x where m > 0, and y elsewhere. It may jump.
//
// If m may take both signs, let P be any polynomial. At each point the function less P is x − P or y − P, so it lies in the hull of
// their ranges. With P midway between the two, the remainder shrinks to half of the jump as the cell does.
func (a *Arena) Select(m, x, y Model) Model {
	switch {
	case m.Range.Lo > 0:
		return x
	case m.Range.Hi <= 0:
		return y
	}
	p := a.zero()
	for i := range p.C {
		p.C[i] = x.C[i]/2 + y.C[i]/2
	}
	p.Range = p.Bound()
	plain := x.Range.Hull(y.Range)
	rest := a.Sub(x, p).Range.Hull(a.Sub(y, p).Range)
	if !p.Range.IsFinite() || !(rest.Width() < plain.Width()) {
		return a.Constant(plain)
	}
	return a.Combine(rest, []interval.Interval{interval.One}, []Model{p}).Within(plain)
}
