"""The penalized form: minimise ‖y − Xw‖²/(2N) + lam·Ω(w)."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import Array, nonnegative
from theory_checks.outcome import AtMost, Verdict
from theory_checks.problems.base import Method
from theory_checks.problems.certificate import Certificate
from theory_checks.problems.least_squares import LeastSquares
from theory_checks.problems.loss import lam_factor, loss_named
from theory_checks.problems.penalties import L1, Groups, Penalty


class Penalized(LeastSquares):
    """The Lasso, or the same loss under another `penalty`.

    `ridge` adds ridge·‖w‖²/2, as in the elastic net. With several responses, y is N × T, w is
    d × T, and the penalty is the sum of the norms of w's rows. `loss` is the factor on the squared
    loss for which `lam` and `ridge` are given; they are stored for 1/2N.
    """

    form = "penalized"

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        lam: float,
        *,
        penalty: Penalty | None = None,
        intercept: bool = False,
        sample_weight: ArrayLike | None = None,
        ridge: float = 0.0,
        loss: str = "1/2N",
    ) -> None:
        super().__init__(X, y, intercept=intercept, sample_weight=sample_weight, responses=True)
        factor = 1 if loss == "1/2N" else lam_factor(loss_named(loss), self.n)
        self.lam = nonnegative(lam, "lam") / factor
        self.ridge = nonnegative(ridge, "ridge") / factor
        self.penalty = L1() if penalty is None else penalty
        if not isinstance(self.penalty, Penalty):
            raise InputError(f"penalty must be one such as Groups(...), not {penalty!r}")
        self.penalty.check(self.d)
        self.flat_penalty = self.penalty if self.y.ndim == 1 else self._row_groups()
        """The penalty on w flattened."""

    def _row_groups(self) -> Penalty:
        if not isinstance(self.penalty, L1) or self.penalty.positive:
            raise InputError("several responses take only the l1 penalty, with or without weights")
        rows = np.arange(self.d * self.y.shape[1]).reshape(self.w_shape)
        return Groups(rows.tolist(), self.penalty.weights)

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments() | {"lam": self.lam}
        if self.penalty != L1():
            arguments["penalty"] = self.penalty
        if self.ridge:
            arguments["ridge"] = self.ridge
        return arguments

    @cached_property
    def lam_max(self) -> float:
        """The least lam at which every penalized coefficient is zero."""
        A, t = self.plain
        free = self.flat_penalty.unpenalized(A.shape[1])
        if free.any():
            t = t - A[:, free] @ np.linalg.lstsq(A[:, free], t)[0]
        return self.flat_penalty.dual_norm(t @ A) / self.n

    def _penalty(self, v: Array) -> float:
        return self.lam * self.flat_penalty.value(v)

    def _exact_penalty(self, v: Array) -> tuple[Fraction, Fraction]:
        low, high = self.flat_penalty.exact(v)
        return Fraction(self.lam) * low, Fraction(self.lam) * high

    def _response_size(self) -> float:
        return self.lam / self.column_size if self.column_size else self.lam

    def _dual(self, theta: Array, v: Array) -> tuple[Array, float]:
        A = self.plain[0]
        free = self.flat_penalty.unpenalized(A.shape[1]) | (self.lam == 0)
        if free.any():
            # Scaling cannot restore an equality, so those are met by projection. Under a sign
            # constraint only a positive correlation offends.
            held = np.zeros_like(free) if self.flat_penalty.positive else free
            start, theta = theta, self._orthogonal_to(held, theta)
            while (offending := free & ~held & (theta @ A > 0)).any():
                held = held | offending
                theta = self._orthogonal_to(held, start)
        if self.lam and (size := self.flat_penalty.dual_norm_near(theta @ A, v)) > self.lam:
            theta = theta * (self.lam / size)
        return theta, self._dual_loss(theta)

    def _infeasibility(self, w: Array, accuracy: float) -> Certificate | None:
        if not self.penalty.positive or w.min() >= 0:
            return None
        unit = (2 * self.scale) ** 0.5 / (self.column_size or 1.0)
        sides = AtMost(-float(w.min()), 0.0, accuracy * unit)
        if sides.exceeded_by <= 0:
            return None
        reason = "a coefficient is negative"
        return Certificate(Verdict.VIOLATED, reason, sides, sides.lhs / unit, best=self.reference)

    def _methods(self) -> Iterator[Method]:
        A, t = self.plain
        penalty, weight = self.flat_penalty, self.n * self.lam
        if not (weight or penalty.positive):
            yield lambda: self._solution(np.linalg.lstsq(A, t)[0])
        yield lambda: self._solution(penalty.minimise(A, t, weight))

        from theory_checks.numerics import conic

        def by_cvxpy() -> Any:
            v, residual = conic.penalized(A, t, weight, penalty.model)
            return self._solution(np.maximum(v, 0) if penalty.positive else v, residual)

        yield by_cvxpy
