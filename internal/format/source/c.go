package source

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
)

// C returns a C99 file for a named model, whose claim has been rechecked. The functions are named for the file's stem.
// The file needs no header of ours.
func C(m *model.Model, stem string) (data []byte, warnings []string, err error) {
	if warnings, err = claim.WhenRun(m); err != nil {
		return nil, nil, err
	}
	data, err = renderC("source", m, stem)
	return data, warnings, err
}

// Header returns the header that declares the functions of C. It starts with HeaderMark.
func Header(m *model.Model, stem string) ([]byte, error) { return renderC("header", m, stem) }

// HeaderMark starts every header, so that ours can be told from a user's.
const HeaderMark = "// Written by epsnet, which replaces this header whenever it writes the C file."

// standardHeaders are those of C itself, and those that they include from the top folder in glibc.
var standardHeaders = strings.Fields(`alloca assert complex ctype endian errno features fenv float inttypes iso646 limits locale math
	setjmp signal stdalign stdarg stdatomic stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string strings tgmath
	threads time uchar wchar wctype`)

// HidesStandardHeader reports whether a header of this stem would take the place of one of C's, for a compiler that searches its folder.
func HidesStandardHeader(stem string) bool {
	return slices.Contains(standardHeaders, strings.ToLower(stem))
}

func renderC(part string, m *model.Model, stem string) ([]byte, error) {
	name := strings.Join(words(stem), "_") + "_eval"
	p, err := newProgram(m, cLanguage{}, name, maxStraight)
	if err != nil {
		return nil, err
	}
	f := cFile{program: p}
	if p.Stages != nil && p.operations() > maxCompact {
		f.Compact = new(cFile)
		if f.Compact.program, err = newProgram(m, cLanguage{}, name, maxCompact); err != nil {
			return nil, err
		}
	}
	return render(cTemplate.Lookup(part), f)
}

// cFile is what cTemplate reads.
type cFile struct {
	*program
	// Compact, if set, is the same network as loops, which a compiler takes when it optimises for size.
	Compact *cFile
}

const (
	// mostLanes is how many points of a batch go together: two of the widest vectors of float32.
	mostLanes = 32
	// mostStacked is how many numbers a batch may keep on the stack, unless one point needs more.
	mostStacked = 4096
)

// Lanes returns how many points of a batch go together. It is a constant power of two, since gcc -O2 vectorises no other loop.
func (f cFile) Lanes() int {
	lanes := mostLanes
	for lanes > 1 && lanes*f.stackedByPoint() > mostStacked {
		lanes /= 2
	}
	return lanes
}

// Stacked returns how many numbers a batch keeps on the stack.
func (f cFile) Stacked() int { return f.Lanes() * f.stackedByPoint() }

func (f cFile) stackedByPoint() int {
	if f.Stages != nil {
		return f.Inputs + f.Outputs + 2*f.Kept
	}
	return 2*f.Width + 1
}

// stageCall names a stage's function, and the arrays that it reads and writes.
type stageCall struct{ Name, From, To string }

// Stage names the function of a stage.
func (f cFile) Stage(k int) string { return f.Private(fmt.Sprint("stage", k+1)) }

// Calls returns those that take a point from one array to another. The stages between take turns at two arrays.
func (f cFile) Calls(from, to string) (calls []stageCall) {
	for k := range f.Stages {
		call := stageCall{f.Stage(k), from, fmt.Sprintf("kept[%d]", k%2)}
		if k == len(f.Stages)-1 {
			call.To = to
		}
		calls, from = append(calls, call), call.To
	}
	return calls
}

var libraryCall = regexp.MustCompile(`\w\(`)

// NeedsMath reports whether the code calls the mathematical library.
func (f cFile) NeedsMath() bool {
	calls := func(a *activation) bool { return slices.ContainsFunc(a.Body, libraryCall.MatchString) }
	return !f.Integer() && slices.ContainsFunc(f.Activations, calls) || f.Compact != nil && f.Compact.NeedsMath()
}

type cLanguage struct{}

func (cLanguage) private(name, part string) string { return name + "_" + part }

func (cLanguage) public(name, part string) string { return strings.TrimSuffix(name, "eval") + part }

func (cLanguage) typeName(t numberType) string {
	switch t {
	case float32Type:
		return "float"
	case float64Type:
		return "double"
	}
	return string(t) + "_t"
}

// literal is in hexadecimal unless a short decimal is exact. C may read any other decimal as a neighbour of the nearest
// number, or keep more of its digits than the type has.
func (cLanguage) literal(x float64, a arith.Arithmetic) string {
	const sixteenths, short = 16, 1e4
	text := strconv.FormatFloat(x, 'x', -1, 64)
	if math.Abs(x) < short && x*sixteenths == math.Trunc(x*sixteenths) {
		text = strconv.FormatFloat(x, 'f', -1, 64)
		if x == math.Trunc(x) {
			text += ".0"
		}
	}
	return text + cSuffix(a)
}

// cSuffix ends a literal, and the name of a function of the library.
func cSuffix(a arith.Arithmetic) string {
	if a.Narrow() {
		return "f"
	}
	return ""
}

var simpleOperand = regexp.MustCompile(`^\w+(\[[^\]]*\])?$`)

func (c cLanguage) convert(t numberType, operand string) string {
	if !simpleOperand.MatchString(operand) {
		operand = "(" + operand + ")"
	}
	return "(" + c.typeName(t) + ")" + operand
}

func (cLanguage) least(a, b string) string { return fmt.Sprintf("%s < %s ? %[1]s : %[2]s", a, b) }

func (cLanguage) declare(typeName, name, value string) string {
	return fmt.Sprintf("const %s %s = %s;", typeName, name, value)
}

func (cLanguage) hasStages() bool { return true }

func (cLanguage) statement(text string) string { return text + ";" }

func (cLanguage) element(array string, i int) string {
	if i == 0 {
		return array + "[0]"
	}
	return fmt.Sprintf("%s[%d * stride]", array, i)
}

// rounded adds 0. A compiler must keep that sum, which turns −0 into 0.
// A product that is fused with it is rounded as it would be alone.
func (cLanguage) rounded(_ numberType, value string) string { return value + " + 0" }

// zero is a 0 that the compiler cannot see. Given a comparison with a constant, gcc branches to skip the products
// that follow, and then cannot vectorise.
func (cLanguage) zero() string { return "zero" }

// cOperators marks with @ the place of a float32 function's suffix. Each comparison lets NaN through.
var cOperators = map[string]string{
	"Add": "$0 + $1", "Sub": "$0 - $1", "Mul": "$0 * $1", "Div": "$0 / $1", "Neg": "-$0", "Abs": "$0 < -$0 ? -$0 : $0",
	"Min": "$1 < $0 ? $1 : $0", "Max": "$0 < $1 ? $1 : $0",
	"Relu": "$0 < zero ? zero : $0", "LeakyRelu": "$0 < $a * $0 ? $a * $0 : $0", "Elu": "$0 < 0 ? $a * expm1@($0) : $0",
	"Exp": "exp@($0)", "Log": "log@($0)", "Sqrt": "sqrt@($0)", "Tanh": "tanh@($0)", "Atan": "atan@($0)", "Erf": "erf@($0)",
	"Sin": "sin@($0)", "Cos": "cos@($0)", "Sigmoid": "1 / (1 + exp@(-$0))", "Softsign": "$0 / (1 + fabs@($0))",
	"Softplus": "($0 < 0 ? 0 : $0) + log1p@(exp@(-fabs@($0)))",
}

func (c cLanguage) dialect(_ numberType, a arith.Arithmetic) dialect {
	d := dialect{operators: map[string]string{}}
	for op, pattern := range cOperators {
		d.operators[op] = strings.ReplaceAll(pattern, "@", cSuffix(a))
	}
	d.constant = func(x float64) string { return c.literal(x, a) }
	d.bound = func(x float64) string { return "(" + c.literal(x, a) + " + zero)" }
	return d
}
