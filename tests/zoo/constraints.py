"""Solvers that are given infinite weights or a sign constraint, right and wrong."""

import time

import numpy as np
from scipy.optimize import linprog, nnls


def excluding(X, y, lam, weights):
    squares = (X * X).sum(axis=0)
    w, residual = np.zeros(X.shape[1]), y.copy()
    for _ in range(20_000):
        before = w.copy()
        for j in np.flatnonzero((weights < np.inf) & (squares > 0)):
            target = X[:, j] @ residual + squares[j] * w[j]
            new = np.sign(target) * max(abs(target) - len(y) * lam * weights[j], 0) / squares[j]
            residual -= (new - w[j]) * X[:, j]
            w[j] = new
        if np.abs(w - before).max() <= 1e-9 * np.abs(w).max():
            break
    return w


def raises_on_infinity(X, y, lam, weights):
    return excluding(X, y, lam, np.asarray_chkfinite(weights))


def nan_on_infinity(X, y, lam, weights):
    return np.where(np.isinf(weights), np.nan, excluding(X, y, lam, weights))


def hangs_on_infinity(X, y, lam, weights):
    """As one does that waits for a duality gap of NaN to close."""
    while np.isinf(weights).any():
        time.sleep(1)
    return excluding(X, y, lam, weights)


def infinity_is_one(X, y, lam, weights):
    return excluding(X, y, lam, np.where(np.isinf(weights), 1.0, weights))


def excludes_afterwards(X, y, lam, weights):
    return np.isfinite(weights) * excluding(X, y, lam, np.where(np.isinf(weights), 0.0, weights))


def pursuit(X, y, positive=False):
    d, unit = X.shape[1], np.abs(y).max() or 1.0
    bounds = [(0, None)] * d + [(0, 0 if positive else None)] * d
    parts = linprog(np.ones(2 * d), A_eq=np.c_[X, -X], b_eq=y / unit, bounds=bounds).x
    return (parts[:d] - parts[d:]) * unit


def pursuit_of_any_sign(X, y, positive=False):
    return pursuit(X, y)


def in_the_ball(X, y, radius, positive=False):
    """The point nearest to y in the hull of the ball's corners."""
    d = X.shape[1]
    corners = radius * np.c_[np.eye(d), np.zeros(d) if positive else -np.eye(d)]
    offsets = (X @ corners - y[:, None]) / (np.linalg.norm(y) or 1.0)
    shares = nnls(np.vstack([offsets, np.ones(corners.shape[1])]), np.r_[0 * y, 1], maxiter=9999)[0]
    return corners @ shares / shares.sum()


def in_the_ball_of_any_sign(X, y, radius, positive=False):
    return in_the_ball(X, y, radius)


def clips_afterwards(X, y, radius, positive=False):
    return np.maximum(in_the_ball(X, y, radius), 0)


class InTheBall:
    def __init__(self, radius=1.0, positive=False):
        self.radius, self.positive = radius, positive

    def fit(self, X, y):
        self.coef_ = in_the_ball(np.asarray(X, float), y, self.radius, self.positive)
        return self
