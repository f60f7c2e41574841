"""Marking one submission."""

import hashlib
import platform
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec
import numpy as np

from theory_checks import __version__
from theory_checks.grading.assignment import Assignment
from theory_checks.grading.handin.student_files import (
    Work,
    defines_function,
    entries_at,
    read_files,
)
from theory_checks.grading.loading.notes import Loading, Reading
from theory_checks.grading.loading.source import Submitted
from theory_checks.grading.marking import scoring
from theory_checks.grading.marking.attempt import Attempt
from theory_checks.grading.marking.problem_set import ProblemSet
from theory_checks.records.mark import Cause, Mark, Status
from theory_checks.solvers.process.sandbox.policy import Isolation, Policy

VERSIONS = {
    "theory-checks": __version__,
    "python": platform.python_version(),
    "numpy": np.__version__,
}
EDITION = 2
"""Of the instances and the rules. Raise it when marks may move, so that none is reused."""
_MAY_LACK_A_STATEMENT = ("exception", "missing-global", "not-found", "signature", "wrong-shape")


@dataclass(frozen=True)
class Marker:
    """All that marking needs, so that it can be sent to a worker."""

    assignment: Assignment
    policy: Policy
    support: Work
    practice: bool = False

    @classmethod
    def of(
        cls, assignment: Assignment, isolation: Isolation, *private: str, practice: bool = False
    ) -> "Marker":
        policy = Policy(
            isolation, assignment.memory, assignment.banned, private, (Submitted.__module__,)
        )
        support = read_files(entries_at(assignment.support, "support file"))
        return cls(assignment, policy, support, practice)

    @property
    def suite(self) -> ProblemSet:
        return _suite(msgspec.msgpack.encode(self.assignment), self.practice)

    @cached_property
    def digest(self) -> str:
        """Of everything but the submission that a mark depends on."""
        rules = self.assignment.but(solution=None, support=())
        parts = [rules, self.support.digest, self.policy.isolation, VERSIONS, EDITION]
        return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]

    def mark(self, work: Work) -> Mark:
        try:
            with np.errstate(all="ignore"):  # a wrong answer may be of any size
                mark = self._best_reading(work) if work.scripts else self._without_code(work)
        except Exception as error:
            # Its message could hold numbers of a marking instance.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{type(error).__name__} in {Path(frame.filename).name}, line {frame.lineno}"
            text = f"the grader failed, which is no fault of this work ({where})"
            mark = Mark(status=Status.REVIEW, score=None, cause=Cause("grader-fault", text))
        if work.rivals:
            mark.status = Status.REVIEW
            mark.flags.append(f"ambiguous: {', '.join(work.rivals)} could be meant instead")
        if work.unread and mark.cause:
            mark.status, mark.score = Status.REVIEW, mark.score or None
            mark.flags += work.unread[:3]
        mark.file = mark.file or (work.scripts[0].name if work.scripts else "")
        mark.submission_hash, mark.assignment_hash = work.digest, self.digest
        return mark

    def _without_code(self, work: Work) -> Mark:
        text = "no .py or .ipynb file was handed in"
        if work.others:
            text += f", only {', '.join(work.others[:5])}"
        cause = Cause("unreadable", work.unread[0]) if work.unread else Cause("no-code", text)
        groups = scoring.groups(self.assignment, {})
        return Mark(status=Status.MISSING, score=0.0, groups=groups, cause=cause)

    def _best_reading(self, work: Work) -> Mark:
        assignment = self.assignment
        scripts, data = (*work.scripts, *self.support.scripts), self.support.data | work.data
        source = Submitted(
            scripts, data, assignment.function, assignment.convention, assignment.banned
        )
        public = _suite(msgspec.msgpack.encode(assignment), practice=True)
        usual = Attempt(source, self.suite, public, self.policy)
        best = usual.mark()
        for reading in _other_readings(usual.loading, best, work, assignment):
            if best.cause is None:
                break
            reread = replace(source, reading=reading)
            other = Attempt(reread, self.suite, public, self.policy).mark()
            if (other.score or 0) > (best.score or 0):
                other.status = Status.REVIEW
                other.flags.insert(0, _condition(reading, source))
                best = other
                best.file = reading.main or ""
        return best


def _other_readings(
    loading: Loading, mark: Mark, work: Work, assignment: Assignment
) -> Iterator[Reading]:
    yield from loading.other_readings
    everything = Reading(runs_everything=True)
    has_raised = mark.cause is not None and mark.cause.kind in _MAY_LACK_A_STATEMENT
    if has_raised and loading.has_skipped and everything not in loading.other_readings:
        yield everything
    # The file with the right name may be the scaffold, and the work be beside it.
    others = [s.name for s in work.scripts[1:] if defines_function(s, assignment.function)]
    yield from (Reading(main=name) for name in others[:2] if name not in loading.files)
    if assignment.intercept == "separate" and assignment.family.penalty != "l1":
        # Under such a penalty one answer may not tell at which end of a vector b is.
        yield from (Reading(b_at="first"), Reading(b_at="last"))


def _condition(reading: Reading, source: Submitted) -> str:
    start = "it earns this mark only"
    if reading.main:
        return f"{start} if {reading.main} is the file meant, and not {source.name}"
    if reading.b_at:
        return f"{start} if the {reading.b_at} number of the vector that it returns is b"
    if reading.attribute:
        return f"{start} if w is in an attribute of an unusual name; see the key attributes"
    if reading.cut is None:
        return f"{start} if the top-level lines that we skip are run"
    file, line = reading.cut
    place = next((s.place(line) for s in source.scripts if s.name == file), f"line {line}")
    return f"{start} without what it defines anew from {place}"


@lru_cache(maxsize=4)
def _suite(assignment: bytes, practice: bool) -> ProblemSet:
    """Kept between tasks, so that a worker finds each optimum once."""
    return ProblemSet(msgspec.msgpack.decode(assignment, type=Assignment), practice=practice)
