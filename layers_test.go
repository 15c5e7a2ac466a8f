package epsnet

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// rows is the layering of docs/code.md. A name covers the packages below it too.
var rows = [][]string{
	{"internal/num"},
	{"internal/sigma", "internal/quant", "activation", "network"},
	{"internal/formula", "internal/spec", "internal/witness", "internal/mip", "internal/model"},
	{"internal/check"},
	{"internal/build", "construct", "theory"},
	{"internal/learn", "estimate"},
	{"internal/format"},
	{"internal/export", "internal/show"},
	{"."},
	{"cmd/epsnet", "bench"},
	{"internal/num/oracle"}, // last, so that only tests can import it
}

// provers are the packages that decide a claim.
var provers = []string{"internal/check", "internal/check/verify", "internal/check/replay", "internal/check/neurons", "internal/check/direct"}

// banned lists, for the packages below each folder, the imports that its row would otherwise allow.
var banned = map[string][]string{
	"internal/build/structural": provers,
	"internal/build/fit":        provers,
	"internal/build/formulate":  provers,
	"internal/build/holder":     provers,
	"internal/format":           {"internal/check", "internal/check/replay", "internal/check/neurons", "internal/check/domain"},
	"internal/check":            {"internal/num/optimize"},
}

// rowOf returns the last row that covers a package, or −1.
func rowOf(pkg string) int {
	for row, names := range slices.Backward(rows) {
		if slices.ContainsFunc(names, func(name string) bool { return isBelow(pkg, name) }) {
			return row
		}
	}
	return -1
}

func isBelow(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

func mayImport(pkg, other string) bool {
	for folder, others := range banned {
		if isBelow(pkg, folder) && slices.Contains(others, other) {
			return false
		}
	}
	return rowOf(other) <= rowOf(pkg)
}

// The checker can never import a builder, since builders stand in later rows.
func TestPackagesImportOnlyEarlierRows(t *testing.T) {
	const module = "github.com/epsnet/epsnet"
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || len(file) > 1 && strings.ContainsAny(file[:1], "._")) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		pkg := path.Dir(filepath.ToSlash(file))
		if rowOf(pkg) < 0 {
			t.Errorf("%s is in no row", file)
		}
		for _, spec := range parsed.Imports {
			name, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if other := path.Clean("./" + name); ours && !mayImport(pkg, other) {
				t.Errorf("%s imports %s", file, other)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
