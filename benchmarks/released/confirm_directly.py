"""Confirm the findings that are not one answer to one saved case, with no code from theory_checks.

Usage: python benchmarks/released/confirm_directly.py

Each function returns what is wrong, or None. Those on the grids of celer need scikit-learn 1.8.
"""

import sys
import warnings

import adapters
import celer
import numpy as np
import skglm
import sklearn
from celer.homotopy import mtl_path
from scipy import sparse
from sklearn.linear_model import Lasso, LassoLars, LassoLarsCV, MultiTaskLasso, SGDRegressor


def objective(X, y, lam, w):
    sizes = np.linalg.norm(w.reshape(len(w), -1), axis=1)
    return np.sum((y - X @ w) ** 2) / (2 * len(y)) + lam * sizes.sum()


def beaten(X, y, lam, w, better):
    excess = (objective(X, y, lam, w) - objective(X, y, lam, better)) / objective(X, y, lam, 0 * w)
    return f"the objective is off by {excess:.2g}" if excess > 1e-6 else None


def raised(call):
    try:
        call()
    except (AttributeError, TypeError, ValueError) as error:
        return f"{type(error).__name__}: {error}"
    return None


def multitask_overwrites_x():
    X = np.asfortranarray([[1.0, 2], [3, 4]])
    MultiTaskLasso(fit_intercept=False).fit(X, np.eye(2), sample_weight=[1, 3])
    return None if X[0, 0] == 1 else f"X[0, 0] was 1 and is now {X[0, 0]:.4g}"


def lars_stops_in_silence():
    y = np.linspace(1, 2, 600)  # with X = I, the optimum is y − N·lam
    with warnings.catch_warnings(action="error"):
        w = LassoLars(alpha=0.1 / 600, fit_intercept=False).fit(np.eye(600), y).coef_
    return beaten(np.eye(600), y, 0.1 / 600, w, y - 0.1)


def lars_cv_on_a_zero_column():
    return raised(lambda: LassoLarsCV().fit(np.zeros((5, 1)), [0, -1, 0, 0, 0]))


def celer_sparse_with_weights():
    X, y, weights = np.array([[1.0], [-3]]), np.array([0.0, -3]), np.array([1.0, 2])
    got = celer.Lasso(tol=1e-12).fit(sparse.csc_matrix(X), y, sample_weight=weights).coef_[0]
    right = Lasso(tol=1e-12).fit(X[[0, 1, 1]], y[[0, 1, 1]]).coef_[0]
    return None if np.isclose(got, right) else f"w is {got:.5g}, and not {right:.5g}"


def celer_multitask_fit():
    return raised(lambda: celer.MultiTaskLasso().fit(np.eye(2), np.eye(2)))


def celer_multitask_path_stalls():
    X, Y = np.array([[8.0, 9], [0, -1]]), np.array([[0.0, 3, 0], [0, 0, 0]])
    W = mtl_path(X, Y, alphas=[1.0], tol=1e-10, max_iter=10_000)[1][..., 0].T
    return beaten(X, Y, 1.0, W, np.array([[0, 0.0625, 0], [0, 0.25, 0]]))


def celer_multitask_path_small_y():
    X = -100 * np.array([[1.0, 0, 9], [0, 1, 0], [0, 0, 1]])
    Y = 1e-6 * np.array([[0.0, 0, -1], [0, 0, 0], [1, 0, 0]])
    W, better = (
        mtl_path(X, unit * Y, alphas=[unit * 3e-6], tol=1e-10)[1][..., 0].T / unit
        for unit in (1, 1e6)
    )
    return beaten(X, Y, 3e-6, W, better)


def celer_cv_construction():
    return raised(celer.LassoCV)


def grid_top(model, X, y, lam_max):
    top = model.fit(X, y).alphas_[0]
    return None if np.isclose(top, lam_max) else f"its grid starts at {top:.4g}, not {lam_max:.4g}"


def celer_group_grid():
    X, y = np.tile(np.eye(2), (3, 1)), np.ones(6)
    model = celer.GroupLassoCV(groups=2, fit_intercept=False, cv=2)
    return grid_top(model, X, y, np.linalg.norm(y @ X) / 6)


def celer_positive_grid():
    X, y = np.tile(np.eye(2), (3, 1)), np.tile([1.0, -2], 3)
    model = celer.LassoCV(positive=True, fit_intercept=False, cv=2)
    return grid_top(model, X, y, (y @ X).max() / 6)


def skglm_multitask_intercept():
    b = skglm.MultiTaskLasso().fit(np.ones((1, 1)), np.array([[1.0, 0]])).intercept_
    return None if np.allclose(b, [1, 0]) else f"b is {b}, and not [1, 0]"


def statsmodels_small_w():
    X, y = np.array([[150.0, 160], [0, 26]]), np.array([-1e-6, 0])
    w, better = (adapters.statsmodels(X, u * y, u * 8e-6, zero_tol=0) / u for u in (1, 1e8))
    return beaten(X, y, 8e-6, w, better)


def sgd_stops_in_silence():
    with warnings.catch_warnings(action="error"):
        model = SGDRegressor(penalty="l1", alpha=0.1, random_state=0).fit([[1.0]], [1.0])
    loss = (1 - model.predict([[1.0]])[0]) ** 2 / 2  # w = 0 and b = 1 have the objective 0
    return f"its loss is {loss:.2g}, for tol={model.tol}" if loss > 10 * model.tol else None


def spams_on_a_tie():
    X, y = np.ones((1, 2)), np.array([-3.0])
    return beaten(X, y, 1.0, adapters.spams(X, y, 1.0).toarray().ravel(), np.array([0.0, -2]))


def spams_on_small_x():
    X, y = np.array([[1e-6]]), np.array([-3e6])
    return beaten(X, y, 1.0, adapters.spams(X, y, 1.0).toarray().ravel(), np.array([-2e12]))


FINDINGS = [
    *(multitask_overwrites_x, lars_stops_in_silence, lars_cv_on_a_zero_column),
    *(celer_sparse_with_weights, celer_multitask_fit, celer_cv_construction),
    *(celer_multitask_path_stalls, celer_multitask_path_small_y, spams_on_a_tie, spams_on_small_x),
    *(skglm_multitask_intercept, statsmodels_small_w, sgd_stops_in_silence),
]
WITH_SCIKIT_LEARN_1_8 = [celer_group_grid, celer_positive_grid]

if __name__ == "__main__":
    findings = WITH_SCIKIT_LEARN_1_8 if sklearn.__version__.startswith("1.8.") else FINDINGS
    with warnings.catch_warnings(action="ignore"):
        found = {finding.__name__: finding() for finding in findings}
    print("| Finding | Fault |\n|---|---|")
    for name, text in found.items():
        print(f"| {name} | {text or 'NOT CONFIRMED'} |")
    sys.exit(not all(found.values()))
