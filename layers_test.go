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
	{"internal/interval", "internal/kernel"},
	{"internal/taylor", "internal/num/arith"},
	{"internal/sigma"},
	{"activation"},
	{"network", "internal/formula", "internal/witness"},
	{"internal/decimal"},
	{"internal/spec"},
	{"internal/model"},
	{"internal/proof", "internal/oracle"},
	{"internal/jet", "internal/sample"},
	{"internal/optimize", "internal/table", "internal/plot", "theory"},
	{"internal/verify", "internal/audit", "internal/fit", "internal/dataset", "internal/train", "construct"},
	{"internal/structural", "internal/format", "internal/report", "estimate"},
	{"internal/holder"},
	{"internal/compile"},
	{"."},
	{"internal/study"},
	{"cmd/epsnet", "bench"},
}

func place(pkg string) (row int, family string) {
	for ; ; pkg = path.Dir(pkg) {
		if row := slices.IndexFunc(rows, func(names []string) bool { return slices.Contains(names, pkg) }); row >= 0 {
			return row, pkg
		}
		if path.Dir(pkg) == "." {
			return -1, pkg
		}
	}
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
		row, family := place(path.Dir(filepath.ToSlash(file)))
		if row < 0 {
			t.Errorf("%s is in no row", file)
		}
		for _, spec := range parsed.Imports {
			if name, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
				if otherRow, other := place(path.Clean("./" + name)); other != family && (otherRow >= row || other == "internal/oracle") {
					t.Errorf("%s imports %s", file, other)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
