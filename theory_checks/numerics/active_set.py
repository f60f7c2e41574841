"""The fast solvers for the three forms: block pivoting on a growing working set of columns.

They give exact zeros and cope with ties and dependent columns. Columns that are dependent only up
to rounding can defeat their Gram matrices; `least_distance` is slower and copes with more.
"""

import numpy as np

from theory_checks.numerics.arrays import Array, norm
from theory_checks.numerics.design import Design
from theory_checks.numerics.pivoting import DAMPING, Pivoting, Point, Program, largest

ALL_AT_ONCE = 400_000
"""Up to this many multiplications, the Gram matrix of all columns costs less than choosing."""
MOST_COLUMNS = 2_500
"""The largest working set, which bounds the memory used. Past it the answer is only a start."""
ROUNDS = 500


def penalized(A: Design, t: Array, thresholds: Array, positive: bool = False) -> Array:
    """Minimise ½‖t − Av‖² + Σ thresholds·|v|."""
    return _minimise(A, t, thresholds, np.inf, positive)


def constrained(A: Design, t: Array, radius: float) -> Array:
    """Minimise ‖t − Av‖ subject to ‖v‖₁ ≤ radius."""
    zeros = np.zeros(A.shape[1])
    return _minimise(A, t, zeros, radius, positive=False) if radius else zeros


def basis_pursuit(A: Array, t: Array, fraction: float) -> tuple[Array, Array]:
    """Minimise ‖v‖₁ subject to Av = t. Returns v and the multipliers of the equations.

    The end of the Lasso's path is straight, so the signs at this `fraction` of the largest
    threshold give both, if it is small enough.
    """
    v = penalized(A, t, np.full(A.shape[1], fraction * np.abs(t @ A).max()))
    support = v.nonzero()[0]
    inverse = np.linalg.pinv(A[:, support], rtol=1e-12)
    multipliers = np.sign(v[support]) @ inverse
    v[support] += inverse @ (t - A @ v)
    return v, multipliers


def _minimise(A: Design, t: Array, thresholds: Array, radius: float, positive: bool) -> Array:
    n, d = A.shape
    v, target, size = np.zeros(d), t @ A, norm(t)
    if n * d * d <= ALL_AT_ONCE:
        A = np.asarray(A)
        program = Program(A.T @ A, target, thresholds, radius, positive, n, size)
        return Pivoting(program).solve(Point(v)).v
    working, rows, gram = np.zeros(0, dtype=np.intp), np.zeros((0, n)), np.zeros((0, 0))
    correlation, point = target, Point(v[working], optimal=True)
    for _ in range(ROUNDS):
        strength = correlation if positive else np.abs(correlation)
        violation = strength - (thresholds + point.price) * (1 + DAMPING)
        violation[working] = 0.0
        kept = point.v.nonzero()[0]
        entering = largest(violation, min(max(60, len(kept)), MOST_COLUMNS - len(kept)))
        if (point.optimal and not entering.size) or len(kept) > 0.9 * MOST_COLUMNS:
            break
        if entering.size:
            working = np.concatenate([working[kept], entering])
            rows = np.concatenate([rows[kept], A[:, entering].T])
            gram = _extended(gram.take(kept, 0).take(kept, 1), rows)
        program = Program(gram, target[working], thresholds[working], radius, positive, n, size)
        start, pivoting = Point(v[working], point.price), Pivoting(program)
        # While many columns still want in, an exact solution on these would be wasted.
        point = pivoting.improve(start, 3) if entering.size > 5 else pivoting.solve(start)
        v[working] = point.v
        if point.optimal and np.array_equal(np.sign(point.v), np.sign(start.v)):
            break
        correlation = (t - point.v @ rows) @ A
    return v


def _extended(corner: Array, rows: Array) -> Array:
    """rows @ rows.T, given its leading block."""
    k, gram = len(corner), np.empty((len(rows), len(rows)))
    gram[:k, :k] = corner
    gram[k:, k:] = rows[k:] @ rows[k:].T
    gram[k:, :k] = rows[k:] @ rows[:k].T
    gram[:k, k:] = gram[k:, :k].T
    return gram
