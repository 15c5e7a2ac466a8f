"""Usage: check.py ENTRIES.json COUNT RUNTIME...

Runs each activation's saved network in some runtimes, and holds it to the error that run_bound assumes.
"""
import json
import math
import sys

import numpy as np

from runtimes import RUNTIMES, NoKernel

WIDE = np.longdouble
assert np.finfo(WIDE).nmant >= 63, "the reference values need extended precision"

# A kernel that runs here may use this share of a measured allowance. The rest is room for kernels that do not.
MEASURED_SHARE = 1 / 3


def softplus(z: np.ndarray) -> np.ndarray:
    return np.logaddexp(WIDE(0), z)


def normal_distribution(z: np.ndarray) -> np.ndarray:
    """Takes erfc in float64, and corrects it for the rounding of its argument. That leaves an error near one rounding."""
    exact = -z / np.sqrt(WIDE(2))
    rounded = exact.astype(float)
    correction = (rounded - exact) * np.exp(-exact * exact) * 2 / np.sqrt(WIDE(math.pi))
    return (np.vectorize(math.erfc)(rounded) + correction) / 2


def reference(name: str, z: np.ndarray) -> np.ndarray:
    name, _, text = name.partition(":")
    if name == "pwl":
        x, y = np.array([p.split(":") for p in text.split(",")], np.float32).astype(WIDE).T
        k = np.clip(np.searchsorted(x, z) - 1, 0, len(x) - 2)
        near = np.maximum(k, 1)
        return y[near] + (z - x[near]) * (y[k + 1] - y[k]) / (x[k + 1] - x[k])
    a = WIDE(np.float32(text or 0))
    low, high, c = np.minimum(z, 0), np.maximum(z, 0), np.clip(z, -2, 2)
    with np.errstate(over="ignore"):
        return {
            "relu": lambda: high,
            "leaky-relu": lambda: high + a * low,
            "sigmoid": lambda: 1 / (1 + np.exp(-z)),
            "tanh": lambda: np.tanh(z),
            "isru": lambda: z / np.sqrt(1 + a * z * z),
            "soft-clipping": lambda: np.where(
                z < 0.5, (softplus(a * z) - softplus(a * (z - 1))) / a, 1 - (softplus(a * (1 - z)) - softplus(-a * z)) / a),
            "softplus": lambda: softplus(z),
            "swish": lambda: z / (1 + np.exp(-z)),
            "repu": lambda: high ** int(a),
            "elu": lambda: high + a * np.expm1(low),
            "isrlu": lambda: high + low / np.sqrt(1 + a * low * low),
            "softsign": lambda: z / (1 + abs(z)),
            "sqnl": lambda: c - c * abs(c) / 4,
            "sin": lambda: np.sin(z),
            "cos": lambda: np.cos(z),
            "exp": lambda: np.exp(z),
            "arctan": lambda: np.arctan(z),
            "gelu": lambda: z * normal_distribution(z),
        }[name]()


def arguments(reach: float, dtype: type, count: int) -> np.ndarray:
    random = np.random.default_rng(1)
    top = min(reach, float(np.finfo(dtype).max))
    sizes = np.concatenate([
        random.uniform(0, 2, count), random.uniform(0, 20, count), random.uniform(0, 800, count // 4),
        np.exp(random.uniform(-14, 10, count)), np.exp(random.uniform(math.log(np.finfo(dtype).tiny) - 9, math.log(top), count // 4)),
        [0, 1, 2, top]])
    sizes = sizes[sizes <= top]
    return np.concatenate([sizes, -sizes]).astype(dtype)


def check(entry: dict, count: int, runtime: str) -> bool:
    """Prints the share of its allowance that an activation uses, and reports whether that is little enough."""
    label = f"{runtime:12} {entry['Name'][:42]:42} {entry['Precision']}"
    try:
        function = RUNTIMES[runtime](entry["Stem"])
    except NoKernel:
        promised = runtime == "onnxruntime" and entry["Runs"]
        if promised:
            print(label, "FAILED to load")
        return not promised
    z = arguments(entry["Reach"], np.dtype(entry["Precision"]).type, count)
    want = reference(entry["Name"], z.astype(WIDE))
    error = np.atleast_2d(abs(function(z) - want)).max(axis=0)
    share = error / (entry["Abs"] + entry["Rel"] * abs(want) + np.finfo(WIDE).tiny)
    worst = np.argmax(share)
    met = share[worst] <= (MEASURED_SHARE if entry["Measured"] else 1)
    if not met:
        print(label, f"FAILED: {entry['Name']} uses {float(share[worst]):.2f} of its allowance, at {z[worst]:.6g}")
    elif entry["Measured"]:
        print(label, f"uses {float(share[worst]):.2f} of its allowance, at {z[worst]:.6g}")
    return met


def main() -> None:
    with open(sys.argv[1]) as file:
        entries = json.load(file)
    results = [check(entry, int(sys.argv[2]), runtime) for runtime in sys.argv[3:] for entry in entries]
    sys.exit(not all(results))


main()
