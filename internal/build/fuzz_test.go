package build_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/replay"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

const witnessedEps = 0.05

var witnessedShare = spec.Tolerance{}.Plus(spec.Absolute(witnessedEps))

var stepKinds = []witness.Kind{
	witness.Neurons, witness.Search, witness.Algebra, witness.Identity, witness.Product, witness.Range, witness.Ratio, witness.Homogeneous,
}

// witnessed returns small proved networks whose witnesses, between them, have every kind of step.
func witnessed(t testing.TB) (subjects []check.Subject) {
	unseen := slices.Clone(stepKinds)
	for k, c := range []struct {
		text, box, activation string
	}{
		{"sin(x)*y", "x=-pi:pi,y=0:1", "relu"},
		{"x/(1+y^2)+max(x,y)", "x=0.1:1,y=-1:1", "relu"},
		{"sqrt(x^2+y^2);exp(-x)", "x=-1:1,y=-1:1", "leaky-relu:0.1"},
		{"x^2", "x=-3:3", "pwl:-1:0,0:0,6:6,7:6"},
		{"atan2(y,x)", "x=0.5:1,y=-1:1", "relu"},
		{"x^y", "x=0:1,y=1:2", "relu"},
		{"1/(x^2+x*y+y^2+0.5)", "x=-1:1,y=-1:1", "relu"},
		{"exp(-x^2-y^2)+x*exp(-(x+1)^2-y^2)+y*exp(-x^2-(y+1)^2)", "x=-2:2,y=-2:2", "relu"},
		{"exp(x)/(exp(x)+exp(y))", "x=-10:10,y=-10:10", "relu"},
		{"x*y", "x=0:1,y=0.1:1", "tanh"},
		{"gelu(x)", "x=0:1", "elu:0.5"},
		{"abs(x)+y^2", "x=-1:1,y=0:1", "repu"},
		{"sin(x*y)", "x=0:1,y=0:1", "swish"},
		{"x*log(x/y)", "x=0.5:4,y=0.5:4", "pwl:-1:0,0:0,6:6,7:6"},
		{"x*z/y", "x=-1:3,y=1:4,z=1:3", "relu"},
		{"100*sqrt(x)", "x=0:1", "relu"},
	} {
		f, err := sigma.Parse(c.activation)
		if err != nil {
			t.Fatal(err)
		}
		subject, _, err := compiled(mustParse(t, c.text, c.box), build.Options{Demand: spec.Within(witnessedEps), Method: "structural", Activation: f, Precision: []network.Precision{network.Float64, network.Float32}[k%2]})
		if err != nil {
			t.Fatalf("%s: %v", c.text, err)
		}
		for _, step := range subject.Witness.Steps {
			unseen = slices.DeleteFunc(unseen, func(kind witness.Kind) bool { return kind == step.Kind })
		}
		subjects = append(subjects, subject)
	}
	if len(unseen) > 0 {
		t.Fatalf("no witness has a step of the kinds %v", unseen)
	}
	options := build.Options{Demand: spec.Demand{Tolerances: []spec.Tolerance{witnessedShare}}, Method: "structural", Precision: network.Float32}
	compared, _, err := compiled(mustParse(t, "exp(x)", "x=-4:3.1"), options)
	if err != nil || len(compared.Witness.Comparisons) == 0 {
		t.Fatalf("no witness has a comparison (error %v)", err)
	}
	return append(subjects, compared)
}

// field is one place in a witness. Its name gives the kind of step or term, and no index.
type field struct {
	name  string
	value reflect.Value
}

func fieldsOf(name string, v reflect.Value) []field {
	var fields []field
	switch v.Kind() {
	case reflect.Struct:
		if first := v.Field(0); first.Kind() == reflect.String {
			name += fmt.Sprintf("(%.20s)", first.String())
		}
		for i := range v.NumField() {
			fields = append(fields, fieldsOf(name+"."+v.Type().Field(i).Name, v.Field(i))...)
		}
		return fields
	case reflect.Pointer:
		if !v.IsNil() {
			fields = fieldsOf(name, v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			fields = append(fields, fieldsOf(name+"[]", v.Index(i))...)
		}
	}
	return append(fields, field{name, v})
}

// wildValues returns what no builder would put in a field.
func wildValues(v reflect.Value) (values []reflect.Value) {
	switch v.Kind() {
	case reflect.Int:
		return valuesOf(v.Type(), -1, math.MinInt, math.MaxInt, 1000)
	case reflect.Float64:
		return valuesOf(v.Type(), math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, 5e-324, 0)
	case reflect.String:
		return valuesOf(v.Type(), "", "1/0", "1e999999999", "1073741823", "-"+strings.Repeat("9", 5000), "unknown", "input", "pwl:0:0")
	case reflect.Pointer:
		return []reflect.Value{reflect.Zero(v.Type()), reflect.New(v.Type().Elem())}
	}
	return []reflect.Value{reflect.Zero(v.Type()), reflect.MakeSlice(v.Type(), 1, 1), reflect.MakeSlice(v.Type(), 300, 300)}
}

func valuesOf[T int | float64 | string](kind reflect.Type, choices ...T) (values []reflect.Value) {
	for _, choice := range choices {
		values = append(values, reflect.ValueOf(choice).Convert(kind))
	}
	return values
}

func witnessGoal(s check.Subject) check.Goal {
	if len(s.Witness.Comparisons) > 0 {
		return check.Goal{Requirements: slices.Repeat([]spec.Requirement{{Real: witnessedShare}}, len(s.Problem.Outputs)), WitnessOnly: true}
	}
	return check.Goal{Requirements: require(slices.Repeat([]float64{witnessedEps}, len(s.Problem.Outputs)), nil, spec.Either), WitnessOnly: true}
}

// Each field of each kind of step and term is given each wild value once.
func TestAWildValueInAWitnessIsRejectedOrHarmless(t *testing.T) {
	tried := map[string]bool{}
	for _, s := range witnessed(t) {
		for _, f := range fieldsOf("", reflect.ValueOf(s.Witness).Elem()) {
			if tried[f.name] || strings.HasPrefix(f.name, ".Terms[]") && f.value.IsZero() {
				continue
			}
			tried[f.name] = true
			before := reflect.ValueOf(f.value.Interface())
			for _, wild := range wildValues(f.value) {
				f.value.Set(wild)
				if _, err := replay.Check(t.Context(), s.Problem, s.Network, s.Witness); err != nil {
					continue
				}
				if wild.CanFloat() && !(math.Abs(wild.Float()) <= math.MaxFloat64) {
					t.Errorf("%s: %v is accepted as %s", s.Problem.Text, wild, f.name)
				}
				if _, err := recheck(t.Context(), oracle.NewRandom(0), s, witnessGoal(s)); err != nil {
					t.Errorf("%s, with %.40v as %s: %v", s.Problem.Text, wild, f.name, err)
				}
			}
			f.value.Set(before)
		}
	}
}

func damageWildly(r oracle.Random, s check.Subject) check.Subject {
	s.Witness = cloneWitness(s.Witness)
	v := oracle.Pick(r, fieldsOf("", reflect.ValueOf(s.Witness).Elem())...).value
	v.Set(oracle.Pick(r, wildValues(v)...))
	return s
}

// addStep inserts a well-formed step of any kind, about any terms. Its rule may well close a cycle.
func addStep(r oracle.Random, s check.Subject) check.Subject {
	w := cloneWitness(s.Witness)
	terms := func(n int) (some []int) {
		for range n {
			some = append(some, r.IntN(2*len(s.Problem.Box)+len(w.Terms)))
		}
		return some
	}
	kind := oracle.Pick(r, stepKinds...)
	step := witness.Step{
		Kind: kind, Group: r.IntN(len(w.Groups) + 1), Term: terms(1)[0], Over: terms(1 + r.IntN(2)), Lo: -r.Float64(), Hi: r.Float64(), Cells: r.IntN(50),
		Form: witness.Form{Terms: terms(2), Weights: []float64{1, oracle.Pick(r, 0, -1, r.Number())}},
	}
	switch {
	case kind == witness.Product:
		step.Over = terms(4)
	case kind == witness.Homogeneous:
		step.Over = terms(2)
	case kind == witness.Algebra && r.IntN(2) == 0:
		step.Splits = [][]int{terms(2 + r.IntN(2))}
	case kind != witness.Identity && r.IntN(2) == 0:
		step.Over = []int{0, 1}[:min(2, len(s.Problem.Box))]
	}
	w.Steps = slices.Insert(w.Steps, r.IntN(len(w.Steps)+1), step)
	s.Witness = w
	return s
}

// changeOp gives a term another operation, and as many arguments as that takes.
func changeOp(r oracle.Random, s check.Subject) check.Subject {
	s.Witness = cloneWitness(s.Witness)
	if len(s.Witness.Terms) == 0 {
		return s
	}
	k, op := r.IntN(len(s.Witness.Terms)), formula.Op(r.IntN(int(formula.Unknown)+1))
	term := &s.Witness.Terms[k]
	term.Op, term.Value = op.String(), oracle.Pick(r, "0", "3", "-2", "1/3", "gelu")
	if op.Arity() >= 0 {
		term.Args = append(term.Args, r.IntN(2*len(s.Problem.Box)+k), r.IntN(2*len(s.Problem.Box)+k))[:op.Arity()]
	}
	return s
}

// FuzzWitness piles up damage on proved networks, and audits what the checker then says. Each three bytes
// of the script pick one damage and its seed, so that a mutation leaves the other damages as they were.
func FuzzWitness(f *testing.F) {
	subjects := witnessed(f)
	kinds := []damage{damageWitness, damageWitness, damageWildly, addStep, addStep, changeOp, damageBoth, damageWeight, damageProfiles, editFormula, widenBox}
	for seed := range 3 * len(subjects) {
		f.Add(uint8(seed), []byte{0, 0, byte(seed), byte(seed), 1, byte(seed)})
	}
	f.Fuzz(func(t *testing.T, subject uint8, script []byte) {
		s := subjects[int(subject)%len(subjects)]
		for script = script[:min(len(script), 24)]; len(script) >= 3; script = script[3:] {
			s = kinds[int(script[0])%len(kinds)](oracle.NewRandom(int(script[1])<<8|int(script[2])), s)
		}
		// A witness may ask for much work. The fuzzer reports a run of ten seconds, which would have ignored this deadline.
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		if _, err := recheck(ctx, oracle.NewRandom(0), s, witnessGoal(s)); err != nil {
			t.Fatal(err)
		}
	})
}
