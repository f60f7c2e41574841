"""A sparse design matrix that is centred, weighted and stacked, and still sparse."""

import numpy as np

from theory_checks.numerics.arrays import Array, Indices, Sparse, column_norms, refuse_large
from theory_checks.numerics.design import Implicit


class SparseImplicit(Implicit):
    """Its top rows are `weighted` − roots·offsetsᵀ, and that difference is never formed.

    A column that is mostly its mean would lose digits that way. Such a column has few zeros, so
    it is centred in `weighted` itself, and its offset is 0.
    """

    def __init__(
        self, X: Sparse, means: Array, roots: Array, ridge_roots: Array, tasks: int
    ) -> None:
        from scipy import sparse

        super().__init__(X, means, roots, ridge_roots, tasks)
        weighted = X.copy()
        weighted.data *= roots[X.indices]
        is_full = 2 * len(roots) * means**2 > column_norms(weighted) ** 2
        if (full := np.flatnonzero(is_full)).size:
            centred = sparse.csc_array((X[:, full].toarray() - means[full]) * self.roots)
            weighted = sparse.hstack([weighted[:, ~is_full], centred], format="csc")
            weighted = weighted[:, np.argsort(np.r_[np.flatnonzero(~is_full), full])]
        self.weighted, self.offsets = weighted, np.where(is_full, 0.0, means)

    def _fit(self, w: Array) -> Array:
        return np.asarray(self.weighted @ w - self.roots * (self.offsets @ w))

    def _correlations(self, top: Array, total: Array) -> Array:
        correlations = self.weighted.T @ top - self.offsets[:, None] * (self.roots.T @ top)
        return np.asarray(total + correlations)

    def _top(self, features: Indices) -> Array:
        refuse_large((self.shape[0], len(features)), what="a dense part of this sparse X")
        return np.asarray(
            self.weighted[:, features].toarray() - self.roots * self.offsets[features]
        )

    def times(self, v: Array) -> Array:
        return self @ v

    def lengths(self) -> Array:
        squares = column_norms(self.weighted) ** 2 - self.n * self.offsets**2
        return np.repeat(np.sqrt(squares + self.ridge_roots.ravel() ** 2), self.tasks)

    def gram(self, features: Indices) -> Array:
        """Of these columns, for one response."""
        part, offsets = self.weighted[:, features], self.offsets[features]
        gram: Array = (part.T @ part).toarray(order="C")
        if offsets.any():
            gram -= self.n * np.outer(offsets, offsets)
        gram[np.diag_indices_from(gram)] += self.ridge_roots[features, 0] ** 2
        return gram


def column_means(X: Sparse, shares: Array) -> Array:
    """A column that is constant on the rows that count gets exactly that constant."""
    counted = X if shares.all() else X[shares > 0]
    low, high = counted.min(axis=0).toarray().ravel(), counted.max(axis=0).toarray().ravel()
    means = shares @ X
    # Summing again, from the first estimate, keeps the digits of a column with no zeros.
    if (full := np.flatnonzero((low > 0) | (high < 0))).size:
        means[full] += shares[shares > 0] @ (counted[:, full].toarray() - means[full])
    return np.asarray(np.where(low == high, low, means))
