"""Marking a whole class, and writing what comes of it."""

import contextlib
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from theory_checks.errors import InputError, unknown
from theory_checks.grading.assignment import Assignment, read_assignment
from theory_checks.grading.handback import feedback_zip, pages, regrading
from theory_checks.grading.handback.folder import MarksFolder
from theory_checks.grading.handback.gradebook import GradebookRow, MarkChange
from theory_checks.grading.handback.roster import Person, enrol, read_sheet
from theory_checks.grading.handback.sheets import Sheet
from theory_checks.grading.handin.archives import open_download
from theory_checks.grading.handin.student_files import Work, read_work
from theory_checks.grading.handin.submissions import Platform, Submission, by_student
from theory_checks.grading.marking.assignment_check import check_assignment
from theory_checks.grading.marking.marker import VERSIONS, Marker
from theory_checks.io import json_files
from theory_checks.io.spreadsheet import write_csv
from theory_checks.io.text import write_whole
from theory_checks.parallel import run_tasks
from theory_checks.records.mark import Mark, Status

MIN_CLASS_FOR_WORKERS = 24
"""A class smaller than this is marked sooner than worker processes would start."""


class Graded(NamedTuple):
    rows: list[GradebookRow]
    changes: list[MarkChange]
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
    rules, out = read_assignment(assignment), Path(out)
    warnings: list[str] = []
    if out.resolve() == Path(submissions).resolve():
        raise InputError("--out must be another folder than the one with the submissions")
    if column and not sheet:
        raise InputError("--column names a column of the sheet, so give --sheet too")
    export = read_sheet(Path(sheet), rules.title, column, rules.points) if sheet else None
    folder = MarksFolder(out, rules, has_sheet=export is not None)
    rules = rules.but(seed=folder.seed)
    given = (assignment, out, sheet, rules.solution, *rules.support)
    own_files = [Path(path).resolve() for path in given if path]
    private = map(str, [*own_files, Path(submissions).resolve()])
    marker = Marker.of(rules, "landlock" if isolate else "none", *private)

    with open_download(Path(submissions), own_files, warnings.append) as entries:
        students = by_student(entries, rules.function, _canvas_names(export))
        if not students:
            raise InputError(f"there are no submissions in {submissions}")
        people = enrol(students, export, warnings.append)
        afresh = _submissions_named(again, people)
        say(f"Checked the assignment: {check_assignment(marker)}.")
        folder.claim()
        if jobs is None and len(students) < MIN_CLASS_FOR_WORKERS:
            jobs = 1
        marked = _mark_all(marker, students, folder.marks, afresh, jobs, scheduler)

    rows, changes = _write_results(folder, marker, people, export, warnings)
    return Graded(rows, changes, warnings, len(students) - marked)


def _canvas_names(sheet: Sheet | None) -> dict[str, str]:
    if sheet is None or sheet.platform is not Platform.CANVAS:
        return {}
    return {student.id: student.name for student in sheet.students}


def _submissions_named(names: Sequence[str], people: Sequence[Person]) -> set[Submission]:
    """The work of the students or teams with these names or ids."""
    known = defaultdict(set)
    for person in people:
        if person.submission:
            for name in filter(None, (person.name, person.id, person.team)):
                known[name].add(person.submission)
    for name in names:
        if name not in known:
            raise unknown("student", name, known)
    return {submission for name in names for submission in known[name]}


def _mark_all(
    marker: Marker,
    students: list[Submission],
    folder: Path,
    again: Collection[Submission],
    jobs: int | None,
    scheduler: str | None,
) -> int:
    """Make and count the marks that are due. Each is saved at once, so that none can be lost."""

    def tasks() -> Iterator[tuple[str, Work]]:
        for student in students:
            work = read_work(student.entries, marker.assignment)
            if student in again or not is_current(student, work):
                yield _file_name(student.student), work

    def is_current(student: Submission, work: Work) -> bool:
        try:
            mark = _saved_mark(folder, student)
        except InputError:
            return False
        rests_on = mark.submission_hash, mark.assignment_hash
        return mark.score is not None and rests_on == (work.digest, marker.digest)

    count = 0
    results = run_tasks(partial(_mark_one, marker), tasks(), jobs, scheduler)
    with contextlib.closing(results):
        for name, mark in results:
            json_files.save(mark, folder / f"{name}.json")
            count += 1
    return count


def _mark_one(marker: Marker, task: tuple[str, Work]) -> tuple[str, Mark]:
    name, work = task
    return name, marker.mark(work)


def _file_name(student: str) -> str:
    """The student's name if it is safe on every file system, or else as much as is and a hash."""
    safe = re.sub(r"[^a-z0-9_-]+", "_", student.lower())[:60]
    digest = hashlib.sha256(student.encode()).hexdigest()[:8]
    return safe if safe == student else f"{safe}.{digest}"


def _saved_mark(folder: Path, student: Submission) -> Mark:
    return json_files.load(Mark, folder / f"{_file_name(student.student)}.json")


def _write_results(
    folder: MarksFolder,
    marker: Marker,
    people: Sequence[Person],
    sheet: Sheet | None,
    warnings: list[str],
) -> tuple[list[GradebookRow], list[MarkChange]]:
    rules = marker.assignment
    edited = folder.with_edits(rules)  # the instructor may have typed on during the marking
    graded = [(person, _gradebook_row(person, folder.marks)) for person in people]
    run = replace(
        folder.written,
        points=rules.points,
        assignment_hash=marker.digest,
        seed=folder.seed,
        versions=VERSIONS,
        groups=list(rules.worth),
        added=edited.added,
        rows=[row for _, row in graded],
    )
    changes = regrading.carry_over(folder.written, edited, run, warnings.append)
    warnings[:0] = pages.widespread_diagnoses(run.rows)
    warnings += regrading.doubtful_overrides(run, rules.points, folder.written.points)
    warnings += folder.stale_file_warnings()
    if sheet:
        listed = [(person.on_sheet, row) for person, row in graded if person.on_sheet]
        changes += sheet.fill(listed, rules.points, warnings.append)
        write_csv(folder.upload, [sheet.grid.header, *sheet.grid.rows])
    _write_feedback(folder, graded, rules, warnings.append)
    write_csv(folder.changes, [MarkChange._fields, *changes])
    write_whole(folder.class_page, pages.class_page(run, rules, changes, warnings))
    folder.save(run)
    return run.rows, changes


def _gradebook_row(person: Person, marks: Path) -> GradebookRow:
    on_sheet, submission = person.on_sheet, person.submission
    excused = on_sheet is not None and on_sheet.excused
    without_work = GradebookRow(
        student=person.name,
        id=person.id,
        team=person.team,
        known_as=person.known_as,
        excused=excused,
        computed=None if excused else 0.0,
        status=Status.MISSING,
        diagnosis="nothing was handed in",
    )
    if submission is None:
        return without_work
    mark = _saved_mark(marks, submission)
    page = _file_name(f"{person.name} ({person.id})" if person.team else person.name)
    return replace(
        without_work,
        late=submission.late or (on_sheet is not None and on_sheet.late),
        computed=mark.score,
        status=mark.status,
        kind=mark.cause.kind if mark.cause else "",
        diagnosis=mark.diagnosis,
        flags=mark.flags,
        groups={group.name: round(group.score, 2) for group in mark.groups},
        file=mark.file,
        feedback=f"feedback/{page}.html",
        submission_hash=mark.submission_hash,
    )


def _write_feedback(
    folder: MarksFolder,
    graded: Sequence[tuple[Person, GradebookRow]],
    assignment: Assignment,
    warn: Callable[[str], None],
) -> None:
    def page_of(submission: Submission, row: GradebookRow) -> str:
        return pages.feedback_page(row, _saved_mark(folder.marks, submission), assignment)

    owners = [(person.submission, row) for person, row in graded if person.submission]
    for submission, row in owners:
        write_whole(folder.path / row.feedback, page_of(submission, row))
    feedback_zip.write(folder.feedback_zip, owners, page_of, warn)
