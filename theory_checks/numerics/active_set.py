"""The fast solvers for the three forms: block pivoting, on numpy alone unless they are large.

They give exact zeros and cope with ties and dependent columns. Columns that are dependent only up
to rounding can defeat their Gram matrices; `least_distance` is slower and copes with more.
"""

import numpy as np

from theory_checks.numerics.arrays import Array, column_norms, norm
from theory_checks.numerics.design import Design
from theory_checks.numerics.pivoting import Pivoting


def penalized(A: Design, t: Array, thresholds: Array, positive: bool = False) -> Array:
    """Minimise ½‖t − Av‖² + Σ thresholds·|v|."""
    return Pivoting(A, t, thresholds, np.inf, positive).solve()


def constrained(A: Design, t: Array, radius: float, positive: bool = False) -> Array:
    """Minimise ‖t − Av‖ subject to ‖v‖₁ ≤ radius."""
    zeros = np.zeros(A.shape[1])
    return Pivoting(A, t, zeros, radius, positive).solve() if radius else zeros


def basis_pursuit(
    A: Array, t: Array, fraction: float, positive: bool = False
) -> tuple[Array, Array]:
    """Minimise ‖v‖₁ subject to Av = t. Returns v and the multipliers of the equations.

    The end of the Lasso's path is straight, so the signs at thresholds that are this `fraction`
    of ‖t‖ give both, if it is small enough.
    """
    lengths = column_norms(A)
    lengths[lengths == 0] = lengths.max() or 1.0
    A, costs = A / lengths, 1 / lengths
    v = penalized(A, t, costs * (fraction * norm(t) / costs.max()), positive)
    support = v.nonzero()[0]
    inverse = np.linalg.pinv(A[:, support], rtol=1e-12)
    multipliers = (np.sign(v) * costs)[support] @ inverse
    v[support] += inverse @ (t - A @ v)
    return v * costs, multipliers
