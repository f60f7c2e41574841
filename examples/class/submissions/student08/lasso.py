"""Unfinished."""

import numpy as np


def solve(X, y, lam):
    return np.zeros(X.shape[1]), 0.0
