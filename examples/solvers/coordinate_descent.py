"""Coordinate descent for the Lasso: minimise ‖y − Xw‖²/(2N) + lam·‖w‖₁."""

import numpy as np


def solve(X, y, lam, tol=1e-8, max_sweeps=1000):
    n, d = X.shape
    gram = X.T @ X / n
    w = np.zeros(d)
    for _ in range(max_sweeps):
        if duality_gap(X, y, lam, w) <= tol * (y @ y) / (2 * n):
            break
        correlation = X.T @ (y - X @ w) / n
        # Sweep the support and the few coordinates that most want to join. No zero column does.
        movable = np.flatnonzero((w != 0) | (np.abs(correlation) > lam))
        urge = np.where(w != 0, np.inf, np.abs(correlation))[movable]
        for j in movable[np.argsort(-urge)[: np.count_nonzero(w) + 10]]:
            z = correlation[j] + gram[j, j] * w[j]
            new = np.sign(z) * max(abs(z) - lam, 0.0) / gram[j, j]
            correlation -= (new - w[j]) * gram[j]
            w[j] = new
        w = descend_on_support(gram, X.T @ y / n, lam, w)
    return w


def descend_on_support(gram, target, lam, w):
    """Newton steps that keep the signs of w. Sweeps alone crawl when columns are correlated."""
    while w.any():
        support = np.flatnonzero(w)
        hessian, v = gram[np.ix_(support, support)], w[support]
        slope = hessian @ v - target[support] + lam * np.sign(v)
        damping = 1e-10 * np.diag(np.diag(hessian))  # the columns may be dependent
        step = -np.linalg.solve(hessian + damping, slope)
        overshoot = -step / v
        first = overshoot.argmax()
        w[support] += step / max(overshoot[first], 1.0)
        if overshoot[first] < 1:
            break
        w[support[first]] = 0.0
    return w


def duality_gap(X, y, lam, w):
    """An upper bound on how far the objective at w is above the optimum."""
    n = len(y)
    residual = y - X @ w
    largest = np.abs(X.T @ residual).max() / n
    theta = residual if largest <= lam else residual * lam / largest
    primal = residual @ residual / (2 * n) + lam * np.abs(w).sum()
    return primal - (theta @ y - theta @ theta / 2) / n
