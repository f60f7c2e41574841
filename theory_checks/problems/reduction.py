"""The squared loss with its options, reduced to ‖t − Av‖²/(2N)."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from theory_checks.numerics import design, exact, sparse_design
from theory_checks.numerics.arrays import (
    EPS,
    Array,
    Mask,
    column_norms,
    frozen,
    is_sparse,
    norm,
    real_array,
)
from theory_checks.numerics.design import Design, Implicit
from theory_checks.problems.certificate import Intercept

LARGE = 4_000_000
"""Past this many entries, A is never formed, and a sparse X is not made dense."""
INDEPENDENT = 1e-10
"""Columns with a smaller relative singular value than this may be dependent."""
EXACT_RANK_ENTRIES = 5_000


class Reduction:
    """The loss Σ sᵢ(yᵢ − xᵢᵀw − b)²/(2Σs) + ridge·Σ uⱼwⱼ²/2, at the best b.

    Here s is `weights`, u is `ridge_weights`, and v is w flattened. Forming A and t rounds, so
    `exact_loss` works on the data as given.
    """

    def __init__(
        self,
        X: Array,
        y: Array,
        intercept: bool,
        weights: Array | None,
        ridge: float,
        ridge_weights: Array | None = None,
    ) -> None:
        self.X, self.y, self.intercept, self.weights, self.ridge = X, y, intercept, weights, ridge
        self.ridge_weights = np.ones(X.shape[1]) if ridge_weights is None else ridge_weights
        self.ridge_roots = (X.shape[0] * ridge) ** 0.5 * np.sqrt(self.ridge_weights)
        self.n: int = X.shape[0]
        self.tasks: int = y.size // self.n
        has_options = intercept or weights is not None or ridge or self.tasks > 1
        self.trivial = not (has_options or is_sparse(X))
        self.A: Design = X
        self.t = y
        if not self.trivial:
            self._reduce()
        self.large: bool = math.prod(self.A.shape) > LARGE
        if not (self.large or self.trivial):
            self.A = frozen(np.asarray(self.A))
        self.t_size = norm(self.t)

    def _reduce(self) -> None:
        (n, d), Y = self.X.shape, self.y.reshape(self.n, self.tasks)
        weights = np.ones(n) if self.weights is None else self.weights
        self.shares = weights / weights.sum()
        self.roots = weights if self.weights is None else np.sqrt(n * self.shares)
        self.x_means, self.y_means = np.zeros(d), np.zeros(self.tasks)
        means, implicit = design.column_means, Implicit
        if is_sparse(self.X):
            means, implicit = sparse_design.column_means, sparse_design.SparseImplicit
        if self.intercept:
            self.x_means = means(self.X, self.shares)
            self.y_means = design.column_means(Y, self.shares)
        self.A = implicit(self.X, self.x_means, self.roots, self.ridge_roots, self.tasks)
        self.t = self._padded((Y - self.y_means) * self.roots[:, None])
        self.t.setflags(write=False)

    def _padded(self, top: Array) -> Array:
        return np.append(top, np.zeros(self.A.shape[0] - top.size))

    @cached_property
    def lengths(self) -> Array:
        return design.lengths(self.A)

    @cached_property
    def counted(self) -> Mask:
        """The rows of A, less those of the samples whose weight is 0."""
        rows = np.ones(self.A.shape[0], dtype=bool)
        if self.weights is not None:
            rows[: self.y.size] = np.repeat(self.weights > 0, self.tasks)
        return rows

    @cached_property
    def y_sizes(self) -> Array:
        """The norm of each response, weighted as in t but not centred."""
        Y = self.y.reshape(self.n, self.tasks)
        return column_norms(Y if self.weights is None else Y * self.roots[:, None])

    @cached_property
    def t_sizes(self) -> Array:
        """The norm of each response's part of t."""
        return column_norms(self.t[: self.y.size].reshape(self.n, self.tasks))

    def best_intercept(self, w: Array) -> Intercept:
        if not self.intercept:
            return 0.0
        b = self.y_means - self.x_means @ w
        return frozen(b) if self.tasks > 1 else float(b[0])

    def intercept_rounding(self, w: Array) -> float:
        return EPS * norm(np.abs(self.y_means) + np.abs(self.x_means) @ np.abs(w))

    def exact_loss(self, w: Array, b: Intercept | None) -> Fraction:
        residual, unit = exact.residual(self.X, w, self.y)
        residual = residual.reshape(self.n, self.tasks)
        counts = (
            np.ones(self.n, object) if self.weights is None else exact.integers(self.weights)[0]
        )
        each = unit / counts.sum()
        loss: Fraction = (counts @ (residual * residual)).sum() * each * unit / 2
        if self.intercept:
            means = counts @ residual * each
            missed = 0 if b is None else means - exact.rationals(np.ravel(b))
            loss += (missed**2 - means**2).sum() / 2
        if self.ridge:
            whole, unit = exact.integers(w.reshape(len(w), self.tasks))
            factors, factor_unit = exact.integers(self.ridge_weights)
            squares = (factors @ (whole * whole)).sum() * factor_unit * unit**2
            loss += Fraction(self.ridge) * squares / 2
        return loss

    def dual_for_y(self, theta: Array) -> Array:
        """A dual point of the reduced problem as one of the problem given, which is as good."""
        if self.trivial:
            return frozen(theta)
        theta = theta[: self.y.size].reshape(self.n, self.tasks) * self.roots[:, None]
        return frozen(self._balanced(theta).reshape(self.y.shape))

    def dual_for_t(self, theta: Array) -> Array:
        """The reverse of `dual_for_y`, with zeros on the rows that stand for the ridge."""
        if self.trivial:
            return theta
        theta = theta.reshape(self.n, self.tasks) * (self.roots[:, None] > 0)
        return self._padded(self._balanced(theta) / np.where(self.roots, self.roots, 1.0)[:, None])

    def dual_for_ridge(self, correlation: Array) -> Array:
        """θ on the rows that stand for the ridge, which cancels this correlation where it can."""
        roots = np.repeat(self.ridge_roots, self.tasks)
        return -correlation / np.where(roots > 0, roots, np.inf)

    def _balanced(self, theta: Array) -> Array:
        return theta - self.shares[:, None] * theta.sum(axis=0) if self.intercept else theta

    def dual_value(self, theta: Array) -> float:
        """θᵀt − (N/2)‖θ‖², less its rounding."""
        square = float(theta @ theta)
        return (
            float(theta @ self.t) - self.n / 2 * square - 4 * EPS * math.sqrt(square) * self.t_size
        )

    def orthogonal_to(self, columns: Mask, theta: Array) -> tuple[Array, float]:
        """θ projected off these columns, and how far rounding in that may move its dual value.

        If rounding leaves their span in doubt, only θ = 0 is safe.
        """
        span = self.A[:, columns]
        sizes = np.abs(span).max(axis=0)
        if not sizes.any():
            return theta, 0.0
        basis, singular, _ = np.linalg.svd(span[:, sizes > 0] / sizes[sizes > 0], False)
        rank = int((singular > INDEPENDENT * singular[0]).sum())
        if rank == len(theta) or (rank < len(singular) and not self._rank_is(rank, columns)):
            return np.zeros_like(theta), 0.0
        basis = basis[:, :rank]
        theta = theta - basis @ (theta @ basis)
        return theta, 4 * EPS * singular[0] / singular[rank - 1] * norm(theta) * self.t_size

    def _rank_is(self, rank: int, columns: Mask) -> bool:
        """Whether the dependence among these columns is exact, and not only up to rounding."""
        # A column with a ridge term has a row to itself, so it adds exactly one to the rank.
        features, has_ridge = columns[:: self.tasks], self.ridge_roots > 0
        rank_of_rest = rank // self.tasks - int((features & has_ridge).sum())
        if rank_of_rest < 0:
            return False
        X = real_array(self.X[:, features & ~has_ridge], "X")
        X = X if self.weights is None else X[self.weights > 0]
        X = np.c_[X, np.ones(len(X))] if self.intercept else X
        X = _distinct_rows(_distinct_rows(X).T)
        expected = rank_of_rest + self.intercept
        if expected == min(X.shape):
            return True
        if X.size <= EXACT_RANK_ENTRIES:
            return exact.rank(exact.rationals(X)) == expected
        X = X if len(X) < X.shape[1] else X.T
        return len(X) ** 2 <= EXACT_RANK_ENTRIES and exact.rank(exact.product(X, X.T)) == expected


def _distinct_rows(X: Array) -> Array:
    """The nonzero rows that differ by more than a sign and a power of two."""
    X = X[X.any(axis=1)]
    leading = X[np.arange(len(X)), np.abs(X).argmax(axis=1)][:, None]
    return np.unique(np.ldexp(X * np.sign(leading), 1 - np.frexp(leading)[1]) + 0.0, axis=0)
