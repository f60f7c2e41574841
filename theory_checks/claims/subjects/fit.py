"""An answer to a problem, with the slack that its promised accuracy allows.

δ and ρ come from the promise and from rounding. Were they measured on the answer, every slack form
would hold for every vector.
"""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.claims.notation import l1, linf
from theory_checks.claims.subjects.model import THOROUGH, Model
from theory_checks.errors import Uncertified
from theory_checks.geometry import design
from theory_checks.numerics.arrays import Array, finite_array, norm
from theory_checks.problems import BasisPursuit, Constrained, Penalized, Problem, Solution
from theory_checks.problems.base import valid_accuracy
from theory_checks.problems.basis_pursuit import INCONSISTENT
from theory_checks.problems.least_squares import LeastSquares


class Fit(Model):
    """X and y are those of the plain problem, with no intercept, sample weights or ridge."""

    def __init__(
        self,
        problem: Problem,
        w_star: ArrayLike | None,
        w: ArrayLike | None = None,
        accuracy: float = 1e-6,
        rounds: int = THOROUGH,
    ) -> None:
        self.problem, self.accuracy = problem, valid_accuracy(accuracy)
        X, y = problem.X, problem.y
        if isinstance(problem, LeastSquares):
            X, y = problem.plain
            if not (counted := problem.counted_rows).all():
                X, y = X[counted], y[counted]
        if len(X) != problem.n:  # the plain loss is divided by N, however many rows it has
            stretch = math.sqrt(len(X) / problem.n)
            X, y = X * stretch, y * stretch
        truth = np.zeros(X.shape[1]) if w_star is None else problem.point(w_star)[0].ravel()
        super().__init__(X, truth, y, rounds)
        self.w = (problem.solve().w if w is None else problem.point(w)[0]).ravel()
        if not np.isfinite(self.w).all():
            finite_array(self.w, "w")
        self.nu = self.w - self.w_star
        self.u = self.size_of_fit(self.nu)
        self.error, self.on, self.off = norm(self.nu), l1(self.nu[self.S]), l1(self.nu[~self.S])
        self.answer_blur = self.blur + self.precision * self.K * l1(self.w)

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

    @cached_property
    def rounding(self) -> float:
        """Of an objective."""
        sizes = self.rms(self.y) + self.rms(self.noise) + self.u + self.answer_blur
        return self.answer_blur * sizes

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
    form = "constrained"
    problem: Constrained

    @property
    def R(self) -> float:
        return self.problem.radius

    @cached_property
    def spare_radius(self) -> float:
        """R − ‖w*‖₁, or 0 if that is rounding error, for which δ and ρ allow."""
        spare = self.R - self.truth_size
        return spare if abs(spare) > self.precision * self.truth_size / 2 else 0.0

    @cached_property
    def rho(self) -> float:
        rounding = self.precision * (l1(self.w) + self.truth_size)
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
    """1 − |x_jᵀh| over the other columns, at least."""


class PursuitFit(Fit):
    form = "basis-pursuit"
    problem: BasisPursuit

    @cached_property
    def delta(self) -> float:
        promised = self.accuracy * max(self.best.objective, self.problem.scale)
        return promised + self.best.gap + self.precision * (l1(self.w) + self.truth_size)

    @cached_property
    def rho(self) -> float:
        size = self.rms(self.y) or self.K or 1.0
        missed = min(self.rms(self.y - self.X @ self.w_hat), INCONSISTENT * size)
        return self.accuracy * size + 2 * missed + self.answer_blur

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
