"""Reads Pyomo's expressions as sums of terms, which are spelt in the formula language.

Terms that differ only in a constant factor, or in the order of their parts, get the same spelling. In it the variable with the
number k is `v[k]`. Nothing is simplified beyond that, and constants are combined exactly.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import pyomo.core.expr as nodes
from pyomo.core import value

from ._errors import InputError
from ._flags import text

Term = tuple[str, ...]  # its factors, each after * or /; the constant 1 has none
Sum = dict[Term, Fraction]  # no coefficient is 0

VARIABLE = re.compile(r"v\[(\d+)\]")
MOST_EXPANDED = 64  # terms of a product of sums, beyond which it is not multiplied out


@dataclass
class Parts:
    """An expression, as its linear parts and a sum of nonlinear terms."""

    linear: list[Any]  # Pyomo's expressions, in which parameters and fixed variables can still change
    terms: Sum


class Reader:
    def __init__(self) -> None:
        self.variables: list[Any] = []
        self.expansions: dict[Term, Sum] = {}  # of products of sums
        self._numbers: dict[int, int] = {}  # by a variable's id

    def split(self, expression: Any) -> Parts:
        linear, sums = [], []
        for factor, part in summands(expression, 1):
            if is_linear(part):
                linear.append(factor * part)
            else:
                sums.append(scaled(self.read(part), exact(factor)))
        return Parts(linear, added(sums))

    def read(self, e: Any) -> Sum:
        if is_fixed(e):
            return scaled({(): Fraction(1)}, exact(e))
        if e.is_variable_type():
            return single(f"v[{self.number(e)}]")
        if e.is_named_expression_type():
            return self.read(e.expr)
        if isinstance(e, nodes.SumExpression):
            return added(map(self.read, e.args))
        if isinstance(e, nodes.NegationExpression):
            return scaled(self.read(e.args[0]), Fraction(-1))
        if isinstance(e, nodes.ProductExpression):
            return self.product(*map(self.read, e.args))
        if isinstance(e, nodes.DivisionExpression):
            return self.product(self.read(e.args[0]), self.reciprocal(self.read(e.args[1])))
        if isinstance(e, nodes.PowExpression):
            return self.power(*map(self.read, e.args))
        if isinstance(e, nodes.UnaryFunctionExpression | nodes.MaxExpression | nodes.MinExpression):
            return single(f"{e.getname()}({', '.join(self.spell(self.read(part)) for part in e.args)})")
        if isinstance(e, nodes.Expr_ifExpression):
            return self.choice(*e.args)
        raise InputError(f"formulas have nothing like {e!s:.100}: write it with arithmetic and Pyomo's own functions")

    def number(self, variable: Any) -> int:
        if id(variable) not in self._numbers:
            self._numbers[id(variable)] = len(self.variables)
            self.variables.append(variable)
        return self._numbers[id(variable)]

    def product(self, a: Sum, b: Sum) -> Sum:
        if is_constant(a) or is_constant(b):
            return self.expanded(a, b)
        (term,) = result = self.expanded(self.as_one_term(a), self.as_one_term(b))
        if 1 < len(a) * len(b) <= MOST_EXPANDED:
            self.expansions[term] = scaled(self.expanded(a, b), 1 / result[term])
        return result

    def expanded(self, a: Sum, b: Sum) -> Sum:
        return added({tuple(sorted(s + t, key=self.order)): x * y} for s, x in a.items() for t, y in b.items())

    def as_one_term(self, terms: Sum) -> Sum:
        return terms if len(terms) == 1 else single(f"({self.spell(terms)})")

    def reciprocal(self, terms: Sum) -> Sum:
        if not terms:
            raise InputError("it divides by 0")
        ((term, coefficient),) = self.as_one_term(terms).items()
        if any(factor.startswith("/") for factor in term):  # x/(1/y) is not x*y where y is 0
            return {(f"/({self.spell(terms)})",): Fraction(1)}
        return {tuple("/" + factor[1:] for factor in term): 1 / coefficient}

    def power(self, base: Sum, exponent: Sum) -> Sum:
        if is_constant(exponent) and exponent.get((), 0) in (0, 1):
            return base if exponent else {(): Fraction(1)}
        return single(f"{bracketed(self.spell(base))}^{bracketed(self.spell(exponent))}")

    def choice(self, condition: Any, then: Any, otherwise: Any) -> Sum:
        if is_fixed(condition):
            return self.read(then if value(condition) else otherwise)
        if not isinstance(condition, nodes.InequalityExpression | nodes.RangedExpression):
            raise InputError(f"the condition {condition!s:.100} is not an inequality: write it with <= or >=")
        sides = [self.spell(self.read(side)) for side in condition.args]
        strict = condition.strict if isinstance(condition.strict, tuple) else (condition.strict,)
        test = sides[0] + "".join(f" {'<' if is_strict else '<='} {side}" for is_strict, side in zip(strict, sides[1:], strict=True))
        return single(f"if({test}, {self.spell(self.read(then))}, {self.spell(self.read(otherwise))})")

    def order(self, spelt: str) -> tuple[str, str]:
        """Sorts by the variables' bounds first, so that like terms in other variables come out alike."""
        return VARIABLE.sub(lambda found: str(self.variables[int(found[1])].bounds), spelt), spelt

    def spell(self, terms: Sum) -> str:
        parts = []
        for term in sorted(terms, key=lambda term: self.order("".join(term))):
            part = number(abs(terms[term])) + "".join(term)
            parts.append((" - " if terms[term] < 0 else " + ") + part.removeprefix("1*"))
        return re.sub(r"^ \+ |^ (-) ", r"\1", "".join(parts)) or "0"


def summands(e: Any, factor: Any) -> Iterator[tuple[Any, Any]]:
    """Takes a nonlinear expression apart at its outermost sums, and gives each part with its constant factor."""
    if is_linear(e):
        yield factor, e
    elif e.is_named_expression_type():
        yield from summands(e.expr, factor)
    elif isinstance(e, nodes.SumExpression):
        for part in e.args:
            yield from summands(part, factor)
    elif isinstance(e, nodes.NegationExpression):
        yield from summands(e.args[0], -factor)
    elif isinstance(e, nodes.ProductExpression) and is_fixed(e.args[0]):
        yield from summands(e.args[1], factor * e.args[0])
    elif isinstance(e, nodes.ProductExpression) and is_fixed(e.args[1]):
        yield from summands(e.args[0], factor * e.args[1])
    elif isinstance(e, nodes.DivisionExpression) and is_fixed(e.args[1]):
        yield from summands(e.args[0], factor / e.args[1])
    else:
        yield factor, e


def is_linear(e: Any) -> bool:
    """Goes by the form alone. Pyomo's own test calls p*sin(x) linear while p is 0, and its solvers do not all agree."""
    if not nodes.is_potentially_variable(e) or e.is_variable_type():
        return True
    if e.is_named_expression_type() or isinstance(e, nodes.SumExpression | nodes.NegationExpression):
        return all(map(is_linear, e.args))
    if isinstance(e, nodes.ProductExpression) and is_fixed(e.args[0]):
        return is_linear(e.args[1])
    if isinstance(e, nodes.ProductExpression | nodes.DivisionExpression) and is_fixed(e.args[1]):
        return is_linear(e.args[0])
    return is_fixed(e)


def is_fixed(e: Any) -> bool:
    if not nodes.is_potentially_variable(e):
        return True
    return bool(e.fixed) if e.is_variable_type() else all(map(is_fixed, e.args))


def exact(constant: Any) -> Fraction:
    """Returns the present value of a constant, as the decimal that it was most likely written as."""
    present = value(constant, exception=False)
    if present is None or isinstance(present, complex) or not math.isfinite(present):
        raise InputError(f"{constant!s:.100} has no finite value: give its parameters and fixed variables values")
    return Fraction(text(present))


def number(x: Fraction) -> str:
    short = str(x.numerator) if x.denominator == 1 else repr(float(x))
    return short if Fraction(short) == x else f"({x})"


def bracketed(spelt: str) -> str:
    return spelt if re.fullmatch(r"v\[\d+\]|[\d.]+", spelt) else f"({spelt})"


def single(spelt: str) -> Sum:
    return {("*" + spelt,): Fraction(1)}


def is_constant(terms: Sum) -> bool:
    return not any(terms)


def scaled(terms: Sum, factor: Fraction) -> Sum:
    return {term: factor * coefficient for term, coefficient in terms.items()} if factor else {}


def added(sums: Iterable[Sum]) -> Sum:
    total: Sum = {}
    for terms in sums:
        for term, coefficient in terms.items():
            total[term] = total.get(term, 0) + coefficient
    return {term: coefficient for term, coefficient in total.items() if coefficient}


def numbers_in(spelt: Iterable[str]) -> list[int]:
    """Returns the numbers of the variables in a term or a text, in the order in which they first appear."""
    return list(dict.fromkeys(map(int, VARIABLE.findall("".join(spelt)))))
