"""Shows how long work is going."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# None shows a line on stderr in a terminal or a notebook, True anywhere and False nowhere. A function is given each line.
Progress = bool | Callable[[str], object] | None

QUIET_SECONDS = 1  # shorter work shows no line, unless one is asked for


@contextmanager
def showing(progress: Progress) -> Iterator[Callable[[str], object]]:
    """Gives a function that shows each line in place of the last. The line is cleared at the end."""
    if callable(progress):
        yield progress
        return
    wanted = is_watched() if progress is None else progress
    start = time.monotonic() + (0 if progress else QUIET_SECONDS)
    width = 0

    def show(line: str) -> None:
        nonlocal width
        if wanted and time.monotonic() >= start:
            width = max(width, len(line))
            print("\r" + line.ljust(width), end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print("\r" + " " * width + "\r", end="", file=sys.stderr, flush=True)


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
