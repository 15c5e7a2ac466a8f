"""Each runtime that the docs name, as a function from a saved network's stem to the function that it computes."""
import ctypes
import json
import os
import subprocess
from collections.abc import Callable
from functools import cache

import numpy as np

Function = Callable[[np.ndarray], np.ndarray]


class NoKernel(Exception):
    """The runtime cannot run this network."""


def in_onnxruntime(stem: str) -> Function:
    import onnxruntime

    onnxruntime.set_default_logger_severity(4)
    try:
        session = onnxruntime.InferenceSession(stem + ".onnx")
    except onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented as error:
        raise NoKernel from error
    return lambda z: session.run(None, {"input": z[:, None]})[0][:, 0]


def in_pytorch(stem: str) -> Function:
    if not os.path.exists(stem + ".safetensors"):
        raise NoKernel
    import torch
    from safetensors import safe_open

    with safe_open(stem + ".safetensors", "pt") as file:
        described = json.loads(file.metadata()["modules"])[1]
    module = getattr(torch.nn, described["class"])(*described["arguments"])

    def run(z: np.ndarray) -> np.ndarray:
        # A contiguous tensor takes the vector kernel or oneDNN's, and a strided one the scalar loop.
        contiguous = torch.from_numpy(z)
        strided = torch.stack([contiguous, contiguous], dim=1)[:, 0]
        return np.stack([module(contiguous).numpy(), module(strided).numpy()])

    return run


@cache
def c_library(folder: str) -> ctypes.CDLL:
    """Compiles every C file of a folder into one library, in which netN_all runs netN_eval on an array."""
    lines = []
    for name in sorted(name[:-2] for name in os.listdir(folder) if name.endswith(".c")):
        with open(f"{folder}/{name}.c") as file:
            number = "float" if "_eval(const float" in file.read() else "double"
        lines.append(f'#include "{name}.c"')
        lines.append(f"void {name}_all(long n, const {number} *x, {number} *y) {{ while (n--) {name}_eval(x++, y++); }}")
    command = ["gcc", "-Os", "-shared", "-fPIC", "-I", folder, "-o", f"{folder}/all.so", "-x", "c", "-", "-lm"]
    subprocess.run(command, input="\n".join(lines), text=True, check=True)
    return ctypes.CDLL(f"{folder}/all.so")


def in_c(stem: str) -> Function:
    folder, name = os.path.split(stem)
    function = getattr(c_library(folder), name + "_all")

    def run(z: np.ndarray) -> np.ndarray:
        values = np.empty_like(z)
        function(ctypes.c_long(len(z)), ctypes.c_void_p(z.ctypes.data), ctypes.c_void_p(values.ctypes.data))
        return values

    return run


RUNTIMES = {"onnxruntime": in_onnxruntime, "pytorch": in_pytorch, "c": in_c}
