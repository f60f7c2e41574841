"""Least squares plus a sum of norms of groups, which may overlap."""

import numpy as np

from theory_checks.numerics.arrays import Array

ITERATIONS = 100
FINEST = 1e-14


def minimise(A: Array, t: Array, members: Array, weights: Array, positive: bool = False) -> Array:
    """Minimise ½‖t − Av‖² + Σ weightsᵢ‖membersᵢ ∘ v‖₂, where `members` has rows of 0 and 1.

    With zᵢ = membersᵢ ∘ v, this is Newton's method on v and the subgradients ξᵢ together, tied by
    ξᵢ·√(‖zᵢ‖² + μ²) = zᵢ while μ falls to zero. Groups that belong at zero end up tiny.
    """
    gram, target, energy = A.T @ A, t @ A, float(t @ t)
    d, diagonal = len(gram), gram.diagonal().copy()
    if not (target.any() and weights.any()):
        return np.zeros(d)
    mu = (energy / diagonal.max()) ** 0.5
    if positive:
        # No multiplier of vⱼ ≥ 0 exceeds ‖aⱼ‖‖t‖, so that price on (|vⱼ| − vⱼ) enforces it.
        prices = np.sqrt(diagonal * energy)
        members, weights = np.vstack([members, np.eye(d)]), np.r_[weights, prices]
        target = target + prices
    damping = 1e-14 * np.where(diagonal > 0, diagonal, diagonal.max())
    total = weights.sum()
    v, subgradients = np.zeros(d), np.zeros_like(members)
    for _ in range(ITERATIONS):
        inverse = (members @ (v * v) + mu * mu) ** -0.5
        pull = weights * inverse
        stiffness = pull @ members
        units = members * v * inverse[:, None]
        jacobian = gram - (subgradients.T * pull) @ units
        jacobian.flat[:: d + 1] += stiffness + damping
        descent = target - gram @ v - stiffness * v
        step = np.linalg.solve(jacobian, descent)
        v = v + step
        subgradients = (members * v - subgradients * (units @ step)[:, None]) * inverse[:, None]
        lengths = np.sqrt(np.einsum("ij,ij->i", subgradients, subgradients))
        subgradients /= np.maximum(lengths, 1.0)[:, None]
        decrement = abs(descent @ step)
        if max(mu * total, decrement) < FINEST * energy:
            break
        mu = min(mu, max(0.03 * mu, 0.1 * decrement / total))
    return v
