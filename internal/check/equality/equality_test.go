package equality_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/oracle"
)

// The inputs are positive, from zero, negative, of both signs, and fixed.
const box = "p=1:2,q=0.5:3,z=0:2,n=-3:-1,x=-1:2,y=-2:1,k=2.5:2.5"

func parse(t *testing.T, text string) *formula.Problem {
	t.Helper()
	p, err := formula.Parse(text, box)
	if err == nil {
		err = domain.Check(t.Context(), p)
	}
	if err != nil {
		t.Fatalf("%.100s: %v", text, err)
	}
	return p
}

func proves(p *formula.Problem, a, b formula.ID) bool {
	return equality.Proves(p, enclose.BoxRanges(p, p.Graph), a, b)
}

func TestEqualTermsAreProved(t *testing.T) {
	for _, pair := range []string{
		"x*y*p/p^3; x*y*p^-2",
		"(x+y)^2; x^2+2*x*y+y^2",
		"1/p+x/q; (q+x*p)/(p*q)",
		"exp(-(x+y)/max(1-x-y,1e-9)); exp((-y-x)/max(1-(x+y),1e-9))",
		"sin((x+y)*(x-y)); sin(x^2-y^2)",
		"k*exp(-k/p); 2.5*exp(-2.5/p)",
		"(p*z)^0.2; p^0.2*z^0.2",
		"sqrt(x^2*p); abs(x)*sqrt(p)",
		"sqrt(n^2); -n",
		"sqrt(n*(-p)); sqrt(-n)*sqrt(p)",
		"abs(x)^2; x^2",
		"cbrt(p*q)^3; p*q",
		"sqrt(p^2-2*p+1.5)^2; p^2-2*p+1.5",
		"sqrt(3*z*(2*p+2*q)); sqrt(6)*sqrt(z)*sqrt(p+q)",
		"1/(sqrt(p^2+q)-p); (sqrt(p^2+q)+p)/q",
		"sqrt(p^2+n^2+2*p*n*cos(x)+1); sqrt((p+n*cos(x))^2+(n*sin(x))^2+1)",
		"exp(x)/(exp(x)+exp(y)); 1/(1+exp(y-x))",
		"exp(x/2)^2*exp(1); exp(x+1)",
		"tanh(p*q^2/(-n)); tanh(exp(log(p)+2*log(q)-log(-n)))",
		"sin(p^x); sin(exp(x*log(p)))",
		"z^p/(q^p+z^p); 1-1/(1+(z/q)^p)",
		"p^k; p^2*sqrt(p)",
		"x^0; 1",
	} {
		if p := parse(t, pair); !proves(p, p.Outputs[0], p.Outputs[1]) {
			t.Errorf("no proof of %s", pair)
		}
	}
}

// Many of these agree on a part of the box, or up to rounding.
func TestUnequalTermsAreNotProved(t *testing.T) {
	for _, pair := range []string{
		"sqrt(x^2); x", "sqrt(x^2); -x", "sqrt(y^2); -y", "sqrt(n^2); n", "abs(x*p); x*p", "abs(-2*p); -2*p", "(x^2)^1.5; x^3",
		"abs(x)^3; x^3", "cbrt(x); abs(x)^(1/3)", "sqrt(-n)+abs(n); sqrt(-n)+n", "abs(x)+sqrt(x^2*p); x+x*sqrt(p)",
		"abs(p-n)+abs(n-p); 0", "abs(n-p)+abs(p-n); 2*(n-p)", "(2*p+2*q)*(p+q); (p+q)^2", "(p+q)*(p+2*q); (p+q)^2",
		"p; 1", "k; 2", "x; y", "sin(x); sin(y)", "sin(x); cos(x)", "sin(x); sin(x+1e-30)", "sin(x)^2; 1+cos(x)^2",
		"sin(x); sqrt(1-cos(x)^2)", "sigmoid(x); softplus(x)", "max(x,y); min(x,y)", "atan2(p,q); atan2(q,p)",
		"sqrt(p+q); 1", "sqrt(p+q); sqrt(p)+sqrt(q)", "sqrt(2*p); sqrt(3*p)", "sqrt(p/2); sqrt(2*p)", "sqrt(101*p); sqrt(p)",
		"p^q; p^z", "p^q; q^q", "(2*p)^q; p^q", "(p^2)^q; p^q", "(x^2)^p; (x^2*q)^p", "exp(2*x); exp(x)", "exp(log(p)^2); p",
		"exp(x*log(p)); p", "log(p); log(q)", "(2*p)^-2; 4/p^2", "x-y; x+y", "(p+q)^2*(x+y); (p+q)*(x+y)", "0*x; 1", "x^0; x",
		"abs(x)^2*abs(y); x^2*y^2", "abs(p-n-x-y)*abs(x-y); abs(p-n-x-y)*(x-y)",
		"(x+y)*p; (x+y)*p+(p+q)^2-p^2-2*p*q-q^2+sqrt(p+q)-sqrt(p+q+1e-30)",
	} {
		if p := parse(t, pair); proves(p, p.Outputs[0], p.Outputs[1]) || proves(p, p.Outputs[1], p.Outputs[0]) {
			t.Errorf("a false proof of %s", pair)
		}
	}
}

func TestTheWeightsOfASumAreExact(t *testing.T) {
	p := parse(t, "x/2+1; x/10+1")
	half, tenth := p.Graph.Sum(1, []float64{0.5}, []formula.ID{4}), p.Graph.Sum(1, []float64{0.1}, []formula.ID{4})
	if !proves(p, p.Outputs[0], half) || proves(p, p.Outputs[1], tenth) {
		t.Error("the float 0.5 is a half, and the float 0.1 is no tenth")
	}
}

func TestWiresAreRefused(t *testing.T) {
	p := parse(t, "x")
	if proves(p, p.Graph.Unknown(), p.Graph.Unknown()) {
		t.Error("two wires are taken to be equal")
	}
}

func TestWorkIsLimited(t *testing.T) {
	squarings := "a0=x+1"
	for i := range 40 {
		squarings += fmt.Sprintf("; a%d=a%d*a%[2]d+a%[2]d", i+1, i)
	}
	for _, pair := range []string{
		"(x+y+p+q+z+n)^200; (x+y+p+q+z+n+1e-40)^200", "(3*x)^999999999; x", "(p+q)^999999999; p", "exp(1e300*log(p+q)); p",
		squarings + "; a40; a39",
	} {
		if p := parse(t, pair); proves(p, p.Outputs[0], p.Outputs[1]) {
			t.Errorf("a false proof of %.100s", pair)
		}
	}
}

// Each of these chains equals its first term. Without a limit, a million links would overflow the stack.
func TestDepthIsLimited(t *testing.T) {
	for links, want := range map[int]bool{2_000: true, 20_000: false} {
		p := parse(t, "p")
		g, first := p.Graph, p.Outputs[0]
		functions, sums := first, first
		for range links {
			functions, sums = g.Apply(formula.Abs, functions), g.Apply(formula.Add, sums, g.Integer(0))
		}
		if proves(p, first, functions) != want || proves(p, first, sums) != want {
			t.Errorf("a chain of %d links: want a result of %v", links, want)
		}
	}
}

func TestALongSumTakesLinearWork(t *testing.T) {
	var forwards, backwards []string
	for i := range 1000 {
		forwards, backwards = append(forwards, fmt.Sprintf("sin(x+%d)*y", i)), append(backwards, fmt.Sprintf("y*sin(%d+x)/1", 999-i))
	}
	if p := parse(t, strings.Join(forwards, "+")+";"+strings.Join(backwards, "+")); !proves(p, p.Outputs[0], p.Outputs[1]) {
		t.Error("no proof")
	}
}

// laws are pairs that are equal for some A, B and C. Most are false where a sign is wrong.
var laws = [][2]string{
	{"sqrt(A^2)", "A"}, {"sqrt(A^2)", "-A"}, {"abs(A*B)", "A*abs(B)"}, {"(A^2*B^2)^0.25", "sqrt(abs(A))*sqrt(abs(B))"},
	{"sqrt(A*B)", "sqrt(A)*sqrt(B)"}, {"sqrt(A^2*B)", "A*sqrt(B)"}, {"sqrt(A)^2", "abs(A)"}, {"(A^2)^1.5", "A^3"},
	{"cbrt(A^3)", "abs(A)"}, {"A*(B+C)", "A*B+C*A"}, {"A/B+C", "(A+B*C)/B"}, {"A/(B*C)", "A/B*C"}, {"(A+B)^2", "A^2+B^2"},
	{"exp(A+B)", "exp(A)*exp(B)"}, {"exp(A*B)", "exp(A)^B"}, {"(A*B)^C", "A^C*B^C"}, {"(A^2)^B", "(A^B)^2"}, {"(A^2)^B", "A^B"},
	{"exp(B*log(A))", "A^B"}, {"exp(log(A^2)/2)", "A"}, {"sin(A)^2", "1-cos(B)^2"}, {"max(A,B)", "max(A,C)"}, {"A", "B"},
}

// randomPair returns two terms that differ by a law, applied at some depth.
func randomPair(r oracle.Random, depth int) [2]string {
	if depth == 0 {
		leaf := oracle.Pick(r, "p", "q", "z", "n", "x", "y", "k", "2", "-0.5", "0", "pi", "p+q", "n-p", "2*p+2*q", "x+y", "x*p", "n*z")
		return [2]string{leaf, leaf}
	}
	pair := oracle.Pick(r, laws...)
	if r.IntN(3) == 0 {
		pair[1] = pair[0]
	}
	for _, name := range []string{"A", "B", "C"} {
		part := randomPair(r, r.IntN(depth))
		for side := range pair {
			pair[side] = strings.ReplaceAll(pair[side], name, "("+part[side]+")")
		}
	}
	return pair
}

func TestWhatIsProvedHoldsInHighPrecision(t *testing.T) {
	var tally oracle.Tally
	cases := oracle.Seeds(t, 1500, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		pair := randomPair(r, 1+seed%3)
		p, err := formula.Parse(pair[0]+";"+pair[1], box)
		if err != nil || p.Outputs[0] == p.Outputs[1] || !proves(p, p.Outputs[0], p.Outputs[1]) || domain.Check(t.Context(), p) != nil {
			return
		}
		tally.Add("proved")
		sides, _ := enclose.Box(p)
		for range 20 {
			x := r.Point(sides)
			values, err := oracle.Formula(p, x)
			if err != nil {
				continue
			}
			// A root of a rounded 0 keeps only a fraction of the oracle's digits.
			room := new(big.Float).Abs(values[0])
			room.Add(room, big.NewFloat(1)).Mul(room, big.NewFloat(1e-9))
			if gap := oracle.Difference(values[0], values[1]); gap.Abs(gap).Cmp(room) > 0 {
				t.Fatalf("seed %d: %s = %s is proved, but at %v they are %.20g and %.20g", seed, pair[0], pair[1], x, values[0], values[1])
			}
		}
	})
	if tally.Count("proved") < cases/10 {
		t.Errorf("only %v of %d", &tally, cases)
	}
}
