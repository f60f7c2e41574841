"""The next try for the two Lasso forms, which forms no Gram matrix.

On a working set of signed columns each form is a nonnegative least-squares problem, whose
active-set solver (Lawson and Hanson's) is untroubled by ties and dependent columns.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls

from theory_checks.numerics.arrays import Array, Indices, column_norms, norm

ALL_AT_ONCE = 60
ROUNDS = 200


def penalized(A: Array, t: Array, thresholds: Array, positive: bool = False) -> Array:
    """Minimise ½‖t − Av‖² + Σ thresholds·|v|."""
    size = norm(t) or 1.0

    def on(columns: Indices, signs: Array) -> Array:
        # The dual projects t on a polytope: a least-distance program.
        signed = A[:, columns] * signs
        lengths = column_norms(signed)
        lengths[lengths == 0] = 1.0
        gains = (t @ signed - thresholds[columns]) / (lengths * size)
        u = _nearest_to_last_axis(signed / lengths, gains)
        return np.asarray(u * size / (lengths * (1 - gains @ u)))

    return _grow(A, t, on, lambda _: thresholds, positive)


def constrained(A: Array, t: Array, radius: float) -> Array:
    """Minimise ‖t − Av‖ subject to ‖v‖₁ ≤ radius."""
    size = norm(t) or 1.0

    def on(columns: Indices, signs: Array) -> Array:
        # The fit is the point nearest t in the convex hull of 0 and the scaled columns.
        vertices = np.c_[A[:, columns] * (signs * radius), np.zeros(len(t))]
        u = _nearest_to_last_axis((vertices - t[:, None]) / size, np.ones(len(columns) + 1))
        return np.asarray(u[:-1] * radius / u.sum())

    return _grow(A, t, on, lambda active: np.abs(active).max(initial=0.0), positive=False)


def _nearest_to_last_axis(top: Array, last_row: Array) -> Array:
    target = np.zeros(len(top) + 1)
    target[-1] = 1.0
    return nnls(np.vstack([top, last_row]), target, maxiter=50 * len(last_row))[0]


def _grow(
    A: Array,
    t: Array,
    solve_on: Callable[[Indices, Array], Array],
    level: Callable[[Array], Array | float],
    positive: bool,
) -> Array:
    """Add the columns whose correlation with the residual is above `level` until none is."""
    d = A.shape[1]
    v = np.zeros(d)
    if d <= ALL_AT_ONCE and not positive:
        u = solve_on(np.tile(np.arange(d), 2), np.repeat([1.0, -1.0], d))
        return u[:d] - u[d:]
    for _ in range(ROUNDS):
        support = np.flatnonzero(v)
        correlation = (t - A[:, support] @ v[support]) @ A
        strength = correlation if positive else np.abs(correlation)
        violation = strength - level(correlation[support]) * (1 + 1e-12)
        violation[support] = 0.0
        entering = np.flatnonzero(violation > 0)
        if not entering.size:
            break
        entering = entering[np.argsort(-violation[entering])[: max(30, len(support))]]
        columns = np.r_[support, entering]
        signs = np.sign(np.r_[v[support], correlation[entering]])
        v = np.zeros(d)
        v[columns] = signs * solve_on(columns, signs)
        if not v[entering].any():
            break
    return v
