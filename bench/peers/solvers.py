"""Times HiGHS on sums of nonlinear terms: `epsnet compile -o x.lp` beside the textbook's formulations, at equal error.
It also solves the models of classic_models.py, and fails if one of those misses its goal.

Usage: solvers.py FOLDER [family or model ...], where FOLDER holds terms.py, with the families and the textbook's formulations.
$SEEDS and $CPU set the instances of each family and the limit on each solve. $ONLY keeps the textbook's rows that match it.
"""
import os
import re
import statistics
import subprocess
import sys

import classic_models
import numpy as np

sys.path.insert(0, sys.argv[1])
import formulations
import terms

GAP = 1e-3
OURS = "epsnet"
through_json = formulations.compiled


def against_grid(formula, f, box, eps, signs):
    return 10, box, signs, {OURS: terms.net(formula, eps), "log grid": terms.grid(f, box, eps)}


# Terms that terms.py lacks. They run only when they are named.
OTHERS = {
    "quotient": against_grid("x/y", np.divide, [(1, 5), (1, 3)], 0.01, [1, -1]),
    "norm": against_grid("hypot(x,y)", np.hypot, [(0, 4), (0, 3)], 0.01, [-1]),
    "bump": against_grid("exp(-x^2-y^2)", lambda x, y: np.exp(-x * x - y * y), [(-1, 2), (-1, 2)], 0.01, [1, -1]),
    "monod": against_grid("x*y/(1+y)", lambda x, y: x * y / (1 + y), [(0, 3), (0, 8)], 0.01, [1, -1]),
    "trilinear": against_grid("x*y*z", lambda x, y, z: x * y * z, [(1, 2)] * 3, 0.02, [1, -1]),
}
FAMILIES = terms.FAMILIES | OTHERS


def compile_model(formula, box, eps, flags=()):
    """Compiles straight to a model, as a user would. The rows that borrow a network's knots keep their own way."""
    if flags:
        return through_json(formula, box, eps, flags)
    stem = os.path.join(formulations.CACHE.name, "model" + f"{formula} {box} {eps}".encode().hex())
    if not os.path.exists(stem + ".lp"):
        command = [formulations.EPSNET, "compile", formula, "--box", box, "--eps", str(eps), "--timeout", "300", "-o", stem + ".lp"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return stem


def measure(family, label):
    """Prints a row, and returns the geometric mean of its times. A solve that is cut short counts as the limit."""
    count, box, signs, forms = FAMILIES[family]
    times, cells = [], []
    for seed in range(terms.SEEDS):
        model, size = terms.instance(count, box, signs, forms[label], seed)
        result = model.solve(terms.CPU, GAP)
        solved = result["status"] == "Optimal"
        if not solved and result["cpu"] < terms.CPU:
            sys.exit(f"{family}, {label}, seed {seed}: {result['status']}")
        times.append(min(result["cpu"], terms.CPU))
        cells.append(f"{result['cpu']:.2f}" if solved else f"open ({100 * abs(1 - result['dual'] / result['obj']):.1f}%)")
    mean = statistics.geometric_mean(times)
    print(f"| {family} | {label} | {'/'.join(map(str, size))} | {', '.join(cells)} | {mean:.2f} |", flush=True)
    return mean


def compare(families):
    formulations.compiled = compile_model
    print("| family | formulation | binaries/continuous/rows a term | CPU-s on each seed, or the gap left | geometric mean |")
    print("|---|---|---|---|---|")
    speeds = {}
    for family in families:
        ours = measure(family, OURS)
        textbook = [label for label in FAMILIES[family][3] if not label.startswith(OURS) and re.search(terms.ONLY, label)]
        if textbook:
            speeds[family] = min(measure(family, label) for label in textbook) / ours
    if speeds:
        print("\n| family | times as fast as the best textbook formulation |\n|---|---|")
        for family, speed in speeds.items():
            print(f"| {family} | {speed:.2f} |")
        print(f"| geometric mean | {statistics.geometric_mean(speeds.values()):.2f} |")


def main():
    known = [*classic_models.MODELS, *FAMILIES]
    names = sys.argv[2:] or [*classic_models.MODELS, *terms.FAMILIES]
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"there is no family or model {unknown[0]}; use some of {', '.join(known)}")
    models = [name for name in names if name in classic_models.MODELS]
    met = not models or classic_models.report(models)
    if families := [name for name in names if name in FAMILIES]:
        compare(families)
    sys.exit(not met)


main()
