package main

import "fmt"

func init() { register("peers", "torch, sollya, eval, cores and inputs, in one run", benchPeers) }

func benchPeers() error {
	for _, name := range []string{"torch", "sollya", "eval", "cores", "inputs"} {
		fmt.Printf("\n## %s: %s\n\n", name, benchmarks[name].summary)
		if err := benchmarks[name].run(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
