"""Running one batch: its instances, then its search, for as long as time and patience last."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from theory_checks.checking.batches import ROUND, Batch
from theory_checks.checking.climb import Climb
from theory_checks.checking.infer.calling import SAY_WHAT_IT_RETURNS
from theory_checks.checking.tally import PASSES_KEPT, UNDECIDED_SHARE, Tally
from theory_checks.diagnosis.shared_properties import shared_properties
from theory_checks.diagnosis.shrink import CLEAR
from theory_checks.errors import InputError
from theory_checks.instances import Family, Spec, build
from theory_checks.instances.properties import properties_of
from theory_checks.io.text import printable
from theory_checks.judging.assess import inputs_unchanged
from theory_checks.judging.check import TIMELY_SUITES
from theory_checks.judging.domain import is_in_domain
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.outcome import Breach, Verdict
from theory_checks.records.report import INPUTS, SAVED
from theory_checks.reports.evidence import EXCUSES
from theory_checks.reports.properties import phrases
from theory_checks.solvers.messages import Trouble

COST = {Trouble.TIMED_OUT: 3, Trouble.DIED: 1}
PATIENCE = 6
"""Hangs and crashes are slow. At this cost, instances like theirs are left out; at thrice this,
the batch ends."""
OVERRUNS = 2
"""A batch ends after this many of the timeouts that are no fault."""
BRIEF_SECONDS, BRIEF_FACTOR = 1.0, 20
"""A brief limit is these seconds, plus this many times what an easy instance takes."""
EXTRA_ROUNDS = 16
CLIMBABLE = 1e-3
"""An error this small a part of the accuracy is rounding, and no lead for the search."""


class BatchRun:
    def __init__(
        self,
        batch: Batch,
        judge: Judge,
        family: Family,
        advance: Callable[[], None],
        avoided: Iterable[set[str]] = (),
    ) -> None:
        self.batch, self.judge, self.family = batch, judge, family
        self.advance = advance
        self.tally = Tally(batch.id, notes=list(batch.notes), may_be_empty=batch.may_be_empty)
        self.inputs = Tally(INPUTS)
        """Whether the same calls left their inputs alone."""
        self._cost = self._overruns = 0
        self.avoided = list(avoided)
        """Sets of properties on which the solver hangs or crashes."""
        self._costly: list[list[str]] = []
        self._lead: tuple[float, dict[str, Any] | None] = CLIMBABLE * judge.accuracy, None
        self._excess: dict[str, float] = {}
        """On each instance that has been sent, so that none is sent twice."""

    def run_trials(self) -> None:
        batch, judge = self.batch, self.judge
        trials = self._admitted(batch.trials(self.family, judge.convention), batch.count)
        findings: Iterable[Finding]
        if batch.id == SAVED:
            # A saved sequence of calls was found in a new process, and needs one again.
            findings = ((judge.ask_afresh if t.earlier else judge.ask)(t) for t in trials)
        elif batch.ascent:
            findings = Climb(batch.ascent, judge, self.family, self.tally).findings(self._admitted)
        elif batch.is_brief:
            findings = self._within_a_brief_limit(trials)
        else:
            findings = judge.ask_all(trials)
        for finding in findings:
            self._record(finding)

    def tallies(self) -> tuple[Tally, Tally]:
        return replace(self.tally, imported=set(self.judge.runner.imported)), self.inputs

    def _within_a_brief_limit(self, trials: Iterable[Trial]) -> Iterator[Finding]:
        seconds = None
        for trial in trials:
            seconds = seconds or BRIEF_SECONDS + BRIEF_FACTOR * self._pace()
            finding = self.judge.ask(replace(trial, limit=min(seconds, trial.limit or seconds)))
            if finding.reply.trouble in COST:
                seconds = None  # its next process may have to compile again
            yield finding

    def _pace(self) -> float:
        """The seconds that an easy instance takes, once any compiling is behind."""
        easy = Trial(build(Spec("ordinary", 12, 4, 0), self.family).problem)
        seconds = self.judge.ask(easy).reply.seconds
        if BRIEF_FACTOR * seconds > BRIEF_SECONDS:
            seconds = self.judge.ask(easy).reply.seconds
        return seconds

    def search(self, seed: int) -> None:
        """The planned rounds, and more while the worst error is near the accuracy and growing."""
        batch, accuracy, stalled = self.batch, self.judge.accuracy, 0
        for index in range(batch.rounds + EXTRA_ROUNDS if batch.rounds else 0):
            excess, choices = self._lead
            # An estimator's own tolerance puts many errors near the accuracy, to no purpose.
            is_near = accuracy / 30 < excess <= accuracy and not self.judge.convention.tightens
            patience = 8 if is_near else 1
            climbing = choices and excess < CLEAR * accuracy and stalled < patience
            if index >= batch.rounds and not climbing:
                return
            if reason := self._reason_to_end():
                self._end(ROUND * max(batch.rounds - index, 0), reason)
                return
            from theory_checks.checking.search import search

            # Of the planned rounds every other one roams, in case the lead is a dead end.
            near = None if index % 2 and index < batch.rounds else choices
            search(self._try, near, self.family, batch.suites[0], f"{seed} {batch.part} {index}")
            stalled = 0 if self._lead[0] > 1.5 * excess else stalled + 1

    def _try(self, trial: Trial) -> float:
        for admitted in self._admitted([trial], 1):
            self.tally.searched.append(admitted)
            self._record(self.judge.ask(admitted))
        return self._excess.get(trial.name, 0.0)

    def _admitted(self, trials: Iterable[Trial], count: int) -> Iterator[Trial]:
        for index, trial in enumerate(trials):
            if reason := self._reason_to_end():
                self._end(count - index, reason)
                return
            if self._overruns >= OVERRUNS:
                self._leave_out(count - index, "after two such timeouts it is spared the like")
                return
            self.advance()
            if not is_in_domain(trial, self.judge.convention):
                self.tally.note("problems outside its domain were not posed")
            elif like := next(
                (t for t in self.avoided if t <= {*properties_of(trial.problem)}), None
            ):
                self._leave_out(
                    1, f"it kept hanging or crashing with {', '.join(sorted(phrases(like)))}"
                )
            elif trial.name not in self._excess or trial.saved_as:
                self._excess[trial.name] = 0.0
                yield trial

    def _reason_to_end(self) -> str | None:
        if self.judge.has_given_up:
            return "it hung or crashed on every recent call, which ended the run"
        if self._cost >= 3 * PATIENCE:
            return "it kept hanging or crashing"
        undecided = self.tally.counts[Verdict.INCONCLUSIVE]
        if self._cost and undecided > UNDECIDED_SHARE * self.batch.size:
            like = " and ".join(phrases(self._common_properties()))
            where = f", each time with {like}" if like else ""
            return f"it ran out of time too often{where}; see --max-size, --timeout and --suite"
        return "the time budget ran out" if self.judge.is_late else None

    def _end(self, count: int, reason: str) -> None:
        if count:
            self._leave_out(count, reason)
            self.tally.cut_short = reason
            self.tally.abandoned = self.judge.has_given_up

    def _leave_out(self, count: int, reason: str) -> None:
        self.tally.left_out += count
        self.tally.note(reason)

    def _record(self, finding: Finding) -> None:
        tally, trial, reply = self.tally, finding.trial, finding.reply
        if reply.is_undescribed and not self.judge.has_answered:
            raise InputError(f"{reply.message}; {SAY_WHAT_IT_RETURNS}")
        tally.count(finding, self.judge.history)
        tally.seconds += reply.seconds
        if finding.verdict is Verdict.HOLDS:
            if len(tally.passes) < PASSES_KEPT:
                tally.passes.append(finding)
        elif not finding.verdict.is_fault:
            self._note_why_undecided(finding)
        if finding.w is not None:
            if finding.certificate.breach is not Breach.NOT_FINITE:
                tally.answered += 1
            self._record_inputs(finding)
        if finding.excuse:
            if reply.trouble is Trouble.TIMED_OUT and not trial.saved_as:
                self._overruns += 1
            return
        excess = self._excess[trial.name] = finding.certificate.excess
        if finding.w is not None and trial.judges_optimum:
            tally.worst_excess = max(tally.worst_excess, excess)
        if finding.w is not None and trial.instance and excess > self._lead[0]:
            self._lead = excess, trial.instance.choices
        if reply.trouble in COST:
            self._pay_for(finding, COST[reply.trouble])

    def _note_why_undecided(self, finding: Finding) -> None:
        trial = finding.trial
        reason = printable(" ".join(finding.certificate.reason.split())[:70])
        if trial.saved_as:
            self.tally.note(
                f"{trial.saved_as}: {EXCUSES[finding.excuse] if finding.excuse else reason}"
            )
        elif finding.excuse:
            self.tally.note(f"{EXCUSES[finding.excuse]}, which is no fault")
        elif self.tally.counts[finding.verdict] == 1:
            can_be_declared = self.batch.check.is_capability and not finding.retry
            if trial.optional and can_be_declared:
                reason += f"; with --capability {self.tally.id} that would be an error"
            self.tally.note(reason)

    def _record_inputs(self, finding: Finding) -> None:
        if finding.reply.watched:
            trial, certificate = finding.trial, inputs_unchanged(finding.reply)
            if not certificate:
                trial = replace(trial, judges_inputs=True)
            on_inputs = Finding(trial, certificate, finding.reply, finding.answer)
            self.inputs.count(on_inputs, self.judge.history)

    def _pay_for(self, finding: Finding, cost: int) -> None:
        self._costly.append(finding.properties)
        if finding.verdict is Verdict.INCONCLUSIVE and finding.trial.suite not in TIMELY_SUITES:
            self._cost = self._cost or 1  # it is only slow, and may still pass
            return
        self._cost += cost
        if cost * len(self._costly) >= PATIENCE:
            if like := self._common_properties():
                self.avoided.append(set(like))
            self._costly = []

    def _common_properties(self) -> tuple[str, ...]:
        """What marks out the instances that it has lately hung or crashed on."""
        first = self._costly[0] if self._costly else []
        common = [name for name in first if all(name in each for each in self._costly)]
        passes = [finding.properties for finding in self.tally.passes]
        return shared_properties(common, self._costly, passes)
