"""Compiled files pass the full ONNX checker, and stay within run_bound in onnxruntime with its default settings."""
import itertools
import json
import os
import subprocess
import tempfile

import mpmath
import numpy as np
import onnx
import onnxruntime
from mpmath import exp, pi, sin, sqrt

mpmath.mp.prec = 120
rng = np.random.default_rng(0)
folder = tempfile.TemporaryDirectory()

ACTIVATIONS = """relu leaky-relu leaky-relu:0.2 sigmoid tanh isru soft-clipping softplus swish repu repu:3 elu isrlu
    softsign sqnl arctan gelu pwl:-1:0,0:0,6:6,7:6 pwl:-1:0.5,0:0,1:2,3:1""".split()
FLOAT32_ONLY = {"arctan", "gelu"}


def epsnet(*args):
    done = subprocess.run([os.environ["EPSNET"], *args, "--json"], capture_output=True, text=True)
    assert done.returncode == 0, (args, done.stdout, done.stderr)
    return json.loads(done.stdout), done.stderr


def samples(ends, dtype, worst):
    """Yields (what the network receives, the true point): the rounded corners, then floats inside the box."""
    for corner in itertools.product(*ends):
        yield [dtype(float(x)) for x in corner], corner
    lo, hi = np.array(ends, dtype=float).T
    for point in np.vstack([rng.uniform(lo, hi, (1500, len(ends))), worst]).astype(dtype):
        true = [mpmath.mpf(float(x)) for x in point]
        if all(a <= x <= b for x, (a, b) in zip(true, ends)):
            yield point, true


def audit(path, precision):
    """onnxruntime passes epsnet's audit, at the points that epsnet chooses."""
    points_path, results_path = (os.path.join(folder.name, name) for name in ("points.csv", "results.csv"))
    epsnet("audit", path, "--points", points_path, "--count", "300")
    points = np.loadtxt(points_path, delimiter=",", skiprows=1, ndmin=2)
    values = onnxruntime.InferenceSession(path).run(None, {"input": points.astype(precision)})[0]
    about = epsnet("info", path)[0]
    np.savetxt(results_path, np.hstack([points, values]), delimiter=",", header=",".join(about["inputs"] + about["outputs"]), comments="")
    assert epsnet("audit", path, results_path)[0]["rows"] == len(points)


def check(text, function, box, ends, eps, activation="relu", precision="float64"):
    path = os.path.join(folder.name, "net.onnx")
    result, warnings = epsnet("compile", text, "--box", box, "--eps", eps, "--activation", activation, "--precision", precision, "-o", path)
    onnx.checker.check_model(path, full_check=True)
    assert epsnet("verify", path)[0]["verdict"] == result["verdict"] == "proved"
    assert result["run_bound"] <= float(eps), result
    runs = precision == "float32" or activation not in FLOAT32_ONLY
    assert runs != ("--precision float32" in warnings), (activation, precision, warnings)
    if not runs:
        return

    audit(path, precision)
    received, points = zip(*samples(ends, np.dtype(precision).type, [output["at"] for output in result["outputs"]]))
    values = onnxruntime.InferenceSession(path).run(None, {"input": np.array(received, dtype=precision)})[0]
    assert np.isfinite(values).all(), (text, activation, precision)
    for k, output in enumerate(result["outputs"]):
        sampled = max(abs(float(row[k]) - function(*point)[k]) for row, point in zip(values, points))
        assert sampled <= output["run_bound"], (text, activation, precision, sampled, output)
        print(f"{text} ({activation}, {precision}): sampled {float(sampled):.4g}, run_bound {output['run_bound']}")


for precision, eps in ("float64", "1e-4"), ("float32", "1e-3"):
    check("sin(x)*exp(-y^2)", lambda x, y: [sin(x) * exp(-y * y)], "x=-pi:pi,y=-2:2", [(-pi, +pi), (-2, 2)], eps, precision=precision)
    check("x/y; sqrt(y)-x", lambda x, y: [x / y, sqrt(y) - x], "x=0.1:1,y=1:3", [(mpmath.mpf("0.1"), 1), (1, 3)], eps, precision=precision)
check("x*y", lambda x, y: [x * y], "x=-1:1,y=-1:1", [(-1, 1), (-1, 1)], "1e-10")
check("x^2", lambda x: [x * x], "x=0:1", [(0, 1)], "1e-8", "pwl:-1:0.2,0.1:0.2,1.1:1.2")
check("3*x-y+1", lambda x, y: [3 * x - y + 1], "x=0:1,y=0:1", [(0, 1), (0, 1)], "1e-9")
for activation, precision in itertools.product(ACTIVATIONS, ("float64", "float32")):
    check("sin(x)*y", lambda x, y: [sin(x) * y], "x=-2:2,y=0:1", [(-2, 2), (0, 1)], "1e-2", activation, precision)
