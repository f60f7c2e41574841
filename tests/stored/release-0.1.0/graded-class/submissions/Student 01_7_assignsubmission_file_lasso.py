import numpy as np


def solve(X, y, lam, tol=1e-4):
    w = np.zeros(X.shape[1])
    while True:
        w_old = w.copy()
        for j in range(X.shape[1]):
            rho = X[:, j] @ (y - X @ w + X[:, j] * w[j])
            w[j] = np.sign(rho) * max(abs(rho) - lam, 0) / (X[:, j] @ X[:, j])
        if np.max(np.abs(w - w_old)) < tol:
            return w
