"""The fused Lasso's penalty, whose solutions come in constant runs."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, Self

import numpy as np

from theory_checks.errors import InputError
from theory_checks.numerics import active_set, exact
from theory_checks.numerics.arrays import Array, Indices, Mask, column_norms, nonnegative, norm
from theory_checks.numerics.design import Design
from theory_checks.problems.penalties.base import Penalty, options

ROUNDS = 300


class Fused(Penalty):
    """sparsity·Σ|wⱼ| + smoothness·Σ|wⱼ₊₁ − wⱼ|.

    The corners of its unit ball are runs of equal coefficients, so it is a weighted l1 norm over
    all runs.
    """

    kind = "fused"

    def __init__(
        self, sparsity: float = 1.0, smoothness: float = 1.0, positive: bool = False
    ) -> None:
        self.positive = bool(positive)
        self.sparsity = nonnegative(sparsity, "sparsity")
        self.smoothness = nonnegative(smoothness, "smoothness")
        if not self.sparsity:
            raise InputError("sparsity must be above zero: total variation alone is not a norm")

    def arguments(self) -> dict[str, Any]:
        factors = {"sparsity": self.sparsity, "smoothness": self.smoothness}
        return factors | options(None, self.positive)

    def terms(self, w: Array) -> Array:
        return np.append(self.sparsity * np.abs(w), self.smoothness * np.abs(w[1:] - w[:-1]))

    def exact(self, w: Array) -> tuple[Fraction, Fraction]:
        whole, unit = exact.integers(w)
        size, jumps = int(np.abs(whole).sum()), int(np.abs(np.diff(whole)).sum())
        value = (Fraction(self.sparsity) * size + Fraction(self.smoothness) * jumps) * unit
        return value, value

    def unpenalized(self, d: int) -> Mask:
        return np.zeros(d, dtype=bool)

    def least_weight(self, d: int) -> float:
        return self.sparsity

    def _costs(self, d: int) -> Array:
        """At [i, j], Ω of the run of ones from i to j; infinite if j is before i."""
        first, last = np.arange(d)[:, None], np.arange(d)
        edges = self.smoothness * (first > 0) + self.smoothness * (last < d - 1)
        return np.where(first <= last, self.sparsity * (last - first + 1) + edges, np.inf)

    def _pulls(self, v: Array) -> Array:
        """At [i, j], how strongly v draws the run from i to j in a direction that is allowed."""
        return np.abs(self.feasible(_run_sums(v)))

    def dual_norm(self, v: Array) -> float:
        return float((self._pulls(v) / self._costs(len(v))).max())

    def compatibility(self, truth: Array) -> float:
        identity, active = np.eye(len(truth)), self.terms(truth) > 0
        if not active.any():
            return 0.0
        rows = np.vstack([identity, np.diff(identity, axis=0)])[active]
        weights = np.repeat([self.sparsity, self.smoothness], [len(truth), len(truth) - 1])
        return norm(weights[active]) * float(np.linalg.norm(rows, 2))

    def minimise(self, A: Design, t: Array, weight: float) -> Array:
        A, d = np.asarray(A), A.shape[1]
        costs, at = self._costs(d), np.arange(d)
        runs, v = np.zeros(0, dtype=np.intp), np.zeros(d)  # a run is a flat index into `costs`
        for _ in range(ROUNDS):
            strength = self._pulls((t - A @ v) @ A) / costs
            level = strength.flat[runs].max(initial=weight) * (1 + 1e-12)
            best = np.r_[at * d + strength.argmax(axis=1), strength.argmax(axis=0) * d + at]
            entering = best[strength.flat[best] > level]
            if not entering.size:
                break
            previous, runs = runs, np.union1d(runs, entering)
            shapes = (runs[:, None] // d <= at) & (at <= runs[:, None] % d)
            heights = active_set.penalized(
                A @ shapes.T, t, weight * costs.flat[runs], self.positive
            )
            runs, v = runs[heights != 0], (shapes * heights[:, None]).sum(axis=0)
            if np.array_equal(runs, previous):
                break
        return self.feasible(self._refined(A, t, weight, v))

    def _refined(self, A: Array, t: Array, weight: float, v: Array) -> Array:
        """A small coefficient may be a difference of tall runs. One Newton step mends it."""
        jumps = np.sign(np.diff(v))
        labels = np.r_[0, np.cumsum(jumps != 0)]
        pieces = np.unique(labels[v != 0]) == labels[:, None]
        B = A @ pieces
        lengths = column_norms(B)
        if not (lengths.size and lengths.all()):
            return v
        slope = self.sparsity * np.sign(v) - self.smoothness * np.diff(np.r_[0, jumps, 0])
        missed = ((t - A @ v) @ A - weight * slope) @ pieces / lengths
        cosines = (B / lengths).T @ (B / lengths)
        step = pieces @ (np.linalg.lstsq(cosines, missed, 1e-10)[0] / lengths)
        return np.asarray(v + step) if norm(step) <= 1e-9 * norm(v) else v

    def model(self, v: Any) -> tuple[Any, list[Any]]:
        import cvxpy as cp

        jumps = cp.norm1(cp.diff(v)) if v.size > 1 else 0.0
        return self.sparsity * cp.norm1(v) + self.smoothness * jumps, [
            v >= 0
        ] if self.positive else []

    def restricted(self, columns: Indices) -> Self:
        return self


def _run_sums(v: Array) -> Array:
    """At [i, j], the sum of v from i to j."""
    at = np.arange(len(v))
    return np.asarray((v * (at[:, None] <= at)).cumsum(axis=1))
