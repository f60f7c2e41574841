"""Released solvers that are not estimators, each posed as its manual says, at tight tolerances.

None is given rescaled data: how a solver copes with scale is part of what is checked. Where one
reports that it did not converge, the adapter passes that on as a warning.
"""

import warnings

import numpy as np


def _warn_unless(converged, status=""):
    if not converged:
        warnings.warn(f"it did not converge {status}", stacklevel=2)


def statsmodels(X, y, lam, **settings):
    from statsmodels.regression.linear_model import OLS

    fit = OLS(y, X).fit_regularized(alpha=lam, L1_wt=1, maxiter=2000, cnvrg_tol=1e-10, **settings)
    _warn_unless(fit.converged)
    return fit.params


def pyproximal(X, y, lam, niter=1000):
    import pylops
    import pyproximal

    step = 1 / (np.linalg.norm(X, 2) ** 2 or 1.0)
    loss, penalty = pyproximal.L2(Op=pylops.MatrixMult(X), b=y), pyproximal.L1(sigma=len(y) * lam)
    return pyproximal.optimization.primal.ProximalGradient(
        loss, penalty, np.zeros(X.shape[1]), tau=step, niter=niter, acceleration="fista"
    )


def spams(X, y, lam):
    import spams

    column = np.asfortranarray(y[:, None])
    return spams.lasso(column, D=np.asfortranarray(X), lambda1=len(y) * lam, mode=2, numThreads=1)


def _spgl1(name, *problem):
    import spgl1

    tight = dict.fromkeys(("opt_tol", "bp_tol", "ls_tol"), 1e-8)
    w, _, _, info = getattr(spgl1, name)(*problem, iter_lim=2000, **tight)
    _warn_unless(info["stat"] <= 4, f"(exit status {info['stat']})")
    return w


def spg_lasso(X, y, radius):
    return _spgl1("spg_lasso", X, y, radius)


def spg_bp(X, y):
    return _spgl1("spg_bp", X, y)


def linprog(X, y):
    from scipy.optimize import linprog

    d = X.shape[1]
    result = linprog(np.ones(2 * d), A_eq=np.hstack([X, -X]), b_eq=y)
    if not result.success:
        raise ArithmeticError(result.message)
    return result.x[:d] - result.x[d:]


TIGHT = {
    "CLARABEL": {"tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10, "tol_feas": 1e-10},
    "OSQP": {"eps_abs": 1e-10, "eps_rel": 1e-10, "max_iter": 100_000},
    "SCS": {"eps_abs": 1e-10, "eps_rel": 1e-10, "max_iters": 100_000},
    "HIGHS": {},  # its 1e-7 is absolute: any less, and rounding in a large y counts as infeasible
}


def _cvxpy(model, d, backend, settings):
    import cvxpy as cp

    w = cp.Variable(d)
    objective, *constraints = model(cp, w)
    problem = cp.Problem(cp.Minimize(objective), constraints)
    problem.solve(solver=backend, **TIGHT[backend] | settings)
    if w.value is None:
        raise ArithmeticError(f"the status is {problem.status}")
    return w.value


def cvxpy_penalized(X, y, lam, backend="CLARABEL", **settings):
    def model(cp, w):
        return [cp.sum_squares(y - X @ w) / (2 * len(y)) + lam * cp.norm1(w)]

    return _cvxpy(model, X.shape[1], backend, settings)


def cvxpy_constrained(X, y, radius, backend="CLARABEL", **settings):
    def model(cp, w):
        return [cp.sum_squares(y - X @ w), cp.norm1(w) <= radius]

    return _cvxpy(model, X.shape[1], backend, settings)


def cvxpy_basis_pursuit(X, y, backend="CLARABEL", **settings):
    return _cvxpy(lambda cp, w: [cp.norm1(w), X @ w == y], X.shape[1], backend, settings)
