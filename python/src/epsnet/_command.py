"""Runs the command, and turns what it prints into values, warnings and exceptions."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ._errors import Error, InputError, UndecidedError, UnmetError, warn
from ._progress import Progress, showing
from ._result import Result

ERRORS: dict[int, type[Error]] = {1: UnmetError, 2: InputError, 3: UndecidedError}  # by exit status
FOLDER_PREFIX = "epsnet-python-"
STOP_SECONDS = 5  # the command ends within about one second of a signal


def executable() -> str:
    """Returns the path of the command: $EPSNET if that is set, and otherwise the package's own."""
    return os.environ.get("EPSNET") or str(Path(__file__).parent / "bin" / ("epsnet.exe" if os.name == "nt" else "epsnet"))


@contextmanager
def scratch() -> Iterator[Path]:
    """Gives a temporary folder, whose name is left out of messages."""
    with tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX) as folder:
        yield Path(folder)


@dataclass
class Reply:
    """What the command printed."""

    status: int
    stdout: bytes
    error: str
    warnings: list[str]

    def fields(self) -> dict[str, Any]:
        """Returns the object that --json prints."""
        fields: dict[str, Any] = json.loads(self.stdout)
        return fields

    def warn(self) -> Reply:
        for message in self.warnings:
            warn(message)
        return self

    def check(self) -> Reply:
        """Raises the command's error, if it had one."""
        if self.status == 0:
            return self
        error = ERRORS.get(self.status, Error)(self.error or f"the command ended with status {self.status}")
        if self.status in (1, 3) and self.stdout:
            error.result = Result.from_fields(self.fields())
        raise error

    def check_verdict(self) -> Reply:
        """Is like check, but a verdict of refuted or undecided is an answer."""
        return self if self.status in (1, 3) and self.stdout and "verdict" in self.fields() else self.check()


def run(*arguments: str, stdin: bytes | memoryview = b"", progress: Progress = None) -> Reply:
    """Runs the command to its end. On Ctrl-C, or any other exception, the command is stopped first."""
    # With files for the other two streams, one thread can wait on stderr alone.
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as sink, showing(progress) as show:
        source.write(stdin)
        source.seek(0)
        with started(["--progress", *arguments], source, sink) as process:
            error, warnings = read_messages(process.stderr or (), show)
            status = process.wait()
        sink.seek(0)
        return Reply(status, sink.read(), error, warnings)


@contextmanager
def started(arguments: Sequence[str], source: IO[bytes], sink: IO[bytes]) -> Iterator[subprocess.Popen[str]]:
    try:
        process = subprocess.Popen(
            [executable(), *arguments], stdin=source, stdout=sink, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        )
    except (FileNotFoundError, PermissionError) as cause:
        raise Error(f"cannot run {executable()} ({cause.strerror}): install epsnet with pip, or set EPSNET to its command") from None
    except (OSError, ValueError) as cause:  # an argument is too long, or has a NUL
        raise InputError(f"cannot pass the request to the command: {cause}") from None
    with process:
        try:
            yield process
        finally:
            process.terminate()  # which lets it finish a write, and does nothing if it has ended
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


def read_messages(lines: Iterable[str], show: Callable[[str], object]) -> tuple[str, list[str]]:
    """Shows the progress as it comes, and returns the error and the warnings."""
    error, warnings = [], []
    for line in lines:
        match line.rstrip("\n").split(": ", 2):
            case ["epsnet", "progress", stage]:
                show(stage)
            case ["epsnet", "warning", warning]:
                warnings.append(reworded(warning))
            case ["epsnet", *parts]:
                error.append(reworded(": ".join(parts)))
            case _:  # such as a formula, with a mark under its fault
                error.append(line.rstrip("\n"))
    return "\n".join(error), warnings


def reworded(message: str) -> str:
    """Spells each flag as its keyword, and leaves out the temporary folder."""
    message = re.sub(re.escape(os.path.join(tempfile.gettempdir(), FOLDER_PREFIX)) + r"\w+[/\\]", "", message)
    message = re.sub(r"; see epsnet [\w ]+ --help$", "", message)
    return re.sub(r'(?<![^\s("])--([a-z][a-z0-9-]*[a-z0-9])(?: (?=\d))?', keyword, message)


def keyword(flag: re.Match[str]) -> str:
    return flag[1].replace("-", "_") + ("=" if flag[0].endswith(" ") else "")
