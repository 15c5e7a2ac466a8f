package main

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"sync"
	"time"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/network"
)

func init() {
	register("cores", "long proofs, fits and large batches, on 2 cores against 1", benchCores)
}

// coresJob returns a result that must not depend on the number of cores.
type coresJob struct {
	group, name string
	run         func() (result any)
}

const coresRepeats = 4

func benchCores() error {
	if runtime.NumCPU() < 2 {
		return errors.New("this benchmark needs 2 cores")
	}
	jobs := coresJobs()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	fmt.Println("| job | | seconds on 1 core | on 2 | ratio |\n|---|---|--:|--:|--:|")
	var means groupMeans
	for _, job := range jobs {
		seconds, results := [2]float64{math.Inf(1), math.Inf(1)}, [2]any{}
		for k := range 2 * coresRepeats {
			runtime.GOMAXPROCS(1 + k%2)
			runtime.GC()
			start := time.Now()
			results[k%2] = job.run()
			seconds[k%2] = min(seconds[k%2], time.Since(start).Seconds())
		}
		if !reflect.DeepEqual(results[0], results[1]) {
			return fmt.Errorf("%s: the result depends on the number of cores", job.name)
		}
		fmt.Printf("| %s | %s | %.2f | %.2f | %.2f |\n", job.group, job.name, seconds[0], seconds[1], seconds[0]/seconds[1])
		if job.group != "the machine" {
			means.add(job.group, seconds[0]/seconds[1])
		}
	}
	means.print("job", "times as fast on 2 cores")
	return nil
}

func coresJobs() (jobs []coresJob) {
	for _, c := range []struct {
		formula, box, activation string
		eps                      float64
	}{
		{"sin(x)*exp(-y^2)", "x=-pi:pi,y=-2:2", "relu", 4e-4},
		{"sin(a)*b+sin(b)*c+sin(c)*d", "a=-1:1,b=-1:1,c=-1:1,d=-1:1", "tanh", 1e-5},
	} {
		subject := compiledProofCase(c.formula, c.box, c.eps, c.activation)
		name := fmt.Sprintf("%d %s neurons, %d inputs", subject.Network.Size().Neurons, c.activation, subject.Network.Inputs())
		jobs = append(jobs, coresJob{"proof", name, func() any { return subject.bracket() }})
	}
	for _, name := range []string{"energy", "power"} {
		jobs = append(jobs, coresJob{"fit", "the table " + name, func() any {
			_, fit := fitFile(sharedPath("data", "tables", name+".train.csv"), 0)
			return fit.Network.Layers()
		}})
	}
	const count = 4_000_000
	points, outputs := evalSample(2*count), [2][]float64{evalSample(count), evalSample(count)} // for 1 core and for 2
	for _, width := range []int{32, 128} {
		c := denseCase(width)
		net := must(c.build(activation.ReLU(), network.Float64))
		jobs = append(jobs, coresJob{"batch", c.name + ", 4 million points", func() any {
			dst := outputs[runtime.GOMAXPROCS(0)-1]
			ensure(net.Eval(dst, points))
			return dst
		}})
	}
	return append(jobs, coresJob{"the machine", "two matrix loops that share nothing", multiplyApart})
}

// multiplyApart shows what a second core gives at best.
func multiplyApart() any {
	var loops sync.WaitGroup
	for range 2 {
		loops.Go(func() {
			a, product := kernel.NewMatrix[float64](96, 96), kernel.NewMatrix[float64](96, 96)
			for range 12_000 {
				kernel.Mul(product, a, a)
			}
		})
	}
	loops.Wait()
	return nil
}
