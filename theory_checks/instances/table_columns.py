"""Which columns of a table a user asks for, by name or by position."""

from collections.abc import Iterable
from typing import NamedTuple

from theory_checks.errors import InputError
from theory_checks.io.raw_table import RawTable, column_index, is_named
from theory_checks.io.reading import listed

Columns = str | int | Iterable[str | int] | None
"""Names, or positions from 1. One text may hold several, with commas between them."""


class Choice(NamedTuple):
    target: int
    predictors: list[int]
    selected: bool
    """Whether the user listed the predictors, so that none may be left out unasked."""
    notes: list[str]


def choose(table: RawTable, target: str | None, select: Columns, drop: Columns) -> Choice:
    notes = []

    def index(wanted: str) -> int:
        j, position = _index(table, wanted), _position(wanted)
        if position and position != j + 1 and position <= len(table.names):
            notes.append(
                f"{wanted!r} was taken as the name of column {j + 1}, and not as the position of "
                f"{table.names[position - 1]!r}"
            )
        return j

    response = table.response if target is None else index(target)
    if response is None:
        raise InputError(
            "say which column is the response with --target, by its position from 1 or by its "
            f"name: {listed(table.names)}"
        )
    selected = [index(each) for each in _items(select, table.names)]
    dropped = dict.fromkeys(index(each) for each in _items(drop, table.names))
    if response in dropped:
        raise InputError(f"{table.names[response]!r} is the target, so it cannot be dropped")
    wanted = dict.fromkeys(selected) or range(len(table.names))
    predictors = [j for j in wanted if j != response and j not in dropped]
    if not predictors:
        left = " left" if selected or dropped else ""
        raise InputError(f"it has no column{left} other than {table.names[response]!r}")
    if dropped:
        notes.append(f"dropped as asked: {listed([table.names[j] for j in dropped])}")
    return Choice(response, predictors, bool(selected), notes)


def _items(columns: Columns, names: list[str]) -> list[str]:
    if columns is None:
        return []
    if isinstance(columns, str) or not isinstance(columns, Iterable):
        columns = [columns]
    return [
        item
        for text in map(str, columns)
        for item in ([text] if is_named(names, text) else text.strip(", ").split(","))
    ]


def _position(wanted: str) -> int | None:
    text = wanted.strip()
    return int(text) if text.isdecimal() and len(text) < 20 and int(text) else None


def _index(table: RawTable, wanted: str) -> int:
    """A name comes before a position, so that a column named 3 can be reached."""
    names = table.names
    if is_named(names, wanted):
        return column_index(names, wanted)
    if wanted.strip().removeprefix("-").isdecimal():
        if (position := _position(wanted)) and position <= len(names):
            return position - 1
        labels = ", not counting the row labels" if table.has_row_labels else ""
        raise InputError(
            f"there is no column {wanted}: positions run from 1 to {len(names)}{labels}"
        )
    if not table.has_header:
        raise InputError(
            f"line {table.row_number(0)} holds data, but no row above names the columns; in place "
            f"of {wanted!r}, give a position from 1 to {len(names)}"
        )
    return column_index(names, wanted)
