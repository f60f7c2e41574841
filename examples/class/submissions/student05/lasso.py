"""Wrong: it shrinks the intercept along with the coefficients."""

import numpy as np


def solve(X, y, lam):
    design = np.column_stack([np.ones(len(y)), X])
    theta, curvature = np.zeros(design.shape[1]), np.linalg.norm(design, 2) ** 2
    for _ in range(400):
        theta += design.T @ (y - design @ theta) / curvature
        theta -= np.clip(theta, -lam / curvature, lam / curvature)
    return theta[1:], theta[0]
