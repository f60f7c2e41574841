"""Running one check, and what is kept of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from theory_checks.engine.checks import ROUND, SAVED, Check, trials_of
from theory_checks.engine.examiner import Examiner
from theory_checks.engine.report import printable
from theory_checks.engine.shrink import CLEAR
from theory_checks.engine.traits import shared_traits
from theory_checks.engine.trial import TIMELY_SUITES, Finding, Trial
from theory_checks.instances import Family
from theory_checks.instances.features import features
from theory_checks.outcome import Verdict
from theory_checks.solvers.messages import Trouble

PASSES_KEPT = 200
UNDECIDED_SHARE = 0.01
COST = {Trouble.TIMED_OUT: 3, Trouble.DIED: 1}
PATIENCE = 6
"""Hangs and crashes are slow. At this cost, instances like theirs are left out; at thrice this,
the check ends."""
EXTRA_ROUNDS = 16
CLIMBABLE = 1e-3
"""An error this small a part of the accuracy is rounding, and no lead for the search."""


@dataclass
class Failure:
    finding: Finding
    check: str
    history: list[Trial]
    """The calls of the process that it happened in."""

    @cached_property
    def key(self) -> str:
        return self.finding.key

    @cached_property
    def traits(self) -> list[str]:
        return features(self.finding.problem)


@dataclass
class Tally:
    id: str
    counts: Counter[Verdict] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)
    passes: list[Finding] = field(default_factory=list)
    """The first few."""
    changed: list[Failure] = field(default_factory=list)
    """Calls that modified their inputs, out of `answered`."""
    answered: int = 0
    seen: set[str] = field(default_factory=set)
    searched: list[Trial] = field(default_factory=list)
    seconds: float = 0.0
    worst_excess: float = 0.0
    left_out: int = 0
    note: str | None = None
    abandoned: bool = False
    """Whether the run ended here, after hangs or crashes in a row."""

    def absorb(self, other: Tally) -> None:
        summed = "counts failures changed answered searched seconds left_out"
        for name in summed.split():
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.passes = (self.passes + other.passes)[:PASSES_KEPT]
        self.seen |= other.seen
        self.abandoned |= other.abandoned
        self.worst_excess = max(self.worst_excess, other.worst_excess)
        self.note = self.note or other.note

    @cached_property
    def passing_traits(self) -> list[set[str]]:
        return [set(features(finding.problem)) for finding in self.passes]


class CheckRun:
    """One check's corpus, then its search, for as long as time and patience last."""

    def __init__(
        self,
        check: Check,
        examiner: Examiner,
        family: Family,
        advance: Callable[[], None],
        avoided: Iterable[set[str]] = (),
    ) -> None:
        self.check, self.examiner, self.family = check, examiner, family
        self.advance = advance
        self.tally = Tally(check.id)
        self._cost = 0
        self.avoided = list(avoided)
        """Sets of traits on which the solver hangs or crashes."""
        self._costly: list[list[str]] = []
        self._lead: tuple[float, dict[str, Any] | None] = CLIMBABLE * examiner.accuracy, None
        self._excess: dict[str, float] = {}
        """On each instance that has been sent, so that none is sent twice."""

    def run(self, seed: int) -> Tally:
        check, examiner = self.check, self.examiner
        trials = self._admitted(trials_of(check, self.family, examiner.convention), check.count)
        # A saved sequence of calls was found in a new process, and needs one again.
        in_turn = ((examiner.judge_afresh if t.earlier else examiner.judge)(t) for t in trials)
        for finding in in_turn if check.id == SAVED else examiner.judge_all(trials):
            self._record(finding)
        self._search(seed)
        self.tally.abandoned = examiner.has_given_up
        return self.tally

    def _search(self, seed: int) -> None:
        """The planned rounds, and more while the worst error is near the accuracy and growing."""
        check, accuracy, stalled = self.check, self.examiner.accuracy, 0
        for index in range(check.rounds + EXTRA_ROUNDS if check.rounds else 0):
            excess, choices = self._lead
            patience = 8 if accuracy / 30 < excess <= accuracy else 1
            climbing = choices and excess < CLEAR * accuracy and stalled < patience
            if index >= check.rounds and not climbing:
                return
            if reason := self._reason_to_end():
                self._leave_out(ROUND * max(check.rounds - index, 0), reason)
                return
            from theory_checks.engine.search import search

            # Of the planned rounds every other one roams, in case the lead is a dead end.
            near = None if index % 2 and index < check.rounds else choices
            search(self._try, near, self.family, check.suites[0], f"{seed} {check.part} {index}")
            stalled = 0 if self._lead[0] > 1.5 * excess else stalled + 1

    def _try(self, trial: Trial) -> float:
        for admitted in self._admitted([trial], 1):
            self.tally.searched.append(admitted)
            self._record(self.examiner.judge(admitted))
        return self._excess.get(trial.name, 0.0)

    def _admitted(self, trials: Iterable[Trial], count: int) -> Iterator[Trial]:
        for index, trial in enumerate(trials):
            if reason := self._reason_to_end():
                self._leave_out(count - index, reason)
                return
            self.advance()
            if like := next((t for t in self.avoided if t <= {*features(trial.problem)}), None):
                self._leave_out(1, f"it kept hanging or crashing with {', '.join(sorted(like))}")
            elif trial.name not in self._excess or trial.saved_as:
                self._excess[trial.name] = 0.0
                yield trial

    def _reason_to_end(self) -> str | None:
        if self.examiner.has_given_up:
            return "it hung or crashed on every recent call, which ended the run"
        if self._cost >= 3 * PATIENCE:
            return "it kept hanging or crashing"
        undecided = self.tally.counts[Verdict.INCONCLUSIVE]
        if self._cost and undecided > UNDECIDED_SHARE * self.check.size:
            like = " and ".join(self._common_traits())
            where = f", each time with {like}" if like else ""
            return f"it ran out of time too often{where}; see --max-size, --timeout and --suite"
        return "the time budget ran out" if self.examiner.is_late else None

    def _leave_out(self, count: int, reason: str | None) -> None:
        self.tally.left_out += count
        self.tally.note = reason

    def _record(self, finding: Finding) -> None:
        tally, trial, reply = self.tally, finding.trial, finding.reply
        self._excess[trial.name] = finding.certificate.excess
        tally.seen.add(trial.name)
        tally.counts[finding.verdict] += 1
        tally.seconds += reply.seconds
        if finding.verdict.is_fault:
            tally.failures.append(Failure(finding, tally.id, self.examiner.history))
        elif finding.verdict is not Verdict.HOLDS:
            hint = (
                f"; with --capability {tally.id} that would be an error"
                if trial.optional and not self.check.option
                else ""
            )
            tally.note = (
                tally.note or printable(" ".join(finding.certificate.reason.split())[:70]) + hint
            )
        elif len(tally.passes) < PASSES_KEPT:
            tally.passes.append(finding)
        if finding.w is not None:
            tally.answered += 1
            if trial.aspect == "optimality":
                tally.worst_excess = max(tally.worst_excess, finding.certificate.excess)
            if reply.changed:
                changed = self.examiner.assess(replace(trial, aspect="inputs-unchanged"), reply)
                tally.changed.append(Failure(changed, "inputs-unchanged", self.examiner.history))
            if trial.instance and finding.certificate.excess > self._lead[0]:
                self._lead = finding.certificate.excess, trial.instance.choices
        if reply.trouble in COST:
            self._pay_for(finding, COST[reply.trouble])

    def _pay_for(self, finding: Finding, cost: int) -> None:
        self._costly.append(features(finding.problem))
        if finding.verdict is Verdict.INCONCLUSIVE and finding.trial.suite not in TIMELY_SUITES:
            self._cost = self._cost or 1  # it is only slow, and may still pass
            return
        self._cost += cost
        if cost * len(self._costly) >= PATIENCE:
            self.avoided += [set(like)] if (like := self._common_traits()) else []
            self._costly = []

    def _common_traits(self) -> tuple[str, ...]:
        """What marks out the instances that it has lately hung or crashed on."""
        passes = [features(found.problem) for found in self.tally.passes]
        common = [
            t for first in self._costly[:1] for t in first if all(t in c for c in self._costly)
        ]
        return shared_traits(common, self._costly, passes)
