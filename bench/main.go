// Command bench prints the tables of docs/performance.md and the other pages: go run ./bench NAME.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
)

type benchmark struct {
	summary string
	run     func() error
}

var benchmarks = map[string]benchmark{}

func register(name, summary string, run func() error) { benchmarks[name] = benchmark{summary, run} }

func main() {
	if len(os.Args) < 2 || benchmarks[os.Args[1]].run == nil {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench NAME")
		for _, name := range slices.Sorted(maps.Keys(benchmarks)) {
			fmt.Fprintf(os.Stderr, "  %-12s %s\n", name, benchmarks[name].summary)
		}
		os.Exit(2)
	}
	if err := run(benchmarks[os.Args[1]]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(b benchmark) (err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case fatal:
			err = failure
		default:
			panic(failure)
		}
	}()
	scratch = must(os.MkdirTemp("", "epsnet-bench"))
	defer os.RemoveAll(scratch)
	return b.run()
}
