"""What a check is: one way of posing a problem, calling the solver and judging its answer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import prod
from typing import Any, ClassVar, NamedTuple

import numpy as np

from theory_checks.errors import InputError
from theory_checks.instances import Family
from theory_checks.numerics.arrays import Array
from theory_checks.problems import Certificate, Problem
from theory_checks.problems.certificate import Intercept
from theory_checks.solvers.convention import Convention, Offer
from theory_checks.solvers.messages import Call, Description, Fact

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


class Account(NamedTuple):
    """All that a solver said in one call."""

    answers: list[Answer]
    """One, or one for each point of a path."""
    reported: dict[Fact, Array]
    warned: bool
    convention: Convention
    accuracy: float


def worst_of(certificates: Iterable[Certificate]) -> Certificate:
    """The first fault, or else the first that is no pass, or else a pass."""
    return max(certificates, key=lambda each: (each.verdict.is_fault, not each.verdict))


def along(points: Sequence[Problem], w: Array, b: Array | None) -> list[Answer]:
    """A path's matrix, whichever way round, as the answers at these points."""
    count, shape = len(points), points[0].w_shape
    readings = [
        [Answer(p, *p.point(rows[i], None if b is None else b[i])) for i, p in enumerate(points)]
        for rows in map(w.transpose, permutations(range(w.ndim)))
        if rows.shape[: len(shape) + 1] == (count, *shape) and rows.size == count * prod(shape)
        if b is None or b.shape[:1] == (count,)
    ]
    if not readings:
        raise InputError(f"a path must be {shape[0]} × {count} or the transpose, not {w.shape}")
    with np.errstate(all="ignore"):  # a square matrix is read in the way that suits it best
        return min(readings, key=lambda answers: sum(p.objective(v) for p, v, _ in answers))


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
    may_break_down: ClassVar[bool] = False
    """Whether, unless it is declared, a NaN or a hang is no more a fault than an exception is."""
    finest_accuracy: ClassVar[float] = 0.0
    judges_optimum: ClassVar[bool] = True
    needs: ClassVar[frozenset[Offer]] = frozenset()
    """What a solver must offer to get it."""
    edition: ClassVar[int] = 1
    """The first edition of the corpus that had it."""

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

    def is_offered(self, convention: Convention) -> bool:
        return self.needs.issubset(convention.offers)

    @property
    def how_in_general(self) -> str:
        """The same as `how`, of all its variants together."""
        return self.how

    @property
    def only_adds_its_option(self) -> bool:
        """Whether its instances are the corpus's own, for the objective with its option."""
        return self.option is not None and not self.is_capability

    def edition_for(self, problem: Problem) -> int:
        """The first edition of the corpus in which it posed such a problem."""
        return self.edition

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

    def settings(self, problem: Problem, convention: Convention) -> dict[str, Any]:
        """Parameters of the solver's own that the call sets."""
        return {}

    def unseen(self, problem: Problem) -> Array | None:
        """Rows for which the solver is to predict y."""
        return None

    def answers(
        self, problem: Problem, w: Array, b: Array | None, convention: Convention
    ) -> list[Answer]:
        """What came back, as answers to problems. It raises InputError on a wrong shape."""
        return [Answer(problem, *problem.point(w, b))]

    def certify(self, answer: Answer, accuracy: float) -> Certificate:
        return answer.problem.certify(answer.w, accuracy, b=answer.b)

    def audit(self, account: Account) -> Certificate | None:
        """The verdict on what the solver reported beside w, if that is what the check is about."""
        return None


PLAIN = Check()
