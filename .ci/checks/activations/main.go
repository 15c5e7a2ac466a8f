// Command activations prints each activation's graph and assumed error, for check.py to run in onnxruntime.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/epsnet/epsnet/internal/sigma"
)

type entry struct {
	Name            string
	Single, Runs    bool
	Abs, Rel, Reach float64
	Graph           []sigma.Step
}

var variants = []string{
	"leaky-relu:0.3", "isru:0.001", "isru:1000", "soft-clipping:0.001", "soft-clipping:1.7", "soft-clipping:1000",
	"repu:3", "repu:8", "elu:0.001", "elu:1.7", "elu:1000", "isrlu:0.001", "isrlu:1000",
	"pwl:-1:0,0:0,6:6,7:6", "pwl:-1:1,0:0,1:1", "pwl:-3:0.7,-0.1:-2,0.3:5,1.1:4.9,4:0.1",
}

func main() {
	var entries []entry
	for _, name := range append(sigma.Names(), variants...) {
		f, err := sigma.Parse(name)
		if err != nil {
			log.Fatal(err)
		}
		for _, single := range []bool{true, false} {
			abs, rel := f.RunError(single)
			entries = append(entries, entry{f.String(), single, single || f.RunsInFloat64(), abs, rel, min(f.Reach(single), 1e300), f.Graph(single)})
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(entries); err != nil {
		log.Fatal(err)
	}
}
