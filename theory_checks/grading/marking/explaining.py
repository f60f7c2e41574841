"""The cause of lost marks, found on the practice instances and then tried on the marking ones.

A submission can put whatever it has seen into an answer, a message or its output. So all that a
student is shown comes from a process that has seen public instances only.
"""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from theory_checks.diagnosis.causes import Diagnosis
from theory_checks.diagnosis.causes.divergence import has_blown_up
from theory_checks.diagnosis.causes.levels import measured_factor
from theory_checks.diagnosis.causes.study import SEVERAL, Cure
from theory_checks.diagnosis.diagnose import Diagnoser
from theory_checks.grading.loading.notes import Kind, Loading
from theory_checks.grading.marking import wording
from theory_checks.grading.marking.examples import small_failure
from theory_checks.grading.marking.problem_set import Item, ProblemSet
from theory_checks.grading.marking.scoring import NEAR, Judged, judged, worst_of
from theory_checks.grading.marking.session import OutOfTime, Session
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.records.mark import Cause

STOPPING = ("one-sweep", "stops-early", "zeros")
STOPPING_SLIPS: tuple[Kind, ...] = ("alias", "inverted", "signed", "misspelt")
MORE = 12
"""Further instances to try, of a kind on which failures are rare."""


class Explanation(NamedTuple):
    """What the practice instances showed."""

    failure: Finding | None = None
    cause: Cause | None = None
    cure: Cure | None = None
    example: Finding | None = None
    factor: float | None = None
    """On lam, for which its answer to one instance is right."""

    def fits(self, failure: Finding) -> bool:
        """Whether the cause is that of this failure too."""
        if self.failure is None or self.cause is None:
            return False
        return self.cure(failure) if self.cure else self.failure.symptom == failure.symptom


@dataclass
class Explainer:
    session: Session
    suite: ProblemSet
    """The practice instances."""
    loading: Loading

    def explain(self, found: Sequence[Judged] = (), failed: Item | None = None) -> Explanation:
        """`found` is what a student's own check has found on the same instances, and `failed` the
        kind of marking instance that cost marks."""
        seconds = self.suite.assignment.total_time
        judge = self.session.afresh(seconds / 2)
        found = list(found or judged(judge, self.suite))
        self.session.allow(seconds / 2)
        if failed:
            found += self._more_failures(judge, failed, found)
        shown = worst_of(found)
        if sum(finding.verdict.is_fault for _, finding in found) < SEVERAL:
            # Borderline passes are then the rest of the evidence.
            judge = Judge(self.session, judge.convention, judge.accuracy / NEAR)
            found = [Judged(item, judge.assess(f.trial, f.reply)) for item, f in found]
        if (worst := shown or worst_of(found)) is None:
            return Explanation()
        failure, cause, cure, example, factor = worst.finding, None, None, None, None
        if failure.answer is None:
            cause = wording.of_error(failure, self.loading, self.session)
        with contextlib.suppress(OutOfTime):
            if failure.is_wrong_answer:
                factor = measured_factor(judge, self.suite.items[0].trial.problem)
            if cause:
                cause = self._of_width(judge, worst.item, cause)
            elif diagnosis := self._diagnosis(judge, failure, found):
                cause, cure = self._located(diagnosis), diagnosis.cure
            if shown:
                example = small_failure(self.session, self.suite, shown, cure)
        return Explanation(failure, cause, cure, example, factor)

    def _more_failures(self, judge: Judge, item: Item, found: list[Judged]) -> list[Judged]:
        """A fault that shows on few instances may not show on enough of the practice ones."""
        faults, more = [f for _, f in found if f.verdict.is_fault], list[Judged]()
        with contextlib.suppress(OutOfTime):
            for trial in self.suite.others_like(item, MORE):
                if len(faults) >= SEVERAL or not all(f.is_wrong_answer for f in faults):
                    break
                more.append(Judged(item, finding := judge.ask(trial)))
                if finding.verdict.is_fault:
                    faults.append(finding)
        return more

    def _located(self, diagnosis: Diagnosis) -> Cause:
        loop = self.loading.first("stop", "count") if diagnosis.kind in STOPPING else None
        note = loop or self.loading.first("definition")
        return wording.located(diagnosis.kind, wording.of_diagnosis(diagnosis), note, self.session)

    def hints(self, cause: Cause) -> list[Cause]:
        """Lines of the student's own that would account for this cause."""
        kinds: list[Kind] = []
        if cause.kind not in ("not-optimal", "missing-global", "banned", "signature"):
            kinds.append("global")
        if cause.kind in (*STOPPING, "timeout"):
            kinds += STOPPING_SLIPS
        notes = filter(None, map(self.loading.first, kinds))
        return [wording.from_note(note, self.session) for note in notes]

    def _diagnosis(self, judge: Judge, worst: Finding, found: Sequence[Judged]) -> Diagnosis | None:
        others = [finding for _, finding in found if finding is not worst]
        if has_blown_up(worst):
            alike = list(filter(has_blown_up, others))
        else:
            alike = [finding for finding in others if finding.symptom == worst.symptom]
        alike.sort(key=lambda f: (not np.any(f.w), -f.certificate.excess))
        failures = [worst, *alike]
        candidates = Diagnoser(judge, self.suite.family).candidates(
            failures, failures[:SEVERAL], are_leftovers=True
        )
        blown_up = Diagnosis("diverges", wording.BLOWN_UP, has_blown_up)
        return next((each for each in chain(candidates, [blown_up]) if each.cure(worst)), None)

    def _of_width(self, judge: Judge, item: Item, cause: Cause) -> Cause:
        """If it is right at a number of features that its error mentions, that is the cause."""
        if cause.kind not in ("exception", "wrong-shape"):
            return cause
        n, d = item.trial.problem.X.shape
        numbers = dict.fromkeys([*map(int, re.findall(r"\b[0-9]{1,3}\b", cause.text)), 2])
        for width in [k for k in numbers if 1 < k <= 200 and k not in (n, d)][:4]:
            wider = (self.suite.small(item, max(n, 3 * size), size) for size in (width, width + 1))
            if [bool(judge.ask(trial).verdict) for trial in wider] == [True, False]:
                text = f"it has a hard-coded number of features: it is right only for {width}"
                text += f"; here {cause.text}"
                return Cause("hard-coded-size", text, cause.place, cause.code)
        return cause
