package formula

import (
	"math"
	"math/big"
	"strings"

	"github.com/epsnet/epsnet/internal/sigma"
)

// function says how a call turns into nodes. It takes from least to most arguments.
type function struct {
	least, most int
	usage       string
	build       func(g *Graph, args []ID) ID
}

func functionNamed(name string) (function, bool) {
	f, ok := functions[strings.ReplaceAll(strings.ToLower(name), "-", "_")]
	return f, ok
}

// functions holds the calls that are more than one operation on one argument. The others come from the table of operations.
var functions = withOperations(map[string]function{
	"arctan": plain(Atan), "ln": plain(Log),
	"log": {1, 2, "x, base", func(g *Graph, a []ID) ID {
		if len(a) == 1 {
			return g.Apply(Log, a[0])
		}
		return g.Apply(Div, g.Apply(Log, a[0]), g.Apply(Log, a[1]))
	}},
	"log2": logarithm(2), "log10": logarithm(10),
	"min": extremum(Min), "max": extremum(Max),
	"sign":  {1, 1, "x", func(g *Graph, a []ID) ID { return signOf(g, a[0]) }},
	"atan2": {2, 2, "y, x", func(g *Graph, a []ID) ID { return g.Apply(Atan2, a...) }},
	"pow":   {2, 2, "x, y", func(g *Graph, a []ID) ID { return power(g, a[0], a[1]) }},
	"hypot": {2, math.MaxInt, "x, y, ...", func(g *Graph, a []ID) ID {
		sum := g.Apply(Mul, a[0], a[0])
		for _, x := range a[1:] {
			sum = g.Apply(Add, sum, g.Apply(Mul, x, x))
		}
		return g.Apply(Sqrt, sum)
	}},

	"relu":    {1, 1, "x", func(g *Graph, a []ID) ID { return positive(g, a[0]) }},
	"sigmoid": tabled("sigmoid"), "softplus": tabled("softplus"), "swish": tabled("swish"),
	"softsign": tabled("softsign"), "sqnl": tabled("sqnl"), "gelu": tabled("gelu"),

	"pwl": {5, math.MaxInt, "x, x1, y1, x2, y2, ...", polyline},

	// An activation with a parameter is written out, so that the parameter keeps its exact value.
	"leaky_relu": shaped(big.NewRat(1, 100), func(g *Graph, x, a ID) ID {
		return g.Apply(Add, positive(g, x), g.Apply(Mul, a, negative(g, x)))
	}),
	"elu": shaped(big.NewRat(1, 1), func(g *Graph, x, a ID) ID {
		return g.Apply(Add, positive(g, x), g.Apply(Mul, a, g.Apply(Expm1, negative(g, x))))
	}),
	"isru": shaped(big.NewRat(1, 1), isru),
	"isrlu": shaped(big.NewRat(1, 1), func(g *Graph, x, a ID) ID {
		return g.Apply(Add, positive(g, x), isru(g, negative(g, x), a))
	}),
	"repu": shaped(big.NewRat(2, 1), func(g *Graph, x, k ID) ID { return g.Apply(Pow, positive(g, x), k) }),
	"soft_clipping": shaped(big.NewRat(10, 1), func(g *Graph, x, a ID) ID {
		ramp := func(t ID) ID { return g.Activate(mustActivation("softplus"), g.Apply(Mul, a, t)) }
		return g.Apply(Div, g.Apply(Sub, ramp(x), ramp(g.Apply(Sub, x, g.Integer(1)))), a)
	}),
})

// withOperations adds each function of one argument under the name in its row, unless that name is taken.
func withOperations(named map[string]function) map[string]function {
	for op, row := range ops {
		if _, taken := named[row.name]; !taken && row.function != nil {
			named[row.name] = plain(Op(op))
		}
	}
	return named
}

func plain(op Op) function {
	return function{1, 1, "x", func(g *Graph, a []ID) ID { return g.Apply(op, a[0]) }}
}

func logarithm(base int64) function {
	return function{1, 1, "x", func(g *Graph, a []ID) ID {
		return g.Apply(Div, g.Apply(Log, a[0]), g.Apply(Log, g.Integer(base)))
	}}
}

func extremum(op Op) function {
	var balanced func(g *Graph, a []ID) ID
	balanced = func(g *Graph, a []ID) ID {
		if len(a) == 1 {
			return a[0]
		}
		return g.Apply(op, balanced(g, a[:len(a)/2]), balanced(g, a[len(a)/2:]))
	}
	return function{2, math.MaxInt, "x, y, ...", balanced}
}

func tabled(name string) function {
	return function{1, 1, "x", func(g *Graph, a []ID) ID { return g.Activate(mustActivation(name), a[0]) }}
}

func shaped(usual *big.Rat, build func(g *Graph, x, parameter ID) ID) function {
	return function{1, 2, "x, parameter", func(g *Graph, a []ID) ID {
		if len(a) == 1 {
			return build(g, a[0], g.Number(usual))
		}
		return build(g, a[0], a[1])
	}}
}

// isPolyline reports whether the arguments after the first are constant points, from left to right.
func isPolyline(g *Graph, a []ID) bool {
	values := make([]float64, len(a))
	g.Evaluator(a, nil).Eval(values, nil)
	for k := 1; k < len(a); k++ {
		if !g.Nodes[a[k]].Constant || k%2 == 1 && k > 1 && !(values[k-2] < values[k]) {
			return false
		}
	}
	return len(a)%2 == 1
}

// polyline is the line through the first two points, plus a hinge for each change of slope.
func polyline(g *Graph, a []ID) ID {
	slope := func(k int) ID { return g.Apply(Div, g.Apply(Sub, a[k+3], a[k+1]), g.Apply(Sub, a[k+2], a[k])) }
	sum := g.Apply(Add, a[2], g.Apply(Mul, slope(1), g.Apply(Sub, a[0], a[1])))
	for k := 3; k+3 < len(a); k += 2 {
		sum = g.Apply(Add, sum, g.Apply(Mul, g.Apply(Sub, slope(k), slope(k-2)), g.Excess(a[0], a[k])))
	}
	return sum
}

func mustActivation(name string) sigma.Func {
	f, err := sigma.Parse(name)
	if err != nil {
		panic(err)
	}
	return f
}

func power(g *Graph, base, exponent ID) ID {
	if g.Nodes[base].Op == E {
		return g.Apply(Exp, exponent)
	}
	return g.Apply(Pow, base, exponent)
}

func positive(g *Graph, x ID) ID { return g.Apply(Max, x, g.Integer(0)) }

func negative(g *Graph, x ID) ID { return g.Apply(Min, x, g.Integer(0)) }

func isru(g *Graph, x, a ID) ID {
	return g.Apply(Div, x, g.Apply(Sqrt, g.Apply(Add, g.Integer(1), g.Apply(Mul, a, g.Apply(Mul, x, x)))))
}
