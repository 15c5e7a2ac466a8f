package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/activation"
)

// scratch is a folder that lasts as long as the benchmark.
var scratch string

// fatal is what ends a benchmark whose set-up has failed, since nothing could be measured after it. main recovers it.
type fatal struct{ error }

func ensure(err error) {
	if err != nil {
		panic(fatal{err})
	}
}

func must[T any](value T, err error) T {
	ensure(err)
	return value
}

func failf(format string, args ...any) { ensure(fmt.Errorf(format, args...)) }

// sharedPath locates a file of the benchmark data, which is kept beside the project.
func sharedPath(parts ...string) string {
	return filepath.Join(cmp.Or(os.Getenv("EPSNET_SHARED"), "../shared"), filepath.Join(parts...))
}

// readTSV returns the rows below a file's header.
func readTSV(path string) [][]string {
	reader := csv.NewReader(bytes.NewReader(must(os.ReadFile(path))))
	reader.Comma = '\t'
	return must(reader.ReadAll())[1:]
}

// runPython returns what a script prints.
func runPython(script string, args ...string) []byte {
	command := exec.Command(cmp.Or(os.Getenv("EPSNET_PYTHON"), "python3"), append([]string{script}, args...)...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		failf("%s: %w; run from the project's root, with a Python that has the peers in $EPSNET_PYTHON", script, err)
	}
	return output
}

// timedCompile returns a model with the CPU time of building, proving and saving it.
func timedCompile(formula, box string, options epsnet.Options) (*epsnet.Model, float64, error) {
	runtime.GC()
	start := cpuSeconds()
	m, err := epsnet.Compile(context.Background(), formula, box, options)
	if err == nil {
		err = m.Save(filepath.Join(scratch, "net.json"))
	}
	return m, cpuSeconds() - start, err
}

func named(name string) activation.Activation { return must(activation.Parse(name)) }

func systemMiB() uint64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.Sys >> 20
}
