"""The constrained form: minimise ‖y − Xw‖²/(2N) subject to ‖w‖₁ ≤ radius."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.numerics import active_set, exact, proximal
from theory_checks.numerics.arrays import EPS, Array, Mask, least_squares, nonnegative, norm
from theory_checks.outcome import AtMost, Breach
from theory_checks.problems.base import Method, Notation, Problem
from theory_checks.problems.least_squares import Dual, LeastSquares


class Constrained(LeastSquares):
    """The constrained Lasso: minimise ‖y − Xw‖²/(2N) subject to ‖w‖₁ ≤ radius."""

    form = "constrained"
    notation = Notation(
        "{loss} subject to ‖w‖₁ ≤ radius", "objective", "‖w‖₁ ≤ radius", "are outside the ball"
    )
    level_name = "radius"
    parts = ("noise", "intercept", "sample_weight")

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

    @classmethod
    def implied_level(cls, data: Problem, w: Array) -> float:
        return float(np.abs(w).sum())

    @staticmethod
    def level_unit(x_unit: float, y_unit: float) -> float:
        return y_unit / x_unit

    @cached_property
    def level_range(self) -> float:
        return float(np.abs(np.linalg.lstsq(*self.plain, rcond=1e-9)[0]).sum())

    def path_levels(self, count: int) -> Array:
        return np.linspace(0, self.radius, count)

    def level_properties(self, active: Mask, first_correlations: Array) -> dict[str, object]:
        assert self.reference
        left = self.n * np.abs(self.correlations(self.reference.w)).max()
        is_slack = left <= 1e-9 * first_correlations.max()
        return {"zero-radius": not self.radius, "slack-radius": is_slack}

    def truth_like(self, signal: Array) -> Array:
        """Theorem 1 needs a w* on the sphere."""
        return signal * (self.radius / np.abs(signal).sum()) if signal.any() else signal

    def overshoot(self, accuracy: float) -> float:
        """ρ: how far outside the ball an answer of this accuracy may be."""
        return accuracy * (self.radius or self._coefficient_size)

    def _penalty(self, v: Array) -> float:
        return 0.0

    def _exact_penalty(self, v: Array) -> tuple[Fraction, Fraction]:
        return Fraction(), Fraction()

    def _response_size(self) -> float:
        return self.radius * self.column_size

    def prox(self, v: Array, step: float) -> Array:
        return self._inside(proximal.onto_l1_ball(v, self.radius))

    def _inside(self, v: Array) -> Array:
        # The margin covers rounding in the sum and the product, so v is feasible exactly.
        length = float(np.abs(v).sum()) * (1 + (int(np.count_nonzero(v)) + 2) * EPS)
        return v * (self.radius / length) if length > self.radius else v

    def _dual(self, theta: Array, v: Array) -> Dual:
        reduced = self._reduced
        rounding = 2 * EPS * self._design_size * norm(theta)
        correlation = float(np.abs(theta @ reduced.A).max()) + rounding
        best = Dual(theta, reduced.dual_value(theta) - self.radius * correlation)
        slack = np.abs(v).sum() < self.radius * (1 - 1e-9)
        if slack and self.radius * correlation > 1e-11 * self.scale and not reduced.large:
            # The radius magnifies any error in θ, so the unconstrained bound may be better.
            free, bound_error = reduced.orthogonal_to(np.ones(self.d, dtype=bool), theta)
            if reduced.dual_value(free) - bound_error > best.bound:
                return Dual(free, reduced.dual_value(free) - bound_error)
        return best

    def _infeasibility(self, w: Array, accuracy: float) -> tuple[Breach, str, AtMost] | None:
        sides = AtMost(float(np.abs(w).sum()), self.radius, self.overshoot(accuracy))
        if sides.exceeded_by <= 0 or exact.l1_norm(w) - Fraction(self.radius) <= sides.slack:
            return None
        return Breach.RADIUS, "the l1 norm exceeds the radius", sides

    def _methods(self) -> Iterator[Method]:
        def feasible(solver: Callable[[Any, Array, float], Array]) -> Array:
            return self._inside(solver(self._reduced.A, self._reduced.t, self.radius))

        if self._too_wide_to_factor:
            yield lambda: self._descended(feasible(active_set.constrained))
            return
        yield lambda: self._solution(feasible(active_set.constrained))
        yield lambda: self._solution(self._inside(least_squares(*self.plain)))

        from theory_checks.numerics import least_distance

        yield lambda: self._solution(
            self._inside(least_distance.constrained(*self.plain, self.radius))
        )
        if not self._reduced.large:
            from theory_checks.numerics import conic

            yield lambda: self._solution(feasible(conic.constrained))
