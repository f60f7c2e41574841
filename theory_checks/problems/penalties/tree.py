"""The hierarchical penalty, whose supports are subtrees that hold their root."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import Array, Indices, index_list
from theory_checks.problems.penalties.base import options
from theory_checks.problems.penalties.group_norms import GroupNorms, Layout, one_weight_each

ROOT = -1
"""The parent of a root. Lists indexed by node keep one last entry for it."""


class Tree(GroupNorms):
    """Σ weightsⱼ·‖w[j and its descendants]‖₂. A root's parent is −1, and there may be several."""

    kind = "tree"
    has_closed_form_prox = True

    def __init__(
        self, parents: Iterable[int], weights: ArrayLike | None = None, positive: bool = False
    ) -> None:
        self.positive = bool(positive)
        self.parents = index_list(parents, "parents")
        d = len(self.parents)
        self.weights = one_weight_each(weights, d, "nodes")
        children: list[list[int]] = [[] for _ in range(d + 1)]
        for node, parent in enumerate(self.parents):
            if not ROOT <= parent < d:
                raise InputError(
                    f"the parent of node {node} is {parent}, which is out of range: "
                    f"use 0 to {d - 1}, or -1 for a root"
                )
            children[parent].append(node)
        self.order = list(children[ROOT])
        """The nodes, with parents before their children."""
        for node in self.order:
            self.order.extend(children[node])
        if len(self.order) < d:
            lost = min(set(range(d)).difference(self.order))
            raise InputError(f"parents has a cycle: node {lost} never leads to a root (-1)")
        each = [1.0] * d if self.weights is None else self.weights.tolist()
        self._upward = [(node, self.parents[node], each[node]) for node in reversed(self.order)]

    def arguments(self) -> dict[str, Any]:
        return {"parents": list(self.parents)} | options(self.weights, self.positive)

    @property
    def size(self) -> int:
        return len(self.parents)

    def check(self, d: int) -> None:
        if len(self.parents) != d:
            raise InputError(f"X has {d} columns, but the tree has {len(self.parents)} nodes")
        super().check(d)

    def layout(self, d: int) -> Layout:
        return self._layout

    @cached_property
    def _layout(self) -> Layout:
        groups = [[node] for node in range(len(self.parents) + 1)]
        for node, parent, _ in self._upward:
            groups[parent] += groups[node]
        return Layout(groups[:ROOT], self.weights)

    @cached_property
    def _tops(self) -> list[tuple[int, float]]:
        """The nodes of finite, positive weight whose ancestors all weigh 0, with their weights."""
        covered, tops = [False] * (len(self.parents) + 1), []
        for node, parent, weight in reversed(self._upward):
            covered[node] = covered[parent] or weight > 0
            if 0 < weight < math.inf and not covered[parent]:
                tops.append((node, weight))
        return tops

    def _threshold(self, v: Array, step: float) -> tuple[list[float], list[float]]:
        """Shrink each group's norm by step × weight, children first.

        Returns the square of each group's norm as its turn comes, and half the rate at which
        that falls with `step`.
        """
        squares = [*(v * v).tolist(), 0.0]
        rates = [0.0] * len(squares)
        for node, parent, weight in self._upward:
            size = math.sqrt(squares[node])
            if weight < math.inf and (left := size - step * weight) > 0:
                squares[parent] += left * left
                rates[parent] += left * (rates[node] / size + weight)
        return squares, rates

    def prox(self, v: Array, step: float) -> Array:
        v = self.feasible(v)
        squares, _ = self._threshold(v, step)
        kept = [0.0] * len(v) + [1.0]
        for node, parent, weight in reversed(self._upward):
            if weight < math.inf and (size := math.sqrt(squares[node])) > step * weight:
                kept[node] = kept[parent] * (1 - step * weight / size)
        return np.asarray(v * kept[:ROOT])

    def dual_norm(self, v: Array) -> float:
        """The least step at which the proximal map is zero.

        What is left of a top group is convex in the step and falls at least as fast as its
        weight. So Newton's method closes in from below, and each iterate also bounds from above.
        """
        v = self.feasible(v)
        low = high = 0.0
        for _ in range(60):
            step, high = low, low
            squares, rates = self._threshold(v, step)
            for node, weight in self._tops:
                size = math.sqrt(squares[node])
                if (left := size - step * weight) > 0:
                    low = max(low, step + left / (rates[node] / size + weight))
                    high = max(high, step + left / weight)
            if not high > low * (1 + 1e-15) or low == step:
                break
        return high

    def restricted(self, columns: Indices) -> Self:
        position = {int(j): at for at, j in enumerate(columns)}
        nearest = [ROOT] * (len(self.parents) + 1)  # the kept node at or above each node
        for node in self.order:
            nearest[node] = position.get(node, nearest[self.parents[node]])
        parents = [nearest[self.parents[node]] for node in position]
        if self.weights is None:
            return self.replace(parents=parents)
        # A node stays excluded when the ancestor that excluded it goes.
        weights = np.where(self.excluded(self.size), np.inf, self.weights)
        return self.replace(parents=parents, weights=weights[columns])
