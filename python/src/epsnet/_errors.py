"""The exceptions, one for each exit status of the command, and the warning."""

from __future__ import annotations

import sys
import warnings
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._result import Result


class Error(Exception):
    """The base of epsnet's exceptions. `result` has the figures of the nearest miss or the failed proof, if there are any."""

    result: Result | None = None


class InputError(Error, ValueError):
    """A formula, a box, a keyword or a file is at fault, or passes a limit."""


class UnmetError(Error):
    """No network was found that meets the request, or a file's claim is refuted."""


class UndecidedError(Error):
    """Nothing was proved or refuted, most often because the time ran out."""


class EpsnetWarning(UserWarning):
    """A warning of epsnet's, such as one of points outside the box."""


def warn(message: str) -> None:
    """Warns at the line that called the package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, EpsnetWarning, stacklevel=level)
