"""No solver is misled: on problems of every scale, each optimum is right, or epsnet warned or refused.

Usage: check_scales.py [FIRST_SEED COUNT]
"""
import math
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import big_m
from common import EPSNET
from problems import Box, Problem, random_problem
from solvers import SOLVERS, cbc, with_row, with_value

# An answer may be off by this many eps: the network's error, and a little for the grid of the truth and the solver's tolerances.
ALLOWED = 1.1
# Most of the random problems have a narrow input, a tiny output or a large offset, which no scaling of the neurons can mend.
MOST_EXCUSED = {"models": 0.75, "big-M": 0.9}
# CBC's preprocessing calls a few feasible models infeasible at any scale. These are solved again without it, and must be rare.
MOST_RETRIED = 0.02

# These must be right as written, even where epsnet warns.
KNOWN = [
    Problem("x^2", {"x": (0, 3e4)}, 1e6),
    Problem("x^2", {"x": (1e4, 1e5)}, 1e7),
    Problem("x*y", {"x": (0, 1e6), "y": (0, 1e4)}, 1e8),
    Problem("1/x", {"x": (1e-9, 1e-8)}, 1e6),
    Problem("sqrt(x)", {"x": (0, 1e9)}, 100),
    Problem("x*sin(y)", {"x": (1, 4), "y": (0.05, 3.1)}, 0.05),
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


def solve(solver: str, path: str) -> float:
    solves[solver] += 1
    found = SOLVERS[solver](path)
    if solver == "CBC" and math.isnan(found):
        solves["retried"] += 1
        return cbc(path, "preprocess", "off")
    return found


def try_models(problem: Problem, rng: random.Random, despite_warnings: bool = False) -> tuple[str, list[str]]:
    """Returns the outcome for .lp and .mps files, and the wrong answers."""
    misses = []
    for path, flags in [("net.lp", ["--minimize"]), ("net.lp", ["--maximize"]), ("net.mps", ["--minimize"]),
                        ("net.mps", ["--maximize", "--negate"])]:
        result = attempt("export", "net.json", "-o", path, *flags)
        if result.returncode:
            return "refused", []
        if result.stderr and not despite_warnings:
            for solver in SOLVERS.values():
                solver(path)  # it must still load
            return "warned", []
        for label, text, box in variants(Path(path).read_text(), problem.box, rng):
            if result.stderr and box != problem.box:
                continue
            Path(path).write_text(text)
            truth = problem.extremes(box)["--maximize" in flags]
            for solver in SOLVERS:
                found = solve(solver, path) * (-1 if "--negate" in flags else 1)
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
    for problem in KNOWN:
        assert compiles(problem), problem
        outcome, misses = try_models(problem, random.Random(0), despite_warnings=True)
        assert outcome == "right", (problem, outcome, misses)
    assert compiles(KNOWN_BIG_M)
    outcome, misses = try_big_m(KNOWN_BIG_M)
    assert outcome == "right", (outcome, misses)


def check_random(first: int, count: int) -> None:
    outcomes: dict[str, Counter[str]] = {"models": Counter(), "big-M": Counter()}
    for seed in range(first, first + count):
        rng = random.Random(seed)
        problem = random_problem(rng)
        if not compiles(problem):
            continue
        for route, (outcome, misses) in {"models": try_models(problem, rng), "big-M": try_big_m(problem)}.items():
            outcomes[route][outcome] += 1
            for miss in misses:
                print(f"seed {seed}, {problem}: {miss}", flush=True)
    print({route: dict(counts) for route, counts in outcomes.items()}, "solves:", dict(solves))
    for route, counts in outcomes.items():
        assert counts.total() >= 0.9 * count, "too few problems compiled"
        assert not counts["wrong"], f"{route}: a solver was misled"
        assert counts["warned"] + counts["refused"] <= MOST_EXCUSED[route] * counts.total(), f"{route}: too many warnings and refusals"
    assert solves["retried"] <= MOST_RETRIED * solves["CBC"], "CBC's preprocessing failed too often"


if __name__ == "__main__":
    check_known()
    check_random(*map(int, sys.argv[1:] or (0, 80)))
