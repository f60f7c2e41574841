"""The constrained form: minimise ‖y − Xw‖²/(2N) subject to ‖w‖₁ ≤ radius."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.numerics import active_set, proximal
from theory_checks.numerics.arrays import EPS, Array, Mask, least_squares, nonnegative, norm
from theory_checks.outcome import AtMost, Breach
from theory_checks.problems.base import Method, Notation, Problem
from theory_checks.problems.certificate import Solution
from theory_checks.problems.constraints import Broken, dual_for_free, given_norm, wrong_sign
from theory_checks.problems.least_squares import Dual, LeastSquares
from theory_checks.problems.penalties import L1, Penalty


class Constrained(LeastSquares):
    """The constrained Lasso: minimise ‖y − Xw‖²/(2N) subject to ‖w‖₁ ≤ radius.

    `positive` adds the constraint w ≥ 0. With `penalty=L1(weights)` the norm is weighted.
    """

    form = "constrained"
    notation = Notation(
        "{loss} subject to ‖w‖₁ ≤ radius", "objective", "‖w‖₁ ≤ radius", "are outside the ball"
    )
    level_name = "radius"
    parts = ("noise", "intercept", "sample_weight", "weights", "positive")
    penalty: L1

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        radius: float,
        *,
        intercept: bool = False,
        sample_weight: ArrayLike | None = None,
        positive: bool | None = None,
        penalty: Penalty | None = None,
    ) -> None:
        super().__init__(X, y, intercept=intercept, sample_weight=sample_weight)
        self.radius = nonnegative(radius, "radius")
        self.penalty = given_norm(penalty, positive, self.d, self.form)

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | ({} if self.penalty == L1() else {"penalty": self.penalty})

    def solver_keywords(self, loss: str, l1_ratio: float) -> dict[str, Any]:
        return super().solver_keywords(loss, l1_ratio) | self.penalty.solver_keywords()

    @classmethod
    def implied_level(cls, data: Problem, w: Array) -> float:
        return data.penalty.value(w)

    @staticmethod
    def level_unit(x_unit: float, y_unit: float) -> float:
        return y_unit / x_unit

    @cached_property
    def level_range(self) -> float:
        if self.penalty.positive:
            return self.penalty.value(self.penalty.minimise(*self.plain, 0.0))
        fit = np.linalg.lstsq(*self.plain, rcond=1e-9)[0]
        return self.penalty.value(np.asarray(fit, dtype=np.float64))

    def path_levels(self, count: int) -> Array:
        return np.linspace(0, self.radius, count)

    def level_properties(self, active: Mask, first_correlations: Array) -> dict[str, object]:
        assert self.reference
        left = self.n * self.penalty.dual_norm(self.correlations(self.reference.w))
        is_slack = left <= 1e-9 * first_correlations.max()
        return {"zero-radius": not self.radius, "slack-radius": is_slack}

    def truth_like(self, signal: Array) -> Array:
        """Theorem 1 needs a w* on the sphere."""
        return signal * (self.radius / self.penalty.value(signal)) if signal.any() else signal

    def overshoot(self, accuracy: float) -> float:
        """ρ: how far outside the ball an answer of this accuracy may be."""
        return accuracy * (self.radius or self._coefficient_size * self._largest_weight)

    @property
    def _largest_weight(self) -> float:
        return float(self.penalty.each_weight(self.d).max())

    def _penalty(self, v: Array) -> float:
        return 0.0

    def _exact_penalty(self, v: Array) -> tuple[Fraction, Fraction]:
        return Fraction(), Fraction()

    def _response_size(self) -> float:
        return self.radius * self.column_size / self._largest_weight

    def prox(self, v: Array, step: float) -> Array:
        v = self.penalty.feasible(v)
        return self._inside(proximal.onto_l1_ball(v, self.radius, self.penalty.weights))

    def _inside(self, v: Array) -> Array:
        v = self.penalty.feasible(v)
        # The margin covers rounding in the sum and the product, so v is feasible exactly.
        length = self.penalty.value(v) * (1 + (int(np.count_nonzero(v)) + 2) * EPS)
        return v * (self.radius / length) if length > self.radius else v

    def _dual(self, theta: Array, v: Array) -> Dual:
        reduced, penalty = self._reduced, self.penalty
        rounding = 2 * EPS * self._design_size * norm(theta) / penalty.least_weight(self.d)
        correlation = penalty.dual_norm(theta @ reduced.A) + rounding
        best = Dual(theta, reduced.dual_value(theta) - self.radius * correlation)
        slack = penalty.value(v) < self.radius * (1 - 1e-9)
        if slack and self.radius * correlation > 1e-11 * self.scale and not reduced.large:
            # The radius magnifies any error in θ, so the unconstrained bound may be better.
            every = np.ones(self.d, dtype=bool)
            free, bound_error = dual_for_free(reduced, every, theta, penalty.positive)
            if reduced.dual_value(free) - bound_error > best.bound:
                return Dual(free, reduced.dual_value(free) - bound_error)
        return best

    def _infeasibility(self, w: Array, accuracy: float) -> Broken | None:
        if self.penalty.positive and (broken := wrong_sign(w, accuracy * self._coefficient_size)):
            return broken
        sides = AtMost(self.penalty.value(w), self.radius, self.overshoot(accuracy))
        if (
            sides.exceeded_by <= 0
            or self.penalty.exact(w)[0] - Fraction(self.radius) <= sides.slack
        ):
            return None
        return Breach.RADIUS, f"the {self.penalty.norm_name} exceeds the radius", sides

    def _methods(self) -> Iterator[Method]:
        positive, weights = self.penalty.positive, self.penalty.weights
        if weights is not None:
            unweighted = self.replace(X=self.X * (1 / weights), penalty=L1(positive=positive))
            yield from (partial(self._reweighted, method) for method in unweighted._methods())
            return

        def feasible(solver: Callable[[Any, Array, float, bool], Array]) -> Array:
            return self._inside(solver(self._reduced.A, self._reduced.t, self.radius, positive))

        if self._too_wide_to_factor:
            yield lambda: self._descended(feasible(active_set.constrained))
            return
        yield lambda: self._solution(feasible(active_set.constrained))
        if not positive:
            yield lambda: self._solution(self._inside(least_squares(*self.plain)))

        from theory_checks.numerics import least_distance

        if positive:
            fit = least_distance.nonnegative_least_squares
            yield lambda: self._solution(self._inside(fit(*self.plain)))
        yield lambda: self._solution(
            self._inside(least_distance.constrained(*self.plain, self.radius, positive))
        )
        if not self._reduced.large:
            from theory_checks.numerics import conic

            yield lambda: self._solution(feasible(conic.constrained))

    def _reweighted(self, method: Method) -> Solution:
        """The solution from one for the plain norm, on columns divided by their weights."""
        return self._solution(self._inside(method().w / self.penalty.each_weight(self.d)))
