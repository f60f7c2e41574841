"""A design matrix that is centred, weighted and stacked without being copied."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from theory_checks.numerics.arrays import Array, Indices, Mask, Sparse, column_norms

BLOCK_ENTRIES = 1 << 16


class Implicit:
    """The matrix [roots ∘ (X − means); diag(ridge_roots)] ⊗ I_tasks, as far as solvers use one.

    If `ridge_roots` is all zeros, its rows are left out.
    """

    __array_ufunc__ = None  # so that `vector @ self` comes here

    def __init__(
        self, X: Array, means: Array, roots: Array, ridge_roots: Array, tasks: int
    ) -> None:
        self.X, self.means, self.roots = X, means, roots[:, None]
        self.ridge_roots, self.tasks = ridge_roots[:, None], tasks
        self.stacked = bool(ridge_roots.any())
        self.n, self.d = X.shape
        rows = self.n + self.d if self.stacked else self.n
        self.shape: tuple[int, int] = (rows * tasks, self.d * tasks)

    def __matmul__(self, v: Array) -> Array:
        w = v.reshape(self.d, self.tasks)
        fit = self._fit(w)
        return np.append(fit, self.ridge_roots * w) if self.stacked else fit.ravel()

    def _fit(self, w: Array) -> Array:
        fit = np.zeros((self.n, self.tasks))
        for rows, columns, block in centred_blocks(self.X, self.means):
            fit[rows] += block @ w[columns]
        return fit * self.roots

    def __rmatmul__(self, vector: Array) -> Array:
        top, bottom = np.split(vector.reshape(-1, self.tasks), [self.n])
        total = self.ridge_roots * bottom if self.stacked else np.zeros((self.d, self.tasks))
        return self._correlations(top, total).ravel()

    def _correlations(self, top: Array, total: Array) -> Array:
        """`total` plus the correlations of the rows that are not the ridge's."""
        top = top * self.roots
        for rows, columns, block in centred_blocks(self.X, self.means):
            total[columns] += block.T @ top[rows]
        return total

    def __getitem__(self, key: tuple[slice, Indices | Mask | slice]) -> Array:
        """Whole columns, as an array."""
        chosen = np.arange(self.shape[1])[key[1]]
        features, tasks = np.divmod(chosen, self.tasks)
        top = self._top(features)
        if self.shape == self.X.shape:
            return top
        columns, at = np.zeros((self.shape[0], len(chosen))), np.arange(len(chosen))
        columns[np.arange(self.n)[:, None] * self.tasks + tasks, at] = top
        if self.stacked:
            columns[self.n * self.tasks + chosen, at] = self.ridge_roots[features, 0]
        return columns

    def _top(self, features: Indices) -> Array:
        top = self.X[:, features]
        top -= self.means[features]
        top *= self.roots
        return top

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self[:, :]

    def times(self, v: Array) -> Array:
        return _times_its_nonzeros(self, v)

    def lengths(self) -> Array:
        squares = self.ridge_roots.ravel() ** 2
        for rows, columns, block in centred_blocks(self.X, self.means):
            squares[columns] += column_norms(block * self.roots[rows]) ** 2
        return np.repeat(np.sqrt(squares), self.tasks)


Design = Array | Implicit


def times(A: Design, v: Array) -> Array:
    """A @ v, without reading all of a large A for a sparse v."""
    return A.times(v) if isinstance(A, Implicit) else _times_its_nonzeros(A, v)


def _times_its_nonzeros(A: Design, v: Array) -> Array:
    if A.shape[0] * A.shape[1] > BLOCK_ENTRIES:
        used = np.flatnonzero(v != 0)
        if 16 * len(used) < len(v):
            return A[:, used] @ v[used]
    return A @ v


def lengths(A: Design) -> Array:
    """The Euclidean norm of each column."""
    return A.lengths() if isinstance(A, Implicit) else column_norms(A)


def squared_norm_bound(X: Array | Sparse) -> float:
    """The largest eigenvalue of XᵀX from above, by the Lanczos method: X is only multiplied."""
    from scipy.sparse.linalg import svds

    if min(X.shape) < 3 or not column_norms(X).any():
        return float((column_norms(X) ** 2).sum())
    start = 2 + np.cos(np.arange(min(X.shape)))
    top: Any = svds(X, k=1, tol=1e-2, v0=start, return_singular_vectors=False)
    return 1.01 * float(top[0]) ** 2


def column_means(X: Array, shares: Array) -> Array:
    """Averaging differences from one row leaves a constant column exactly constant."""
    row, offsets = X[shares.argmax()], np.zeros(X.shape[1])
    for rows, columns, block in centred_blocks(X, row):
        offsets[columns] += shares[rows] @ block
    return np.asarray(row + offsets)


def centred_blocks(X: Array, centre: Array) -> Iterator[tuple[slice, slice, Array]]:
    """X − centre in pieces that fit the cache. Subtracting after a product would lose digits."""
    n, d = X.shape
    step, whole = max(1, BLOCK_ENTRIES // (n if X.flags.f_contiguous else d)), slice(None)
    for start in range(0, d if X.flags.f_contiguous else n, step):
        part = slice(start, start + step)
        rows, columns = (whole, part) if X.flags.f_contiguous else (part, whole)
        yield rows, columns, X[rows, columns] - centre[columns]
