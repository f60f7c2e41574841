"""The code of a script or a notebook as one text, and the way back to its lines."""

import json
from bisect import bisect_right
from textwrap import dedent

import msgspec
from msgspec import Struct

CODE_SUFFIXES = (".py", ".ipynb")


class Script(Struct, frozen=True):
    name: str
    text: str
    cells: tuple[int, ...] = ()
    """For a notebook, the line on which each code cell starts."""
    damage: str = ""

    def place(self, line: int) -> str:
        if not line:
            return self.name
        if not (cell := bisect_right(self.cells, line)):
            return f"{self.name}, line {line}"
        return f"{self.name}, code cell {cell}, line {line - self.cells[cell - 1] + 1}"

    def quote(self, line: int) -> str:
        return "".join(self.text.split("\n")[max(line - 1, 0) : line]).strip()[:200]


class _Cell(Struct):
    cell_type: str = ""
    source: str | list[str] = ""


class _Notebook(Struct):
    cells: list[_Cell]


def script_of(name: str, text: str) -> Script:
    if not name.lower().endswith(".ipynb"):
        return Script(name, _plain(text))
    try:
        notebook = msgspec.convert(json.loads(text), _Notebook)  # outputs may hold NaN
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        return Script(name, "", damage=f"it is not a readable notebook ({error})")
    sources = [
        dedent(_plain("".join(cell.source))) for cell in notebook.cells if cell.cell_type == "code"
    ]
    starts = [1]
    for source in sources:
        starts.append(starts[-1] + source.count("\n") + 1)
    return Script(name, "\n".join(sources), tuple(starts[:-1]))


def _plain(text: str) -> str:
    """With one kind of line end, and without the characters that pasting from a page leaves."""
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\N{NO-BREAK SPACE}", " ").replace("\N{ZERO WIDTH SPACE}", "")
