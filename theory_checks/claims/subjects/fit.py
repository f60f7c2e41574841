"""An answer to a problem, with the slack that its promised accuracy allows.

δ and ρ come from the promise and from rounding. Were they measured on the answer, every slack form
would hold for every vector.
"""

import math
from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.claims.notation import l1, linf
from theory_checks.claims.subjects.model import Model
from theory_checks.errors import Uncertified
from theory_checks.geometry import design
from theory_checks.numerics.arrays import Array, finite_array, norm
from theory_checks.problems import BasisPursuit, Constrained, Penalized, Problem, Solution
from theory_checks.problems.base import valid_accuracy
from theory_checks.problems.basis_pursuit import INCONSISTENT
from theory_checks.problems.least_squares import LeastSquares
from theory_checks.problems.penalties import L1

OUTSIZED = 1e3
"""Past this multiple of the size that the data give w, rounding in an answer excuses nothing."""


class Fit(Model):
    """An answer to a problem of any form. X and y are the problem's `plain` data."""

    level_symbol: str | None = None
    """The letter by which the claims call the problem's level, if not by its name."""

    def __init__(
        self,
        problem: Problem,
        w_star: ArrayLike | None,
        w: ArrayLike | None,
        accuracy: float,
        rounds: int,
        *,
        allow_for_rounding: bool = True,
    ) -> None:
        self.problem, self.accuracy = problem, valid_accuracy(accuracy)
        X, y = self._counted_data()
        if len(X) != problem.n:  # the plain loss is divided by N, however many rows it has
            stretch = math.sqrt(len(X) / problem.n)
            X, y = X * stretch, y * stretch
        truth = np.zeros(X.shape[1]) if w_star is None else problem.point(w_star)[0].ravel()
        super().__init__(X, truth, y, rounds, allow_for_rounding=allow_for_rounding)
        self.topics = (*Model.topics, *self._topics())
        self._take((problem.solve().w if w is None else problem.point(w)[0]).ravel())
        # The slack reads the answer only through these, so that `with_answer` leaves it as it is.
        self.answer_size, self.answer_reach = l1(self.w), self.u
        self.answer_rounding = self.residual_rounding + self.precision * self.K * self.answer_size

    def _counted_data(self) -> tuple[Array, Array]:
        return self.problem.plain

    def _topics(self) -> tuple[str, ...]:
        # The claims about a form allow for neither weights nor a sign constraint.
        return (self.problem.form,) if self.problem.penalty == L1() else ()

    def _take(self, w: Array) -> None:
        if not np.isfinite(w).all():  # an answer may be of any size that is finite
            finite_array(w, "w")
        self.w = w
        self.nu = self.w - self.w_star
        self.u = self.size_of_fit(self.nu)
        self.error, self.on, self.off = norm(self.nu), l1(self.nu[self.S]), l1(self.nu[~self.S])

    def with_answer(self, w: Array) -> Self:
        """Another answer in the place of this one, with this one's slack for rounding."""
        other = copy(self)
        other._take(w)
        return other

    @cached_property
    def natural_size(self) -> float:
        """An l1 norm for w that comes from the data alone."""
        return (self.truth_size + self.rms(self.y) / (self.K or 1.0)) or 1.0

    @cached_property
    def other_answers(self) -> list[Array]:
        """Two vectors in general position, which move whatever depends on the answer."""
        return list(self.natural_size * np.random.default_rng(0).normal(size=(2, self.d)))

    @cached_property
    def with_ordinary_slack(self) -> Self | None:
        """This fit with the rounding of an answer that is not outsized, or None if it has that."""
        largest = OUTSIZED * self.natural_size
        if self.answer_size <= largest:
            return None
        shape = self.problem.w_shape
        w_star, w = self.w_star.reshape(shape), self.w.reshape(shape) * (largest / self.answer_size)
        return type(self)(self.problem, w_star, w, self.accuracy, self.rounds).with_answer(self.w)

    @property
    def best(self) -> Solution:
        if (best := self.problem.reference) is None:
            raise Uncertified("no reference solution was found")
        return best

    @property
    def w_hat(self) -> Array:
        return self.best.w.ravel()


class LeastSquaresFit(Fit):
    problem: LeastSquares

    def _counted_data(self) -> tuple[Array, Array]:
        """The plain data, without the samples whose weight is 0."""
        (X, y), counted = self.problem.plain, self.problem.counted_rows
        return (X, y) if counted.all() else (X[counted], y[counted])

    @cached_property
    def rounding(self) -> float:
        """The rounding error of an objective."""
        sizes = self.rms(self.y) + self.rms(self.noise) + self.answer_reach + self.answer_rounding
        return self.answer_rounding * sizes

    @cached_property
    def delta(self) -> float:
        return self.problem.allowance(self.accuracy) + self.rounding

    @cached_property
    def D(self) -> float:
        return math.sqrt(2 * self.delta)

    @cached_property
    def reference_gap(self) -> float:
        return self.best.gap + self.precision * self.rms(self.y) * (
            self.rms(self.y) + self.K * l1(self.w_hat)
        )


class ConstrainedFit(LeastSquaresFit):
    form = Constrained.form
    level_symbol = "R"
    problem: Constrained

    @property
    def R(self) -> float:
        return self.problem.radius

    radius = R

    @cached_property
    def spare_radius(self) -> float:
        """R − ‖w*‖₁, or 0 if that is rounding error, for which δ and ρ allow."""
        spare = self.R - self.truth_size
        return spare if abs(spare) > self.precision * self.truth_size / 2 else 0.0

    @cached_property
    def rho(self) -> float:
        rounding = self.precision * (self.answer_size + self.truth_size)
        return self.problem.overshoot(self.accuracy) + rounding

    @cached_property
    def D(self) -> float:
        lam_max = linf(self.y @ self.X) / self.n
        return math.sqrt(2 * (self.delta + lam_max * self.rho))

    def penalized_at(self, lam: float) -> Solution | None:
        return Penalized(self.X, self.y, lam).reference


class Tight(NamedTuple):
    """The columns that an optimal dual vector leaves room to use."""

    columns: int
    independent: bool
    margin: float
    """The least value of 1 − |x_jᵀh| over the other columns."""


class PursuitFit(Fit):
    form = BasisPursuit.form
    problem: BasisPursuit

    @cached_property
    def delta(self) -> float:
        promised = self.accuracy * max(self.best.objective, self.problem.scale)
        return promised + self.best.gap + self.precision * (self.answer_size + self.truth_size)

    @cached_property
    def rho(self) -> float:
        size = self.rms(self.y) or self.K or 1.0
        missed = min(self.rms(self.y - self.X @ self.w_hat), INCONSISTENT * size)
        return self.accuracy * size + 2 * missed + self.answer_rounding

    @cached_property
    def price(self) -> float:
        """The most that the optimum moves when y moves by a root mean square of 1."""
        return math.sqrt(self.n) * norm(self.best.dual)

    @cached_property
    def tight(self) -> Tight:
        margins = 1 - np.abs(self.best.dual @ self.X)
        columns = margins < 10 * design.BORDERLINE
        independent = design.support_eigenvalue(self.X, columns) > 0
        return Tight(int(columns.sum()), independent, float(margins[~columns].min(initial=1.0)))
