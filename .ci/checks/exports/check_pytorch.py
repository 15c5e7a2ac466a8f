"""PyTorch loads a .safetensors file as docs/exports.md shows, and stays within run_bound."""
import json

import torch
from safetensors import safe_open
from safetensors.torch import load_file

from common import POINTS, TYPES, compile_example, require_within


def load(path):
    with safe_open(path, "pt") as file:
        about = file.metadata()
    modules = [getattr(torch.nn, m["class"])(*m["arguments"]) for m in json.loads(about["modules"])]
    net = torch.nn.Sequential(*modules).to(getattr(torch, about["precision"]))
    net.load_state_dict(load_file(path))
    return net


for activation in "relu leaky-relu:0.1 sigmoid tanh softplus swish elu:2 softsign gelu".split():
    for precision, numbers in TYPES.items():
        run_bounds = compile_example(activation, precision, "net.safetensors")
        with torch.no_grad():
            outputs = load("net.safetensors")(torch.from_numpy(POINTS.astype(numbers)))
        require_within(f"{activation} in {precision}", outputs.numpy(), run_bounds)
print("PyTorch stays within the run bounds")
