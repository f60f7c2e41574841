"""The penalty whose supports are intervals."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Self

import numpy as np

from theory_checks.numerics.arrays import Array, Indices, norm
from theory_checks.problems.penalties.base import options
from theory_checks.problems.penalties.group_norms import GroupNorms, Layout
from theory_checks.problems.penalties.tree import Tree


class Intervals(GroupNorms):
    """The sum of the norms of every prefix and every suffix of w. The whole of w counts once."""

    kind = "intervals"

    def __init__(self, positive: bool = False) -> None:
        self.positive = bool(positive)

    def arguments(self) -> dict[str, Any]:
        return options(None, self.positive)

    def layout(self, d: int) -> Layout:
        return _prefixes_and_suffixes(d)

    def dual_norm(self, v: Array) -> float:
        v = self.feasible(v)
        if not v.any():
            return 0.0
        # Fitting the single row v finds the direction in which vᵀw / Ω(w) is largest.
        row = v / norm(v)
        best = self.minimise(row[None], np.ones(1), 0.5 / self.value(row))
        return self._split(v, best)

    def dual_norm_near(self, v: Array, w: Array) -> float:
        return self._split(self.feasible(v), w) if w.any() else self.dual_norm(v)

    def _split(self, v: Array, w: Array) -> float:
        """Share v between the prefixes and the suffixes, as a subgradient at w is shared.

        Each of the two families is a chain, whose dual norm is exact, and any sharing gives an
        upper bound.
        """
        chain = _chain(len(v))
        squares = np.square(w / (np.abs(w).max() or 1.0)) + 1e-200
        pulls = [
            (chain.layout(len(v)).weights / np.sqrt(side.cumsum()))[::-1].cumsum()[::-1]
            for side in (squares, squares[::-1])
        ]
        share = v * (pulls[0] / (pulls[0] + pulls[1][::-1]))
        return max(chain.dual_norm(share), chain.dual_norm((v - share)[::-1]))

    def restricted(self, columns: Indices) -> Self:
        return self


@lru_cache(maxsize=64)
def _prefixes_and_suffixes(d: int) -> Layout:
    whole = np.arange(d)
    return Layout([whole[: j + 1] for j in range(d)] + [whole[j:] for j in range(1, d)])


@lru_cache(maxsize=64)
def _chain(d: int) -> Tree:
    """The prefixes as a tree, with half the weight of the group that the suffixes share."""
    return Tree([*range(1, d), -1], [1.0] * (d - 1) + [0.5])
