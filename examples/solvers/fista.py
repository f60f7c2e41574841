"""Accelerated proximal gradient for the Lasso: minimise ‖y − Xw‖²/(2N) + lam·‖w‖₁."""

import numpy as np


def solve(X, y, lam, tol=1e-7, max_iter=200_000):
    n, d = X.shape
    if not X.any():
        return np.zeros(d)
    # Each coordinate gets its own step, as if the columns had been scaled to unit length.
    lengths = np.linalg.norm(X, axis=0)
    lengths[lengths == 0] = 1.0
    steps = n / (lengths * np.linalg.norm(X / lengths, 2)) ** 2
    w = ahead = np.zeros(d)
    t = 1.0
    for iteration in range(max_iter):
        if iteration % 10 == 0 and duality_gap(X, y, lam, w) <= tol * (y @ y) / (2 * n):
            break
        z = ahead + steps * (X.T @ (y - X @ ahead)) / n
        previous, w = w, np.sign(z) * np.maximum(np.abs(z) - steps * lam, 0.0)
        if ((ahead - w) / steps) @ (w - previous) > 0:  # the momentum points uphill: restart
            t = 1.0
        t_next = (1 + np.sqrt(1 + 4 * t**2)) / 2
        ahead = w + (t - 1) / t_next * (w - previous)
        t = t_next
    return w


def duality_gap(X, y, lam, w):
    """An upper bound on how far the objective at w is above the optimum."""
    n = len(y)
    residual = y - X @ w
    largest = np.abs(X.T @ residual).max() / n
    theta = residual if largest <= lam else residual * lam / largest
    primal = residual @ residual / (2 * n) + lam * np.abs(w).sum()
    return primal - (theta @ y - theta @ theta / 2) / n
