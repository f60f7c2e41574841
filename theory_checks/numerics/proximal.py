"""Accelerated proximal gradient, for problems too large to factor: it stores only vectors."""

from collections.abc import Callable, Iterator

import numpy as np

from theory_checks.numerics.arrays import Array, norm
from theory_checks.numerics.design import Design

STEPS_BETWEEN_LOOKS = 10


def descend(
    A: Design, t: Array, prox: Callable[[Array, float], Array], v: Array, step: float
) -> Iterator[Array]:
    """Ever better points for ½‖t − Av‖² + g(v), given g's proximal map and a step to try first."""
    fit = A @ v
    ahead, ahead_fit, run = v, fit, 0
    while True:
        for _ in range(STEPS_BETWEEN_LOOKS):
            descent = (t - ahead_fit) @ A
            while True:
                new = prox(ahead + step * descent, step)
                new_fit = A @ new
                change, move = norm(new_fit - ahead_fit), norm(new - ahead)
                if not change * step**0.5 > move or change <= 1e-14 * norm(new_fit):
                    break
                step = 0.8 * (move / change) ** 2
            run = 0 if (ahead - new) @ (new - v) > 0 else run + 1  # restart when going uphill
            momentum = run / (run + 3)
            ahead, ahead_fit = new + momentum * (new - v), new_fit + momentum * (new_fit - fit)
            v, fit = new, new_fit
        yield v


def onto_l1_ball(v: Array, radius: float, weights: Array | None = None) -> Array:
    """The nearest point with Σ weights·|v| ≤ radius. The weights are above zero."""
    weights = np.ones(len(v)) if weights is None else weights
    order = np.argsort(-np.abs(v) / weights)
    lengths, squares = (weights * np.abs(v))[order].cumsum(), (weights**2)[order].cumsum()
    cuts = weights * ((lengths - radius) / squares).max(initial=0.0)
    return np.asarray(v - np.clip(v, -cuts, cuts))
