"""The evidence that causes are tested on, and the ways to test them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from theory_checks.engine.examiner import Examiner
from theory_checks.engine.trial import Finding
from theory_checks.errors import InputError
from theory_checks.instances import Family
from theory_checks.numerics.arrays import Array
from theory_checks.outcome import Verdict
from theory_checks.problems import Problem
from theory_checks.problems.certificate import Intercept

SEVERAL = 3


class Diagnosis(NamedTuple):
    kind: str
    text: str
    factor: str | None = None
    """For another lam or radius: what it is multiplied by, such as "2" or "N/(N − 1)"."""
    is_general: bool = True
    """Whether it needs no particular traits of an instance to show."""


class Answer(NamedTuple):
    problem: Any
    w: Array
    b: Intercept | None = None


@dataclass
class Study:
    examiner: Examiner
    family: Family
    wrong: Sequence[Finding]
    """Several violated findings."""

    @property
    def answers(self) -> list[Answer]:
        return [Answer(f.problem, f.w, f.b) for f in self.wrong if f.w is not None]

    @property
    def nonzero(self) -> int:
        """How many of the answers are not all zero, which fits too many stories."""
        return sum(bool(answer.w.any()) for answer in self.answers)

    def all_optimal(self, reread: Callable[[Answer], Answer]) -> bool:
        """Whether every wrong answer is proved right for what `reread` makes of it."""
        try:
            return self.nonzero >= SEVERAL and all(
                problem.certify(w, self.examiner.accuracy, b=b).verdict is Verdict.HOLDS
                for problem, w, b in map(reread, self.answers)
            )
        except (InputError, ArithmeticError):
            return False

    def all_cured(
        self, change: Callable[[Problem], Problem] = lambda p: p, **settings: Any
    ) -> bool:
        """Whether the solver gets every one right once the problem or its settings are changed."""
        try:
            trials = [
                replace(f.trial, problem=change(f.problem), settings=settings) for f in self.wrong
            ]
        except (InputError, ArithmeticError):
            return False
        examiner = self.examiner
        return all(
            not examiner.is_late and examiner.judge(t).verdict is Verdict.HOLDS for t in trials
        )


Cause = Callable[[Study], Diagnosis | None]

CAUSES: list[tuple[int, Cause]] = []


def cause(rank: int) -> Callable[[Cause], Cause]:
    """Register a cause. Lower ranks are tried first: give one to a cause that is harder to fit."""

    def register(test: Cause) -> Cause:
        CAUSES.append((rank, test))
        CAUSES.sort(key=lambda entry: entry[0])
        return test

    return register


def pull(answer: Answer) -> Array:
    """c = Xᵀ(y − Xw)/N, which at an optimum is lam times a subgradient of the penalty."""
    A, t = answer.problem.plain
    return (t - A @ answer.w.ravel()) @ A / answer.problem.n  # type: ignore[no-any-return]
