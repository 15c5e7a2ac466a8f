"""No solver is misled: on problems of every scale, each optimum is right, or epsnet warned or refused.

Usage: check_scales.py [FIRST_SEED COUNT]. The caps on warnings apply when the first seed is 0, as in CI.
"""
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import big_m
from common import EPSNET
from problems import Box, Problem, long_problem, ordinary_problem, random_problem
from solvers import SOLVERS, Aborted, with_row, with_value

# An answer may be off by this many eps: the network's error, and a little for the grid of the truth and the solver's tolerances.
ALLOWED = 1.1
# Debian's CBC 2.10 aborts on a few models, in its probing. That is no answer, so it misleads nobody, but it must stay rare.
MOST_ABORTED = 0.005


class Family(NamedTuple):
    """A kind of problem, its part of a sweep, and the greatest shares of its problems that may be warned of or refused."""
    draw: Callable[[random.Random], Problem]
    part: float
    most_excused: dict[str, float]


FAMILIES = {
    # Everyday units give no cause for a warning.
    "ordinary": Family(ordinary_problem, 0.3, {"models": 0, "compiled": 0, "big-M": 0}),
    # The other caps are the shares on CI's seeds, with room for one more problem. Those problems have a slope, an input's
    # range or an eps under the solvers' tolerances, in the user's own units, which no scaling of the neurons can mend.
    "long": Family(long_problem, 0.2, {"models": 0.34, "compiled": 0.34, "big-M": 0.34}),
    "any scale": Family(random_problem, 0.5, {"models": 0.54, "compiled": 0.54, "big-M": 0.64}),
}

# These must be right, with no warning.
KNOWN = [
    Problem("x^2", {"x": (0, 3e4)}, 1e6),
    Problem("x^2", {"x": (1e4, 1e5)}, 1e7),
    Problem("x*y", {"x": (0, 1e6), "y": (0, 1e4)}, 1e8),
    Problem("sqrt(x)", {"x": (0, 1e9)}, 100),
    Problem("x*sin(y)", {"x": (1, 4), "y": (0.05, 3.1)}, 0.05),
]
# This must be right as written, though epsnet warns of constraints on its input.
KNOWN_NARROW = Problem("1/x", {"x": (1e-9, 1e-8)}, 1e6)
# With x fixed at these points, CBC loses a binary's one feasible point unless its rows have slack,
# and GLPK takes relaxed binaries for whole numbers unless the outer pieces overhang.
KNOWN_FIXED = [
    (Problem("x^2", {"x": (9.36, 26)}, 0.9), [10.63, 14.32, 16.37, 20.06, 24.57]),
    (Problem("exp(x)", {"x": (0, 10)}, 3), [2e-5, 9e-5, 9.99991]),
    (Problem("sin(x)", {"x": (0, 20)}, 5e-4), [1.8e-4, 19.99982]),
]
KNOWN_BIG_M = Problem("7.2e10*exp(-8750/T)*C", {"T": (300, 400), "C": (0, 1)}, 0.01)

solves: Counter[str] = Counter()


def attempt(*arguments: str) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([EPSNET, *arguments], capture_output=True, text=True)
    assert "panic" not in result.stderr, result.stderr
    return result


def compiles(problem: Problem) -> bool:
    return attempt("compile", *problem.arguments(), "--method", "structural", "-o", "net.json").returncode == 0


def variants(text: str, box: Box, rng: random.Random) -> Iterator[tuple[str, str, Box]]:
    """Yields the model as written, then with a condition on an input, each with the box that is left."""
    yield "as written", text, box
    name = rng.choice(list(box))
    lo, hi = box[name]
    at = lo + (hi - lo) * rng.uniform(0.05, 0.95)
    relation = rng.choice(["<=", ">=", "=", "fixed at"])
    changed = with_value(text, name, at) if relation == "fixed at" else with_row(text, name, relation, at)
    assert changed != text
    yield f"{name} {relation} {at}", changed, box | {name: {"<=": (lo, at), ">=": (at, hi)}.get(relation, (at, at))}


def try_models(problem: Problem, rng: random.Random, despite_warnings: bool = False, afresh: bool = False) -> tuple[str, list[str]]:
    """Returns the outcome for .lp and .mps files, and the wrong answers. They are exported from net.json, or compiled afresh."""
    misses = []
    files = [("net.lp", ["--minimize"]), ("net.lp", ["--maximize"]), ("net.mps", ["--minimize"]), ("net.mps", ["--maximize", "--negate"])]
    for path, flags in files[::3] if afresh else files:
        source = ["compile", *problem.arguments()] if afresh else ["export", "net.json"]
        result = attempt(*source, "-o", path, *flags)
        if result.returncode:
            return "refused", []
        if result.stderr and not despite_warnings:
            for solver in SOLVERS.values():
                with suppress(Aborted):
                    solver(path)  # it must still load
            return "warned", []
        for label, text, box in variants(Path(path).read_text(), problem.box, rng):
            if result.stderr and box != problem.box:
                continue
            Path(path).write_text(text)
            truth = problem.extremes(box)["--maximize" in flags]
            for solver, solve in SOLVERS.items():
                solves[solver] += 1
                try:
                    found = solve(path) * (-1 if "--negate" in flags else 1)
                except Aborted:
                    solves["aborted"] += 1
                    continue
                if not abs(found - truth) <= ALLOWED * problem.eps:
                    misses.append(f"{solver}, {path} {flags}, {label}: {found}, but the truth is {truth}")
    return "wrong" if misses else "right", misses


def try_big_m(problem: Problem) -> tuple[str, list[str]]:
    result = attempt("export", "net.json", "-o", "net.onnx")
    assert result.returncode == 0 and attempt("verify", "net.onnx").returncode == 0, problem
    if "wrong optimum" in result.stderr:
        return "warned", []
    misses = []
    for maximize, truth in zip((False, True), problem.extremes()):
        found = big_m.optimum("net.onnx", maximize)
        if not abs(found - truth) <= ALLOWED * problem.eps:
            misses.append(f"big-M, maximize={maximize}: {found}, but the truth is {truth}")
    return "wrong" if misses else "right", misses


def check_known() -> None:
    for problem in [*KNOWN, KNOWN_NARROW]:
        assert compiles(problem), problem
        outcome, misses = try_models(problem, random.Random(0), despite_warnings=problem is KNOWN_NARROW)
        assert outcome == "right", (problem, outcome, misses)
    assert compiles(KNOWN_BIG_M)
    outcome, misses = try_big_m(KNOWN_BIG_M)
    assert outcome == "right", (outcome, misses)


def check_fixed_inputs() -> None:
    for problem, points in KNOWN_FIXED:
        assert compiles(problem), problem
        for flag in ("--minimize", "--maximize"):
            assert not attempt("export", "net.json", "-o", "net.lp", flag).stderr, problem
            text = Path("net.lp").read_text()
            for at in points:
                Path("net.lp").write_text(with_value(text, "x", at))
                truth, _ = problem.extremes({"x": (at, at)})
                for solver, solve in SOLVERS.items():
                    assert abs(solve("net.lp") - truth) <= ALLOWED * problem.eps, (problem, flag, at, solver)


def check_family(name: str, family: Family, seeds: range) -> list[str]:
    """Returns what is amiss."""
    outcomes: dict[str, Counter[str]] = {"models": Counter(), "compiled": Counter(), "big-M": Counter()}
    faults = []
    for seed in seeds:
        rng = random.Random(seed)
        problem = family.draw(rng)
        if not compiles(problem):
            continue
        tried = {"models": try_models(problem, rng), "compiled": try_models(problem, rng, afresh=True), "big-M": try_big_m(problem)}
        for route, (outcome, misses) in tried.items():
            outcomes[route][outcome] += 1
            faults += [f"{name}, seed {seed}, {problem}, {route}: {miss}" for miss in misses]
    print(name, {route: dict(counts) for route, counts in outcomes.items()}, flush=True)
    for route, counts in outcomes.items():
        if counts.total() < 0.9 * len(seeds):
            faults.append(f"{name}: too few problems compiled")
        if seeds.start == 0 and counts["warned"] + counts["refused"] > family.most_excused[route] * counts.total():
            faults.append(f"{name}, {route}: too many warnings and refusals")
    return faults


def check_random(first: int, count: int) -> None:
    faults = []
    for name, family in FAMILIES.items():
        faults += check_family(name, family, range(first, first + round(family.part * count)))
    print("solves:", dict(solves))
    assert solves["aborted"] <= MOST_ABORTED * solves["CBC"], "CBC aborted too often"
    assert not faults, "\n".join(faults)


if __name__ == "__main__":
    check_known()
    check_fixed_inputs()
    check_random(*map(int, sys.argv[1:] or (0, 60)))
