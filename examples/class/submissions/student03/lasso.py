"""Wrong: the old and the new weights are one array, so it stops after one sweep."""

import numpy as np


def solve(X, y, lam, tol=1e-5):
    weights, intercept = np.zeros(X.shape[1]), y.mean()
    while True:
        old_weights = weights
        for j in range(X.shape[1]):
            weights[j] = 0
            rho = X[:, j] @ (y - intercept - X @ weights)
            weights[j] = np.sign(rho) * max(abs(rho) - lam, 0) / (X[:, j] @ X[:, j])
        if np.max(np.abs(weights - old_weights)) < tol:
            return weights, np.mean(y - X @ weights)
