"""Solvers that are wrong only in a corner, or that a gate could misjudge."""

import time

import numpy as np

import theory_checks as tc


def right(X, y, lam):
    return tc.Penalized(X, y, lam).solve().w


def biased(X, y, lam):
    return right(X, y, 1.02 * lam)


def biased_and_wild(X, y, lam):
    w = biased(X, y, lam)
    return -1000 * w if np.count_nonzero(w) >= 3 and is_wrong(X, y, lam, w) else w


def biased_and_nan(X, y, lam):
    w = biased(X, y, lam)
    return w * np.nan if np.count_nonzero(w) >= 3 and is_wrong(X, y, lam, w) else w


def is_wrong(X, y, lam, w):
    """So that the worse solvers fail on no instance on which `biased` passes."""
    return tc.Penalized(X, y, lam).certify(w).verdict == "violated"


def dead(X, y, lam):
    raise RuntimeError("a library is missing")


def hundred_steps(X, y, lam):
    w, step = np.zeros(X.shape[1]), len(y) / (np.linalg.norm(X, 2) ** 2 or 1)
    for _ in range(100):
        z = w + step * (y - X @ w) @ X / len(y)
        w = z - np.clip(z, -step * lam, step * lam)
    return w


def slow_and_wrong_when_large(X, y, lam):
    time.sleep(0.1)
    return right(X, y, lam) * (X.size < 30_000)


def drops_short_columns(X, y, lam):
    lengths = np.linalg.norm(X, axis=0)
    return right(X * (lengths >= 1e-3 * lengths.max()), y, lam)


def zero_at_lam_zero(X, y, lam):
    return right(X, y, lam) if lam else np.zeros(X.shape[1])


def rescales_sample_weight(X, y, lam, sample_weight):
    sample_weight /= sample_weight.sum()
    return tc.Penalized(X, y, lam, sample_weight=sample_weight).solve().w


def refuses_two_things(X, y, lam):
    if X.shape[1] < 2 or np.ptp(y) == 0:
        raise ValueError("X needs two columns" if X.shape[1] < 2 else f"y is constant: {y}")
    return right(X, y, lam)
