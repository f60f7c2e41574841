"""Basis pursuit as a linear program: minimise ‖w‖₁ subject to Xw = y."""

import numpy as np
from scipy.optimize import linprog


def solve(X, y):
    d = X.shape[1]
    if not y.any():
        return np.zeros(d)
    # The tolerances of HiGHS are absolute, so it is given data of unit size.
    size = np.linalg.norm(y)
    lengths = np.linalg.norm(X, axis=0)
    lengths[lengths == 0] = lengths.max()
    costs = lengths.max() / lengths
    # Redundant equations agree only up to rounding. Replace all by an orthonormal set.
    left, singular, rows = np.linalg.svd(X / lengths, full_matrices=False)
    kept = singular > 1e-10 * singular[0]
    # With w = plus − minus and both parts nonnegative, ‖w‖₁ is linear.
    result = linprog(
        np.concatenate([costs, costs]),
        A_eq=np.hstack([rows[kept], -rows[kept]]),
        b_eq=(y / size) @ left[:, kept] / singular[kept],
        bounds=(0, None),
        options={"presolve": False, "primal_feasibility_tolerance": 1e-10},
    )
    if not result.success:
        raise ArithmeticError(result.message)
    plus, minus = result.x[:d], result.x[d:]
    return (plus - minus) * size / lengths
