package formula

import (
	"fmt"
	"strings"
	"testing"
)

func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestLimitsAreExact(t *testing.T) {
	const box = "x=0:1" // three terms
	for _, c := range []struct {
		limit   int
		problem func(n int) (text, box string)
	}{
		{MaxLength, func(n int) (string, string) {
			return strings.Repeat("#\n", 500_000) + strings.Repeat(" ", n-1_000_001) + "x", box
		}},
		{maxNesting, func(n int) (string, string) { return strings.Repeat("-", n-1) + "x", box }},
		{maxTerms, func(n int) (string, string) { return "x" + strings.Repeat("+x", n-3), box }},
		{MaxInputs, func(n int) (string, string) { return "x0", numbered(n, "x%d=0:1,") }},
		{MaxOutputs, func(n int) (string, string) { return strings.Repeat("x;", n), box }},
		{maxPairs, func(n int) (string, string) { return strings.Repeat("x0;", (n+999)/1000), numbered(1000, "x%d=0:1,") }},
		{maxDigits, func(n int) (string, string) { return strings.Repeat("7", n), box }},
		{maxExponent, func(n int) (string, string) { return fmt.Sprint("1e-", n), box }},
	} {
		if _, err := Parse(c.problem(c.limit)); err != nil {
			t.Errorf("at the limit %d: %v", c.limit, err)
		}
		if _, err := Parse(c.problem(c.limit + 1)); err == nil || !strings.Contains(err.Error(), fmt.Sprint(c.limit)) {
			t.Errorf("past the limit %d: got %v", c.limit, err)
		}
	}
}

func TestShortTextCannotMakeEndlessDigits(t *testing.T) {
	for _, text := range []string{
		"1e2000" + strings.Repeat("+1-1", 20_000),
		"p = 1e2000;" + strings.Repeat("x^p;", 9000),
		"p = 1e1000; q = -p; pwl(x" + numbered(5000, ",%[1]d0,p,%[1]d1,q") + ")",
	} {
		if _, err := Parse(text, "x=0:1"); err == nil || !strings.Contains(err.Error(), "digits in all") {
			t.Errorf("%.30s: got %v", text, err)
		}
	}
}
