"""The two things that pivoting asks of a design: correlations, and blocks of its Gram matrix."""

import numpy as np

from theory_checks.numerics.arrays import Array, Indices
from theory_checks.numerics.design import Design
from theory_checks.numerics.sparse_design import SparseImplicit

ALL_AT_ONCE = 1_500_000
"""Up to this many multiplications, the whole Gram matrix costs less than keeping track of parts."""
MOST_COLUMNS = 2_500
"""The largest block, which bounds the memory used."""


class WholeGram:
    def __init__(self, A: Array, t: Array) -> None:
        self.gram, self.target = A.T @ A, t @ A

    def correlations(self, v: Array) -> Array:
        """Aᵀ(t − Av)."""
        return np.asarray(self.target - self.gram.dot(v))

    def block(self, columns: Indices) -> Array:
        return self.gram.take(columns, 0).take(columns, 1)


class PartialGram:
    """The Gram matrix of the columns asked for so far, which are forgotten when they pile up."""

    def __init__(self, A: Design, t: Array) -> None:
        self.A, self.t, self.target = A, t, t @ A
        self.held: Indices = np.zeros(0, dtype=np.intp)
        self.slots = np.full(A.shape[1], -1)
        self.rows, self.gram = np.zeros((0, len(t))), np.zeros((0, 0))

    def correlations(self, v: Array) -> Array:
        coefficients = v[self.held]
        if np.count_nonzero(coefficients) < np.count_nonzero(v != 0):
            return (self.t - self.A @ v) @ self.A
        return (self.t - coefficients @ self.rows[: len(self.held)]) @ self.A

    def block(self, columns: Indices) -> Array:
        slots = self.slots[columns]
        if slots.min() < 0:
            new = columns[slots < 0]
            if len(self.held) + len(new) > len(self.rows):
                self._make_room(slots[slots >= 0], len(columns))
            self._append(new)
            slots = self.slots[columns]
        return self.gram.take(slots, 0).take(slots, 1)

    def _make_room(self, kept: Indices, needed: int) -> None:
        spare = min(needed + 40, max(MOST_COLUMNS - needed, 0))
        rows = np.empty((min(needed + spare, len(self.slots)), len(self.t)))
        self.rows.take(kept, 0, out=rows[: len(kept)], mode="clip")
        self.slots[self.held] = -1
        self.held, self.rows = self.held[kept], rows
        self.slots[self.held] = np.arange(len(kept))
        self.gram = self.gram.take(kept, 0).take(kept, 1)

    def _append(self, new: Indices) -> None:
        k, m = len(self.held), len(self.held) + len(new)
        self.held = np.concatenate([self.held, new])
        self.slots[new] = np.arange(k, m)
        self.rows[k:m] = self.A[:, new].T
        gram = np.empty((m, m))
        gram[:k, :k] = self.gram
        gram[k:] = self.rows[k:m] @ self.rows[:m].T
        gram[:k, k:] = gram[k:, :k].T
        self.gram = gram


class SparseGram:
    """Each block is computed anew, which costs less than holding sparse columns densely."""

    def __init__(self, A: SparseImplicit, t: Array) -> None:
        self.A, self.t, self.target = A, t, t @ A

    def correlations(self, v: Array) -> Array:
        return (self.t - self.A @ v) @ self.A

    def block(self, columns: Indices) -> Array:
        return self.A.gram(columns)


def gram_of(A: Design, t: Array) -> WholeGram | PartialGram | SparseGram:
    if isinstance(A, SparseImplicit) and A.tasks == 1:
        return SparseGram(A, t)
    n, d = A.shape
    return WholeGram(np.asarray(A), t) if n * d * d <= ALL_AT_ONCE else PartialGram(A, t)
