package theory_test

import (
	"context"
	"fmt"
	"log"

	"github.com/epsnet/epsnet/theory"
)

// No ReLU network, however it is trained, is within 1e-6 of x² with fewer neurons than these.
func ExampleCurvature() {
	curvature, err := theory.NewCurvature(context.Background(), "x^2", "x=0:1")
	if err != nil {
		log.Fatal(err)
	}
	for depth := 1; depth <= 3; depth++ {
		fmt.Printf("depth %d: %d\n", depth, curvature.LeastNeurons(depth, 1e-6))
	}
	// Output:
	// depth 1: 353
	// depth 2: 36
	// depth 3: 19
}

func ExampleRegressionRate() {
	rate, err := theory.RegressionRate(2, 3, 10_000)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the width grows as n^%.2f, and the risk falls as n^-%.2f\n", rate.WidthExponent, rate.RiskExponent)
	// Output: the width grows as n^0.25, and the risk falls as n^-0.75
}
