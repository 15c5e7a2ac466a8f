"""Holds the importer against onnxruntime, on files that PyTorch exports and on other converters' spellings."""
import csv
import io
import json
import logging
import os
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

warnings.simplefilter("ignore")
logging.disable(logging.WARNING)
onnxruntime.set_default_logger_severity(3)
torch.manual_seed(0)
rng = np.random.default_rng(0)
folder = tempfile.TemporaryDirectory()
POINTS = np.vstack([rng.uniform(-1, 1, (300, 2)), [[-1, -1], [-1, 1], [1, -1], [1, 1]]]).astype(np.float32)


def epsnet(*args, stdin=None):
    return subprocess.run([os.environ["EPSNET"], *map(str, args)], input=stdin, capture_output=True, text=True)


def run_in_onnxruntime(path):
    session = onnxruntime.InferenceSession(path)
    spec = session.get_inputs()[0]
    shape = [size if isinstance(size, int) else 1 for size in spec.shape]
    dtype = np.float32 if "float" in spec.type else np.float64
    return np.array([session.run(None, {spec.name: np.resize(point, shape).astype(dtype)})[0].flat[0] for point in POINTS], dtype=float)


def check(path, covered):
    """The imported network is the file's, and both bounds hold for what onnxruntime computes."""
    theirs = run_in_onnxruntime(path)
    assert np.ptp(theirs) > 1e-3, f"{path.name} is almost constant, so it tests nothing"
    done = epsnet("eval", path, stdin="x1,x2\n" + "".join(f"{x!r},{y!r}\n" for x, y in POINTS.tolist()))
    assert done.returncode == 0, done.stderr
    gap = np.abs(np.loadtxt(io.StringIO(done.stdout), skiprows=1) - theirs).max()
    assert gap < 1e-5, f"{path.name}: eval differs from onnxruntime by {gap}"

    done = epsnet("verify", path, "--formula", "x*y", "--box", "x=-1:1,y=-1:1", "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout)
    sampled = np.abs(theirs - POINTS.astype(float).prod(axis=1)).max()
    assert sampled - 1e-5 <= result["bound"] <= 1.1 * result["attained"], (path.name, sampled, result)
    assert (result["run_bound"] is not None) == covered, (path.name, result)
    assert not covered or sampled <= result["run_bound"], (path.name, sampled, result)
    print(f"{path.name}: sampled {sampled:.4g}, bound {result['bound']:.4g}")


def refused(path, *words):
    done = epsnet("info", path)
    assert done.returncode == 2 and all(word in done.stderr for word in words), (path.name, done.stderr)


def perceptron(*between):
    layers = [nn.Linear(2, 6)]
    for module in between:
        layers += [module, nn.Linear(6, 6, bias=not isinstance(module, nn.Tanh))]
    for layer in layers[::2]:
        nn.init.normal_(layer.weight, std=0.7)
    return nn.Sequential(*layers, nn.Linear(6, 1))


class Scaled(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = perceptron(nn.ReLU(), nn.Dropout(), nn.Flatten())
        self.register_buffer("mean", torch.tensor([0.3, -0.2]))
        self.register_buffer("deviation", torch.tensor([0.7, 3.0]))

    def forward(self, x):
        return (1 - self.body((x.view(x.size(0), -1) - self.mean) / self.deviation) * 1.7).squeeze(-1)


def normalised():
    norm = nn.BatchNorm1d(6)
    for values in norm.weight, norm.bias, norm.running_mean, norm.running_var:
        nn.init.uniform_(values, 0.5, 1.5)
    return perceptron(nn.Sequential(nn.ReLU(), norm))


def exported(name, module, example=torch.zeros(3, 2), **options):
    path = Path(folder.name, name + ".onnx")
    torch.onnx.export(module.eval(), (example,), path, verbose=False, **options)
    return path


def pytorch():
    modules = {
        "plain": (perceptron(nn.ReLU(), nn.Tanh(), nn.Sigmoid()), True),
        "kinked": (perceptron(nn.LeakyReLU(0.1), nn.ELU(0.5), nn.Hardtanh(), nn.PReLU(6)), True),
        "composed": (perceptron(nn.SiLU(), nn.GELU(), nn.Softplus(), nn.Softsign(), nn.ReLU6()), False),
        "scaled": (Scaled(), True),
        "normalised": (normalised(), False),
    }
    for name, (module, covered) in modules.items():
        check(exported(name + "_script", module, dynamo=False, opset_version=17, input_names=["x"], dynamic_axes={"x": {0: "n"}}), covered)
        path = exported(name + "_dynamo", module, dynamo=True, dynamic_shapes=({0: "n"},))
        check(path, covered)

    plain = modules["plain"][0]
    check(exported("unbatched", plain, torch.zeros(2), dynamo=False), True)
    check(exported("one_row", plain, torch.zeros(1, 2), dynamo=False, opset_version=9, keep_initializers_as_inputs=True), True)
    check(exported("unfolded", plain, torch.zeros(1, 1, 2), dynamo=False, do_constant_folding=False), True)
    check(exported("double", plain.double(), torch.zeros(1, 2).double(), dynamo=False), True)

    path = exported("wide", nn.Sequential(nn.Linear(2, 200), nn.Tanh(), nn.Linear(200, 1)), torch.zeros(1, 2), dynamo=True)
    check(path, True)
    path.with_suffix(".onnx.data").unlink()
    refused(path, "wide.onnx.data", "missing")
    refused(exported("softmax", perceptron(nn.Softmax(1)), dynamo=False), "Softmax", "/1/Softmax")


def built(name, steps, raw=True, element=TensorProto.FLOAT):
    """Writes a chain of (operator, inputs, attributes), in which "x" is the value so far."""
    nodes, constants, current = [], [], "input"
    for k, (op, inputs, attributes) in enumerate(steps):
        names = [current if isinstance(value, str) else f"c{k}_{j}" for j, value in enumerate(inputs)]
        for constant, value in zip(names, inputs):
            if not isinstance(value, str):
                tensor = numpy_helper.from_array(value, constant)
                constants.append(tensor if raw else helper.make_tensor(constant, tensor.data_type, value.shape, value.ravel().tolist()))
        current = f"v{k}"
        nodes.append(helper.make_node(op, names, [current], **attributes))
    ends = [[helper.make_tensor_value_info(end, element, [None, width])] for end, width in (("input", 2), (current, 1))]
    opsets = [helper.make_opsetid("", 15), helper.make_opsetid("ai.onnx.ml", 1)]
    model = helper.make_model(helper.make_graph(nodes, name, *ends, constants), opset_imports=opsets, ir_version=8)
    onnx.checker.check_model(model, full_check=True)
    path = Path(folder.name, name + ".onnx")
    onnx.save(model, path)
    return path


def converters():
    def w(*shape):
        return rng.normal(size=shape).astype(np.float32)

    def op(name, *inputs, **attributes):
        return name, inputs or ("x",), attributes

    check(built("keras_style", [
        op("Sub", "x", w(1, 2)), op("Div", "x", w(1, 2) + 4), op("MatMul", "x", w(2, 5)), op("Add", "x", w(5)), op("Relu"),
        op("Mul", "x", w(5)), op("Add", w(5), "x"), op("Identity"), op("MatMul", "x", w(5, 1)), op("Add", w(1), "x"), op("Tanh"),
    ]), True)
    check(built("sklearn_style", [
        op("Scaler", domain="ai.onnx.ml", offset=[0.1, -0.3], scale=[1.5, 0.9]),
        op("Cast", to=TensorProto.FLOAT), op("MatMul", "x", w(2, 5)),
        op("Add", "x", w(1, 5)), op("Relu"), op("MatMul", "x", w(5, 1)), op("Add", "x", w(1, 1)), op("Reshape", "x", np.array([-1, 1])),
    ], raw=False), True)
    check(built("gemms", [
        op("Gemm", "x", w(2, 5)), op("Gemm", "x", w(4, 5), w(4), transB=1, alpha=0.3, beta=-1.7), op("Unsqueeze", "x", np.array([1])),
        op("LeakyRelu", alpha=1.5), op("Flatten"), op("Max", "x", w(4) - 1), op("Clip", "x", np.array(-0.8, np.float32)),
        op("Gemm", "x", w(4, 1), w(1)),
    ]), False)
    check(built("cast", [
        op("Cast", to=TensorProto.DOUBLE), op("Gemm", "x", rng.normal(size=(2, 5))), op("Tanh"), op("Gemm", "x", rng.normal(size=(5, 1))),
        op("Cast", to=TensorProto.FLOAT),
    ], raw=False), False)


def optimised():
    """On seeded float64 chains of what the optimiser rewrites, onnxruntime passes the audit wherever there is a run_bound."""
    scalars = {"Mul": [1, 1 + 5e-8, 1 - 1e-12, 0.3], "Div": [1, 1 + 2e-8, 3], "Add": [0, 1e-50, 0.1], "Sub": [0, -1e-60, 0.1]}
    covered = 0
    for k in range(80):
        steps = [("MatMul", ("x", rng.normal(size=(2, 2))), {})]
        for name in rng.choice([*scalars, "MatMul", "Relu", "Tanh"], 4):
            if name in scalars:
                steps.append((name, ("x", np.array(rng.choice(scalars[name]))), {}))
            else:
                steps.append((name, ("x", rng.normal(size=(2, 2))) if name == "MatMul" else ("x",), {}))
        path = built(f"chain{k}", [*steps, ("MatMul", ("x", rng.normal(size=(2, 1))), {})], element=TensorProto.DOUBLE)
        rows = np.column_stack([POINTS, run_in_onnxruntime(path)])
        table = "x,y,f\n" + "".join(f"{x!r},{y!r},{f!r}\n" for x, y, f in rows.tolist())
        done = epsnet("audit", path, "-", "--formula", "0", "--box", "x=-1:1,y=-1:1", "--eps", "1e4", stdin=table)
        assert done.returncode == 0 or "has no run_bound" in done.stderr, (steps, done.stdout, done.stderr)
        covered += done.returncode == 0
    assert 10 <= covered <= 70, covered  # or one of the two cases is hardly tried
    print(f"{covered} of 80 random chains have a run_bound, and pass the audit")


def trained():
    nets = Path(os.environ.get("EPSNET_SHARED", "../shared"), "data", "nets")
    rows = list(csv.DictReader((nets / "index.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows
    for row in rows:
        done = epsnet("verify", nets / row["file"], "--formula", row["formula"], "--box", row["box"], "--json")
        assert done.returncode == 0, done.stdout + done.stderr
        result = json.loads(done.stdout)
        # The table rounds to five digits.
        assert float(row["sampled_error"]) * 0.9999 <= result["bound"] <= 1.1 * result["attained"], (row, result)
    print(f"{len(rows)} trained networks are bracketed to within 10%")


converters()
pytorch()
optimised()
trained()
