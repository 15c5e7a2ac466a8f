package main

import (
	"bytes"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

func TestEvalPrintsOneJSONObjectHoweverItEnds(t *testing.T) {
	net := filepath.Join(t.TempDir(), "net.json")
	if run(t.Context(), []string{"compile", "2*x", "--box", "x=0:1", "--eps", "1e-9", "-o", net}, nil, io.Discard, io.Discard) != exitDone {
		t.Fatal("the network cannot be made")
	}
	batches := strings.Repeat("0.25\n", batchValues)
	for _, c := range []struct {
		rows         string
		status, want int
	}{{"", exitDone, 0}, {batches + "0.25\n", exitDone, batchValues + 1}, {"no\n", exitBadInput, 0}, {batches + "no\n", exitBadInput, batchValues}} {
		var out bytes.Buffer
		var result struct {
			Rows  [][]float64
			Error string
		}
		status := run(t.Context(), []string{"eval", net, "--json"}, strings.NewReader("x\n"+c.rows), &out, io.Discard)
		err := json.Unmarshal(out.Bytes(), &result)
		if err != nil || status != c.status || len(result.Rows) != c.want || (result.Error == "") != (status == exitDone) || c.want > 0 && result.Rows[c.want-1][0] != 0.5 {
			t.Errorf("on %d bytes: status %d, %d rows, error %q, %v", len(c.rows), status, len(result.Rows), result.Error, err)
		}
	}
}
