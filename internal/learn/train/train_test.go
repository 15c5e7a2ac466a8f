package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// sample has a continuous input far from 0, a binary one, one with four values and a constant one.
func sample(classify bool) (data Data, rows []int) {
	random := rand.New(rand.NewPCG(1, 1))
	if classify {
		data.Loss = Hinge
	}
	for i := range 128 {
		u, flag, level := random.Float64(), float64(i%2), float64(random.IntN(4))
		y := math.Sin(6*u) + flag - level/3
		if classify {
			y = math.Copysign(1, y)
		} else {
			y = 50 + 10*y
		}
		data.X, data.Y, rows = append(data.X, 1000+20*u, flag, level, 3), append(data.Y, y), append(rows, i)
	}
	return data, rows
}

func smallPlan(t *testing.T, name string) Plan {
	f, err := sigma.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return Plan{Activation: f, Members: 1, Depth: 2, Width: 16, Ramps: 8, Sparsity: 250, RampGain: 0.5, Decay: 0.05, Steps: 500, Batch: 128}
}

func TestGradientMatchesDifferences(t *testing.T) {
	for _, name := range []string{"swish", "sigmoid"} {
		data, rows := sample(false)
		trainer := New(data, smallPlan(t, name))
		m := trainer.newMember()
		trainer.initialise(m, rand.New(rand.NewPCG(2, 2)))
		p := trainer.newPass(m)
		loss := func() (sum float64) {
			p.forward(rows)
			for i, score := range p.scores.Data {
				sum += math.Pow(float64(score)-trainer.standardise(data.Y[i]), 2) / 2 / float64(len(rows))
			}
			return sum
		}
		loss()
		p.backward(rows)
		for i, w := range m.all {
			const h = 0.02
			m.all[i] = w + h
			above := loss()
			m.all[i] = w - h
			want := (above - loss()) / (2 * h)
			m.all[i] = w
			if got := float64(p.gradient.all[i]); math.Abs(got-want) > 0.02*math.Abs(want)+5e-5 {
				t.Fatalf("%s: parameter %d has the gradient %v, and the difference %v", name, i, got, want)
			}
		}
	}
}

func TestEveryActivationLearnsAndMerges(t *testing.T) {
	names := append(sigma.Names(), "leaky-relu:0.5", "elu:3", "pwl:-1:0,0:0,6:6,7:6", "pwl:-1:1,0:0,1:1", "pwl:0:1,1:1,2:3")
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "repu" }) {
		for _, classify := range []bool{false, true} {
			data, rows := sample(classify)
			trainer := New(data, smallPlan(t, name))
			m, err := trainer.Train(t.Context(), rows, 1, func() {})
			if err != nil {
				t.Fatal(err)
			}
			net, err := trainer.Merge(m)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			p := trainer.newPass(m)
			p.forward(rows)
			squares := 0.0
			for i, y := range predict(t, net, data.X) {
				want := float64(p.scores.Data[i])
				if classify {
					want = min(max(want, -1), 1)
				}
				if got := trainer.standardise(y); !(math.Abs(got-want) < 0.02) {
					t.Fatalf("%s: row %d is %v merged and %v as trained", name, i, got, want)
				}
				squares += math.Pow(trainer.standardise(y)-trainer.standardise(data.Y[i]), 2) / float64(len(rows))
			}
			if squares > 0.1 {
				t.Errorf("%s, classify %v: the mean squared error is %v", name, classify, squares)
			}
			reach := 1.001 * (trainer.hi - trainer.lo)
			for _, y := range predict(t, net, []float64{1e6, -1e4, 1e4, 0, -1e6, 1e4, -1e4, 9}) {
				if !(math.Abs(trainer.standardise(y)-(trainer.lo+trainer.hi)/2) <= reach) {
					t.Errorf("%s: the output %v far from the data is not clipped", name, y)
				}
			}
			if last := net.Layers()[net.Size().Depth-1].Activation; classify && !sigma.Func(last).IsReLU() {
				t.Errorf("%s: the classifier ends in %v", name, last)
			}
		}
	}
}

func predict(t *testing.T, net *network.Network, x []float64) []float64 {
	y := make([]float64, len(x)/net.Inputs())
	if err := net.Eval(y, x); err != nil {
		t.Fatal(err)
	}
	return y
}

func TestLimitOnNonzerosHolds(t *testing.T) {
	data, rows := sample(false)
	for _, name := range []string{"relu", "leaky-relu", "sigmoid"} {
		for _, limit := range []int{100, 170, 300} {
			plan, ok := smallPlan(t, name).Within(limit, len(rows), data.Inputs())
			if !ok {
				t.Fatalf("%s does not fit in %d", name, limit)
			}
			trainer := New(data, plan)
			m, _ := trainer.Train(t.Context(), rows, 1, func() {})
			if net, err := trainer.Merge(m); err != nil || net.Size().Nonzeros > limit {
				t.Errorf("%s within %d: %v", name, limit, err)
			}
		}
	}
}

func TestMergeRefusesANetworkOutsideItsClass(t *testing.T) {
	data, _ := sample(false)
	trainer := New(data, smallPlan(t, "relu"))
	unpruned := trainer.newMember()
	trainer.initialise(unpruned, rand.New(rand.NewPCG(2, 2)))
	if _, err := trainer.Merge(unpruned); err == nil {
		t.Error("an unpruned member passed the check")
	}
}
