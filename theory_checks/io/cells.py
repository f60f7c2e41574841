"""From a CSV file or a workbook to rows of cells. Finding the header is left to the caller."""

import csv
import io
import sys
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from theory_checks.errors import InputError
from theory_checks.io.numbers import Cell
from theory_checks.io.text import text_of

MAX_BYTES = 200_000_000
"""The limit on a file, and on its contents if it is compressed."""
MAX_CELLS = 5_000_000
SEPARATORS = ",;\t|"
ZIP_SIGNATURE = b"PK\x03\x04"


class Row(NamedTuple):
    line: int
    cells: list[Cell]
    """The cells up to the last one that is filled."""
    written: int
    """How many cells it had with the empty ones at its end."""

    def cell(self, j: int) -> Cell:
        return self.cells[j] if j < len(self.cells) else ""

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]

    @property
    def texts(self) -> list[str]:
        return list(map(str, self.cells))


class DelimitedText(NamedTuple):
    text: str
    separator: str

    def top(self, count: int) -> list[Row]:
        """The first rows. Their quotes are not checked, as the separator may be the wrong one."""
        return list(islice(_nonempty(self._split(check_quotes=False)), count))

    def rows(self) -> list[Row]:
        return list(_nonempty(self._split(check_quotes=True)))

    def _split(self, check_quotes: bool) -> Iterator[Row]:
        text, separator = self
        cells = len(text.split(maxsplit=MAX_CELLS)) if separator == " " else text.count(separator)
        check_cell_count(cells + max(text.count("\n"), text.count("\r")))
        csv.field_size_limit(MAX_BYTES)  # Moodle puts a student's whole online text in one cell
        lines = io.StringIO(text, newline="").readlines()
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        start = 0
        for texts in reader:
            has_breaks = reader.line_num > start + 1
            if check_quotes and has_breaks and self._swallows_rows(lines[start : reader.line_num]):
                raise InputError(f'line {start + 1} opens a quote (") that is not closed')
            yield Row(start + 1, list(map(str.strip, texts)), len(texts))
            start = reader.line_num

    def _swallows_rows(self, lines: list[str]) -> bool:
        """Whether these lines were read as one row only because a quote is not closed."""
        if not any(self.separator in line for line in lines[1:]):
            return False
        # Strict CSV forbids padding after a closing quote too, which does no harm.
        padding = str.maketrans("", "", " \t".replace(self.separator, ""))
        unpadded = [line.translate(padding) for line in lines]
        try:
            list(csv.reader(unpadded, delimiter=self.separator, strict=True))
        except csv.Error:
            return True
        return False


class WorkbookSheet(NamedTuple):
    title: str
    sheet: Any
    """openpyxl's worksheet, which is parsed only as far as it is read."""

    def top(self, count: int | None) -> list[Row]:
        with reading_archive():
            return list(islice(_nonempty(self._parse()), count))

    def rows(self) -> list[Row]:
        return self.top(None)

    def _parse(self) -> Iterator[Row]:
        self.sheet.reset_dimensions()  # some programs declare them wrongly
        cells = 0
        for line, values in enumerate(self.sheet.values, start=1):
            cells += max(len(values), 1)
            check_cell_count(cells)
            yield Row(line, list(map(_workbook_cell, values)), len(values))


def _workbook_cell(value: object) -> Cell:
    if isinstance(value, int | float) and abs(value) <= sys.float_info.max:
        return value
    return "" if value is None else str(value).strip()


def _nonempty(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        while row.cells and row.cells[-1] == "":
            row.cells.pop()
        if row.cells:
            yield row


def read_bytes(path: Path) -> bytes:
    _check_size(path.stat().st_size, MAX_BYTES, "bytes")
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)  # a pipe has no size until it is read
    _check_size(len(data), MAX_BYTES, "bytes")
    return data


def csv_text(data: bytes) -> str:
    text = text_of(data)
    if "\0" in text:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV or xlsx")
    if not text.strip():
        raise InputError("it is empty")
    return text


def archive_members(data: bytes) -> list[str]:
    """The names of the files in an xlsx or npz archive, which must be within the limit."""
    with reading_archive(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        return archive.namelist()


def visible_sheets(data: bytes) -> list[WorkbookSheet]:
    from openpyxl import load_workbook

    archive_members(data)  # this refuses a workbook that is too large, before it is parsed
    with reading_archive():
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    return [WorkbookSheet(s.title, s) for s in book.worksheets if s.sheet_state == "visible"]


def columns_named(names: Sequence[str], wanted: str, key: Callable[[str], str]) -> list[int]:
    """The positions of the name `wanted`, or if there is none, of the names with the same key."""
    exact = [j for j, name in enumerate(names) if name == wanted]
    return exact or [j for j, name in enumerate(names) if key(name) == key(wanted)]


def check_cell_count(count: int) -> None:
    _check_size(count, MAX_CELLS, "cells")


def check_unpacked_size(size: int) -> None:
    _check_size(size, MAX_BYTES, "bytes once unpacked")


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"it is past the limit of {limit:,} {unit}")


@contextmanager
def reading_archive() -> Iterator[None]:
    """Turn whatever a damaged xlsx or npz file raises into an error for the user."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            yield
    except InputError:
        raise
    except Exception as error:  # zip, XML and array parsers each raise kinds of their own
        message = f"it is not a readable xlsx or npz file ({error}); save it as CSV"
        raise InputError(message) from None


@contextmanager
def errors_naming(path: str | Path) -> Iterator[None]:
    """Put the file's path into any error about reading it."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
