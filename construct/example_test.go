package construct_test

import (
	"context"
	"fmt"
	"log"
	"math/big"

	"github.com/epsnet/epsnet/construct"
)

func ExampleSawtooth() {
	saw, err := construct.Sawtooth(5, construct.Options{})
	if err != nil {
		log.Fatal(err)
	}
	size := saw.Network.Size()
	fmt.Printf("depth %d, width %d and %d non-zeros on %s\n", size.Depth, size.Width, size.Nonzeros, saw.Box)
	// Output: depth 5, width 3 and 52 non-zeros on x=0:1
}

func ExampleOneNeuron() {
	neuron, err := construct.OneNeuron(context.Background(), "x^2", 1e-3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(neuron.Bias, neuron.Eval(big.NewRat(1, 3)))
	// Output: 1006 1/9
}
