"""The group Lasso's penalty."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import Array, Indices, index_list
from theory_checks.numerics.design import Design
from theory_checks.numerics.gram import MOST_COLUMNS
from theory_checks.numerics.pivoting import largest
from theory_checks.problems.penalties.base import options, thresholds
from theory_checks.problems.penalties.group_norms import GroupNorms, Layout, one_weight_each

ALL_AT_ONCE = 80
"""Past this many coefficients, it pays to solve on a working set of groups."""


class Groups(GroupNorms):
    """Σ weightsᵢ·‖w[groupsᵢ]‖₂, with each coefficient in one group. Weights are as in `L1`."""

    kind = "groups"
    has_closed_form_prox = True

    def __init__(
        self,
        groups: Iterable[Iterable[int]],
        weights: ArrayLike | None = None,
        positive: bool = False,
    ) -> None:
        if not np.iterable(groups):
            raise InputError(f"groups must be lists of indices like [[0, 1], [2]], not {groups!r}")
        self.groups = [index_list(group, "each group") for group in groups]
        if not (self.groups and all(self.groups)):
            raise InputError("there must be at least one group, and no group may be empty")
        self._counts = Counter(j for group in self.groups for j in group)
        if repeated := [j for j, count in self._counts.items() if count > 1]:
            raise InputError(f"groups must not overlap, but index {repeated[0]} appears twice")
        if min(self._counts) < 0:
            raise InputError(f"group index {min(self._counts)} is out of range: they start at 0")
        self.weights = one_weight_each(weights, len(self.groups), "groups")
        self.positive = bool(positive)
        self._layout = Layout(self.groups, self.weights)

    def arguments(self) -> dict[str, Any]:
        return {"groups": [*map(list, self.groups)]} | options(self.weights, self.positive)

    @property
    def size(self) -> int:
        return len(self._counts)

    def check(self, d: int) -> None:
        if max(self._counts) >= d:
            raise InputError(f"group index {max(self._counts)} is out of range for {d} columns")
        if len(self._counts) < d:
            missing = min(set(range(d)).difference(self._counts))
            raise InputError(
                f"column {missing} is in no group; to leave it unpenalized, "
                "give it a group of weight 0"
            )

    def layout(self, d: int) -> Layout:
        return self._layout

    def dual_norm(self, v: Array) -> float:
        norms, weights = self._layout.norms(self.feasible(v)), self._layout.weights
        return float((norms[weights > 0] / weights[weights > 0]).max(initial=0.0))

    def prox(self, v: Array, step: float) -> Array:
        v = self.feasible(v)
        norms = self._layout.norms(v)
        limits = thresholds(self._layout.weights, step)
        kept = np.maximum(norms - limits, 0.0) / np.where(norms, norms, 1.0)
        return np.asarray(v * self._layout.spread(kept))

    def minimise(self, A: Design, t: Array, weight: float) -> Array:
        if A.shape[1] <= ALL_AT_ONCE:
            return super().minimise(A, t, weight)
        layout, v = self._layout, np.zeros(A.shape[1])
        working = np.zeros(len(self.groups), dtype=bool)
        while True:
            violation = layout.norms(self.feasible((t - A @ v) @ A)) - weight * layout.weights
            entering = largest(violation * ~working, max(15, int(working.sum())))
            working[entering] = True
            columns = np.flatnonzero(layout.spread(working))
            if not entering.size or len(columns) > MOST_COLUMNS:
                return v
            v[columns] = GroupNorms.minimise(self.restricted(columns), A[:, columns], t, weight)

    def restricted(self, columns: Indices) -> Self:
        position = {int(j): at for at, j in enumerate(columns)}
        groups = [[position[j] for j in group if j in position] for group in self.groups]
        kept = [i for i, group in enumerate(groups) if group]
        weights = None if self.weights is None else self.weights[kept]
        return type(self)([groups[i] for i in kept], weights, self.positive)
