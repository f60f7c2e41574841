"""The counts and failures behind one result of a report."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from theory_checks.judging.finding import Failure, Finding
from theory_checks.judging.trial import Trial
from theory_checks.outcome import Verdict
from theory_checks.solvers.messages import Module

PASSES_KEPT = 200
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
    answered: int = 0
    """How many calls returned finite numbers of the right shape."""
    seconds: float = 0.0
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
        if finding.excuse:
            self.excused += 1
            return
        self.counts[finding.verdict] += 1
        if finding.verdict.is_fault:
            self.failures.append(Failure(finding, self.id, history))
        elif finding.verdict is Verdict.HOLDS:
            self.passed.add(finding.trial.name)

    def absorb(self, other: Tally) -> None:
        self.counts += other.counts
        self.excused += other.excused
        self.failures += other.failures
        self.passes = (self.passes + other.passes)[:PASSES_KEPT]
        self.seen |= other.seen
        self.passed |= other.passed
        self.searched += other.searched
        self.answered += other.answered
        self.seconds += other.seconds
        self.worst_excess = max(self.worst_excess, other.worst_excess)
        self.left_out += other.left_out
        self.reached += other.reached
        self.may_be_empty |= other.may_be_empty
        self.notes = list(dict.fromkeys(self.notes + other.notes))
        self.cut_short = self.cut_short or other.cut_short
        self.abandoned |= other.abandoned
        self.imported |= other.imported

    @cached_property
    def passing_properties(self) -> list[set[str]]:
        return [set(finding.properties) for finding in self.passes]
