"""Runs each activation's graph in onnxruntime and holds it to the error that run_bound assumes."""
import json
import math
import sys

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

WIDE = np.longdouble
assert np.finfo(WIDE).nmant >= 63, "the reference values need extended precision"
onnxruntime.set_default_logger_severity(4)


def softplus(z):
    return np.logaddexp(WIDE(0), z)


def reference(name, z):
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
            "arctan": lambda: np.arctan(z),
            "gelu": lambda: z * np.vectorize(math.erfc)(-z.astype(float) / math.sqrt(2)) / 2,
        }[name]()


def model(steps, dtype):
    """Puts the graph between two Gemms, as in a network, so that onnxruntime tries the same fusions."""
    constants = [numpy_helper.from_array(np.ones((1, 1), dtype), "one")]
    nodes = [helper.make_node("Gemm", ["x", "one"], ["0"])]
    for k, step in enumerate(steps[1:], 1):
        if step["Op"] == "Constant":
            constants.append(numpy_helper.from_array(np.array(step["Value"], dtype), str(k)))
        else:
            alpha = {"alpha": float(step["Value"])} if step["Value"] else {}
            nodes.append(helper.make_node(step["Op"], [str(a) for a in step["Args"]], [str(k)], **alpha))
    nodes.append(helper.make_node("Gemm", [str(len(steps) - 1), "one"], ["y"]))
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    x, y = (helper.make_tensor_value_info(name, kind, ["N", 1]) for name in "xy")
    graph = helper.make_graph(nodes, "activation", [x], [y], constants)
    result = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.checker.check_model(result, full_check=True)
    return result.SerializeToString()


def arguments(reach, dtype, count):
    random = np.random.default_rng(1)
    top = min(reach, float(np.finfo(dtype).max))
    sizes = np.concatenate([
        random.uniform(0, 2, count), random.uniform(0, 20, count), random.uniform(0, 800, count // 4),
        np.exp(random.uniform(-14, 10, count)), np.exp(random.uniform(math.log(np.finfo(dtype).tiny) - 9, math.log(top), count // 4)),
        [0, 1, 2, top]])
    return np.concatenate([sizes, -sizes]).astype(dtype)


def main():
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 20000
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    failed = False
    for entry in json.load(sys.stdin):
        dtype = np.float32 if entry["Single"] else np.float64
        label = f"{entry['Name']:42} {dtype.__name__}"
        try:
            session = onnxruntime.InferenceSession(model(entry["Graph"], dtype), options)
        except onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented:
            print(label, "FAILED to load" if entry["Runs"] else "has no kernel, as stated")
            failed |= entry["Runs"]
            continue
        z = arguments(entry["Reach"], dtype, count)
        want = reference(entry["Name"], z.astype(WIDE))
        error = abs(session.run(None, {"x": z[:, None]})[0][:, 0] - want)
        share = error / (entry["Abs"] + entry["Rel"] * abs(want) + np.finfo(WIDE).tiny)
        worst = np.argmax(share)
        met = share[worst] <= 1
        print(label, f"uses {float(share[worst]):.2f} of its allowance, at {z[worst]:.6g}", "" if met else "FAILED")
        failed |= not met
    sys.exit(int(failed))


main()
