"""Basis pursuit as a linear program."""

import numpy as np
from scipy.optimize import linprog

from theory_checks.numerics.arrays import Array, norm


def basis_pursuit(A: Array, t: Array, positive: bool = False) -> tuple[Array, Array]:
    """Minimise ‖v‖₁ subject to Av = t. Returns v and the multipliers of the equations."""
    signs = np.array([1.0] if positive else [1.0, -1.0])
    size, unit = norm(t) or 1.0, np.abs(A).max() or 1.0
    result = linprog(
        np.ones(len(signs) * A.shape[1]),
        A_eq=np.hstack([sign * A for sign in signs]) / unit,
        b_eq=t / size,
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    if result.x is None:
        raise ArithmeticError(result.message)
    return signs @ result.x.reshape(len(signs), -1) * size / unit, result.eqlin.marginals / unit
