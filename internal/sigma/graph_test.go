package sigma

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
)

func everyKind(t *testing.T) []Func {
	var all []Func
	for _, name := range append(Names(), "isru:7", "isrlu:0.01", "soft-clipping:0.5", "soft-clipping:300", "repu:5", "elu:3", "sin", "cos", "exp",
		"pwl:-1:0,0:0,6:6,7:6", "pwl:-3:0.7,-0.1:-2,0.3:5,1.1:5,4:0.1") {
		f, err := Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, f)
	}
	return all
}

// runGraph evaluates the steps in float64.
func runGraph(steps []Step, z float64) float64 {
	values := make([]float64, len(steps))
	for k, step := range steps {
		var in [3]float64
		for j, arg := range step.Args {
			in[j] = values[arg]
		}
		x, y := in[0], in[1]
		values[k] = map[string]float64{
			Input: z, Constant: step.Value, "Add": x + y, "Sub": x - y, "Mul": x * y, "Div": x / y, "Min": min(x, y), "Max": max(x, y),
			"Neg": -x, "Abs": math.Abs(x), "Exp": math.Exp(x), "Log": math.Log(x), "Sqrt": math.Sqrt(x), "Erf": math.Erf(x),
			"Atan": math.Atan(x), "Tanh": math.Tanh(x), "Sigmoid": sigmoid(x), "Relu": max(x, 0), "Clip": min(max(x, y), in[2]),
			"LeakyRelu": max(x, step.Value*x), "Elu": max(x, 0) + step.Value*math.Expm1(min(x, 0)),
			"Sin": math.Sin(x), "Cos": math.Cos(x), "Softplus": max(x, 0) + bump(x), "Softsign": x / (1 + math.Abs(x)),
		}[step.Op]
	}
	return values[len(steps)-1]
}

func TestGraphsAndValuesMeetTheRunError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, f := range everyKind(t) {
		for _, a := range arith.Floats() {
			abs, rel := f.RunError(a)
			steps := f.Graph(a)
			for k := range 200 {
				z := random.NormFloat64() * math.Exp(3*random.NormFloat64())
				if k < 2 || math.Abs(z) > f.Reach(a) {
					z = float64(2*(k%2)-1) * min(f.Reach(a), 1e300)
				}
				want := f.Enclose(interval.Point(z))
				allowed := want.Add(interval.Symmetric(abs + rel*want.Mag()))
				if graph, value := runGraph(steps, z), f.Value(z); !allowed.Contains(graph) || !allowed.Contains(value) {
					t.Fatalf("%v at %v in %v: the graph gives %v and Value %v, outside %v", f, z, a, graph, value, allowed)
				}
			}
		}
	}
}

func TestExpansionPoints(t *testing.T) {
	for _, f := range everyKind(t) {
		if f.Class() == PiecewiseLinear || f.CheckBuildable() != nil {
			continue
		}
		square, carrier := f.Expansion()
		s := f.Series(interval.Point(square), 6)
		if s.N < 6 || s.C[1].Mig() == 0 || s.C[2].Mig() == 0 || f.Slope(carrier) == 0 {
			t.Errorf("%v: square %v with series %v, carrier %v", f, square, s.C[:s.N], carrier)
		}
		if len(f.Breaks()) == 0 && s.C[4].Mag() > 1e-5*s.C[5].Mag()*max(1, math.Abs(square)) {
			t.Errorf("%v: the fourth coefficient at %v is %v, not 0", f, square, s.C[4])
		}
	}
}

func TestClip(t *testing.T) {
	f, err := Clip(-0.5, 6)
	if err != nil {
		t.Fatal(err)
	}
	if steps := f.Graph(arith.Float32); steps[len(steps)-1].Op != "Clip" || f.Value(-9) != -0.5 || f.Value(2) != 2 || f.Value(1e9) != 6 {
		t.Errorf("Clip(-0.5, 6) is %v, with graph %v", f, steps)
	}
	for _, ends := range [][2]float64{{1, 1}, {0, 0.1}, {0, math.Inf(1)}, {math.NaN(), 1}} {
		if _, err := Clip(ends[0], ends[1]); err == nil {
			t.Errorf("Clip(%v) is accepted", ends)
		}
	}
}

func TestLipschitzOnALongTail(t *testing.T) {
	for _, name := range []string{"swish", "gelu"} {
		f, _ := Parse(name)
		for hi := -12.0; hi < 3; hi += 0.13 {
			bound, seen := f.LipschitzOn(interval.Interval{Lo: -1e9, Hi: hi}), 0.0
			for z := hi; z > -40; z -= 0.01 {
				seen = max(seen, math.Abs(f.Slope(z)))
			}
			if bound < seen*(1-1e-12) || hi < -2.4 && bound > 1.01*seen+1e-14 {
				t.Errorf("%s up to %v: the bound is %v, and the slope reaches %v", name, hi, bound, seen)
			}
		}
	}
}
