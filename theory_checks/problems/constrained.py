"""The constrained form: minimise ‖y − Xw‖²/(2N) subject to ‖w‖₁ ≤ radius."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.numerics import exact
from theory_checks.numerics.arrays import EPS, Array, nonnegative
from theory_checks.outcome import AtMost, Verdict
from theory_checks.problems.base import Method
from theory_checks.problems.certificate import Certificate, Solution
from theory_checks.problems.least_squares import LeastSquares


class Constrained(LeastSquares):
    form = "constrained"

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        radius: float,
        *,
        intercept: bool = False,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        super().__init__(X, y, intercept=intercept, sample_weight=sample_weight)
        self.radius = nonnegative(radius, "radius")

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"radius": self.radius}

    def overshoot(self, accuracy: float) -> float:
        """ρ: how far outside the ball an answer of this accuracy may be."""
        return accuracy * (self.radius or (2 * self.scale) ** 0.5 / (self.column_size or 1.0))

    def _penalty(self, v: Array) -> float:
        return 0.0

    def _exact_penalty(self, v: Array) -> tuple[Fraction, Fraction]:
        return Fraction(), Fraction()

    def _response_size(self) -> float:
        return self.radius * self.column_size

    def _dual(self, theta: Array, v: Array) -> tuple[Array, float]:
        price = self.radius * float(np.abs(theta @ self.plain[0]).max())
        if EPS * self.radius * self.column_size > 1e-12 * self.scale**0.5:
            # So large a radius magnifies rounding, and the unconstrained bound may be better.
            free = self._orthogonal_to(np.ones(self.d, dtype=bool), theta)
            if self._dual_loss(free) > self._dual_loss(theta) - price:
                return free, self._dual_loss(free)
        return theta, self._dual_loss(theta) - price

    def _infeasibility(self, w: Array, accuracy: float) -> Certificate | None:
        sides = AtMost(float(np.abs(w).sum()), self.radius, self.overshoot(accuracy))
        if sides.exceeded_by <= 0 or exact.l1_norm(w) - Fraction(self.radius) <= sides.slack:
            return None
        excess = (sides.lhs - self.radius) * accuracy / sides.slack
        reason = "the l1 norm exceeds the radius"
        return Certificate(Verdict.VIOLATED, reason, sides, excess, best=self.reference)

    def _methods(self) -> Iterator[Method]:
        from theory_checks.numerics import active_set

        A, t = self.plain
        yield lambda: self._inside(active_set.constrained(A, t, self.radius))
        yield lambda: self._inside(np.linalg.lstsq(A, t)[0])

        from theory_checks.numerics import conic

        yield lambda: self._inside(conic.constrained(A, t, self.radius))

    def _inside(self, v: Array) -> Solution:
        # The margin covers rounding in the sum and the product, so v is feasible exactly.
        length = float(np.abs(v).sum()) * (1 + (np.count_nonzero(v) + 2) * EPS)
        return self._solution(v * (self.radius / length) if length > self.radius else v)
