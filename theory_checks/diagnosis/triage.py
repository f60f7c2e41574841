"""Sorting failures into a few faults, each with a small case and, if one is proved, a cause.

A cause takes only the failures on which its cure works. The rest are sorted again.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from theory_checks.diagnosis.causes import Diagnosis
from theory_checks.diagnosis.causes.calls import of_the_call
from theory_checks.diagnosis.causes.study import Cure
from theory_checks.diagnosis.diagnose import Diagnoser
from theory_checks.diagnosis.patterns import Passes, Pattern, pattern_of
from theory_checks.diagnosis.reproduce import RESTARTS, held_densely, reproduced
from theory_checks.diagnosis.shrink import CLEAR
from theory_checks.instances import Family
from theory_checks.judging.finding import Failure, Finding
from theory_checks.judging.judge import Judge
from theory_checks.outcome import Breach
from theory_checks.records.report import is_suite
from theory_checks.solvers.messages import Trouble

DIAGNOSED, MOST_FAULTS = 6, 12
"""After the first number of faults each symptom gets one more, up to the second."""
SECONDS = 20.0
"""For each of diagnosing a fault, trying its cure, and shrinking it."""
REPEATS = 4


class Caveat(Enum):
    UNREPEATABLE = auto()
    UNTESTED = auto()
    UNSORTED = auto()
    TOO_LARGE = auto()


class Explained(NamedTuple):
    example: Finding
    failures: list[Failure]
    cause: Diagnosis | None = None
    """Its cure works on the example and on each of the failures."""
    observed: Pattern | Caveat | None = None
    """What was seen of them, and is no cause."""


class Triage:
    def __init__(
        self, judge: Judge, family: Family, passes: Passes, time_budget: float | None = None
    ) -> None:
        self.judge, self.family, self.passes = judge, family, passes
        self._seconds = SECONDS if time_budget is None else min(SECONDS, max(1.0, time_budget / 20))
        self._diagnoser = Diagnoser(judge, family)
        self._stated: list[Diagnosis] = []

    def faults(self, failures: Sequence[Failure]) -> list[Explained]:
        self.judge.allow(self._seconds)
        cut = [held_densely(self.judge, self.family, failure) for failure in failures]
        faults = self._sorted([f for f in cut if not f.finding.problem.is_sparse])
        # Causes work on a dense X, so these are told apart by their symptoms alone.
        left = [f for f in cut if f.finding.problem.is_sparse]
        while left:
            peers = [f for f in left if f.finding.symptom == left[0].finding.symptom]
            faults.append(Explained(peers[0].finding, peers, None, Caveat.TOO_LARGE))
            left = _without(left, peers)
        return faults

    def _sorted(self, failures: Sequence[Failure]) -> list[Explained]:
        left, faults = sorted(failures, key=self._plainness), list[Explained]()
        for turn in range(MOST_FAULTS):
            if not left:
                return faults
            found = self._next_faults(left, is_thorough=turn < DIAGNOSED)
            for fault in found:
                _add(faults, fault)
            left = _without(left, [failure for fault in found for failure in fault.failures])
        return (
            [*faults, Explained(left[0].finding, left, None, Caveat.UNSORTED)] if left else faults
        )

    def _plainness(self, failure: Failure) -> tuple[bool, bool, bool, bool, int]:
        found, trial = failure.finding, failure.finding.trial
        faint = 0 < found.certificate.excess < CLEAR * self.judge.accuracy
        special = _is_special(failure) or not is_suite(failure.result_id)
        return not trial.saved_as, not trial.judges_optimum, special, faint, found.problem.X.size

    def _next_faults(self, left: list[Failure], *, is_thorough: bool) -> list[Explained]:
        first = left[0].finding
        peers = [failure for failure in left if failure.finding.symptom == first.symptom]
        if first.reply.trouble is Trouble.TIMED_OUT:  # every further try would cost the timeout
            return [Explained(first, peers, None, self._pattern(first, peers))]
        # One slip can give answers that are too high, outside the ball or not finite.
        reach = [f for f in left if _is_numerical(f.finding)] if _is_numerical(first) else peers
        if stated := self._with_a_cause(peers, reach, is_thorough):
            return stated
        example = self._reproduced(peers[0])
        if example is None:
            return [Explained(first, peers, None, Caveat.UNREPEATABLE)]
        # Reproducing it may have shown that it needs earlier calls.
        of_its_call = of_the_call(self.judge, example, _findings(peers))
        if of_its_call and self._is_sure(of_its_call, example):
            cured, untested = self._tried(of_its_call, reach)
            if cured:
                return self._stating(of_its_call, example, cured, untested)
        alike = self._not_worsened_by_their_calls(peers)
        if not is_thorough:
            return [Explained(example, alike, None, Caveat.UNSORTED if len(alike) > 1 else None)]
        having = set(map(id, self._pattern(example, alike).having))
        alike = [failure for failure in alike if id(failure.finding) in having]
        return [Explained(example, alike, None, self._pattern(example, alike))]

    def _with_a_cause(
        self, peers: list[Failure], reach: list[Failure], is_thorough: bool
    ) -> list[Explained]:
        """The fault of the first cause that cures any of `reach`, if that stands up."""
        self.judge.allow(self._seconds)
        for diagnosis in self._diagnoser.candidates(
            _findings(peers),
            self._pattern(peers[0].finding, peers).having,
            are_leftovers=bool(self._stated),
            calls_only=not is_thorough,  # a special call is often a fault of its own
        ):
            cured, untested = self._tried(diagnosis, reach)
            if not cured:
                self.judge.allow(self._seconds)
                continue
            example = self._reproduced(cured[0], diagnosis.cure)
            # If it came back only after other calls of the run, then those are the cause.
            if not example or len(example.trial.earlier) > len(cured[0].finding.trial.earlier):
                break
            if self._is_sure(diagnosis, example):
                return self._stating(diagnosis, example, cured, untested)
            break
        return []

    def _pattern(self, example: Finding, failures: list[Failure]) -> Pattern:
        return pattern_of(example, _findings(failures), self.passes)

    def _tried(
        self, diagnosis: Diagnosis, failures: list[Failure]
    ) -> tuple[list[Failure], list[Failure]]:
        """The failures that the cure works on, and those that there was no time to try."""
        self.judge.allow(self._seconds)
        most = RESTARTS if diagnosis.restarts else len(failures)
        # Special calls go early, so that a fault of their own is not lost among the untested.
        order = sorted(failures, key=lambda f: f is not failures[0] and not _is_special(f))
        is_cured = {f: diagnosis.cure(f.finding) for f in order[:most] if not self.judge.is_late}
        return [f for f in failures if is_cured.get(f)], [f for f in failures if f not in is_cured]

    def _is_sure(self, diagnosis: Diagnosis, example: Finding) -> bool:
        """Whether the case fails and its cure works, time after time. Chance can cure it once."""

        def fails() -> bool:
            if self.judge.ask(example.trial).verdict.is_fault:
                return True
            return (
                bool(example.trial.earlier)
                and self.judge.ask_afresh(example.trial).verdict.is_fault
            )

        return all(diagnosis.cure(example) and fails() for _ in range(REPEATS))

    def _stating(
        self, diagnosis: Diagnosis, example: Finding, cured: list[Failure], untested: list[Failure]
    ) -> list[Explained]:
        self._stated.append(diagnosis)
        faults = [Explained(example, cured, diagnosis, self._pattern(example, cured))]
        while untested:
            first = untested[0].finding
            peers = [failure for failure in untested if failure.finding.symptom == first.symptom]
            faults.append(
                Explained(self._reproduced(peers[0]) or first, peers, None, Caveat.UNTESTED)
            )
            untested = _without(untested, peers)
        return faults

    def _reproduced(self, failure: Failure, cure: Cure | None = None) -> Finding | None:
        """A small case of this fault, and not of one that has been stated already."""
        self.judge.allow(self._seconds)
        others = [d.cure for d in self._stated if not d.restarts and not d.cure(failure.finding)]

        def is_this_fault(finding: Finding) -> bool:
            return (cure is None or cure(finding)) and not any(other(finding) for other in others)

        return reproduced(self.judge, self.family, failure, is_this_fault)

    def _not_worsened_by_their_calls(self, peers: list[Failure]) -> list[Failure]:
        """The first failure, and the others less those that a plain call would mostly mend."""
        self.judge.allow(self._seconds)

        def belongs(failure: Failure) -> bool:
            finding = failure.finding
            is_like_the_first = finding.trial.check == peers[0].finding.trial.check
            if not _is_special(failure) or is_like_the_first or self.judge.is_late:
                return True
            plain = self.judge.ask(finding.trial.called_plainly())
            is_as_bad = plain.certificate.excess >= finding.certificate.excess / 10
            return plain.symptom == finding.symptom and is_as_bad

        return [failure for failure in peers if belongs(failure)]


def _add(faults: list[Explained], new: Explained) -> None:
    """Faults with one cause, or with none and the same case, are one."""
    for index, old in enumerate(faults):
        cases = [(fault.example.key, fault.example.symptom) for fault in (old, new)]
        if old.cause == new.cause and (new.cause or cases[0] == cases[1]):
            faults[index] = Explained(old.example, old.failures + new.failures, old.cause)
            return
    faults.append(new)


def _findings(failures: list[Failure]) -> list[Finding]:
    return [failure.finding for failure in failures]


def _is_special(failure: Failure) -> bool:
    return failure.finding.trial.judges_optimum and not failure.finding.trial.is_plain_call


def _is_numerical(finding: Finding) -> bool:
    return finding.is_wrong_answer or finding.symptom.kind is Breach.NOT_FINITE


def _without(failures: list[Failure], taken: list[Failure]) -> list[Failure]:
    gone = set(taken)
    return [failure for failure in failures if failure not in gone]
