"""Seeded optimisation problems in awkward units, and their true optima."""
import random
from dataclasses import dataclass

import numpy as np

Box = dict[str, tuple[float, float]]

FUNCTIONS = {name: getattr(np, name) for name in ("sin", "cos", "exp", "log", "sqrt", "abs", "tanh")}
# X and Y stand for the inputs, moved to [0, 1].
SHAPES = ["sin(7*X)+X", "(X-0.3)^2", "exp(-9*(X-0.6)^2)", "abs(X-0.4)-X^3", "X*Y", "X*sin(3*Y)", "cos(5*X)+(Y-0.5)^2", "2*X-Y"]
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


def random_problem(rng: random.Random) -> Problem:
    """Returns a problem whose inputs and output have sizes from 1e-9 to 1e10."""
    while True:
        formula = rng.choice(SHAPES + LAWS)
        box = {name: random_side(rng, formula in LAWS) for name in "xy" if name in formula.replace("exp", "").lower()}
        if formula in SHAPES:
            for name, (lo, hi) in box.items():
                formula = formula.replace(name.upper(), f"(({name}-({lo!r}))/{hi - lo!r})")
            scale = magnitude(rng, -9, 10)
            offset = rng.choice([0, 0, 0, 1, -1]) * scale * magnitude(rng, 0, 6)
            formula = f"{offset!r}+{scale!r}*({formula})"
        problem = Problem(formula, box, 0)
        least, most = problem.extremes()
        problem.eps = float(f"{(most - least) * magnitude(rng, -3.3 if len(box) == 1 else -2.5, -1.5):.2g}")
        if 1e-9 <= max(-least, most) <= 1e10:
            return problem
