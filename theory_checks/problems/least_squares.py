"""What the two Lasso forms share: the squared loss, its dual, and the verdict on an objective."""

from __future__ import annotations

import sys
from abc import abstractmethod
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics import exact
from theory_checks.numerics.arrays import EPS, Array, Mask, column_norms, norm, weights_array
from theory_checks.outcome import AtMost, Verdict
from theory_checks.problems.base import Problem, refuse_large
from theory_checks.problems.certificate import Certificate, Intercept, Solution

NEGLIGIBLE = 1e-3
"""An answer whose own gap is this small a part of the allowance needs no reference."""
EXACT_RANK_ENTRIES = 5_000


class LeastSquares(Problem):
    """A problem whose loss is Σ sᵢ(yᵢ − xᵢᵀw − b)²/(2Σs) + ridge·‖w‖²/2.

    `plain` reduces that to ‖t − Av‖²/(2N), for which everything else is written. The reduction
    rounds, so accusations are confirmed on the data as given.
    """

    ridge = 0.0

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
        self.sample_weight: Array | None = None
        if sample_weight is not None:
            self.sample_weight = weights_array(sample_weight, "sample_weight")
            if len(self.sample_weight) != self.n or not self.sample_weight.any():
                raise InputError(f"sample_weight must have {self.n} entries, not all zero")

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        if self.intercept:
            arguments["intercept"] = True
        if self.sample_weight is not None:
            arguments["sample_weight"] = self.sample_weight
        return arguments

    # What each form adds.

    @abstractmethod
    def _penalty(self, v: Array) -> float: ...

    @abstractmethod
    def _exact_penalty(self, v: Array) -> tuple[Fraction, Fraction]:
        """Rationals below and above the penalty."""

    @abstractmethod
    def _dual(self, theta: Array, v: Array) -> tuple[Array, float]:
        """A feasible dual point near `theta`, and its value. `v` is the point θ came from."""

    @abstractmethod
    def _infeasibility(self, w: Array, accuracy: float) -> Certificate | None: ...

    @abstractmethod
    def _response_size(self) -> float:
        """A size for y from lam or the radius, for when y itself is zero."""

    # The reduction.

    @cached_property
    def _means(self) -> tuple[Array, Array]:
        def mean(values: Array) -> Array:
            # Averaging differences from a row leaves a constant column exactly zero.
            row = values[0 if self.sample_weight is None else self.sample_weight.argmax()]
            return np.asarray(row + np.average(values - row, 0, self.sample_weight))

        return mean(self.X), mean(self.y)

    @cached_property
    def plain(self) -> tuple[Array, Array]:
        """(A, t): the loss at the best intercept is ‖t − Av‖²/(2N), where v is w flattened."""
        A, t = self.X, self.y
        if self.intercept:
            A, t = A - self._means[0], t - self._means[1]
        if self.sample_weight is not None:
            roots = np.sqrt(self.sample_weight / self.sample_weight.mean())
            A, t = (A.T * roots).T, (t.T * roots).T
        tasks = self.y[0].size
        if self.ridge or tasks > 1:
            refuse_large(((self.n + self.d * bool(self.ridge)) * tasks, self.d * tasks))
        if self.ridge:
            A = np.vstack([A, np.sqrt(self.n * self.ridge) * np.eye(self.d)])
            t = np.concatenate([t, np.zeros(self.w_shape)])
        if tasks > 1:
            A, t = np.asarray(np.kron(A, np.eye(tasks)), dtype=np.float64), t.ravel()
        return A, t

    @cached_property
    def column_size(self) -> float:
        """K: the largest root mean square of a column."""
        return float(column_norms(self.plain[0]).max()) / self.n**0.5

    def best_intercept(self, w: Array) -> Intercept:
        if not self.intercept:
            return 0.0
        b: Array = self._means[1] - self._means[0] @ w
        return b if b.ndim else float(b)

    # The objective.

    @cached_property
    def scale(self) -> float:
        size = norm(self.plain[1]) or norm(self.y)
        if size:
            return size**2 / (2 * self.n)
        return (self._response_size() or self.column_size or 1.0) ** 2 / 2

    def allowance(self, accuracy: float) -> float:
        """δ: how far above the optimum an answer of this accuracy may be."""
        if not self.intercept:
            return accuracy * self.scale
        rounding = 64 * EPS * norm(self.y)  # of a residual formed from the uncentred y
        return max(accuracy * self.scale, rounding * (norm(self.plain[1]) + rounding) / self.n)

    def objective(self, w: ArrayLike, b: ArrayLike | None = None) -> float:
        """With the loss factor 1/2N, and the best intercept unless one is given."""
        return self._evaluate(*self.point(w, b))[0]

    def _evaluate(self, w: Array, b: Intercept | None = None) -> tuple[float, Array]:
        """The objective and the residual of the plain problem."""
        A, t = self.plain
        v = w.ravel()
        residual = t - A @ v
        value = float(residual @ residual) / (2 * self.n) + self._penalty(v)
        if b is not None:
            value += float(np.square(b - self.best_intercept(w)).sum()) / 2
        return value, residual

    def _exact_objective(self, w: Array, b: Intercept | None) -> tuple[Fraction, Fraction]:
        weights = np.ones(self.n) if self.sample_weight is None else self.sample_weight
        shares = exact.rationals(weights) / exact.l1_norm(weights)
        residual = exact.rationals(self.y) - exact.product(self.X, w)
        if self.intercept:
            residual -= shares @ residual if b is None else exact.rationals(np.asarray(b))
        loss = np.sum(shares @ residual**2) / 2
        if self.ridge:
            loss += Fraction(self.ridge) * np.sum(exact.rationals(w) ** 2) / 2
        low, high = self._exact_penalty(w.ravel())
        return loss + low, loss + high

    # The dual.

    def dual_bound(self, theta: Array) -> float:
        return self._dual(np.asarray(theta, dtype=np.float64), np.zeros(self.w_shape).ravel())[1]

    def _dual_loss(self, theta: Array) -> float:
        return float(theta @ self.plain[1] - self.n / 2 * (theta @ theta))

    def _orthogonal_to(self, columns: Mask, theta: Array) -> Array:
        """θ projected off these columns, or 0 if rounding leaves their span in doubt."""
        span = self.plain[0][:, columns]
        lengths = column_norms(span)
        if not lengths.any():
            return theta
        span = span[:, lengths > 0] / lengths[lengths > 0]
        basis, singular, _ = np.linalg.svd(span, full_matrices=False)
        rank = int((singular > 1e-7 * singular[0]).sum())
        if rank < len(singular) and not self._rank_is(rank, columns):
            return np.zeros_like(theta)
        return np.asarray(theta - basis[:, :rank] @ (theta @ basis[:, :rank]))

    def _rank_is(self, rank: int, columns: Mask) -> bool:
        """Whether the dependence among these columns is exact, and not only up to rounding."""
        if self.ridge:
            return False
        tasks = self.y[0].size
        X = self.X[:, columns[::tasks]]
        X = X if self.sample_weight is None else X[self.sample_weight > 0]
        X = np.c_[X, np.ones(len(X))] if self.intercept else X
        X = np.unique(np.unique(X[:, X.any(axis=0)], axis=0), axis=1)
        expected = rank // tasks + self.intercept
        if expected == min(X.shape):
            return True
        return X.size <= EXACT_RANK_ENTRIES and exact.rank(exact.rationals(X)) == expected

    def _solution(self, v: Array, residual: Array | None = None) -> Solution:
        """A feasible v with its gap. `residual` may be a better guess at Nθ than its own."""
        w = v.reshape(self.w_shape)
        value, own = self._evaluate(w)
        dual, bound = self._dual((own if residual is None else residual) / self.n, v)
        return Solution(w, self.best_intercept(w), dual, value, max(value - bound, 0.0))

    # The verdict.

    def _judge(self, w: Array, b: Intercept | None, accuracy: float) -> Certificate:
        if broken := self._infeasibility(w, accuracy):
            return broken
        allowed = self.allowance(accuracy)
        value, residual = self._evaluate(w, b)
        # Huge coefficients that cancel make the value in floats worthless.
        blur = EPS * self.column_size * float(np.abs(w).sum()) * self.scale**0.5
        if not (np.isfinite(value) and blur <= NEGLIGIBLE * allowed):
            value = _nearest_float(self._exact_objective(w, b)[1])
            residual = np.zeros_like(residual)
        dual, bound = self._dual(residual / self.n, w.ravel())
        best = None if value - bound <= NEGLIGIBLE * allowed else self.reference
        if best and best.objective - best.gap > bound:
            dual, bound = best.dual, best.objective - best.gap
        sides = AtMost(value, bound, allowed)
        excess = max(value - bound, 0.0) * accuracy / allowed
        if sides.exceeded_by <= 0:
            reason = "a dual point bounds the optimum to within the accuracy"
            return Certificate(Verdict.HOLDS, reason, sides, excess, dual=dual)
        if best and value - best.objective > allowed:
            lead = self._exact_objective(w, b)[0] - self._exact_objective(best.w, best.b)[1]
            if lead > allowed:
                sides = AtMost(value, best.objective, allowed)
                excess = _nearest_float(lead * Fraction(accuracy / allowed))
                reason = "a feasible point has a lower objective"
                return Certificate(Verdict.VIOLATED, reason, sides, excess, best=best)
        reason = "no dual point proves it optimal, and no point found beats it by enough"
        return Certificate(Verdict.INCONCLUSIVE, reason, sides, excess)


def _nearest_float(value: Fraction) -> float:
    return float(min(value, Fraction(sys.float_info.max)))
