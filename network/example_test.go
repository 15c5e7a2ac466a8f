package network_test

import (
	"fmt"
	"log"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/network"
)

// The hat is 2·relu(x) − 4·relu(x − ½). After itself, it has two teeth.
func Example() {
	x := []network.Weight{{From: 0, Value: 1}}
	hat, err := network.New(1, network.Float64, []network.Layer{
		{Neurons: []network.Neuron{{Weights: x}, {Weights: x, Bias: -0.5}}, Activation: activation.ReLU()},
		{Neurons: []network.Neuron{{Weights: []network.Weight{{From: 0, Value: 2}, {From: 1, Value: -4}}}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	teeth, err := network.Concatenate(hat, hat)
	if err != nil {
		log.Fatal(err)
	}
	points, values := []float64{0, 0.25, 0.5, 0.75, 1}, make([]float64, 5)
	if err := teeth.Eval(values, points); err != nil {
		log.Fatal(err)
	}
	fmt.Println(teeth.Widths(), values)
	// Output: [1 2 2 1] [0 1 0 1 0]
}
