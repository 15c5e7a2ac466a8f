package epsnet_test

import (
	"bytes"
	"encoding/csv"
	"math"
	"strconv"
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
