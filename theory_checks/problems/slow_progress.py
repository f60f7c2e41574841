"""What is not held against a solver, because right first-order methods do it too.

They crawl on columns that are short or far from centred. A wrong answer there is slow progress
unless it shows something that no crawling would: an error that one gradient step removes, a
dropped column, or coefficients that have come to rest in the wrong place.
"""

import math
from itertools import permutations

import numpy as np

from theory_checks.numerics.arrays import Array, column_norms, norm
from theory_checks.numerics.design import Design
from theory_checks.problems import Penalized, Problem
from theory_checks.problems.base import FINEST_ACCURACY
from theory_checks.problems.certificate import Certificate, Intercept
from theory_checks.problems.least_squares import LeastSquares
from theory_checks.problems.penalties import L1

UNEVEN, UNCENTRED = 10.0, 3.0
"""The ratios of lengths, and of a mean to a spread, from which first-order methods slow down."""
QUICK_GAIN = 0.1
"""If one gradient step removes this share of an error, the error is not in a slow direction."""
FLAT_GAIN = 1e-4
"""The same on any other columns, for the near ties that a search for large errors is drawn to."""
DROPPED_SHARE = 0.99
BEGUN, FINISHED = 0.3, 0.995
"""Shares of its optimal value that a coefficient has reached."""
OVERTAKING = 5e3
"""Even with momentum, a column is finished before one that is this many times slower has begun."""
OUT_OF_REACH = 1e15
"""No first-order method begins on a column that is this slow."""


def invites_crawling(problem: Problem) -> bool:
    """Whether some column is short beside another or, with an intercept, beside its own mean."""
    if not isinstance(problem, LeastSquares):
        return False
    lengths = problem.column_lengths
    used = lengths[lengths > 0]
    if used.size and used.max() > UNEVEN * used.min():
        return True
    means = np.abs(problem.X.mean(axis=0)) * np.sqrt(problem.n)
    spreads = lengths.reshape(problem.d, -1)[:, 0]
    return problem.intercept and bool(((spreads > 0) & (means > UNCENTRED * spreads)).any())


def is_slow_progress(
    problem: Problem,
    w: Array,
    b: Intercept | None,
    violation: Certificate,
    *,
    warned: bool,
    most_gain: float = QUICK_GAIN,
) -> bool:
    """Whether a feasible answer that is proved wrong could be a right method's, stopped short."""
    if not isinstance(problem, LeastSquares) or violation.best is None or not violation.sides:
        return False
    reached = violation.sides.lhs
    error = reached - violation.best.objective
    if not error <= 2 * problem.scale:  # far worse than where it started
        return False
    stepped, stepped_b = _gradient_step(problem, w, b)
    if reached - problem.objective(stepped, stepped_b) > most_gain * error:
        return False
    if _has_dropped_a_column(problem, w, b, stepped, violation.excess):
        return False
    return warned or not _is_at_a_wrong_fixed_point(problem, w, violation.best.w)


def _gradient_step(
    problem: LeastSquares, w: Array, b: Intercept | None
) -> tuple[Array, Intercept | None]:
    """One step of the textbook method, which does not centre, and has b as one more coefficient."""
    A, t = problem.unformed
    slope = (A @ w.ravel() - t) @ A / problem.n
    curvature = _top_eigenvalue(A) / problem.n
    miss: Intercept = 0.0
    if problem.intercept and b is not None:
        weights = np.ones(problem.n) if problem.sample_weight is None else problem.sample_weight
        means = weights @ problem.X / weights.sum()
        miss = b - problem.best_intercept(w)
        slope += np.multiply.outer(means, miss).ravel()
        curvature += 1 + float(means @ means)
    step = 1 / (curvature or 1.0)
    stepped = problem.prox(w.ravel() - step * slope, step).reshape(w.shape)
    return stepped, None if b is None else b - step * miss


def _top_eigenvalue(A: Design) -> float:
    """Of AᵀA, roughly, by the power method: a user's data may be too large to factor."""
    v = np.cos(np.arange(A.shape[1]))
    for _ in range(30):
        v = A @ (v / (norm(v) or 1.0)) @ A
    return norm(v)


def _has_dropped_a_column(
    problem: LeastSquares, w: Array, b: Intercept | None, stepped: Array, excess: float
) -> bool:
    """Whether the error is due to zero coefficients, of which a step would move at least one."""
    used = w.reshape(problem.d, -1).any(axis=1)
    if not stepped[~used].any():
        return False
    if not used.any():
        return True
    accuracy = min(max((1 - DROPPED_SHARE) * excess, FINEST_ACCURACY), 0.5)
    return bool(problem.replace(X=problem.X * used).certify(w, accuracy, b=b))


def _is_at_a_wrong_fixed_point(problem: LeastSquares, w: Array, optimum: Array) -> bool:
    """On orthogonal columns each coefficient moves by itself, at a pace set by its curvature."""
    if not (isinstance(problem, Penalized) and isinstance(problem.flat_penalty, L1)):
        return False
    active = optimum != 0
    A, lengths = problem.unformed[0][:, active], problem.column_lengths[active]
    if not np.allclose((A / lengths).T @ (A / lengths), np.eye(len(lengths)), atol=1e-5):
        return False
    uncentred = column_norms(problem.X)[active] if problem.intercept else 0.0
    slowness = (np.maximum(problem.column_lengths.max(), uncentred) / lengths) ** 2
    progress = w[active] / optimum[active]
    begun, unfinished = progress > BEGUN, np.abs(1 - progress) > 1 - FINISHED
    return (
        bool((begun & unfinished & (slowness > OUT_OF_REACH)).any())
        or any(
            begun[slow] and unfinished[quick] and slowness[slow] > OVERTAKING * slowness[quick]
            for quick, slow in permutations(range(len(progress)), 2)
        )
        or _is_damped(progress, lengths**2)
    )


def _is_damped(progress: Array, curvatures: Array) -> bool:
    """Whether a constant was added to each curvature, or set as a floor under it.

    Far below that constant this looks like crawling. Near it the two differ by percents.
    """
    partial = np.flatnonzero((progress > 0) & (progress < FINISHED))
    if len(partial) < 2:
        return False
    pair = partial[np.argsort(-progress[partial])[:2]]
    if progress[pair[0]] < 0.005 or curvatures[pair[0]] < 2 * curvatures[pair[1]]:
        return False
    floors = curvatures[pair] / progress[pair]
    additions = floors - curvatures[pair]
    return math.isclose(*floors, rel_tol=1e-5) or math.isclose(*additions, rel_tol=1e-5)
