package main

func init() { faults = append(faults, equalityFaults...) }

// Each of these lets the prover of equalities accept two terms that differ.
var equalityFaults = []fault{
	{"check/equality/equality.go", "a proof that ran out of work stands", " && !p.gaveUp()\n}", " || p.gaveUp()\n}"},
	{"check/equality/equality.go", "terms that agree at the probe are equal", "if p.equal(value, earlier) {", "if earlier != nil {"},
	{"check/equality/equality.go", "every input is fixed", "side.Lo == side.Hi", "side.Lo >= 0"},
	{"check/equality/equality.go", "all wires are one atom", "case formula.Unknown, formula.Curve:", "case formula.Curve:"},
	{"check/equality/equality.go", "a cube root is never negative", " && p.sign(node.Args[0]) > 0", ""},
	{"check/equality/equality.go", "all activations are one function", `" ", node.Activation, args`, `" ", args`},
	{"check/equality/equality.go", "a function ignores its arguments", "fmt.Sprint(node.Op, args)", "fmt.Sprint(node.Op)"},
	{"check/equality/equality.go", "all logarithms are one atom", `"log "+of.value().String()`, `"log"`},
	{"check/equality/equality.go", "a term that is positive somewhere is never negative", "case x.Lo >= 0:", "case x.Hi >= 0:"},
	{"check/equality/equality.go", "a term that is negative somewhere is never positive", "case x.Hi <= 0:", "case x.Lo <= 0:"},
	{"check/equality/polynomial.go", "multiples of a sum are equal", "monomial{scale, ", "monomial{one, "},
	{"check/equality/polynomial.go", "a name leaves out the coefficients", `"+" + q[key].coefficient.RatString() + key`, `"+" + key`},
	{"check/equality/polynomial.go", "a sum has the sign of any multiple", "sign*scale.Sign()", "sign"},
	{"check/equality/power.go", "a root's atom is never negative", " && m.factors[0].exponent.Cmp(one) == 0", ""},
	{"check/equality/power.go", "a negative multiple under a root is positive", "= m.coefficient.Sign() //", "= 1 //"},
	{"check/equality/power.go", "a root needs no absolute value", "p.absolute(f.atom).to(", "f.atom.to("},
	{"check/equality/power.go", "an atom of unknown sign is negative", "if a.sign < 0 {", "if a.sign <= 0 {"},
	{"check/equality/power.go", "a negative power of a number is not inverted", "c = new(big.Rat).Inv(c)", ""},
	{"check/equality/power.go", "a root drops a large prime", "take(n, exponent)", ""},
	{"check/equality/power.go", "a power ignores its exponent", "f.value().String()+exponent", "f.value().String()+exponent[:0]"},
	{"check/equality/power.go", "exp undoes any power of a logarithm", " && f.exponent.Cmp(one) == 0 })", " })"},
	{"check/equality/zero.go", "the fractional part of an exponent is dropped", "SetInt(k)).RatString()", "SetInt(k)).RatString()[:0]"},
	{"check/equality/zero.go", "a square's definition serves for the first power", "big.NewRat(a.degree, 1)", "one"},
}
