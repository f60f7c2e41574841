"""The counts and failures behind one result of a report."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from theory_checks.judging.finding import Failure, Finding, Retry
from theory_checks.judging.trial import Trial
from theory_checks.outcome import Verdict
from theory_checks.solvers.messages import Module, Trouble

PASSES_KEPT = 200
SLOWEST_KEPT = 5
UNDECIDED_SHARE = 0.01


@dataclass
class Tally:
    id: str
    counts: Counter[Verdict] = field(default_factory=Counter)
    excused: int = 0
    """These are not among the `counts`."""
    failures: list[Failure] = field(default_factory=list)
    passes: list[Finding] = field(default_factory=list)
    """Up to 200 instances that passed, to compare with those that failed."""
    seen: set[str] = field(default_factory=set)
    passed: set[str] = field(default_factory=set)
    searched: list[Trial] = field(default_factory=list)
    first_errors: dict[str, float] = field(default_factory=dict)
    """On each instance that passed, the error of its first answer. It is 0 unless that missed."""
    retries: list[Retry] = field(default_factory=list)
    """Those that cured a miss."""
    unfinished_retries: int = 0
    answered: int = 0
    """How many calls returned finite numbers of the right shape."""
    seconds: float = 0.0
    seconds_on: dict[str, float] = field(default_factory=dict)
    """By the name of the trial. A call that ran out of time has infinity."""
    slowest: list[Finding] = field(default_factory=list)
    worst_excess: float = 0.0
    left_out: int = 0
    reached: list[str] = field(default_factory=list)
    """The rungs of the suite `large` that the solver had time and memory for."""
    may_be_empty: bool = False
    """Whether the run can pass although this suite checked nothing."""
    notes: list[str] = field(default_factory=list)
    cut_short: str | None = None
    """Why the check ended before its last instance, if it did."""
    abandoned: bool = False
    """Whether the run ended here, after hangs or crashes in a row."""
    imported: set[Module] = field(default_factory=set)

    @property
    def decided(self) -> set[str]:
        return self.passed | {failure.finding.trial.name for failure in self.failures}

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def count(self, finding: Finding, history: list[Trial]) -> None:
        self.seen.add(finding.trial.name)
        ran_out = finding.reply.trouble is Trouble.TIMED_OUT
        self.seconds_on[finding.trial.name] = math.inf if ran_out else finding.reply.seconds
        self._keep_slowest([finding])
        if finding.excuse:
            self.excused += 1
            return
        self.counts[finding.verdict] += 1
        if finding.retry and finding.retry.has_cured:
            self.retries.append(finding.retry)
        elif finding.retry and finding.verdict is Verdict.INCONCLUSIVE:
            self.unfinished_retries += 1
        if finding.verdict.is_fault:
            self.failures.append(Failure(finding, self.id, history))
        elif finding.verdict is Verdict.HOLDS:
            self.passed.add(finding.trial.name)
            if finding.trial.judges_optimum:
                error = finding.retry.first.certificate.excess if finding.retry else 0.0
                self.first_errors[finding.trial.name] = error

    def absorb(self, other: Tally) -> None:
        self.counts += other.counts
        self.excused += other.excused
        self.failures += other.failures
        self.passes = (self.passes + other.passes)[:PASSES_KEPT]
        self.seen |= other.seen
        self.passed |= other.passed
        self.searched += other.searched
        self.first_errors |= other.first_errors
        self.retries += other.retries
        self.unfinished_retries += other.unfinished_retries
        self.answered += other.answered
        self.seconds += other.seconds
        self.seconds_on |= other.seconds_on
        self._keep_slowest(other.slowest)
        self.worst_excess = max(self.worst_excess, other.worst_excess)
        self.left_out += other.left_out
        self.reached += other.reached
        self.may_be_empty |= other.may_be_empty
        self.notes = list(dict.fromkeys(self.notes + other.notes))
        self.cut_short = self.cut_short or other.cut_short
        self.abandoned |= other.abandoned
        self.imported |= other.imported

    def _keep_slowest(self, findings: list[Finding]) -> None:
        self.slowest += findings
        self.slowest.sort(key=lambda finding: -self.seconds_on[finding.trial.name])
        del self.slowest[SLOWEST_KEPT:]

    @cached_property
    def passing_properties(self) -> list[set[str]]:
        return [set(finding.properties) for finding in self.passes]
