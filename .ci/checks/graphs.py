"""Holds the importer against onnxruntime on graphs that are no plain chain: exports of PyTorch, other converters' spellings,
and seeded random graphs. The argument sets the number of random ones.
"""
import io
import json
import logging
import os
import subprocess
import sys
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
onnxruntime.set_default_logger_severity(4)
torch.manual_seed(0)
rng = np.random.default_rng(0)
folder = tempfile.TemporaryDirectory()
ROWS = 6


def epsnet(*args, stdin=None):
    return subprocess.run([os.environ["EPSNET"], *map(str, args)], input=stdin, capture_output=True, text=True, check=False)


def run_in_onnxruntime(path, batch):
    """Returns some points in [-1, 1] and their outputs, a row for each. Any free dimension is the batch."""
    session = onnxruntime.InferenceSession(path)
    points, outputs = [], []
    for _ in range(ROWS // batch):
        feed = {
            spec.name: rng.uniform(-1, 1, [size if isinstance(size, int) else batch for size in spec.shape]).astype(np.float32)
            for spec in session.get_inputs()
        }
        points.append(np.hstack([x.reshape(batch, -1) for x in feed.values()]))
        outputs.append(np.hstack([y.reshape(batch, -1) for y in session.run(None, feed)]))
    return np.vstack(points).astype(float), np.vstack(outputs).astype(float)


def table(names, rows):
    return ",".join(names) + "\n" + "".join(",".join(map(repr, row)) + "\n" for row in rows.tolist())


def check(path, covered=None, batch=1, reference=None, ranges=True):
    """The imported network is the file's. What onnxruntime computes is in the proved ranges, and passes the audit."""
    points, theirs = run_in_onnxruntime(reference or path, batch)
    names = [f"x{k + 1}" for k in range(points.shape[1])] if points.shape[1] > 1 else ["x"]
    done = epsnet("eval", path, stdin=table(names, points))
    assert done.returncode == 0, (path.name, done.stderr)
    ours = np.loadtxt(io.StringIO(done.stdout), skiprows=1, delimiter=",", ndmin=2)
    assert ours.shape == theirs.shape, (path.name, ours.shape, theirs.shape)
    assert np.allclose(ours, theirs, rtol=1e-4, atol=1e-5 * max(1, abs(theirs).max())), (path.name, ours, theirs)
    if not ranges:
        return

    box = ",".join(f"{name}={x!r}-1e-6:{x!r}+1e-6" for name, x in zip(names, points[0].tolist()))
    done = epsnet("verify", path, "--box", box, "--json")
    assert done.returncode == 0 and "one point" not in done.stderr, (path.name, done.stdout, done.stderr)
    proved = json.loads(done.stdout)["ranges"]
    has_run_bound = proved[0]["run_lo"] is not None
    assert covered in (None, has_run_bound), (path.name, proved)
    for found, y in zip(proved, theirs[0], strict=True):
        assert found["lo"] - 1e-4 * (1 + abs(y)) <= y <= found["hi"] + 1e-4 * (1 + abs(y)), (path.name, found, y)
        assert not has_run_bound or found["run_lo"] <= y <= found["run_hi"], (path.name, found, y)
    if has_run_bound:
        outputs = [found["name"] for found in proved]
        done = epsnet("audit", path, "-", "--formula", ";".join("0" * len(outputs)), "--box", ",".join(f"{name}=-1:1" for name in names),
                      "--eps", "1e30", stdin=table(names + outputs, np.hstack([points, theirs])))
        assert done.returncode == 0 or (covered is None and "has no run_bound" in done.stderr), (path.name, done.stdout, done.stderr)


class Function(nn.Module):
    """A module whose forward is function(layers, *inputs)."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, *inputs):
        return self.function(self.layers, *inputs)


def perceptron(inputs, outputs, *activations):
    layers = [nn.Linear(inputs, 8)]
    for activation in activations:
        layers += [activation, nn.Linear(8, 8)]
    return nn.Sequential(*layers[:-1], nn.Linear(8, outputs))


def dynamics(net, x, u):
    """Euler's step, a residual block, slices, two inputs and two outputs."""
    h = torch.tanh(net[0](torch.cat([x, u.clamp(-0.5, 0.5)], dim=1)))
    h = h + net[1](h)
    position, speed = h.chunk(2, dim=1)
    return x + 0.05 * net[2](h), torch.stack([position[:, 0] - speed[:, -1], h[:, 1::3].sum(dim=1)], dim=1)


def waves(net, x, u):
    z = net[0](x)
    features = torch.cat([torch.sin(30 * z), torch.cos(z), torch.ones_like(u), x[:, [2, 0]]], dim=-1)
    h = torch.relu(net[2](net[1](features))) ** 2
    return torch.maximum(h[:, :1], u) + torch.exp(h.mean(dim=1, keepdim=True))


def gated(net, x, u):
    a, b = net[0](x).split([4, 4], dim=-1)
    return net[1](a * torch.sigmoid(b)) * u + net[2](x.unsqueeze(1)).flatten(1)


def pytorch():
    modules = {
        "dynamics": (Function(dynamics, nn.Linear(4, 8), perceptron(8, 8, nn.ReLU()), perceptron(8, 3, nn.Tanh())), True),
        "waves": (Function(waves, nn.Linear(3, 4), perceptron(11, 8, nn.SELU(), nn.CELU(0.7), nn.Hardsigmoid()), nn.Linear(8, 3)), True),
        "gated": (Function(gated, nn.Linear(3, 8), perceptron(4, 6, nn.Mish(), nn.Hardswish(), nn.GELU("tanh")),
                           nn.Conv1d(1, 2, 3, padding=1)), False),
    }
    example = torch.zeros(3, 3), torch.zeros(3, 1)
    named = {"input_names": ["x", "u"], "dynamic_axes": {"x": {0: "n"}, "u": {0: "n"}}}
    exporters = {
        "script": {"dynamo": False, "opset_version": 17, **named},
        "opset12": {"dynamo": False, "opset_version": 12},
        "dynamo": {"dynamo": True, "dynamic_shapes": (({0: "n"}, {0: "n"}),)},
    }
    for name, (module, covered) in modules.items():
        for exporter, options in exporters.items():
            path = Path(folder.name, f"{name}_{exporter}.onnx")
            torch.onnx.export(module.eval(), example, path, verbose=False, **options)
            check(path, covered, batch=3)
            for extension in ".json", ".onnx":  # what epsnet writes of it is the same function
                again = path.with_suffix(".again" + extension)
                assert epsnet("export", path, "-o", again).returncode == 0
                check(again, batch=3, reference=path, ranges=False)
            if covered:
                check(again, batch=3, ranges=False)
    print(f"{len(modules) * len(exporters)} exports of PyTorch agree with onnxruntime")


class Graph:
    """A graph under construction. A value is its name, and a constant is an array."""

    def __init__(self, opset, *shapes):
        self.opset, self.nodes, self.constants = opset, [], []
        self.inputs = [helper.make_tensor_value_info(f"in{k}", TensorProto.FLOAT, shape) for k, shape in enumerate(shapes)]

    def name(self, value):
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def __call__(self, op, *inputs, results=1, **attributes):
        outputs = [f"v{len(self.nodes)}_{k}" for k in range(results)]
        self.nodes.append(helper.make_node(op, [self.name(value) for value in inputs], outputs, **attributes))
        return outputs[0] if results == 1 else outputs

    def save(self, name, *outputs):
        ends = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None) for output in outputs]
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("ai.onnx.ml", 1)]
        graph = helper.make_graph(self.nodes, name, self.inputs, ends, self.constants)
        path = Path(folder.name, name + ".onnx")
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
        return path


def w(*shape):
    return rng.normal(size=shape).astype(np.float32)


def converters():
    g = Graph(13, [None, 4], [None, 1])  # tf2onnx: sizes in int32, and channels moved about a Conv
    x = g("Concat", g("Slice", "in0", [1], [2**31 - 1], [1]), "in1", axis=1)
    rows = g("Slice", g("Cast", g("Shape", x), to=TensorProto.INT32), [0], [1], [0])
    x = g("Reshape", x, g("Cast", g("Concat", rows, np.array([1, 2, 2], np.int32), axis=0), to=TensorProto.INT64))
    x = g("Transpose", g("Conv", g("Transpose", x, perm=[0, 3, 1, 2]), w(3, 2, 1, 1), w(3)), perm=[0, 2, 3, 1])
    x = g("Selu", g("Add", g("MatMul", g("Reshape", g("Relu", x), [-1, 6]), w(6, 4)), w(4)))
    check(g.save("keras", g("Add", g("MatMul", x, w(4, 4)), "in0")), True, batch=3)

    g = Graph(15, [None, 4])  # skl2onnx: a ColumnTransformer before a perceptron
    scaled = g("Scaler", g("ArrayFeatureExtractor", "in0", [3, 0], domain="ai.onnx.ml"), domain="ai.onnx.ml",
               offset=[0.1, 2.0], scale=[3.0, 0.3])
    x = g("Concat", scaled, g("ArrayFeatureExtractor", "in0", [1], domain="ai.onnx.ml"), axis=1)
    hidden = g("Tanh", g("Add", g("MatMul", x, w(3, 5)), w(1, 5)))
    check(g.save("sklearn", g("Reshape", g("MatMul", hidden, w(5, 1)), [-1, 1])), True, batch=3)

    g = Graph(9, [4, 1])  # a column on the right of its matrices
    x = g("Gemm", w(5, 3), g("Relu", g("Add", g("MatMul", w(5, 4), "in0"), w(5, 1))), w(3, 1), transA=1)
    check(g.save("column", x), ranges=False)

    # onnxruntime lacks opset 6, so it runs a twin in which the constant has the shape that the axis stands for.
    means, scales, weights, bias = w(2), w(3), w(4, 6), w(4)
    paths = []
    for opset, old in (6, {"broadcast": 1}), (8, {}):
        g = Graph(opset, [1, 2, 3])
        x = g("Sub", "in0", means, axis=1, **old) if old else g("Sub", "in0", means.reshape(2, 1))
        x = g("Dropout", g("Mul", x, scales, **old), **({"is_test": 1} if old else {}))
        x = g("Gemm", g("Flatten", x), weights, bias, transB=1, **old)
        paths.append(g.save(f"opset{opset}", g("Sum", g("HardSigmoid", x), g("Selu", x), x)))
    check(paths[0], True, reference=paths[1])


def samples():
    imports = Path(os.environ.get("EPSNET_SHARED", "../shared"), "data", "imports")
    for name in "residual", "tora", "two-inputs":
        check(imports / f"{name}.onnx", True)
    # No runtime loads this one until its input is a matrix, and its opset is newer.
    model = onnx.load(imports / "acc.onnx")
    gemm = next(k for k, node in enumerate(model.graph.node) if node.op_type == "Gemm")
    model.graph.node.insert(gemm, helper.make_node("Flatten", [model.graph.node[gemm].input[0]], ["flat"]))
    model.graph.node[gemm + 1].input[0] = "flat"
    model.graph.output[0].type.tensor_type.ClearField("shape")
    model.opset_import[0].version = 8
    for node in model.graph.node:
        for attribute in [a for a in node.attribute if a.name == "broadcast"]:
            node.attribute.remove(attribute)
    onnx.save(model, Path(folder.name, "acc.onnx"))
    check(imports / "acc.onnx", True, reference=Path(folder.name, "acc.onnx"))
    print("the samples agree with onnxruntime")


def random_step(g, x, dims, earlier):
    """Adds a node or two to a value of shape [batch, *dims]. Returns the result and its own dims."""
    place = int(rng.integers(len(dims)))
    axis, size = place + 1 - int(rng.integers(2)) * (len(dims) + 1), dims[place]

    def resized(new):
        return [*dims[:place], *new, *dims[place + 1:]]

    match rng.integers(13):
        case 0:
            step = int(rng.choice([1, 2, -1, -2] if g.opset >= 10 else [1]))
            start, end = int(rng.integers(-size, size)), int(rng.choice([*range(-size - 1, size + 2), np.sign(step) * 2**62]))
            count = len(range(size)[start:end:step])
            if count and g.opset < 10:
                return g("Slice", x, starts=[start], ends=[end], axes=[place + 1]), resized([count])
            if count:
                return g("Slice", x, [start], [end], [axis], [step]), resized([count])
        case 1:
            indices = rng.integers(-size if g.opset >= 11 else 0, size, [[], [2], [2, 1]][rng.integers(len(dims) == 1, 3)])
            return g("Gather", x, indices, axis=axis), resized(indices.shape)
        case 2:
            order = rng.permutation(len(dims) + 1)  # the batch moves too, and comes back
            moved = g("Tanh", g("Transpose", x, perm=order.tolist()))
            back = [int(np.argmin(order)), *(k for k in range(len(order)) if order[k])]
            return g("Transpose", moved, perm=back), [dims[order[k] - 1] for k in back[1:]]
        case 3:
            return g("Concat", x, g("Relu", x), x, axis=place + 1), resized([3 * size])
        case 4 if size > 1:
            sizes = [(size + 1) // 2, size // 2]
            given = {"num_outputs": 2} if g.opset >= 18 else {"split": sizes} if g.opset < 13 else {}
            part = int(rng.integers(2))
            return g("Split", x, *([] if given else [sizes]), axis=place + 1, results=2, **given)[part], resized([sizes[part]])
        case 5:
            op = str(rng.choice(["ReduceSum", "ReduceMean"]))
            keep = int(len(dims) == 1 or rng.integers(2))
            as_input = g.opset >= (13 if op == "ReduceSum" else 18)
            return g(op, x, [axis], keepdims=keep) if as_input else g(op, x, axes=[place + 1], keepdims=keep), resized([1] * keep)
        case 6:
            if len(dims) > 1 and rng.integers(2):
                return g("MatMul", w(2, dims[-2]), x), [*dims[:-2], 2, dims[-1]]
            return g("MatMul", x, w(dims[-1], 3)), [*dims[:-1], 3]
        case 7 if 2 <= len(dims) <= 3:
            groups, rank = int(rng.choice([1, dims[0]])), len(dims) - 1
            kernel, strides, dilations = (rng.integers(1, 3, rank) for _ in range(3))
            pads = rng.integers(0, 3, 2 * rank)
            places = (np.array(dims[1:]) + pads[:rank] + pads[rank:] - (kernel - 1) * dilations - 1) // strides + 1
            padding = {"pads": pads.tolist(), "dilations": dilations.tolist(), "strides": strides.tolist()}
            if rng.integers(3) == 0:
                padding, places = {"auto_pad": str(rng.choice(["SAME_UPPER", "SAME_LOWER"]))}, np.array(dims[1:])
            if places.min() > 0:
                convolved = g("Conv", x, w(2 * groups, dims[0] // groups, *kernel), w(2 * groups), group=groups, **padding)
                return convolved, [2 * groups, *places.tolist()]
        case 8:
            constant = w(*(1 if rng.integers(2) else max(n, 2) for n in dims[place:]))
            operands = [x, constant][::rng.choice([1, -1])]
            return g(str(rng.choice(["Add", "Sub", "Mul", "Min", "Max"])), *operands), list(np.broadcast_shapes(dims, constant.shape))
        case 9:
            return g("Tile", x, [1, *(2 if k == place else 1 for k in range(len(dims)))]), resized([2 * size])
        case 10:
            pads = np.zeros((2, len(dims) + 1), int)
            pads[:, place + 1] = 2, 1
            if g.opset < 11:
                return g("Pad", x, pads=pads.ravel().tolist(), value=0.5), resized([size + 3])
            return g("Pad", x, pads.ravel(), np.float32(0.5)), resized([size + 3])
        case 11:
            others = [(y, own) for y, own in earlier if len(own) == len(dims) and all(a == b or 1 in (a, b) for a, b in zip(own, dims))]
            y, own = others[rng.integers(len(others))]
            return g(str(rng.choice(["Add", "Sub", "Sum", "Mul", "Min", "Max"])), y, x), list(np.broadcast_shapes(dims, own))
    return g(str(rng.choice(["Relu", "Tanh", "Sin", "Selu", "HardSigmoid", "Abs"])), x), dims


def random_graphs(count):
    for k in range(count):
        dims = rng.integers(1, 4, rng.integers(1, 4)).tolist()
        batch = [None, 1, 3][k % 3]
        g = Graph(int(rng.choice([9, 11, 13, 18])), [batch, *dims])
        values = [("in0", dims)]
        while len(values) < 7 and np.prod(values[-1][1]) < 40 and len(values[-1][1]) < 5:
            values.append(random_step(g, *values[-1], values))
        outputs = dict.fromkeys([values[-1][0], values[rng.integers(1, len(values))][0]])
        check(g.save(f"random{k}", *outputs), batch=batch or 2, ranges=k % 4 == 0)
    print(f"{count} random graphs agree with onnxruntime")


converters()
samples()
random_graphs(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
pytorch()
