"""Runs the command on each side of the limits in docs/limits.md."""
import os
import resource
import subprocess
import sys

import numpy as np

from inputs import EPSNET, box, external, hole, native, nnet, onnx, stored, table, text

GIB = 1 << 30
failures = []


def fail(message):
    failures.append(message)
    print("FAILED:", message, flush=True)


def run(arguments, cap, seconds):
    """Returns the status and the message. The cap on time counts the processor's, so a busy machine does not matter."""
    def limit():
        resource.setrlimit(cap, (2 * GIB, 2 * GIB))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    environment = dict(os.environ, GOMAXPROCS="2")  # each thread reserves addresses, which a cap on them counts
    with subprocess.Popen([EPSNET, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                          env=environment, preexec_fn=limit) as child:
        message = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    # Linux counts this script's own memory in the child's peak.
    print(f"{usage.ru_utime + usage.ru_stime:5.1f} CPU-s {usage.ru_maxrss >> 10:5} MiB  "
          f"status {child.returncode}  {' '.join(arguments)[:90]}", flush=True)
    return child.returncode, message


def refused(want, *commands):
    for arguments in commands:
        status, message = run(arguments, resource.RLIMIT_AS, 10)
        if status != 2 or want not in message or len(message) > 600:
            fail(f"want {want}, got: {message[:600]}")


def survives(*commands):
    for arguments in commands:
        status, message = run(arguments, resource.RLIMIT_DATA, 1000)
        if status not in (0, 1, 3):
            fail(message[:600] or "it ran out of time")


def reading(net, *flags):
    return (["info", net], ["verify", net, *flags], ["eval", net, POINTS], ["export", net, "-o", "out.json"],
            ["report", net, "-o", "out.html", *flags])


def proving(formula, ranges="x0=0:1"):
    flags = ["--formula-file", text("formula.txt", formula), "--box", ranges, "--eps", "1", "--timeout", "20"]
    return ["compile", *flags], ["verify", SMALL, *flags], ["report", SMALL, "-o", "out.html", *flags]


def fitting(path):
    return ["fit", path, "--target", "y"], ["fit", POINTS, "--target", "y", "--test", path]


SMALL, POINTS = native("small.json", 1, [(1, 1)]), table("points.csv", 10, 2)


def past():
    refused("1048576 bytes", *proving("x0+" * 400_000), ["compile", "--formula-file", "/dev/zero", "--box", "x=0:1", "--eps", "1"])
    nested = "(" * 1000 + "x" + ")" * 1000
    refused("1000 deep", *proving(nested), ["gadget", "one-neuron", nested], ["bounds", "lower", nested, "--box", "x=0:1"],
            ["study", "depth", "--formula", nested], ["verify", native("nested.json", 1, [(1, 1)], formula=nested, box="x=0:1")])
    refused("100000 distinct terms", *proving("x0" + "+x0" * 300_000))
    refused("exponent", *proving("1e999999999"))
    refused("digits in all", *proving("1e2000" + "+1" * 500_000))
    refused("10001 inputs", *proving("x0", box(10_001)), ["export", SMALL, "--box", box(10_001), "-o", "out.lp"])
    refused("10001 outputs", *proving("x0;" * 10_001))
    refused("their product", *proving("x0;" * 10_000, box(10_000)))

    for extension in "json", "onnx", "nnet":
        refused("256 MiB", *reading(hole("huge." + extension, 8 * GIB)))
    refused("1000000 neurons", *reading(native("wide.json", 1, [(1_000_000, 0), (1, 0)])))
    refused("10000 layers", *reading(nnet("deep.nnet", [1] * 10_002)))
    refused("10000 inputs", *reading(onnx("declared.onnx", 1 << 29, op="Relu")))
    refused("256 MiB", *reading(onnx("external.onnx", 10_000, matrix=external(10_000, 1_000_000))))
    refused("1000000 neurons", ["info", onnx("repeated.onnx", 10_000, 1000, "Abs")])
    refused("5000000 non-zero", ["info", onnx("shared.onnx", 500, 1000, matrix=stored(np.ones((500, 500))))],
            ["info", nnet("dense.nnet", [3000, 3000, 1])])
    refused("entries", ["info", onnx("zeros.onnx", 500, 1000, matrix=stored(np.zeros((500, 500))))])
    refused("100000 nodes", ["info", onnx("nodes.onnx", 1, 100_001, "Identity")])
    refused("protobuf fields", ["info", text("fields.onnx", "\x08\x08" * 20_000_000)])
    refused("steps", ["info", text("steps.json", '{"format": "epsnet", "witness": {"steps": [', "{}," * 20_000_000, "{}]}}")])
    refused("8 MiB", ["verify", text("text.json", '{"format": "epsnet", "formula": "', "x" * 100_000_000, '"}')])
    zigzag = "pwl:" + ",".join(f"{k}:{k % 2}" for k in range(256))
    refused("100000 nodes", ["export", native("zigzag.json", 1, [(1, 1)] * 10_000, zigzag), "-o", "out.onnx"])
    sparse = native("sparse.json", 1, [(70_000, 0)] * 3 + [(1, 0)], box="x0=0:1")
    refusals = dict(onnx="256 MiB", safetensors="256 MiB", nnet="densely", lp="knots", mps="knots", c="65536", go="65536")
    for extension, want in refusals.items():
        refused(want, ["export", sparse, "-o", "out." + extension])

    long = text("long.csv", 'x0,y\n1,2\n"', "1,2\n" * 1_000_000)
    os.truncate(long, 8 * GIB)
    refused("2 MiB", ["eval", SMALL, long], *fitting(long))
    refused("20002 columns", ["eval", SMALL, text("columns.csv", "x0,y", "," * 20_000, "\n")], *fitting("columns.csv"))
    refused("5000000 rows", fitting(table("rows.csv", 5_000_001, 2))[0])
    refused("30000000 cells", fitting(text("cells.csv", "x0,y", "," * 998, "\n", ("1," * 999 + "1\n") * 30_001))[0])

    refused("64 MiB", fitting(text("essays.csv", "x0,y\n", *(f"{k}{'a' * 1_000_000},{k}\n" for k in range(100))))[0])

    huge = str(1 << 62)
    refused("1 to 100", ["gadget", "sawtooth", "--order", huge], ["gadget", "identity", "--depth", huge],
            ["bounds", "pieces", "--width", "2", "--depth", huge])
    refused("at most 64", ["gadget", "monomial", "--powers", huge])
    refused("give", ["study", "regression", "--repeats", huge], ["study", "regression", "--max-rows", huge])


def within():
    survives(*proving("x0" + "+x0" * 99_990))
    survives(*proving("t0=x0;" + "".join(f"t{k + 1}=" + "sin(" * 999 + f"t{k}" + ")" * 999 + ";" for k in range(100))))
    survives(*proving("t0=x0;" + "".join(f"t{k + 1}=(t{k}+t{k}*x0)/2;" for k in range(1000))))
    for inputs, outputs in (10_000, 100), (100, 10_000):
        compiling = proving(";".join(f"sin(x{k % inputs}+{k})" for k in range(outputs)), box(inputs))[0]
        survives([*compiling, "--timeout", "0", "-o", "many.json"], ["verify", "many.json", "--timeout", "0"])

    problem = dict(formula="x0^2", box="x0=0:1")
    for name, layers in dict(deep=[(1, 1)] * 10_000, wide=[(999_999, 1), (1, 999_999)], dense=[(2234, 1), (2234, 2234), (1, 2234)]).items():
        survives(*reading(native(name + ".json", 1, layers, **problem), "--timeout", "20"))
    for extension in "onnx", "nnet", "safetensors", "mps", "c":
        survives(["export", "dense.json", "-o", "dense." + extension])
    survives(["info", "dense.onnx"], ["info", "dense.nnet"], ["info", nnet("zeros.nnet", [8000, 8000, 1], "0,")])
    survives(["export", native("knots.json", 1, [(200_000, 1), (1, 200_000)], **problem), "-o", "knots.mps"])
    survives(["export", native("nodes.json", 1, [(1, 1)] * 10_000, "isrlu"), "-o", "nodes.onnx"], ["info", "nodes.onnx"])
    survives(["export", native("sparse.json", 1, [(5700, 1), (5700, 1), (1, 1)]), "-o", "large.onnx"], ["info", "large.onnx"])
    survives(["verify", native("steps.json", 1, [(1, 1)], witness={"steps": [{"grid": [[]] * 3}] * 999_000}, **problem)])

    survives(["eval", SMALL, table("rows.csv", 5_000_000, 6), "--json"], fitting("rows.csv")[0],
             fitting(table("columns.csv", 15_000, 2000))[0])


within() if "--within" in sys.argv else past()
sys.exit(bool(failures))
