"""Each problem as a user would write it in cvxpy: a second opinion that shares no code with ours.

It reads only a problem's public data, and takes the groups from each penalty's definition.
"""

import warnings

import cvxpy as cp
import numpy as np

TIGHT = {"tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-11}


def subtrees(parents):
    groups = [[] for _ in parents]
    for node in range(len(parents)):
        above = node
        while above >= 0:
            groups[above].append(node)
            above = parents[above]
    return groups


def penalty_of(penalty, w):
    given, d = penalty.arguments(), w.shape[0]
    if penalty.kind == "l1":
        sizes = cp.abs(w) if w.ndim == 1 else cp.norm(w, 2, axis=1)
        return np.array(given.get("weights", [1.0] * d)) @ sizes
    if penalty.kind == "fused":
        jumps = cp.norm1(w[1:] - w[:-1]) if d > 1 else 0
        return given["sparsity"] * cp.norm1(w) + given["smoothness"] * jumps
    if penalty.kind == "groups":
        groups = given["groups"]
    elif penalty.kind == "tree":
        groups = subtrees(given["parents"])
    else:
        groups = [slice(j + 1) for j in range(d)] + [slice(j, d) for j in range(1, d)]
    weights = np.array(given.get("weights", [1.0] * len(groups)))
    return weights @ cp.hstack([cp.norm2(w[group]) for group in groups])


def by_cvxpy(problem, tolerances=TIGHT):
    """The coefficients that Clarabel finds on the data rescaled to unit size, or None."""
    x_unit, y_unit = np.abs(problem.X).max() or 1.0, np.abs(problem.y).max() or 1.0
    w = cp.Variable(problem.w_shape)
    residual = problem.y / y_unit - problem.X / x_unit @ w
    if problem.form == "basis-pursuit":
        objective, constraints = cp.norm1(w), [residual == 0]
    else:
        if problem.intercept:
            residual -= cp.outer(np.ones(problem.n), cp.Variable(problem.y[0].size)).reshape(
                problem.y.shape, order="C"
            )
        if problem.sample_weight is not None:
            roots = np.sqrt(problem.sample_weight / problem.sample_weight.mean())
            residual = np.diag(roots) @ residual
        objective, constraints = cp.sum_squares(residual) / (2 * problem.n), []
    if problem.form == "constrained":
        constraints = [cp.norm1(w) <= problem.radius * x_unit / y_unit]
    if problem.form == "penalized":
        objective += problem.lam / (x_unit * y_unit) * penalty_of(problem.penalty, w)
        if problem.ridge:
            objective += problem.ridge / x_unit**2 * cp.sum_squares(w) / 2
        constraints = [w >= 0] if problem.penalty.positive else []
    try:
        with warnings.catch_warnings(action="ignore"):
            cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL, **tolerances)
    except cp.SolverError:
        return None
    return None if w.value is None else w.value * y_unit / x_unit
