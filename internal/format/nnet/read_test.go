package nnet

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

const scaled = `// two inputs, with means and ranges
2,2,1,2,
2,2,1,
0,
-1,-3e38,
2,3e38,
0.5,1,10,
3,4,7,
1,-1,
2,0.5,
0.25,
-1,
1,-2,
3,
`

func TestClampsAndScales(t *testing.T) {
	m, err := Decode([]byte(scaled))
	if err != nil {
		t.Fatal(err)
	}
	for _, point := range [][]float64{{0, 0}, {1.5, -2}, {9, 3}, {-9, -30}} {
		a, b := (min(max(point[0], -1), 2)-0.5)/3, (point[1]-1)/4
		want, got := 7*(max(a-b+0.25, 0)-2*max(2*a+b/2-1, 0)+3)+10, []float64{0}
		if err := m.Network.Eval(got, point); err != nil || math.Abs(got[0]-want) > 1e-13 {
			t.Errorf("at %v: got %v, %v, want %v", point, got, err, want)
		}
	}
	if m.Slack == nil {
		t.Error("a division by 3 left no slack")
	}
}

func TestDamage(t *testing.T) {
	for _, c := range [][3]string{
		{"2,2,1,2,", "2e9,2,1,2,", "line 2"},
		{"2,2,1,\n", "2,16000000,1,\n", "more than 1000000 neurons"},
		{"2,2,1,\n", "3,2,1,\n", "must begin with the 2 inputs"},
		{"2,0.5,", "2,0,5,", "line 10"},
		{"2,0.5,", "2,nan,", "not a number"},
		{"2,0.5,", "2,inf,", "not a finite"},
		{"3,4,7", "0,4,7", "ranges"},
		{"-1,-3e38", "5,-3e38", "backwards"},
		{"\n3,\n", "\n3,\n4,\n", "more numbers follow"},
	} {
		if _, err := Decode([]byte(strings.Replace(scaled, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestTheFlagLineMayHoldAnything(t *testing.T) {
	want, err := Decode([]byte(scaled))
	if err != nil {
		t.Fatal(err)
	}
	for _, flag := range []string{"unused", "False,", "0,0,0,", "", "// no longer used", "\n0,\n", "// the flag\n0,"} {
		got, err := Decode([]byte(strings.Replace(scaled, "\n0,\n", "\n"+flag+"\n", 1)))
		if err != nil || !reflect.DeepEqual(got.Network.Layers(), want.Network.Layers()) {
			t.Errorf("%q: %v", flag, err)
		}
	}
}

func TestLongLinesAreWarnedOf(t *testing.T) {
	m, err := Decode([]byte("1,1,1,1\n1,1\n0\n-inf\ninf\n0,0\n1,1\n2\n3\n"))
	if err != nil {
		t.Fatal(err)
	}
	for length, want := range map[int]int{10_000: 0, 10_240: 1} {
		m.Formula = strings.Repeat("1", length)
		if _, warnings, err := Encode(m.Named()); err != nil || len(warnings) != want {
			t.Errorf("a comment of %d bytes: %q, %v", length, warnings, err)
		}
	}
}
