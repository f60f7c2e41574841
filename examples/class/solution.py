"""The instructor's solution: minimise ‖y − Xw − b‖²/2 + lam·‖w‖₁ by coordinate descent."""

import numpy as np


def solve(X, y, lam, tol=1e-8):
    means = X.mean(axis=0)
    A, residual = X - means, y - y.mean()
    w, change = np.zeros(X.shape[1]), np.inf
    while change > tol:
        change = 0.0
        for j, column in enumerate(A.T):
            square = column @ column
            target = column @ residual + square * w[j]
            move = np.sign(target) * max(abs(target) - lam, 0.0) / square - w[j]
            residual -= move * column
            w[j] += move
            change = max(change, abs(move))
    return w, y.mean() - means @ w
