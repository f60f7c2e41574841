"""Marking a whole class, and writing what comes of it."""

import contextlib
import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from theory_checks.engine import stored
from theory_checks.errors import InputError, unknown
from theory_checks.files import write_whole
from theory_checks.grading import gradebook, pages
from theory_checks.grading.assignment import Assignment, read_assignment
from theory_checks.grading.entries import opened
from theory_checks.grading.gradebook import Change, Row, Run
from theory_checks.grading.mark import Mark, Status
from theory_checks.grading.marking import VERSIONS, Marker
from theory_checks.grading.rehearsal import rehearse
from theory_checks.grading.sheets import Sheet
from theory_checks.grading.spreadsheet import write_csv
from theory_checks.grading.submissions import Submission, by_student
from theory_checks.grading.work import Work, read_work
from theory_checks.parallel import run_tasks

FEW = 24
"""A class smaller than this is marked sooner than worker processes would start."""


class Graded(NamedTuple):
    rows: list[Row]
    changes: list[Change]
    warnings: list[str]
    reused: int
    """How many marks were kept from an earlier run, because nothing that they rest on changed."""


def grade(
    submissions: str | Path,
    assignment: str | Path,
    out: str | Path,
    *,
    sheet: str | Path | None = None,
    column: str | None = None,
    again: Sequence[str] = (),
    isolate: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> Graded:
    """Mark every student and write the gradebook, the pages and the filled-in sheet to `out`."""
    rules, out, warnings = read_assignment(assignment), Path(out), list[str]()
    own = [Path(p).resolve() for p in (assignment, out, sheet, rules.solution, *rules.support) if p]
    private = map(str, [*own, Path(submissions).resolve()])
    marker = Marker.of(rules, "landlock" if isolate else "none", *private)
    roster = Sheet(Path(sheet), rules.title, column, rules.points) if sheet else None
    if out.resolve() == Path(submissions).resolve():
        raise InputError("--out must be another folder than the one with the submissions")
    gradebook.last_run(out)  # a gradebook that cannot be read should stop the run now

    with opened(Path(submissions), own, warnings.append) as entries:
        students = by_student(entries, rules.function)
        if not students:
            raise InputError(f"there are no submissions in {submissions}")
        for name in again:
            if not any(name in (student.student, student.id) for student in students):
                raise unknown("student", name, (student.student for student in students))
        say(f"Checked the assignment: {rehearse(marker)}.")
        (out / "marks").mkdir(parents=True, exist_ok=True)
        jobs = 1 if jobs is None and len(students) < FEW else jobs
        marked = _mark_all(marker, students, out / "marks", again, jobs, scheduler)

    before = gradebook.last_run(out)
    rows = [_row(student, _stored(out / "marks", student)) for student in students]
    rows += roster.absent(rows) if roster else []
    _carry_over(before, rows)
    run = Run(assignment_hash=marker.digest, seed=rules.seed, versions=VERSIONS, rows=rows)
    changes = gradebook.changes(before, run)
    warnings += pages.widespread(rows)
    warnings += roster.fill(rows, out / "upload.csv") if roster else []
    _write_feedback(out, students, rows, rules)
    write_csv(out / "changes.csv", [Change._fields, *changes])
    write_whole(out / "class.html", pages.class_page(run, rules, changes, warnings))
    gradebook.write_gradebook(out, run, rules.points, list(rules.worth))
    return Graded(rows, changes, warnings, len(students) - marked)


def _mark_all(
    marker: Marker,
    students: list[Submission],
    folder: Path,
    again: Sequence[str],
    jobs: int | None,
    scheduler: str | None,
) -> int:
    """Each mark is saved as it comes, so an interrupted run loses none."""

    def tasks() -> Iterator[tuple[str, Work]]:
        for student in students:
            work = read_work(student.entries, marker.assignment)
            if student.student in again or student.id in again or not is_current(student, work):
                yield _file_name(student), work

    def is_current(student: Submission, work: Work) -> bool:
        try:
            mark = _stored(folder, student)
        except InputError:
            return False
        rests_on = mark.submission_hash, mark.assignment_hash
        return mark.score is not None and rests_on == (work.digest, marker.digest)

    count = 0
    with contextlib.closing(run_tasks(partial(_task, marker), tasks(), jobs, scheduler)) as results:
        for name, mark in results:
            stored.save(mark, folder / f"{name}.json")
            count += 1
    return count


def _task(marker: Marker, task: tuple[str, Work]) -> tuple[str, Mark]:
    return task[0], marker.mark(task[1])


def _file_name(student: Submission) -> str:
    """The student's name if it is safe on every file system, or else as much as is and a hash."""
    safe = re.sub(r"[^a-z0-9_-]+", "_", student.student.lower())[:60]
    digest = hashlib.sha256(student.student.encode()).hexdigest()[:8]
    return safe if safe == student.student else f"{safe}.{digest}"


def _stored(folder: Path, student: Submission) -> Mark:
    return stored.load(Mark, folder / f"{_file_name(student)}.json")


def _row(student: Submission, mark: Mark) -> Row:
    return Row(
        student=student.student,
        id=student.id,
        late=student.late,
        computed=mark.score,
        status=mark.status,
        kind=mark.cause.kind if mark.cause else "",
        diagnosis=mark.diagnosis,
        flags=mark.flags,
        groups={group.name: round(group.score, 2) for group in mark.groups},
        file=mark.file,
        feedback=f"feedback/{_file_name(student)}.html",
        submission_hash=mark.submission_hash,
    )


def _carry_over(before: Run, rows: list[Row]) -> None:
    """What the instructor typed stays, even for a student whose work is no longer there."""
    now = {row.student: row for row in rows} | {row.key: row for row in rows}
    for old in before.rows:
        if old.override is not None or old.comment:
            if (row := now.get(old.key)) is None:
                row = Row(student=old.student, id=old.id, computed=None, status=Status.MISSING)
                rows.append(row)
            row.override, row.comment = old.override, old.comment


def _write_feedback(
    out: Path, students: list[Submission], rows: list[Row], assignment: Assignment
) -> None:
    for student, row in zip(students, rows, strict=False):
        page = pages.feedback_page(row, _stored(out / "marks", student), assignment)
        write_whole(out / row.feedback, page)
