"""An imitation of the model that OMLT builds from a ReLU network's .onnx file. It is not OMLT.

Each neuron has a sum, a value and a binary. Its big-M constants are the sum's bounds, by intervals from the layer before.
"""
import json
from pathlib import Path

import highspy
import numpy as np
import onnx
from onnx import numpy_helper

from solvers import new_highs, run_highs


def layers_of(path: str) -> list[tuple[np.ndarray, np.ndarray]]:
    graph = onnx.load(path).graph
    assert {node.op_type for node in graph.node} <= {"Gemm", "Relu"}, path
    tensors = {tensor.name: numpy_helper.to_array(tensor).astype(np.float64) for tensor in graph.initializer}
    return [(tensors[node.input[1]], tensors[node.input[2]]) for node in graph.node if node.op_type == "Gemm"]


def optimum(path: str, maximize: bool) -> float:
    """Returns what HiGHS reports for the first output, or NaN."""
    solver = new_highs()

    def column(lo: float, hi: float) -> int:
        solver.addVar(lo, hi)
        return solver.getNumCol() - 1

    def row(lo: float, hi: float, terms: dict[int, float]) -> None:
        solver.addRow(lo, hi, len(terms), list(terms), list(terms.values()))

    def relu(z: int, lo: float, hi: float) -> int:
        value, active = column(max(lo, 0), max(hi, 0)), column(0, 1)
        solver.changeColIntegrality(active, highspy.HighsVarType.kInteger)
        row(0, np.inf, {value: 1, z: -1})
        row(-np.inf, 0, {value: 1, active: -hi})
        row(-np.inf, -lo, {value: 1, z: -1, active: -lo})
        return value

    box = json.loads(Path(path + ".bounds.json").read_text())
    lo, hi = (np.array([side[end] for side in box], dtype=np.float64) for end in ("lower_bound", "upper_bound"))
    values = list(map(column, lo, hi))
    layers = layers_of(path)
    for depth, (weights, biases) in enumerate(layers, 1):
        rising, falling = np.maximum(weights, 0), np.minimum(weights, 0)
        lo, hi = rising @ lo + falling @ hi + biases, rising @ hi + falling @ lo + biases
        sums = list(map(column, lo, hi))
        for z, own, bias in zip(sums, weights, biases):
            row(bias, bias, {z: 1} | {x: -w for x, w in zip(values, own) if w})
        if depth < len(layers):
            values = list(map(relu, sums, lo, hi))
            lo, hi = np.maximum(lo, 0), np.maximum(hi, 0)
    solver.changeColCost(sums[0], 1)
    solver.changeObjectiveSense(highspy.ObjSense.kMaximize if maximize else highspy.ObjSense.kMinimize)
    return run_highs(solver)
