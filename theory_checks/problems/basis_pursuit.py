"""Basis pursuit: minimise ‖w‖₁ subject to Xw = y."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics import exact
from theory_checks.numerics.arrays import EPS, Array, column_norms, norm
from theory_checks.outcome import AtMost, Verdict
from theory_checks.problems.base import Method, Problem
from theory_checks.problems.certificate import Certificate, Intercept, Solution

INCONSISTENT = 1e-9
"""A relative least-squares residual beyond this is no rounding error."""
FEASIBLE = 1e-12
"""The largest relative residual of a point that is held up as better than an answer."""


class BasisPursuit(Problem):
    form = "basis-pursuit"

    def __init__(self, X: ArrayLike, y: ArrayLike) -> None:
        super().__init__(X, y)
        self._lengths = column_norms(self.X)
        unit_columns = self.X / np.where(self._lengths > 0, self._lengths, 1.0)
        self._fit = unit_columns @ np.linalg.lstsq(unit_columns, self.y)[0]
        if (missed := norm(self.y - self._fit)) > INCONSISTENT * norm(self.y):
            raise InputError(
                "Xw = y has no solution: the system is inconsistent, and least squares leaves "
                f"{missed / norm(self.y):.2g} of y"
            )

    @cached_property
    def scale(self) -> float:
        """The optimum, from below. If y = 0 nothing sets a size for w, and it is taken as 1."""
        if not self.y.any():
            return 1.0
        return norm(self.y) / float(self._lengths.max())

    def _is_certified(self, solution: Solution) -> bool:
        return solution.gap <= self.reference_accuracy * solution.objective

    def objective(self, w: ArrayLike, b: ArrayLike | None = None) -> float:
        return float(np.abs(self.point(w, b)[0]).sum())

    def dual_bound(self, theta: Array) -> float:
        return float(self._feasible_dual(theta) @ self.y)

    def _feasible_dual(self, theta: Array) -> Array:
        return theta / max(1.0, float(np.abs(theta @ self.X).max()))

    def _methods(self) -> Iterator[Method]:
        from theory_checks.numerics import linear_program

        yield lambda: self._polished(*linear_program.basis_pursuit(self.X, self._fit))

        from theory_checks.numerics import conic

        yield lambda: self._polished(*conic.basis_pursuit(self.X, self._fit))

    def _polished(self, w: Array, theta: Array) -> Solution:
        """Meet the equations to rounding, on the same support."""
        support = np.flatnonzero(w)
        if support.size:
            w[support] += np.linalg.lstsq(self.X[:, support], self.y - self.X @ w)[0]
        if norm(self._fit - self.X @ w) > FEASIBLE * norm(self.y):
            raise ArithmeticError("the point does not meet the equations")
        value, dual = float(np.abs(w).sum()), self._feasible_dual(theta)
        return Solution(w, 0.0, dual, value, max(value - float(dual @ self.y), 0.0))

    def _exact_residual(self, w: Array) -> Fraction:
        """‖Xw − y‖₂, from above and to 30 digits."""
        residual = exact.product(self.X, w) - exact.rationals(self.y)
        return exact.sqrt_bounds(residual @ residual)[1]

    def _judge(self, w: Array, b: Intercept | None, accuracy: float) -> Certificate:
        best, value = self.reference, float(np.abs(w).sum())
        size = norm(self.y) or float(self._lengths.max()) or 1.0
        missed = AtMost(norm(self.X @ w - self.y), 0.0, accuracy * size)
        blur = self.d * EPS * float(self._lengths @ np.abs(w))
        # No w can come closer than the system is consistent.
        limit = missed.slack + norm(self.y - self._fit)
        if not missed.lhs + blur <= limit and self._exact_residual(w) > limit:
            reason = "the residual ‖Xw − y‖₂ is not zero"
            return Certificate(Verdict.VIOLATED, reason, missed, missed.lhs / size, best=best)
        if best is None:
            return Certificate(Verdict.INCONCLUSIVE, "no reference solution was found")
        unit, bound = best.objective or self.scale, best.objective - best.gap
        sides = AtMost(value, bound, accuracy * unit)
        excess = max((value - bound) / unit, missed.lhs / size)
        if sides.exceeded_by <= 0:
            reason = "it meets the equations, and a dual point bounds the optimum"
            return Certificate(Verdict.HOLDS, reason, sides, excess, dual=best.dual)
        residual = self._exact_residual(best.w)
        slack = sides.slack + norm(best.dual) * float(residual)
        if residual <= FEASIBLE * size and exact.l1_norm(w) - exact.l1_norm(best.w) > slack:
            reason = "a point that meets the equations has a smaller l1 norm"
            sides = AtMost(value, best.objective, slack)
            return Certificate(Verdict.VIOLATED, reason, sides, excess, best=best)
        reason = "no dual point proves it optimal, and no point found beats it by enough"
        return Certificate(Verdict.INCONCLUSIVE, reason, sides, excess)
