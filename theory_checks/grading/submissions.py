"""Whose files are whose: a folder of files, a folder per student, or a Canvas or Moodle zip."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath

from theory_checks.grading.entries import Entry
from theory_checks.grading.work import defines

_MOODLE = re.compile(r"(?P<name>[^/]+)_(?P<id>\d+)_assignsubmission_[a-z]+_?/?(?P<file>.*)")
_CANVAS_FILE = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_CANVAS = re.compile(rf"(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<id>\d+){_CANVAS_FILE}")
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon_(?P<id>[^\W_]+)){_CANVAS_FILE}")
_COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))+(?=\.\w+$)")
_NOBODYS = re.compile(r"(?i)readme.*|index\.html|.*\.(csv|xlsx|toml|json|ya?ml|npy|npz)")


@dataclass
class Submission:
    student: str
    id: str = ""
    """The platform's."""
    late: bool = False
    entries: list[Entry] = field(default_factory=list)
    """Named as the student named them, the latest upload first."""


def by_student(entries: list[Entry], function: str) -> list[Submission]:
    entries = _unwrapped(entries, function)
    found: dict[tuple[str, str], Submission] = {}
    for upload, owner, entry in sorted(_owners(entries), key=lambda row: -row[0]):
        submission = found.setdefault((owner.student, owner.id), owner)
        submission.late |= owner.late
        # Canvas numbers a file that is handed in again, but part-1.py and part-2.py are two files.
        restored = _COPY_NUMBER.sub("", entry.name) if upload else entry.name
        later = upload and next((e for e in submission.entries if e.name == restored), None)
        if not later:
            submission.entries.append(entry._replace(name=restored))
        elif defines(entry, function) > defines(later, function):
            submission.entries.append(entry)
    namesakes = Counter(name for name, _ in found)
    for submission in found.values():
        if namesakes[submission.student] > 1 and submission.id:
            submission.student += f" ({submission.id})"
    return sorted(found.values(), key=lambda submission: submission.student)


def _platform(name: str) -> re.Match[str] | None:
    return _MOODLE.fullmatch(name) or _ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name)


def _owners(entries: list[Entry]) -> Iterator[tuple[int, Submission, Entry]]:
    """Each entry with the number of its upload and its owner."""
    matches = [found.groupdict() if (found := _platform(e.name)) else {} for e in entries]
    # Names such as hw_2025_03_NAME.py only look like Canvas's, whose numbers differ.
    if len(entries) > 2 and len({(m.get("id"), m.get("upload")) for m in matches if m}) == 1:
        matches = [{} if "upload" in match else match for match in matches]
    for entry, match in zip(entries, matches, strict=True):
        first, _, rest = entry.name.partition("/")
        if match and not ("upload" in match and rest):
            file = match["file"] or "text"
            owner = Submission(match["name"] or match["id"], match["id"], bool(match.get("late")))
            yield int(match.get("upload") or 0), owner, entry._replace(name=file)
        elif "/" in entry.name:
            yield 0, Submission(first), entry._replace(name=rest)
        elif not _NOBODYS.fullmatch(first):
            yield 0, Submission(PurePosixPath(first).stem), entry


def _unwrapped(entries: list[Entry], function: str) -> list[Entry]:
    """Without the one folder that holds everybody's work, as zipping a folder leaves it."""
    while len({entry.name.partition("/")[0] for entry in entries}) == 1:
        inner = [entry._replace(name=entry.name.partition("/")[2]) for entry in entries]
        if _platform(entries[0].name) or not all(entry.name for entry in inner):
            break
        if not any(_platform(entry.name) for entry in inner):
            solvers = (e for e in inner if "/" not in e.name and defines(e, function))
            count = len(list(islice(solvers, 2)))
            if count == 1 or not (count or any("/" in entry.name for entry in inner)):
                break  # it is one student's
        entries = inner
    return entries
