"""The programs as cvxpy models on data of unit size: the next try after a fast method."""

import warnings
from collections.abc import Callable
from typing import Any

import cvxpy as cp
import numpy as np

from theory_checks.numerics.arrays import Array, norm

CvxpyPenalty = Callable[[Any], tuple[Any, list[Any]]]
"""From a cvxpy variable to a positively homogeneous penalty and the constraints on it."""


def penalized(A: Array, t: Array, weight: float, model: CvxpyPenalty) -> tuple[Array, Array]:
    """Minimise ½‖t − Av‖² + weight·Ω(v). Returns v and the dual's estimate of the residual."""
    size, unit = _sizes(A, t)
    v, residual = cp.Variable(A.shape[1]), cp.Variable(len(t))
    penalty, constraints = model(v)
    link = t / size - (A / unit) @ v == residual
    _solve(cp.sum_squares(residual) / 2 + weight / (size * unit) * penalty, [link, *constraints])
    return v.value * size / unit, link.dual_value * size


def constrained(A: Array, t: Array, radius: float, positive: bool = False) -> Array:
    size, unit = _sizes(A, t)
    v = cp.Variable(A.shape[1], nonneg=positive)
    _solve(cp.sum_squares(t / size - (A / unit) @ v), [cp.norm1(v) <= radius * unit / size])
    return np.asarray(v.value * size / unit)


def basis_pursuit(A: Array, t: Array, positive: bool = False) -> tuple[Array, Array]:
    size, unit = _sizes(A, t)
    v = cp.Variable(A.shape[1], nonneg=positive)
    equations = (A / unit) @ v == t / size
    _solve(cp.norm1(v), [equations])
    return v.value * size / unit, -equations.dual_value / unit


def _sizes(A: Array, t: Array) -> tuple[float, float]:
    return norm(t) or 1.0, float(np.abs(A).max()) or 1.0


def _solve(objective: Any, constraints: list[Any]) -> None:
    program = cp.Problem(cp.Minimize(objective), constraints)
    try:
        with warnings.catch_warnings(action="ignore"):  # the certificate judges the accuracy
            program.solve(cp.CLARABEL, tol_gap_abs=1e-13, tol_gap_rel=1e-13, tol_feas=1e-13)
    except (cp.SolverError, ValueError) as error:  # the latter if the data overflowed
        raise ArithmeticError(str(error)) from error
    if program.status not in cp.settings.SOLUTION_PRESENT:
        raise ArithmeticError(program.status)
