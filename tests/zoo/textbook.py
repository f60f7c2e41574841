"""Right first-order methods as the textbooks give them: no centring, no rescaling of columns.

They crawl on short or uncentred columns, and their duality gap never closes at lam = 0.
"""

import numpy as np


def soft(z, t):
    return np.sign(z) * np.maximum(np.abs(z) - t, 0)


def is_solved(X, y, lam, w, tol):
    n, r = len(y), y - X @ w
    largest = np.abs(X.T @ r).max() / n
    theta = r if largest <= lam else r * lam / largest
    gap = r @ r / (2 * n) + lam * np.abs(w).sum() - (theta @ y - theta @ theta / 2) / n
    return gap <= tol * (y @ y) / (2 * n)


def ista(X, y, lam, tol=1e-6, max_iter=1_000_000):
    w, step = np.zeros(X.shape[1]), len(y) / (np.linalg.norm(X, 2) ** 2 or 1)
    for iteration in range(max_iter):
        if iteration % 20 == 0 and is_solved(X, y, lam, w, tol):
            break
        w = soft(w + step / len(y) * (y - X @ w) @ X, step * lam)
    return w


def fista(X, y, lam, tol=1e-6, max_iter=200_000):
    step = len(y) / (np.linalg.norm(X, 2) ** 2 or 1)
    w = ahead = np.zeros(X.shape[1])
    for iteration in range(max_iter):
        if iteration % 20 == 0 and is_solved(X, y, lam, w, tol):
            break
        w, before = soft(ahead + step / len(y) * (y - X @ ahead) @ X, step * lam), w
        ahead = w + iteration / (iteration + 3) * (w - before)
    return w


def sweep(X, r, lam, w):
    for j in np.flatnonzero(X.any(axis=0)):
        square = X[:, j] @ X[:, j]
        new = soft(X[:, j] @ r + square * w[j], len(r) * lam) / square
        r -= X[:, j] * (new - w[j])
        w[j] = new


def gap_stopped_descent(X, y, lam):
    """It has no limit on its sweeps."""
    w, r = np.zeros(X.shape[1]), y.copy()
    while not is_solved(X, y, lam, w, 1e-6):
        sweep(X, r, lam, w)
    return w


def descent_with_intercept(X, y, lam, max_sweeps=100_000):
    """b is one more coordinate."""
    w, b, r = np.zeros(X.shape[1]), y.mean(), y - y.mean()
    centred = X - X.mean(axis=0), r.copy()
    for _ in range(max_sweeps):
        if is_solved(*centred, lam, w, 1e-6):
            break
        sweep(X, r, lam, w)
        b, r = b + r.mean(), r - r.mean()
    return w, b
