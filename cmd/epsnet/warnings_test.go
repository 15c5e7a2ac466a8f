package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A warning may say that a file was read with another meaning than its maker's, so no command may keep it back.
func TestEachCommandWarnsOfHowAFileWasRead(t *testing.T) {
	folder := t.TempDir()
	path, other := filepath.Join(folder, "net.onnx"), filepath.Join(folder, "other.json")
	call := func(args ...string) string {
		var messages strings.Builder
		if status := run(t.Context(), args, strings.NewReader("x\n0.5\n"), io.Discard, &messages); status != exitDone {
			t.Fatalf("%v: status %d: %s", args, status, &messages)
		}
		return messages.String()
	}
	call("compile", "abs(x)", "--box=x=-1:1", "--eps=0.1", "--method=structural", "-o", other)
	call("combine", "sum", other, other, "-o", path) // which has no claim
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	data[len(data)-1] = 99 // the opset
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"info", path}, {"eval", path}, {"verify", path, "--box=x=0:1"}, {"export", path, "-o", other}, {"combine", "sum", path, other, "-o", other},
	} {
		if messages := call(args...); !strings.Contains(messages, "opset 99") {
			t.Errorf("%s says only %q", args[0], messages)
		}
	}
}
