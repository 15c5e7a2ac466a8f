"""Makers of large inputs. Importing it moves to an empty folder."""
import json
import os
import shutil
import tempfile

import numpy as np
from onnx import TensorProto, helper

EPSNET = os.path.abspath(shutil.which(os.environ["EPSNET"]))
folder = tempfile.TemporaryDirectory()
os.chdir(folder.name)


def text(name, *parts):
    with open(name, "w") as file:
        file.writelines(parts)
    return name


def hole(name, size):
    """Makes a file of zeros that takes no room on the disk."""
    os.truncate(text(name), size)
    return name


def box(inputs):
    return ",".join(f"x{i}=0:1" for i in range(inputs))


def native(name, inputs, layers, activation="relu", **fields):
    """Each layer is (neurons, sources), and its neurons are all alike."""
    head = dict(format="epsnet", version=1, precision="float64", inputs=[f"x{i}" for i in range(inputs)], **fields)
    written = []
    for k, (neurons, sources) in enumerate(layers):
        neuron = json.dumps({"from": list(range(sources)), "weights": [1 / 3 / sources] * sources, "bias": -0.1} if sources else {})
        kind, all_neurons = activation if k < len(layers) - 1 else "identity", ",".join([neuron] * neurons)
        written.append(f'{{"activation": "{kind}", "neurons": [{all_neurons}]}}')
    return text(name, json.dumps(head)[:-1], ', "layers": [', ",".join(written), "]}")


def nnet(name, widths, weight="1,"):
    inputs = widths[0]
    head = [f"{len(widths) - 1},{inputs},{widths[-1]},{max(widths)},", "".join(f"{w}," for w in widths), "0,",
            "-inf," * inputs, "inf," * inputs, "0," * (inputs + 1), "1," * (inputs + 1), ""]
    return text(name, "\n".join(head), *((weight * a + "\n") * b + "0,\n" * b for a, b in zip(widths, widths[1:])))


def onnx(name, inputs, count=1, op="MatMul", matrix=None):
    """Repeats one node, so that every layer shares the matrix."""
    shared = [] if matrix is None else [matrix]
    nodes = [helper.make_node(op, [f"v{k}"] + [m.name for m in shared], [f"v{k + 1}"]) for k in range(count)]
    ends = [[helper.make_tensor_value_info(f"v{k}", TensorProto.FLOAT, ["N", inputs])] for k in (0, count)]
    with open(name, "wb") as file:
        file.write(helper.make_model(helper.make_graph(nodes, "g", *ends, shared)).SerializeToString())
    return name


def stored(values):
    return helper.make_tensor("w", TensorProto.FLOAT, values.shape, values.astype(np.float32).tobytes(), raw=True)


def external(rows, columns):
    matrix = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[rows, columns], data_location=TensorProto.EXTERNAL)
    matrix.external_data.add(key="location", value=hole(f"{rows}x{columns}.data", 4 * rows * columns))
    return matrix


def table(name, rows, columns):
    """The rows repeat after 1000, and the last column is y."""
    block = [",".join(map(str, row)) + "\n" for row in np.random.default_rng(1).integers(0, 1000, (min(rows, 1000), columns))]
    return text(name, "".join(f"x{i}," for i in range(columns - 1)), "y\n", *["".join(block)] * (rows // 1000), *block[:rows % 1000])
