"""Wrong: its gradient is that of the squared loss without the factor 1/2."""

import numpy as np


def solve(X, y, lam, max_iter=300):
    w, b = np.zeros(X.shape[1]), 0.0
    step = 0.5 / np.linalg.norm(X, 2) ** 2
    for _ in range(max_iter):
        b = np.mean(y - X @ w)
        z = w - step * 2 * X.T @ (X @ w + b - y)
        w = np.sign(z) * np.maximum(np.abs(z) - step * lam, 0)
    return w, b
