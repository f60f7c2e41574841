"""ADMM for the Lasso: minimise ‖y − Xv‖²/(2N) + lam·‖w‖₁ subject to v = w."""

import numpy as np


def solve(X, y, lam, tol=1e-7, max_iter=200_000):
    n, d = X.shape
    # On columns of unit length one rho suits every coordinate. There w is scaled by the lengths.
    lengths = np.linalg.norm(X, axis=0)
    lengths[lengths == 0] = 1.0
    thresholds = n * lam / lengths
    target = X.T @ y / lengths
    _, singular, basis = np.linalg.svd(X / lengths, full_matrices=False)
    w, multiplier, rho = np.zeros(d), np.zeros(d), 1.0
    for iteration in range(max_iter):
        if iteration % 10 == 0 and duality_gap(X, y, lam, w / lengths) <= tol * (y @ y) / (2 * n):
            break
        # The ridge step, solved for any rho by the one SVD.
        right = target + rho * w - multiplier
        v = (right - basis.T @ (singular**2 / (singular**2 + rho) * (basis @ right))) / rho
        z = v + multiplier / rho
        w = np.sign(z) * np.maximum(np.abs(z) - thresholds / rho, 0.0)
        multiplier = multiplier + rho * (v - w)
        # Match rho to the sizes of the two sides, ever more rarely so that it settles.
        if iteration.bit_count() == 1 and w.any():
            rho = np.clip(np.linalg.norm(multiplier) / np.linalg.norm(w), 1e-6, 1.0)
    return w / lengths


def duality_gap(X, y, lam, w):
    """An upper bound on how far the objective at w is above the optimum."""
    n = len(y)
    residual = y - X @ w
    largest = np.abs(X.T @ residual).max() / n
    theta = residual if largest <= lam else residual * lam / largest
    primal = residual @ residual / (2 * n) + lam * np.abs(w).sum()
    return primal - (theta @ y - theta @ theta / 2) / n
