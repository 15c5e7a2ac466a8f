package activation_test

import (
	"fmt"

	"github.com/epsnet/epsnet/activation"
)

func ExampleParse() {
	for _, text := range []string{"repu", "leaky-relu:0.25", "pwl:-1:0,0:0,2:2,3:2", "repu:1"} {
		a, err := activation.Parse(text)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Printf("%v: %v at -4, %v at 3\n", a, a.Value(-4), a.Value(3))
	}
	// Output:
	// repu:2: 0 at -4, 9 at 3
	// leaky-relu:0.25: -1 at -4, 3 at 3
	// pwl:-1:0,0:0,2:2,3:2: 0 at -4, 2 at 3
	// activation "repu:1": the parameter must be a whole number from 2 to 8, as in repu:2
}
