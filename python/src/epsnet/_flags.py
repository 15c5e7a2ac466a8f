"""Spells Python's values as the command's flags."""

from __future__ import annotations

import numbers
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import ROUND_DOWN, Context, Decimal
from fractions import Fraction
from typing import Any, Protocol, SupportsFloat

import numpy as np

from ._errors import InputError


class Symbolic(Protocol):
    """A SymPy expression, condition or matrix."""

    @property
    def free_symbols(self) -> object: ...


FilePath = str | os.PathLike[str]
Number = SupportsFloat | str
Term = str | Symbolic
Formula = Term | Sequence[Term] | Mapping[str, Term]
Box = str | Mapping[Any, Iterable[Number]]  # each key is a name or a SymPy symbol
Point = str | Mapping[Any, Number]
Tolerance = Number | Iterable[Number]
Ends = tuple[Number | None, Number | None]
Range = str | Ends | Sequence[Ends]

TOLERANCE_DIGITS = 30  # more than a float has, for a fraction such as 1/3


def flags(options: Mapping[str, Any]) -> list[str]:
    """Returns the flags for some keywords. None and False leave a flag out."""
    arguments = []
    for keyword, value in options.items():
        flag = "--" + keyword.replace("_", "-")
        if value is True or value is np.True_:
            arguments.append(flag)
        elif value is not None and value is not False and value is not np.False_:
            try:
                arguments += [f"{flag}={spelt}" for spelt in SPELLERS.get(keyword, single)(value)]
            except InputError as cause:
                raise InputError(f"{keyword}: {cause}") from None
    return arguments


def text(value: object) -> str:
    """Spells a number, a path, a text or a SymPy expression. A float means the shortest decimal that reads back as it."""
    if is_symbolic(value):
        from ._sympy import spell

        return spell(value)
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Rational | Decimal):
        return str(value)
    if isinstance(value, SupportsFloat) and getattr(value, "ndim", 0) == 0 and not isinstance(value, complex | np.complexfloating):
        return repr(float(value))
    raise InputError(f"{value!r:.60} is not a real number, a text or a SymPy expression")


def is_symbolic(value: object) -> bool:
    return hasattr(value, "free_symbols")


def listed(value: object) -> list[Any]:
    """Returns the items of a collection, or else the value alone."""
    if getattr(value, "is_Matrix", False):
        return list(value)  # type: ignore[call-overload, no-any-return]
    is_collection = isinstance(value, Iterable) and not isinstance(value, str | Mapping) and getattr(value, "ndim", 1) > 0
    return list(value) if is_collection else [value]  # type: ignore[call-overload]


def formula_text(formula: Formula) -> str:
    # Each part ends its line, in case it ends in a comment.
    parts = [f"{name(key)} = {text(term)}" for key, term in formula.items()] if isinstance(formula, Mapping) else each(formula)
    if not "".join(parts).strip():
        raise InputError("the formula is empty: give one such as 'sin(x)*y'")
    return ("\n; " if any("#" in part for part in parts) else "; ").join(parts)


def check_constants(formula: Formula, box: object) -> None:
    """Refuses a SymPy symbol that is no input and has a constant's name, which the command would read as that constant."""
    terms = formula.values() if isinstance(formula, Mapping) else listed(formula)
    symbols = {str(symbol) for term in terms for symbol in getattr(term, "free_symbols", ())}
    for symbol, constant in (("e", "sympy.E"), ("pi", "sympy.pi")):
        if symbol in symbols and isinstance(box, Mapping) and symbol not in map(str, box):
            raise InputError(f"the symbol {symbol} has no range: add it to the box, or use {constant} for the constant")


def name(key: object) -> str:
    """Returns the name of an input or an output. Any other text could change the meaning of what it is put into."""
    spelt = str(key)
    if not re.fullmatch(r"[^\W\d]\w*(\[\d+\])*", spelt):
        raise InputError(f"{spelt!r} cannot be a name: use letters, digits and _, as in x, T_in or x[0]")
    return spelt


def single(value: object) -> list[str]:
    return [text(value)]


def each(values: object) -> list[str]:
    return [text(value) for value in listed(values)]


def joined(values: object) -> list[str]:
    return [",".join(each(values))]


def tolerances(values: object) -> list[str]:
    return [",".join(map(tolerance, listed(values)))]


def tolerance(value: object) -> str:
    """The command takes only decimals here. Rounding a fraction down can only make the request stricter."""
    if not isinstance(value, numbers.Rational):
        return text(value)
    exact = Fraction(int(value.numerator), int(value.denominator))
    return str(Context(TOLERANCE_DIGITS, ROUND_DOWN).divide(exact.numerator, exact.denominator))


def box(value: Box) -> list[str]:
    if isinstance(value, str):
        return [value]
    if not isinstance(value, Mapping):
        raise InputError("give a range for each input by its name, as in {'x': (0, 1), 'y': (-2, 2)}")
    return [",".join(f"{name(key)}={ends(pair, f'the range of {key}')}" for key, pair in value.items())]


def ends(pair: object, what: str) -> str:
    """Spells a range. An end that is None or infinite is left out."""
    if isinstance(pair, str):
        return pair
    both = listed(pair)
    if len(both) != 2:
        raise InputError(f"{what} is {pair!r:.60}: give its two ends, as in (0, 1)")
    lo, hi = ("" if end is None else text(end) for end in both)
    return f"{'' if lo == '-inf' else lo}:{'' if hi == 'inf' else hi}"


def ranges(value: Range) -> list[str]:
    items = listed(value)
    is_several = all(len(listed(item)) == 2 or (isinstance(item, str) and ":" in item) for item in items)
    return [",".join(ends(pair, "a range") for pair in (items if is_several else [value]))]


def points(value: Point | Iterable[Point]) -> list[str]:
    return [",".join(f"{name(k)}={text(x)}" for k, x in p.items()) if isinstance(p, Mapping) else text(p) for p in listed(value)]


# A speller returns one text for each time that its flag is to be given.
SPELLERS: dict[str, Callable[[Any], list[str]]] = {
    "box": box,
    "eps": tolerances,
    "integer": joined,
    "range": ranges,
    "rel": tolerances,
    "through": points,
    "where": each,
}
