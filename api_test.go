package epsnet

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/spec"
)

// What a public package exports is kept for good. A line may be added to the listing, and never changed or removed.
func TestPublicAPIMatchesItsListing(t *testing.T) {
	const file = "testdata/api.txt"
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n")
	var exported []string
	for _, pkg := range publicPackages(t) {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				exported = append(exported, describe(object)...)
			}
		}
	}
	for _, line := range listed {
		if !slices.Contains(exported, line) {
			t.Errorf("removed or changed: %s", line)
		}
	}
	for _, line := range exported {
		if strings.Contains(line, "/internal/") {
			t.Errorf("exposes an internal type: %s", line)
		} else if !slices.Contains(listed, line) {
			t.Errorf("not in %s: %s", file, line)
		}
	}
}

func publicPackages(t *testing.T) (packages []*types.Package) {
	list := func(arguments ...string) []string {
		out, err := exec.Command("go", append([]string{"list"}, arguments...)...).Output()
		if err != nil {
			t.Fatalf("go list %v: %v", arguments, err)
		}
		return strings.Split(strings.TrimSpace(string(out)), "\n")
	}
	paths := slices.DeleteFunc(list("-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./..."), func(path string) bool {
		return path == "" || strings.Contains(path, "/internal/")
	})
	compiled := map[string]string{}
	for i, file := range list(append([]string{"-export", "-f", "{{.Export}}"}, paths...)...) {
		compiled[paths[i]] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, path := range slices.Sorted(maps.Keys(compiled)) {
		pkg, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, pkg)
	}
	return packages
}

// describe gives a line for the object, and one for each exported field and method.
func describe(object types.Object) []string {
	name := object.Pkg().Name() + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %v", name, spell(object.Type()), object.Val())}
	case *types.Var:
		return []string{"var " + name + " " + spell(object.Type())}
	case *types.Func:
		return []string{"func " + name + strings.TrimPrefix(spell(object.Type()), "func")}
	}
	named, ok := object.Type().(*types.Named)
	if !ok {
		return []string{"type " + name + " = " + spell(types.Unalias(object.Type()))}
	}
	lines := []string{"type " + name + " " + spell(named.Underlying())}
	if fields, ok := named.Underlying().(*types.Struct); ok {
		lines[0] = "type " + name + " struct"
		for field := range fields.Fields() {
			if field.Exported() || field.Embedded() {
				lines = append(lines, "field "+name+"."+field.Name()+" "+spell(field.Type()))
			}
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			lines = append(lines, "method ("+spell(method.Signature().Recv().Type())+")."+method.Name()+strings.TrimPrefix(spell(method.Type()), "func"))
		}
	}
	return lines
}

// spell leaves out the names of a function's parameters, which may change, and keeps the whole path of an internal package.
func spell(t types.Type) string {
	if s, ok := t.(*types.Signature); ok {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var list []*types.Var
			for v := range tuple.Variables() {
				list = append(list, types.NewParam(token.NoPos, nil, "", v.Type()))
			}
			return types.NewTuple(list...)
		}
		t = types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())
	}
	return types.TypeString(t, func(pkg *types.Package) string {
		if strings.Contains(pkg.Path(), "/internal/") {
			return pkg.Path()
		}
		return pkg.Name()
	})
}

// The public constants are converted to and from the checker's by value.
func TestConstantsMatchTheCheckers(t *testing.T) {
	if Either != Side(spec.Either) || Over != Side(spec.Over) || Under != Side(spec.Under) {
		t.Error("the sides differ")
	}
	if Undecided != Verdict(check.Undecided) || Proved != Verdict(check.Proved) || Refuted != Verdict(check.Refuted) {
		t.Error("the verdicts differ")
	}
}
