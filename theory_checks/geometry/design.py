"""Facts about a design X and a support S, each rounded towards the side that accuses nobody.

The `valid_*` functions take what users give. The others take their results: a float matrix and a
boolean mask.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from theory_checks.errors import InputError
from theory_checks.numerics.arrays import (
    EPS,
    Array,
    Indices,
    Mask,
    column_norms,
    finite_array,
    norm,
    refuse_large,
    refuse_non_matrix,
)

BORDERLINE = 1e-7
"""How near its threshold a computed quantity of unit size may be and still decide nothing."""
TIE = 1e-12
"""A quantity that is this near its threshold, and within its own error of it, equals it."""


def valid_design(X: ArrayLike) -> Array:
    refuse_large(getattr(X, "shape", ()))
    X = finite_array(X, "X")
    refuse_non_matrix(X)
    return X


def valid_signal(w_star: ArrayLike, d: int) -> Array:
    w_star = finite_array(w_star, "w_star")
    if w_star.shape not in ((d,), (d, 1)):
        raise InputError(f"X has {d} columns, but the shape of w_star is {w_star.shape}")
    return w_star.ravel()


def valid_support(support: ArrayLike, d: int) -> Mask:
    """The mask of a support that is given as column indices or as a mask."""
    given = np.atleast_1d(sorted(support) if isinstance(support, set | frozenset) else support)
    if given.dtype.kind == "b" and given.shape == (d,):
        return given.astype(bool)
    if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
        raise InputError(f"support must be a list of column indices, or a mask of {d} booleans")
    if (outside := given[(given < 0) | (given >= d)]).size:
        raise InputError(f"support has the index {outside[0]}, but X has columns 0 to {d - 1}")
    indices, counts = np.unique(given, return_counts=True)
    if (counts > 1).any():
        raise InputError(f"support has the index {indices[counts > 1][0]} more than once")
    return np.isin(np.arange(d), indices)


def gram(X: Array) -> Array:
    """G = XᵀX/N."""
    return X.T @ X / len(X)


def column_size(X: Array) -> float:
    """K: the largest root mean square of a column."""
    return float(column_norms(X).max(initial=0.0)) / math.sqrt(len(X))


def _singular_values(X: Array) -> Array:
    """The singular values that rounding cannot account for, each less what it may have added."""
    singular = np.linalg.svd(X, compute_uv=False)
    singular -= max(X.shape) * EPS * singular.max(initial=0.0)
    return np.asarray(singular[singular > 0])


def rank(X: Array) -> int:
    return len(_singular_values(X))


def unitless_rank(X: Array) -> int:
    """The rank, for which a column does not count as zero by being small beside another."""
    return rank(X / np.where(X.any(axis=0), np.abs(X).max(axis=0), 1.0))


def is_repeated(columns: Array, among: Array) -> bool:
    """Whether one of the columns, or its opposite, is exactly one of the others."""
    known = {(sign * column + 0.0).tobytes() for column in columns.T for sign in (1, -1)}
    return any((column + 0.0).tobytes() in known for column in among.T)


def least_eigenvalue(X: Array) -> float:
    """λ_min(G), from below: 0 for dependent columns, and infinity if there are none."""
    n, d = X.shape
    if d > n or len(singular := _singular_values(X)) < d:
        return 0.0
    return float(singular.min(initial=math.inf) ** 2 / n)


def support_eigenvalue(X: Array, support: Mask) -> float:
    """C = λ_min(G_SS), from below."""
    return least_eigenvalue(X[:, support])


def regression_on_support(X: Array, support: Mask) -> Array:
    """A = G_ScS G_SS⁻¹: row j has the coefficients of an outside column on the support's."""
    return np.asarray(np.linalg.lstsq(X[:, support], X[:, ~support])[0].T)


def incoherence(X: Array, support: Mask) -> float:
    """α = 1 − the largest absolute row sum of A, or −infinity if G_SS is singular."""
    if not support_eigenvalue(X, support):
        return -math.inf
    return 1 - float(np.abs(regression_on_support(X, support)).sum(axis=1).max(initial=0.0))


class DualVector(NamedTuple):
    """h with X_Sᵀh = a and θ = ‖X_Scᵀh‖∞. If θ < 1, no null vector of X lies in Cone(a)."""

    h: Array
    theta: float


def least_squares_dual(X: Array, support: Mask, a: Array) -> DualVector:
    """The shortest h, which costs one least-squares solve."""
    return _dual_vector(X, support, a, np.zeros(len(X)))


def nullspace_dual(X: Array, support: Mask, a: Array) -> DualVector:
    """The h of least θ, by a linear program. For a = s, θ < 1 is the nullspace condition."""
    from scipy.optimize import linprog

    n, unit = len(X), float(np.abs(X).max()) or 1.0
    if not support.any() or not support_eigenvalue(X, support):
        return least_squares_dual(X, support, a)
    outside = np.vstack([X[:, ~support].T, -X[:, ~support].T]) / unit
    result = linprog(
        np.r_[np.zeros(n), 1.0],
        A_ub=np.c_[outside, -np.ones(len(outside))],
        b_ub=np.zeros(len(outside)),
        A_eq=np.c_[X[:, support].T / unit, np.zeros(len(a))],
        b_eq=a,
        bounds=[(None, None)] * n + [(0, None)],
    )
    return _dual_vector(X, support, a, np.zeros(n) if result.x is None else result.x[:n] / unit)


def _dual_vector(X: Array, support: Mask, a: Array, guess: Array) -> DualVector:
    """The h nearest `guess` that meets the equations. θ comes from h, never from a solver."""
    if not support_eigenvalue(X, support):
        return DualVector(guess, math.inf)
    h = guess + np.linalg.lstsq(X[:, support].T, a - guess @ X[:, support])[0]
    return DualVector(h, float(np.abs(h @ X[:, ~support]).max(initial=0.0)))


def eigenvalue_from_dual(
    X: Array,
    support: Mask,
    dual: DualVector,
    groups: Indices | None = None,
    weights: Array | None = None,
) -> float:
    """A lower bound on the restricted eigenvalue over Cone(a): cheap, and often 5 times too low.

    In the cone, (1 − θ)‖ν_Sc‖₁ ≤ −hᵀXν, which bounds ν_Sc by the fit, and ν_S follows. With
    `groups` off the support, their weighted norms take the place of the l1 norm.
    """
    if not support.any():
        return math.inf

    def largest(sizes: Array) -> float:
        if groups is not None and weights is not None and groups.size:
            sizes = np.sqrt(np.bincount(groups, sizes**2)) / weights
        return float(np.abs(sizes).max(initial=0.0))

    margin = 1 - BORDERLINE - largest(dual.h @ X[:, ~support])
    if margin <= 0 or math.isinf(dual.theta):
        return 0.0
    mass = math.sqrt(len(X)) * norm(dual.h) / margin
    leverage = largest(column_norms(regression_on_support(X, support).T))
    on = 1 / math.sqrt(support_eigenvalue(X, support)) + leverage * mass
    off = mass if weights is None else mass / float(weights.min(initial=math.inf))
    return 1 / (on * on + off * off)
