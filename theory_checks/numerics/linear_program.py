"""Basis pursuit as a linear program."""

import numpy as np
from scipy.optimize import linprog

from theory_checks.numerics.arrays import Array, norm


def basis_pursuit(A: Array, t: Array) -> tuple[Array, Array]:
    """Minimise ‖v‖₁ subject to Av = t. Returns v and the multipliers of the equations."""
    d = A.shape[1]
    size, unit = norm(t) or 1.0, np.abs(A).max() or 1.0
    result = linprog(
        np.ones(2 * d),
        A_eq=np.c_[A, -A] / unit,
        b_eq=t / size,
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    if result.x is None:
        raise ArithmeticError(result.message)
    return (result.x[:d] - result.x[d:]) * size / unit, result.eqlin.marginals / unit
