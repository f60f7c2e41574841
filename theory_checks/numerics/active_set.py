"""The fast solvers for the three forms: block pivoting on a growing working set of columns.

They give exact zeros and cope with ties and dependent columns. Columns that are dependent only up
to rounding can defeat their Gram matrices; `least_distance` is slower and copes with more.
"""

import numpy as np

from theory_checks.numerics.arrays import Array, Indices, norm
from theory_checks.numerics.design import Design
from theory_checks.numerics.interior import rough_lasso
from theory_checks.numerics.pivoting import DAMPING, Pivoting, Point, largest

ALL_AT_ONCE = 100_000
"""Up to this many multiplications, the Gram matrix of all columns costs less than choosing."""
MOST_COLUMNS = 2_500
"""The largest working set, which bounds the memory used. Past it the answer is only a start."""
ROUNDS = 500
LEAPS = 4
"""How often one solve may turn to the interior-point method."""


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

    def on(columns: Indices | slice, gram: Array) -> Pivoting:
        return Pivoting(gram, target[columns], thresholds[columns], radius, positive, n, size)

    if n * d * d <= ALL_AT_ONCE:
        A = np.asarray(A)
        return on(slice(None), A.T @ A).solve(Point(v)).v
    working = _WorkingSet(A)
    correlation, point = target, Point(np.zeros(0), optimal=True)
    leaps = LEAPS if radius == np.inf and n < min(d, MOST_COLUMNS / 2) and thresholds.all() else 0
    for _ in range(ROUNDS):
        strength = correlation if positive else np.abs(correlation)
        violation = strength - (thresholds + point.price) * (1 + DAMPING)
        violation[working.columns] = 0.0
        kept = point.v.nonzero()[0]
        if leaps and len(kept) > 0.7 * n and (violation > 0).sum() > 3 * (n - len(kept)) + 10:
            leaps, v = leaps - 1, np.zeros(d)
            pool = np.argsort(-strength / thresholds)[: 10 * n]
            v[pool] = rough_lasso(A[:, pool], t, thresholds[pool], positive)
            working.change(kept[:0], v.nonzero()[0])
            point = on(working.columns, working.gram).settle(v[working.columns])
        else:
            entering = largest(violation, min(max(60, len(kept)), MOST_COLUMNS - len(kept)))
            if (point.optimal and not entering.size) or len(kept) > 0.9 * MOST_COLUMNS:
                break
            if entering.size:
                working.change(kept, entering)
            start = Point(v[working.columns], point.price)
            pivoting = on(working.columns, working.gram)
            # While many columns still want in, an exact solution on these would be wasted.
            point = pivoting.improve(start, 3) if entering.size > 5 else pivoting.solve(start)
        before, v[working.columns] = v[working.columns], point.v
        if point.optimal and np.array_equal(np.sign(point.v), np.sign(before)):
            break
        correlation = (t - point.v @ working.rows) @ A
    return v


class _WorkingSet:
    """Some columns of A, copied as rows, and their Gram matrix."""

    def __init__(self, A: Design) -> None:
        self.A = A
        self.columns: Indices = np.zeros(0, dtype=np.intp)
        self.rows, self.gram = np.zeros((0, A.shape[0])), np.zeros((0, 0))

    def change(self, kept: Indices, entering: Indices) -> None:
        """Keep the members at these positions, and add these columns of A."""
        k, corner = len(kept), self.gram.take(kept, 0).take(kept, 1)
        self.columns = np.concatenate([self.columns[kept], entering])
        self.rows = self.rows[kept]  # on its own line, so that the old rows are freed first
        self.rows = rows = np.concatenate([self.rows, self.A[:, entering].T])
        self.gram = gram = np.empty((len(rows), len(rows)))
        gram[:k, :k] = corner
        gram[k:, k:] = rows[k:] @ rows[k:].T
        gram[k:, :k] = rows[k:] @ rows[:k].T
        gram[:k, k:] = gram[k:, :k].T
