"""Wrong: its update is right only for columns of length 1."""

import numpy as np


def solve(X, y, lam):
    beta, centred = np.zeros(X.shape[1]), y - y.mean()
    for _ in range(50):
        for i, feature in enumerate(X.T):
            ro = feature @ (centred - X @ beta) + beta[i]
            beta[i] = ro - np.clip(ro, -lam, lam)
    return beta, np.mean(y - X @ beta)
