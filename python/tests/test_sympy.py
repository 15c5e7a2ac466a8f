import numpy as np
import pytest
import sympy as sp
from sympy.codegen import cfunctions

import epsnet
from epsnet._sympy import FUNCTIONS, spell

x, y = sp.symbols("x y")
third = sp.Rational(1, 3)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (x / 3 - third * sp.sqrt(2), "(1/3)*x - (1/3)*sqrt(2)"),
        (sp.Integer(10**30 + 1) * x, "1000000000000000000000000000001*x"),
        (0.1 * x + (0.1 + 0.2), "0.1*x + 0.30000000000000004"),
        (sp.Float("0.12345678901234567890123456789", 29), "0.12345678901234567890123456789"),
        (sp.sin(x) / x, "sin(x)/x"),
        (sp.IndexedBase("a")[0, 1] ** -third, "1/a[0][1]^(1/3)"),
        (sp.Function("gelu")(x), "gelu(x)"),
    ],
)
def test_numbers_stay_exact(expression, text):
    assert spell(expression) == text


def test_every_spelling_means_what_sympy_means():
    functions = {name: getattr(sp, name, None) or getattr(cfunctions, name) for name in sorted(FUNCTIONS)}
    arguments = {"atan2": (x, y), "hypot": (x, y), "Min": (x, y), "Max": (x, y), "acosh": (x + 1,)}
    pi, e = sp.symbols("pi e")
    expressions = [function(*arguments.get(name, (x,))) for name, function in functions.items()]
    expressions += [
        *(-(x**2), (-x) ** 3, (x**y) ** x, x ** (y**x), 2**-x, (-2) * x / y / (x + 1), 1 / (x * y), third**x, x**-1.5, 1 - x * (y - 2)),
        *(sp.Pow(-2, 2, evaluate=False), sp.Mul(-1, -1, x, evaluate=False), sp.sinc(2 * x) ** 2, sp.log(x, 3), sp.Heaviside(x - y)),
        sp.Piecewise((1, (x > 1) | (y <= 0)), (2, ~((x < y) & (y >= x + 1))), (3, True)),
        sp.pi * pi + sp.E * e,
    ]
    point = {x: sp.Rational(2, 5), y: sp.Rational(7, 10), pi: 5, e: 7}
    net = epsnet.compile(expressions, {symbol: (value, value) for symbol, value in point.items()}, 1e-6, method="structural")
    want = [float(expression.subs(point)) for expression in expressions]
    np.testing.assert_allclose(net([float(value) for value in point.values()]), want, rtol=0, atol=1e-6)


def test_symbols_serve_everywhere():
    box = {x: (-sp.pi, sp.pi), y: (0, third)}
    net = epsnet.compile(sp.Matrix([y, -sp.sin(x)]), box, sp.Rational(1, 100), where=x + y <= 3, through={x: sp.pi / 2, y: 0})
    assert (net.box, net.info["where"]) == ("x=-PI():PI(),y=0:1/3", ["x + y <= 3"])
    assert epsnet.verify(net, [y, -sp.sin(x)], eps=0.02)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (sp.I * x, "no ImaginaryUnit"),
        (sp.gamma(x), "no gamma"),
        (sp.Derivative(x**2, x), "doit"),
        (sp.Piecewise((1, x > 0)), "make the last one True"),
        (sp.Symbol("x+x"), "cannot be a name"),
        (sp.Symbol("e") ** x, "the symbol e has no range"),
        (x + sp.Symbol("x", positive=True), "two different SymPy symbols are named x"),
    ],
)
def test_refusals(expression, message):
    with pytest.raises(epsnet.InputError, match=message):
        epsnet.compile(expression, {x: (0, 1)}, 0.1)
