"""Solves an .lp or .mps file in HiGHS, CBC or GLPK, with the solver's default settings."""
import math
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

import highspy

SECONDS = 10  # for one solve; the models here take a small part of that


class Unread(Exception):
    """A solver could not read a file."""


class Aborted(Exception):
    """A solver stopped on an assertion of its own, and gave no answer."""


def run_highs(solver: highspy.Highs) -> float:
    """Returns the optimum, or NaN if none is reported."""
    solver.setOptionValue("time_limit", SECONDS)
    solver.run()
    if solver.getModelStatus() == highspy.HighsModelStatus.kSolveError:  # it used all of its tolerance, and then refused its own answer
        solver.setOptionValue("presolve", "off")
        solver.run()
    return solver.getObjectiveValue() if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal else math.nan


def new_highs() -> highspy.Highs:
    solver = highspy.Highs()
    solver.silent()
    return solver


def highs(path: str) -> float:
    solver = new_highs()
    if solver.readModel(path) == highspy.HighsStatus.kError:
        raise Unread(f"HiGHS cannot read {path}")
    return run_highs(solver)


def log_and_solution(*command: str) -> tuple[str, str]:
    """Runs a solver whose last argument is the file for its solution."""
    solution = Path("solution.txt")
    solution.write_text("")
    try:
        result = subprocess.run([*command, solution], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        return "", ""
    if "Assertion" in result.stderr:
        raise Aborted(result.stderr)
    return result.stdout, solution.read_text() if solution.exists() else ""


def cbc(path: str) -> float:
    log, solution = log_and_solution("cbc", path, "solve", "solution")
    if re.search(r"errors on input|Current model not valid|###(?!.*does not appear in)|ERROR", log):  # an unused input is harmless
        raise Unread(log)
    found = re.match(r"Optimal - objective value (\S+)", solution)
    return float(found[1]) if found else math.nan


def glpk(path: str) -> float:
    log, solution = log_and_solution("glpsol", "--lp" if path.endswith(".lp") else "--freemps", path, "--write")
    if "processing error" in log:
        raise Unread(log)
    found = re.search(r"^s (?:mip \d+ \d+ o|bas \d+ \d+ f f) (\S+)", solution, re.MULTILINE)
    return float(found[1]) if found else math.nan


SOLVERS: dict[str, Callable[[str], float]] = {"HiGHS": highs, "CBC": cbc, "GLPK": glpk}


def with_row(text: str, name: str, relation: str, limit: float) -> str:
    """Adds the constraint `name relation limit` to the text of a model."""
    if "\nSubject To\n" in text:
        return text.replace("\nBounds\n", f"\n mine: {name} {relation} {limit!r}\nBounds\n")
    kind = {"=": "E", "<=": "L", ">=": "G"}[relation]
    text = text.replace("\nCOLUMNS\n", f"\n {kind}  mine\nCOLUMNS\n").replace("\nRHS\n", f"\nRHS\n    limits.0 mine {limit!r}\n")
    return re.sub(rf"^    {name} ", f"    {name} mine 1\n    {name} ", text, count=1, flags=re.MULTILINE)


def with_value(text: str, name: str, value: float) -> str:
    """Fixes a variable through its bounds."""
    if "\nSubject To\n" in text:
        return re.sub(rf"^ \S+ <= {name} <= \S+$", f" {name} = {value!r}", text, flags=re.MULTILINE)
    return re.sub(rf"^ LO bounds.0 {name} .*\n UP .*", f" FX bounds.0 {name} {value!r}", text, flags=re.MULTILINE)
