"""HiGHS, CBC and GLPK agree on each kind of direct model, and with the inputs pinned its output stays within the stated bound."""
import math
import random
import re
from pathlib import Path

from common import epsnet
from solvers import SOLVERS, with_value

# A formula, its box, eps, further flags, and its value. The inputs b and n are integers.
CASES = [
    ("x*y", {"x": (-1, 2), "y": (1, 3)}, 1e-2, [], lambda x, y: x * y),
    ("x*y", {"x": (-1, 2), "y": (1, 3)}, 1e-2, ["--band"], lambda x, y: x * y),
    ("x*y", {"x": (1000, 1001), "y": (0, 5e4)}, 200, ["--side", "over"], lambda x, y: x * y),
    ("x*y*z + x*z", {"x": (-1, 2), "y": (1, 3), "z": (0, 1)}, 0.05, [], lambda x, y, z: x * y * z + x * z),
    ("x*sin(y)", {"x": (1, 4), "y": (0, 6)}, 0.1, [], lambda x, y: x * math.sin(y)),
    ("x*sin(y)", {"x": (1, 4), "y": (0, 6)}, 0.1, ["--band"], lambda x, y: x * math.sin(y)),
    ("x*((z/y)^0.286-1)", {"x": (0, 100), "y": (30, 60), "z": (40, 80)}, 1, [], lambda x, y, z: x * ((z / y) ** 0.286 - 1)),
    ("b*x + n*x", {"b": (0, 1), "n": (-3, 12), "x": (-2, 50)}, 0.1, ["--integer", "b,n"], lambda b, n, x: b * x + n * x),
    ("sin(n*x)", {"n": (0, 3), "x": (0, 1)}, 0.01, ["--integer", "n", "--band"], lambda n, x: math.sin(n * x)),
]
POINTS = 3


def optima(text, extension):
    """Returns each solver's minimum."""
    path = "pinned" + extension
    Path(path).write_text(text)
    return {name: solve(path) for name, solve in SOLVERS.items()}


def check(formula, box, eps, flags, truth, extension):
    def model(*objective):
        ranges = ",".join(f"{name}={lo}:{hi}" for name, (lo, hi) in box.items())
        epsnet("compile", formula, "--box", ranges, "--eps", str(eps), *flags, *objective, "-o", "term" + extension)
        return Path("term" + extension).read_text()

    lowest, highest = model("--minimize"), model("--maximize", "--negate")
    assert "as grids and products" in lowest, f"{formula} was written as a network"
    stated = re.search(r"f is within (\S+) of|lies in \[f - ([^,]+),", lowest)
    bound = float(stated[1] or stated[2])
    assert bound <= (2 * eps if "--band" in flags else eps), f"{formula}: the file states {bound}"
    assert bound == 0 or not formula.startswith("b*x"), f"{formula} is not exact"

    free = optima(lowest, extension).values()
    assert all(abs(a - b) <= eps / 10 for a in free for b in free), f"{formula}: the solvers' minima are {free}"
    chance = random.Random(1)
    for _ in range(POINTS):
        point = {name: chance.randint(*side) if name in "bn" else chance.uniform(*side) for name, side in box.items()}
        value, low, high = truth(**point), lowest, highest
        for name, at in point.items():
            low, high = with_value(low, name, at), with_value(high, name, at)
        least, greatest = optima(low, extension), optima(high, extension)
        slack = eps / 1000 + 1e-7 * abs(value)  # CBC prints 8 digits
        for found in least, greatest:
            assert max(found.values()) - min(found.values()) <= eps / 10, f"{formula} {flags} at {point}: the solvers give {found}"
        for solver in SOLVERS:
            below, above = least[solver] - value, -greatest[solver] - value
            where = f"{formula} {flags} at {point}: in {solver} the error runs from {below} to {above}"
            assert -bound - slack <= below and above <= bound + slack, where
            assert "over" not in flags or below >= -slack, where
            assert "--band" not in flags or (below <= slack and above >= -slack), where


for number, case in enumerate(CASES):
    for extension in [".lp", ".mps"] if "--integer" in case[3] else [[".lp", ".mps"][number % 2]]:
        check(*case, extension)
print(f"HiGHS, CBC and GLPK agree on {len(CASES)} direct models")
