"""Reads the .mps files that the command writes."""

from dataclasses import dataclass, field


@dataclass
class Column:
    is_integer: bool
    bounds: dict[str, float] = field(default_factory=dict)  # by "LO" and "UP"


@dataclass
class Row:
    relation: str  # "E", "L" or "G": the sum equals the limit, or is at most or at least that
    limit: float = 0
    weights: dict[str, float] = field(default_factory=dict)  # by column


@dataclass
class Program:
    """A mixed-integer model, without its objective."""

    columns: dict[str, Column]
    rows: list[Row]


def read_mps(text: str) -> Program:
    columns: dict[str, Column] = {}
    rows: dict[str, Row] = {}
    section, is_integer = "", False
    for line in text.splitlines():
        if not line.startswith(" "):  # a section's name, or a comment
            section = line
            continue
        match section, *line.split():
            case "ROWS", relation, row:
                rows[row] = Row(relation)
            case "COLUMNS", _, "'MARKER'", marker:
                is_integer = marker == "'INTORG'"
            case "COLUMNS", column, row, weight:
                columns.setdefault(column, Column(is_integer))
                rows[row].weights[column] = float(weight)
            case "RHS", _, row, limit:
                rows[row].limit = float(limit)
            case "BOUNDS", "LO" | "UP" as end, _, column, value:
                columns[column].bounds[end] = float(value)
            case _:
                raise NotImplementedError(f"the command is of another version than this package: it wrote {line!r} under {section}")
    return Program(columns, [row for row in rows.values() if row.relation != "N"])
