"""The next try for the two Lasso forms, which forms no Gram matrix.

On the signed columns each form is a nonnegative least-squares problem, whose active-set solver
(Lawson and Hanson's) is untroubled by ties and nearly dependent columns.
"""

import numpy as np
from scipy.optimize import nnls

from theory_checks.numerics.arrays import Array, column_norms, norm


def penalized(A: Array, t: Array, thresholds: Array, positive: bool = False) -> Array:
    """Minimise ½‖t − Av‖² + Σ thresholds·|v|, whose dual projects t on a polytope."""
    size, signs = norm(t) or 1.0, [1.0] if positive else [1.0, -1.0]
    signed = np.hstack([sign * A for sign in signs])
    lengths = column_norms(signed)
    lengths[lengths == 0] = 1.0
    gains = (t @ signed - np.tile(thresholds, len(signs))) / (lengths * size)
    u = _nearest_to_last_axis(signed / lengths, gains)
    return np.asarray(signs @ (u * size / (lengths * (1 - gains @ u))).reshape(len(signs), -1))


def constrained(A: Array, t: Array, radius: float, positive: bool = False) -> Array:
    """Minimise ‖t − Av‖ subject to ‖v‖₁ ≤ radius: project t on the hull of ±radius × columns."""
    size, signs = norm(t) or 1.0, [1.0] if positive else [1.0, -1.0]
    vertices = radius * np.column_stack([*(sign * A for sign in signs), np.zeros(len(t))])
    u = _nearest_to_last_axis((vertices - t[:, None]) / size, np.ones(vertices.shape[1]))
    return np.asarray(signs @ u[:-1].reshape(len(signs), -1) * radius / u.sum())


def nonnegative_least_squares(A: Array, t: Array) -> Array:
    """A minimiser of ‖t − Av‖ subject to v ≥ 0, whatever the lengths of the columns."""
    size, lengths = norm(t) or 1.0, column_norms(A)
    lengths[lengths == 0] = 1.0
    return np.asarray(nnls(A / lengths, t / size, maxiter=50 * len(lengths))[0] * size / lengths)


def _nearest_to_last_axis(top: Array, last_row: Array) -> Array:
    matrix, target = np.vstack([top, last_row]), np.append(np.zeros(len(top)), 1.0)
    if not np.isfinite(matrix).all():
        raise OverflowError
    return nnls(matrix, target, maxiter=50 * len(last_row))[0]
