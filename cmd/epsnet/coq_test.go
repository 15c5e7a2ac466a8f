package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The files that CI has Coq check must be written, and must between them use every constructor of the certificate's language.
func TestSampleTheoremsUseEveryStep(t *testing.T) {
	var certificates string
	for _, args := range sampleTheorems(t) {
		path := filepath.Join(t.TempDir(), "net.v")
		root := newRoot()
		root.SetArgs(append(args, "-o", path))
		root.SetOut(io.Discard)
		root.SetErr(io.Discard)
		if err := root.ExecuteContext(t.Context()); err != nil {
			t.Errorf("%v: %v", args, err)
			continue
		}
		_, certificate, _ := strings.Cut(readText(t, path), "(** * Part 3")
		certificates += certificate
	}
	var library string
	files, _ := filepath.Glob("../../internal/format/coq/library/*.v")
	for _, file := range files {
		library += readText(t, file)
	}
	types := regexp.MustCompile(`(?s)Inductive (?:rule|inference|step|node) :=(.*?)\.\n`).FindAllStringSubmatch(library, -1)
	if len(types) != 4 {
		t.Fatalf("found %d of the library's 4 types", len(types))
	}
	for _, definition := range types {
		for _, constructor := range regexp.MustCompile(`\| (\w+)`).FindAllStringSubmatch(definition[1], -1) {
			name := constructor[1]
			if name != "Skip" && name != "Then" && !regexp.MustCompile(`\b`+name+`\b`).MatchString(certificates) { // those two make up a list
				t.Errorf("no sample uses %s; add one to testdata/theorems.list", name)
			}
		}
	}
}

func sampleTheorems(t *testing.T) (commands [][]string) {
	witnesses, _ := filepath.Glob("../../testdata/witness/accepted/*.json")
	for _, path := range witnesses {
		commands = append(commands, []string{"export", path})
	}
	for line := range strings.Lines(readText(t, "testdata/theorems.list")) {
		if fields := strings.Split(line, "|"); !strings.HasPrefix(line, "#") {
			commands = append(commands, append([]string{"compile", fields[1], "--box", fields[2]}, strings.Fields(fields[3])...))
		}
	}
	return commands
}

func readText(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
