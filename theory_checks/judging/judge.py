"""Putting trials to a solver."""

import math
import time
from collections.abc import Iterable, Iterator

from theory_checks.judging.assess import assess
from theory_checks.judging.check import TIMELY_SUITES
from theory_checks.judging.domain import OUTSIDE, is_in_domain
from theory_checks.judging.finding import Finding
from theory_checks.judging.promises import deserves_a_retry, held_to_its_promises
from theory_checks.judging.trial import Trial
from theory_checks.outcome import Verdict
from theory_checks.problems import Certificate
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Reply, Trouble
from theory_checks.solvers.process.runners import Runner

REMEMBERED_CALLS = 3_000
STOPPED = (Trouble.TIMED_OUT, Trouble.OUT_OF_MEMORY)


class Judge:
    """Sends trials to one solver and gives the verdicts, remembering the calls so far."""

    def __init__(self, runner: Runner, convention: Convention, accuracy: float) -> None:
        self.runner, self.convention, self.accuracy = runner, convention, accuracy
        self.history: list[Trial] = []
        """The calls that the solver's present process has had, in case it keeps state."""
        self.has_answered = False
        self._deadline = math.inf
        self._timeouts_in_a_row = self._deaths_in_a_row = 0

    def ask(self, trial: Trial) -> Finding:
        if not is_in_domain(trial, self.convention):
            return Finding(trial, Certificate(Verdict.VACUOUS, OUTSIDE), Reply())
        return self._settled(self._ask_once(trial))

    def _ask_once(self, trial: Trial) -> Finding:
        self._send(trial)
        return self.assess(trial, self._receive())

    def _settled(self, finding: Finding) -> Finding:
        if deserves_a_retry(finding, self.convention):
            return held_to_its_promises(finding, self._ask_once, self.convention)
        return finding

    def ask_afresh(self, trial: Trial) -> Finding:
        """In a new process, where no earlier call can have left a mark."""
        if self.runner.has_been_called:
            self.runner.stop()
        self.history = []
        return self.ask(trial)

    def ask_all(self, trials: Iterable[Trial]) -> Iterator[Finding]:
        """Each trial is built, and the one before it judged, while the solver works."""
        if self.convention.tightens:  # whether there is another call depends on the verdict
            yield from (self.ask(trial) for trial in trials if not self.has_given_up)
            return
        pending = None
        try:
            for trial in trials:
                done = (pending, self._receive()) if pending else None
                pending = None if self.has_given_up else trial
                if pending:
                    self._send(pending)
                if done:
                    yield self.assess(*done)
        except BaseException:
            self.runner.stop()  # or its answer would be taken for that of the next call
            raise
        if pending:
            yield self.assess(pending, self._receive())

    def assess(self, trial: Trial, reply: Reply) -> Finding:
        return assess(trial, reply, self.convention, self.accuracy)

    def allow(self, seconds: float) -> None:
        """Start the clock for a step of running, shrinking or diagnosing."""
        self._deadline = time.monotonic() + seconds

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    @property
    def has_given_up(self) -> bool:
        return self._timeouts_in_a_row >= 3 or self._deaths_in_a_row >= 8

    def _send(self, trial: Trial) -> None:
        self._cut_short: Reply | None = None
        # A solver that answers elsewhere may be slow outside those suites, which is no hang.
        may_be_slow = self.has_answered and trial.suite not in TIMELY_SUITES
        self._may_overrun = trial.limit is not None or may_be_slow
        for call in (*trial.earlier, trial):
            if len(self.history) == REMEMBERED_CALLS:
                self.history = self.history[REMEMBERED_CALLS // 2 :]
            self.history.append(call)
            self.runner.send(call.request(self.convention), self.convention)
            if call is not trial and (reply := self.runner.receive()).trouble in STOPPED:
                self._cut_short = reply
                return

    def _receive(self) -> Reply:
        reply = self._cut_short or self.runner.receive()
        self.has_answered |= reply.w is not None
        timed_out, died = reply.trouble is Trouble.TIMED_OUT, reply.trouble is Trouble.DIED
        if not (timed_out and self._may_overrun):
            self._timeouts_in_a_row = self._timeouts_in_a_row + 1 if timed_out else 0
        self._deaths_in_a_row = self._deaths_in_a_row + 1 if died else 0
        return reply
