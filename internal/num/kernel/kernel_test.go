package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// Small whole numbers make every sum exact, so each instruction set must equal the plain loops here bit for bit.
func wholeNumbers[T Float](random *rand.Rand, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(random.IntN(17) - 8)
	}
	return x
}

func randomMatrix[T Float](random *rand.Rand, rows, cols int) Matrix[T] {
	stride := cols + random.IntN(3)
	return Matrix[T]{rows, cols, stride, wholeNumbers[T](random, rows*stride)}
}

func transpose[T Float](m Matrix[T]) Matrix[T] {
	t := NewMatrix[T](m.Cols, m.Rows)
	for i := range m.Rows {
		for j, x := range m.Row(i) {
			t.Row(j)[i] = x
		}
	}
	return t
}

func same[T Float](x, y []T) bool {
	return slices.EqualFunc(x, y, func(a, b T) bool { return a == b || math.IsNaN(float64(a)) && math.IsNaN(float64(b)) })
}

func everywhere(t *testing.T, double, single func(*testing.T, *rand.Rand)) {
	for name := range EachSet() {
		t.Run(name+"/float64", func(t *testing.T) { double(t, rand.New(rand.NewPCG(1, 64))) })
		t.Run(name+"/float32", func(t *testing.T) { single(t, rand.New(rand.NewPCG(1, 32))) })
	}
}

func TestProducts(t *testing.T) { everywhere(t, testProducts[float64], testProducts[float32]) }

func testProducts[T Float](t *testing.T, random *rand.Rand) {
	shapes := [][3]int{{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {cacheRows + 7, cacheDepth + 3, 5}, {6, 9, cacheRows + 50}}
	for cols := range 100 {
		shapes = append(shapes, [3]int{1 + random.IntN(13), 1 + random.IntN(9), cols})
	}
	for _, shape := range shapes {
		a, b := randomMatrix[T](random, shape[0], shape[1]), randomMatrix[T](random, shape[1], shape[2])
		check := func(name string, a, b Matrix[T], product func(c Matrix[T])) {
			got := randomMatrix[T](random, a.Rows, b.Cols)
			want := slices.Clone(got.Data) // what lies between the rows must stay
			for i := range a.Rows {
				row := want[i*got.Stride:][:got.Cols]
				clear(row)
				for k, w := range a.Row(i) {
					plainAxpy(w, b.Row(k), row)
				}
			}
			if product(got); !same(got.Data, want) {
				t.Fatalf("%s is wrong for shape %v", name, shape)
			}
		}
		check("Mul", a, b, func(c Matrix[T]) { Mul(c, a, b) })
		check("MulAT", a, b, func(c Matrix[T]) { MulAT(c, transpose(a), b) })
		check("MulBT", a, b, func(c Matrix[T]) { MulBT(c, a, transpose(b)) })
		check("Gram", transpose(b), b, func(c Matrix[T]) { Gram(c, b) })
	}
}

func TestDotAndAxpy(t *testing.T) { everywhere(t, testDotAndAxpy[float64], testDotAndAxpy[float32]) }

func testDotAndAxpy[T Float](t *testing.T, random *rand.Rand) {
	for n := range 150 {
		x, y := wholeNumbers[T](random, n), wholeNumbers[T](random, n+40)
		if got, want := Dot(x, y), plainDot(x, y); got != want {
			t.Fatalf("Dot of %d numbers is %v, want %v", n, got, want)
		}
		want := slices.Clone(y)
		plainAxpy(3, x, want)
		if Axpy(3, x, y); !same(y, want) {
			t.Fatalf("Axpy of %d numbers is %v, want %v", n, y, want)
		}
	}
}

func TestAffine(t *testing.T) { everywhere(t, testAffine[float64], testAffine[float32]) }

func testAffine[T Float](t *testing.T, random *rand.Rand) {
	narrow, wide := Tiles[T]()
	for trial := range 200 {
		rows, points := 1+random.IntN(23), []int{narrow, wide}[trial%2]
		density, rectify := []float64{0.2, 0.9, 1}[trial%3], trial%5 < 3
		s := Sparse[T]{Columns: 1 + random.IntN(14), Bias: wholeNumbers[T](random, rows), Counts: make([]uint32, rows)}
		src, dst := wholeNumbers[T](random, s.Columns*points), wholeNumbers[T](random, (rows+1)*points)
		if density == 1 {
			src[random.IntN(len(src))] = T(math.NaN())
		}
		want := slices.Clone(dst)
		var pattern uint64 // rows that share one read the same sources
		for i := range rows {
			if i == 0 || random.IntN(3) == 0 {
				pattern = random.Uint64()
			}
			row, reads := want[i*points:][:points], rand.New(rand.NewPCG(pattern, 0))
			copy(row, slices.Repeat(s.Bias[i:i+1], points))
			for k, w := range wholeNumbers[T](random, s.Columns) {
				if reads.Float64() < density {
					s.Weights, s.Sources, s.Counts[i] = append(s.Weights, w), append(s.Sources, uint32(k)), s.Counts[i]+1
					plainAxpy(w, src[k*points:][:points], row)
				}
			}
			for j := 0; rectify && j < points; j++ {
				row[j] = max(row[j], 0)
			}
		}
		if NewAffine(s, rectify).Apply(dst, src, points); !same(dst, want) {
			t.Fatalf("%+v on %d points gives\n%v, want\n%v", s, points, dst, want)
		}
	}
}

func TestAdamAgreesWithItsTwin(t *testing.T) {
	var want []float32
	for name := range EachSet() {
		random := rand.New(rand.NewPCG(3, 3))
		const n = 107
		state, mask := make([]float32, 3*n), wholeNumbers[float32](random, n)
		copy(state, wholeNumbers[float32](random, n))
		for range 5 {
			step := AdamStep{Gain1: 0.1, Gain2: 0.01, Shrink: 0.99, Rate: 0.3, Epsilon: 0.001, Limit: 6, Nudge: 0.0001}
			Adam(state[:n], wholeNumbers[float32](random, n), state[n:2*n], state[2*n:], mask, &step)
		}
		if want == nil {
			want = state
		} else if !slices.Equal(state, want) {
			t.Errorf("%s gives\n%v, want\n%v", name, state, want)
		}
	}
}

func TestVectorSetsGiveTheSameBits(t *testing.T) {
	for i := 2; i < len(available); i++ {
		if !agree(available[i-1], available[i]) {
			t.Errorf("%s differs from the set before it", available[i].name)
		}
	}
}

// Each routine of a copy of a vector set is replaced in turn by one that does nothing.
func TestASetWithAnyFaultyRoutineIsPassedOver(t *testing.T) {
	if len(available) == 1 {
		t.Skip("no vector set")
	}
	sound, wider := available[1], *available[len(available)-1]
	wider.float64.curves, wider.float32.curves = slices.Clone(wider.float64.curves), slices.Clone(wider.float32.curves)
	sets, faults := []*instructionSet{&plain, sound, &wider}, 0
	var damage func(path string, v reflect.Value)
	damage = func(path string, v reflect.Value) {
		v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // so that it may be set
		switch v.Kind() {
		case reflect.Struct:
			for field, value := range v.Fields() {
				damage(path+"."+field.Name, value)
			}
		case reflect.Array, reflect.Slice:
			for i := range v.Len() {
				damage(fmt.Sprint(path, i), v.Index(i))
			}
		case reflect.Func:
			routine := reflect.ValueOf(v.Interface())
			v.Set(reflect.MakeFunc(v.Type(), func([]reflect.Value) (results []reflect.Value) {
				for result := range v.Type().Outs() {
					results = append(results, reflect.Zero(result))
				}
				return results
			}))
			if faults++; path != ".spin" && choose(sets, "") != sound {
				t.Errorf("a fault in %s goes unseen", path)
			}
			v.Set(routine)
		}
	}
	damage("", reflect.ValueOf(&wider).Elem())
	if faults < 50 || choose(sets, "") != &wider {
		t.Errorf("after %d faults, all mended, the wider set is not chosen", faults)
	}
}

func TestGather(t *testing.T) {
	src := wholeNumbers[float32](rand.New(rand.NewPCG(1, 1)), 100)
	for stride := 1; stride < 6; stride++ {
		for n := range 14 {
			row := slices.Repeat([]float32{0.5}, n+1)
			want := slices.Clone(row)
			for j := range n {
				want[j] = src[j*stride]
			}
			if Gather(row[:n], src[:max((n-1)*stride+1, 0)], stride); !same(row, want) {
				t.Errorf("%d numbers, %d apart: got %v, want %v", n, stride, row, want)
			}
		}
	}
}

func TestWrongShapesPanicBeforeTheyReachAssembly(t *testing.T) {
	square := NewMatrix[float64](8, 8)
	for name, call := range map[string]func(){
		"shapes":  func() { Mul(square, square, NewMatrix[float64](7, 8)) },
		"storage": func() { Mul(square, square, Matrix[float64]{8, 8, 8, make([]float64, 63)}) },
		"vector":  func() { Dot(square.Data, square.Data[:32]) },
		"gather":  func() { Gather(make([]float64, 8), square.Data[:14], 2) },
		"source":  func() { NewAffine(Sparse[float64]{1, []float64{0}, []float64{1}, []uint32{1}, []uint32{1}}, false) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func TestChoose(t *testing.T) {
	if named, other := choose(available, "go"), choose(available, ""); named != &plain || other != available[len(available)-1] {
		t.Errorf(`"go" chooses %s and "" chooses %s`, named.name, other.name)
	}
}

func BenchmarkGram(b *testing.B) {
	j, g := randomMatrix[float64](rand.New(rand.NewPCG(1, 1)), 4000, 500), NewMatrix[float64](500, 500)
	for b.Loop() {
		Gram(g, j)
	}
	b.ReportMetric(4000*500*500*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}
