package formula

import (
	"fmt"
	"slices"
	"strings"
)

// This file holds what other languages write, where it has one meaning. None of it adds an operation.

// synonyms gives the language's own name for a function.
var synonyms = map[string]string{
	"arcsin": "asin", "arccos": "acos", "arctan2": "atan2", "arcsinh": "asinh", "arccosh": "acosh", "arctanh": "atanh",
	"fabs": "abs", "absolute": "abs", "power": "pow", "maximum": "max", "minimum": "min", "fmax": "max", "fmin": "min",
	"silu": "swish", "expit": "sigmoid", "leakyrelu": "leaky_relu", "clamp": "clip", "deg2rad": "radians", "rad2deg": "degrees",
	"sgn": "sign",
}

// definition is a function that is written in the language itself. Its body is defined just where the function is.
type definition struct{ parameters, body string }

var definitions = map[string]definition{
	"exp2": {"x", "2^x"}, "exp10": {"x", "10^x"}, "rsqrt": {"x", "1/sqrt(x)"}, "square": {"x", "x^2"}, "erfc": {"x", "1-erf(x)"},
	"sec": {"x", "1/cos(x)"}, "csc": {"x", "1/sin(x)"}, "cot": {"x", "cos(x)/sin(x)"},
	"sech": {"x", "1/cosh(x)"}, "csch": {"x", "1/sinh(x)"}, "coth": {"x", "1/tanh(x)"},
	"asinh": {"x", "log(x+sqrt(x^2+1))"}, "acosh": {"x", "log(x+sqrt(x^2-1))"}, "atanh": {"x", "(log1p(x)-log1p(-x))/2"},
	"radians": {"x", "x*pi/180"}, "degrees": {"x", "x*180/pi"},
	"clip": {"x, lo, hi", "min(max(x, lo), hi)"},
}

// function returns the function that a name calls, in any of its spellings.
func (p *parser) function(name token) (function, bool) {
	key := strings.ToLower(name.text)
	if own, ok := synonyms[key]; ok {
		key = own
	}
	d, ok := definitions[key]
	if !ok {
		return functionNamed(key)
	}
	parameters := strings.Split(d.parameters, ", ")
	return function{len(parameters), len(parameters), d.parameters, func(g *Graph, args []ID) ID {
		body, _ := newParser(source{"definition", d.body}, g) // a test reads every body
		for i, parameter := range parameters {
			body.names[parameter] = args[i]
		}
		id := body.expression()
		if body.err != nil { // the graph has passed a limit
			return p.fail(name, body.err.Cause, body.err.Mend)
		}
		return id
	}}, true
}

// libraries are the prefixes that a function or a constant may have, as in np.sin.
var libraries = []string{"np", "numpy", "math", "Math", "torch"}

// ambiguity says why a call means something else in another language, and what to write instead. Otherwise it returns "".
func (p *parser) ambiguity(name token, args []ID) (cause, mend string) {
	called := strings.ToLower(name.text)
	onArrays := slices.Contains([]string{"np", "numpy", "torch"}, name.library)
	withBase := called == "log" && len(args) == 2
	switch {
	case onArrays && (called == "max" || called == "min"):
		return fmt.Sprintf("the second argument of %s.%s can be an axis", name.library, called),
			fmt.Sprintf("to compare two terms, write %s(a, b)", called)
	case onArrays && len(args) > 2 && called != "clip" && called != "clamp":
		return fmt.Sprintf("%s.%s computes with two arguments at most", name.library, called), "nest the calls"
	case withBase && name.library != "" && name.library != "math":
		return fmt.Sprintf("%s.log does not always take its second argument for a base", name.library), "for a base b, write log(x, b)"
	case withBase && p.graph.Nodes[args[0]].Constant && !p.graph.Nodes[args[1]].Constant:
		return "languages differ on which argument of log is the base", "write log(x)/log(b) for the logarithm of x to the base b"
	}
	return "", ""
}
