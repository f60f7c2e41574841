"""One submission in its sandbox, within its time."""

import time
from typing import Self

import msgspec

from theory_checks.engine.examiner import Examiner
from theory_checks.grading.assignment import Assignment
from theory_checks.grading.loading.notes import Loading, Note
from theory_checks.grading.sandbox.launch import Sandboxed
from theory_checks.grading.sandbox.policy import Policy
from theory_checks.grading.source import Submitted
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Reply, Request, Trouble
from theory_checks.solvers.runners import COMPILE_SECONDS, CannotLoad, Isolated

SPARE_SECONDS = 2.0
SLOW_TO_START = ("numba", "jax", "torch", "pandas", "scipy", "sklearn")


class OutOfTime(Exception):
    """The student's total time is used up."""


class Session(Isolated):
    def __init__(
        self, source: Submitted, assignment: Assignment, policy: Policy, deadline: float
    ) -> None:
        is_slow = any(name in script.text for name in SLOW_TO_START for script in source.scripts)
        spare = COMPILE_SECONDS if is_slow else SPARE_SECONDS
        params = {"l1_ratio": assignment.l1_ratio} if assignment.l1_ratio < 1 else {}
        super().__init__(source, params, assignment.timeout, self._start, spare)
        self.scripts = {script.name: script for script in reversed(source.scripts)}
        self._load_seconds = COMPILE_SECONDS
        self.policy, self.deadline = policy, deadline
        self.examiner = Examiner(self, assignment.convention, assignment.accuracy)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _start(self) -> Sandboxed:
        self._sandboxed = Sandboxed(self.policy)
        return self._sandboxed

    def load(self) -> Loading:
        try:
            return msgspec.json.decode(self.describe().parameters["loading"], type=Loading)
        except CannotLoad as error:
            reason = self._explained(error.reply).message
        except (KeyError, TypeError, msgspec.DecodeError):
            reason = "it interfered with the loader"
        return Loading(failure=Note("failed", reason, self.source.name))

    def send(self, request: Request, convention: Convention) -> None:
        if time.monotonic() - self.waited > self.deadline:
            raise OutOfTime
        super().send(request, convention)

    def receive(self) -> Reply:
        return self._explained(super().receive())

    def _explained(self, reply: Reply) -> Reply:
        if reply.trouble is Trouble.DIED and (ending := self._sandboxed.ending):
            reply.message = ending.reason or reply.message
        reply.message = reply.message[:400]
        return reply
