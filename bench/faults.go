package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func init() {
	register("faults", "break the checker in many ways, and see that a test fails each time; "+
		"further arguments pick faults by file or name", benchFaults)
}

// fault makes the checker unsound by replacing a text that stands exactly once in a file under internal/.
type fault struct{ file, name, text, replacement string }

// checkerPackages are those whose tests should catch a fault, from the lowest layer up. The last is the root package.
var checkerPackages = []string{
	"num/interval", "num/taylor", "num/arith", "sigma", "quant", "formula", "spec", "witness", "model",
	"check/algebra", "check/enclose", "check/rounding", "check/domain", "check/neurons", "check/piecewise", "check/direct",
	"check/equality", "check/limit", "check/replay",
	"check", "check/verify", "format/chain", "format/onnx", "build", "format/source", "format/milp", "format/knots", "..",
}

func benchFaults() error {
	chosen := slices.DeleteFunc(slices.Clone(faults), func(f fault) bool {
		picks := func(part string) bool { return strings.Contains(f.file+" "+f.name, part) }
		return len(os.Args) > 2 && !slices.ContainsFunc(os.Args[2:], picks)
	})
	if len(chosen) == 0 {
		return fmt.Errorf("no fault has %q in its file or name", os.Args[2:])
	}
	var stale error
	for _, f := range chosen {
		_, err := f.source()
		stale = errors.Join(stale, err)
	}
	if stale != nil {
		return stale
	}
	if test, err := firstFailure(checkerPackages); err != nil || test != "" {
		return errors.Join(fmt.Errorf("the tests must pass before anything is broken, but they do not: %s", test), err)
	}
	scratch, err := os.MkdirTemp("", "faults")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	fmt.Println("| file | fault | caught by |\n|---|---|---|")
	caught := 0
	for _, f := range chosen {
		switch test, err := f.try(scratch); {
		case err != nil:
			fmt.Printf("| %s | %s | ERROR |\n", f.file, f.name)
			fmt.Fprintln(os.Stderr, err)
		case test == "":
			fmt.Printf("| %s | %s | NOTHING |\n", f.file, f.name)
		default:
			fmt.Printf("| %s | %s | %s |\n", f.file, f.name, test)
			caught++
		}
	}
	fmt.Printf("\n%d of %d faults were caught.\n", caught, len(chosen))
	if caught < len(chosen) {
		return errors.New("write a test for each fault that nothing caught, and mend each that gave an error")
	}
	return nil
}

// source returns the file with the fault in it.
func (f fault) source() ([]byte, error) {
	source, err := os.ReadFile(filepath.Join("internal", f.file))
	if err != nil {
		return nil, fmt.Errorf("%w; run this from the root of the repository", err)
	}
	if count := bytes.Count(source, []byte(f.text)); count != 1 {
		return nil, fmt.Errorf("fault %q: %q stands %d times in %s, not once; update its row in bench/", f.name, f.text, count, f.file)
	}
	return bytes.Replace(source, []byte(f.text), []byte(f.replacement), 1), nil
}

// try returns the first test that fails with the fault in place, if any. The tree itself is not touched.
func (f fault) try(scratch string) (string, error) {
	source, err := f.source()
	if err != nil {
		return "", err
	}
	broken, overlay := filepath.Join(scratch, "broken.go"), filepath.Join(scratch, "overlay.json")
	mapping, err := json.Marshal(map[string]map[string]string{"Replace": {filepath.Join("internal", f.file): broken}})
	if err := errors.Join(err, os.WriteFile(broken, source, 0o600), os.WriteFile(overlay, mapping, 0o600)); err != nil {
		return "", err
	}
	return firstFailure(checkerPackages[slices.Index(checkerPackages, path.Dir(f.file)):], "-overlay", overlay)
}

var failedTest = regexp.MustCompile(`(?m)^--- FAIL: (\w+)`)

// firstFailure tests the packages in turn. A build that fails, or a time-out, names no test and so is an error.
func firstFailure(packages []string, flags ...string) (string, error) {
	for _, pkg := range packages {
		args := slices.Concat([]string{"test", "-vet=off", "-failfast"}, flags, []string{"./internal/" + pkg})
		output, err := exec.Command("go", args...).CombinedOutput()
		if match := failedTest.FindSubmatch(output); match != nil {
			return strings.Replace(path.Base(pkg), "..", "epsnet", 1) + "." + string(match[1]), nil
		} else if err != nil {
			return "", fmt.Errorf("testing %s: %w\n%.2000s", pkg, err, output)
		}
	}
	return "", nil
}
