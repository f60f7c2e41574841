"""Climbing a ladder for as long as the solver's time and memory last."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from theory_checks.checking.checks.arrays import Sparse
from theory_checks.checking.steps import Ascent, Step
from theory_checks.checking.tally import Tally
from theory_checks.instances import Family, Spec, build
from theory_checks.instances.ladder import Rung
from theory_checks.judging.finding import Excuse, Finding
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.outcome import Verdict
from theory_checks.solvers.messages import Call, Trouble
from theory_checks.solvers.process.stopwatch import INTERVAL

NAMED_RUNGS = 3


class Climb:
    """It notes in the tally which rungs were reached, and why the others were not."""

    def __init__(self, ascent: Ascent, judge: Judge, family: Family, tally: Tally) -> None:
        self.ascent, self.judge, self.family, self.tally = ascent, judge, family, tally
        self._spent = 0.0
        self._too_much: list[tuple[Rung, str]] = []
        self._warm: set[Call] = set()
        self._unreached: dict[str, list[str]] = defaultdict(list)
        """The names of the steps, by the reason."""

    def findings(
        self, admitted: Callable[[Iterable[Trial], int], Iterator[Trial]]
    ) -> Iterator[Finding]:
        """`admitted` leaves out the trials that any batch would, and accounts for those."""
        for step in self.ascent.steps:
            if reason := self._obstacle(step.rung):
                self._unreached[reason].append(step.name)
                continue
            began = time.thread_time()
            trial = step.trial(self.family, self.judge.convention)
            trials = list(admitted([trial], 1)) if trial else []
            self._spent += time.thread_time() - began
            for trial in trials:
                if finding := self._tried(step, trial):
                    yield finding
        for reason, names in self._unreached.items():
            more = f" and {len(names) - NAMED_RUNGS} more" if names[NAMED_RUNGS:] else ""
            self.tally.left_out += len(names)
            self.tally.note(f"not reached, {reason}: {', '.join(names[:NAMED_RUNGS])}{more}")

    def _obstacle(self, rung: Rung) -> str | None:
        if reason := rung.misfit(self.family):
            return f"as {reason}"
        if (longest := self.ascent.longest_side) and max(rung.n, rung.d) > longest:
            return "as isolate=False cannot limit the solver's memory"
        if self._spent >= self.ascent.seconds:
            return f"as the {self.ascent.seconds:g} s for large sizes ran out"
        for smaller, reason in self._too_much:
            if _is_at_least(rung, smaller):
                return reason
        return None

    def _tried(self, step: Step, trial: Trial) -> Finding | None:
        self._warm_up(trial)
        limit, runner = self.ascent.call_seconds, self.judge.runner
        earlier = tuple(replace(call, limit=limit) for call in trial.earlier)
        began = time.thread_time() + runner.charged
        finding = self.judge.ask(replace(trial, limit=limit, earlier=earlier))
        unwatched = min(finding.reply.seconds, INTERVAL)  # the stopwatch starts this late
        self._spent += time.thread_time() + runner.charged + unwatched - began
        is_late = finding.reply.trouble is Trouble.TIMED_OUT
        if is_late or finding.excuse is Excuse.NO_MEMORY:
            reason = f"for want of time ({limit:g} s a call)" if is_late else "for want of memory"
            self._too_much.append((step.rung, reason))
            self._unreached[reason].append(step.name)
            return None
        self.tally.reached.append(step.name)
        # A diagnosis calls it again in a new process, which may need the usual time to compile.
        finding = replace(finding, trial=trial)
        if finding.verdict is Verdict.VACUOUS and trial.check.may_be_refused:
            self.tally.left_out += 1
            self.tally.note(f"it refuses {trial.check.how}, which is no fault")
            return None
        if finding.verdict.is_fault and trial.check.call.storage:
            # The storage is to blame only if an ordinary sparse matrix does better.
            tidy = self.judge.ask(replace(trial, check=Sparse()))
            return tidy if tidy.verdict.is_fault else finding
        return finding

    def _warm_up(self, trial: Trial) -> None:
        """A small call of the same kind, so that compiling is not charged to the budget."""
        if not self.judge.runner.has_been_called:
            self._warm.clear()
        if trial.check.call not in self._warm:
            self._warm.add(trial.check.call)
            family = self.family
            if trial.check.option:
                family = replace(family, options=family.options | {trial.check.option})
            small = build(Spec("ordinary", 12, 4, 0), family).problem
            if posed := trial.check.posed(small, "ordinary"):
                self.judge.ask(Trial(posed, check=trial.check, optional=trial.optional))


def _is_at_least(rung: Rung, other: Rung) -> bool:
    """A sparse rung may be within reach when a smaller dense one is not."""
    is_as_dense = not rung.stored or bool(other.stored)
    return is_as_dense and rung.n >= other.n and rung.d >= other.d
