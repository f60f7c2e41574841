"""A user's table as it was read, before any column is chosen or encoded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from theory_checks.errors import InputError, unknown
from theory_checks.io.cells import columns_named

MAX_ENTRIES = 25_000_000
"""The limit on a design that is made dense, or widened by indicators."""

_MARKS = ("", "NA", "N/A", "#N/A", "<NA>", "NaN", "NaT", "NULL", "?", ".")
MISSING = frozenset([*_MARKS, *map(str.lower, _MARKS), "NAN", "Nan", "N/a", "Null"]) - {"nat"}
"""A dash may mean zero, and None or Na may be a category, so those are not among them."""


@dataclass(frozen=True)
class RawTable:
    names: list[str]
    cells: NDArray[Any]
    """Rows × columns: floats, with NaN where one is missing, or else objects that are `Cell`s."""
    lines: Sequence[int] | None = None
    """The line of each row, if the file has lines."""
    response: int | None = None
    """The column that is y unless another is asked for."""
    has_header: bool = True
    has_row_labels: bool = False
    """Whether a first column with no name was left out."""
    point_is_decimal: bool = True
    """This settles 1.234 if no other number does."""
    categorical: frozenset[int] = frozenset()
    """The columns that a data frame declares to be categories, even if they hold numbers."""
    notes: Sequence[str] = ()
    """What was decided in reading it."""

    @property
    def row_word(self) -> str:
        return "row" if self.lines is None else "line"

    def row_number(self, i: int) -> int:
        return i + 1 if self.lines is None else self.lines[i]

    def place(self, i: int, j: int) -> str:
        return f"{self.row_word} {self.row_number(i)}, column {self.names[j]!r}"


def variable_key(name: str) -> str:
    """A name without its case and spacing. Punctuation counts, since x1.1 is not x11."""
    return " ".join(name.replace("_", " ").casefold().split())


def is_named(names: Sequence[str], wanted: str) -> bool:
    return wanted in names or variable_key(wanted) in map(variable_key, names)


def column_index(names: Sequence[str], wanted: str) -> int:
    """Where `wanted` is among `names`. Case and spacing matter only to tell two names apart."""
    found = columns_named(names, wanted, variable_key)
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {wanted!r}; rename all but one")
    if not found:
        raise unknown("column", wanted, names)
    return found[0]


def refuse_many_entries(rows: int, columns: int) -> None:
    if rows * columns > MAX_ENTRIES:
        raise InputError(
            f"a dense design of {rows:,} × {columns:,} is past the limit of {MAX_ENTRIES:,} entries"
        )
