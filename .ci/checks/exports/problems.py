"""Seeded optimisation problems in awkward units, and their true optima."""
import random
from dataclasses import dataclass

import numpy as np

Box = dict[str, tuple[float, float]]

FUNCTIONS = {name: getattr(np, name) for name in ("sin", "cos", "exp", "log", "sqrt", "abs", "tanh")}
# X and Y stand for the inputs, moved to [0, 1].
SHAPES = ["sin(7*X)+X", "(X-0.3)^2", "exp(-9*(X-0.6)^2)", "abs(X-0.4)-X^3", "X*Y", "X*sin(3*Y)", "cos(5*X)+(Y-0.5)^2", "2*X-Y"]
TAILS = ["0.01/(X+0.01)", "log(X+0.002)", "exp(-9*X)", "sqrt(X+0.001)", "X^3", "Y/(9*X+1)"]
# These are taken as they are, on positive inputs.
LAWS = ["x^2", "1/x", "sqrt(x)", "log(x)", "x*y", "x/y", "x^0.6", "sqrt(x*y)"]


@dataclass
class Problem:
    formula: str
    box: Box
    eps: float

    def arguments(self) -> list[str]:
        box = ",".join(f"{name}={lo!r}:{hi!r}" for name, (lo, hi) in self.box.items())
        return [f"({self.formula})", "--box", box, "--eps", repr(self.eps)]

    def extremes(self, box: Box | None = None) -> tuple[float, float]:
        """Returns the least and the greatest value on a grid that is fine enough to be within eps/20 of the truth."""
        box = box or self.box
        axes = [np.linspace(lo, hi, 20001 if len(box) == 1 else 401) for lo, hi in box.values()]
        values = eval(self.formula.replace("^", "**"), FUNCTIONS | dict(zip(box, np.meshgrid(*axes, sparse=True))))
        return float(values.min()), float(values.max())


def magnitude(rng: random.Random, least: float, most: float) -> float:
    return float(f"{10 ** rng.uniform(least, most):.2g}")


def random_side(rng: random.Random, positive: bool) -> tuple[float, float]:
    size = magnitude(rng, -9, 10)
    kind = rng.choice(["wide", "wide", "narrow"] if positive else ["from 0", "about 0", "wide", "narrow"])
    lo = {"from 0": 0, "about 0": -size, "wide": size * magnitude(rng, -3, -0.3), "narrow": size * (1 - magnitude(rng, -6, -1))}[kind]
    return lo, size


def with_eps(formula: str, box: Box, rng: random.Random, least: float) -> Problem:
    """Returns the problem whose eps is 10^least to 3% of the output's range; with two inputs, at least 0.3%."""
    problem = Problem(formula, box, 0)
    lo, hi = problem.extremes()
    problem.eps = float(f"{(hi - lo) * magnitude(rng, least if len(box) == 1 else -2.5, -1.5):.2g}")
    return problem


def inputs_of(formula: str) -> list[str]:
    return [name for name in "xy" if name in formula.replace("exp", "").lower()]


def on_box(shape: str, box: Box) -> str:
    for name, (lo, hi) in box.items():
        shape = shape.replace(name.upper(), f"(({name}-({lo!r}))/{hi - lo!r})")
    return shape


def ordinary_problem(rng: random.Random) -> Problem:
    """Returns a problem in everyday units: inputs of 0.1 to 1e4, and an output that varies by 0.1 to 1e7."""
    while True:
        formula = rng.choice(SHAPES + LAWS)
        sizes = {name: magnitude(rng, -1, 4) for name in inputs_of(formula)}
        box = {name: (size * magnitude(rng, -2, -0.3), size) for name, size in sizes.items()}
        if formula in SHAPES:
            formula = f"{magnitude(rng, -1, 6)!r}*({on_box(formula, box)})"
        problem = with_eps(formula, box, rng, -3)
        least, most = problem.extremes()
        if 0.1 <= most - least <= 1e7:
            return problem


def long_problem(rng: random.Random) -> Problem:
    """Returns a curve with a steep end or a long tail, on a box up to 1e10 wide, with eps down to 1e-4 of its range."""
    shape = rng.choice(TAILS)
    box = {name: (0.0, magnitude(rng, 1, 10)) for name in inputs_of(shape)}
    return with_eps(f"{magnitude(rng, -1, 5)!r}*({on_box(shape, box)})", box, rng, -4)


def random_problem(rng: random.Random) -> Problem:
    """Returns a problem whose inputs and output have sizes from 1e-9 to 1e10."""
    while True:
        formula = rng.choice(SHAPES + LAWS)
        box = {name: random_side(rng, formula in LAWS) for name in inputs_of(formula)}
        if formula in SHAPES:
            scale = magnitude(rng, -9, 10)
            offset = rng.choice([0, 0, 0, 1, -1]) * scale * magnitude(rng, 0, 6)
            formula = f"{offset!r}+{scale!r}*({on_box(formula, box)})"
        problem = with_eps(formula, box, rng, -3.3)
        least, most = problem.extremes()
        if 1e-9 <= max(-least, most) <= 1e10:
            return problem
