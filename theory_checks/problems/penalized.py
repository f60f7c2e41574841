"""The penalized form: minimise ‖y − Xw‖²/(2N) + lam·Ω(w)."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import EPS, Array, Mask, least_squares, nonnegative, norm
from theory_checks.problems.base import FINEST_ACCURACY, Method, Notation, Problem
from theory_checks.problems.certificate import Certificate, Intercept, Solution
from theory_checks.problems.constraints import (
    Broken,
    dual_for_free,
    given_penalty,
    not_excluded,
    wrong_sign,
)
from theory_checks.problems.least_squares import Dual, LeastSquares
from theory_checks.problems.loss import loss_named
from theory_checks.problems.penalties import L1, Groups, Penalty
from theory_checks.problems.reduction import Reduction


class Penalized(LeastSquares):
    """The Lasso, or the same loss under another `penalty`.

    `ridge` adds ridge·‖w‖²/2, as in the elastic net. With `weighted_ridge` it adds
    ridge·Σ uⱼwⱼ²/2, where u is the weights of the l1 penalty. With several responses, y is N × T,
    w is d × T, and the penalty is the sum of the norms of w's rows. `loss` is the factor on the
    squared loss for which `lam` and `ridge` are given; they are stored for 1/2N.
    `positive` adds the constraint w ≥ 0. An infinite weight holds its coefficients at 0.
    """

    form = "penalized"
    notation = Notation(
        "{loss} + lam·{penalty}", "objective", "−min w ≤ 0", "have a negative coefficient"
    )
    level_name = "lam"
    parts = (
        *("noise", "intercept", "sample_weight", "responses"),
        *("penalty", "weights", "positive", "ridge", "l1_ratio"),
    )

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
        weighted_ridge: bool = False,
        positive: bool | None = None,
    ) -> None:
        super().__init__(X, y, intercept=intercept, sample_weight=sample_weight, responses=True)
        factor = 1 if loss == "1/2N" else self.loss_factor(loss_named(loss))
        self.lam = nonnegative(lam, "lam") / factor
        self.ridge = nonnegative(ridge, "ridge") / factor
        self.penalty = given_penalty(penalty, positive)
        self.penalty.check(self.d)
        self.weighted_ridge = bool(weighted_ridge)
        if self.weighted_ridge and not isinstance(self.penalty, L1):
            raise InputError(
                f"weighted_ridge takes the weights of the l1 penalty, not of {self.penalty.kind}"
            )
        self.excluded = self.penalty.excluded(self.d)
        """The features that an infinite weight holds at zero."""
        self.flat_penalty = (self.penalty if self.y.ndim == 1 else self._row_groups()).finite()
        """The penalty on w flattened, for the `plain` data. Its weights are finite."""

    def _row_groups(self) -> Penalty:
        if not isinstance(self.penalty, L1):
            raise InputError("several responses take only the l1 penalty, with or without weights")
        rows = np.arange(self.d * self.y.shape[1]).reshape(self.w_shape)
        return Groups(rows.tolist(), self.penalty.weights, self.penalty.positive)

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        if self.penalty != L1():
            arguments["penalty"] = self.penalty
        if self.ridge:
            arguments["ridge"] = self.ridge
        if self.weighted_ridge:
            arguments["weighted_ridge"] = True
        return arguments

    @property
    def ridge_weights(self) -> Array:
        if self.weighted_ridge and isinstance(self.penalty, L1):
            return self.penalty.finite().each_weight(self.d)
        return super().ridge_weights

    # Infinite weights. A feature whose column is blank has the coefficient 0 at any finite weight,
    # so blanking the excluded columns gives an ordinary problem with the same optimum.

    @cached_property
    def _blanked(self) -> Self:
        return self.replace(X=self.X * ~self.excluded, penalty=self.penalty.finite())

    @cached_property
    def _reduced(self) -> Reduction:
        return self._blanked._reduced if self.excluded.any() else super()._reduced

    @cached_property
    def _design_size(self) -> float:
        return self._blanked._design_size if self.excluded.any() else super()._design_size

    def _without_excluded(self, w: Array) -> Array:
        """w, flattened or not, with exact zeros for the excluded features."""
        if not self.excluded.any():
            return w
        return np.where(self.excluded[:, None], 0.0, w.reshape(self.d, -1)).reshape(w.shape)

    def _use_of_excluded(self, w: Array, accuracy: float) -> Broken | None:
        if not w[self.excluded].any():
            return None
        # The excluded columns count here, or a long one could carry the fit as if it were dust.
        size = self.replace(penalty=self.penalty.finite())._coefficient_size
        return not_excluded(w[self.excluded], accuracy * size)

    def objective(self, w: ArrayLike, b: ArrayLike | None = None) -> float:
        """It is infinite if a coefficient of infinite weight is more than rounding."""
        w, b = self.point(w, b)
        if self._use_of_excluded(w, FINEST_ACCURACY):
            return math.inf
        return super().objective(self._without_excluded(w), b)

    def _solution(self, v: Array, residual: Array | None = None) -> Solution:
        return super()._solution(self._without_excluded(v), residual)

    def _judge(self, w: Array, b: Intercept | None, accuracy: float) -> Certificate:
        is_dust = not self._use_of_excluded(w, accuracy)
        return super()._judge(self._without_excluded(w) if is_dust else w, b, accuracy)

    # The level.

    @cached_property
    def lam_max(self) -> float:
        """The least lam at which every penalized coefficient is zero."""
        A, t, penalty = self._reduced.A, self._reduced.t, self.flat_penalty
        if (free := penalty.unpenalized(A.shape[1])).any():
            t = t - A[:, free] @ self._unpenalized_fit(A[:, free])
        return penalty.dual_norm(t @ A) / self.n

    @classmethod
    def implied_level(cls, data: Problem, w: Array) -> float:
        penalty = data.flat_penalty if isinstance(data, Penalized) else data.penalty
        return float(data.correlations(w) @ w.ravel()) / penalty.value(w.ravel())

    def implied_ridge(self, w: Array) -> float:
        surplus = float(self.correlations(w) @ w.ravel()) - self._penalty(w.ravel())
        size = float((self.ridge_weights @ w**2).sum())
        return max(self.ridge + surplus / (size or 1.0), 0.0)

    @staticmethod
    def level_unit(x_unit: float, y_unit: float) -> float:
        return x_unit * y_unit

    @property
    def level_range(self) -> float:
        return self.lam_max

    def is_nearly_unpenalized(self, share: float = 0.0) -> bool:
        return not self.lam or bool(share and self.lam <= share * self.lam_max)

    def level_properties(self, active: Mask, first_correlations: Array) -> dict[str, object]:
        lam, top = self.lam, self.lam_max
        return {
            "zero-lam": not lam,
            "lam-above-max": lam >= top * (1 - 1e-12),
            "lam-near-max": 0.85 * top < lam < top * (1 - 1e-12),
            "small-lam": lam < 0.04 * top,
            "tiny-lam": lam < 1e-6,
            "zero-weight": self.penalty.unpenalized(self.d).any(),
            "late-feature": (active & (first_correlations < self.n * lam)).any(),
        }

    def solver_level(self, loss: str, l1_ratio: float) -> float:
        return self.lam * self.loss_factor(loss) / l1_ratio

    def solver_keywords(self, loss: str, l1_ratio: float) -> dict[str, Any]:
        keywords = super().solver_keywords(loss, l1_ratio) | self.penalty.solver_keywords()
        if self.ridge and l1_ratio == 1:  # an elastic net has its ridge term from l1_ratio
            keywords["ridge"] = self.ridge * self.loss_factor(loss)
        return keywords

    def rescaled(self, x_unit: float, y_unit: float) -> Self:
        return super().rescaled(x_unit, y_unit).replace(ridge=self.ridge * x_unit**2)

    def level_for_truth(self, w_star: Array) -> float:
        """The noise level m, or without noise a hundredth of lam_max."""
        return self.flat_penalty.dual_norm(self.correlations(w_star)) or self.lam_max / 100

    def truth_behind(self, solution: Array) -> Array:
        """Least squares on the solution's support."""
        truth, (A, t) = solution.flatten(), self.plain
        if (support := truth != 0).any():
            truth[support] = np.linalg.lstsq(A[:, support], t)[0]
        return truth.reshape(solution.shape)

    def _unpenalized_fit(self, A: Array) -> Array:
        t = self._reduced.t
        return L1(positive=True).minimise(A, t, 0) if self.penalty.positive else least_squares(A, t)

    @cached_property
    def _free(self) -> Mask | None:
        """The coefficients that cost nothing, if there are any."""
        free = self.flat_penalty.unpenalized(self._reduced.A.shape[1])
        return free | (self.lam == 0) if self.lam == 0 or np.count_nonzero(free) else None

    def _penalty(self, v: Array) -> float:
        return self.lam * self.flat_penalty.value(v)

    def _exact_penalty(self, v: Array) -> tuple[Fraction, Fraction]:
        low, high = self.flat_penalty.exact(v)
        return Fraction(self.lam) * low, Fraction(self.lam) * high

    def _response_size(self) -> float:
        return self.lam / self.column_size if self.column_size else self.lam

    def prox(self, v: Array, step: float) -> Array:
        return self._without_excluded(self.flat_penalty.prox(v, step * self.lam))

    def _dual(self, theta: Array, v: Array) -> Dual:
        reduced, penalty = self._reduced, self.flat_penalty
        bound_error = 0.0
        if self._free is not None:
            theta, bound_error = dual_for_free(reduced, self._free, theta, penalty.positive)
        if not self.lam:
            return Dual(theta, reduced.dual_value(theta) - bound_error)
        rounding = 2 * EPS * self._design_size * norm(theta) / penalty.least_weight(len(v))
        size = penalty.dual_norm_near(theta @ reduced.A, v) * (1 + 8 * EPS) + rounding
        scaled = theta * (self.lam / size) if size > self.lam else theta
        best = Dual(scaled, reduced.dual_value(scaled) - bound_error)
        if rounding > 1e-9 * self.lam and not reduced.large:
            # So small a lam is lost in rounding, and the bound for lam = 0 may be better.
            every = np.ones(len(v), dtype=bool)
            free, bound_error = dual_for_free(reduced, every, theta, penalty.positive)
            if reduced.dual_value(free) - bound_error > best.bound:
                return Dual(free, reduced.dual_value(free) - bound_error)
        return best

    def _infeasibility(self, w: Array, accuracy: float) -> Broken | None:
        if broken := self._use_of_excluded(w, accuracy):
            return broken
        return wrong_sign(w, accuracy * self._coefficient_size) if self.penalty.positive else None

    def _methods(self) -> Iterator[Method]:
        A, t = self._reduced.A, self._reduced.t
        penalty = self.flat_penalty
        # Any larger weight has the same solution, and only strains the methods.
        ample = 2 * self._design_size * self._reduced.t_size / penalty.least_weight(A.shape[1])
        weight = min(self.n * self.lam, ample)
        if self._free is not None and self._free.all():
            penalty, weight = L1(positive=penalty.positive), 0.0
            yield lambda: self._solution(self._unpenalized_fit(self.plain[0]))
        if self._too_wide_to_factor:
            yield lambda: self._descended(penalty.minimise(A, t, weight))
            return
        yield lambda: self._solution(penalty.minimise(A, t, weight))
        if isinstance(penalty, L1):
            from theory_checks.numerics import least_distance

            thresholds = weight * penalty.each_weight(A.shape[1])
            yield lambda: self._solution(
                least_distance.penalized(*self.plain, thresholds, penalty.positive)
            )
        if not self._reduced.large:
            yield lambda: self._by_cvxpy(penalty, weight)

    def _by_cvxpy(self, penalty: Penalty, weight: float) -> Solution:
        from theory_checks.numerics import conic

        v, residual = conic.penalized(*self.plain, weight, penalty.model)
        return self._solution(np.maximum(v, 0) if penalty.positive else v, residual)
