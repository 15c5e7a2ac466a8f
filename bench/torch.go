package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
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

func trainInTorch(t target, activation string) (trained training, err error) {
	command := exec.Command(python(), sharedPath("peers", "torch_baseline.py"), "("+t.formula+")", t.box, activation, "32,32", "10")
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return trained, fmt.Errorf("training %s in PyTorch: %w; set EPSNET_PYTHON to a Python that has torch and scipy", t.name, err)
	}
	return trained, json.Unmarshal(output, &trained)
}

func benchTorch() error {
	targets, err := readTargets()
	if err != nil {
		return err
	}
	targets = slices.DeleteFunc(targets, func(t target) bool {
		return !slices.Contains([]string{"sin", "gelu", "runge", "xy", "peaks", "mix3"}, t.name)
	})
	fmt.Println("| formula | activation | eps | method | neurons | times fewer | CPU-s | times less |\n|---|---|--:|---|--:|--:|--:|--:|")
	var fewerNeurons, lessCPU groupMeans
	for _, name := range []string{"relu", "tanh"} {
		activation, err := sigma.Parse(name)
		if err != nil {
			return err
		}
		for _, t := range targets {
			peer, err := trainInTorch(t, name)
			if err != nil {
				return err
			}
			result, seconds, err := timedCompile(t.formula, t.box,
				build.Options{Demand: spec.Within(peer.SampledError), Activation: activation})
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
				t.name, name, peer.SampledError, result.Model().Method, neurons, fewer, seconds, less)
		}
	}
	fewerNeurons.print("activation", "times fewer neurons", func(string) float64 { return 4 })
	lessCPU.print("activation", "times less CPU", func(string) float64 { return 50 })
	return nil
}
