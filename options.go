package epsnet

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// Options says what to build. Only a tolerance, Neurons, or a Precision of 16 bits or fewer must be set.
type Options struct {
	// Eps is the largest error allowed in each output.
	Eps float64
	// OutputEps gives each output a tolerance of its own, in place of Eps.
	OutputEps []float64
	// Rel allows a further error of Rel times the size of the formula's value, so 0.01 is 1%. With it, Eps may be 0.
	Rel float64
	// OutputRel gives each output a Rel of its own.
	OutputRel []float64

	// Where holds conditions such as "x+y<=1". The claim is then for the part of the box where all hold, and the formula need be
	// defined only there. Each < is read as <=.
	Where []string

	// Activation is that of the hidden layers. The zero value means ReLU.
	Activation activation.Activation
	// Precision is that of the weights, and of the run that RunBound covers. In Float16, Int16 and Int8 the network is built
	// for its rounding, and with no tolerance it has the least error that was found.
	Precision network.Precision
	// Ideal holds Bound against the tolerance, and not RunBound. See [Bounds].
	Ideal bool
	// Side, if set, keeps the network on one side of the formula.
	Side Side
	// Range, such as "0:1" or "0:", keeps the outputs between two ends, also as the network runs. It may list one for each output.
	Range string
	// Through lists points, such as "x=0,y=0", at which the network equals the formula to within rounding.
	Through []string
	// Method is "auto" (the default), "structural", "fit" or "holder".
	Method string
	// Cost is what to make small: "neurons" (the default), "weights", which counts those that are not 0,
	// or "binaries", which builds for a mixed-integer solver.
	Cost string
	// Integer names the inputs that take only whole values in an .lp or .mps file. A product with one of them is then exact.
	Integer []string

	// MaxDepth limits the hidden layers, MaxWeight the size of weights and biases, and Neurons the hidden neurons.
	// Each is off when it is 0. With Neurons and no tolerance, the least error at that size is sought.
	MaxDepth  int
	MaxWeight float64
	Neurons   int

	// Alpha is the smoothness for the method "holder".
	Alpha float64
	// Seed varies the fitting. The same options give the same network on any number of cores.
	Seed uint64
	// Progress, if set, is told what the search is doing, one call at a time. The words may change between versions.
	Progress func(stage string)
}

// Side is the side of the formula on which a network stays, in real arithmetic.
type Side int

// The sides.
const (
	Either Side = iota
	Over        // the network is never below the formula
	Under       // the network is never above it
)

// String returns "either", "over" or "under".
func (s Side) String() string {
	if s < Either || s > Under {
		return fmt.Sprintf("Side(%d)", int(s))
	}
	return [...]string{"either", "over", "under"}[s]
}

func (o Options) inner() (build.Options, error) {
	eps, err := tolerances(o.Eps, o.OutputEps, o.Rel, o.OutputRel)
	ranges, rangeErr := spec.ParseRanges(o.Range)
	switch {
	case err != nil || rangeErr != nil:
		return build.Options{}, cmp.Or(err, rangeErr)
	case o.Side < Either || o.Side > Under:
		return build.Options{}, fmt.Errorf("unknown side %d: use Either, Over or Under", o.Side)
	case !(o.Alpha >= 0):
		return build.Options{}, fmt.Errorf("alpha is %v: give a positive smoothness, or leave it out", o.Alpha)
	}
	return build.Options{
		Demand:     spec.Demand{Tolerances: eps, Side: spec.Side(o.Side), Ideal: o.Ideal, Ranges: ranges, Through: slices.Clone(o.Through)},
		Limits:     driver.Limits{MaxDepth: o.MaxDepth, MaxWeight: o.MaxWeight, Neurons: o.Neurons},
		Activation: sigma.Func(o.Activation), Precision: o.Precision, Method: o.Method, Cost: o.Cost,
		Integer: slices.Clone(o.Integer), Alpha: o.Alpha, Seed: o.Seed, Where: slices.Clone(o.Where), Progress: inTurn(o.Progress),
	}, nil
}

// inTurn keeps builders that run side by side from calling a user's function at once.
func inTurn(progress func(string)) func(string) {
	if progress == nil {
		return nil
	}
	var turn sync.Mutex
	return func(stage string) {
		turn.Lock()
		defer turn.Unlock()
		progress(stage)
	}
}

// tolerances joins the absolute parts to the relative ones. Of either there may be none, one for all outputs, or one for each.
func tolerances(eps float64, outputEps []float64, rel float64, outputRel []float64) ([]spec.Tolerance, error) {
	absolute, epsErr := oneOrEach("Eps", eps, outputEps)
	relative, relErr := oneOrEach("Rel", rel, outputRel)
	if err := cmp.Or(epsErr, relErr); err != nil {
		return nil, err
	}
	if len(absolute) > 1 && len(relative) > 1 && len(absolute) != len(relative) {
		return nil, fmt.Errorf("there are %d absolute tolerances and %d relative ones: give one of each, or one for each output",
			len(absolute), len(relative))
	}
	part := func(values []float64, o int) (spec.Tolerance, error) {
		if len(values) == 0 || values[o%len(values)] == 0 {
			return spec.Tolerance{}, nil
		}
		return spec.Written(values[o%len(values)])
	}
	var list []spec.Tolerance
	for o := range max(len(absolute), len(relative)) {
		eps, epsErr := part(absolute, o)
		rel, relErr := part(relative, o)
		if !eps.Given() && !rel.Given() {
			_, zeroErr := spec.Written(0)
			return nil, cmp.Or(epsErr, relErr, zeroErr)
		}
		if err := cmp.Or(epsErr, relErr); err != nil {
			return nil, err
		}
		list = append(list, eps.Plus(rel))
	}
	return list, nil
}

func oneOrEach(name string, all float64, each []float64) ([]float64, error) {
	switch {
	case all != 0 && len(each) > 0:
		return nil, fmt.Errorf("both %s and Output%[1]s are set: keep one", name)
	case all != 0:
		return []float64{all}, nil
	}
	return each, nil
}
