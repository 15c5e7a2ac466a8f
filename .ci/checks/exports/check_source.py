"""gcc -Wall -Werror and go vet accept generated code, which stays within run_bound for every activation."""
import pathlib

import numpy as np

from common import POINTS, TYPES, compile_example, epsnet, require_within, run

ACTIVATIONS = ("relu leaky-relu sigmoid tanh isru soft-clipping softplus swish repu elu isrlu softsign sqnl arctan gelu "
               "pwl:-1:0,0:0,6:6,7:6 pwl:-2:1,-1:0,0:0.5,0.3:2,1:0.7").split()

C_MAIN = """#include <stdio.h>
void NAME_eval(const TYPE x[2], TYPE y[2]);
int main(void) {
    TYPE x[2], y[2];
    while (fread(x, sizeof x, 1, stdin) == 1) {
        NAME_eval(x, y);
        fwrite(y, sizeof y, 1, stdout);
    }
    return 0;
}
"""
GO_MAIN = """package main

import (
	"encoding/binary"
	"os"
	"testing"
)

func serve[T any](f func([2]T) [2]T) {
	var x [2]T
	if testing.AllocsPerRun(1, func() { f(x) }) != 0 {
		panic("it allocates")
	}
	for binary.Read(os.Stdin, binary.NativeEndian, &x) == nil {
		binary.Write(os.Stdout, binary.NativeEndian, f(x))
	}
}

func main() {
	switch os.Args[1] {
CASES	}
}
"""


def check(label, command, precision, run_bounds):
    outputs = run(*command, input=POINTS.astype(TYPES[precision]).tobytes())
    require_within(label, np.frombuffer(outputs, TYPES[precision]), run_bounds)


pathlib.Path("go").mkdir()
pathlib.Path("go/go.mod").write_text("module generated\n\ngo 1.21\n")
pathlib.Path("go/main.go").write_text("package main\n")
made = {}
for activation in ACTIVATIONS:
    for precision, c_type in (("float64", "double"), ("float32", "float")):
        name, label = f"n{len(made)}", f"{activation} in {precision}"
        made[name] = label, precision, compile_example(activation, precision, "net.json")
        epsnet("export", "net.json", "-o", f"{name}.c")
        epsnet("export", "net.json", "-o", f"go/{name}.go")
        pathlib.Path("main.c").write_text(C_MAIN.replace("NAME", name).replace("TYPE", c_type))
        run("gcc", "-std=c99", "-O2", "-Wall", "-Wextra", "-Wdouble-promotion", "-pedantic", "-Werror", f"{name}.c", "main.c", "-o", "net", "-lm")
        check("C, " + label, ["./net"], *made[name][1:])

cases = "".join(f'\tcase "{name}":\n\t\tserve({name.upper()})\n' for name in made)
pathlib.Path("go/main.go").write_text(GO_MAIN.replace("CASES", cases))
assert not run("gofmt", "-l", "go")
run("go", "vet", "-C", "go", ".")
run("go", "build", "-C", "go", "-o", "net", ".")
for name, (label, precision, run_bounds) in made.items():
    check("Go, " + label, ["go/net", name], precision, run_bounds)
print(f"{len(made)} networks in C and in Go stay within their run bounds")
