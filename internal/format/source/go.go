package source

import (
	"fmt"
	"go/build"
	"go/format"
	"go/token"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
)

// Go returns a Go file for a named model, whose claim has been rechecked. The functions are named for the file's
// stem. So is the package, unless the folder already holds one.
func Go(m *model.Model, folder, stem string) (data []byte, warnings []string, err error) {
	if warnings, err = claim.WhenRun(m); err != nil {
		return nil, nil, err
	}
	name := ""
	for _, part := range words(stem) {
		name += capital(part)
	}
	p, err := newProgram(m, goLanguage{}, name, maxStraight)
	if err != nil {
		return nil, nil, err
	}
	if data, err = render(goTemplate, goFile{p, packageName(folder, name)}); err != nil {
		return nil, nil, err
	}
	if data, err = format.Source(data); err != nil {
		return nil, nil, err
	}
	// The tables are written as gofmt would leave them, since it takes ten seconds for a million weights.
	for _, t := range p.Tables {
		data = fmt.Appendf(data, "\n// %s\nvar %s = [...]%s{%s\n}\n", t.Comment, t.Name, t.Element, t.List("\t"))
	}
	return data, append(warnings, nameWarnings(stem)...), nil
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// goFile is what goTemplate reads.
type goFile struct {
	*program
	Package string
}

// NeedsMath reports whether the code calls package math.
func (f goFile) NeedsMath() bool {
	for _, a := range f.Activations {
		if strings.Contains(strings.Join(a.Body, ""), "math.") {
			return true
		}
	}
	return f.Half() || f.Integer()
}

// Together is how many points of a batch go through the tables at once. Go has no vectors, but their sums overlap in time.
func (goFile) Together() int { return 4 }

// goTile is a function that takes so many points through the tables.
type goTile struct {
	*program
	Points int
}

// Tiles returns the functions for one point and for a batch.
func (f goFile) Tiles() []goTile { return []goTile{{f.program, 1}, {f.program, f.Together()}} }

type goLanguage struct{}

func (goLanguage) private(name, part string) string {
	return strings.ToLower(name[:1]) + name[1:] + "Eval" + capital(part)
}

func (goLanguage) public(name, part string) string { return name + capital(part) }

func (goLanguage) typeName(t numberType) string { return string(t) }

func (goLanguage) literal(x float64, a arith.Arithmetic) string { return a.Text(x) }

func (goLanguage) convert(t numberType, operand string) string {
	return string(t) + "(" + operand + ")"
}

func (goLanguage) least(a, b string) string { return "min(" + a + ", " + b + ")" }

func (goLanguage) declare(_, name, value string) string { return name + " := " + value }

func (goLanguage) hasStages() bool { return false }

func (goLanguage) statement(text string) string { return text }

func (goLanguage) element(array string, i int) string { return array + "[" + strconv.Itoa(i) + "]" }

// rounded uses a conversion, which Go's specification lets no fused operation cross.
func (g goLanguage) rounded(t numberType, value string) string { return g.convert(t, value) }

func (goLanguage) zero() string { return "" }

func (g goLanguage) dialect(t numberType, a arith.Arithmetic) dialect {
	// Constants are typed, or Go would work out a step on two of them from their decimals.
	constant := func(x float64) string { return g.convert(t, a.Text(x)) }
	return dialect{operators: goOperators(a), constant: constant, bound: constant}
}

func goOperators(a arith.Arithmetic) map[string]string {
	operators := map[string]string{
		"Add": "$0 + $1", "Sub": "$0 - $1", "Mul": "$0 * $1", "Div": "$0 / $1", "Neg": "-$0", "Abs": "max($0, -$0)",
		"Min": "min($0, $1)", "Max": "max($0, $1)",
		"Relu": "max($0, 0)", "LeakyRelu": "max($0, $a*$0)", "Softsign": "$0 / (1 + max($0, -$0))",
	}
	// These call package math, which has only float64.
	library := map[string]string{
		"Exp": "math.Exp($0)", "Log": "math.Log($0)", "Sqrt": "math.Sqrt($0)", "Tanh": "math.Tanh($0)",
		"Atan": "math.Atan($0)", "Erf": "math.Erf($0)", "Sigmoid": "1 / (1 + math.Exp(-$0))",
		"Sin": "math.Sin($0)", "Cos": "math.Cos($0)",
		"Elu":      "max($0, 0) + float64($a)*math.Expm1(min($0, 0))",
		"Softplus": "max($0, 0) + math.Log1p(math.Exp(-math.Abs($0)))",
	}
	if a.Narrow() {
		for op, pattern := range library {
			library[op] = "float32(" + strings.ReplaceAll(pattern, "$0", "float64($0)") + ")"
		}
	}
	maps.Copy(operators, library)
	return operators
}

// nameWarnings says when go build would leave a file out of its package because of its name.
func nameWarnings(stem string) []string {
	// No system or processor has this name, so a file that matches is built for all of them.
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	everywhere, _ := nowhere.MatchFile("", stem+".go") // reading the text above cannot fail
	switch {
	case stem == "" || stem[0] == '_' || stem[0] == '.':
		return []string{"go build ignores a file whose name starts with _ or a dot; rename it"}
	case strings.HasSuffix(stem, "_test"):
		return []string{"go build ignores a file whose name ends in _test.go, which is for tests; rename it"}
	case !everywhere:
		return []string{"go build ignores this file except on the system or processor that ends its name; rename it to use it on all"}
	}
	return nil
}

func packageName(folder, function string) string {
	// A folder with no Go files, or with broken ones, gives an error and still any name that was found.
	if existing, _ := build.ImportDir(folder, 0); existing.Name != "" {
		return existing.Name
	}
	if name := strings.ToLower(function); !token.IsKeyword(name) && name != "main" && name != "init" && name != "documentation" {
		return name
	}
	return "network"
}
