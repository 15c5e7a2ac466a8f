"""Networks in float16, int16 and int8 stay within run_bound in onnxruntime: at every code for one input, and at samples for more.

The same goes for networks that onnxruntime has quantised, or that PyTorch has exported in float16.
"""
import json
import logging
import math
import os
import subprocess
import tempfile
import warnings

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

warnings.simplefilter("ignore")
logging.disable(logging.WARNING)
rng = np.random.default_rng(0)
folder = tempfile.TemporaryDirectory()
os.chdir(folder.name)
erf = np.vectorize(math.erf)

SOFTMAX = "; ".join(f"exp({x})/(exp(a)+exp(b)+exp(c)+exp(d))" for x in "abcd")
# Each is a formula, its box, and the same function of a matrix with a row for each point.
GELU = "gelu(x)", {"x": (-8, 8)}, lambda x: x * (1 + erf(x / 2**0.5)) / 2
EXP = "exp(x)", {"x": (-8, 0)}, np.exp
ROOT = "1/sqrt(x)", {"x": (0.25, 16)}, lambda x: x**-0.5
SHIFTED = "log(x)+100; sin(x/9)", {"x": (250, 350)}, lambda x: np.hstack([np.log(x) + 100, np.sin(x / 9)])
PRODUCT = "x*y", {"x": (-1, 1), "y": (2, 5)}, lambda x: x[:, :1] * x[:, 1:]
ANGLE = "atan2(y,x)", {"x": (0.1, 1), "y": (-1, 1)}, lambda x: np.arctan2(x[:, 1:], x[:, :1])
SHARES = SOFTMAX, dict.fromkeys("abcd", (-8, 0)), lambda x: np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)

COMPILED = [
    (GELU, "int8"), (ROOT, "int8"), (SHIFTED, "int8"), (EXP, "int8 --side over --range 0:2"), (PRODUCT, "int8 --eps 0.15"),
    (GELU, "int8 --activation leaky-relu"), (EXP, "int8 --activation pwl:-1:0,0:0,6:6,7:6"),
    (ROOT, "int8 --activation pwl:-4:0,-3:0,3:1,4:1"),
    (GELU, "int16 --eps 0.002"), (ROOT, "int16 --rel 0.1%"), (SHIFTED, "int16 --eps 0.001 --activation pwl:-1:0.5,0:0,1:2,3:1"),
    (ANGLE, "int16 --eps 0.015 --range -1.472:1.472"), (SHARES, "int16 --eps 0.015"),
    (GELU, "float16 --eps 0.01"), (EXP, "float16 --eps 0.002"), (ROOT, "float16"), (PRODUCT, "float16 --eps 0.03"),
    (EXP, "float16 --eps 0.01 --activation leaky-relu"), (EXP, "float16 --eps 0.05 --activation pwl:-1:0.5,0:0,1:2,3:1"),
]


def epsnet(*args):
    done = subprocess.run([os.environ["EPSNET"], *args, "--json"], capture_output=True, text=True)
    assert done.returncode == 0, (args, done.stdout[:2000], done.stderr)
    return json.loads(done.stdout)


def box_text(box):
    return ",".join(f"{name}={lo}:{hi}" for name, (lo, hi) in box.items())


def points_of(box, precision):
    """For one input, every float16, or a grid that is finer than the codes and so meets each. For more, seeded samples."""
    lo, hi = np.array(list(box.values()), float).T
    if len(box) > 1:
        x = np.clip(lo + (hi - lo) * rng.uniform(-0.05, 1.05, (20_000, len(box))), lo, hi)
    elif precision == "float16":
        x = np.arange(1 << 16, dtype=np.uint16).view(np.float16)[:, None]
    else:
        x = np.linspace(lo, hi, {"int8": 20_000, "int16": 200_000}[precision])
    x = x.astype(np.float16 if precision == "float16" else np.float32)
    return x[((lo <= x) & (x <= hi)).all(axis=1)]


def run(path, x, optimise=True):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, options)
    given = session.get_inputs()[0]
    return session.run(None, {given.name: x.reshape(len(x), *given.shape[1:])})[0].reshape(len(x), -1).astype(float)


def write_rows(path, names, rows):
    np.savetxt(path, rows, fmt="%.17g", delimiter=",", header=",".join(names), comments="")


def check(label, path, case, claim=()):
    """Holds onnxruntime, with and without its fused kernels, against run_bound. The audit also holds it against the assumptions."""
    _, box, f = case
    report = epsnet("verify", path, *claim)
    x = points_of(box, report["precision"])
    bounds = np.array([output["run_bound"] for output in report["outputs"]], float)
    fused, plain = run(path, x), run(path, x, optimise=False)
    errors = np.maximum(abs(fused - f(x.astype(float))), abs(plain - f(x.astype(float)))).max(axis=0)
    assert (errors <= bounds).all(), (label, errors, bounds)

    some = rng.choice(len(x), 2000)
    names = [*box, *(output["name"] for output in report["outputs"])]
    write_rows("results.csv", names, np.vstack([np.hstack([x[some], y[some]]) for y in (fused, plain)]))
    audit = epsnet("audit", path, "results.csv", *claim)
    assert audit["result"] == "passed" and audit["rows"] == 2 * len(some), (label, audit)
    print(f"{label}: {len(x)} points use {(errors / bounds).max():.0%} of run_bound")
    return x, fused


def check_compiled(case, flags):
    formula, box, _ = case
    epsnet("compile", formula, "--box", box_text(box), "-o", "net.onnx", "--precision", *flags.split())
    onnx.checker.check_model("net.onnx", full_check=True)
    x, y = check(f"{formula[:20]} in {flags}", "net.onnx", case)
    if len(box) == 1 and flags.startswith("int"):  # such a network keeps clear of every tie
        write_rows("points.csv", box, x)
        printed = subprocess.run([os.environ["EPSNET"], "eval", "net.onnx", "points.csv"], capture_output=True, text=True, check=True)
        defined = np.loadtxt(printed.stdout.splitlines()[1:], delimiter=",", ndmin=2)
        same = (defined == y).all(axis=1).mean()
        assert same == 1 if flags.startswith("int8") else same > 0.8, (formula, flags, same)


class Calibration(CalibrationDataReader):
    def __init__(self, x):
        self.batches = iter([{"x": x}])

    def get_next(self):
        return next(self.batches, None)


def trained(activation, case, shape, dtype=torch.float32):
    """Exports a network whose last layer is fitted to the case, and returns points to calibrate it with."""
    _, box, f = case
    x = torch.tensor(points_of(box, "int8")[::20])
    net = torch.nn.Sequential(torch.nn.Linear(len(box), 12), activation(), torch.nn.Linear(12, 10), activation(), torch.nn.Linear(10, 1))
    with torch.no_grad():
        features = torch.cat([net[:4](x), torch.ones(len(x), 1)], 1).double()
        fit = torch.linalg.solve(features.T @ features + torch.eye(11), features.T @ torch.tensor(f(x.double().numpy())))
        net[4].weight[:], net[4].bias[:] = fit[:10].T, fit[10]
    x = x.reshape(-1, *shape, len(box))
    torch.onnx.export(net.to(dtype), x[:1].to(dtype), "float.onnx", input_names=["x"], dynamic_axes={"x": {0: "n"}},
                      opset_version=20, dynamo=False)
    return x.numpy()


def check_imports():
    # Without this, products of signed weights saturate on a processor that has no VNNI. The bounds must hold either way.
    narrow = {"reduce_range": True}
    operators = {"quant_format": QuantFormat.QOperator, "activation_type": QuantType.QUInt8, **narrow}
    nn, matmul = torch.nn, (1,)  # PyTorch writes MatMul and Add for a tensor of three axes
    torch.manual_seed(0)
    for activation, case, shape, options in [
        (nn.ReLU, GELU, (), narrow), (nn.ReLU, PRODUCT, (), {"per_channel": True, **narrow}), (nn.Tanh, EXP, (), narrow),
        (nn.ReLU, ROOT, (), {"extra_options": {"ActivationSymmetric": True}, **narrow}), (nn.ReLU, GELU, matmul, narrow),
        (nn.Tanh, GELU, (), {}), (nn.ReLU, PRODUCT, matmul, {"per_channel": True}),
        (nn.GELU, EXP, (), {"quant_format": QuantFormat.QOperator, "activation_type": QuantType.QUInt8}),
        (nn.LeakyReLU, GELU, (), operators), (nn.Sigmoid, EXP, matmul, operators),
        (nn.ReLU6, GELU, (), {"activation_type": QuantType.QUInt8, "weight_type": QuantType.QUInt8}),
        (nn.ReLU, ANGLE, (), {"activation_type": QuantType.QInt16, "weight_type": QuantType.QInt16}),
        (nn.ReLU, GELU, (), None), (nn.Tanh, EXP, matmul, None), (nn.LeakyReLU, PRODUCT, (), None), (nn.ELU, GELU, (), None),
    ]:
        path = "float.onnx"
        x = trained(activation, case, shape, torch.float16 if options is None else torch.float32)
        if options is not None:
            path = "quantised.onnx"
            quantize_static("float.onnx", path, Calibration(x), **options)
        label = f"{activation.__name__} for {case[0]}, {'in float16' if options is None else 'quantised'}"
        check(label, path, case, ["--formula", case[0], "--box", box_text(case[1])])


for compiled in COMPILED:
    check_compiled(*compiled)
check_imports()
