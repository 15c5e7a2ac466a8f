package main

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet"
)

func TestBinaryRowsGiveTheNetworksValues(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "net.json")
	call := func(stdin []byte, args ...string) (status int, stdout []byte, stderr string) {
		var out, messages bytes.Buffer
		status = run(t.Context(), args, bytes.NewReader(stdin), &out, &messages)
		return status, out.Bytes(), messages.String()
	}
	if status, _, stderr := call(nil, "compile", "x*y; x-y", "--box=x=0:1,y=0:1", "--where=x+y<=1.5", "--eps=0.1", "--method=structural",
		"-o", filepath.Join(folder, "net.c"), "--keep", path); status != exitDone {
		t.Fatal(stderr)
	}
	m, err := epsnet.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	points := []float64{2, 0, 1, 1}
	for k := range batchValues { // enough for several batches, of which the last is not full
		points = append(points, float64(k)/batchValues, 0.25)
	}
	want, got := make([]float64, len(points)), make([]float64, len(points))
	if err := m.Network.Eval(want, points); err != nil {
		t.Fatal(err)
	}
	data, _ := binary.Append(nil, binary.LittleEndian, points)
	status, stdout, stderr := call(data, "eval", path, "--binary")
	if size, _ := binary.Decode(stdout, binary.LittleEndian, got); status != exitDone || size != len(stdout) || !slices.Equal(got, want) {
		t.Errorf("status %d and %d bytes, which are not the network's values: %s", status, len(stdout), stderr)
	}
	for _, warning := range []string{"input x: 1 row outside the box's range 0:1", "1 row outside the part of the box where x+y<=1.5"} {
		if !strings.Contains(stderr, warning) {
			t.Errorf("no warning %q in %q", warning, stderr)
		}
	}
	if status, _, stderr := call(data[:40], "eval", path, "--binary"); status != exitBadInput || !strings.Contains(stderr, "inside row 3") {
		t.Errorf("a cut row gives status %d and %q", status, stderr)
	}
}
