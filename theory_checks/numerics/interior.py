"""An interior-point method for a Lasso whose support is nearly as large as the number of rows.

There, pivoting can exchange only a column or two at a time, while this takes a dozen steps.
"""

import numpy as np

from theory_checks.numerics.arrays import Array, norm, solve_definite

ITERATIONS = 30
GAP = 1e-7


def rough_lasso(A: Array, t: Array, thresholds: Array, positive: bool) -> Array:
    """Nearly minimise ½‖t − Av‖² + Σ thresholds·|v|, with zeros where the optimum seems to have.

    Mehrotra's predictor and corrector, on v = x₊ − x₋ and the residual r. The slacks
    z = thresholds ∓ Aᵀr stay positive while each product x·z falls to zero.
    """
    n = len(t)
    signs = np.array([[1.0]] if positive else [[1.0], [-1.0]])
    r, z = np.zeros(n), thresholds * np.abs(signs)
    x = norm(t) / norm(A) * thresholds.mean() / z

    def direction(matrix: Array, change: Array) -> tuple[Array, Array, Array, float]:
        """The step that changes x·z by this much, and how far along it x and z stay positive."""
        dr = solve_definite(matrix.copy(), t - r - A @ (signs * (x + change / z)).sum(axis=0))
        dz = -signs * (dr @ A)
        dx = (change - x * dz) / z
        return dx, dz, dr, 1 / max(1.0, -(dx / x).min(), -(dz / z).min())

    for _ in range(ITERATIONS):
        products = x * z
        if products.sum() < GAP * (x @ thresholds).sum():
            break
        scaled = A * np.sqrt((x / z).sum(axis=0))
        matrix = scaled @ scaled.T
        matrix.flat[:: n + 1] = matrix.diagonal() * (1 + 1e-14) + 1
        dx, dz, _, reach = direction(matrix, -products)
        centre = products.mean() * (np.vdot(x + reach * dx, z + reach * dz) / products.sum()) ** 3
        dx, dz, dr, reach = direction(matrix, centre - products - reach * dx * dz)
        x, z, r = x + 0.99 * reach * dx, z + 0.99 * reach * dz, r + 0.99 * reach * dr
    v = (signs * x).sum(axis=0)
    conviction = (x / z * thresholds).max(axis=0) / (np.abs(v).sum() / n)
    conviction[np.argsort(conviction)[:-n]] = 0.0
    return np.where(conviction > 1, v, 0.0)
