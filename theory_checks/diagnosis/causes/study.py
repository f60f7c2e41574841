"""What a cause is: a sentence, with an experiment that decides whether it is true of a failure."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any

import numpy as np

from theory_checks.diagnosis.simplifications import Edit
from theory_checks.errors import InputError
from theory_checks.instances import Family
from theory_checks.judging.check import PLAIN, Answer
from theory_checks.judging.finding import Finding
from theory_checks.judging.judge import Judge
from theory_checks.judging.trial import Trial
from theory_checks.numerics.arrays import Array, norm
from theory_checks.problems import Problem
from theory_checks.solvers.parameter_names import Role

SEVERAL = 3
MOST_ENTRIES = 2_000_000
"""Of a failure's design. Experiments that rebuild a larger one would take too long."""
Cure = Callable[[Finding], bool]
"""Tries a remedy on one failure, and says whether that made it right."""


@dataclass(frozen=True)
class Diagnosis:
    kind: str
    """An id, which gradebooks store."""
    text: str
    """It must be true of every failure that the cure works on."""
    cure: Cure = field(compare=False)
    is_general: bool = True
    """If not, and it was found on probes, then the failures themselves may tell more."""
    advice: str = ""
    """An option of `check` that follows from it."""
    tuned: tuple[Role, ...] = ()
    """The kinds of the solver's parameters that the cure changes."""
    restarts: bool = False
    """Whether each try of the cure takes a new process."""


def of_the_answer(test: Callable[[Answer], object]) -> Cure:
    """A cure that needs no further call, since it only reads the answer."""

    def cure(finding: Finding) -> bool:
        if not finding.is_wrong_answer or finding.answer is None:
            return False
        try:
            with np.errstate(all="ignore"):  # a wrong answer may be of any size
                return bool(test(finding.answer))
        except (InputError, ArithmeticError):
            return False

    return cure


def is_same(w: Array | None, other: Array | None, tolerance: float) -> bool:
    return w is not None and other is not None and norm(w - other) <= tolerance * norm(w)


def last_true(holds: Callable[[int], bool], low: int, high: int) -> int:
    """By bisection, given that it holds at `low` and not at `high`."""
    return low + bisect_left(range(low + 1, high), True, key=lambda at: not holds(at))


@dataclass
class Study:
    """A few failures, from which causes are proposed and on which they are first tried."""

    judge: Judge
    family: Family
    wrong: Sequence[Finding]

    @property
    def answers(self) -> list[Answer]:
        return [finding.answer for finding in self.wrong if finding.answer]

    @property
    def nonzero(self) -> int:
        """How many of the answers are not all zero, which fits too many stories."""
        return sum(bool(answer.w.any()) for answer in self.answers)

    @property
    def rich(self) -> int:
        """How many have two or more nonzero coefficients. One alone can be scaled to anything."""
        return sum(bool(np.count_nonzero(answer.w) > 1) for answer in self.answers)

    @property
    def is_affordable(self) -> bool:
        return all(f.problem.n * f.problem.d <= MOST_ENTRIES for f in self.wrong)

    def confirms(self, cure: Cure) -> bool:
        return all(not self.judge.is_late and cure(finding) for finding in self.wrong)

    def repeats(self) -> bool:
        """Whether the answers come again, as those of a solver that errs at random do not."""

        def comes_again(finding: Finding) -> bool:
            return is_same(finding.w, self.judge.ask(finding.trial).w, 1e-2)

        return all(self.confirms(comes_again) for _ in range(SEVERAL))

    def optimal_for(self, reread: Callable[[Answer], Answer]) -> Cure:
        """The answer is proved right for what `reread` makes of it."""
        has_evidence = self.nonzero >= SEVERAL
        return lambda finding: has_evidence and self.is_optimal_for(reread, finding)

    def is_optimal_for(self, reread: Callable[[Answer], Answer], finding: Finding) -> bool:
        """The same of one failure, for a cause whose evidence comes from calls of its own."""
        accuracy = finding.trial.accuracy_of(self.judge.accuracy)
        return of_the_answer(lambda answer: PLAIN.certify(reread(answer), accuracy))(finding)

    def asked(self, problem: Problem) -> Finding:
        """What the solver makes of a problem of ours, called as in the first failure."""
        trial = Trial(problem, check=self.wrong[0].trial.check)
        return self.judge.ask(trial.with_problem(problem, self.judge.convention))

    def right_with(self, change: Edit | None = None, /, **settings: Any) -> Cure:
        """The solver gets it right once the problem or its own settings are changed."""

        def cure(finding: Finding) -> bool:
            found = self.retried(finding, change, settings)
            return found is not None and bool(found.verdict)

        return cure

    def retried(
        self, finding: Finding, change: Edit | None = None, settings: dict[str, Any] | None = None
    ) -> Finding | None:
        """What the solver makes of the changed trial, or None if that is no valid problem."""

        def changed(trial: Trial) -> Trial:
            if change:
                trial = trial.with_problem(change(trial.problem), self.judge.convention)
            earlier = tuple(map(changed, trial.earlier))
            return replace(trial, earlier=earlier, settings=settings or {})

        try:
            return self.judge.ask(changed(finding.trial))
        except (InputError, ArithmeticError):
            return None


CauseTest = Callable[[Study], Diagnosis | None]
Proposals = Iterator[Diagnosis]
CAUSES: list[tuple[int, CauseTest]] = []


def cause(
    rank: int, needs: str | None = None
) -> Callable[[Callable[[Study], Proposals]], CauseTest]:
    """Register a function that proposes diagnoses. The first whose cure works on the study stands.

    Lower ranks are tried first: give one to a cause that is harder to fit. `needs` is a part that
    the form must take, such as "lam".
    """

    def register(propose: Callable[[Study], Proposals]) -> CauseTest:
        @wraps(propose)
        def confirmed(study: Study) -> Diagnosis | None:
            if needs and not study.family.takes(needs):
                return None
            try:
                return next((found for found in propose(study) if study.confirms(found.cure)), None)
            except (InputError, ArithmeticError):  # its experiment is no valid problem here
                return None

        CAUSES.append((rank, confirmed))
        CAUSES.sort(key=lambda entry: entry[0])
        return confirmed

    return register
