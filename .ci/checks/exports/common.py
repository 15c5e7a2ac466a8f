"""What the checks of exported files share. Importing it moves to an empty folder."""
import json
import os
import shutil
import subprocess
import tempfile

import numpy as np

EPSNET = os.path.abspath(shutil.which(os.environ["EPSNET"]))
folder = tempfile.TemporaryDirectory()
os.chdir(folder.name)

TYPES = {"float64": np.float64, "float32": np.float32}
FORMULA, BOX = "sin(x)+y; x^2", "x=-2:2,y=0:1"
POINTS = np.array([(x, y) for x in np.linspace(-2, 2, 513) for y in (0, 0.375, 1)])  # all exact in float32
TRUTH = np.stack([np.sin(POINTS[:, 0]) + POINTS[:, 1], POINTS[:, 0] ** 2], axis=1)


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def epsnet(*arguments):
    return json.loads(run(EPSNET, *arguments, "--json"))


def compile_example(activation, precision, path, eps="0.02", more=()):
    """Compiles FORMULA, and returns each output's run bound."""
    result = epsnet("compile", FORMULA, "--box", BOX, "--eps", eps, "--method", "structural",
                    "--activation", activation, "--precision", precision, "-o", path, *more)
    return np.array([output["run_bound"] for output in result["outputs"]])


def require_within(name, outputs, run_bounds):
    errors = np.abs(outputs.astype(np.float64).reshape(TRUTH.shape) - TRUTH).max(axis=0)
    # The truth itself is rounded.
    assert (errors <= run_bounds + 1e-15).all(), f"{name}: the errors {errors} pass the run bounds {run_bounds}"
