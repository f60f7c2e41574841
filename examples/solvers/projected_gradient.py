"""Accelerated projected gradient: minimise ‖y − Xw‖² subject to ‖w‖₁ ≤ radius."""

import numpy as np


def solve(X, y, radius, tol=1e-7, max_iter=200_000):
    d = X.shape[1]
    if radius == 0 or not X.any():
        return np.zeros(d)
    # Each coordinate gets its own step, as if the columns had been scaled to unit length.
    lengths = np.linalg.norm(X, axis=0)
    lengths[lengths == 0] = 1.0
    steps = 1 / (lengths * np.linalg.norm(X / lengths, 2)) ** 2
    w = ahead = np.zeros(d)
    t = 1.0
    for iteration in range(max_iter):
        if iteration % 10 == 0 and duality_gap(X, y, radius, w) <= tol * (y @ y):
            break
        previous, w = w, project(ahead + steps * (X.T @ (y - X @ ahead)), steps, radius)
        if ((ahead - w) / steps) @ (w - previous) > 0:  # the momentum points uphill: restart
            t = 1.0
        t_next = (1 + np.sqrt(1 + 4 * t**2)) / 2
        ahead = w + (t - 1) / t_next * (w - previous)
        t = t_next
    return w


def project(z, steps, radius):
    """The point of the l1 ball that minimises Σ (w − z)²/steps."""
    sizes = np.abs(z)
    if sizes.sum() <= radius:
        return z
    # Each prefix of the order in which entries survive proposes a level; the largest is right.
    order = np.argsort(-sizes / steps)
    level = np.max((np.cumsum(sizes[order]) - radius) / np.cumsum(steps[order]))
    return np.sign(z) * np.maximum(sizes - level * steps, 0.0)


def duality_gap(X, y, radius, w):
    """An upper bound on how far the objective at w is above the optimum."""
    residual = y - X @ w
    correlation = X.T @ residual
    gap = 2 * (radius * np.abs(correlation).max() - correlation @ w)
    return min(gap, residual @ residual)
