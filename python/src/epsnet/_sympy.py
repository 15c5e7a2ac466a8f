"""Spells a SymPy expression in the formula language.

SymPy's own printer would not do: it prints the constants E and I as it does symbols of those names, and cuts floats short.
"""

from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from ._errors import InputError
from ._flags import name

# These have the same name, but for letter case, and the same meaning in both languages.
FUNCTIONS = {
    *("sin", "cos", "tan", "sec", "csc", "cot", "asin", "acos", "atan", "atan2"),
    *("sinh", "cosh", "tanh", "sech", "csch", "coth", "asinh", "acosh", "atanh"),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "erf", "erfc", "hypot", "Abs", "sign", "Min", "Max"),
}
FLOAT_BITS = 53


def spell(expression: Any) -> str:
    names = [str(symbol) for symbol in expression.free_symbols]
    if len(set(names)) < len(names):
        twice = max(sorted(names), key=names.count)
        raise InputError(f"two different SymPy symbols are named {twice}: use one of them, or rename the other")
    return term(expression)


def term(e: Any) -> str:
    if e.is_Symbol:
        return name(e)
    if isinstance(e, sympy.Indexed):
        return name(e.base.name + "".join(f"[{index}]" for index in e.indices))
    if e.is_Rational:
        return str(e)
    if e.is_Float:
        return decimal(e)
    # An input may be named pi or e, and would then hide the constant of that name.
    if e is sympy.pi:
        return "PI()"
    if e is sympy.E:
        return "exp(1)"
    if e.is_Add:
        return " + ".join(map(term, e.as_ordered_terms())).replace(" + -", " - ")
    if e.is_Mul or e.is_Pow:
        return product(e)
    if isinstance(e, sympy.Piecewise):
        return cases(e)
    if isinstance(e, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge):
        return f"{term(e.lhs)} {e.rel_op} {term(e.rhs)}"
    if isinstance(e, sympy.And | sympy.Or):
        return f" {type(e).__name__.lower()} ".join(f"({term(part)})" for part in e.args)
    if isinstance(e, sympy.Not):
        return f"not ({term(e.args[0])})"
    return call(e)


def call(e: Any) -> str:
    function = type(e).__name__
    if function in FUNCTIONS or isinstance(e, AppliedUndef):  # as Function("gelu") is
        return f"{name(function.lower())}({', '.join(map(term, e.args))})"
    if isinstance(e, sympy.sinc):
        return f"(sin({term(e.args[0])})/{operand(e.args[0])})"
    if isinstance(e, sympy.Heaviside):
        argument = term(e.args[0])
        return f"if({argument} > 0, 1, if({argument} < 0, 0, {term(e.args[1])}))"
    if isinstance(e, sympy.ITE):
        return term(e.to_nnf())
    raise InputError(f"formulas have no {function}, as in {e!s:.60}: write it with the functions of docs/formulas.md, or call doit()")


def decimal(number: Any) -> str:
    """A Float that came from a Python float means what that would. Any other means the digits that SymPy prints."""
    is_python = number._prec == FLOAT_BITS and sympy.Float(float(number)) == number
    return repr(float(number)) if is_python else str(number)


def operand(e: Any) -> str:
    """Spells a term so that it stays whole beside any operator."""
    is_whole = not (e.is_Add or e.is_Mul or e.is_Pow or (e.is_Number and (e < 0 or (e.is_Rational and e.q != 1))))
    return term(e) if is_whole else f"({term(e)})"


def product(e: Any) -> str:
    """Keeps a quotient as one, since limits are taken of quotients."""
    sign, above, below = "", [], []
    for factor in e.as_ordered_factors():
        base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
        if factor is sympy.S.NegativeOne:
            sign = "" if sign else "-"
        elif exponent.is_Number and exponent < 0:
            below.append(power(base, -exponent))
        else:
            above.append(power(base, exponent))
    return sign + "/".join(["*".join(above) or "1", *below])


def power(base: Any, exponent: Any) -> str:
    if exponent is sympy.S.One:
        return operand(base)
    return f"sqrt({term(base)})" if exponent is sympy.S.Half else f"{operand(base)}^{operand(exponent)}"


def cases(e: Any) -> str:
    *first, (otherwise, last) = e.args
    if last is not sympy.true:
        raise InputError(f"{e!s:.60} is undefined where none of its conditions holds: make the last one True")
    return "".join(f"if({term(condition)}, {term(value)}, " for value, condition in first) + term(otherwise) + ")" * len(first)
