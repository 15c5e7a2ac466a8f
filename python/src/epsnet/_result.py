"""The figures of a proof. docs/commands.md defines each."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Output:
    """The figures of one output. A bound that was not proved is infinite."""

    verdict: Verdict
    bound: float  # the error in real arithmetic is at most this, everywhere in the domain
    run_bound: float  # the same, for the network as it runs in its own precision
    attained: float  # the error is at least this at the point `at`
    at: dict[str, float]


@dataclass(frozen=True)
class OutputRange:
    """The proved range of one output. An end that was not proved is infinite."""

    verdict: Verdict
    lo: float  # in real arithmetic, the output lies between lo and hi everywhere in the domain
    hi: float
    run_lo: float  # the same, for the network as it runs in its own precision
    run_hi: float
    least: float  # the output is at most this at the point `least_at`
    least_at: dict[str, float]
    greatest: float  # it is at least this at the point `greatest_at`
    greatest_at: dict[str, float]


@dataclass(frozen=True)
class Result(Output):
    """What was proved, with the worst figures of all outputs. It is true only if the verdict is "proved"."""

    reason: str  # why the verdict is not "proved"
    outputs: dict[str, Output] = field(repr=False)
    ranges: dict[str, OutputRange]  # where there is no formula, these take the place of the other figures
    fields: Mapping[str, Any] = field(repr=False, compare=False)  # all of the command's JSON
    _page: Callable[[], str] | None = field(default=None, repr=False, compare=False)

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any], page: Callable[[], str] | None = None) -> Result:
        inputs = fields.get("inputs", [])
        outputs = {output["name"]: read_output(output, inputs) for output in fields.get("outputs", [])}
        ranges = {output["name"]: read_range(output, inputs) for output in fields.get("ranges", [])}
        reason = fields.get("reason") or fields.get("error", "")
        return cls(**vars(read_output(fields, inputs)), reason=reason, outputs=outputs, ranges=ranges, fields=fields, _page=page)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def _repr_html_(self) -> str | None:
        return self._page() if self._page and not self.ranges else None


def read_output(fields: Mapping[str, Any], inputs: list[str]) -> Output:
    return Output(
        verdict=fields.get("verdict", "undecided"),
        bound=upper(fields.get("bound")),
        run_bound=upper(fields.get("run_bound")),
        attained=float(fields.get("attained") or 0),
        at=point(fields.get("at"), inputs),
    )


def read_range(fields: Mapping[str, Any], inputs: list[str]) -> OutputRange:
    return OutputRange(
        verdict=fields["verdict"],
        lo=lower(fields["lo"]),
        hi=upper(fields["hi"]),
        run_lo=lower(fields["run_lo"]),
        run_hi=upper(fields["run_hi"]),
        least=upper(fields["least"]),
        least_at=point(fields["least_at"], inputs),
        greatest=lower(fields["greatest"]),
        greatest_at=point(fields["greatest_at"], inputs),
    )


def point(coordinates: list[float | None] | None, inputs: list[str]) -> dict[str, float]:
    return {name: math.nan if x is None else float(x) for name, x in zip(inputs, coordinates or [], strict=False)}


def lower(bound: float | None) -> float:
    return -math.inf if bound is None else float(bound)


def upper(bound: float | None) -> float:
    """Reads an upper bound, which is null in JSON if it is not finite."""
    return math.inf if bound is None else float(bound)
