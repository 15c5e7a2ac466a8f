package epsnet_test

import (
	"bytes"
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/epsnet/epsnet"
)

func TestATableOfKnotsIsTheNetwork(t *testing.T) {
	m, err := epsnet.Compile(t.Context(), "sin(x)", "x=0:30", epsnet.Options{Eps: 0.01, Method: "structural"})
	if err != nil || m.Network.Size().Depth < 2 {
		t.Fatalf("there is no deep network: %v", err)
	}
	var table bytes.Buffer
	if _, err := m.Write(t.Context(), &table, "knots.csv", epsnet.ExportOptions{}); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(&table).ReadAll()
	if err != nil || rows[0][0] != "x" || rows[1][0] != "0" || rows[len(rows)-1][0] != "30" {
		t.Fatalf("the table is %v, %v", rows, err)
	}
	cell := func(row, column int) float64 {
		value, _ := strconv.ParseFloat(rows[row][column], 64)
		return value
	}
	for i := 2; i < len(rows); i++ {
		for _, share := range []float64{0, 0.2, 0.5, 0.9} {
			x, y := cell(i-1, 0)+share*(cell(i, 0)-cell(i-1, 0)), cell(i-1, 1)+share*(cell(i, 1)-cell(i-1, 1))
			if cell(i, 0) <= cell(i-1, 0) || math.Abs(y-math.Sin(x)) > m.Certificate.Outputs[0].Bound+1e-12 {
				t.Fatalf("the rows %v and %v give %v at %v", rows[i-1], rows[i], y, x)
			}
		}
	}
}

func TestAFileThatMayNotBeTheNetworkDrawsAWarning(t *testing.T) {
	const head = `{"format": "epsnet", "version": 2, "inputs": ["x"], "box": "x=0:2", "precision": "float64", `
	// This rises by 1, just after x = 1. No float lies on a rise that is much steeper than 1e15.
	step := func(steepness string) string {
		return `"layers": [{"activation": "relu", "neurons": [{"from": [0], "weights": [1], "bias": -1}]},
			{"activation": "relu", "neurons": [{"from": [0], "weights": [-` + steepness + `], "bias": 1}]},
			{"activation": "identity", "neurons": [{"from": [0], "weights": [-1], "bias": 1}]}]}`
	}
	// This is the same, as the difference of two neurons that float64 cannot tell apart.
	const cancelling = `"layers": [
		{"activation": "relu", "neurons": [{"from": [0], "weights": [1e17], "bias": 0}, {"from": [0], "weights": [1e17], "bias": -1}]},
		{"activation": "identity", "neurons": [{"from": [0, 1], "weights": [1, -1], "bias": 0}]}]}`
	for _, c := range []struct{ text, name, want string }{
		{step("1e3"), "knots.csv", ""},
		{step("1e17"), "knots.csv", "rounding to float64"},
		{cancelling, "knots.csv", "rounding to float64"},
		{cancelling, "model.lp", "rounding to float64"},
		{`"where": ["x>=1"], ` + step("1e3"), "knots.csv", "outside the conditions"},
	} {
		m, err := epsnet.Read(strings.NewReader(head+c.text), "net.json")
		if err != nil {
			t.Fatal(err)
		}
		warnings, err := m.Write(t.Context(), io.Discard, c.name, epsnet.ExportOptions{})
		if got := strings.Join(warnings, "\n"); err != nil || !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s of %s: the warnings are %q, not %q (%v)", c.name, c.text, got, c.want, err)
		}
	}
}
