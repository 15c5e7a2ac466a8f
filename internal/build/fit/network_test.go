package fit

import (
	"context"
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// asked is the part of a request that the tests vary.
type asked struct {
	Eps               []float64
	Ideal, Rival      bool
	Precision         network.Precision
	MaxDepth, Neurons int
	MaxWeight         float64
}

func posed(t *testing.T, text, box, activation string, a asked) Request {
	t.Helper()
	problem, err := formula.Parse(text, box)
	if err != nil {
		t.Fatal(err)
	}
	demand := spec.Within(a.Eps...)
	demand.Ideal = a.Ideal
	wanted, err := spec.New(problem, demand)
	if err != nil {
		t.Fatal(err)
	}
	limits := driver.Limits{MaxDepth: a.MaxDepth, MaxWeight: a.MaxWeight, Neurons: a.Neurons}
	request := NewRequest(driver.New(driver.Request{Spec: wanted, Activation: named(t, activation), Precision: a.Precision, Limits: limits}))
	request.Rival = a.Rival
	return request
}

func TestNetworkIsProvedWithinItsLimits(t *testing.T) {
	for _, c := range []struct {
		text, box, activation string
		request               asked
		most                  int
	}{
		{"x*y", "x=2:4,y=-1:1", "relu", asked{Eps: []float64{0.05}, MaxDepth: 1}, 14},
		{"sin(x+y)*exp(z)", "x=1:2,y=-1:1,z=0:1", "tanh", asked{Eps: []float64{0.01}}, 8},
		{"x^2+y;sin(y)", "x=-1:1,unused=0:9,y=0:1", "softplus", asked{Eps: []float64{0.01, 0.001}, Precision: network.Float32, MaxWeight: 5}, 7},
		{"a*x^2", "x=0:1,a=2:2", "pwl:-1:0,0:0,6:6,7:6", asked{Eps: []float64{0.02}, Ideal: true}, 6},
		{"sqrt(x)", "x=0:1", "sigmoid", asked{Eps: []float64{1e-3}}, 6},
		// Only the checker finds this spike.
		{"x+exp(-1e7*(x-0.3)^2)", "x=0:1", "tanh", asked{Eps: []float64{0.05}}, 6},
	} {
		request := posed(t, c.text, c.box, c.activation, c.request)
		result, err := Network(t.Context(), request)
		if err != nil {
			t.Errorf("%s: %v", c.text, err)
			continue
		}
		size := result.Network.Size()
		if !result.Proved() || size.Neurons > c.most || result.Network.Precision() != request.Precision ||
			request.MaxDepth > 0 && size.Depth > request.MaxDepth || request.MaxWeight > 0 && size.Magnitude > request.MaxWeight {
			t.Errorf("%s: %v with %+v", c.text, result.Proof.Verdict, size)
		}
		for o, output := range result.Proof.Outputs {
			if output.Bound() > c.request.Eps[o] || !c.request.Ideal && output.RunBound() > c.request.Eps[o] {
				t.Errorf("%s: output %d has bounds %v and %v", c.text, o, output.Bound(), output.RunBound())
			}
		}
	}
}

// Four equal pieces miss x² on 0:1 by 1/128, and no four pieces do better.
func TestNetworkAtASizeNearsTheBestAndRepeats(t *testing.T) {
	request := posed(t, "x^2", "x=0:1", "relu", asked{Neurons: 4, MaxDepth: 1})
	first, err := Network(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if bound := first.Proof.Outputs[0].Bound(); first.Network.Size().Neurons > 4 || bound > 1.25/128 {
		t.Errorf("%+v with bound %v", first.Network.Size(), bound)
	}
	if again, err := Network(t.Context(), request); err != nil || !reflect.DeepEqual(first.Network.Layers()[1], again.Network.Layers()[1]) {
		t.Errorf("a second run differs, or fails with %v", err)
	}
}

// The work can run out while a network is above its size, in the middle of a swap.
func TestANetworkAboveTheSizeIsNeverKept(t *testing.T) {
	request := posed(t, "x*y", "x=0:1,y=0:1", "relu", asked{Neurons: 4, Eps: []float64{0.2}})
	c := &sizeSearch{task: newTask(t.Context(), request), goal: firstGoal}
	net := c.improve(c.randomLayers([]int{5}), c.goal)
	c.note(net)
	if net.worst > c.goal || c.closest.hidden != nil || c.accept(&net) {
		t.Errorf("5 neurons with an error of %v were kept, or are no candidate", net.worst)
	}
}

// No bracket is within 10% of an error of 0, yet its upper end is a proof.
func TestAnExactFitAtASizeIsProved(t *testing.T) {
	result, err := Network(t.Context(), posed(t, "2*x-y", "x=-1:2,y=0:1", "relu", asked{Neurons: 3}))
	if err != nil || !result.Proved() || result.Proof.Outputs[0].Attained > 1e-9 {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestNetworkReportsAMiss(t *testing.T) {
	var miss *driver.Unmet
	if _, err := Network(t.Context(), posed(t, "1e9*x*y", "x=0:1,y=0:1", "tanh", asked{Eps: []float64{1e7}, MaxWeight: 1, MaxDepth: 1})); !errors.As(err, &miss) {
		t.Errorf("too small a MaxWeight: %v", err)
	}
	_, err := Network(t.Context(), posed(t, "sin(x*y)", "x=0:2,y=0:2", "relu", asked{Eps: []float64{1e-4}, Neurons: 5}))
	if !errors.As(err, &miss) || miss.Nearest == nil || miss.Nearest.Proof.Outputs[0].Attained < 1e-4 {
		t.Errorf("too few neurons: %v", err)
	}
	_, err = Network(t.Context(), posed(t, "a+b+c+d+f+g*h", "a=0:1,b=0:1,c=0:1,d=0:1,f=0:1,g=0:1,h=0:1", "relu", asked{Eps: []float64{1}}))
	if !errors.As(err, &miss) {
		t.Errorf("too many inputs: %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err = Network(ended, posed(t, "x*y", "x=0:1,y=0:1", "relu", asked{Eps: []float64{0.1}})); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestDerivativeMatchesDifferences(t *testing.T) {
	task := newTask(t.Context(), posed(t, "x*y", "x=0:1,y=0:1", "tanh", asked{}))
	layers := task.randomLayers([]int{3, 4, 2})
	inputs := task.trainingSetOf(task.evenSamples(9)).inputs
	m, params, coefficients := task.model(layers, inputs), layers.entries(), []float64{0.7, -1.3, 2}
	sumAt := func(j int, move float64) []float64 {
		moved, values, sum := layers.entries(), optimize.NewMatrix(3, 9), optimize.NewMatrix(1, 9)
		moved[j] += move
		m.Terms(moved, values, make([]float64, 3))
		kernel.Mul(sum, kernel.View(1, 3, coefficients), values)
		return sum.Data
	}
	derivative := optimize.NewMatrix(len(params), 9)
	m.Derivative(params, coefficients, derivative)
	for j := range params {
		above, below := sumAt(j, 1e-6), sumAt(j, -1e-6)
		for i, got := range derivative.Row(j) {
			if want := (above[i] - below[i]) / 2e-6; !(math.Abs(got-want) < 1e-6) {
				t.Fatalf("parameter %d at point %d: %v, want %v", j, i, got, want)
			}
		}
	}
}

// One neuron misses x² by 1/8, whatever its sampled error is said to be.
func TestARefutedRivalSearchesAgain(t *testing.T) {
	request := posed(t, "x^2", "x=0:1", "relu", asked{Eps: []float64{0.03}, MaxDepth: 1, Neurons: 12})
	large := &sizeSearch{task: newTask(t.Context(), request), goal: firstGoal}
	if net := large.improve(large.randomLayers([]int{12}), leastError); !large.prove(&net) {
		t.Fatalf("12 neurons were not proved, with a sampled error of %v", net.worst)
	}
	request.Rival = true
	s := &sizeSearch{task: newTask(t.Context(), request), goal: firstGoal}
	flattered := s.improve(s.randomLayers([]int{1}), leastSquaresOnly)
	flattered.worst = 0.5
	if !s.accept(&flattered) {
		t.Fatal("a network that seems to meet eps was not accepted")
	}
	searches := 0
	s.proveSmallest(func() { searches++ })
	if s.proved != nil || searches != 1 || !(s.goal < firstGoal) {
		t.Errorf("after %d searches with a goal of %v, the result is %+v", searches, s.goal, s.proved)
	}
}
