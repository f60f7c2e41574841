"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from theory_checks.numerics.arrays import Array

Cell = str | float
"""Text without its padding, or what a workbook already stores as a number."""

TRUTH = {"true": 1.0, "false": 0.0}
_GROUPERS = " '’\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
"""What may stand between groups of three digits, whichever the decimal mark is."""


def _reader(decimal: str, thousands: str) -> Callable[[Cell], float | None]:
    groupers = thousands + _GROUPERS
    # Digits before an exponent are not grouped: 2.000E+01 is twenty.
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{groupers}]\d{{3}})+(?![eE]))"
    pattern = re.compile(rf"[-+−]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+−]?\d+)?")
    to_python = str.maketrans(decimal + "−", ".-", groupers)

    def read(cell: Cell) -> float | None:
        if isinstance(cell, str):
            if not pattern.fullmatch(cell):
                return TRUTH.get(cell.lower())
            cell = float(cell.translate(to_python))
        return cell if math.isfinite(cell) else None

    return read


with_point = _reader(".", ",")
with_comma = _reader(",", ".")


def plain_numbers(cells: Sequence[Cell], decimal: str) -> Array | None:
    """A whole column at once, if every cell is a number with no more than a decimal mark."""
    text = "\n".join(map(str, cells))
    if not text.isascii() or text.encode().translate(None, f"0123456789+-eE\n{decimal}".encode()):
        return None
    try:
        values = np.array(cells if decimal == "." else text.replace(",", ".").split("\n"), float)
    except ValueError:
        return None
    return values if len(values) == len(cells) and np.isfinite(values).all() else None


def is_number(cell: Cell) -> bool:
    return with_point(cell) is not None or with_comma(cell) is not None


def number(text: str) -> float | None:
    """The value of a cell that is read by itself: 87.5, 87,5, 1,000.00 or 1.000,00.

    If the text is ambiguous, its comma or point is taken for a decimal mark.
    """
    return min(_possible_values(text), key=abs, default=None)


def is_ambiguous(text: str) -> bool:
    """Whether the text could be a number with three decimals as well as one in the thousands."""
    return len(_possible_values(text)) > 1


def _possible_values(text: str) -> set[float]:
    text = _unguarded(text).strip()
    if text.lower() in TRUTH:  # a column of data may be logical, but a mark or an id is not
        return set()
    return {value for value in (with_point(text), with_comma(text)) if value is not None}


def whole_number(cell: str) -> str | None:
    """The digits of an id, however a spreadsheet has formatted it, if they are all still there."""
    text = _unguarded(cell)
    if re.fullmatch(r"\d+|[1-9]\d{0,2}([,.'’\s]\d{3})+", text):
        return re.sub(r"\D", "", text)
    if found := re.fullmatch(r"([\d,.'’\s]+)[.,]00?", text):
        return re.sub(r"\D", "", found[1])
    if not is_rounded(text) and (value := number(text)) and value.is_integer():
        return f"{value:.0f}"
    return None


def is_rounded(cell: str) -> bool:
    """Whether a spreadsheet has cut a long number short, as in 2.0231E+11."""
    found = re.fullmatch(r"\d(?:[.,](\d+))?[Ee]\+(\d{1,3})", cell)
    return bool(found and len(found[1] or "") < int(found[2]))


def _unguarded(cell: str) -> str:
    """A number without the ways of keeping it as text: '7 and ="7"."""
    return re.sub(r"""^'|^="(.*)"$""", r"\1", cell)
