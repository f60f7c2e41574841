"""The gradebook, and what an instructor has typed into it since it was written."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from theory_checks.engine import stored
from theory_checks.errors import InputError
from theory_checks.grading.mark import Status
from theory_checks.grading.spreadsheet import as_cell, number, read_csv, write_csv


class Row(Struct, kw_only=True):
    student: str
    id: str = ""
    late: bool = False
    computed: float | None
    status: Status
    kind: str = ""
    """Of the cause."""
    diagnosis: str = ""
    flags: list[str] = []
    override: float | None = None
    comment: str = ""
    groups: dict[str, float] = {}
    file: str = ""
    feedback: str = ""
    submission_hash: str = ""

    @property
    def key(self) -> str:
        return self.id or self.student

    @property
    def score(self) -> float | None:
        return self.computed if self.override is None else self.override

    @property
    def standing(self) -> Status:
        return self.status if self.override is None else Status.OVERRIDDEN


class Run(Struct):
    """The gradebook as it was last written, against which edits and changes are found."""

    format: int = stored.FORMAT
    assignment_hash: str = ""
    seed: int = 0
    versions: dict[str, str] = {}
    rows: list[Row] = []


class Change(NamedTuple):
    student: str
    before: float | None
    after: float | None
    reason: str

    def __str__(self) -> str:
        before, after = (as_cell(mark) or "none" for mark in (self.before, self.after))
        return f"{self.student}: {before} → {after} ({self.reason})"


def last_run(out: Path) -> Run:
    """With the overrides and comments that gradebook.csv now holds."""
    run = stored.load(Run, out / "run.json") if (out / "run.json").exists() else Run()
    if not (path := out / "gradebook.csv").exists():
        return run
    grid = read_csv(path)
    if grid.column("student") is None or grid.column("score") is None:
        raise InputError(f"{path} has lost its student or score column; restore it, or delete it")
    columns = {
        name: grid.column(name)
        for name in ("student", "id", "score", "override", "comment", "computed")
    }
    loosely = {_loose(name): row for row in run.rows for name in (row.student, row.key)}
    known = loosely | {as_cell(row.key): row for row in run.rows}
    for line in grid.rows:
        cells = {name: line[j] for name, j in columns.items() if j is not None}
        marks = {k: _mark(cells, k, path) for k in ("score", "override", "computed") if k in cells}
        key = cells.get("id") or cells["student"]
        row = known.get(key) or known.get(_loose(key))
        if row is None:
            student, computed = cells["student"].removeprefix("'"), marks.get("computed")
            row = Row(
                student=student, id=cells.get("id", ""), computed=computed, status=Status.MISSING
            )
            run.rows.append(row)
        if marks.get("override", row.override) != row.override:
            row.override = marks["override"]
        elif marks["score"] != row.score:
            row.override = None if marks["score"] == marks.get("computed") else marks["score"]
        row.comment = cells.get("comment", row.comment)
    return run


def _loose(cell: str) -> str:
    """A spreadsheet drops the zeros in front of a number, and the apostrophe in front of text."""
    return cell.strip().lstrip("'0").casefold()


def _mark(cells: dict[str, str], column: str, path: Path) -> float | None:
    if cells[column] and number(cells[column]) is None:
        raise InputError(
            f"{path}: the {column} of {cells['student']} is {cells[column]!r}, which is no number"
        )
    return number(cells[column])


def changes(before: Run, after: Run) -> list[Change]:
    if not before.rows:
        return []
    old, found = {row.key: row for row in before.rows}, []
    for row in after.rows:
        if (was := old.pop(row.key, None)) is None:
            found.append(Change(row.student, None, row.computed, "new"))
        elif was.computed != row.computed:
            reason = "marked again"
            if was.submission_hash != row.submission_hash:
                reason = "the submission changed"
            elif before.assignment_hash != after.assignment_hash:
                reason = "the assignment or a version changed"
            reason += "; your override stands" * (row.override is not None)
            found.append(Change(row.student, was.computed, row.computed, reason))
    return found + [Change(row.student, row.computed, None, "gone") for row in old.values()]


def write_gradebook(out: Path, run: Run, points: float, groups: Sequence[str]) -> None:
    header = (
        *("student", "score", "max_score", "status", "diagnosis", "override", "comment"),
        *("computed", "flags", "late", "id", "file", *groups, "feedback", "submission_hash"),
    )
    lines = (
        (
            *(row.student, row.score, points, row.standing, row.diagnosis, row.override),
            *(row.comment, row.computed, "; ".join(row.flags), "late" * row.late, row.id, row.file),
            *(*map(row.groups.get, groups), row.feedback, row.submission_hash),
        )
        for row in run.rows
    )
    write_csv(out / "gradebook.csv", [header, *lines])
    stored.save(run, out / "run.json")
