"""What the sums of norms of groups of coefficients share, whether or not the groups overlap."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from theory_checks.errors import InputError
from theory_checks.numerics import exact, group_newton
from theory_checks.numerics.arrays import Array, Indices, Mask, norm
from theory_checks.numerics.design import Design
from theory_checks.problems.penalties.base import Penalty, least_positive, penalty_weights, weighted


class Layout:
    """Nonempty groups laid end to end, with their weights."""

    def __init__(self, groups: Sequence[list[int] | Indices], weights: Array | None = None) -> None:
        self.sizes = np.array([len(group) for group in groups])
        self.starts = self.sizes.cumsum() - self.sizes
        self.indices: Indices = np.concatenate(groups)
        self.weights = np.ones(len(groups)) if weights is None else weights

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(values[self.indices], self.starts)

    def norms(self, w: Array) -> Array:
        return np.asarray(np.sqrt(self.sums(w * w)))

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each coefficient, the sum of these values over the groups that hold it."""
        return np.bincount(self.indices, values.repeat(self.sizes))

    def members(self) -> Array:
        """A row of 0 and 1 for each group."""
        members = np.zeros((len(self.sizes), self.indices.max() + 1))
        members[np.arange(len(members)).repeat(self.sizes), self.indices] = 1.0
        return members


class GroupNorms(Penalty):
    """Σ ωᵢ‖w[groupᵢ]‖₂."""

    has_closed_form_prox = False

    @abstractmethod
    def layout(self, d: int) -> Layout: ...

    def terms(self, w: Array) -> Array:
        layout = self.layout(len(w))
        return weighted(layout.weights, layout.norms(w))

    def exact(self, w: Array) -> tuple[Fraction, Fraction]:
        layout, (whole, unit) = self.layout(len(w)), exact.integers(w)
        roots = np.array([exact.sqrt_bounds(square) for square in layout.sums(whole * whole)])
        low, high = exact.rationals(layout.weights) @ roots * unit
        return low, high

    def unpenalized(self, d: int) -> Mask:
        layout = self.layout(d)
        return ~layout.spread(layout.weights).astype(bool)

    def excluded(self, d: int) -> Mask:
        if self.weights is None:
            return super().excluded(d)
        return self.layout(d).spread(np.isinf(self.weights)).astype(bool)

    def least_weight(self, d: int) -> float:
        return least_positive(self.layout(d).weights)

    def compatibility(self, truth: Array) -> float:
        layout, active = self.layout(len(truth)), self.terms(truth) > 0
        return norm(layout.weights[active]) * float(np.sqrt(layout.spread(active).max()))

    def minimise(self, A: Design, t: Array, weight: float) -> Array:
        A, layout = np.asarray(A), self.layout(A.shape[1])
        v = group_newton.minimise(A, t, layout.members(), weight * layout.weights, self.positive)
        # Newton's method is slow to reach zero from exactly lam_max.
        if norm(A @ v) < 1e-6 * norm(t) and self.dual_norm(t @ A) <= weight * (1 + 1e-12):
            return np.zeros(len(v))
        return self._snapped(A, t, weight, v)

    def _snapped(self, A: Array, t: Array, weight: float, v: Array) -> Array:
        """v with exact zeros, where Newton's method left groups that are only tiny."""
        if self.has_closed_form_prox:
            step = 1 / (norm(A) ** 2 or 1.0)
            return self.prox(v + step * ((t - A @ v) @ A), step * weight)
        # Without a closed form, `prox` calls `minimise`, so it cannot be used here.
        layout = self.layout(len(v))
        negligible = layout.norms(v) * norm(A) <= 1e-12 * norm(t)
        return np.where(layout.spread(negligible), 0.0, self.feasible(v))

    def model(self, v: Any) -> tuple[Any, list[Any]]:
        import cvxpy as cp

        layout = self.layout(v.size)
        norms = [cp.norm2(v[group]) for group in np.split(layout.indices, layout.starts[1:])]
        return layout.weights @ cp.hstack(norms), [v >= 0] if self.positive else []


def one_weight_each(weights: ArrayLike | None, count: int, what: str) -> Array | None:
    if weights is None:
        return None
    checked = penalty_weights(weights)
    if len(checked) != count:
        raise InputError(f"there are {count} {what}, but {len(checked)} weights")
    return checked
