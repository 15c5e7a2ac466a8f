"""Compile a formula into a small neural network, and prove its worst-case error.

    net = epsnet.compile("sin(x)*y", {"x": (-3, 3), "y": (0, 2)}, eps=1e-4)
    values = net(points)

The `epsnet` command does all the work. `epsnet.sklearn` has estimators, and `epsnet.pyomo` relaxes nonlinear models.
"""

from ._calls import combine, compile, load, verify
from ._errors import EpsnetWarning, Error, InputError, UndecidedError, UnmetError
from ._network import Network
from ._result import Output, OutputRange, Result

__all__ = [
    "EpsnetWarning",
    "Error",
    "InputError",
    "Network",
    "Output",
    "OutputRange",
    "Result",
    "UndecidedError",
    "UnmetError",
    "combine",
    "compile",
    "load",
    "verify",
]
