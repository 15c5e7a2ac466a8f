package build

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/build/short"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// holdAgainstRuns checks the bounds that were found for a network in a short format against several runtimes, at some points.
func holdAgainstRuns(t *testing.T, r oracle.Random, p *formula.Problem, net *network.Network, found []check.Output, points int) {
	t.Helper()
	_, box := enclose.Box(p)
	projector := enclose.NewProjector(p)
	for k := range points {
		point := r.Point(box)
		if k < len(found) && found[k].At != nil {
			point = append(point[:0], found[k].At...)
		}
		inside := true
		for i, x := range point {
			if net.Precision() == network.Float16 {
				point[i] = network.Float16.Round(x)
			}
			inside = inside && box[i].Contains(point[i])
		}
		f, err := oracle.Formula(p, point)
		if err != nil || !inside || projector != nil && !projector.Holds(point) {
			continue
		}
		for run, outputs := range r.Short(net, point) {
			for o, y := range outputs {
				if found[o].RunError.IsFinite() && (y.IsInf() || !oracle.Within(oracle.Difference(y, f[o]), found[o].RunError)) {
					t.Fatalf("%s in %v: at %v run %d gives %.9g for %.9g, outside %v", p.Text, net.Precision(), point, run, y, f[o], found[o].RunError)
				}
			}
		}
	}
}

func TestShortFormatsMeetTheirRequests(t *testing.T) {
	leaky, _ := sigma.Parse("leaky-relu")
	unit, _ := spec.ParseRanges("0:1")
	percent := []spec.Tolerance{spec.Tolerance{}.Plus(spec.Absolute(0.01))}
	for _, c := range []struct {
		text, box string
		o         Options
		most      float64
	}{
		{"gelu(x)", "x=-8:8", Options{Precision: network.Int8}, 0.052},
		{"1/sqrt(x)", "x=0.25:16", Options{Precision: network.Int8, Activation: leaky}, 0.1},
		{"sin(x); 100+x^2", "x=0:3", Options{Precision: network.Int8, Limits: driver.Limits{Neurons: 8}}, 0.2},
		{"sigmoid(x)", "x=-9:9", Options{Precision: network.Int8, Demand: spec.Demand{Ranges: unit}}, 0.011},
		{"sqrt(x)", "x=-1:4", Options{Precision: network.Int8, Where: []string{"x>=1"}, Demand: spec.Demand{Side: spec.Under}}, 0.012},
		{"1/x", "x=1:16", Options{Precision: network.Int16, Demand: spec.Demand{Tolerances: percent}}, 0.01},
		{"exp(x)", "x=-8:0", Options{Precision: network.Float16, Demand: spec.Within(0.002)}, 0.002},
		{"x*y", "x=-1:1,y=2:5", Options{Precision: network.Int8, Demand: spec.Within(0.2)}, 0.2},
	} {
		result, err := Compile(context.Background(), c.text, c.box, c.o)
		if err != nil {
			t.Errorf("%s in %v: %v", c.text, c.o.Precision, err)
			continue
		}
		if got := result.Proof.Outputs[0].RunBound(); got > c.most || result.Network.Precision() != c.o.Precision {
			t.Errorf("%s in %v has the run bound %v, above %v", c.text, c.o.Precision, got, c.most)
		}
		problem, _ := formula.Parse(c.text, c.box, c.o.Where...)
		holdAgainstRuns(t, oracle.NewRandom(1), problem, result.Network, result.Proof.Outputs, 40)
	}
}

func TestShortFormatsSayWhyTheyRefuse(t *testing.T) {
	tanh, _ := sigma.Parse("tanh")
	for want, o := range map[string]Options{
		"floor of int8, which is about 0.0": {Precision: network.Int8, Demand: spec.Within(0.01)},
		"rounding the input costs 0.035":    {Precision: network.Int8, Demand: spec.Within(0.01)},
		"Options.Through cannot":            {Precision: network.Int16, Demand: spec.Demand{Through: []string{"x=0"}}},
		"Options.MaxWeight cannot":          {Precision: network.Int8, Limits: driver.Limits{MaxWeight: 1}},
		"piecewise-linear":                  {Precision: network.Float16, Activation: tanh},
	} {
		if _, err := Compile(context.Background(), "gelu(x)", "x=-8:8", o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, not %v", want, err)
		}
	}
	_, err := Compile(context.Background(), "exp(x)", "x=0:12", Options{Precision: network.Float16})
	if _, unmet := errors.AsType[*driver.Unmet](err); !unmet || !strings.Contains(err.Error(), "holds at most 65504") {
		t.Errorf("an overflow gives %v", err)
	}
}

// An extreme that the samples missed would saturate, and count as rounding.
func TestTheFloorIsNoMoreThanRounding(t *testing.T) {
	for _, c := range []struct {
		text, box    string
		height, most float64 // most is half a step of the output, and the slopes times half a step of each input
	}{
		{"sin(x)*y", "x=0:1,y=0:1", math.Sin(1), 2.1e-5},
		{"a*b*c*d*g", "a=0:1,b=0:1,c=0:1,d=0:1,g=0:1", 1, 4.6e-5},
		{"exp(-9*((x-0.3)^2+y^2+z^2))", "x=-1:1,y=-1:1,z=-1:1", 1, 7.7e-5},
	} {
		problem, _ := formula.Parse(c.text, c.box)
		wanted, _ := spec.New(problem, spec.Within(0.01))
		task := short.NewTask(driver.Request{Spec: wanted, Precision: network.Int16, Activation: sigma.ReLU()}, sample.Ranges(problem))
		if floor := task.Floors()[0].Error; !(floor > c.most/3 && floor < c.most) {
			t.Errorf("%s has the floor %v, want a little under %v", c.text, floor, c.most)
		}
		zero := []network.Layer{{Neurons: []network.Neuron{{}}}}
		net, _, err := task.Round(short.Source{Layers: zero})
		if err != nil {
			t.Fatal(err)
		}
		n := quant.Of(net.Quantisation())
		if top := float64(n.Outputs[0].Value(n.OutputSpan().Hi)); top < c.height-c.most {
			t.Errorf("%s reaches %v, and its levels end at %v", c.text, c.height, top)
		}
	}
}

// damagedIntegers returns an integer network with one change that a witness must notice.
func damagedIntegers(r oracle.Random, net *network.Network) *network.Network {
	sealed, _ := quant.Seal(*quant.Of(net.Quantisation())) // a copy
	n := *quant.Of(sealed)
	layer := &n.Layers[r.IntN(len(n.Layers))]
	switch neuron := &layer.Neurons[r.IntN(len(layer.Neurons))]; r.IntN(6) {
	case 0:
		neuron.Bias += int64(oracle.Pick[float32](r, -3000, 3000) / neuron.Multiplier)
	case 1:
		layer.Span.Hi /= 2
	case 2:
		n.Layers[len(n.Layers)-1].Span.Lo /= 2
	case 3:
		n.InputSpan.Hi, n.InputSpan.Lo = n.InputSpan.Hi/2, n.InputSpan.Lo/2
	case 4:
		layer.Span.Lo, layer.Span.Hi = layer.Span.Lo-layer.Span.Hi/8, layer.Span.Hi-layer.Span.Hi/8
	case 5:
		n.Outputs[0].Scale *= 1.1
	}
	if sealed, err := quant.Seal(n); err == nil {
		net, _ = network.Quantisation(sealed).Network()
	}
	return net
}

// The witness is tried alone, on networks whose rounding is most of their error, and on damaged ones.
func TestNoFalseProofByWitnessInShortFormats(t *testing.T) {
	leaky, _ := sigma.Parse("leaky-relu")
	var tally oracle.Tally
	oracle.Seeds(t, 12, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		inputs := 1 + r.IntN(3)
		text, box := oracle.Pick(r, r.Formula(inputs, 2), "x", "abs(x-0.3)"), r.Box(inputs)
		problem, err := formula.Parse(text, box)
		if err != nil || domain.Check(context.Background(), problem) != nil {
			return
		}
		ranges := sample.Ranges(problem)
		eps := math.Max(ranges[0].Width()*oracle.Pick(r, 0.03, 0.003), 1e-6)
		built, err := Compile(context.Background(), text, box, Options{Demand: spec.Within(eps), Method: "structural"})
		if err != nil {
			return
		}
		for _, precision := range []network.Precision{network.Int8, network.Int16, network.Float16} {
			wanted, _ := spec.New(problem, spec.Within(eps))
			task := short.NewTask(driver.Request{Spec: wanted, Precision: precision, Activation: oracle.Pick(r, sigma.ReLU(), leaky)}, ranges)
			net, w, err := task.Round(short.Source{Layers: built.Network.Layers(), Witness: built.Witness, Sums: built.Proof.Sums})
			for try := 0; err == nil && try < 4 && (try == 0 || precision != network.Float16); try++ {
				subject := check.Subject{Problem: problem, Network: net, Witness: w}
				if try > 0 {
					subject.Network = damagedIntegers(r, net)
				}
				result, err := check.Check(context.Background(), subject, check.Goal{WitnessOnly: true})
				if err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				tally.Add(precision.String() + " by " + result.Route)
				holdAgainstRuns(t, r, problem, subject.Network, result.Outputs, 10)
			}
		}
	})
	if t.Log(&tally); tally.Count("int16 by witness") == 0 {
		t.Error("no witness was accepted")
	}
}
