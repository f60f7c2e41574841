"""One submission in its sandbox, within its time."""

from typing import Self

import msgspec

from theory_checks.grading.assignment import Assignment
from theory_checks.grading.loading.notes import Loading, Note
from theory_checks.grading.loading.source import Submitted
from theory_checks.judging.judge import Judge
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Reply, Request, Trouble
from theory_checks.solvers.process.runners import COMPILE_SECONDS, CannotLoad, Isolated
from theory_checks.solvers.process.sandbox.launch import Sandboxed
from theory_checks.solvers.process.sandbox.policy import Policy

FIRST_CALL = 10
"""A first call may import and compile for this many timeouts, up to `COMPILE_SECONDS`."""


class OutOfTime(Exception):
    """The time that was allowed is used up."""


class Session(Isolated):
    def __init__(self, source: Submitted, assignment: Assignment, policy: Policy) -> None:
        spare = min(max(FIRST_CALL * assignment.timeout, 2.0), COMPILE_SECONDS)
        params = {"l1_ratio": assignment.l1_ratio} if assignment.l1_ratio < 1 else {}
        super().__init__(source, params, assignment.timeout, self._start, spare, COMPILE_SECONDS)
        self.convention = source.convention.but(
            attribute=source.reading.attribute, b_at=source.reading.b_at
        )
        self.scripts = {script.name: script for script in reversed(source.scripts)}
        self.assignment, self._policy, self._allowed = assignment, policy, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _start(self) -> Sandboxed:
        self._sandboxed = Sandboxed(self._policy)
        return self._sandboxed

    def load(self) -> Loading:
        try:
            return msgspec.json.decode(self.describe().loading, type=Loading)
        except CannotLoad as error:
            reason = self._explained(error.reply).message
        except msgspec.DecodeError:
            reason = "it interfered with the loader"
        return Loading(failure=Note("load-limit", reason, self.source.name))

    def afresh(self, seconds: float) -> Judge:
        """A judge with this much time, for a process that has seen no instance."""
        if self.has_been_called:
            self.stop()
        self.allow(seconds)
        return self.new_judge()

    def new_judge(self) -> Judge:
        return Judge(self, self.convention, self.assignment.accuracy)

    def allow(self, seconds: float) -> None:
        self._allowed = self.charged + seconds

    def send(self, request: Request, convention: Convention) -> None:
        if self.charged > self._allowed:
            raise OutOfTime
        super().send(request, convention)

    def receive(self) -> Reply:
        return self._explained(super().receive())

    def _explained(self, reply: Reply) -> Reply:
        if reply.trouble is Trouble.DIED and (ending := self._sandboxed.ending):
            reply.message = ending.reason or reply.message
        reply.message = reply.message[:400]
        return reply
