package statement

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/sigma"
)

// Function is an operation or an activation that the statement defines by simpler ones.
type Function struct {
	Name string
	// Of is a node with the operation that the function stands for, whose enclosures may be tighter than those of its body.
	Of   formula.Node
	body *formula.Problem
}

// parameters name a function's arguments in its body.
var parameters = []string{"u", "v"}

// operations define those of the formula language that the statement's own language lacks. Each is defined just where its body is.
var operations = map[formula.Op]string{
	formula.E:     "exp(1)",
	formula.Min:   "-max(-u, -v)",
	formula.Sqrt:  "u^0.5",
	formula.Tan:   "sin(u)/cos(u)",
	formula.Asin:  "2*atan(u/(1 + sqrt(1 - u^2)))",
	formula.Acos:  "pi/2 - asin(u)",
	formula.Atan2: "below = 2*atan(u/(sqrt(v^2 + u^2) + v)); above = pi/2 - 2*atan(v/(sqrt(v^2 + u^2) + u)); if(v > 0, below, if(u < 0, below, above))",
	formula.Sinh:  "(exp(u) - exp(-u))/2",
	formula.Cosh:  "(exp(u) + exp(-u))/2",
	formula.Tanh:  "1 - 2/(exp(2*u) + 1)",
	formula.Expm1: "exp(u) - 1",
	formula.Log1p: "log(1 + u)",
}

// activations define those that are not piecewise linear. A is the parameter.
var activations = map[string]string{
	"sigmoid":       "1/(1 + exp(-u))",
	"tanh":          "tanh(u)",
	"isru":          "u/sqrt(1 + A*u^2)",
	"soft-clipping": "(softplus(A*u) - softplus(A*u - A))/A",
	"softplus":      "log(1 + exp(u))",
	"swish":         "u*sigmoid(u)",
	"repu":          "max(u, 0)^A",
	"elu":           "max(u, 0) + A*(exp(min(u, 0)) - 1)",
	"isrlu":         "u/sqrt(1 + A*min(u, 0)^2)",
	"softsign":      "u/(1 + abs(u))",
	"sqnl":          "c = min(max(u, -2), 2); c - c*abs(c)/4",
	"arctan":        "atan(u)",
	"gelu":          "u*(1 + erf(u/sqrt(2)))/2",
	"sin":           "sin(u)",
	"cos":           "cos(u)",
	"exp":           "exp(u)",
}

var primitives = map[formula.Op]Kind{
	formula.Pi: Pi, formula.Neg: Neg, formula.Add: Add, formula.Sub: Sub, formula.Mul: Mul, formula.Div: Div, formula.Pow: Pow,
	formula.Cbrt: Cbrt, formula.Abs: Abs, formula.Max: Max, formula.Select: IfPositive,
	formula.Exp: Exp, formula.Log: Ln, formula.Sin: Sin, formula.Cos: Cos, formula.Atan: Atan, formula.Erf: Erf,
}

// Language makes terms, and remembers the functions that they call.
type Language struct{ functions map[string]*Function }

// Apply returns the term for a node's operation on some arguments. The node must not be an input.
func (l *Language) Apply(n formula.Node, args ...*Term) (*Term, error) {
	switch kind, primitive := primitives[n.Op]; {
	case primitive:
		return New(kind, args...), nil
	case n.Op == formula.Limit:
		return &Term{Kind: Limit, Args: args, Removable: n.Removable}, nil
	case n.Op == formula.Number:
		return NewNumber(n.Value), nil
	case n.Op == formula.Power && n.Value.IsInt():
		return &Term{Kind: WholePower, Args: args, Value: n.Value}, nil
	case n.Op == formula.Power:
		return New(Pow, args[0], NewNumber(n.Value)), nil
	case n.Op == formula.Activation && n.Activation.IsIdentity():
		return args[0], nil
	}
	f, err := l.function(n)
	if err != nil {
		return nil, err
	}
	expansion, err := l.Terms(f.body.Graph, f.body.Outputs, args)
	if err != nil {
		return nil, err
	}
	return &Term{Kind: Call, Args: args, Function: f, Expansion: expansion[0]}, nil
}

// Terms returns some nodes of a graph as terms, with the given ones for its inputs.
func (l *Language) Terms(g *formula.Graph, roots []formula.ID, inputs []*Term) (terms []*Term, err error) {
	made := map[formula.ID]*Term{}
	for _, id := range g.Cone(roots, nil) {
		node := g.Nodes[id]
		if node.Op == formula.Input {
			made[id] = inputs[node.Input]
			continue
		}
		var args []*Term
		for _, arg := range node.Args {
			args = append(args, made[arg])
		}
		if made[id], err = l.Apply(node, args...); err != nil {
			return nil, err
		}
	}
	for _, id := range roots {
		terms = append(terms, made[id])
	}
	return terms, nil
}

func (l *Language) function(n formula.Node) (*Function, error) {
	key, text := n.Op.String(), operations[n.Op]
	name := key
	if n.Op == formula.Activation {
		key, text = "activation "+n.Activation.String(), activationText(n.Activation)
		name, _, _ = strings.Cut(n.Activation.String(), ":")
	}
	if f := l.functions[key]; f != nil {
		return f, nil
	}
	if text == "" {
		return nil, fmt.Errorf("the Coq statement has no definition of %s", name)
	}
	body, err := formula.Parse(text, strings.Join(parameters, "=0:1,")+"=0:1")
	if err != nil {
		return nil, err
	}
	if l.functions == nil {
		l.functions = map[string]*Function{}
	}
	l.functions[key] = &Function{Name: l.unusedName(name, n.Op == formula.Activation), Of: n, body: body}
	return l.functions[key], nil
}

// unusedName returns a name such as Sqrt or Leaky_relu, which is no constructor's and no other function's.
func (l *Language) unusedName(name string, isActivation bool) string {
	name = strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "-", "_")
	op, isOperation := formula.OpNamed(strings.ToLower(name))
	if isActivation && isOperation && op.Arity() == 1 {
		name += "_activation"
	}
	unused := name
	for count := 2; l.isNamed(unused); count++ {
		unused = fmt.Sprint(name, "_", count)
	}
	return unused
}

func (l *Language) isNamed(name string) bool {
	for _, f := range l.functions {
		if f.Name == name {
			return true
		}
	}
	return false
}

func activationText(f sigma.Func) string {
	if corners := f.Corners(); corners != nil {
		return hingesText(corners)
	}
	name, parameter, _ := strings.Cut(f.String(), ":")
	a, _ := strconv.ParseFloat(parameter, 32) // 0 if there is none
	return strings.ReplaceAll(activations[name], "A", "("+new(big.Rat).SetFloat64(a).RatString()+")")
}

// hingesText writes the polyline through some points as a line plus multiples of max(u − x, 0).
func hingesText(corners [][2]float64) string {
	exact := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	slope := func(k int) *big.Rat {
		rise := new(big.Rat).Sub(exact(corners[k+1][1]), exact(corners[k][1]))
		return rise.Quo(rise, new(big.Rat).Sub(exact(corners[k+1][0]), exact(corners[k][0])))
	}
	var parts []string
	add := func(weight *big.Rat, term string) {
		switch {
		case weight.Sign() == 0:
		case weight.Cmp(big.NewRat(1, 1)) == 0:
			parts = append(parts, term)
		default:
			parts = append(parts, "("+weight.RatString()+")*"+term)
		}
	}
	offset := new(big.Rat).Mul(slope(0), exact(corners[0][0]))
	add(offset.Sub(exact(corners[0][1]), offset), "1")
	add(slope(0), "u")
	for k := 1; k < len(corners)-1; k++ {
		hinge := "max(u, 0)"
		if x := corners[k][0]; x != 0 {
			hinge = "max(u - (" + exact(x).RatString() + "), 0)"
		}
		add(new(big.Rat).Sub(slope(k), slope(k-1)), hinge)
	}
	return strings.Join(parts, " + ")
}
