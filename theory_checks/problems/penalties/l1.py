"""The l1 norm, with optional weights and a sign constraint."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics import active_set, exact
from theory_checks.numerics.arrays import Array, Indices, Mask, norm
from theory_checks.numerics.design import Design
from theory_checks.problems.penalties.base import (
    Penalty,
    least_positive,
    options,
    penalty_weights,
    thresholds,
    weighted,
)


class L1(Penalty):
    """Σ weightsⱼ·|wⱼ|. A weight may be zero, or infinite to hold its coefficient at 0."""

    kind = "l1"

    def __init__(self, weights: ArrayLike | None = None, positive: bool = False) -> None:
        self.weights = None if weights is None else penalty_weights(weights)
        self.positive = bool(positive)

    def arguments(self) -> dict[str, Any]:
        return options(self.weights, self.positive)

    @property
    def size(self) -> int | None:
        return None if self.weights is None else len(self.weights)

    def check(self, d: int) -> None:
        if self.weights is not None and len(self.weights) != d:
            raise InputError(f"X has {d} columns, but there are {len(self.weights)} weights")

    @property
    def norm_name(self) -> str:
        return "l1 norm" if self.weights is None else "weighted l1 norm"

    def each_weight(self, d: int) -> Array:
        return np.ones(d) if self.weights is None else self.weights

    def terms(self, w: Array) -> Array:
        return np.abs(w) if self.weights is None else weighted(self.weights, np.abs(w))

    def exact(self, w: Array) -> tuple[Fraction, Fraction]:
        if self.weights is None:
            value = exact.l1_norm(w)
        else:
            value = exact.product(self.weights[None], np.abs(w))[0]
        return value, value

    def unpenalized(self, d: int) -> Mask:
        return np.zeros(d, dtype=bool) if self.weights is None else self.weights == 0

    def excluded(self, d: int) -> Mask:
        return np.isinf(self.each_weight(d))

    def least_weight(self, d: int) -> float:
        return 1.0 if self.weights is None else least_positive(self.weights)

    def dual_norm(self, v: Array) -> float:
        sizes = v if self.positive else np.abs(v)
        if self.weights is not None:
            sizes = sizes[self.weights > 0] / self.weights[self.weights > 0]
        return float(sizes.max(initial=0.0))

    def prox(self, v: Array, step: float) -> Array:
        limits = thresholds(self.each_weight(len(v)), step)
        return v - np.clip(v, -np.inf if self.positive else -limits, limits)

    def compatibility(self, truth: Array) -> float:
        return norm(self.each_weight(len(truth))[truth != 0])

    def minimise(self, A: Design, t: Array, weight: float) -> Array:
        return active_set.penalized(A, t, weight * self.each_weight(A.shape[1]), self.positive)

    def model(self, v: Any) -> tuple[Any, list[Any]]:
        import cvxpy as cp

        return self.each_weight(v.size) @ cp.abs(v), [v >= 0] if self.positive else []

    def restricted(self, columns: Indices) -> Self:
        return type(self)(None if self.weights is None else self.weights[columns], self.positive)
