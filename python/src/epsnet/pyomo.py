"""Relaxes a nonlinear Pyomo model to a mixed-integer linear one, with a proved band in place of each nonlinear term."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import pyomo.environ as pyo
from pyomo.common.modeling import unique_component_name
from pyomo.core.expr import SumExpression, identify_variables
from pyomo.gdp import Disjunct

from ._calls import run_compile
from ._command import scratch
from ._errors import Error, InputError, warn
from ._flags import Number, flags
from ._mps import Program, read_mps
from ._progress import Progress, showing
from ._terms import VARIABLE, Parts, Reader, Sum, Term, added, is_linear, numbers_in, scaled

__all__ = ["relax"]

OUTPUT = "f"  # the command's name for a formula's only output
MOST_MERGED = 2  # variables of terms that share a band; with more, the sum takes as many binaries as its parts
MOST_NESTED = 150  # operations inside one another; at about 200, Pyomo's clone meets Python's limit on recursion and never ends
MOST_NAMED, MOST_WARNED = 50, 5  # the variables in an error, and the terms in a warning


def relax(
    model: pyo.ConcreteModel,
    eps: Number | None = None,
    *,
    rel: Number | None = None,
    timeout: Number | None = None,
    progress: Progress = None,
) -> pyo.ConcreteModel:
    """Returns a linear copy of a model, in which every feasible point of the model is still feasible.

    Each nonlinear term f, with its constant factor, becomes a variable that can take the term's value, and is proved to stay within
    about 2·(eps + rel·|f|) of it. So a solver's dual bound for the copy is a bound for the model. The copy keeps all names, and gains
    the indexed block `epsnet`, which has a `formula` and its `value` for each term.

    Each variable of a nonlinear term needs both bounds. Those bounds, and the parameters and fixed variables in such a term, are read
    once: relax the model again after changing them. `timeout` is for each term.
    """
    if not isinstance(model, pyo.Block) and not hasattr(model, "component_data_objects"):
        raise InputError(f"cannot relax a {type(model).__name__}: give a Pyomo model")
    if not model.parent_component().is_constructed():
        raise InputError("the model is abstract: relax what its create_instance() returns")
    if eps is None and rel is None:
        raise InputError("relax needs a tolerance for the terms, as in eps=0.01 or rel='1%'")
    require_shallow(model)
    relaxed, reader = model.clone(), Reader()
    rows = [read_row(component, reader) for component in nonlinear_components(relaxed)]
    share_products(rows, reader)
    bands = bands_of(rows, reader)
    require_bounds(bands)
    blocks = pyo.Block(range(len(bands)))
    relaxed.add_component(unique_component_name(relaxed, "epsnet"), blocks)
    compiler = Compiler(relaxed, reader, {"eps": eps, "rel": rel, "timeout": timeout})
    with showing(progress) as show:
        for k, band in enumerate(bands):
            program = compiler.compile(band, counting(show, f"term {k + 1} of {len(bands)}"))
            add_program(blocks[k], program, band)
            for row, weight in band.uses:
                row.parts.linear.append(float(weight) * blocks[k].value)
    for row in rows:
        row.rewrite()
    if compiler.warnings:
        warn("\n".join(first(compiler.warnings, MOST_WARNED)))
    return relaxed


@dataclass
class NonlinearRow:
    """A constraint or an objective."""

    component: Any
    parts: Parts

    def rewrite(self) -> None:
        body = SumExpression(self.parts.linear or [0])  # Pyomo would refuse a plain number, which is left if the terms cancel
        if self.component.ctype is pyo.Objective:
            self.component.set_value(body)
        elif self.component.equality:
            self.component.set_value((body, self.component.upper))
        else:
            self.component.set_value((self.component.lower, body, self.component.upper))


@dataclass
class Band:
    """A formula to compile, and where its value goes."""

    formula: str  # as the reader spells it
    variables: dict[int, Any]  # by their numbers, in the order in which the formula first reads them
    uses: list[tuple[NonlinearRow, Fraction]]  # no weight is larger than 1, so each use meets the tolerance

    def inputs(self) -> dict[str, Any]:
        """Names the variables by their place, so that the same term in other variables is the same request."""
        return {f"v{place}_": variable for place, variable in enumerate(self.variables.values())}

    def for_command(self, spelt: str) -> str:
        names = dict(zip(self.variables, self.inputs(), strict=True))
        return VARIABLE.sub(lambda found: names[int(found[1])], spelt)

    def for_user(self, message: str) -> str:
        inputs = self.inputs()
        return re.sub(r"\bv\d+_", lambda found: str(inputs.get(found[0], found[0])), message)

    def __str__(self) -> str:
        return self.for_user(self.for_command(self.formula))

    def place(self) -> str:
        return f"{self.uses[0][0].component.name}, in the term {self!s:.200}"


def require_shallow(model: pyo.Block) -> None:
    for component in model.component_data_objects((pyo.Constraint, pyo.Objective, pyo.Expression), descend_into=(pyo.Block, Disjunct)):
        level, depth = [component.expr], 0
        while level := [*{id(part): part for e in level for part in getattr(e, "args", ())}.values()]:
            depth += 1
        if depth > MOST_NESTED:
            raise InputError(
                f"{component.name} is nested {depth} deep, and the limit is {MOST_NESTED}: give its stages their own variables"
            )


def nonlinear_components(model: pyo.Block) -> Iterator[Any]:
    for component in model.component_data_objects((pyo.Constraint, pyo.Objective), active=True, descend_into=(pyo.Block, Disjunct)):
        if not is_linear(body_of(component)):
            yield component


def body_of(component: Any) -> Any:
    return component.expr if component.ctype is pyo.Objective else component.body


def read_row(component: Any, reader: Reader) -> NonlinearRow:
    try:
        return NonlinearRow(component, reader.split(body_of(component)))
    except InputError as cause:
        raise InputError(f"{component.name}: {cause}") from None


def share_products(rows: Sequence[NonlinearRow], reader: Reader) -> None:
    """Multiplies out a product such as p*(x + y) if the model has p*x and p*y anyway, which saves a band and tightens the others."""
    present = {term for row in rows for term in row.parts.terms}
    shared = {term: parts for term, parts in reader.expansions.items() if all(part in present or is_plain(part) for part in parts)}
    for row in rows:
        row.parts.terms = added(scaled(shared.get(term, {term: Fraction(1)}), weight) for term, weight in row.parts.terms.items())


def is_plain(term: Term) -> bool:
    """Reports whether a term is the constant or a variable."""
    return not term or (len(term) == 1 and term[0][0] == "*" and VARIABLE.fullmatch(term[0][1:]) is not None)


def bands_of(rows: Sequence[NonlinearRow], reader: Reader) -> list[Band]:
    """Gives each term one band, however often it is used. Terms in the same few variables that always go together share one."""
    weights: dict[Term, dict[int, Fraction]] = defaultdict(dict)
    for place, row in enumerate(rows):
        for term, weight in row.parts.terms.items():
            if is_plain(term):
                row.parts.linear.append(float(weight) * (reader.variables[numbers_in(term)[0]] if term else 1))
            else:
                weights[term][place] = weight
    groups: dict[tuple[object, tuple[tuple[int, Fraction], ...]], Sum] = defaultdict(dict)
    for term, by_row in weights.items():
        largest = max(by_row.values(), key=abs)
        read = frozenset(numbers_in(term))
        kind = read if len(read) <= MOST_MERGED else term
        groups[kind, tuple((place, weight / largest) for place, weight in by_row.items())][term] = largest
    bands = []
    for (_, uses), terms in groups.items():
        sign = Fraction(-1 if reader.spell(terms).startswith("-") else 1)
        formula = reader.spell(scaled(terms, sign))
        variables = {k: reader.variables[k] for k in numbers_in(formula)}
        bands.append(Band(formula, variables, [(rows[place], sign * weight) for place, weight in uses]))
    return bands


def require_bounds(bands: Sequence[Band]) -> None:
    faults: dict[str, str] = {}
    for band in bands:
        for variable in band.variables.values():
            if ends := [end for end, bound in zip(("lower", "upper"), variable.bounds, strict=True) if bound is None]:
                faults.setdefault(variable.name, f"{variable.name} has no {' or '.join(ends)} bound ({band.place()})")
    if faults:
        advice = "each variable of a nonlinear term needs both bounds; set them, or derive them with pyomo.contrib.fbbt.fbbt.fbbt(model):"
        raise InputError("\n  ".join([advice, *first([*faults.values()], MOST_NAMED)]))


def first(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"and {len(lines) - most} more"]


def counting(show: Callable[[str], object], count: str) -> Callable[[str], object]:
    show(count)
    return lambda line: show(f"{count}: {line}")


class Compiler:
    """Compiles each different request once."""

    def __init__(self, model: pyo.Block, reader: Reader, options: dict[str, Any]) -> None:
        self.model, self.reader, self.options = model, reader, options
        self.programs: dict[tuple[str, ...], Program] = {}
        self.warnings: list[str] = []

    def compile(self, band: Band, show: Callable[[str], object]) -> Program:
        try:
            try:
                return self.compile_where(band, [], show)
            except InputError:  # the term may be defined only where the constraints hold, as log(x - y) is
                if conditions := list(self.conditions(band)):
                    return self.compile_where(band, conditions, show)
                raise
        except Error as error:
            error.args = (f"{band.place()}: {band.for_user(str(error))}",)
            raise error from None

    def compile_where(self, band: Band, conditions: list[str], show: Callable[[str], object]) -> Program:
        formula, inputs = band.for_command(band.formula), band.inputs()
        request = {
            **self.options,
            "box": {name: variable.bounds for name, variable in inputs.items()},
            "integer": [name for name, variable in inputs.items() if variable.is_integer()] or None,
            "where": conditions,
        }
        key = (formula, *flags(request))
        if key not in self.programs:
            with scratch() as folder:
                path = folder / "term.mps"
                reply = run_compile({**request, "formula": formula, "band": True, "output": path, "progress": show}).check()
                self.programs[key] = read_mps(path.read_text())
            for warning in reply.warnings:
                self.warnings.append(f"{band.place()}: {band.for_user(warning)}".replace(f'"{OUTPUT}"', "the term"))
        return self.programs[key]

    def conditions(self, band: Band) -> Iterator[str]:
        """Spells the linear inequalities that read only the band's variables, and that hold whichever disjuncts are chosen."""
        own = set(map(id, band.variables.values()))
        for constraint in self.model.component_data_objects(pyo.Constraint, active=True):
            read = set(map(id, identify_variables(constraint.body, include_fixed=False)))
            if read and read <= own and is_linear(constraint.body) and not constraint.equality:
                body = band.for_command(self.reader.spell(self.reader.read(constraint.body)))
                if constraint.lb is not None:
                    yield f"{body} >= {float(constraint.lb)}"
                if constraint.ub is not None:
                    yield f"{body} <= {float(constraint.ub)}"


def add_program(block: pyo.Block, program: Program, band: Band) -> None:
    inputs = band.inputs()
    own = {name: column for name, column in program.columns.items() if name not in inputs}
    block.formula = str(band)
    block.columns = pyo.Var(
        list(own),
        domain=lambda _, name: pyo.Integers if own[name].is_integer else pyo.Reals,
        bounds=lambda _, name: (own[name].bounds["LO"], own[name].bounds["UP"]),
    )
    block.value = pyo.Expression(expr=block.columns[OUTPUT])
    block.rows = pyo.ConstraintList()
    for row in program.rows:
        body = pyo.quicksum(weight * (inputs[name] if name in inputs else block.columns[name]) for name, weight in row.weights.items())
        block.rows.add({"E": (body, row.limit), "L": (None, body, row.limit), "G": (row.limit, body, None)}[row.relation])
