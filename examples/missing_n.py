"""Proximal gradient with a common slip: its threshold leaves out the N of the loss 1/2N."""

import numpy as np


def solve(X, y, lam):
    step = 1 / (np.linalg.norm(X, 2) ** 2 or 1.0)
    w = np.zeros(X.shape[1])
    for _ in range(1000):
        z = w + step * X.T @ (y - X @ w)
        w, before = np.sign(z) * np.maximum(np.abs(z) - step * lam, 0), w
        if np.abs(w - before).max() <= 1e-8 * np.abs(w).max():
            break
    return w
