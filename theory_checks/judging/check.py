"""What a check is: one way of posing a problem, calling the solver and judging its answer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from theory_checks.instances import Family
from theory_checks.numerics.arrays import Array
from theory_checks.problems import Certificate, Problem
from theory_checks.problems.certificate import Intercept
from theory_checks.solvers.convention import Convention
from theory_checks.solvers.messages import Call, Description

TIMELY_SUITES = ("ordinary", "edge")
"""Where running out of time is an error. Elsewhere a right solver may just be slow."""


class Answer(NamedTuple):
    problem: Problem
    w: Array
    b: Intercept | None = None

    def with_problem(self, **changes: Any) -> Answer:
        """The same numbers, as the answer to a changed problem."""
        return self._replace(problem=self.problem.replace(**changes))

    def at_level(self, level: float, l1_ratio: float = 1.0) -> Answer:
        return self._replace(problem=self.problem.at_level(level).as_elastic_net(l1_ratio))


@dataclass(frozen=True)
class Check:
    """This class checks that a plain call gives the optimum. Subclasses depart from that."""

    id: ClassVar[str] = "plain"
    """In reports, and in saved cases."""
    count: ClassVar[int] = 0
    """Of its instances, at standard effort."""
    suites: ClassVar[tuple[str, ...]] = TIMELY_SUITES
    call: ClassVar[Call] = Call()
    how: ClassVar[str] = ""
    """Completes "it fails with ...", if the call is not the plain one."""
    is_capability: ClassVar[bool] = False
    """Whether a solver may refuse it, unless it is declared with --capability."""
    may_be_refused: ClassVar[bool] = False
    """Whether a solver may refuse it even so."""
    option: ClassVar[str | None] = None
    """An option that it adds to the objective."""
    finest_accuracy: ClassVar[float] = 0.0
    judges_optimum: ClassVar[bool] = True

    def applies(self, description: Description, family: Family) -> bool:
        """Whether this solver gets the check without asking for it."""
        return True

    def misfit(self, family: Family) -> str | None:
        """Why it cannot be asked for on such problems, if it cannot."""
        return None

    @property
    def variants(self) -> tuple[Check, ...]:
        """The checks that take turns under its id."""
        return (self,)

    @property
    def how_in_general(self) -> str:
        """The same as `how`, of all its variants together."""
        return self.how

    def posed(self, problem: Problem, suite: str) -> Problem | None:
        """Its own version of an instance of the corpus, or None to pass over that."""
        return problem

    def as_received(self, problem: Problem) -> Problem:
        """The problem whose data are exactly what the solver receives."""
        return problem

    def earlier(self, problem: Problem, index: int, convention: Convention) -> Problem | None:
        """A problem to give the solver just before the one that is judged."""
        return None

    def level(self, problem: Problem, convention: Convention) -> float | Array:
        return problem.solver_level(convention.loss, convention.l1_ratio)

    def answers(
        self, problem: Problem, w: Array, b: Array | None, convention: Convention
    ) -> list[Answer]:
        """What came back, as answers to problems. It raises InputError on a wrong shape."""
        return [Answer(problem, *problem.point(w, b))]

    def certify(self, answer: Answer, accuracy: float) -> Certificate:
        return answer.problem.certify(answer.w, accuracy, b=answer.b)


PLAIN = Check()
