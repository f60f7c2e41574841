"""Marking one submission."""

import contextlib
import hashlib
import platform
import time
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import msgspec
import numpy as np

from theory_checks import __version__
from theory_checks.engine.trial import Finding
from theory_checks.grading import helpers, scoring, wording
from theory_checks.grading.assignment import Assignment
from theory_checks.grading.examples import example_of, small_failure
from theory_checks.grading.explaining import Explainer
from theory_checks.grading.loading.notes import Loading
from theory_checks.grading.mark import Cause, Mark, Status
from theory_checks.grading.rescaling import loss_meant, pure_factor
from theory_checks.grading.sandbox.policy import Isolation, Policy
from theory_checks.grading.session import OutOfTime, Session
from theory_checks.grading.source import Submitted
from theory_checks.grading.suite import Suite
from theory_checks.grading.work import Work, entries_at, gather
from theory_checks.outcome import Verdict

VERSIONS = {
    "theory-checks": __version__,
    "python": platform.python_version(),
    "numpy": np.__version__,
}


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
        policy = Policy(isolation, assignment.memory, assignment.banned, private)
        return cls(
            assignment, policy, gather(entries_at(assignment.support, "support file")), practice
        )

    @property
    def suite(self) -> Suite:
        return _suite(msgspec.json.encode(self.assignment), self.practice)

    @cached_property
    def digest(self) -> str:
        """Of everything but the submission that a mark depends on."""
        rules = msgspec.structs.replace(self.assignment, solution=None, support=())
        content = msgspec.json.encode([rules, self.support.digest, self.policy.isolation, VERSIONS])
        return hashlib.sha256(content).hexdigest()[:16]

    def mark(self, work: Work) -> Mark:
        try:
            with np.errstate(all="ignore"):  # a wrong answer may be of any size
                mark = self._run(work) if work.scripts else self._without_code(work)
        except Exception as error:
            text = f"the grader failed, which is no fault of this work: {error!r}"
            mark = Mark(status=Status.REVIEW, score=None, cause=Cause("grader-fault", text))
        if work.rivals:
            mark.status = Status.REVIEW
            mark.flags.append(f"ambiguous: {', '.join(work.rivals)} could be meant instead")
        if work.unread and mark.cause:
            mark.status, mark.score = Status.REVIEW, mark.score or None
            mark.flags += work.unread[:3]
        mark.file = work.scripts[0].name if work.scripts else ""
        mark.submission_hash, mark.assignment_hash = work.digest, self.digest
        return mark

    def _without_code(self, work: Work) -> Mark:
        text = "no .py or .ipynb file was handed in"
        text += f", only {', '.join(work.others[:5])}" * bool(work.others)
        cause = Cause("unreadable", work.unread[0]) if work.unread else Cause("no-code", text)
        groups = scoring.groups(self.assignment, {})
        return Mark(status=Status.MISSING, score=0.0, groups=groups, cause=cause)

    def _run(self, work: Work) -> Mark:
        assignment, suite = self.assignment, self.suite
        scripts, data = (*work.scripts, *self.support.scripts), self.support.data | work.data
        source = Submitted(scripts, data, assignment.calling, assignment.banned)
        trials = [item.trial for item in suite.items]
        deadline = time.monotonic() + assignment.total_time
        mark, earned = Mark(status=Status.GRADED, score=None), {}
        with Session(source, assignment, self.policy, deadline) as session:
            loading = session.load()
            if loading.failure:
                mark.status = Status.NOT_LOADED
                mark.cause = wording.of_load_failure(loading.failure, session, assignment)
            else:
                findings: list[Finding] = []
                with contextlib.suppress(OutOfTime):
                    for trial in trials:
                        if not session.examiner.has_given_up:
                            findings.append(session.examiner.judge(trial))
                earned = scoring.credits(suite, findings)
                self._flag(mark, findings)
                if any(finding.verdict.is_fault for finding in findings):
                    self._explain(mark, earned, Explainer(session, suite, loading, findings))
                elif len(findings) < len(trials):
                    text = f"it used up its {assignment.total_time:g} s before the last instance"
                    mark.cause = Cause("timeout", text)
            _add_notes(mark, loading, session)
        for kind in assignment.helpers:
            helper = replace(source, calling=helpers.calling_of(kind, assignment), is_helper=True)
            with Session(
                helper, assignment, self.policy, time.monotonic() + 10 * assignment.timeout
            ) as session:
                fault = helpers.fault_in(kind, session, suite)
            earned[kind] = [float(fault is None)]
            mark.hints += [fault] if fault and mark.cause else []
            mark.cause = mark.cause or fault
        mark.groups = scoring.groups(assignment, earned)
        mark.score = scoring.total(mark.groups)
        return mark

    def _flag(self, mark: Mark, findings: list[Finding]) -> None:
        excesses = [f.certificate.excess for f in findings if f.w is not None]
        if excesses and np.isfinite(worst := max(excesses)):
            mark.worst_excess = float(f"{worst:.2g}")
            if 1 / scoring.NEAR < worst / self.assignment.accuracy <= 1:
                mark.flags.append("borderline")
        if any(finding.verdict is Verdict.INCONCLUSIVE for finding in findings):
            mark.status = Status.REVIEW
            mark.flags.append("an answer could be proved neither right nor wrong, and has credit")

    def _explain(self, mark: Mark, earned: dict[str, list[float]], explainer: Explainer) -> None:
        session, suite = explainer.session, explainer.suite
        item, worst = explainer.worst
        mark.cause, shown = explainer.plainly(), None
        session.deadline = time.monotonic() + self.assignment.total_time / 2
        with contextlib.suppress(OutOfTime):
            if worst.verdict is Verdict.VIOLATED and (
                factor := pure_factor(session.examiner, suite)
            ):
                mark.cause = self._deduct(factor, earned, explainer)
            else:
                mark.cause = explainer.cause()
            shown = small_failure(session, suite, item, worst)
        mark.hints += explainer.hints(mark.cause)
        if shown or self.practice:  # a marking instance is never given away
            mark.example = example_of(shown or worst, self.assignment)

    def _deduct(self, factor: float, earned: dict[str, list[float]], explainer: Explainer) -> Cause:
        """A slip of convention costs a set share, and not nearly everything."""
        deduction = self.assignment.rescaling_deduction
        for group in earned.keys() - {"loads"}:
            earned[group] = [max(share, 1 - deduction) for share in earned[group]]
        written = f"1/{1 / factor:.4g}" if factor < 0.4 else f"{factor:.4g}"
        text = f"it solves another lambda: its answers are right for lambda × {written}"
        if meant := loss_meant(factor, explainer.suite):
            text += (
                f", as if the factor on the squared loss were {meant}, not {self.assignment.loss}"
            )
        note = explainer.loading.first("definition")
        return wording.located("another-level", text, note, explainer.session)


def _add_notes(mark: Mark, loading: Loading, session: Session) -> None:
    for note in loading.notes:
        if note.kind in ("skipped", "failed", "syntax"):
            found = wording.from_note(note, session)
            mark.skipped.append(
                f"{found.place}: {found.code}" + f"  ({found.text})" * bool(found.text)
            )
    old = [
        wording.from_note(note, session)
        for note in filter(None, map(loading.first, wording.INCOMPATIBLE))
    ]
    mark.hints += old
    # Division differs in Python 2, so wrong answers from such code prove nothing.
    if mark.cause and (mark.cause.kind in wording.INCOMPATIBLE or loading.first("python-2")):
        mark.status = Status.REVIEW


@lru_cache(maxsize=2)
def _suite(assignment: bytes, practice: bool) -> Suite:
    """Kept between tasks, so that a worker finds each optimum once."""
    return Suite(msgspec.json.decode(assignment, type=Assignment), practice=practice)
