"""Generated C and Go, for one point and in batches, stays within run_bound and agrees with epsnet's evaluator.

The C is built without a warning, once with every optimisation and once under the sanitisers of undefined behaviour and of addresses.
A network of one input in 16 bits or fewer is run at every code; others at seeded samples.
"""
import itertools
import json
import pathlib
import re
import shutil
import sys

import numpy as np

import generated
import random_networks
from common import POINTS, compile_example, epsnet, require_within, run

ACTIVATIONS = ("relu leaky-relu sigmoid tanh isru soft-clipping softplus swish repu elu isrlu softsign sqnl arctan gelu "
               "pwl:-1:0,0:0,6:6,7:6 pwl:-2:1,-1:0,0:0.5,0.3:2,1:0.7").split()
SAMPLES = 2021  # not a whole number of any batch's blocks

random = np.random.default_rng(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
names = (f"n{k}" for k in itertools.count())
checks = []  # each is a network, and a function of it and of a program


def results(net, program, rows):
    """Yields a label and the outputs, for each way to call the code."""
    for mode in ["each", "batch"] + ["in-place"] * (net.outputs <= net.inputs):
        yield f"{net.label}, {program}, {mode}", net.call(program, mode, rows)


def every_half():
    return np.arange(65536, dtype=np.uint16).view(np.float16).astype(np.float32)[:, None]


def codes_for(net):
    limits = np.iinfo(net.port)
    if net.inputs == 1:
        return np.arange(limits.min, limits.max + 1)[:, None]
    corners = random.choice([limits.min, limits.max], (SAMPLES // 8, net.inputs))
    return np.concatenate([random.integers(limits.min, limits.max + 1, (SAMPLES, net.inputs)), corners])


def meaning_of(net, codes):
    """Returns the inputs that codes stand for. A code may have a fraction."""
    coding = json.loads(pathlib.Path(f"{net.name}.json").read_text())["coding"]
    scales, offsets = (np.array([each[field] for each in coding["inputs"]]) for field in ("scale", "offset"))
    return (offsets + scales * (codes - np.iinfo(net.port).min + coding["levels"]["lo"])).astype(np.float32)


def add_example(activation, precision, **options):
    name = next(names)
    run_bounds = compile_example(activation, precision, f"{name}.json", **options)

    def check(net, program):
        for label, outputs in results(net, program, POINTS):
            require_within(label, outputs, run_bounds)

    checks.append((generated.Net(name, f"{activation} in {precision}", precision, 2, 2), check))


def add_short(formula, box, truth, precision, eps):
    """Compiles a formula in 16 bits or fewer. With no eps, that finds the least error."""
    name, ranges = next(names), ",".join(f"{x}={lo}:{hi}" for x, (lo, hi) in box.items())
    result = epsnet("compile", formula, "--box", ranges, "--precision", precision, *["--eps", str(eps)] * bool(eps), "-o", f"{name}.json")
    net = generated.Net(name, f"{formula} in {precision}", precision, len(box), 1)
    lo, hi = np.array(list(box.values())).T
    if net.integer:
        # Each code, and the numbers on both sides that still round to it, where the error is largest.
        points = np.concatenate([meaning_of(net, codes_for(net) + shift) for shift in (-0.49, 0, 0.49)]).clip(lo, hi)
        checks.append((net, same_codes(net)))
    else:
        points = every_half() if net.inputs == 1 else random.uniform(lo, hi, (10 * SAMPLES, net.inputs)).astype(np.float16)
        points = points[((lo <= points) & (points <= hi)).all(axis=1)]
    want, run_bound = truth(*points.astype(np.float64).T), result["outputs"][0]["run_bound"]

    def check(net, program):
        for label, outputs in results(net, program, net.call(program, "encode", points) if net.integer else points):
            error = np.abs((net.call(program, "decode", outputs) if net.integer else outputs)[:, 0] - want).max()
            assert error <= run_bound, f"{label}: the error {error} passes the run bound {run_bound}"

    checks.append((net, check))


def add_random(precision, sizes, activations):
    name = next(names)
    make = random_networks.integers if precision.startswith("int") else random_networks.floats
    while True:
        pathlib.Path(f"{name}.json").write_text(make(random, precision, sizes, activations))
        net = generated.Net(name, f"random {sizes} of {activations} in {precision}", precision, sizes[0], sizes[-1])
        points = meaning_of(net, codes_for(net)) if net.integer else random.uniform(-2, 2, (SAMPLES, net.inputs))
        if len(np.unique(net.evaluate(points), axis=0)) > 30:  # one that is nearly constant would test little
            break
    checks.append((net, same_codes(net) if net.integer else same_floats(net, set(activations) <= {"relu", "identity"})))


def same_floats(net, only_sums):
    points = random.uniform(-2, 2, (SAMPLES, net.inputs)).astype(net.port)
    points[::97, 0] = np.nan
    exact = net.precision == "float16" and only_sums  # since that format fixes the order of a sum
    if exact and net.inputs == 1:
        points = np.concatenate([points, every_half()])
    want = net.evaluate(points)
    tolerance = 0 if exact else 64 * np.finfo(net.precision).eps * (1 + np.abs(want[np.isfinite(want)]).max())

    def check(net, program):
        for label, outputs in results(net, program, points):
            np.testing.assert_allclose(outputs, want, rtol=0, atol=tolerance, err_msg=label)

    return check


def same_codes(net):
    """Holds the code to the evaluator bit for bit: at codes, and through encode at numbers between and beyond them."""
    codes = codes_for(net)
    between = meaning_of(net, 1.1 * codes[::max(1, len(codes) // SAMPLES)] // 1 + 0.5)
    want, want_between = net.evaluate(meaning_of(net, codes)), net.evaluate(between)

    def check(net, program):
        for label, outputs in results(net, program, codes):
            np.testing.assert_array_equal(net.call(program, "decode", outputs), want, err_msg=label)
        outputs = net.call(program, "batch", net.call(program, "encode", between))
        np.testing.assert_array_equal(net.call(program, "decode", outputs), want_between, err_msg=f"{net.label}, {program}, encode")
        assert (net.call(program, "encode", np.full((1, net.inputs), np.nan)) == np.iinfo(net.port).min).all(), net.label

    return check


def check_fit_for_a_microcontroller(net):
    code = re.sub("//.*", "", pathlib.Path(f"{net.name}.c").read_text())
    assert not re.search(r"float|double|[/%]|\d\.", code), f"{net.label}: the C has a float or a division"
    if has_avr:
        codes = random.permutation(codes_for(net))[:40]
        np.testing.assert_array_equal(generated.run_on_avr(net, codes), net.call(programs[0], "each", codes), err_msg=f"{net.label}, AVR")


def check_callers(net):
    """The C file needs no header. Compiled as C++, it serves a caller with the header, and one who declares the function."""
    pathlib.Path("alone").mkdir()
    shutil.copy(f"{net.name}.c", "alone")
    run("gcc", *generated.STRICT, "-c", f"alone/{net.name}.c", "-o", "alone.o")
    call = f"int main() {{ double x[2] = {{0, 1}}, y[2]; {net.name}_eval(x, y); return !(y[0] > 0.9 && y[0] < 1.1); }}\n"
    header, declaration = f'#include "{net.name}.h"\n', f"void {net.name}_eval(const double *, double *);\n"
    for start, network in (header, "alone.o"), (header, f"{net.name}.c"), (declaration, f"{net.name}.c"):
        pathlib.Path("caller.cpp").write_text(start + call)
        run("g++", "-Wall", "-Werror", "caller.cpp", network, "-o", "caller")
        run("./caller")


generated.start()
for activation, precision in itertools.product(ACTIVATIONS, ("float64", "float32")):
    add_example(activation, precision)
add_example("relu", "float64", eps="1e-5", more=("--max-depth", "1"))
for precision in "float64", "float32", "float16":
    add_random(precision, [1, 9, 4, 3, 2], ["relu", "identity", "relu"])
    add_random(precision, [5, 4, 4, 4, 3], ["leaky-relu", "gelu", ACTIVATIONS[-1]])
    add_random(precision, [2, 22, 22, 2], ["relu", "leaky-relu"])
    add_random(precision, [3, 48, 48, 1], ["relu", "relu"])
    add_random(precision, [2, 48, 48, *[4] * 8, 3], ["tanh", *random.choice(ACTIVATIONS[:8] + ACTIVATIONS[9:], 9).tolist()])
for precision in "int16", "int8":
    add_random(precision, [1, 12], [])
    add_random(precision, [1, 8, 5, 3], [None, "tanh"])
    add_random(precision, [5, 6, 6, 4, 3], ["identity", None, "leaky-relu"])
    add_random(precision, [3, 46, 46, 4, 2], [None, "gelu", "identity"])
    add_random(precision, [2, 14, 14, 2], [None, None])
for precision, eps in ("float16", 0.01), ("int16", 0.002), ("int8", None):
    add_short("x*sigmoid(x)", {"x": (-8, 8)}, lambda x: x / (1 + np.exp(-x)), precision, eps)
    add_short("1/sqrt(x)", {"x": (0.25, 16)}, lambda x: x ** -0.5, precision, eps)
for precision, eps in ("float16", 0.03), ("int16", 0.015), ("int8", 0.3):
    add_short("atan2(y,x)", {"x": (0.125, 1), "y": (-1, 1)}, lambda x, y: np.arctan2(y, x), precision, eps)

nets = list({net.name: net for net, _ in checks}.values())
untried = set(itertools.product(generated.PORTS, ("straight", "both", "loops"))) - {(net.precision, net.form) for net in nets}
assert not untried, f"no network has the forms {untried}"
programs = [
    generated.build_c("./fast", nets, "-O3", "-march=native", "-ffp-contract=fast"),
    generated.build_c("./sanitised", nets, "-O0", "-fsanitize=undefined,float-cast-overflow,address", "-fno-sanitize-recover=all"),
    generated.build_go(nets),
]
compact = generated.build_c("./compact", [net for net in nets if net.form == "both"], "-Os")
for net, check in checks:
    for program in programs + [compact] * (net.form == "both"):
        check(net, program)
check_callers(nets[0])

has_avr = shutil.which("avr-gcc") and shutil.which("simavr")
for net in nets:
    if net.integer:
        check_fit_for_a_microcontroller(net)
print(f"{len(nets)} networks in C and in Go stay within their run bounds, or agree with the evaluator")
print("the integer ones agree on a simulated AVR too" if has_avr else "skipped: the run on an AVR needs avr-gcc, avr-libc and simavr")
