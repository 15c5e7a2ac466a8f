package table

import (
	"io"
	"strings"
	"testing"
)

func TestLimitsAreExact(t *testing.T) {
	for want, text := range map[string]func(past int) string{
		"the row after line 2 is longer than 2 MiB": func(past int) string { return "x,y\n1,2\n3," + strings.Repeat("a", maxRowBytes-3+past) + "\n5,6\n" },
		"line 1: the header has 20001 columns":      func(past int) string { return "x" + strings.Repeat(",", maxColumns-1+past) + "\n1\n" },
		`no column is named "x"`:                    func(past int) string { return strings.Repeat("title\n", maxTitleRows+past) + "x\n1\n" },
	} {
		if _, err := readAll(text(0), Options{Wanted: []string{"x"}}); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		if _, err := readAll(text(1), Options{Wanted: []string{"x"}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnOpenQuoteDoesNotSwallowAnEndlessFile(t *testing.T) {
	r, err := NewReader(io.MultiReader(strings.NewReader("x,y\n\""), endless{}), Options{Wanted: []string{"y"}})
	if err != nil {
		t.Fatal(err)
	}
	if r.Next() || !strings.Contains(r.Err().Error(), "unmatched quotation mark") {
		t.Errorf("got %v", r.Err())
	}
}
