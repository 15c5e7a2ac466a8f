"""PyTorch modules: to the command as ONNX, and from it as safetensors."""

from __future__ import annotations

import copy
import json
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ._errors import InputError, warn
from ._flags import Box

ROUNDED_CONSTANTS = {"selu", "hardsigmoid", "hardswish"}  # ONNX defines these with constants in float32
EXAMPLE_ROWS = 2  # with one row, a module that mixes its rows could pass for one that does not


def read_module(path: Path) -> torch.nn.Sequential:
    from safetensors import safe_open
    from safetensors.torch import load

    with safe_open(path, "pt") as file:
        layers = json.loads(file.metadata()["modules"])
    with torch.device("meta"):  # which draws no random weights
        module = torch.nn.Sequential(*(getattr(torch.nn, layer["class"])(*layer["arguments"]) for layer in layers))
    module.load_state_dict(load(path.read_bytes()), assign=True)  # the weights keep their precision
    return module.eval()


def write_module(module: torch.nn.Module, path: Path, box: Box | None, example: Any) -> None:
    """Writes the module as it is in evaluation mode, and leaves it unchanged."""
    if example is None:
        precision = next((t.dtype for t in module.state_dict().values() if t.is_floating_point()), torch.get_default_dtype())
        example = torch.zeros(EXAMPLE_ROWS, count_inputs(box), dtype=precision)
    arguments = tuple(tensor.cpu() for tensor in (example if isinstance(example, tuple | list) else [example]))
    translations = exact_translations()
    try:
        twin = copy.deepcopy(module).cpu().eval()
        twin(*arguments)  # a wrong shape gives a plainer error here than in the export
        with hushed():
            # Unlike tracing, this refuses a branch that depends on the input.
            program = torch.export.export(twin, arguments)
            # The optimiser would merge layers, and round their weights anew.
            exported = torch.onnx.export(program, dynamo=True, optimize=False, custom_translation_table=translations, verbose=False)
    except Exception as cause:
        shapes = " and ".join(str(tuple(tensor.shape)) for tensor in arguments)
        reason = str(cause).partition("\n")[0]
        raise InputError(f"PyTorch cannot export the module for input of the shape {shapes}; check box or example: {reason}") from cause
    exported.save(path, external_data=False)
    if rounded := sorted(set(rounded_settings(exported.exported_program, translations))):
        warn(f"ONNX holds {', '.join(rounded)} in float32, so what is proved is of the module with that rounding")


@contextmanager
def hushed() -> Iterator[None]:
    """Keeps back the exporter's remarks on its own internals, and on packages that it could also use."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            yield
    finally:
        logger.setLevel(level)


def count_inputs(box: Box | None) -> int:
    if box is None:
        raise InputError("a module needs a range for each input, as in box={'x': (0, 1)}")
    return len(re.findall(r"(?<![<>])=", box)) if isinstance(box, str) else len(box)


def exact_translations() -> dict[Any, Any]:
    """Replaces the exporter's spellings that would round a float64 module's numbers to float32."""
    from onnxscript import ir
    from onnxscript import opset18 as op

    def constant(value: float, dtype: Any) -> Any:
        return op.Constant(value=ir.tensor(np.array(value, ir.DataType(dtype).numpy())))

    def scalar_tensor(s: float, dtype: int = 1, layout: str = "", device: str = "", pin_memory: bool = False) -> Any:
        return constant(s, dtype)

    def softplus(self: Any, beta: float = 1, threshold: float = 20) -> Any:
        scaled = self if beta == 1 else op.Mul(self, constant(beta, self.dtype))
        smooth = op.Softplus(scaled) if beta == 1 else op.Div(op.Softplus(scaled), constant(beta, self.dtype))
        return op.Where(op.Greater(scaled, constant(threshold, self.dtype)), self, smooth)

    return {torch.ops.aten.scalar_tensor.default: scalar_tensor, torch.ops.aten.softplus.default: softplus}


def rounded_settings(program: torch.export.ExportedProgram, exact: dict[Any, Any]) -> Iterator[str]:
    """Names the numbers of float64 operations that the export may have rounded, such as the slope of a leaky ReLU."""
    for node in program.graph.nodes:
        values = node.meta.get("val")
        result = values[0] if isinstance(values, tuple | list) and values else values
        if node.target in exact or not hasattr(node.target, "_schema") or getattr(result, "dtype", None) != torch.float64:
            continue
        operation = node.target.overloadpacket.__name__
        if operation in ROUNDED_CONSTANTS or node.kwargs.get("approximate") == "tanh":
            yield f"the constants of {operation}"
        for place, parameter in enumerate(node.target._schema.arguments):
            value = node.args[place] if place < len(node.args) else node.kwargs.get(parameter.name, parameter.default_value)
            is_rounded = isinstance(value, int | float) and float(np.float32(value)) != value
            if is_rounded and parameter.name != "momentum":  # which only training uses
                yield f"{parameter.name}={value} of {operation}"
