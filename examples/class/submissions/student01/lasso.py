"""Right, among data loading and plots that could not run on the marker's computer."""

import matplotlib.pyplot as plt
import numpy as np

TOLERANCE = 1e-4
data = np.loadtxt("houses.csv", delimiter=",")
X, y = data[:, 1:], data[:, 0]


def solve(X, y, lam):
    w, a = np.zeros(X.shape[1]), (X**2).sum(axis=0)
    while True:
        before, b = w.copy(), np.mean(y - X @ w)
        for k in range(len(w)):
            c = X[:, k] @ (y - b - X @ w) + a[k] * w[k]
            w[k] = np.sign(c) * max(abs(c) - lam, 0) / a[k]
        if np.abs(w - before).max() < TOLERANCE:
            return w, b


plt.plot([np.count_nonzero(solve(X, y, lam)[0]) for lam in range(1, 100)])
plt.show()
