// Command bench prints the tables of docs/performance.md and the other pages: go run ./bench NAME.
package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

type benchmark struct {
	summary string
	run     func() error
}

var benchmarks = map[string]benchmark{}

func register(name, summary string, run func() error) { benchmarks[name] = benchmark{summary, run} }

// sharedPath locates a file of the benchmark data, which is kept beside the project.
func sharedPath(parts ...string) string {
	return filepath.Join(cmp.Or(os.Getenv("EPSNET_SHARED"), "../shared"), filepath.Join(parts...))
}

// python returns the interpreter that has the peers installed.
func python() string { return cmp.Or(os.Getenv("EPSNET_PYTHON"), "python3") }

func main() {
	if len(os.Args) < 2 || benchmarks[os.Args[1]].run == nil {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench NAME")
		for _, name := range slices.Sorted(maps.Keys(benchmarks)) {
			fmt.Fprintf(os.Stderr, "  %-12s %s\n", name, benchmarks[name].summary)
		}
		os.Exit(2)
	}
	if err := benchmarks[os.Args[1]].run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
