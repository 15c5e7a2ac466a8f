package main

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet"
)

func init() {
	register("torch", "compile six formulas to the sampled error that PyTorch reaches in 10 CPU-s", benchTorch)
}

// training is what the PyTorch script reports. Its time leaves out starting Python.
type training struct {
	Neurons      int     `json:"neurons"`
	SampledError float64 `json:"max_err"`
	Seconds      float64 `json:"cpu_s"`
}

func benchTorch() error {
	targets := slices.DeleteFunc(readTargets(), func(t target) bool {
		return !slices.Contains([]string{"sin", "gelu", "runge", "xy", "peaks", "mix3"}, t.name)
	})
	fmt.Println("| formula | activation | eps | method | neurons | times fewer | CPU-s | times less |\n|---|---|--:|---|--:|--:|--:|--:|")
	var fewerNeurons, lessCPU groupMeans
	for _, name := range []string{"relu", "tanh"} {
		for _, t := range targets {
			var peer training
			ensure(json.Unmarshal(runPython(sharedPath("peers", "torch_baseline.py"), "("+t.formula+")", t.box, name, "32,32", "10"),
				&peer))
			result, seconds, err := timedCompile(t.formula, t.box, epsnet.Options{Eps: peer.SampledError, Activation: named(name)})
			if err != nil {
				return fmt.Errorf("%s with %s within %g: %w", t.name, name, peer.SampledError, err)
			}
			neurons := result.Network.Size().Neurons
			fewer, less := float64(peer.Neurons)/float64(neurons), peer.Seconds/seconds
			for _, group := range []string{"both", name} {
				fewerNeurons.add(group, fewer)
				lessCPU.add(group, less)
			}
			fmt.Printf("| %s | %s | %.2e | %s | %d | %.1f | %.3f | %.0f |\n",
				t.name, name, peer.SampledError, result.Method, neurons, fewer, seconds, less)
		}
	}
	fewerNeurons.print("activation", "times fewer neurons")
	lessCPU.print("activation", "times less CPU")
	return nil
}
