"""CSV files that people open in a spreadsheet, and save from it."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from theory_checks.errors import InputError
from theory_checks.files import text_of, write_whole

MAX_BYTES = 50_000_000
SEPARATORS = ",;\t|"


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    """Each as long as the header."""

    def column(self, name: str) -> int | None:
        names = [plain(heading) for heading in self.header]
        return names.index(plain(name)) if plain(name) in names else None


def plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def read_csv(path: Path) -> Grid:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_BYTES:,} bytes")
    text = text_of(path.read_bytes())
    if not text.strip() or "\0" in text:
        raise InputError(f"{path} holds no CSV text; save it as CSV")

    def split(separator: str) -> list[list[str]]:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]

    def filled(row: list[str]) -> int:
        return sum(map(bool, row))

    try:
        rows = max(map(split, SEPARATORS), key=lambda rows: max(map(len, rows[:20]), default=0))
    except csv.Error as error:
        raise InputError(f"{path} is not a readable CSV file: {error}") from None
    widest = max(map(filled, rows[:20]), default=0)
    top = next((i for i, row in enumerate(rows) if filled(row) > max(1, widest / 2)), None)
    if top is None:
        raise InputError(f"{path} has no row of column names")
    header, body = rows[top], [row for row in rows[top:] if row != rows[top]]
    named = [j for j, name in enumerate(header) if name]
    header, *body = ([row[j] if j < len(row) else "" for j in named] for row in (header, *body))
    return Grid(header, body)


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([as_cell(value) for value in row] for row in rows)
    write_whole(path, text.getvalue())


def as_cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if isinstance(value, float):
        return f"{value:.10g}"
    text = re.sub(r"[\x00-\x08\x0b-\x1f]", " ", "" if value is None else str(value))
    return f"'{text}" if re.match(r"\s*[=+@-].", text) and number(text) is None else text


def number(text: str) -> float | None:
    """A mark is below a thousand or has no separator for it, so a comma is a decimal mark."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
