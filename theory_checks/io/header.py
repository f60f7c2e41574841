"""Telling the header of a table from the titles above it and the data below it."""

import re
from collections.abc import Iterable
from statistics import median_high
from typing import NamedTuple

from theory_checks.errors import InputError
from theory_checks.io.cells import Row
from theory_checks.io.numbers import Cell, is_number, with_comma, with_point
from theory_checks.io.raw_table import MISSING, is_named

HEADER_ROWS = 100
"""The header is looked for in this many rows."""
SAMPLE_CELLS = 15_000
FAR = 10
"""A number stands out if it is this many times its column's range away from that range."""
MISTYPED = re.compile(r"[-+−.,]?\d")
"""Text that begins as a number does."""


class Start(NamedTuple):
    row: Row
    is_header: bool
    """If not, it is the first row of data."""


class Sample:
    """What the data look like, going by the lower half of the first rows."""

    def __init__(self, top: list[Row]) -> None:
        filled = median_high(len(row.filled) for row in top)
        self.full = [row for row in top if len(row.filled) >= max(filled - 1, min(filled, 2))]
        lower = self.full[len(self.full) // 2 :]
        self.width = median_high(len(row.cells) for row in lower)
        self.rows = lower[-max(3, min(15, SAMPLE_CELLS // self.width)) :]
        self.numeric = [j for j in range(self.width) if _is_numeric(self.column(j))]

    def column(self, j: int) -> list[Cell]:
        return [cell for row in self.rows if (cell := row.cell(j)) not in MISSING]

    def words(self, row: Row) -> list[Cell]:
        """The text that a row has where the data have numbers."""
        cells = (row.cell(j) for j in self.numeric)
        return [cell for cell in cells if cell not in MISSING and not is_number(cell)]

    def numbers(self, row: Row) -> dict[int, float]:
        """The numbers that a row has where the data have numbers, by column."""
        return {j: value for j in self.numeric if (value := _value(row.cell(j))) is not None}

    def is_data(self, row: Row) -> bool:
        return bool(self.numbers(row)) and not self.words(row)

    def stands_out(self, row: Row) -> bool:
        """Whether most of a row's numbers are unlike the data in their columns."""
        unlike = [self._is_unlike(value, j) for j, value in self.numbers(row).items()]
        return 2 * sum(unlike) > len(unlike)

    def _is_unlike(self, value: float, j: int) -> bool:
        others = [other for cell in self.column(j) if (other := _value(cell)) is not None]
        low, high = min(others), max(others)
        is_far = low < high and max(low - value, value - high) > FAR * (high - low)
        return is_far or (value % 1 == 0 and all(other % 1 for other in others))


def _value(cell: Cell) -> float | None:
    value = with_point(cell)
    return with_comma(cell) if value is None else value


def _is_numeric(cells: list[Cell]) -> bool:
    return bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells)


def names_target(row: Row, target: str | None) -> bool:
    """Whether a row holds the target's name. A number may be data, so it does not count."""
    if target is None or target.strip().isdecimal():
        return False
    return len(row.filled) > 1 and is_named(row.texts, target)


def find_start(rows: list[Row], target: str | None, *, is_spaced: bool) -> Start:
    """The header, or the first row of data if there is none. Any rows above it are titles."""
    top = rows[:HEADER_ROWS]
    sample = Sample(top)
    first = next((row for row in sample.full if sample.is_data(row)), None)
    above = [row for row in top if first is None or row.line < first.line]
    if named := [row for row in above if names_target(row, target)]:
        return Start(max(named, key=lambda row: (_fits(row, sample), len(row.cells))), True)
    # Where spaces separate the cells, a sentence is a row with too many.
    longest = sample.width if is_spaced and first else float("inf")
    candidates = [row for row in above if row in sample.full and len(row.cells) <= longest]
    if candidates:
        row = max(candidates, key=lambda row: (_fits(row, sample), len(sample.words(row))))
        if sample.words(row) or not (sample.numeric or _recurs(row, top)):
            _refuse_half_numbers(row, sample, target)
            return Start(row, True)
    if first and _numbers_are_names(first, sample, target):
        return Start(first, True)
    return Start(next(row for row in top if row in candidates or sample.is_data(row)), False)


def _fits(row: Row, sample: Sample) -> bool:
    return len(row.cells) == sample.width


def _recurs(row: Row, top: list[Row]) -> bool:
    """Whether a cell of this row is also further down its column, as a category would be."""
    below = [other for other in top if other.line > row.line]
    return any(cell == other.cell(j) != "" for other in below for j, cell in enumerate(row.cells))


def _refuse_half_numbers(row: Row, sample: Sample, target: str | None) -> None:
    """A row of words and numbers may be a header, or data with stray text in it."""
    words, numbers = sample.words(row), sample.numbers(row)
    is_asked_for = target is not None and is_named(row.texts, target)
    is_mostly_words = len(words) + is_asked_for > len(numbers)
    is_mistyped = not is_mostly_words and all(MISTYPED.match(str(word)) for word in words)
    has_names = (is_mostly_words and _are_whole(numbers.values())) or sample.stands_out(row)
    if not numbers or (has_names and not is_mistyped):
        return
    raise InputError(
        f"line {row.line} could be the header, or data in which {str(words[0])[:40]!r} is not a "
        "number; correct that cell, or put a letter in each name"
    )


def _numbers_are_names(row: Row, sample: Sample, target: str | None) -> bool:
    """Whether a first row that could be data is a header, such as years or pandas' 0, 1, 2."""
    names = [text for text in row.texts if text]
    if names == list(map(str, range(len(names)))):
        is_in_use = len(names) > 2 and (target is None or target in names)
        if is_in_use or row.cells[0] == "" or sample.stands_out(row):
            return True
        raise _either_error(row)
    numbers = list(sample.numbers(row).values())
    is_ordered = numbers in (sorted(numbers), sorted(numbers, reverse=True))
    if len(set(numbers)) < len(numbers) or not (is_ordered or _are_whole(numbers)):
        return False
    is_position = target is not None and target.isdecimal() and float(target) <= len(row.cells)
    is_asked_for = target is not None and not is_position and is_named(names, target)
    if is_asked_for and (sample.stands_out(row) or _are_consecutive(numbers)):
        return True
    if len(numbers) > 1 and sample.stands_out(row):
        raise _either_error(row)
    return False


def _are_whole(numbers: Iterable[float]) -> bool:
    return all(number % 1 == 0 for number in numbers)


def _are_consecutive(numbers: list[float]) -> bool:
    """Whether different numbers leave no gaps, as years do."""
    return len(numbers) > 1 and max(numbers) - min(numbers) == len(numbers) - 1


def _either_error(row: Row) -> InputError:
    return InputError(
        f"line {row.line} could be a header of numbers or a row of data; if it is the header, "
        "put a letter in each name, and if it is data, put a header above it"
    )
