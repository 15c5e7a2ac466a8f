//go:build ieee1788

package interval_test

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	. "github.com/epsnet/epsnet/internal/num/interval"
)

// TestIEEE1788 reads the vectors of libieeep1788 from the file that $EPSNET_IEEE1788 names.
// Each row has an operation, one or two operands and the tightest result.
func TestIEEE1788(t *testing.T) {
	data, err := os.ReadFile(os.Getenv("EPSNET_IEEE1788"))
	if err != nil {
		t.Fatal(err)
	}
	operations := map[string]func(x, y Interval) Interval{
		"min": Interval.Min, "max": Interval.Max, "pow": Interval.Pow,
		"pown":  func(x, n Interval) Interval { return x.PowInt(int(n.Lo)) },
		"recip": func(x, _ Interval) Interval { return x.Recip() },
		"sqr":   func(x, _ Interval) Interval { return x.Sqr() },
	}
	for _, op := range arithmetic {
		operations[op.name] = op.enclose
	}
	for op, enclose := range unary {
		operations[op.String()] = func(x, _ Interval) Interval { return enclose(x) }
	}
	parse := func(text string) Interval {
		ends := strings.Split(text, ":")
		lo, loErr := strconv.ParseFloat(ends[0], 64)
		hi, hiErr := strconv.ParseFloat(ends[len(ends)-1], 64)
		if text != "" && (loErr != nil || hiErr != nil) {
			t.Fatalf("%q is not an interval", text)
		}
		return Interval{lo, hi}
	}
	rows := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
	if len(rows) == 0 {
		t.Fatal("there are no vectors")
	}
	tight := 0
	for _, row := range rows {
		fields := strings.Split(row, "\t")
		got, want := operations[fields[0]](parse(fields[1]), parse(fields[2])), parse(fields[3])
		if !got.Encloses(want) {
			t.Errorf("%s: got %x", row, got)
		}
		if want.Widen(1e-12 * math.Max(want.Mag(), 1)).Encloses(got) {
			tight++
		}
	}
	t.Logf("%d vectors, %d of them within 1e-12 of the tightest result", len(rows), tight)
	if tight < len(rows)*9/10 {
		t.Error("too few are tight")
	}
}
