"""From delimited text or a workbook to a table with named columns."""

import gc
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count, pairwise

import numpy as np

from theory_checks.errors import InputError
from theory_checks.io import cells
from theory_checks.io.cells import DelimitedText, Row
from theory_checks.io.header import HEADER_ROWS, find_start, names_target
from theory_checks.io.numbers import Cell, is_number, with_comma, with_point
from theory_checks.io.raw_table import RawTable
from theory_checks.io.reading import numbered
from theory_checks.io.text import split_lines

INDEX_NAMES = ("", "Unnamed: 0", "rownames", "row.names")
SUMMARIES = {
    *("total", "totals", "grand total", "sum", "count", "mean", "average", "median"),
    *("sd", "std", "stdev", "standard deviation", "variance", "minimum", "maximum"),
}
"""The labels of rows that sum a table up. Min and Max are not among them, as they are names too."""
SAMPLE_CHARACTERS = 100_000
UNGROUPED_POINT = re.compile(r"\d\.(?:\d\d?|\d{4,})\b|\b0\.\d")
"""A point that cannot stand between groups of three digits."""


def read_text(text: str, target: str | None) -> RawTable:
    text, notes = _without_comments(text)
    separator = _separator(text)
    delimited = _delimited(text, separator)
    with suppress(ValueError):  # the slower way reads more, and can say what is wrong
        return _table_of_numbers(delimited, target, notes)
    with _collector_paused():
        return _table(delimited.rows(), target, separator, notes)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and searching them for some takes half the time of a long table."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _table_of_numbers(delimited: DelimitedText, target: str | None, notes: list[str]) -> RawTable:
    """Read the data with numpy, several times faster, if they are only numbers with a point."""
    text, separator = delimited
    top = _table(delimited.top(HEADER_ROWS), target, separator, notes)
    if not top.point_is_decimal and "." in text and not UNGROUPED_POINT.search(text):
        raise ValueError("the points may group thousands")
    first = top.row_number(0)
    lines = split_lines(text.rstrip("\r\n"))[first - 1 :]
    values = np.loadtxt(lines, delimiter=separator.strip(" ") or None, comments=None, ndmin=2)
    values = values[:, int(top.has_row_labels) :]
    if values.shape != (len(lines), len(top.names)) or not np.isfinite(values).all():
        raise ValueError("some lines or cells hold no numbers")
    if all(map(is_number, top.names)) and (values == np.array(top.names, float)).all(axis=1).any():
        raise ValueError("the header is repeated")
    return replace(top, cells=values, lines=range(first, first + len(lines)))


def read_workbook(data: bytes, target: str | None) -> RawTable:
    tops = [(sheet, sheet.top(HEADER_ROWS)) for sheet in cells.visible_sheets(data)]
    named = [sheet for sheet, top in tops if any(names_target(row, target) for row in top)]
    tables = [sheet for sheet, top in tops if sum(len(row.filled) > 1 for row in top) > 1]
    sheets = named or tables or [sheet for sheet, top in tops if top][:1]
    if not sheets:
        raise InputError("it is empty")
    if len(sheets) > 1:
        titles = " and ".join(repr(sheet.title) for sheet in sheets[:2])
        if named:
            raise InputError(f"the sheets {titles} both have a column {target!r}; keep one")
        raise InputError(
            f"the sheets {titles} both hold a table; keep one, or give --target the name of a "
            "column that one of them has"
        )
    notes = [f"the sheet {sheets[0].title!r} was read"] if len(tops) > 1 else []
    return _table(sheets[0].rows(), target, None, notes)


def _without_comments(text: str) -> tuple[str, list[str]]:
    """Empty the lines that begin with "# ", but for words at the top: numpy puts a header there."""
    if "# " not in text:
        return text, []
    lines, skipped, is_top = split_lines(text), [], True
    for i, line in enumerate(lines):
        if not line.startswith("# "):
            is_top = is_top and not line.strip()
        elif is_top and not re.match(r"# +[-+.]?\d", line):
            lines[i] = line.removeprefix("# ")
        elif line.count('"') % 2 == 0:  # or else it ends a quoted cell
            lines[i] = ""
            skipped.append(i + 1)
    return "\n".join(lines), [
        f"skipped as comments: {numbered('line', skipped)}"
    ] if skipped else []


def _delimited(text: str, separator: str) -> DelimitedText:
    return DelimitedText(text.replace("\t", " ") if separator == " " else text, separator)


def _separator(text: str) -> str:
    """The separator that turns most of the data into numbers."""
    start = text[:SAMPLE_CHARACTERS]
    if start.count("\n") < 20:  # the rows are long
        start = text[: 10 * SAMPLE_CHARACTERS]
    samples = {
        each: [row for row in _delimited(start, each).top(HEADER_ROWS) if len(row.cells) > 1]
        for each in cells.SEPARATORS + " "
        if each in start
    }
    digits = {each: _digits_read(rows) for each, rows in samples.items() if rows}
    marks = [each for each in digits if each != " "]
    if not marks:
        return " " if digits else ","
    best = max(marks, key=digits.__getitem__)
    # Spaces also find the 2 in a label such as "Beta 2", so more digits alone do not decide.
    if digits.get(" ", 0) > digits[best] and (not digits[best] or _joins_numbers(samples[best])):
        return " "
    return best


def _digits_read(rows: list[Row]) -> int:
    numbers = "".join(text for row in rows for text in row.texts[:200] if is_number(text))
    return sum(map(str.isalnum, numbers))


def _joins_numbers(rows: list[Row]) -> bool:
    """Whether most rows have a cell that is several numbers with spaces between them."""

    def is_joined(text: str) -> bool:
        return len(parts := text.split()) > 1 and is_number(parts[0]) and is_number(parts[-1])

    return 2 * sum(any(map(is_joined, row.texts)) for row in rows) >= len(rows)


def _table(
    rows: list[Row], target: str | None, separator: str | None, notes: list[str]
) -> RawTable:
    if not rows:
        raise InputError("it is empty")
    is_spaced, notes = separator == " ", list(notes)
    start, has_header = find_start(rows, target, is_spaced=is_spaced)
    if titles := [row.line for row in rows[:HEADER_ROWS] if row.line < start.line]:
        notes.append(f"skipped above the table: {numbered('line', titles)}")
    body = rows[len(titles) :]
    if has_header:
        body = [row for row in body if row.cells != start.cells]
    if below := _pop_footer(body):
        notes.append(f"skipped below the table: {numbered('line', below)}")
    if not body:
        raise InputError(f"there are no rows of data below line {start.line}")
    if is_spaced or not has_header:
        _refuse_ragged(body, is_spaced)

    if has_header:
        columns, has_row_labels = _named_columns(start, body)
        if sum(map(is_number, start.filled)) > 1:
            notes.append(f"line {start.line} was taken for the header, though it holds numbers")
    else:
        columns, has_row_labels = _numbered_columns(body), False
        notes.append(f"there is no header: the data begin on line {start.line}")
    width = max(columns, default=0) + 1
    if len(columns) + has_row_labels < width:
        notes.append("columns with no name and no values are not counted")
    cells.check_cell_count(len(body) * width)
    for row in body:
        row.cells.extend([""] * (width - len(row.cells)))
    return RawTable(
        names=list(columns.values()),
        cells=np.array([row.cells for row in body], dtype=object)[:, list(columns)],
        lines=[row.line for row in body],
        has_header=has_header,
        has_row_labels=has_row_labels,
        point_is_decimal=separator not in (";", "\t", None),
        notes=notes,
    )


def _pop_footer(body: list[Row]) -> list[int]:
    """Remove the notes of one cell and rows such as totals from the end, and give their lines."""
    lines: list[int] = []
    while body:
        first, *others = body[-1].filled
        is_note = not others and not is_number(first)
        is_total = str(first).casefold().rstrip(":") in SUMMARIES
        if not is_note and not (is_total and sum(first in row.cells for row in body) == 1):
            break
        lines.insert(0, body.pop().line)
    return lines


def _refuse_ragged(body: list[Row], is_spaced: bool) -> None:
    """Between spaces, nothing shows which cell a short row lacks. Nor can a long one be placed."""
    widths = [len(row.cells) if is_spaced else row.written for row in body]
    usual = int(np.bincount(widths).argmax())
    for row, width in zip(body, widths, strict=True):
        if len(row.cells) > usual or (is_spaced and width < usual):
            raise InputError(
                f"line {row.line} has {width} cells, but most lines have {usual}; write NA for a "
                "missing value, and put quotes around text that holds the separator"
            )


def _numbered_columns(body: list[Row]) -> dict[int, str]:
    """The columns that hold anything, named as R names them."""
    width = max(len(row.cells) for row in body)
    filled = [j for j in range(width) if any(row.cell(j) != "" for row in body)]
    return {j: f"V{position}" for position, j in enumerate(filled, start=1)}


def _named_columns(header: Row, body: list[Row]) -> tuple[dict[int, str], bool]:
    """The columns by position, without empty ones or row labels, and whether there were labels."""
    names = header.texts
    first = next(j for j in count() if any(row.cell(j) != "" for row in body))
    labels = [row.cell(first) for row in body]
    if all(row.written > len(names) for row in body) and _lacks_corner(names, body, labels):
        names = ["", *names]
    columns = {j: name for j, name in enumerate(names) if name not in INDEX_NAMES}
    has_labels = first < min(columns, default=0) and not any(map(_is_fraction, labels))
    unnamed = [j for j in range(first + has_labels, len(names)) if j not in columns]
    for row in body:
        for j in (*unnamed, *range(max(len(names), 1), len(row.cells))):
            if row.cell(j) != "":
                raise InputError(
                    f"line {row.line}, column {j + 1}: {str(row.cells[j])[:40]!r} has no name "
                    f"above it in the header on line {header.line}"
                )
    return columns, has_labels


def _lacks_corner(names: list[str], body: list[Row], labels: list[Cell]) -> bool:
    """Whether the header has no cell above the row names, as R's write.table writes it."""
    longer = sum(len(row.cells) == len(names) + 1 for row in body)
    return 2 * longer > len(body) and _are_row_names(labels)


def _is_fraction(cell: Cell) -> bool:
    return bool((with_point(cell) or with_comma(cell) or 0) % 1)


def _are_row_names(labels: list[Cell]) -> bool:
    """Whether these are all different texts, or whole numbers that rise."""
    numbers = [number for cell in labels if (number := with_point(cell)) is not None]
    if len(numbers) < len(labels):
        return not any(map(is_number, labels)) and len(set(labels)) == len(labels)
    return all(a < b and b % 1 == 0 for a, b in pairwise([-math.inf, *numbers]))
