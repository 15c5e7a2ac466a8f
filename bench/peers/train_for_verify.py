"""Trains networks for the benchmarks of branch and bound, and writes them with an index.tsv: train_for_verify.py FOLDER NAME..."""
import os
import sys

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

torch.set_num_threads(1)
torch.manual_seed(0)


def adam_relu(f, points, widths, steps):
    x, y = torch.tensor(points, dtype=torch.float32), torch.tensor(f(points), dtype=torch.float32)
    linear = [torch.nn.Linear(a, b) for a, b in zip(widths, widths[1:])]
    net = torch.nn.Sequential(*[m for layer in linear for m in (layer, torch.nn.ReLU())][:-1])
    optimiser = torch.optim.Adam(net.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps)
    for _ in range(steps):
        batch = torch.randint(len(x), (256,))
        optimiser.zero_grad()
        ((net(x[batch]) - y[batch]) ** 2).mean().backward()
        optimiser.step()
        schedule.step()
    return [(m.weight.detach().double().numpy(), m.bias.detach().double().numpy()) for m in linear]


def marquardt_tanh(f, points, neurons, steps):
    x, y = np.c_[points, np.ones(len(points))], f(points)[:, 0]

    def state(p):
        inner, outer = p[: -neurons - 1].reshape(neurons, -1), p[-neurons - 1 :]
        h = np.tanh(x @ inner.T)
        return inner, outer, h, h @ outer[:-1] + outer[-1] - y

    p, damping = np.r_[rng.normal(0, 0.5, neurons * x.shape[1]), np.zeros(neurons + 1)], 1.0
    for _ in range(steps):
        _, outer, h, residual = state(p)
        slopes = ((1 - h * h) * outer[:-1])[:, :, None] * x[:, None, :]
        jacobian = np.c_[slopes.reshape(len(x), -1), h, np.ones(len(x))]
        normal, gradient = jacobian.T @ jacobian, jacobian.T @ residual
        while damping < 1e6:
            trial = p - np.linalg.solve(normal + damping * np.eye(len(p)), gradient)
            if (state(trial)[3] ** 2).sum() < (residual**2).sum():
                p, damping = trial, damping / 5
                break
            damping *= 4
    inner, outer, _, _ = state(p)
    return [(inner[:, :-1], inner[:, -1]), (outer[None, :-1], outer[-1:])]


def save(name, formula, box, f, points, operator, layers):
    nodes, tensors, source, values = [], [], "x", points
    for k, (w, b) in enumerate(layers):
        tensors += [numpy_helper.from_array(w, f"w{k}"), numpy_helper.from_array(b, f"b{k}")]
        nodes.append(helper.make_node("Gemm", [source, f"w{k}", f"b{k}"], [f"z{k}"], transB=1))
        source, values = f"z{k}", values @ w.T + b
        if k + 1 < len(layers):
            nodes.append(helper.make_node(operator, [source], [f"h{k}"]))
            source, values = f"h{k}", np.tanh(values) if operator == "Tanh" else np.maximum(values, 0)
    ends = [[helper.make_tensor_value_info(n, onnx.TensorProto.DOUBLE, ["n", v.shape[1]])] for n, v in (("x", points), (source, values))]
    model = helper.make_model(helper.make_graph(nodes, name, *ends, tensors), opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, os.path.join(sys.argv[1], name + ".onnx"))
    print(name + ".onnx", formula, box, f"{abs(values - f(points)).max():.4e}", sep="\t", file=index)


def cube(inputs, count):
    """Points of [-1,1]^inputs, denser near the faces."""
    return np.cos(np.pi * rng.random((count, inputs)))


def jet(p):
    x, y = p.T
    return np.c_[-y - 1.5 * x**2 - 0.5 * x**3 - 0.1, 3 * x - y]


def three(p):
    x, y, z = p.T
    return (np.sin(x) * np.exp(-(y**2)) + x * y * z)[:, None]


def chain(p):
    return (np.sin(p[:, :-1]) * p[:, 1:]).sum(1, keepdims=True)


NETWORKS = {
    "jet_relu_64x64x64": ("-y-1.5*x^2-0.5*x^3-0.1;3*x-y", "xy", jet, 20000, "Relu"),
    "three_tanh_64": ("sin(x)*exp(-y^2)+x*y*z", "xyz", three, 2000, "Tanh"),
    "chain5_tanh_64": ("sin(a)*b+sin(b)*c+sin(c)*d+sin(d)*f", "abcdf", chain, 3000, "Tanh"),
}

with open(os.path.join(sys.argv[1], "index.tsv"), "w") as index:
    print("file\tformula\tbox\tsampled_error", file=index)
    for name in sys.argv[2:]:
        formula, variables, f, count, operator = NETWORKS[name]
        rng = np.random.default_rng(0)
        points = cube(len(variables), count)
        layers = adam_relu(f, points, [2, 64, 64, 64, 2], 4000) if operator == "Relu" else marquardt_tanh(f, points, 64, 120)
        save(name, formula, ",".join(v + "=-1:1" for v in variables), f, points, operator, layers)
