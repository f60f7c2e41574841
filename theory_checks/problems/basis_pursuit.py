"""Basis pursuit: minimise ‖w‖₁ subject to Xw = y."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics import active_set, exact
from theory_checks.numerics.arrays import (
    EPS,
    Array,
    Indices,
    column_norms,
    frozen,
    least_squares,
    norm,
    to_digits,
)
from theory_checks.outcome import AtMost, Breach, Verdict
from theory_checks.problems.base import Method, Notation, Problem
from theory_checks.problems.certificate import UNDECIDED, Certificate, Intercept, Solution
from theory_checks.problems.constraints import given_norm, wrong_sign
from theory_checks.problems.penalties import L1, Penalty

INCONSISTENT = 1e-9
"""A relative least-squares residual beyond this is no rounding error."""
FEASIBLE = 1e-12
"""The largest relative residual of a point that is held up as better than an answer."""


class BasisPursuit(Problem):
    """Minimise ‖w‖₁ subject to Xw = y. A system that has no solution is refused.

    `positive` adds the constraint w ≥ 0. With `penalty=L1(weights)` the norm is weighted.
    """

    form = "basis-pursuit"
    notation = Notation("‖w‖₁ subject to Xw = y", "‖w‖₁", "‖Xw − y‖₂ ≤ 0", "do not meet Xw = y")
    parts = ("weights", "positive")
    max_entries = 20_000_000
    penalty: L1

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        positive: bool | None = None,
        penalty: Penalty | None = None,
    ) -> None:
        super().__init__(X, y)
        self.penalty = given_norm(penalty, positive, self.d, self.form)
        self._weights = self.penalty.each_weight(self.d)
        self._lengths = column_norms(self.X)
        self._fit = self._nearest_fit()

    def _nearest_fit(self) -> Array:
        """The Xw that is nearest to y, among the w that are allowed."""
        fit = self.X @ least_squares(self.X, self.y)
        reason = ": the system is inconsistent, and least squares"
        if self.penalty.positive and norm(self.y - fit) <= INCONSISTENT * norm(self.y):
            from theory_checks.numerics.least_distance import nonnegative_least_squares

            fit = self.X @ nonnegative_least_squares(self.X, self.y)
            reason = " with w ≥ 0: nonnegative least squares"
        if (missed := norm(self.y - fit)) > INCONSISTENT * norm(self.y):
            share = missed / norm(self.y)
            raise InputError(f"Xw = y has no solution{reason} leaves {share:.2g} of y")
        return np.asarray(fit)

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | ({} if self.penalty == L1() else {"penalty": self.penalty})

    def solver_keywords(self, loss: str, l1_ratio: float) -> dict[str, Any]:
        return self.penalty.solver_keywords()

    @cached_property
    def scale(self) -> float:
        """The optimum, from below. If y = 0 nothing sets a size for w, and it is taken as 1."""
        if not self.y.any():
            return float(self._weights.max())
        return norm(self.y) / float((self._lengths / self._weights).max())

    @property
    def _coefficient_size(self) -> float:
        return norm(self.y) / float(self._lengths.max()) if self.y.any() else 1.0

    def select_alike(self, rows: Indices, columns: Indices) -> Self:
        X = self.X[np.ix_(rows, columns)]
        y = X @ self.solve().w[columns]
        return self.replace(X=X, y=y, penalty=self.penalty.restricted(columns))

    def rewritten(self, X: Callable[[Array], Array], y: Callable[[Array], Array]) -> Self:
        """y must stay in the range of X, so it is the solution that is rewritten."""
        design = X(self.X)
        return self.replace(X=design, y=to_digits(design @ y(self.solve().w)))

    def _is_certified(self, solution: Solution) -> bool:
        return solution.gap <= self.reference_accuracy * solution.objective

    def objective(self, w: ArrayLike, b: ArrayLike | None = None) -> float:
        return self.penalty.value(self.point(w, b)[0])

    def dual_bound(self, theta: ArrayLike) -> float:
        return self._dual(self._dual_point(theta))[1]

    def _dual(self, theta: Array) -> tuple[Array, float]:
        """θ scaled to be feasible in spite of rounding, and its value."""
        sizes = np.abs(theta)
        correlations = self._pulls(theta @ self.X) + 4 * EPS * (sizes @ np.abs(self.X))
        shrink = max(1.0, float((correlations / self._weights).max()))
        value = float(theta @ self.y - 4 * EPS * (sizes @ np.abs(self.y)))
        return theta / shrink, value / shrink

    def _pulls(self, correlations: Array) -> Array:
        """What the dual bounds from above. Under w ≥ 0 a negative correlation is free."""
        return correlations if self.penalty.positive else np.abs(correlations)

    def _methods(self) -> Iterator[Method]:
        positive = self.penalty.positive
        if self.penalty.weights is not None:
            unweighted = self.replace(X=self.X / self._weights, penalty=L1(positive=positive))
            yield from (partial(self._reweighted, method) for method in unweighted._methods())
            return
        # Rows of one size, so that a small equation is not mistaken for rounding.
        rows = np.ldexp(1.0, -np.frexp(np.abs(self.X).max(axis=1))[1].clip(-500))
        A, t = self.X * rows[:, None], self.y * rows

        def by_lasso(fraction: float) -> Solution:
            return self._polished(A, t, rows, *active_set.basis_pursuit(A, t, fraction, positive))

        yield from (partial(by_lasso, fraction) for fraction in (1e-5, 1e-8, 1e-11))

        from theory_checks.numerics import linear_program

        yield lambda: self._polished(A, t, rows, *linear_program.basis_pursuit(A, t, positive))
        # The equations may be consistent only nearly.
        X, fit = self.X, self._fit
        yield lambda: self._polished(X, fit, 1.0, *linear_program.basis_pursuit(X, fit, positive))

        from theory_checks.numerics import conic

        yield lambda: self._polished(X, fit, 1.0, *conic.basis_pursuit(X, fit, positive))

    def _reweighted(self, method: Method) -> Solution:
        """The solution from one for the plain norm, on columns divided by their weights."""
        found = method()
        w, (dual, bound) = frozen(found.w / self._weights), self._dual(found.dual)
        value = self.penalty.value(w)
        return Solution(w, 0.0, frozen(dual), value, max(value - bound, 0.0))

    def _polished(
        self, A: Array, t: Array, rows: Array | float, w: Array, theta: Array
    ) -> Solution:
        """Meet Aw = t, which is Xw = y with its rows scaled, to rounding and without dust."""
        w = self.penalty.feasible(w)
        w[np.abs(w) * column_norms(A) <= 1e-14 * norm(t)] = 0.0
        if norm(t - A @ w) > 1e-14 * norm(t) and (support := w.nonzero()[0]).size:
            w[support] += least_squares(A[:, support], t - A @ w)
            w = self.penalty.feasible(w)
        if not norm(t - A @ w) <= FEASIBLE * norm(t):
            raise ArithmeticError("the point does not meet the equations")
        value, (dual, bound) = float(np.abs(w).sum()), self._dual(theta * rows)
        if value - bound > 1e-12 * value:
            # Scaling all of θ for the rounding in one long column is wasteful: move θ instead.
            correlations, margins = theta @ A, 8 * EPS * (np.abs(theta) @ np.abs(A))
            tight = self._pulls(correlations) > 1 - 1e-6 - 1e3 * margins
            wanted = np.sign(correlations) * (1 - margins) - correlations
            sizes = column_norms(A[:, tight])
            theta = theta + np.linalg.lstsq((A[:, tight] / sizes).T, wanted[tight] / sizes)[0]
            dual, bound = max((dual, bound), self._dual(theta * rows), key=lambda pair: pair[1])
        return Solution(frozen(w), 0.0, frozen(dual), value, max(value - bound, 0.0))

    def _exact_residual(self, w: Array) -> Fraction:
        """‖Xw − y‖₂, from above and to 30 digits."""
        residual, unit = exact.residual(self.X, w, self.y)
        return exact.sqrt_bounds(Fraction(np.dot(residual, residual)))[1] * unit

    def _judge(self, w: Array, b: Intercept | None, accuracy: float) -> Certificate:
        if self.penalty.positive and (broken := wrong_sign(w, accuracy * self._coefficient_size)):
            breach, reason, sides = broken
            excess, best = sides.lhs / self._coefficient_size, self.reference
            return Certificate(Verdict.VIOLATED, reason, sides, excess, best=best, breach=breach)
        return self._judge_signed(w, accuracy)

    def _judge_signed(self, w: Array, accuracy: float) -> Certificate:
        """The verdict on an answer whose signs are allowed."""
        value = self.penalty.value(w)
        size = norm(self.y) or float(self._lengths.max()) or 1.0
        missed = AtMost(norm(self.X @ w - self.y), 0.0, accuracy * size)
        rounding = self.d * EPS * float(self._lengths @ np.abs(w))
        # No w can come closer than the system is consistent.
        limit = missed.slack + norm(self.y - self._fit)
        if not missed.lhs + rounding <= limit and self._exact_residual(w) > limit:
            reason, excess = "the residual ‖Xw − y‖₂ is not zero", missed.lhs / size
            return Certificate(
                Verdict.VIOLATED,
                reason,
                missed,
                excess,
                best=self.reference,
                breach=Breach.RESIDUAL,
            )
        undecided = Certificate(Verdict.INCONCLUSIVE, "no reference solution was found")
        for best in self._rivals():
            bound = best.objective - best.gap
            unit = max(bound, self.scale)
            sides = AtMost(value, bound, accuracy * unit)
            excess = max((value - bound) / unit, missed.lhs / size)
            if sides.exceeded_by <= 0:
                reason = "it meets the equations, and a dual point bounds the optimum"
                return Certificate(Verdict.HOLDS, reason, sides, excess, dual=best.dual)
            residual = self._exact_residual(best.w)
            slack = accuracy * max(best.objective, unit) + norm(best.dual) * float(residual)
            lead = self.penalty.exact(w)[0] - self.penalty.exact(best.w)[1]
            if residual <= FEASIBLE * size and lead > slack:
                reason = f"a point that meets the equations has a smaller {self.penalty.norm_name}"
                sides = AtMost(value, best.objective, slack)
                return Certificate(
                    Verdict.VIOLATED, reason, sides, excess, best=best, breach=Breach.OBJECTIVE
                )
            undecided = Certificate(Verdict.INCONCLUSIVE, UNDECIDED, sides, excess)
        return undecided
