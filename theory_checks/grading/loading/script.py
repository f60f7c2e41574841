"""The code of a script or a notebook as one text, and the way back to its lines."""

from bisect import bisect_right

from msgspec import Struct

CODE_SUFFIXES = (".py", ".ipynb")


class Script(Struct, frozen=True):
    name: str
    text: str
    cells: tuple[int, ...] = ()
    """For a notebook, the line on which each code cell starts."""
    damage: str = ""
    """Why we could not read all of it as its author meant, if so."""

    def place(self, line: int) -> str:
        if not line:
            return self.name
        if not (cell := bisect_right(self.cells, line)):
            return f"{self.name}, line {line}"
        return f"{self.name}, code cell {cell}, line {line - self.cells[cell - 1] + 1}"

    def before(self, line: int) -> "Script":
        text = "\n".join(self.text.split("\n")[: line - 1])
        return Script(self.name, text, tuple(start for start in self.cells if start < line))

    def quote(self, line: int) -> str:
        return "".join(self.text.split("\n")[max(line - 1, 0) : line]).strip()[:200]


def plain_text(text: str) -> str:
    """With one kind of line end, and without the characters that pasting from a page leaves."""
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\N{NO-BREAK SPACE}", " ").replace("\N{ZERO WIDTH SPACE}", "")
