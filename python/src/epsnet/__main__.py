"""Runs the command that the package carries, as `epsnet` or `python -m epsnet`."""

import os
import signal
import subprocess
import sys

from ._command import executable


def main() -> None:
    command = [executable(), *sys.argv[1:]]
    if os.name == "posix":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would inherit that
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl-C too, and ends in its own way
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
