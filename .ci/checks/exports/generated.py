"""Builds the generated C and Go of many networks into programs that all answer alike: PROGRAM NAME MODE maps stdin to stdout."""
import dataclasses
import os
import pathlib
import re
import subprocess

import numpy as np

from common import EPSNET, epsnet, run

PORTS = {"float64": (np.float64, "double"), "float32": (np.float32, "float"), "float16": (np.float32, "float"),
         "int16": (np.int16, "int16_t"), "int8": (np.int8, "int8_t")}
STRICT = "-std=c99 -Wall -Wextra -Wconversion -Wshadow -Wdouble-promotion -Wmissing-prototypes -pedantic -Werror".split()


@dataclasses.dataclass
class Net:
    """A network in NAME.json, which is exported to NAME.c and go/NAME.go."""
    name: str
    label: str
    precision: str
    inputs: int
    outputs: int

    def __post_init__(self):
        self.integer = self.precision.startswith("int")
        self.port, self.c_port = PORTS[self.precision]
        epsnet("export", f"{self.name}.json", "-o", f"{self.name}.c")
        epsnet("export", f"{self.name}.json", "-o", f"go/{self.name}.go")
        code = pathlib.Path(f"{self.name}.c").read_text()
        self.form = "both" if "#ifdef __OPTIMIZE_SIZE__" in code else "loops" if "_weights[]" in code else "straight"

    def evaluate(self, points):
        """What epsnet's own evaluator gives."""
        with np.errstate(invalid="ignore"):  # some points are signalling NaNs
            rows = points.astype("<f8").tobytes()
        results = run(EPSNET, "eval", f"{self.name}.json", "--binary", input=rows, stderr=subprocess.DEVNULL)
        return np.frombuffer(results, "<f8").reshape(-1, self.outputs)

    def call(self, program, mode, rows):
        """The modes are each, batch, in-place, encode and decode."""
        takes, gives = (np.float32 if mode == name else self.port for name in ("encode", "decode"))
        return np.frombuffer(run(program, self.name, mode, input=rows.astype(takes).tobytes()), gives).reshape(len(rows), -1)


C_MAIN = r"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
HEADERS
static size_t size;
static char all[1 << 22];

// The arrays have just the size that they need, so that the sanitiser sees any access past them.
#define SERVE(name, mode, In, inputs, Out, outputs, statement) \
    if (!strcmp(argv[1], #name) && !strcmp(argv[2], mode)) { \
        const size_t n = size / sizeof(In) / inputs; \
        In *x = memcpy(malloc(size), all, size); \
        Out *y = malloc(n * outputs * sizeof(Out)); \
        statement; \
        fwrite(y, sizeof(Out), n * outputs, stdout); \
        free(x), free(y); \
        return 0; \
    }
#define EACH(name, mode, function, In, inputs, Out, outputs) \
    SERVE(name, mode, In, inputs, Out, outputs, for (size_t p = 0; p < n; p++) name##_##function(x + p * inputs, y + p * outputs))
#define NETWORK(name, T, inputs, outputs) \
    EACH(name, "each", eval, T, inputs, T, outputs) \
    SERVE(name, "batch", T, inputs, T, outputs, name##_eval_batch(0, NULL, NULL); name##_eval_batch(n, x, y)) \
    SERVE(name, "in-place", T, inputs, T, outputs, name##_eval_batch(n, x, x); memcpy(y, x, n * outputs * sizeof(T)))
#define CODES(name, T, inputs, outputs) \
    EACH(name, "encode", encode, float, inputs, T, inputs) \
    EACH(name, "decode", decode, T, outputs, float, outputs)

int main(int argc, char **argv)
{
    size = fread(all, 1, sizeof all, stdin);
    (void)argc;
CASES
    return 2;
}
"""

GO_MAIN = """package main

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"testing"
)

func read[T any]() []T {
	data, _ := io.ReadAll(os.Stdin)
	rows := make([]T, len(data)/binary.Size(*new(T)))
	binary.Read(bytes.NewReader(data), binary.NativeEndian, rows)
	return rows
}

func serve(write func(), f func()) {
	if testing.AllocsPerRun(1, f) != 0 {
		panic("it allocates")
	}
	write()
}

func each[X, Y any](f func(X) Y) {
	x := read[X]()
	y := make([]Y, len(x))
	serve(func() { binary.Write(os.Stdout, binary.NativeEndian, y) }, func() {
		for p := range x {
			y[p] = f(x[p])
		}
	})
}

func batch[T any](f func(y, x []T) int, inputs, outputs int, inPlace bool) {
	x, n := read[T](), 0
	y := make([]T, len(x)*outputs*inputs)
	serve(func() { binary.Write(os.Stdout, binary.NativeEndian, y[:n*outputs]) }, func() {
		if inPlace {
			n = f(y, y[:copy(y, x)])
		} else {
			n = f(y, x)
		}
	})
}

func main() {
	switch os.Args[1] + " " + os.Args[2] {
CASES	}
}
"""


def start():
    os.environ["ASAN_OPTIONS"] = "detect_leaks=0"  # the code allocates nothing, and the search is slow
    pathlib.Path("go").mkdir()
    pathlib.Path("go/go.mod").write_text("module generated\n\ngo 1.21\n")
    pathlib.Path("go/main.go").write_text("package main\n")


def build_c(program, nets, *flags):
    """The networks go into one file, as a user may put them, and the caller sees only their headers."""
    cases = [f"    {macro}({n.name}, {n.c_port}, {n.inputs}, {n.outputs})" for n in nets for macro in ["NETWORK"] + n.integer * ["CODES"]]
    headers = "".join(f'#include "{n.name}.h"\n' for n in nets)
    pathlib.Path("main.c").write_text(C_MAIN.replace("HEADERS", headers).replace("CASES", "\n".join(cases)))
    pathlib.Path("all.c").write_text("".join(f'#include "{n.name}.c"\n' for n in nets))
    run("gcc", *STRICT, *flags, "-c", "all.c")
    run("gcc", *STRICT, "-c", "main.c")
    run("gcc", *flags, "main.o", "all.o", "-o", program, "-lm")
    return program


def build_go(nets):
    cases = ""
    for n in nets:
        function = n.name.upper()
        calls = {"each": f"each({function})", "batch": f"batch({function}Batch, {n.inputs}, {n.outputs}, false)",
                 "in-place": f"batch({function}Batch, {n.inputs}, {n.outputs}, true)"}
        if n.integer:
            calls |= {"encode": f"each({function}Encode)", "decode": f"each({function}Decode)"}
        cases += "".join(f'\tcase "{n.name} {mode}":\n\t\t{call}\n' for mode, call in calls.items())
    pathlib.Path("go/main.go").write_text(GO_MAIN.replace("CASES", cases))
    assert not run("gofmt", "-l", "go")
    run("go", "vet", "-C", "go", ".")
    run("go", "build", "-C", "go", "-o", "net", ".")
    return "go/net"


AVR_MAIN = """#include <avr/io.h>
#include <avr/sleep.h>
#include "NAME.h"

static void send(char c)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = c;
}

int main(void)
{
    static const PORT x[] = {CODES};
    static PORT y[COUNT * OUTPUTS];
    NAME_eval_batch(COUNT, x, y);
    UCSR0B = 1 << TXEN0;
    for (int i = 0; i < COUNT * OUTPUTS; i++) {
        send('=');
        for (int shift = 12; shift >= 0; shift -= 4)
            send("0123456789abcdef"[(uint16_t)y[i] >> shift & 15]);
        send('\\n');
    }
    sleep_mode(); // with interrupts off, which ends the simulation
}
"""


def run_on_avr(net, codes):
    """Runs an integer network on a simulated 8-bit processor, whose int has 16 bits. It has 16 kB of memory."""
    text = AVR_MAIN
    for name, value in {"NAME": net.name, "PORT": net.c_port, "COUNT": len(codes), "OUTPUTS": net.outputs,
                        "CODES": ",".join(map(str, codes.flat))}.items():
        text = text.replace(name, str(value))
    pathlib.Path("avr.c").write_text(text)
    run("avr-gcc", "-mmcu=atmega1284p", "-Os", *STRICT, "-c", f"{net.name}.c", "-o", "net.o")
    run("avr-gcc", "-mmcu=atmega1284p", "-Os", "-std=gnu99", "avr.c", "net.o", "-o", "avr.elf")
    printed = run("simavr", "-m", "atmega1284p", "-f", "16000000", "avr.elf", stderr=subprocess.STDOUT, timeout=60, text=True)
    return np.array([int(digits, 16) for digits in re.findall("=([0-9a-f]{4})", printed)], np.uint16).view(np.int16).reshape(len(codes), -1)
