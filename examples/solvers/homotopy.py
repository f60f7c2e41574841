"""The homotopy method for the Lasso: minimise ‖y − Xw‖²/(2N) + lam·‖w‖₁.

The solution is piecewise linear in the penalty's level. Follow it from w = 0 down to lam.
"""

import numpy as np


def solve(X, y, lam, max_kinks=10_000):
    n, d = X.shape
    gram, target = X.T @ X / n, X.T @ y / n
    w, signs = np.zeros(d), np.zeros(d)
    level = np.abs(target).max()
    for _ in range(max_kinks):
        if level <= lam:
            break
        active = signs != 0
        direction = np.zeros(d)
        direction[active] = np.linalg.solve(gram[np.ix_(active, active)], signs[active])
        correlation, drift = target - gram @ w, gram @ direction

        # How far the level can fall before a correlation meets ±level or a coefficient meets 0.
        # A column that depends on the active ones keeps pace with the level, so it stays out.
        up = time_to_close(level - correlation, 1 - drift, ~active & (drift < 1 - 1e-8))
        down = time_to_close(level + correlation, 1 + drift, ~active & (drift > 1e-8 - 1))
        out = time_to_close(signs * w, -signs * direction, signs * direction < 0)
        times = np.minimum(np.minimum(up, down), out)

        # Ties are taken one at a time, the lowest index first, which cannot cycle.
        j = np.argmax(times <= times.min() + 1e-13 * level)
        if times[j] >= level - lam:
            return w + (level - lam) * direction
        w += times[j] * direction
        level -= times[j]
        if active[j]:
            w[j] = signs[j] = 0.0
        else:
            signs[j] = 1.0 if up[j] < down[j] else -1.0
    return w


def time_to_close(distance, speed, closing):
    times = np.full(len(distance), np.inf)
    times[closing] = np.maximum(distance[closing], 0.0) / speed[closing]
    return times
