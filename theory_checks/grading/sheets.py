"""Filling in the sheet that an instructor exported from Canvas or Moodle."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from theory_checks.errors import InputError, unknown
from theory_checks.grading.gradebook import Row
from theory_checks.grading.mark import Status
from theory_checks.grading.spreadsheet import number, plain, read_csv, write_csv

_CANVAS_COLUMN = re.compile(r"(.+) \(\d+\)")
_PARTICIPANT = re.compile(r"\D+?(\d+)")


class Sheet:
    def __init__(self, path: Path, title: str, column: str | None, points: float) -> None:
        """`column` is the heading of the marks, where that cannot be told from the sheet."""
        self.grid, self.points = read_csv(path), points
        self.students: list[tuple[str, str, list[str]]] = []
        """The id, the name and the cells of each."""
        try:
            if self.grid.column("Student") is not None and self.grid.column("ID") is not None:
                self._read_canvas(column, title)
            else:
                self._read_moodle(column)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def _read_canvas(self, column: str | None, title: str) -> None:
        grid = self.grid
        name, id = grid.column("Student") or 0, grid.column("ID") or 0
        titles = {
            j: found[1] for j, h in enumerate(grid.header) if (found := _CANVAS_COLUMN.fullmatch(h))
        }
        wanted = plain(column or title)
        named = [
            j
            for j, heading in enumerate(grid.header)
            if wanted in (plain(heading), plain(titles.get(j, heading)))
        ]
        if column and titles and not named:
            raise unknown("column", column, [grid.header[j] for j in titles])
        if len(candidates := named or list(titles)) > 1:
            listed = ", ".join(repr(grid.header[j]) for j in candidates[:8])
            raise InputError(f"say with --column which of {listed} takes the marks")
        if not candidates:  # Canvas then offers to create the assignment
            for row in (grid.header, *grid.rows):
                row.append((column or title) * (row is grid.header))
        self.marks = candidates[0] if candidates else len(grid.header) - 1
        possible = [row for row in grid.rows if not row[id] and row[name]]
        for row in possible[:1]:
            row[self.marks] = row[self.marks] or f"{self.points:g}"
        self.maximum = possible[0][self.marks] if possible else ""
        self.students = [
            (row[id].removesuffix(".0"), row[name], row) for row in grid.rows if row[id]
        ]

    def _read_moodle(self, column: str | None) -> None:
        """Its headings are in the site's language, so the columns are known by their content."""
        grid = self.grid
        rows = [row for row in grid.rows if sum(map(bool, row)) > 1]
        columns = [{row[j] for row in rows} for j in range(len(grid.header))]
        id = next((j for j, cells in enumerate(columns) if any(cells)), 0)
        if not rows or not all(map(_PARTICIPANT.fullmatch, columns[id])):
            raise InputError(
                "it is neither a Canvas gradebook, with the columns Student and ID, nor a Moodle "
                "grading worksheet, whose first column holds Participant and a number"
            )
        constant = [j for j, cells in enumerate(columns) if len(cells) == 1 and number(min(cells))]
        marks = grid.column(column or "Grade")
        if marks is None and (column or not constant):
            raise unknown("column", column or "Grade", grid.header)
        self.marks = constant[-1] - 1 if marks is None else marks
        self.maximum = rows[0][self.marks + 1] if self.marks + 1 in constant else ""
        has_names = id + 2 < self.marks - (grid.column("Status") == id + 1)
        self.students = [(re.sub(r"\D", "", row[id]), row[id + has_names], row) for row in rows]

    def match(self, rows: Sequence[Row]) -> list[Row | None]:
        """For each student of the sheet, their row: by id, or else by a name that nobody shares."""
        by_id = {row.id: row for row in rows if row.id}
        by_name = {plain(row.student): row for row in rows if not row.id}
        owners = defaultdict(set)
        for i, (_, _, cells) in enumerate(self.students):
            for cell in filter(None, cells[: min(self.marks, 5)]):
                owners[plain(cell.partition("@")[0])].add(i)
        named = {
            min(found): by_name[n]
            for n, found in owners.items()
            if len(found) == 1 and n in by_name
        }
        return [by_id.get(id) or named.get(i) for i, (id, _, _) in enumerate(self.students)]

    def absent(self, rows: Sequence[Row]) -> list[Row]:
        """Rows for those who are on the sheet and handed in nothing."""
        return [
            Row(
                student=name,
                id=id,
                computed=0.0,
                status=Status.MISSING,
                diagnosis="nothing was handed in",
            )
            for (id, name, _), row in zip(self.students, self.match(rows), strict=True)
            if row is None
        ]

    def fill(self, rows: Sequence[Row], path: Path) -> list[str]:
        """Write the sheet with every settled mark, and return what the instructor should know."""
        matched, comments = self.match(rows), self.grid.column("Feedback comments")
        scale = (number(self.maximum) or self.points) / self.points
        for (_, _, cells), row in zip(self.students, matched, strict=True):
            if row is None or row.score is None or row.standing in (Status.REVIEW, Status.MISSING):
                continue
            if cells[self.marks].upper() != "EX":
                text = f"{round(row.score * scale, 2):.10g}"
                cells[self.marks] = text.replace(".", ",") if "," in self.maximum else text
            if comments is not None and not cells[comments]:
                cells[comments] = html.escape(row.comment or row.diagnosis, quote=False)
        write_csv(path, [self.grid.header, *self.grid.rows])
        placed = {row.key for row in matched if row}
        notes = [f"{row.student} is not on the sheet" for row in rows if row.key not in placed]
        if not number(self.maximum):
            notes.append(f"the sheet gives no maximum, so its marks are out of {self.points:g}")
        elif scale != 1:
            notes.append(f"the sheet's marks are scaled to its maximum of {self.maximum}")
        return notes
