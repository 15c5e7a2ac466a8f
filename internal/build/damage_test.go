package build_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/limit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// A damage changes a subject in some way, and leaves the original as it was.
type damage func(r oracle.Random, s check.Subject) check.Subject

var damages = []damage{damageWeight, damageWitness, damageBoth, damageProfiles, editFormula, widenBox, dropWitness}

func disturb(r oracle.Random, x float64) float64 {
	nudge := r.NormFloat64() * math.Pow(10, -5*r.Float64())
	return oracle.Pick(r, x*(1+nudge), x*(1+nudge), x+nudge, x+nudge, -x, 0, 2*x, 1e30*nudge)
}

func withLayers(s check.Subject, layers []network.Layer) check.Subject {
	if n, err := network.New(s.Network.Inputs(), s.Network.Precision(), layers); err == nil {
		s.Network = n
	}
	return s
}

func damageWeight(r oracle.Random, s check.Subject) check.Subject {
	layers := s.Network.Layers()
	neurons := oracle.Pick(r, layers...).Neurons
	switch neuron := &neurons[r.IntN(len(neurons))]; {
	case r.IntN(5) == 0:
		neuron.Weights = append(neuron.Weights, network.Weight{From: r.IntN(4), Value: disturb(r, 0.01)})
	case r.IntN(3) == 0 || len(neuron.Weights) == 0:
		neuron.Bias = disturb(r, neuron.Bias)
	default:
		w := &neuron.Weights[r.IntN(len(neuron.Weights))]
		w.Value = disturb(r, w.Value)
	}
	return withLayers(s, layers)
}

// cloneWitness copies all the way down. It takes nil as an empty witness.
func cloneWitness(w *witness.Witness) *witness.Witness {
	clone := *cmp.Or(w, &witness.Witness{})
	unshare(reflect.ValueOf(&clone).Elem())
	return &clone
}

func unshare(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			unshare(v.Field(i))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			copied := reflect.New(v.Type().Elem())
			copied.Elem().Set(v.Elem())
			v.Set(copied)
			unshare(v.Elem())
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	}
}

// damageWitness walks down to a random field, so that it also reaches those that are added later.
func damageWitness(r oracle.Random, s check.Subject) check.Subject {
	s.Witness = cloneWitness(s.Witness)
	for !damageValue(r, reflect.ValueOf(s.Witness).Elem()) {
	}
	return s
}

func damageValue(r oracle.Random, v reflect.Value) (done bool) {
	switch v.Kind() {
	case reflect.Struct:
		return damageValue(r, v.Field(r.IntN(v.NumField())))
	case reflect.Pointer:
		return !v.IsNil() && damageValue(r, v.Elem())
	case reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), r.IntN(20)/19, 1))
			return v.Len() > 0
		}
		switch i, j := r.IntN(v.Len()), r.IntN(v.Len()); r.IntN(12) {
		case 0:
			v.Set(reflect.AppendSlice(v.Slice(0, i), v.Slice(i+1, v.Len())))
		case 1:
			v.Set(reflect.Append(v, v.Index(i)))
			unshare(v)
		case 2:
			reflect.Swapper(v.Interface())(i, j)
		default:
			return damageValue(r, v.Index(i))
		}
	case reflect.Float64:
		v.SetFloat(disturb(r, v.Float()))
	case reflect.Int:
		v.SetInt(oracle.Pick(r, v.Int()+1, v.Int()-1, 0, r.Int64N(20)))
	case reflect.String:
		v.SetString(oracle.Pick(r, "sin", "mul", "div", "max", "sum", "wire", "curve", "1/3", "-1", "2", "search", "range", "algebra", "product", "identity", "neurons",
			"ratio", "homogeneous"))
	default:
		return false
	}
	return true
}

// damageProfiles adds partitions of any terms, wires and ratios among them, and has steps and outputs use them.
// The witness stays well formed, so that it reaches the rules.
func damageProfiles(r oracle.Random, s check.Subject) check.Subject {
	w := cloneWitness(s.Witness)
	s.Witness = w
	cut := func(term int) int {
		var cuts []float64
		for range r.IntN(12) {
			cuts = append(cuts, oracle.Pick(r, 0, 1, float64(r.IntN(17)-8)/4, r.NormFloat64(), r.NormFloat64(), r.Number()))
		}
		slices.Sort(cuts)
		w.Partitions = append(w.Partitions, witness.Partition{Term: term, Cuts: cuts})
		return len(w.Partitions) - 1
	}
	anyTerm := func() int { return r.IntN(2*len(s.Problem.Box) + len(w.Terms)) }
	for k := range w.Steps {
		switch step := &w.Steps[k]; {
		case r.IntN(2) == 0:
		case step.Kind == witness.Search && len(step.Over) == 1:
			step.By, step.Room = []int{cut(step.Over[0])}, []float64{disturb(r, 1), disturb(r, 1)}
		case step.Kind == witness.Neurons || step.Kind == witness.Homogeneous:
			step.By = []int{cut(anyTerm())}
		case step.Kind == witness.Product && len(step.Over) == 4 && len(step.By) > 0:
			step.By = []int{step.By[0], cut(step.Over[2]), cut(step.Over[3])}
		}
	}
	if r.IntN(2) == 0 {
		w.Comparisons = nil
		for range w.Outputs {
			w.Comparisons = append(w.Comparisons, witness.Comparison{By: r.IntN(cut(anyTerm()) + 1), Excess: oracle.Pick(r, 0, 0, disturb(r, 0))})
		}
	}
	return s
}

// damageBoth changes the network, and forges the witness to agree with it.
func damageBoth(r oracle.Random, s check.Subject) check.Subject {
	w, layers, shift := cloneWitness(s.Witness), s.Network.Layers(), disturb(r, 0)
	if s.Witness = w; len(w.Groups) > 0 {
		g := oracle.Pick(r, w.Groups...)
		if k := r.IntN(len(g.Biases) + 1); k < len(g.Biases) && g.Layer >= 0 && g.Layer < len(layers) &&
			g.First >= 0 && g.First+k < len(layers[g.Layer].Neurons) {
			g.Biases[k] += shift
			layers[g.Layer].Neurons[g.First+k].Bias += shift
			return withLayers(s, layers)
		}
	}
	if len(w.Outputs) > 0 {
		w.Outputs[0].Offset += shift
	}
	layers[len(layers)-1].Neurons[0].Bias += shift
	return withLayers(s, layers)
}

func withProblem(s check.Subject, text, box string) check.Subject {
	if p, err := formula.Parse(text, box, s.Problem.Where...); err == nil {
		if taken, err := limit.Take(context.Background(), p); err == nil {
			p = taken
		}
		s.Problem = p
	}
	return s
}

func editFormula(r oracle.Random, s check.Subject) check.Subject {
	edits := [][2]string{{"sin", "cos"}, {"exp", "expm1"}, {"+", "-"}, {"-", "+"}, {"*", "/"}, {"min", "max"}, {"x", "y"},
		{"^2", "^4"}, {"0.", "0.0"}, {"(x", "(1.01*x"}, {"pi", "3.14"}, {">", "<"}, {"<", ">"}}
	edits = slices.DeleteFunc(edits, func(edit [2]string) bool { return !strings.Contains(s.Problem.Text, edit[0]) })
	if len(edits) == 0 || r.IntN(3) == 0 {
		return withProblem(s, s.Problem.Text+oracle.Pick(r, "+0.003", "*1.01", "+exp(-1e6*(x-0.6)^2)"), s.Problem.BoxText)
	}
	edit := oracle.Pick(r, edits...)
	return withProblem(s, strings.Replace(s.Problem.Text, edit[0], edit[1], 1), s.Problem.BoxText)
}

func widenBox(r oracle.Random, s check.Subject) check.Subject {
	sides := strings.Split(s.Problem.BoxText, ",")
	v, by := r.IntN(len(sides)), oracle.Pick(r, 1e-6, 0.01, 0.5)
	sides[v] = oracle.Pick(r, fmt.Sprint(sides[v], "+", by), strings.Replace(sides[v], ":", fmt.Sprint("-", by, ":"), 1))
	return withProblem(s, s.Problem.Text, strings.Join(sides, ","))
}

// dropWitness leaves a built network to branch and bound.
func dropWitness(_ oracle.Random, s check.Subject) check.Subject {
	s.Witness = nil
	return s
}
