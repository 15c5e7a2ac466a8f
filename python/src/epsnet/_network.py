"""A network, which is the bytes of its file."""

from __future__ import annotations

import html
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._command import Reply, run, scratch
from ._errors import InputError, UndecidedError, UnmetError
from ._flags import Box, FilePath, Number, flags
from ._progress import Progress
from ._result import Result, upper

if TYPE_CHECKING:
    import torch

REPORT_HEIGHT = "48rem"  # shows the claim and the main plots; the frame scrolls, and can be dragged taller


class Network:
    """A network, with what is claimed of it. `compile` and `load` make one. It never changes, and can be pickled."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    formula: str | None
    box: str | None
    activation: str
    precision: str
    neurons: int  # hidden ones
    depth: int  # hidden layers
    width: int
    nonzeros: int  # weights and biases
    info: Mapping[str, Any]  # all the JSON of `epsnet info`

    def __init__(self, path: Path, proof: Result | None = None) -> None:
        self._name, self._data, self._proof = path.name, path.read_bytes(), proof
        self.info = info = self._run("info", "--json").check().fields()
        self.inputs, self.outputs = tuple(info["inputs"]), tuple(info["outputs"])
        self.formula, self.box = info.get("formula"), info.get("box")
        self.activation, self.precision = info["activation"], info["precision"]
        self.neurons, self.depth, self.width, self.nonzeros = info["neurons"], info["depth"], info["width"], info["nonzeros"]

    @property
    def proof(self) -> Result | None:
        """The proof of the network's claim, or None if it makes none. A loaded claim is proved again on first use."""
        if self._proof is None and "stated" in self.info:
            self._proof = Result.from_fields(self._run("verify", "--json", "--timeout=0").check_verdict().warn().fields())
        return self._proof

    @property
    def bound(self) -> float:
        """Proved: in real arithmetic, no output is further than this from the formula, anywhere in the domain.

        It is infinite if the network makes no claim. If a file's claim does not hold, this raises UnmetError or UndecidedError.
        """
        return self._proved("bound")

    @property
    def run_bound(self) -> float:
        """Proved: the same as `bound`, for the network as it runs in its own precision."""
        return self._proved("run_bound")

    def _proved(self, figure: str) -> float:
        proof = self.proof
        if proof is None:
            return upper(None)
        if not proof:
            kind = UnmetError if proof.verdict == "refuted" else UndecidedError
            error = kind(f"the file's claim is {proof.verdict}: {proof.reason or f'the error is {proof.attained} at {proof.at}'}")
            error.result = proof
            raise error
        # The file's figure is the same however the network was got, but that of an old file may be too low today.
        return max(upper(self.info["stated"][figure]), upper(proof.fields[figure]))

    def __call__(self, points: ArrayLike | Mapping[str, ArrayLike]) -> NDArray[np.float64]:
        """Evaluates the network in its own precision, from the shape (..., inputs) to (..., outputs).

        A data frame or a dictionary gives the inputs by name. A network of one input also takes a number or a vector of points,
        and if it has one output the result then has the same shape.
        """
        array = real_array(by_name(points, self.inputs))
        inputs, outputs = len(self.inputs), len(self.outputs)
        if inputs == 1 and array.ndim < 2:
            shape = array.shape if outputs == 1 else (*array.shape, outputs)
        elif array.shape[-1:] == (inputs,):
            shape = (*array.shape[:-1], outputs)
        else:
            raise InputError(f"the points have the shape {array.shape}: give (n, {inputs}), for {', '.join(self.inputs):.200}")
        reply = self._run("eval", "--binary", stdin=array.ravel().data).check().warn()
        return np.frombuffer(reply.stdout, "<f8").astype(np.float64).reshape(shape)

    def save(
        self,
        path: FilePath,
        *,
        box: Box | None = None,
        minimize: bool | str = False,
        maximize: bool | str = False,
        negate: bool = False,
        band: bool = False,
        prefix: str | None = None,
        sos2: bool = False,
        timeout: Number | None = None,
        progress: Progress = None,
    ) -> None:
        """Writes the format that the extension names, once the claim is proved again. The keywords are the flags of `epsnet export`."""
        options = {key: value for key, value in locals().items() if key not in ("self", "path", "progress")}
        self._run("export", "--json", *flags({"output": path, **options}), progress=progress).warn().check()

    def report(self, path: FilePath, *, timeout: Number | None = None, progress: Progress = None) -> None:
        """Writes a page about the network to an .html file, or its main plot to .svg or .png."""
        self._run("report", "--json", *flags({"output": path, "timeout": timeout}), progress=progress).warn().check_verdict()

    def torch(self) -> torch.nn.Sequential:
        """Returns the network as a PyTorch module in its own precision. Changing that precision voids `run_bound`."""
        from ._torch import read_module

        with scratch() as folder:
            path = folder / "network.safetensors"
            reply = self._run("export", "--json", f"--output={path}").check()
            reply.warnings = [warning for warning in reply.warnings if ".double()" not in warning]  # read_module sees to that
            reply.warn()
            return read_module(path)

    def __repr__(self) -> str:
        about = f"{self.formula:.100} on {self.box or '':.100}" if self.formula else f"{', '.join(self.outputs):.100}"
        bound = f", bound {self.bound}" if self._proof else ""
        return f"<epsnet.Network for {about}: {self.neurons} {self.activation} neurons, {self.precision}{bound}>"

    def _repr_html_(self) -> str:
        return self._own_page

    @cached_property
    def _own_page(self) -> str:
        return self._page(())

    def _page(self, request: Sequence[str], stdin: bytes = b"") -> str:
        """Returns the report in a frame, which keeps its styles from the notebook's."""
        with scratch() as folder:
            path = folder / "report.html"
            self._run("report", "--json", f"--output={path}", *request, stdin=stdin).check_verdict()
            page = html.escape(path.read_text("utf-8"))
        style = f"width: 100%; height: {REPORT_HEIGHT}; border: 0; resize: vertical"
        return f'<iframe sandbox title="epsnet report" style="{style}" srcdoc="{page}"></iframe>'

    @contextmanager
    def _file(self) -> Iterator[str]:
        with scratch() as folder:
            (folder / self._name).write_bytes(self._data)
            yield str(folder / self._name)

    def _run(self, command: str, *arguments: str, stdin: bytes | memoryview = b"", progress: Progress = None) -> Reply:
        with self._file() as path:
            return run(command, path, *arguments, stdin=stdin, progress=progress)


def read_network(path: FilePath) -> Network:
    source = os.fspath(path)
    run("info", "--json", "--", source).check().warn()
    try:
        return Network(Path(source))
    except InputError:  # it can be read only in its own folder, which holds its weights
        with scratch() as folder:
            run("export", "--json", f"--output={folder / 'network.json'}", "--", source).check()
            return Network(folder / "network.json")


def by_name(points: Any, inputs: tuple[str, ...]) -> Any:
    """Picks the inputs from a dictionary or from named columns. Any other value is returned as it is."""
    names = list(points) if isinstance(points, Mapping) else list(getattr(points, "columns", ()))
    if not any(isinstance(name, str) for name in names) and not isinstance(points, Mapping):
        return points
    keys = {str(name): name for name in names}
    if missing := [name for name in inputs if name not in keys]:
        raise InputError(f"the points have no {', '.join(missing):.200}: name them as the inputs, or give an array in the inputs' order")
    return np.stack(np.broadcast_arrays(*(real_array(points[keys[name]]) for name in inputs)), axis=-1)


def real_array(points: Any) -> NDArray[np.float64]:
    try:
        if np.iscomplexobj(points):
            raise TypeError("they are complex")
        return np.asarray(points, "<f8")
    except (TypeError, ValueError) as cause:
        raise InputError(f"the points must be an array of real numbers: {cause}") from None
