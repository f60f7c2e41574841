"""What each column of a table holds: numbers, truth values, categories, labels or dates."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from theory_checks.errors import InputError
from theory_checks.io.numbers import Cell, is_number, plain_numbers, with_comma, with_point
from theory_checks.io.raw_table import MISSING, RawTable
from theory_checks.numerics.arrays import Array

LOGICAL = {"t": 1.0, "true": 1.0, "1": 1.0, "f": 0.0, "false": 0.0, "0": 0.0}
NUMERIC_LABELS = 0.05
"""Text may have this share of whole numbers in it, as a list of cars has a 240."""
FEW_LEVELS = 10

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}|(?:19|20)\d\d-[01]\d"
    rf"|\d\d?[-. ]+{_MONTH}[-, ]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_TIME = r"\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:z|utc|[-+][\d:]+))?"
DATE = re.compile(rf"(?:{_DAY})(?:[t ]{_TIME})?|{_TIME}", re.IGNORECASE)
_DIGITS = r"[-+−]?[.,]?\d[\d.,'’\s]*+(?:[eEdD][-+]?\d+)?+"
MARKED_NUMBER = re.compile(rf"""[-+−(]?[$€£¥'"=(]++\s*{_DIGITS}[")]*|{_DIGITS}[%$€£¥-]?""")
"""An amount of money, a percentage, or digits in a form that is not read."""
QUANTITY = re.compile(rf"(?:[A-Z]{{3}} |[<>≤≥~] ?)?{_DIGITS}(?!st|nd|rd|th)\D{{0,12}}[23]?")
"""A number with a unit. A few that recur are categories, such as doses."""
WITH_A_FRACTION = re.compile(r"(?!.*\d\.\d+\.\d).*\d\.\d.*")
"""A measurement in some wrapping, such as 0.5 ± 0.1, and no version or address."""


class Kind(StrEnum):
    NUMBERS = "numbers"
    LOGICAL = "logical"
    CATEGORIES = "categories"
    LABELS = "labels"
    DATES = "dates"
    EMPTY = "empty"


class Column(NamedTuple):
    kind: Kind
    values: Array
    """NaN where the cell is missing. For categories, the index of its level."""
    levels: Sequence[str] = ()


def read_columns(table: RawTable, used: Sequence[int]) -> tuple[Array, dict[int, Column]]:
    """The values of the used columns, and by their index in the table those that are no numbers.

    No other column is looked at, so a fault in one of them does no harm.
    """
    if table.cells.dtype != object:
        values = table.cells.take(used, axis=1)
        if (infinite := np.isinf(values)).any():
            i, k = np.argwhere(infinite)[0].tolist()
            raise _unreadable(table, i, used[k])
        empty = np.flatnonzero(np.isnan(values).all(axis=0)).tolist()
        return values, {used[k]: Column(Kind.EMPTY, values[:, k]) for k in empty}
    decimal = _decimal_mark(table, sorted(used))
    columns = {j: _read_column(table, j, decimal) for j in used}
    values = np.column_stack([column.values for column in columns.values()])
    return values, {j: column for j, column in columns.items() if column.kind != Kind.NUMBERS}


def _decimal_mark(table: RawTable, used: Sequence[int]) -> str:
    """The mark of all the numbers, as decided by the first that can be read in only one way."""
    ambiguity = None
    for i, row in enumerate(table.cells):
        for j, cell in zip(used, row.take(used).tolist(), strict=True):
            if isinstance(cell, str) and ("," in cell or "." in cell):
                point, comma = with_point(cell), with_comma(cell)
                if (point is None) != (comma is None):
                    return "," if point is None else "."
                if point != comma and not ambiguity and ("," in cell or not table.point_is_decimal):
                    ambiguity = (
                        f"{table.place(i, j)}: {cell!r} could be {point:g} or {comma:g}; save it "
                        "without thousands separators or with four decimals"
                    )
    if ambiguity:
        raise InputError(ambiguity)
    return "."


def _read_column(table: RawTable, j: int, decimal: str) -> Column:
    cells = table.cells[:, j].tolist()
    is_declared = j in table.categorical
    if not is_declared and (numbers := plain_numbers(cells, decimal)) is not None:
        return Column(Kind.NUMBERS, numbers)
    rows = [i for i, cell in enumerate(cells) if cell not in MISSING]
    present = [cells[i] for i in rows]
    if not present:
        found = Column(Kind.EMPTY, np.empty(0))
    elif is_declared:
        found = _categories(present)
    else:
        found = _read_present(table, j, rows, present, decimal)
    values = np.full(len(cells), np.nan)
    values[rows] = found.values
    return found._replace(values=values)


def _read_present(
    table: RawTable, j: int, rows: list[int], cells: list[Cell], decimal: str
) -> Column:
    """The column made of the cells that are not missing, which are in these rows."""
    if (plain := plain_numbers(cells, decimal)) is not None:
        return Column(Kind.NUMBERS, plain)
    if all(str(cell).lower() in LOGICAL for cell in cells):
        return Column(Kind.LOGICAL, np.array([LOGICAL[str(cell).lower()] for cell in cells]))
    read = with_point if decimal == "." else with_comma
    value_of = {cell: read(cell) for cell in set(cells)}
    numbers = np.array([value_of[cell] for cell in cells], dtype=float)
    is_text = np.isnan(numbers)
    if not is_text.any():
        return Column(Kind.NUMBERS, numbers)
    first_text = rows[is_text.argmax()]
    if (~is_text).mean() > NUMERIC_LABELS or (numbers[~is_text] % 1).any():
        raise _unreadable(table, first_text, j)

    column = _categories(cells)
    levels = column.levels
    if _mostly(DATE, levels):
        return Column(Kind.DATES, column.values)
    is_few = len(levels) <= min(FEW_LEVELS, len(cells) / 2)
    if _mostly(MARKED_NUMBER, levels) or (_mostly(QUANTITY, levels) and not is_few):
        raise _unreadable(table, first_text, j)
    if not is_few and _mostly(WITH_A_FRACTION, levels):
        raise _unreadable(table, first_text, j)
    if len(levels) == len(cells):
        return Column(Kind.LABELS, column.values)
    _refuse_two_spellings(table, j, rows, column)
    return column


def _categories(cells: list[Cell]) -> Column:
    """The levels are sorted as R sorts them: numbers by size, and text whatever its case."""
    cells = [normalize("NFC", cell) if isinstance(cell, str) else cell for cell in cells]
    distinct = set(cells)
    numbers = sorted(cell for cell in distinct if not isinstance(cell, str))
    texts = sorted((cell for cell in distinct if isinstance(cell, str)), key=_alphabetical)
    index = {level: k for k, level in enumerate([*numbers, *texts])}
    levels = [f"{number:.15g}" for number in numbers] + texts
    return Column(Kind.CATEGORIES, np.array([index[cell] for cell in cells], dtype=float), levels)


def _alphabetical(text: str) -> tuple[str, str]:
    return text.casefold(), text.swapcase()


def _mostly(pattern: re.Pattern[str], levels: Sequence[str]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(level)) for level in levels) > len(levels)


def _refuse_two_spellings(table: RawTable, j: int, rows: list[int], column: Column) -> None:
    spellings: dict[str, str] = {}
    for code, level in enumerate(column.levels):
        key = " ".join(normalize("NFKC", level).casefold().rstrip(".,;").split())
        other = spellings.setdefault(key, level)
        if other != level:
            i = rows[(column.values == code).argmax()]
            raise InputError(
                f"{table.place(i, j)}: {level[:40]!r} and {other[:40]!r} are nearly the same; "
                "spell them alike if they are one category, or else rename one"
            )


def _unreadable(table: RawTable, i: int, j: int) -> InputError:
    cell = table.cells[i, j]
    if is_number(cell):
        why = f"{cell!r} does not use the decimal mark of the numbers before it"
    else:
        why = (
            f"{str(cell)[:40]!r} is not a finite number; correct it, write NA if it is missing, "
            "or leave the column out with --drop"
        )
    return InputError(f"{table.place(i, j)}: {why}")
