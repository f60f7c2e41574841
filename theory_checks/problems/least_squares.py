"""What the two Lasso forms share: the squared loss, and the verdict on an objective."""

from __future__ import annotations

import math
import sys
from abc import abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics import design, proximal
from theory_checks.numerics.arrays import (
    EPS,
    LARGEST,
    Array,
    Mask,
    checked_size,
    frozen,
    norm,
    refuse_large,
    weights_array,
)
from theory_checks.outcome import AtMost, Breach, Verdict
from theory_checks.problems.base import Method, Problem
from theory_checks.problems.certificate import UNDECIDED, Certificate, Intercept, Solution
from theory_checks.problems.loss import lam_factor
from theory_checks.problems.penalties.base import MAX_COUPLED
from theory_checks.problems.reduction import Reduction

NEGLIGIBLE = 1e-3
"""An answer whose own gap is this small a part of the allowance needs no reference."""
LOOKS_FROM_AN_ANSWER, LOOKS_FOR_A_SHORTCUT, LOOKS_FOR_A_REFERENCE = 15, 100, 500


class Dual(NamedTuple):
    """A feasible dual point of the reduced problem, and the bound it proves."""

    theta: Array
    bound: float


class LeastSquares(Problem):
    """A problem whose loss is Σ sᵢ(yᵢ − xᵢᵀw − b)²/(2Σs) + ridge·Σ uⱼwⱼ²/2."""

    keeps_sparse = True

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        intercept: bool = False,
        sample_weight: ArrayLike | None = None,
        responses: bool = False,
    ) -> None:
        super().__init__(X, y, responses=responses)
        self.intercept = bool(intercept)
        if sample_weight is not None:
            sample_weight = weights_array(sample_weight, "sample_weight")
            if len(sample_weight) != self.n or not sample_weight.any():
                raise InputError(f"sample_weight must have {self.n} entries, not all zero")
            # A row that does not count must not pass off a y whose squares would underflow.
            checked_size(self.y[sample_weight > 0], "y, on the rows of positive weight,")
        self.sample_weight = sample_weight

    # What each form adds.

    @abstractmethod
    def _penalty(self, v: Array) -> float: ...

    @abstractmethod
    def _exact_penalty(self, v: Array) -> tuple[Fraction, Fraction]:
        """Rationals below and above the penalty."""

    @abstractmethod
    def prox(self, v: Array, step: float) -> Array:
        """The proximal map of the penalty or constraint, whose result is feasible."""

    @abstractmethod
    def _dual(self, theta: Array, v: Array) -> Dual:
        """A feasible dual point near `theta`, which came from the residual of `v`."""

    @abstractmethod
    def _infeasibility(self, w: Array, accuracy: float) -> tuple[Breach, str, AtMost] | None:
        """The constraint that w breaks by more than the accuracy allows, if there is one."""

    @abstractmethod
    def _response_size(self) -> float:
        """A size for y from lam or the radius, for when y itself is zero."""

    def loss_factor(self, loss: str) -> float:
        # The sum of the sample weights takes the place of N.
        rows = self.n if self.sample_weight is None else float(self.sample_weight.sum())
        return lam_factor(loss, rows)

    @property
    def ridge_weights(self) -> Array:
        """u: each column's factor in the ridge term."""
        return np.ones(self.d)

    # The reduction.

    @cached_property
    def _reduced(self) -> Reduction:
        return Reduction(
            self.X, self.y, self.intercept, self.sample_weight, self.ridge, self.ridge_weights
        )

    @cached_property
    def plain(self) -> tuple[Array, Array]:
        """(A, t): the loss at the best intercept is ‖t − Av‖²/(2N), where v is w flattened."""
        refuse_large(self._reduced.A.shape)
        return np.asarray(self._reduced.A), self._reduced.t

    @property
    def unformed(self) -> tuple[design.Design, Array]:
        return self._reduced.A, self._reduced.t

    @property
    def counted_rows(self) -> Mask:
        """The rows of `plain`, less those of the samples whose weight is 0."""
        return self._reduced.counted

    @property
    def column_lengths(self) -> Array:
        """The norms of the columns of A in `plain`, which need not be formed for them."""
        return self._reduced.lengths

    @cached_property
    def column_size(self) -> float:
        """K: the largest root mean square of a column."""
        return float(self._reduced.lengths.max()) / math.sqrt(self.n)

    @cached_property
    def _design_size(self) -> float:
        """‖A‖_F. Rounding adds about 2·EPS of this, at most, to A times a unit vector."""
        if self.is_sparse and self.intercept:  # its means are taken off after each product
            return 3 * norm(self._reduced.lengths)
        return self.X_size if self._reduced.trivial else norm(self._reduced.lengths)

    @property
    def _too_wide_to_factor(self) -> bool:
        return self._reduced.large and math.prod(self.w_shape) > MAX_COUPLED

    def best_intercept(self, w: Array) -> Intercept:
        return self._reduced.best_intercept(w)

    # The objective and its bounds.

    @cached_property
    def scale(self) -> float:
        reduced = self._reduced
        if (reduced.t_sizes > self._centring_errors).any():
            return reduced.t_size**2 / (2 * self.n)
        size = self._response_size() or self.column_size or 1.0
        if level := norm(reduced.y_sizes) / math.sqrt(self.n):
            # y is constant: leave room for dust in w, and little for a wrong b.
            size = max(self._response_size(), level) / 30
        return min(max(size, 1 / LARGEST), LARGEST) ** 2 / 2

    def allowance(self, accuracy: float) -> float:
        errors = self._centring_errors
        return max(accuracy * self.scale, float(errors @ (self._reduced.t_sizes + errors)) / self.n)

    @cached_property
    def _centring_errors(self) -> Array:
        """For each response, the rounding in a residual that is formed from the uncentred y."""
        sizes = self._reduced.y_sizes
        return 64 * EPS * sizes if self.intercept else np.zeros_like(sizes)

    @property
    def _coefficient_size(self) -> float:
        return math.sqrt(2 * self.scale) / (self.column_size or 1.0)

    def objective(self, w: ArrayLike, b: ArrayLike | None = None) -> float:
        """With the loss factor 1/2N, and the best intercept unless one is given."""
        return self._evaluate(*self.point(w, b))[0]

    def _evaluate(
        self, w: Array, b: Intercept | None = None, sharper_than: float | None = None
    ) -> tuple[float, float, Array]:
        """The objective, how far rounding may have moved it, and the reduced residual."""
        reduced, v = self._reduced, w.ravel()
        residual = reduced.t - design.times(reduced.A, v)
        size = norm(residual)
        value = size * size / (2 * self.n) + self._penalty(v)
        noise = 2 * EPS * (self._design_size * norm(v) + reduced.t_size)
        rounding = noise * (size + noise) / self.n + 2 * EPS * value
        if self.intercept:
            missed = 0.0 if b is None else norm(np.asarray(b - self.best_intercept(w)))
            noise = reduced.intercept_rounding(w)
            value, rounding = value + missed * missed / 2, rounding + noise * (missed + noise)
        # Huge coefficients that cancel make the value in floats worthless.
        far_off = 2 * self.scale < value < math.inf and rounding <= 1e-10 * value
        if sharper_than is not None and not (rounding <= sharper_than or far_off):
            value = _nearest_float(self._exact_objective(w, b)[1])
            rounding = EPS * value
        return value, rounding, residual

    def _exact_objective(self, w: Array, b: Intercept | None) -> tuple[Fraction, Fraction]:
        loss, (low, high) = self._reduced.exact_loss(w, b), self._exact_penalty(w.ravel())
        return loss + low, loss + high

    def dual_bound(self, theta: ArrayLike) -> float:
        theta = self._reduced.dual_for_t(self._dual_point(theta))
        if len(theta) > self.y.size:  # the ridge's rows take up what the penalty cannot
            excess = self.prox(theta @ self._reduced.A, 1.0)
            theta[self.y.size :] = self._reduced.dual_for_ridge(excess)
        return self._dual(theta, np.zeros(self.w_shape).ravel()).bound

    def usual_gap(self, w: Array) -> float:
        return self._solution(w.ravel()).gap

    def gradient_step(self, w: Array) -> tuple[Array, float]:
        v, step = w.ravel(), self.n / (self._design_size**2 or 1.0)
        correlations = self._evaluate(w)[2] @ self._reduced.A / self.n
        return self.prox(v + step * correlations, step) - v, step

    def _solution(self, v: Array, residual: Array | None = None) -> Solution:
        """A feasible v with its gap. `residual` may be a better guess at Nθ than its own."""
        if not math.isfinite(norm(v)):
            raise ArithmeticError("the method diverged")
        w = frozen(v.reshape(self.w_shape))
        value, _, own = self._evaluate(w, None, 1e-11 * self.scale)
        theta, bound = self._dual((own if residual is None else residual) / self.n, v)
        dual = self._reduced.dual_for_y(theta)
        return Solution(w, self.best_intercept(w), dual, value, max(value - bound, 0.0))

    def _descent(self, v: Array, looks: int) -> Iterator[Solution]:
        points = proximal.descend(
            self._reduced.A,
            self._reduced.t,
            lambda v, step: self.prox(v, step * self.n),
            v,
            step=1 / (self.n * self.column_size**2 or 1.0),
        )
        return map(self._solution, islice(points, looks))

    def _shortcuts(self) -> Iterator[Method]:
        """Newton's method on groups takes seconds at sizes that descent often ends in a moment."""
        has_groups = self.y.ndim > 1 or getattr(self.penalty, "has_closed_form_prox", False)
        if has_groups and self.is_large and self.level:
            yield lambda: self._descended(np.zeros(self.w_shape).ravel(), LOOKS_FOR_A_SHORTCUT)

    def _descended(self, v: Array, looks: int = LOOKS_FOR_A_REFERENCE) -> Solution:
        found = self._solution(v)
        path = self._descent(v, looks)
        while not self._is_certified(found) and (further := next(path, None)):
            found = further
        return found

    # The verdict.

    def _judge(self, w: Array, b: Intercept | None, accuracy: float) -> Certificate:
        if broken := self._infeasibility(w, accuracy):
            breach, reason, sides = broken
            excess = accuracy * (sides.lhs - sides.rhs) / sides.slack
            best = None if self._too_wide_to_factor else self.reference
            return Certificate(Verdict.VIOLATED, reason, sides, excess, best=best, breach=breach)
        allowed = self.allowance(accuracy)
        value, rounding, residual = self._evaluate(w, b, NEGLIGIBLE * allowed)
        sane = value <= 2 * self.scale and math.isfinite(norm(residual))
        theta, bound = self._dual(residual / self.n, w.ravel()) if sane else (0 * self.y, 0.0)
        dual = self._reduced.dual_for_y(theta) if sane else theta
        # The answer's own gap can overstate its error by far, so a reference sharpens `excess`.
        if value + rounding - bound > allowed * (1 if self._too_wide_to_factor else NEGLIGIBLE):
            for rival in self._rivals_from(w.ravel() * sane):
                if rival.objective - rival.gap > bound:
                    dual, bound = rival.dual, rival.objective - rival.gap
                if value + rounding - bound <= allowed:
                    break
                if (
                    value - rival.objective > allowed
                    and (lead := self._lead(w, b, rival)) > allowed
                ):
                    sides = AtMost(value, rival.objective, allowed)
                    excess = _nearest_float(lead * Fraction(accuracy / allowed))
                    reason = "a feasible point has a lower objective"
                    return Certificate(
                        Verdict.VIOLATED, reason, sides, excess, best=rival, breach=Breach.OBJECTIVE
                    )
        sides, excess = AtMost(value, bound, allowed), max(value - bound, 0.0) * accuracy / allowed
        if value + rounding - bound <= allowed:
            reason = "a dual point bounds the optimum to within the accuracy"
            return Certificate(Verdict.HOLDS, reason, sides, excess, dual=dual)
        return Certificate(Verdict.INCONCLUSIVE, UNDECIDED, sides, excess)

    def _rivals_from(self, v: Array) -> Iterator[Solution]:
        if self._too_wide_to_factor:  # a few steps downhill mostly settle it, and far sooner
            yield from self._descent(v, LOOKS_FROM_AN_ANSWER)
        yield from self._rivals()

    def _lead(self, w: Array, b: Intercept | None, rival: Solution) -> Fraction:
        """By at least how much the rival is better, with no rounding."""
        return self._exact_objective(w, b)[0] - self._exact_objective(rival.w, rival.b)[1]


def _nearest_float(value: Fraction) -> float:
    return float(min(value, Fraction(sys.float_info.max)))
