"""compile, verify, load and combine."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ._command import Reply, run, scratch
from ._errors import InputError, warn
from ._flags import Box, FilePath, Formula, Number, Point, Range, Term, Tolerance, check_constants, flags, formula_text
from ._network import Network, read_network
from ._progress import Progress
from ._result import Result

if TYPE_CHECKING:
    import torch

OPERATIONS = ("concatenate", "parallel", "sum", "convert")


def compile(
    formula: Formula | None = None,
    box: Box | None = None,
    eps: Tolerance | None = None,
    *,
    rel: Tolerance | None = None,
    where: Term | Iterable[Term] | None = None,
    range: Range | None = None,
    through: Point | Iterable[Point] | None = None,
    side: Literal["over", "under"] | None = None,
    ideal: bool = False,
    activation: str | None = None,
    precision: str | None = None,
    method: str | None = None,
    cost: str | None = None,
    neurons: int | None = None,
    max_depth: int | None = None,
    max_weight: Number | None = None,
    alpha: Number | None = None,
    seed: int | None = None,
    formula_file: FilePath | None = None,
    output: FilePath | None = None,
    keep: FilePath | None = None,
    minimize: bool | str = False,
    maximize: bool | str = False,
    negate: bool = False,
    band: bool = False,
    prefix: str | None = None,
    sos2: bool = False,
    integer: Term | Iterable[Term] | None = None,
    timeout: Number | None = None,
    progress: Progress = None,
) -> Network:
    """Builds a small network that is proved to be within eps + rel·|f| of the formula f, everywhere in the box.

        epsnet.compile("sin(x)*y", {"x": (-3, 3), "y": (0, 2)}, eps=1e-4)

    The formula is a text or a SymPy expression; for several outputs, a list of those or a dictionary by name. The box gives the
    inputs' order. Each keyword is the flag of that name, which `epsnet compile --help` describes. With a precision of "float16",
    "int16" or "int8", eps may be left out to get the least error.

    Raises InputError for a bad request, UnmetError if it cannot be met, and UndecidedError if the time runs out first.
    """
    options = dict(locals())
    with scratch() as folder:
        kept = Path(keep or folder / "network.json")
        reply = run_compile({**options, "keep": kept}).warn().check()
        result = Result.from_fields(reply.fields())
        if result.fields["cut_short"]:
            warn("the timeout cut the search short, so a smaller network may exist")
        return Network(kept, result)


def run_compile(options: Mapping[str, Any]) -> Reply:
    arguments, stdin = request(options)
    return run("compile", "--json", *arguments, stdin=stdin, progress=options.get("progress"))


def verify(
    network: Network | FilePath | torch.nn.Module,
    formula: Formula | None = None,
    box: Box | None = None,
    eps: Tolerance | None = None,
    *,
    rel: Tolerance | None = None,
    where: Term | Iterable[Term] | None = None,
    range: Range | None = None,
    formula_file: FilePath | None = None,
    example: tuple[torch.Tensor, ...] | torch.Tensor | None = None,
    timeout: Number | None = None,
    progress: Progress = None,
) -> Result:
    """Proves or refutes that a network, a file or a PyTorch module is within a tolerance of a formula, everywhere in a box.

    With only a network, it rechecks all that the network claims. With no tolerance, it brackets the error to within 10%.
    With a box and no formula, given or its own, the result has the proved `ranges` of the outputs.
    "refuted" and "undecided" are verdicts, not exceptions. The keywords are the flags of `epsnet verify`.

    A module is given one tensor of the shape (n, inputs). If it takes anything else, pass its arguments as `example`.
    """
    options = {key: value for key, value in locals().items() if key not in ("network", "example")}
    arguments, stdin = request(options)
    subject = as_network(network, box, example)
    reply = subject._run("verify", "--json", *arguments, stdin=stdin, progress=progress).warn().check_verdict()
    return Result.from_fields(reply.fields(), partial(subject._page, arguments, stdin))


def load(path: FilePath) -> Network:
    """Reads a .json, .onnx or .nnet file, from epsnet or from another program. Its claim counts only once it is proved again."""
    return read_network(path)


def combine(
    operation: Literal["concatenate", "parallel", "sum", "convert"],
    *networks: Network | FilePath,
    sparse: bool = False,
    shared: bool = False,
    activation: str | None = None,
    timeout: Number | None = None,
) -> Network:
    """Makes a network from others. It claims nothing, but `verify` can hold it against a formula.

    "concatenate" gives x -> A(B(x)), "sum" gives x -> A(x) + B(x), and "parallel" gives (x, y) -> (A(x), B(y)), or with `shared`
    x -> (A(x), B(x)). "convert" takes one ReLU network, and writes it with another piecewise-linear `activation`.
    """
    options = {"sparse": sparse, "shared": shared, "activation": activation, "timeout": timeout}
    if operation not in OPERATIONS:
        raise InputError(f"there is no operation {operation!r:.60}: use one of {', '.join(OPERATIONS)}")
    with scratch() as folder, ExitStack() as files:
        paths = [files.enter_context((net if isinstance(net, Network) else load(net))._file()) for net in networks]
        made = folder / "network.json"
        run("combine", operation, *paths, "--json", *flags({**options, "output": made})).warn().check()
        return Network(made)


def as_network(network: object, box: Box | None, example: object) -> Network:
    if isinstance(network, Network):
        return network
    if isinstance(network, str | os.PathLike):
        return load(network)
    if not hasattr(network, "state_dict"):
        raise InputError(f"cannot read a network from a {type(network).__name__}: give a Network, a path or a PyTorch module")
    from ._torch import write_module

    with scratch() as folder:
        write_module(network, folder / "module.onnx", box, example)
        return load(folder / "module.onnx")


def request(options: Mapping[str, Any]) -> tuple[list[str], bytes]:
    """Returns the flags and the standard input. The formula goes there, since it may be longer than an argument can be."""
    rest = {key: value for key, value in options.items() if key not in ("formula", "progress")}
    if options["formula"] is None:
        return flags(rest), b""
    if options.get("formula_file") is not None:
        raise InputError("give a formula or formula_file, not both")
    check_constants(options["formula"], options.get("box"))
    return flags({**rest, "formula_file": "-"}), formula_text(options["formula"]).encode()
