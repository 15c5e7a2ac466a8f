"""HiGHS, CBC and GLPK agree on each kind of formulation of a network. With the inputs pinned at seeded points, the least and the
greatest output are within the bound of the formula. With --band, they are on either side of it. Outside the domain, no
point is feasible."""
import math
import random
from pathlib import Path

from common import epsnet
from solvers import SOLVERS, with_value

TOLERANCE = 1e-4  # the solvers' own, as a share of the output's size

# kind, a name that shows it in the file, formula, the same in Python (NaN outside the domain), box, flags
CASES = [
    ("increments", "fill.", "x^0.6", lambda x: x**0.6, dict(x=(0, 10)), ["--eps", "0.02"]),
    ("logarithmic", "one.", "sin(x)+sin(10*x/3)", lambda x: math.sin(x) + math.sin(10 * x / 3), dict(x=(0, 10)), ["--eps", "0.05"]),
    ("saw-tooth", "b.3.", "x^2", lambda x: x * x, dict(x=(0, 1)), ["--eps", "2e-4"]),
    ("fan", "scale.", "x*y/(x+y)", lambda x, y: x * y / (x + y), dict(x=(1, 5), y=(1, 4)), ["--eps", "0.005"]),
    ("fan with its apex", "scale.", "sqrt(x^2+y^2)", lambda x, y: math.hypot(x, y), dict(x=(0, 5), y=(0, 4)), ["--eps", "0.01"]),
    ("deep, with cuts", "cut.", "a*b*exp(-c)/d", lambda a, b, c, d: a * b * math.exp(-c) / d,
     dict(a=(1, 2), b=(1, 3), c=(0, 1), d=(1, 2)), ["--eps", "0.02"]),
    ("a condition", "where.", "sin(x+y)", lambda x, y: math.sin(x + y) if x + y <= 3 else math.nan,
     dict(x=(0, 2), y=(0, 2)), ["--eps", "0.01", "--where", "x+y<=3"]),
    ("one side", "one.", "exp(x)", lambda x: math.exp(x), dict(x=(0, 3)), ["--eps", "0.05", "--side", "under"]),
    ("relative", "one.", "exp(x)", lambda x: math.exp(x), dict(x=(0, 5)), ["--rel", "1%"]),
    ("relative, of both signs", "one.", "x^3", lambda x: x**3, dict(x=(-3, 3)), ["--eps", "0.01", "--rel", "2%"]),
]


def extremes(solve, point, extension, flags):
    """Returns the least and the greatest output at a point."""
    found = []
    for sign, sense in (1, ["--minimize"]), (-1, ["--maximize", "--negate"]):
        path = "".join([*flags, *sense, extension]).lstrip("-")
        if not Path(path).exists():
            epsnet("export", "net.json", "-o", path, *flags, *sense)
        text = Path(path).read_text()
        for name, value in point.items():
            text = with_value(text, name, value)
        Path("pinned" + extension).write_text(text)
        found.append(sign * solve("pinned" + extension))
    return found


def check(kind, mark, formula, truth, box, flags):
    for path in Path().iterdir():
        path.unlink()
    ranges = ",".join(f"{name}={lo}:{hi}" for name, (lo, hi) in box.items())
    result = epsnet("compile", formula, "--box", ranges, *flags, "--cost", "binaries", "-o", "net.json")
    binaries = epsnet("export", "net.json", "-o", "net.lp")["binaries"]
    assert mark in Path("net.lp").read_text(), f"{kind}: the model is of another kind"
    if mark in ("one.", "scale."):
        epsnet("export", "net.json", "-o", "sets.lp", "--sos2")
        assert "S2::" in Path("sets.lp").read_text(), f"{kind}: --sos2 wrote no set"
    seeded = random.Random(1)
    points = [{name: seeded.uniform(*side) for name, side in box.items()} for _ in range(3)]
    points += [{name: side[end] for name, side in box.items()} for end in (0, 1)]
    for k, point in enumerate(points):
        value, extension = truth(**point), (".lp", ".mps")[k % 2]
        allowed = min(result["bound"], (result.get("eps") or 0) + (result.get("rel") or 0) * abs(value))
        slack = TOLERANCE * max(1, abs(value))
        graph = {name: extremes(solve, point, extension, []) for name, solve in SOLVERS.items()}
        graph["CBC, SOS2"] = extremes(SOLVERS["CBC"], point, extension, ["--sos2", "--prefix=p_"])
        if math.isnan(value):
            assert all(math.isnan(y) for pair in graph.values() for y in pair), f"{kind}: {point} is outside the domain: {graph}"
            continue
        first = graph["HiGHS"][0]
        assert abs(first - value) <= allowed + slack, f"{kind} at {point}: {first}, but the formula is {value}"
        assert all(abs(y - first) <= slack for pair in graph.values() for y in pair), f"{kind} at {point}: {graph}"
        bands = {name: extremes(solve, point, extension, ["--band"]) for name, solve in SOLVERS.items()}
        bands["CBC, SOS2"] = extremes(SOLVERS["CBC"], point, extension, ["--band", "--sos2"])
        for name, (least, greatest) in bands.items():
            assert least - slack <= value <= greatest + slack, f"{kind} at {point}: {name} cuts off {value}: {least}, {greatest}"
            assert greatest - least <= 2.6 * allowed + slack, f"{kind} at {point}: {name}'s band is too wide: {least}, {greatest}"
    print(f"{kind}: {binaries} binaries; the solvers agree")


for case in CASES:
    check(*case)
