"""Right solvers with awkward habits. None may ever be accused."""

import runpy
import sys
import warnings
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parents[2] / "examples" / "solvers"
lasso = runpy.run_path(str(EXAMPLES / "coordinate_descent.py"))["solve"]
ball = runpy.run_path(str(EXAMPLES / "projected_gradient.py"))["solve"]


def objective(X, y, lam, w):
    return np.sum((y - X @ w) ** 2) / (2 * len(y)) + lam * np.abs(w).sum()


def other_optimum(X, y, lam):
    """Shares weight evenly among equal columns."""
    _, first, group, sizes = np.unique(
        X, axis=1, return_index=True, return_inverse=True, return_counts=True
    )
    return (lasso(X[:, first], y, lam) / sizes)[group.ravel()]


def dusty(X, y, lam):
    w = lasso(X, y, lam)
    unit = (np.abs(y).max() or 1.0) / (np.abs(X).max() or 1.0)
    return np.where(w == 0, 1e-12 * unit, w)


def just_inside(X, y, lam):
    """Gives away nine tenths of the accuracy."""
    w, low, high = lasso(X, y, lam), 0.0, 1.0
    allowed = objective(X, y, lam, w) + 0.9e-6 * (y @ y) / (2 * len(y))
    for _ in range(25):
        middle = (low + high) / 2
        inside = objective(X, y, lam, w * (1 - middle)) <= allowed
        low, high = (middle, high) if inside else (low, middle)
    return w * (1 - low)


_answers = {}


def validly_cached(X, y, lam):
    key = X.shape, X.tobytes(), y.tobytes(), lam
    if key not in _answers:
        _answers[key] = lasso(X, y, lam)
    return _answers[key].copy()


def plain_descent(X, y, lam, w0=None):
    """Textbook sweeps, stopped on the duality gap and started where it is told."""
    n, d = X.shape
    gram, target = X.T @ X / n, X.T @ y / n
    w = np.zeros(d) if w0 is None else w0
    w[np.diag(gram) == 0] = 0
    while y.any():
        pull = target - gram @ w
        for j in np.flatnonzero((w != 0) | (np.abs(pull) > lam)):
            z = target[j] - gram[j] @ w + gram[j, j] * w[j]
            w[j] = np.sign(z) * max(abs(z) - lam, 0) / gram[j, j]
        r = y - X @ w
        theta = r / max(1, np.abs(X.T @ r).max() / (n * lam))
        if objective(X, y, lam, w) - (theta @ y - theta @ theta / 2) / n <= 2e-7 * (y @ y) / n:
            return w
    return np.zeros(d)


_last = {}


def warm_from_cache(X, y, lam):
    """Starts from its last answer of the same shape, if that is better than zero."""
    start = _last.get(X.shape, np.zeros(X.shape[1]))
    better = objective(X, y, lam, start) < objective(X, y, lam, 0 * start)
    _last[X.shape] = plain_descent(X, y, lam, start.copy() if better else None)
    return _last[X.shape]


def noisy(X, y, lam):
    print("iteration", "x" * 20_000)
    print("\x1b[31mred", file=sys.stderr)
    warnings.warn("did not converge, or so it fears", stacklevel=1)
    return lasso(X, y, lam)[:, None].tolist()


def unhalved(X, y, lam):
    """For the loss factor 1."""
    return lasso(X, y, lam / (2 * len(y)))


def with_intercept(X, y, lam):
    centre = X.mean(axis=0)
    w = lasso(X - centre, y - y.mean(), lam)
    return w, y.mean() - centre @ w


def slightly_outside(X, y, radius):
    return ball(X, y, radius * (1 + 5e-7))


def whole_path(X, y, lams):
    return np.array([lasso(X, y, lam) for lam in lams]).T


def any_array(X, y, lam):
    X = X.toarray() if hasattr(X, "toarray") else X
    return lasso(np.asarray(X, float), np.asarray(y, float), lam)


def weighted(X, y, lam, sample_weight, weights, ridge):
    """An elastic net with both kinds of weights, reduced to the Lasso."""
    n, d = X.shape
    roots = np.sqrt(sample_weight / sample_weight.mean())
    A = np.r_[X * roots[:, None], np.sqrt(n * ridge) * np.eye(d)]
    t, free = np.r_[y * roots, np.zeros(d)], weights == 0
    across = np.eye(n + d) - A[:, free] @ np.linalg.pinv(A[:, free])
    w = np.zeros(d)
    if not free.all():
        w[~free] = lasso(across @ A[:, ~free] / weights[~free], across @ t, lam * n / (n + d))
        w[~free] /= weights[~free]
    w[free] = np.linalg.pinv(A[:, free]) @ (t - A @ w)
    return w
