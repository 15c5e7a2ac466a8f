package estimate_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/epsnet/epsnet/estimate"
)

func ExampleRegression() {
	random := rand.New(rand.NewPCG(1, 2))
	var x, y []float64
	for range 8000 {
		a, b := 4*random.Float64(), random.Float64()
		x, y = append(x, a, b), append(y, math.Sin(a)*b+0.1*random.NormFloat64())
	}
	fit, err := estimate.Regression(context.Background(), x, y, estimate.Options{MaxNonzeros: 600})
	if err != nil {
		log.Fatal(err)
	}
	prediction := make([]float64, 1)
	if err := fit.Network.Eval(prediction, []float64{math.Pi / 2, 0.5}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("validated error %.1f, linear model %.1f\n", fit.Validated.Error, fit.Baseline.Error)
	fmt.Printf("prediction %.1f ± %.1f\n", prediction[0], fit.Interval.HalfWidth)
	// Output:
	// validated error 0.1, linear model 0.3
	// prediction 0.5 ± 0.2
}
